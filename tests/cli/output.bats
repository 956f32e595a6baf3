#!/usr/bin/env bats
load common
load counts

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	n2=(--machine neoverse-n2-r0p3)
}

widest() {
	jq -Rn '[inputs | length] | max' <<<"$output"
}

# The output on one line, since notes and sentences are wrapped.
says() {
	[[ $(tr -s ' \n' ' ' <<<"$output") == *"$1"* ]] || { echo "'$1' is not in: $output"; return 1; }
}

@test "text aligns values, separates thousands, and marks nothing that is exact" {
	counts 1234567 cycles 2469134 instructions 12 page-faults >in
	run -0 pmustat report in
	grep -Fx '        1,234,567  cycles' <<<"$output"
	grep -Fx '               12  page-faults' <<<"$output"
	says '2.00 insn per cycle ipc'
	[[ $output != *exact* && $output != *$'\033'* ]]
	run -0 pmustat report --no-big-num --metric-only in
	[[ $output == *ipc* && $output != *page-faults* ]]
	run -0 pmustat report --no-big-num in
	says '1234567 cycles'
}

@test "long names fit in 80 columns" {
	long=$(printf 'n%.0s' {1..70})
	RAN=50.00 counts 123456789012345 "$long" 5 "${long:0:55}" 1000 cycles 5 instructions >in
	run -0 pmustat report --explain in
	[[ $output == *"$long"* ]]
	# A command is never wrapped, so that it can be copied.
	output=$(grep -v '^  perf stat' <<<"$output")
	[ "$(widest)" -le 80 ]
}

@test "colour is for a terminal, and NO_COLOR is honoured" {
	needs script
	RAN=50.00 counts 10 cycles >in
	run -0 env -u NO_COLOR TERM=xterm script -qec 'pmustat report in' /dev/null </dev/null
	[[ $output == *$'\033[33m'*estimated* ]]
	run -0 env NO_COLOR=1 TERM=xterm script -qec 'pmustat report in' /dev/null </dev/null
	[[ $output == *estimated* && $output != *$'\033'* ]]
}

@test "an impossible value is shown as it is, and marked in every format" {
	counts 100 branches 150 branch-misses >in
	for format in --format={text,json,jsonl,csv,markdown,html} '-x,' -j '-x, --metric-only' '-j --metric-only'; do
		# shellcheck disable=SC2086 # some are two options
		run -0 --separate-stderr pmustat report $format -M branch_miss_rate in
		grep -E '150\b.*suspect' <<<"$output"
	done
	run -0 pmustat report in
	says '! branch_miss_rate: impossible value'
}

@test "a shared reason is said once, and is no alarm" {
	RAN=50.00 counts 100 branches 150 branch-misses >in
	run -0 pmustat report in
	[ "$(grep -c multiplexed <<<"$output")" = 1 ]
	says '- branches, branch-misses, branch_miss_rate: multiplexed'
	says 'branches estimated, ran 50.0%'
}

@test "an erratum's correction is said, and --explain shows it in the formula" {
	counts 1000 cpu_cycles 2000 stall_slot_frontend >in
	run -0 pmustat report --machine neoverse-n2-r0p0 -M frontend_bound --explain in
	says 'frontend_bound = 20.00 %'
	says 'corrected for erratum'
	grep -i 'formula.*stall_slot_frontend - cpu_cycles' <<<"$output"
	grep -i 'cpu_cycles = 1,000' <<<"$output"
}

@test "the tree marks the path to the bottleneck, and says what to run" {
	n2_counts 10 70 60 >in
	run -0 pmustat report "${n2[@]}" --topdown in
	grep -E '^  backend_bound +70.00 % .*◀$' <<<"$output"
	grep -E '─ backend_l2_miss_bound +60.00 % .*◀ bottleneck$' <<<"$output"
	[ "$(grep -c ◀ <<<"$output")" = 2 ]
	says 'limited by backend_bound (70.00%), above all by backend_l2_miss_bound (60.00%)'
	says 'pmustat stat -M Cache,TLB -- COMMAND'
	says 'pmustat profile -e r4005/name=STALL_BACKEND_MEM/ -- COMMAND'
	[ "$(widest)" -le 80 ]
	run -0 pmustat report "${n2[@]}" --td-level 1 --format json in
	[ "$(jq -c '.topdown[0].bottleneck' <<<"$output")" = '["backend_bound"]' ]
}

