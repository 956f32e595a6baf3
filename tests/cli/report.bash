# What the tests of `report` on perf's output share.

# read_counts [OPTION]... reads stdin, and keeps the report for the functions below.
read_counts() {
	cat >counts
	pmustat report --format json "$@" counts >report.json
}

event() { field events "$1" "${2:-value}" "${3:-total}" <report.json; }
metric() { field metrics "$1" "${2:-value}" "${3:-total}" <report.json; }
query() { jq -c "$1" report.json; }
has_note() { jq -e --arg text "$1" '[.. | .notes? // empty | .[]] | any(contains($text))' report.json; }
