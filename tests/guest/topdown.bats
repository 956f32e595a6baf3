#!/usr/bin/env bats
# stat --topdown on the real drivers. QEMU counts only cycles and instructions, so the stalls read 0.
# shellcheck disable=SC2154 # common.bash sets the variables

load common

setup_file() {
	for board in a55 power10; do
		boot $board <<-'END'
			step tree pmustat stat --td-level 0 --format json counted-loop 60000000
		END
	done
	boot w400 <<-'END'
		cat >mine.json <<-'JSON'
			[{"MetricName": "waiting", "MetricExpr": "1 - instructions / cycles", "ScaleUnit": "100%",
			  "TopdownParent": "root", "NextGroups": "Stalls", "Locate": "LD_DEP_STALL"}]
		JSON
		step tree pmustat stat --catalog mine.json --topdown -o verdict taskset -c 0 counted-loop 2000000
		step verdict cat verdict
		step next "$(grep 'pmustat stat' verdict)"
	END
}

# On POWER10 it takes three stall events for cycles, so those exceed their parents.
@test "every node is counted, and an emulator's stalls give no verdict" {
	for board in a55:emulator power10:suspect; do
		result "${board%:*}" tree
		jq -e --arg why "${board#*:}" '([.metrics[] | select(.parent)] | length > 15 and all(.value != null))
			and (.topdown[0].verdict | test("No verdict.*" + $why))' <<<"$stderr"
	done
}

@test "on a shared PMU the commands keep to the core type, and the next one runs" {
	result w400 verdict
	[[ $output == *"Top-down on cortex-a53"*"limited by waiting"* && $output != *"Top-down on cortex-a73"* ]]
	[[ $output == *"pmustat profile -e re7/name=LD_DEP_STALL/ -- taskset -c 0-1 taskset -c 0 counted-loop"* ]]
	result w400 next
	[[ $status == 0 && $stderr == *backend_load_stalls* ]]
}