@test "only the notes that say why a row is suspect are alarms" {
	RAN=1.00 counts 100 cycles >in
	run -0 pmustat report in
	says '! cycles: it hardly ran'
	says '- cycles: multiplexed'
}

@test "nodes with no value fold into one note" {
	n2_counts 10 70 60 >in
	run -0 pmustat report "${n2[@]}" --topdown in
	[[ $output != *unavailable* ]]
	says 'the tree leaves out frontend_latency_bound: the counts lack STALL_FRONTEND'
}

@test "there is no verdict from suspect or missing values, and no bottleneck in useful work" {
	n2_counts 50 70 60 >in
	run -0 pmustat report "${n2[@]}" --topdown in
	[[ $output == *"No verdict"*suspect* && $output != *◀* && $output != *"pmustat profile"* ]]
	n2_counts 10 70 60 | grep -v op_spec >in
	run -0 pmustat report "${n2[@]}" --topdown in
	[[ $output == *"No verdict"*"has no value"* && $output != *◀* ]]
	n2_counts 3 4 1 >in
	run -0 pmustat report "${n2[@]}" --topdown in
	says 'No bottleneck stands out beside useful work, retiring (93.00%)'
}

@test "the suggested command gives a shell the workload's own words" {
	printf '%s\n' '[{"MetricName": "busy", "MetricExpr": "task\\-clock / task\\-clock", "ScaleUnit": "100%",
		"TopdownParent": "root", "Locate": "a;b"}]' >own.json
	# shellcheck disable=SC2016 # the words must reach the workload as they are
	words=(true 'two words' '$(touch marker)' "it's" same same)
	pmustat stat --catalog own.json --topdown --format json -o live --record saved -- "${words[@]}"
	line=$(jq -r '.topdown[0].record_command' live)
	eval "got=($line)"
	# shellcheck disable=SC2154 # set by eval
	[ "$(printf '%s\n' "${got[@]}")" = "$(printf '%s\n' pmustat profile -e 'a;b' -- "${words[@]}")" ]
	[ "$(pmustat report --topdown --catalog own.json --format json saved | jq -r '.topdown[0].record_command')" = "$line" ]
}

@test "mixed cores show each type's share, its rows and the true total" {
	printf '%s\n' 8000000,,cpu_atom/instructions/,250,25.00,, 8000000,,cpu_core/instructions/,750,75.00,, >in
	run -0 pmustat report in
	says '25.00 % of the time on cpu_atom'
	says 'cpu_atom 2,000,000 instructions'
	says 'total 8,000,000 instructions'
	run -0 --separate-stderr pmustat report -x, in
	grep '^8000000,,instructions,' <<<"$output"
}

@test "JSON is one document over many intervals and measurements" {
	intervals 9000 >long
	{ counts 5 page-faults; echo '<not supported>,,cycles,0,100.00,,'; } >short
	pmustat report --format json long short >out
	jq -se 'length == 1 and (.[0] | .schema == 1 and (.measurements | length) == 2
		and ([.metrics[] | select(.name == "ipc" and .time != null and .value == 2)] | length) == 9000
		and ([.events[] | select(.name == "cycles" and .time == null) | .value] == [9000000, null]))' out
	TMPDIR=/nonexistent run -2 --separate-stderr pmustat report --format json long
	# shellcheck disable=SC2154 # set by run
	[[ $stderr == *TMPDIR* ]]
}

@test "jsonl has a line for each interval, then the total" {
	intervals 2 >in
	run -0 pmustat report --format jsonl in
	[ "$(jq -sc 'map([.time, .events[0].value])' <<<"$output")" = '[[0.001,1000],[0.002,1000],[null,2000]]' ]
	[ "${#lines[@]}" = 3 ]
}

@test "our CSV has a header, and no formula" {
	counts 7 '=cmd()' 1000 cycles 500 instructions >in
	run -0 pmustat report --format csv in
	[ "${lines[0]}" = measurement,time,scope_kind,scope,cgroup,kind,name,value,unit,status,trust,running_pct,spread_pct,notes ]
	grep -Fx "0,,total,total,,event,'=cmd(),7,,counted,exact,100,," <<<"$output"
	grep -Fx '0,,total,total,,metric,ipc,0.5,insn per cycle,,exact,100,,' <<<"$output"
}

