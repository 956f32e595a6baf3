# `stat --record`, and `report` on what it wrote.
load common

sample=$BATS_TEST_DIRNAME/../recordings/version-1.jsonl

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# same_report OUTPUT_OPTIONS STAT_OPTION...
same_report() {
	local -a shown
	read -ra shown <<<"$1"
	shift
	echo "${shown[*]} $*"
	pmustat stat "${shown[@]}" --record run.jsonl -o live "$@"
	pmustat report "${shown[@]}" run.jsonl >again
	diff <(sed '1{/^# started on/{N;d}}' live) again
	[[ -s again ]]
}

@test "a recording gives what the live run printed, in every format" {
	local shown
	for shown in '' '--format json' '--format jsonl' '--format csv' '--format markdown' -x\; -j \
		--metric-only --explain --no-big-num; do
		same_report "$shown" -- true
	done
	same_report '-x, --summary' -I 20 -- sleep 0.07
	same_report --table -r 3 -- true
}

@test "a recording of software events names its CPU" {
	pmustat info --format json >info.json
	[[ $(jq '.core_types | length' info.json) == 1 ]] || skip "the cores are mixed"
	pmustat stat -e page-faults --record run.jsonl -o /dev/null -- true
	[[ $(head -n 1 run.jsonl | jq .setup.selection.core_types[0].cpu_id) == \
		"$(jq -e .core_types[0].cpu_id info.json)" ]]
}

@test "a recording gives what the live run printed, in every mode for a command" {
	local shown
	for shown in '' '--format json'; do
		same_report "$shown" -I 20 -- sleep 0.07
		same_report "$shown" -I 20 --interval-count 2 -- sleep 0.2
		same_report "$shown" -r 3 -- true
		same_report "$shown" -n -- true
		same_report "$shown" -ddd --no-scale -- true
		same_report "$shown" -M cpus_utilized,ipc -e '{cs,faults:u},user_time,duration_time' -- true
		same_report "$shown" -e "cs/name='a,b'/" --no-inherit -- true 'a "b' $'c\nd'
		same_report "$shown" --per-thread -p $$ -- true
	done
}

@test "a recording gives what the live run printed, in every machine-wide mode" {
	local shown mode
	pmustat stat -a -e cs -- true 2>/dev/null || skip 'needs the right to count machine-wide'
	for shown in '' '--format json'; do
		for mode in -A --per-core --per-die --per-socket --per-node -C0; do
			same_report "$shown" -a "$mode" -- true
		done
		same_report "$shown" -a -A -I 20 -- sleep 0.05
		if pmustat stat -a -e cs -G / -- true 2>/dev/null; then
			same_report "$shown" -a -e cs,cpu-clock -G / -- true
			same_report "$shown" -a -A --for-each-cgroup / -- true
		fi
	done
}

@test "the sample of version 1 still reads" {
	pmustat report --format json "$sample" >report.json
	[[ $(field events cycles value <report.json) == 3000000 ]]
	[[ $(field events stall_slot_frontend running_pct <report.json) == 75 ]]
	near "$(field metrics frontend_bound value <report.json)" 30 1e-9
	near "$(field metrics frontend_share value <report.json)" 0.3 1e-9
	grep -q '"raw": 18446744073709551614' report.json
}

@test "a recording is evaluated again with other metrics, machines, literals and catalogues" {
	frontend() { pmustat report --format json "$@" "$sample" | field metrics frontend_bound value; }
	near "$(frontend -M frontend_bound)" 30 1e-9
	near "$(frontend --topdown)" 30 1e-9
	near "$(frontend --machine neoverse-n2-r0p3)" 50 1e-9
	near "$(frontend --literal slots=10)" 15 1e-9
	echo '[{"MetricName": "frontend_bound", "MetricExpr": "stall_slot_frontend / cycles"},
		{"MetricName": "frontend_share", "MetricExpr": "frontend_bound"}]' >mine.json
	near "$(frontend --catalog mine.json)" 2.5 1e-9
}

@test "a hybrid x86 recording is evaluated again for each core type" {
	jq -c 'if .setup then .setup.selection |= (.arch = "x86" | .metrics = [] |
			.core_types = [{name: "alderlake-p", pmu_name: "cpu_core"}, {name: "alderlake-e", pmu_name: "cpu_atom"}
				| .model = .name | .cpu_id = "GenuineIntel-6-97-2"] |
			.events[1] += {name: "instructions", key: "instructions"})
		else . end' "$sample" | pmustat report --format json -M ipc - >report.json
	[[ $(field metrics ipc value alderlake-p <report.json) == 2.5 ]]
}

