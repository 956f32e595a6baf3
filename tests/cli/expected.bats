#!/usr/bin/env bats
# Compares the whole output of each command, in each format, with a file in tests/expected. The
# inputs are fixed, so the outputs are the same on every machine. `stat` prints what `report` does,
# as recording.bats shows. After a change that is meant, rewrite the files and read the diff:
#
#   REWRITE=1 bats tests/cli/expected.bats
load common

stored=$root/tests/expected
recordings=../../released/recordings
own=(txt md html csv json)

setup() {
	cd "$stored/inputs" || return
	differences=0
}

# Every page has the same style and script, which page.bats tries in a browser.
without_constants() {
	sed -e '/^<style>/,/^<\/style>/d; /^<script>/,/^<\/script>/d' -e 's/by pmustat [0-9.]*/by pmustat/'
}

# expect NAME SUFFIX... -- ARGUMENT...: the suffix picks the format. A status other than 0 and
# standard error are part of the output.
expect() {
	local -A flags=([txt]='' [md]=--format=markdown [x]='-x,' [j]=-j)
	local name=$1 suffixes=() suffix actual=$BATS_TEST_TMPDIR/actual
	while shift && [[ $1 != -- ]]; do suffixes+=("$1"); done
	shift
	for suffix in "${suffixes[@]}"; do
		# shellcheck disable=SC2086 # text has no flag
		pmustat "$@" ${flags[$suffix]---format=$suffix} >"$actual" 2>&1 || echo "exit $?" >>"$actual"
		[[ $suffix != html ]] || { without_constants <"$actual" >"$actual.html" && mv "$actual"{.html,}; }
		[[ -z ${REWRITE-} ]] || cp "$actual" "$stored/$name.$suffix"
		diff -u "$stored/$name.$suffix" "$actual" || differences=$((differences + 1))
	done
}

@test "report: every kind of trust, and a command that needs escaping" {
	expect report-trust "${own[@]}" jsonl x j -- report trust.txt
	expect report-explain txt md json -- report --explain -M ipc --metric-only trust.txt
	((differences == 0))
}

@test "report: a top-down tree" {
	expect report-topdown "${own[@]}" x -- report --machine neoverse-n2-r0p3 --topdown topdown.csv
	((differences == 0))
}

@test "report: intervals on each CPU" {
	expect report-intervals "${own[@]}" jsonl x j -- report cpus.csv
	expect report-columns txt x j -- report --metric-only cpus.csv
	((differences == 0))
}

@test "report: recordings of mixed cores, repeats, regions and a machine with no PMU" {
	expect report-mixed txt md html csv x -- report "$recordings/biglittle.jsonl"
	expect report-repeat txt md html json x -- report --table "$recordings/repeat.jsonl"
	expect report-two txt json -- report "$recordings"/{regions,plain}.jsonl
	((differences == 0))
}

@test "report --merge" {
	expect merge "${own[@]}" -- report --merge "$recordings"/rank.{0,1}.jsonl
	((differences == 0))
}

@test "compare" {
	expect compare txt md html json -- compare --fail-if 'cycles > +5%' old.csv new.csv
	((differences == 0))
}

@test "list" {
	expect list-events txt json -- list --machine neoverse-n2-r0p0 events 'stall_slot*'
	expect list-metrics txt json -- list --machine neoverse-n2-r0p0 -v metrics frontend_bound
	expect list-pmus txt json -- list --sysroot "$machines/biglittle" pmus
	((differences == 0))
}

@test "info, plan and catalog check" {
	expect info txt json -- info --sysroot "$machines/n2-r0p0"
	expect plan txt json -- plan --sysroot "$machines/biglittle" -e cycles,instructions,INST_SPEC,cs
	expect check txt json -- catalog check faulty.json
	((differences == 0))
}