@test "-x has perf's figures beside the events" {
	{
		echo 2.00,msec,task-clock,2000000,100.00,,
		counts 3000 page-faults 5000000 cycles 2500000 instructions 1000000 stalled-cycles-backend \
			400 branches 10 branch-misses 9 faults:u
	} >in
	pmustat report -x, in 2>/dev/null | cut -d, -f1,3,6- | tail -n +2 | diff - <(
		cat <<-END
			3000,page-faults,1.500,M/sec
			5000000,cycles,2.500,GHz
			2500000,instructions,0.50,insn per cycle
			,,0.40,stalled cycles per insn
			1000000,stalled-cycles-backend,20.00,backend cycles idle
			400,branches,200.000,K/sec
			10,branch-misses,2.50,of all branches
			9,faults:u,,
		END
	)
}

@test "-x and -j put metrics beside their first event, with trust only where it is not exact" {
	n2_counts 10 70 60 >in
	run -0 --separate-stderr pmustat report "${n2[@]}" -M frontend_bound,backend_bound -x, in
	[ "${lines[0]}" = '1000000,,cpu_cycles,1000000,100.00,10.00,%  frontend_bound' ]
	[ "${lines[1]}" = ',,,,,70.00,%  backend_bound' ]
	run -0 --separate-stderr pmustat report "${n2[@]}" -M frontend_bound -j in
	[ "$(jq -c keys_unsorted <<<"${lines[0]}")" = '["counter-value","unit","event","event-runtime","pcnt-running","metric-value","metric-unit"]' ]
	run -0 --separate-stderr pmustat report "${n2[@]}" -M frontend_bound,backend_bound -x, --metric-only in
	[ "$output" = $'%  frontend_bound,%  backend_bound,\n10.00,70.00,' ]
	RAN=50.00 n2_counts 10 70 60 >in
	run -0 --separate-stderr pmustat report "${n2[@]}" -M frontend_bound -x, in
	[[ ${lines[0]} == *',10.00,%  frontend_bound (estimated)' ]]
}

@test "perf 6.12's own output comes back in the same columns and keys" {
	needs "$reference/oracle/output/6.12"
	# Values and the figures beside them depend on times that these layouts leave out.
	shape() { sed -E 's/ \[software]//; s/[0-9]+/9/g; s/,[^,]*,[^,]*$/,,/; s/ "metric-value".*//'; }
	for mode in '' interval- interval-per-cpu- per-{cpu,core,socket,thread}- repeat- not-supported-; do
		for layout in 'csv -x,' 'json -j'; do
			tail -n +2 "$reference/oracle/output/6.12/$mode${layout% *}.txt" >in
			pmustat report "${layout#* }" in 2>/dev/null | shape | diff - <(shape <in)
		done
	done
}

@test "intervals in text end with totals, and --metric-only takes a line for each" {
	intervals 3 2 >in
	run -0 pmustat report in
	says '0.002 9.00 insn per cycle ipc'
	says 'Totals'
	says '13,000 instructions'
	run -0 pmustat report --metric-only -M ipc in
	grep -E '^ +0.002 +9.00$' <<<"$output"
	run -0 pmustat report --interval-clear in
	[ "$(grep -c $'\033\\[2J' <<<"$output")" = 3 ]
}

@test "repeats show their spread, and --table each run" {
	run -0 pmustat stat -r 3 --table -e task-clock true
	says '(mean of 3 runs)'
	grep -E 'task-clock.* \+- *[0-9.]+%' <<<"$output"
	[ "$(grep -c '█' <<<"$output")" = 3 ]
}

@test "layouts that conflict are refused" {
	counts 1 cycles >in
	run -2 pmustat report -x, -j in
	says '-x and -j ask for different layouts'
	run -2 pmustat report -j --format csv in
	run -2 pmustat report -x '' in
	run -2 pmustat report -x, --explain in
}

@test "an interval of saved threads has no line for those that have ended" {
	local tick
	for tick in {1..9}; do
		printf "$tick.000000000,%s,%s,,%s,1000,100.00,,\n" main-1 100 cycles "worker-1$tick" 100 cycles \
			main-1 200 instructions "worker-1$tick" 300 instructions
	done >in
	run -0 pmustat report -x, --metric-only -o out in
	[ "$(grep -c worker out)" = 9 ]
	grep -q '^9.000000000,worker-19,,3.00,' out
}

@test "a chart names the cgroup of its event" {
	printf '%s.000000000,100,,cycles,web,1000,100.00,,\n' 1 2 >in
	run -0 pmustat report in
	says 'cycles in web'
	run -0 pmustat report --format html in
	[[ $output == *'<h3>cycles in web <span'* ]]
}
