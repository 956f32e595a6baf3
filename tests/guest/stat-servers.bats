#!/usr/bin/env bats
# `stat` on the Neoverse N2 and POWER10 drivers; and what only a guest may do: change the paranoid
# level, and take a CPU offline.
# shellcheck disable=SC2154 # result sets the variables
load common

setup_file() {
	boot n2-r0p0 <<-'END'
		step topdown pmustat stat --format json -M TopdownL1 counted-loop 1000000
		step text pmustat stat -M TopdownL1 counted-loop 1000000
		events=$(seq 12 | sed 's/.*/r08:u/' | xargs | tr ' ' ,)
		step multiplexed pmustat stat --format json -e $events counted-loop 50000000
		step rerun pmustat stat --rerun --format json -e $events sh -c 'echo run; exec counted-loop 5000000'
		step pinned pmustat stat --format json -e r8:D,r8:D,r8:D,r8:D,r8:D,r8:D,r8:D counted-loop 1000000
		step evicted pmustat stat --format json -e r8:D \
			pmustat stat -o /dev/null -a -e r1:D,r2:D,r3:D,r4:D,r5:D,r6:D counted-loop 2000000
		step crowded pmustat stat -o /dev/null -a -e r1:D,r2:D,r3:D,r4:D \
			pmustat stat --format json -e r5,r9,r08:u counted-loop 20000000
		for level in 2 3 4; do
			sysctl -qw kernel.perf_event_paranoid=$level
			step paranoid$level su user -c 'pmustat stat -e instructions,cycles counted-loop 1000000'
		done
		step info su user -c 'pmustat info'
	END
	GUEST_CPUS=2 boot n2-r0p3 <<-'END'
		step topdown pmustat stat --format json -M TopdownL1 counted-loop 1000000
		step offline pmustat stat -a -A --format json -e instructions:u,cycles:u sh -c \
			'counted-loop 0 1 5000000; echo 0 >/sys/devices/system/cpu/cpu1/online'
		step absent pmustat stat -C 1 -e instructions true
	END
	boot power10 <<-'END'
		step grouped pmustat stat --format json -M CPI_STALL_RATIO counted-loop 10000000
		step ungrouped pmustat stat --format json --metric-no-group -M CPI_STALL_RATIO counted-loop 10000000
		step loop pmustat stat --format json -e instructions:u counted-loop 10000000
	END
}

# The emulated stall events read 0, so the correction alone gives -1 slot in 5.
@test "N2 takes its formula by revision" {
	result n2-r0p0 topdown
	near "$(field metrics frontend_bound value <<<"$stderr")" -20 0.01
	[[ $(field metrics frontend_bound trust <<<"$stderr") == suspect ]]
	result n2-r0p0 text
	[[ $stderr == *"corrected for erratum"* ]]
	result n2-r0p3 topdown
	near "$(field metrics frontend_bound value <<<"$stderr")" 0 0.01
}

@test "POWER10 counts CPI_STALL_RATIO as one group, all the time" {
	for step in grouped ungrouped; do
		result power10 "$step"
		jq -e '[.events[] | select(.pmu == "cpu")] | length == 5 and all(.running_pct == 100)' <<<"$stderr"
		near "$(field events PM_RUN_INST_CMPL value <<<"$stderr")" 2e7 2e6
		[[ $(field metrics ISSUE_STALL_CPI value <<<"$stderr") == 0 ]]
	done
	result power10 grouped
	jq -e '[.events[] | select(.pmu == "cpu").group] | unique | length == 1' <<<"$stderr"
	result power10 loop
	near "$(field events instructions:u value <<<"$stderr")" 2e7 4e5
}

@test "twelve events are scaled when they take turns, and exact with --rerun" {
	result n2-r0p0 multiplexed
	jq -e '.events | length == 12 and all(.running_pct < 100 and (.value / 1e8 - 1 | fabs) < 0.05)' <<<"$stderr"
	result n2-r0p0 rerun
	((${#lines[@]} > 1))
	jq -e '.events[:12] | length == 12 and all(.running_pct == 100 and (.value / 1e7 - 1 | fabs) < 0.02)' <<<"$stderr"
}

@test "a seventh pinned event on six counters is not counted, and never 0" {
	result n2-r0p0 pinned
	jq -e '[.events[].value] | (.[:6] | all(. > 2e6)) and .[6] == null' <<<"$stderr"
}

@test "a lone pinned event that loses its counter is not exact, and its modifier is blamed" {
	result n2-r0p0 evicted
	jq -e '.events[0].trust != "exact" and any(.notes[]; test("r8:D could not keep a counter"))
		and all(.notes[]; test("set-user-ID") | not)' <<<"$stderr"
}

@test "counters that another user holds are planned around, and not blamed on the watchdog" {
	result n2-r0p0 crowded
	jq -e '(.events | length == 3 and all(.status == "counted"))
		and any(.notes[]; test("another user.*the 2 general counters"))' <<<"$stderr"
}

@test "at paranoid level 2 a user counts user space, and is told" {
	result n2-r0p0 paranoid2
	[[ $status == 0 && $stderr =~ 2,0[0-9,]{6}\ +instructions:u ]]
	[[ $(grep -c 'perf_event_paranoid is 2' <<<"$stderr") == 1 ]]
}

@test "at levels 3 and 4 the message gives the level found and the one needed" {
	for level in 3 4; do
		result n2-r0p0 "paranoid$level"
		[[ $status == 125 && $stderr == *"is $level"*"sysctl"*"perf_event_paranoid=2"* ]]
	done
	result n2-r0p0 info
	[[ $output == *"is 4"*"perf_event_paranoid=2"* ]]
}

@test "a CPU that goes offline keeps its counts, and cannot be asked for" {
	result n2-r0p3 offline
	[[ $status == 0 && $stderr == *offline* ]]
	near "$(field events instructions:u value CPU1 <<<"$stderr")" 1e7 5e5
	near "$(field events cycles:u value CPU1 <<<"$stderr")" 2e7 1e6
	result n2-r0p3 absent
	[[ $status == 125 && $stderr == *"CPU 1"* ]]
}
