# `report --merge`, on ranks made from the sample recording and on a real Open MPI job.
load common

sample=$BATS_TEST_DIRNAME/../recordings/version-1.jsonl

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# rank NUMBER CYCLES STALLS [SED SCRIPT]: an N2 r0p0, where frontend_bound is (STALLS/CYCLES - 1)/5.
rank() {
	{
		head -n 1 "$sample" | sed "s/\"rank\":0/\"rank\":$1/; s/node1/node$1/; ${4-}"
		echo "{\"type\":\"frame\",\"elapsed_ns\":${1}5,\"samples\":[[0,0,$2,9,9],[1,0,$3,9,9]]}" |
			sed 's/:05,/:5,/'
		echo '{"type":"end"}'
	} >"run.$1.jsonl"
}

merge() { pmustat report --merge --format json run.*.jsonl >report.json; }
metric() { field metrics "$@" <report.json; }

# frontend_bound is 20, 21, 80 and 19 on the ranks, and 62 from their sums.
job_with_an_outlier() {
	rank 0 100 200 "${1-}"
	rank 1 100 205 "${1-}"
	rank 2 700 3500 "${1-}"
	rank 3 100 195 "${1-}"
}

@test "metrics come from summed counts, beside their minimum, mean, maximum and outliers" {
	job_with_an_outlier
	merge
	[[ $(field events cycles value <report.json) == 1000 ]]
	near "$(metric frontend_bound value)" 62 1e-9
	near "$(metric frontend_bound min)" 19 1e-9
	near "$(metric frontend_bound mean)" 35 1e-9
	near "$(metric frontend_bound max)" 80 1e-9
	[[ $(metric frontend_bound min_rank) == 3 && $(metric frontend_bound max_rank) == 2 ]]
	[[ $(metric frontend_bound outliers | jq -c 'map([.rank, .host])') == '[[2,"node2"]]' ]]
	run -0 pmustat report --merge run.*.jsonl
	[[ $output =~ 62.00\ +19.00\ +35.00\ +80.00\ +frontend_bound ]]
	[[ $output == *'frontend_bound: rank 2 on node2 (80.00)'* && $output != *missing* ]]
}

