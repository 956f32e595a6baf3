#!/usr/bin/env bats
# Amlogic's six command lines, on Cortex-A53, A55 and A73 in 64 and 32 bit.
# shellcheck disable=SC2154 # result sets the variables
load common

boards=(a53 a55 w400 armhf-a53 armhf-a55 armhf-a73)

# The 32-bit guests have one CPU, so their mask is 1.
arguments_for() {
	local arguments
	arguments=$(awk -F'\t' -v board="$1" '$1 == board { print $2 }' "$BATS_TEST_DIRNAME/amlogic-commands.tsv")
	[[ $1 == armhf-* ]] && echo "${arguments/taskset 4/taskset 1}" || echo "$arguments"
}

setup_file() {
	local board
	for board in "${boards[@]}"; do
		boot "$board" <<-END
			step text pmustat stat $(arguments_for "$board")
			step json pmustat stat --format json $(arguments_for "$board")
			step codes pmustat stat -v $(arguments_for "$board")
			step short pmustat stat --format json -e instructions:u,cycles:u counted-loop 0
			step long pmustat stat --format json -e instructions:u,cycles:u counted-loop 1000000
			step absent pmustat stat --format json -e a55_stall_backend_ld_tlb,a53_scu_snooped true
		END
	done
}

@test "each line runs its command and gives a row for each event" {
	for board in "${boards[@]}"; do
		result "$board" text
		[[ $status == 0 && $output == *counted-loop* && $stderr == *ipc* ]]
		result "$board" json
		diff <(arguments_for "$board" | cut -d' ' -f2 | tr -s , '\n') \
			<(jq -r '.events[] | select(.scope == "total").name' <<<"$stderr")
		jq -e '[.events[] | select(.scope == "total" and (.name | test("^a.*_/|a5")))] |
			length > 3 and all(.status != "not-supported")' <<<"$stderr"
	done
}

@test "the empty entry is skipped with a note" {
	result a53 text
	[[ $stderr == *empty* ]]
}

@test "the aliases reach the kernel with Arm's codes" {
	for board in a55 armhf-a55; do
		result "$board" codes
		grep -E 'a55_l1d_cache_rd/: .* config=0x40 .*-> fd' <<<"$stderr"
		grep -E 'a5x_stall_backend_ld/: .* config=0xe7 .*-> fd' <<<"$stderr"
	done
}

@test "on w400 the line counts on the A73" {
	result w400 json
	[[ $(field events armv8_pmuv3/a55_l1d_cache_rd/ status cortex-a73 <<<"$stderr") != not-supported ]]
	jq -e 'any(.events[]; .scope == "cortex-a73" and .name == "instructions" and .status != "not-supported")' <<<"$stderr"
}

@test "another core's event is not counted under its name" {
	for board in a53 armhf-a53 armhf-a73; do
		result "$board" absent
		[[ $(field events a55_stall_backend_ld_tlb status <<<"$stderr") == not-supported ]]
	done
	for board in a55 armhf-a55 armhf-a73; do
		result "$board" absent
		[[ $(field events a53_scu_snooped status <<<"$stderr") == not-supported ]]
	done
}

@test "a loop of a million turns adds two million instructions" {
	for board in "${boards[@]}"; do
		result "$board" short
		base=$(field events instructions:u value <<<"$stderr")
		result "$board" long
		near "$(field events instructions:u value <<<"$stderr")" $((base + 2000000)) \
			"$([[ $board == w400 ]] && echo 40000 || echo 1000)"
		near "$(field metrics ipc value <<<"$stderr")" 0.5 0.01
	done
}
