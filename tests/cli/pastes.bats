#!/usr/bin/env bats
# `report` on what people paste: it is read rightly or not at all, and diagnosed without flags.
# shellcheck disable=SC2154 # common.bash and bats set the variables
load common
load report

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# block COMMAND CYCLES INSTRUCTIONS [TITLE'S END]
block() {
	printf " Performance counter stats for '%s'%s:\n\n %s cycles\n %s instructions\n\n" \
		"$1" "${4-}" "$2" "$3"
	printf ' 1.000000000 seconds time elapsed\n\n'
}

unwrapped() { tr -s '\n ' ' '; }

@test "published oddities are read rightly, doubted or refused by name" {
	local file options kind name scope right row rows=0
	needs "$reference/faults/pastes"
	while IFS='|' read -r file options kind name scope right _; do
		echo "$file: $name is $right"
		# shellcheck disable=SC2086 # the options are words
		run pmustat report --format json $options "$reference/faults/pastes/$file"
		rows=$((rows + 1))
		[[ $right == *refused && $status == 2 && $output == *'output of simpleperf'* ]] && continue
		row=$(jq --arg name "^$name\$" --arg scope "$scope" "first(.${kind}[] | select(
			(.name | test(\$name; \"i\")) and (\$scope == \"*\" or .scope == \$scope)
			and .time == null and .measurement == 0))" <<<"$output")
		if [[ $right == doubted ]]; then
			jq -e '.value == null or .trust == "suspect"' <<<"$row"
		else
			jq -e --argjson right "${right%% *}" '(.value / $right - 1 | fabs) < 0.002' <<<"$row"
		fi
	done < <(grep -v '^#' "$reference/faults/pastes/expected.tsv" | tr '\t' '|')
	((rows > 15))
}

@test "no damaged count is called exact, in any layout or aggregation" {
	"$root/tests/programs/damage-pastes.py" 1 20
}

@test "nothing that perf really printed is said to contradict itself" {
	local file
	needs "$reference/oracle/output"
	for file in "$reference"/perf-outputs/*.txt "$reference"/oracle/output/*/*.txt; do
		run -0 pmustat report --format json "$file"
		[[ $output != *'does not fit the figure'* ]] || { echo "$file"; false; }
	done
}

@test "a before and an after stay apart" {
	{ block app 100 100 ' (5 runs)'; block app 100 300 ' (5 runs)'; } | read_counts
	[[ $(query '[.metrics[] | select(.name == "ipc").value]') == '[1,3]' ]]
}

@test "a wrapped title keeps its command, and a prompt between runs is no count" {
	block './app --fast' 100 200 | sed 's/ for / for\n/' | read_counts
	[[ $(query .perf_command) == *'-- ./app --fast"' ]]
	{ block a 100 200; echo 'me@box:~$ perf stat -e cycles,instructions -r 1 b'; block b 100 300; } |
		read_counts
	[[ $(query '.measurements | length') == 2 ]]
	run ! has_note 'looks like a count'
}

@test "a line whose share is no number is not dropped without a word" {
	printf '100,,cycles,1000,100.00,,\n200,,instructions,1000,n/a,,\n' | read_counts
	[[ $(event instructions) == 200 ]] || has_note 'line 2 of counts'
}

@test "a line of -j with a damaged count, or with only a metric, is no row of a table" {
	printf '{"counter-value" : "%s", "event" : "%s", "metric-value" : "3.100", "metric-unit" : "GHz"}\n' \
		100.000000 instructions 2x0.000000 cycles | read_counts
	has_note 'line 2 of counts'
	[[ $(query '[.events[].name, .metrics[].name]') == '["instructions"]' ]]
	echo '{"metric-value" : "0.12", "metric-unit" : "stalled cycles per insn"}' >>counts
	[[ $(pmustat report --format json counts) != *metric-value* ]]
}

@test "a table of -j may have decimal commas, and the program's own JSON is no table" {
	printf '%s\n' '{"model" : "Xeon at 3 GHz", "threads" : "8"}' \
		'{"core" : "S0-D0-C0", "aggregate-number" : 2, "insn per cycle" : "1,25", "GHz" : "3,5"}' | read_counts
	[[ $(query '[.metrics[] | select(.scope == "total").value]') == '[1.25,3.5]' ]]
}

@test "a label that is not perf's does not turn its time into a count" {
	printf '1.000000000,%s,1000,,cycles,1000,100.00,,\n' CPU0 '**CPU1**' | read_counts
	[[ $(query '[.events[].name] | unique') == '["cycles"]' && $(event cycles trust) == suspect ]]
}

@test "the figures of a --metric-only table feed the tree and compare" {
	table() {
		printf " Performance counter stats for 'app':\n\n"
		printf '%22s %22s %22s %22s \n' '%  tma_retiring' '%  tma_backend_bound' '%  tma_frontend_bound' \
			'%  tma_bad_speculation' "$@"
		printf '\n 1.000000000 seconds time elapsed\n'
	}
	table 20.0 60.0 15.0 5.0 | read_counts --topdown
	[[ $(metric tma_backend_bound) == 60 && $(metric tma_backend_bound origin) == printed ]]
	[[ $(metric tma_backend_bound trust) == estimated ]]
	[[ $(query '.topdown[0].bottleneck') == '["tma_backend_bound"]' ]]
	table 50.0 30.0 15.0 5.0 >after
	run -0 pmustat compare counts after
	grep -E 'tma_backend_bound.* 60.* 30' <<<"$output"
}

@test "published counts open with what they show, and end with a command" {
	local file
	needs "$reference/perf-outputs"
	for file in 01-n2:backend_bound 05-icelake:backend_bound '06-grace:well used' 10-v3ae:backend_bound; do
		run -0 pmustat report "$reference/perf-outputs/${file%:*}"*
		[[ $(head -2 <<<"$output" | unwrapped) == *"${file#*:}"* && ${lines[-1]} == '  perf stat -e '* ]]
	done
}

@test "a paste that lacks one share of level 1 asks for that level" {
	printf '%s,,%s,1000,100.00,,\n' 1000 cpu_cycles 750 stall_slot_frontend 4250 stall_slot \
		1000 op_spec 900 op_retired >counts
	run -0 pmustat report --machine neoverse-n2-r0p3 counts
	[[ ${lines[-1]} == '  perf stat -e '*STALL_SLOT_BACKEND* ]]
}

@test "every machine that is offered gives a tree" {
	local machine
	printf '%s,,%s,1000,100.00,,\n' 1000 cpu_cycles 1400 stall_slot_frontend 3000 stall_slot_backend \
		4400 stall_slot 1000 op_spec 900 op_retired | read_counts
	(($(query '.machines_to_try | length') > 1))
	for machine in $(jq -r '.machines_to_try[]' report.json); do
		pmustat report --machine "$machine" --topdown --format json counts |
			jq -e '.topdown[0].bottleneck[0] == "backend_bound"'
	done
}

@test "a report has one list of CPUs, and takes no verdict from the first of several intervals" {
	interval() {
		printf "$1.000000000,%s,,%s,1000,100.00,,\n" 1000 cpu_cycles "$2" stall_slot_frontend \
			"$3" stall_slot_backend 4400 stall_slot 1000 op_spec 900 op_retired
	}
	interval 1 1400 3000 | read_counts
	[[ $(query .diagnosis.cause) == '"backend_bound"' && $(query '.machines_to_try | length') -gt 1 ]]
	has_note 'several CPUs; name'
	{ interval 1 1400 3000; interval 2 4000 400; interval 3 4000 400; } | read_counts
	[[ $(query .diagnosis.cause) != '"backend_bound"' && $(query '.machines_to_try | length') -gt 1 ]]
}

@test "the commands that a report ends with run as printed" {
	local command machine
	needs perf
	for machine in '' neoverse-n2-r0p3 neoverse-v2 cortex-a53 power9 power10 zen4 skylake; do
		block 'sh -c "exit 0"' 100 200 | read_counts ${machine:+--machine "$machine"}
		command=$(jq -r .perf_command report.json)
		# Without a PMU, perf takes the events and then says that it cannot count them.
		run bash -c "$command"
		[[ $output != *syntax* && ($status == 0 || $output == *'not supported'*) ]] ||
			{ echo "$command: $output"; false; }
	done
}