@test "JSON Lines give the JSON document on one line" {
	job_with_an_outlier
	merge
	run -0 pmustat report --merge --format jsonl run.*.jsonl
	[[ ${#lines[@]} == 1 && $(jq -S . <<<"$output") == "$(jq -S . report.json)" ]]
}

@test "CSV has the usual columns, then those of the ranks" {
	job_with_an_outlier
	sed -i '2s/{/{"notes":["=1+1, and more"],/' run.*.jsonl
	pmustat report --merge --format csv run.*.jsonl >report.csv
	[[ $(head -n 1 report.csv) == "$(pmustat report --format csv run.0.jsonl | head -n 1)",ranks,* ]]
	python3 - <<-'EOF'
		import csv
		rows = list(csv.DictReader(open("report.csv")))
		assert all(None not in row and None not in row.values() for row in rows), rows
		named = {row["name"]: row for row in rows}
		bound = named["frontend_bound"]
		assert [round(float(bound[key]), 9) for key in ("value", "min", "mean", "max")] == [62, 19, 35, 80]
		assert [bound[key] for key in ("ranks", "min_rank", "max_rank", "outliers")] == ["4", "3", "2", "rank 2 on node2"]
		assert (named["cycles"]["value"], named["cycles"]["status"]) == ("1000", "counted")
		assert float(named["longest_elapsed"]["value"]) == 35e-9
		assert "'=1+1, and more" in [row["notes"] for row in rows if row["kind"] == "note"]
	EOF
}

@test "Markdown and HTML have the tables of the text, and a host's name stays text" {
	job_with_an_outlier 's/"node2"/"<b>|x"/'
	run -0 pmustat report --merge --format markdown run.*.jsonl
	[[ $output == *'| cycles | 1,000 |'$'\n'* ]]
	[[ $output == *'| frontend_bound (%) | 62.00 | 19.00 | 35.00 | 80.00 |'$'\n'* ]]
	[[ $output == *'- frontend_bound: rank 2 on &lt;b\>\|x (80.00)'* ]]
	pmustat report --merge --format html run.*.jsonl >page.html
	grep '<td>frontend_bound (%)</td>.*>62.00<.*>19.00<.*>35.00<.*>80.00<' page.html
	grep '<li>frontend_bound: rank 2 on &#60;b&#62;|x (80.00)</li>' page.html
}

@test "a suspect metric is marked in every format" {
	local format
	rank 0 100 50
	for format in text json jsonl csv markdown html; do
		pmustat report --merge --format $format run.0.jsonl | grep 'frontend_bound.*suspect'
	done
}

@test "each CPU revision has its own metrics, and the events one total" {
	local fixed='s/0x410fd490/0x410fd493/; s/r0p0/r0p3/; s/ - cpu_cycles//g'
	rank 0 100 200
	rank 1 100 200 "$fixed"
	rank 2 300 900
	rank 3 100 300 "$fixed; s/\"0-3\"/\"0-7\"/"
	merge
	near "$(metric frontend_bound value neoverse-n2-r0p0)" 35 1e-9
	near "$(metric frontend_bound value neoverse-n2-r0p3)" 50 1e-9
	[[ $(metric frontend_bound value) == null && $(field events cycles value <report.json) == 600 ]]
}

@test "missing and cut-off ranks are named" {
	rank 0 100 200
	rank 2 100 200
	sed -i '$d' run.2.jsonl
	: >run.3.jsonl
	run -0 pmustat report --merge run.*.jsonl
	[[ $output == *'2 of 4 ranks'*'missing'*'rank 1, rank 3'*'cut off'*'rank 2 on node2'*run.3.jsonl* ]]
	merge
	jq -e '.job | (.missing | map(.first)) == [1, 3] and .cut_off[0].rank == 2' report.json
}

@test "every rank's notes are given, with the ranks that have them" {
	local number
	for number in 0 1 2; do
		rank $number 100 200
		sed -i '2s/{/{"notes":["all say this"],/' run.$number.jsonl
	done
	sed -i '2s/"all say this"/&,"CPU 3 went offline"/' run.[12].jsonl
	run -0 pmustat report --merge run.*.jsonl
	[[ $output == *'- all say this'*'- rank 1 on node1 and 1 more: CPU 3 went offline'* ]]
}

@test "a rank of another job is refused, by its job id, its time or its command" {
	local edit
	for edit in 's/"rank":/"job":"b",&/' 's/"rank":/"started":90000,&/' 's|./app|./other|g'; do
		rank 0 100 200 's/"started":[0-9]*,//; s/"rank":/"job":"a","started":1000,&/'
		rank 1 100 200 's/"started":[0-9]*,//; '"$edit"
		run -2 pmustat report --merge run.*.jsonl
		[[ $output == *'run.1.jsonl: it is from another job'* ]]
	done
	rank 1 100 200 's/"started":[0-9]*,//; s|./app|./other|g; s/"rank":/"job":"a",&/'
	merge
}

@test "a total that lacks a rank is partial" {
	rank 0 100 200
	rank 2 100 200
	merge
	[[ $(field events cycles partial <report.json) == true && $(jq .partial report.json) == true ]]
	[[ $(field events cycles trust <report.json) == suspect ]]
}

@test "-x and -j give the sums" {
	job_with_an_outlier
	pmustat report --merge -x, run.*.jsonl | grep -q '^1000,,cycles,'
	[[ $(pmustat report --merge -j run.*.jsonl | jq -r 'select(.event == "cycles")."counter-value"') == 1000.000000 ]]
}

@test "--topdown gives the tree of the summed counts" {
	echo '[{"MetricName": "stuck", "ScaleUnit": "100%", "MetricExpr": "0.8 * faults / faults",
		"TopdownParent": "root"}]' >tree.json
	for number in 0 1; do
		PMIX_RANK=$number pmustat stat -q --catalog tree.json --topdown --record 'run.%r.jsonl' -- true
	done
	[[ $(pmustat report --merge --topdown --format json run.*.jsonl | jq -c '.topdown[0].bottleneck') == '["stuck"]' ]]
	pmustat report --merge --topdown run.*.jsonl | grep -q 'stuck.*80.00.*bottleneck'
}

@test "what cannot be merged is refused" {
	rank 0 100 200
	cp run.0.jsonl copy.jsonl
	run -2 pmustat report --merge run.0.jsonl copy.jsonl
	[[ $output == *'both rank 0'* ]]
	sed -i 's/"rank":0,"rank_count":4,//' copy.jsonl
	run -2 pmustat report --merge copy.jsonl copy.jsonl
	[[ $output == *'copy.jsonl is given twice'* ]]
	rank 5 100 200 's/"rank_count":4/"rank_count":8/'
	run -2 pmustat report --merge run.0.jsonl run.5.jsonl
	[[ $output == *'run.5.jsonl: it is from a job of 8 ranks, and run.0.jsonl from one of 4'* ]]
	echo '800,,cycles,10,100.00,,' >perf.csv
	run -2 pmustat report --merge perf.csv
	[[ $output == *'takes recordings'* ]]
}

@test "CPUs that were counted whole are added up once" {
	rank 0 100 200 's|./app|system wide|'
	rank 1 100 200 's|./app|system wide|'
	rank 2 100 200 's|./app|CPU(s) 0|; s/node2/shared/'
	rank 3 100 200 's|./app|CPU(s) 1|; s/node3/shared/'
	merge
	[[ $(field events cycles value <report.json) == 400 ]]
	sed -i 's/node1/node0/' run.1.jsonl
	run -2 pmustat report --merge run.*.jsonl
	[[ $output == *'run.1.jsonl: it counts the same CPUs of node0 as run.0.jsonl'* ]]
}

@test "lists of CPUs on one host may not overlap, nor stand beside -a" {
	local other
	rank 0 100 200 's|./app|CPU(s) 0-3|'
	rank 1 100 200 's|./app|CPU(s) 4-7|; s/node1/node0/'
	merge
	[[ $(field events cycles value <report.json) == 200 ]]
	for other in 'CPU(s) 2,8' 'system wide'; do
		rank 2 100 200 "s|./app|$other|; s/node2/node0/"
		run -2 pmustat report --merge run.*.jsonl
		[[ $output == *'run.2.jsonl: it counts the same CPUs of node0'* ]]
	done
}

@test "a total says so where it stands in for a rank that never counted" {
	rank 0 100 200
	rank 1 100 200
	rank 2 0 0
	sed -i 's/,0,9,9/,0,9,0/g' run.2.jsonl
	run -0 pmustat report --merge run.*.jsonl
	[[ $output =~ 300\ +cycles\ +[a-z]+,\ counted\ on\ 2\ of ]]
	[[ $output == *'cycles has no count on 1 of the ranks'* ]]
}

@test "10,000 recordings merge in bounded memory" {
	awk '{ lines[NR] = $0 } END {
		for (rank = 0; rank < 10000; rank++) {
			file = "run." rank ".jsonl"
			header = lines[1]
			sub(/"rank":0,"rank_count":4/, "\"rank\":" rank ",\"rank_count\":10000", header)
			print header "\n" lines[2] "\n" lines[4] >file
			close(file)
		}
	}' "$sample"
	(ulimit -v 200000 && merge)
	[[ $(field events cycles value <report.json) == 10000000000 ]]
}

@test "an Open MPI job" {
	needs mpirun
	# Rank 2 touches ten times as many pages as the others.
	# shellcheck disable=SC2016 # each rank expands these itself
	OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
		mpirun --host localhost:4 --oversubscribe -n 4 --mca btl self,vader \
		--mca oob_tcp_if_include lo --mca plm isolated \
		pmustat stat -e faults,task-clock --record 'run.%r.jsonl' -o /dev/null -- \
		sh -c 'exec "$0" $((OMPI_COMM_WORLD_RANK == 2 ? 10000 : 1000))' \
		"$build/tests/programs/known-work" </dev/null
	merge
	near "$(field events faults value <report.json)" 13600 600
	[[ $(field events faults outliers <report.json | jq -c 'map(.rank)') == '[2]' ]]
	jq -e '.job | .ranks == 4 and .expected_ranks == 4 and .missing == []' report.json
	rm run.3.jsonl
	run -0 pmustat report --merge run.*.jsonl
	[[ $output == *missing*'rank 3'* ]]
}
