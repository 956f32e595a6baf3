#!/usr/bin/env bats
# CPUs that come and go, counters during a pause, and user-space reads, on the real Arm driver.
# shellcheck disable=SC2154,SC2016 # result sets the variables; the guest's shell expands its own
load ../guest/common
load ../library/installed

setup_file() {
	local programs
	build_for_guest "$root/tests/library/region-loop.c"
	GUEST_CPUS=2 boot n2-r0p3 "${programs[@]}" <<-'END'
		on=/sys/devices/system/cpu/cpu1/online
		json='pmustat stat --format json --log-fd 1'
		six=instructions:u,instructions:u,instructions:u,instructions:u,instructions:u,instructions:u
		step visit-absent "echo 0 >$on; $json -a -e instructions:u -- sh -c 'echo 1 >$on; sleep 1; taskset 2 counted-loop 20000000; echo 0 >$on'"
		step visit-known "echo 1 >$on; $json -a -e instructions:u -- sh -c 'echo 0 >$on; echo 1 >$on; sleep 1; taskset 2 counted-loop 20000000'"
		step alone "$json -e instructions:u -- counted-loop 20000000"
		step paused "$json -e $six -- pmustat stat -q -D -1 -e $six -- counted-loop 20000000"
		step delayed "$json -D 300 -e instructions:u -- sh -c 'sleep 1; counted-loop 20000000'"
		step dead "$json -e instructions:u,branches:u -- counted-loop 20000000"
		step names "$json -e instructions:u,inst_retired:u -- counted-loop 1000"
		access=/proc/sys/kernel/perf_user_access
		step revoked "echo 1 >$access; (sleep 0.5; echo 0 >$access) & PMUSTAT_NO_USER_READS=1 region-loop instructions:u 20000 10000; status=\$?; wait; exit \$status"
	END
	boot biglittle <<-'END'
		on=/sys/devices/system/cpu/cpu1/online
		step late "echo 0 >$on; pmustat stat --format json --log-fd 1 -e instructions:u -- sh -c 'echo 1 >$on; taskset 2 counted-loop 5000000'"
	END
}

value_of() {
	result "$1" "$2" >&2
	field events "${3:-instructions:u}" "${4:-value}" <<<"$output"
}

@test "a CPU that comes online is counted, though not from its first moment" {
	local work step
	work=$(value_of n2-r0p3 alone)
	for step in visit-absent visit-known; do
		near "$(value_of n2-r0p3 $step)" "$work" $((work / 20))
		[[ $(value_of n2-r0p3 $step instructions:u trust) == suspect ]]
	done
}

@test "work on a cluster that was offline at the start is not called multiplexing" {
	[[ $(value_of biglittle late instructions:u trust) == suspect ]]
}

@test "events that are paused hold no counters, and count in full once they start" {
	local work
	work=$(value_of n2-r0p3 alone)
	result n2-r0p3 paused
	[[ $(jq '[.events[].running_pct] | min >= 95' <<<"$output") == true ]]
	near "$(value_of n2-r0p3 delayed)" "$work" $((work / 50))
	[[ $(value_of n2-r0p3 delayed instructions:u trust) == exact ]]
}

@test "the emulator's dead branch counter is not exact" {
	[[ $(value_of n2-r0p3 dead branches:u trust) != exact ]]
	[[ $(value_of n2-r0p3 dead instructions:u trust) == exact ]]
}

@test "two names of one event have one count" {
	(($(value_of n2-r0p3 names) > 1000))
	[[ $(value_of n2-r0p3 names inst_retired:u) == "$(value_of n2-r0p3 names)" ]]
}

@test "with user-space reads off, a program survives the loss of access to them" {
	result n2-r0p3 revoked
	((status == 0))
}