@test "a recording that is cut at any byte gives its whole intervals, and says so" {
	local header first length
	header=$(head -n 1 "$sample" | wc -c)
	first=$(head -n 2 "$sample" | wc -c)
	for length in 40 $((header - 9)) "$header" $((header + 9)); do
		head -c "$length" "$sample" >cut.jsonl
		run -2 pmustat report cut.jsonl
		[[ $output == *'cut off'* ]]
	done
	for length in $((first - 1)) "$first" $((first + 1)) $((first + 60)); do
		head -c "$length" "$sample" | pmustat report --format json - >report.json
		[[ $(field events cycles value <report.json) == 1000000 ]]
		grep -q 'cut off after line 2' report.json
	done
}

@test "after kill -9 the whole intervals still open" {
	mkfifo hold
	pmustat stat -I 10 --record run.jsonl -o /dev/null -- cat hold 3>&- &
	# shellcheck disable=SC2016 # the inner shell expands it
	timeout 20 sh -c 'until [ "$(grep -sc frame run.jsonl)" -ge 3 ]; do sleep 0.02; done' 2>/dev/null
	kill -9 $!
	: 4<>hold
	pmustat report --format json run.jsonl >report.json
	jq -e '[.events[].time | numbers] | unique | length >= 2' report.json
	grep -q 'cut off' report.json
}

@test "a disk that fills is an error, and the whole intervals still open" {
	fill() { trap '' XFSZ; ulimit -f 8; pmustat stat -I 5 -e cs,faults --record run.jsonl -- sleep 0.8; }
	run -125 fill
	[[ $output == *'cannot write to run.jsonl'*'still reads'* ]]
	pmustat report --format json run.jsonl >report.json
	jq -e --argjson lines "$(wc -l <run.jsonl)" \
		'[.events[].time | numbers] | unique | length >= $lines - 1' report.json
	grep -q 'cut off' report.json
}

@test "a newer version is refused, and unknown keys and lines are passed over" {
	sed '1s/"version":1/"version":2/' "$sample" >newer.jsonl
	run -2 pmustat report newer.jsonl
	[[ $output == *'version 2'*'newer pmustat'* ]]
	jq -cS '.later = [1] | ., {type: "later"}' "$sample" | sed '$d' >extended.jsonl
	diff <(pmustat report "$sample") <(pmustat report extended.jsonl)
}

@test "damage is named with its line" {
	local change
	for change in '.setup.selection.counters[0].event = 99' '.setup.plan.slots[0].group = 99' \
		'.setup.selection.metrics[0].variants[0].formula.events = {}' \
		'.setup.selection.metrics[0].variants[0].formula.text = "1 +"' \
		'.setup.selection.events[0].counter_count = 99' '.setup.selection.events[0].name = 1' \
		'.setup.selection.events[0].scale = null' '.setup.selection.metrics[0].scale = null' \
		'.setup.selection.metrics[0].high = null' '.setup.selection.metrics = null'; do
		{ head -n 1 "$sample" | jq -c "$change"; tail -n +2 "$sample"; } >damaged.jsonl
		run -2 pmustat report damaged.jsonl
		[[ $output == *'line 1: the header is damaged'* ]]
	done
	for change in 's/"samples":\[\[0,0/"samples":[[9,0/' 's/"samples":\[\[0,0/"samples":[[0,9/' 's/}$//' \
		's/"frame"/"fraem"/' 's/"elapsed_ns":[0-9]*/"elapsed_ns":null/' 's/}$/,"new_sites":null}/'; do
		sed "2$change" "$sample" >damaged.jsonl
		run -2 pmustat report damaged.jsonl
		[[ $output == *'line 2'* ]]
	done
}

@test "recordings that were joined are a measurement each" {
	cat "$sample" "$sample" | pmustat report --format json - | jq -e '.measurements | length == 2'
}

@test "joined recordings that differ only in #core_wide each keep their own" {
	echo '[{"MetricName": "wide", "MetricExpr": "#core_wide + 0 * cycles"}]' >own.json
	{ cat "$sample"; sed '1s/"version":1,/&"core_wide":true,/' "$sample"; } |
		pmustat report --catalog own.json -M wide --format json - >report.json
	jq -e '[.metrics[] | select(.name == "wide" and .scope == "total" and .time == null).value] == [0, 1]' report.json
}

@test "a recording amid other text is not taken for perf's output" {
	{ echo 'Here is my run:'; cat "$sample"; } >pasted
	run -2 pmustat report pasted
	[[ $output == *'line 2'*'must start its file'* ]]
}
