#!/usr/bin/env bats
# Programs built against the installed arm64 library, on the real Arm PMU driver.
# mixed-cores.bats has those that move between core types.
# shellcheck disable=SC2154 # result sets the variables
load common
load ../library/installed

setup_file() {
	local programs
	build_for_guest "$root"/examples/{first,threads}.c "$root/tests/library/region-loop.c"
	boot n2-r0p3 "${programs[@]}" <<-'END'
		step first first
		step threads threads cycles,instructions ipc
		for access in 0 1; do
			sysctl -w kernel.perf_user_access=$access
			step loop-$access region-loop instructions:u,cycles:u 1000 10000
			step empty-$access region-loop instructions:k 10000 0
			step wrapping-$access region-loop cycles:u,r11:u 1 1200000000
		done
		step multiplexed region-loop '{instructions:u,r1,r2,r3},{r4,r5,r6,r7}' 2000 50000
		sysctl -w kernel.perf_event_paranoid=2
		step unprivileged su user -c '/files/region-loop instructions 1000 10000'
	END
}

@test "the examples run, and give each region its metrics" {
	result n2-r0p3 first
	[[ $status == 0 && ${lines[1]} =~ ^[0-9.]+\ ms$ ]]
	result n2-r0p3 threads
	[[ $status == 0 && $output =~ work/sort\ +ipc\ +0\.50\ [^$'\n']*exact ]]
}

@test "a loop gives its length, read by system call and in user space" {
	for access in 0 1; do
		result n2-r0p3 loop-$access
		assert_row instructions:u 20000000 2 exact
		assert_row cycles:u 40000000 2 exact
	done
}

@test "with perf_user_access a region does not enter the kernel" {
	result n2-r0p3 empty-0
	read -r _ by_system_call _ <<<"$output"
	result n2-r0p3 empty-1
	read -r _ in_user_space _ <<<"$output"
	# Over 10,000 calls: a read takes hundreds of instructions, and only timer ticks are left.
	((${by_system_call%.*} > 10000 * 200 && ${in_user_space%.*} < 10000 * 20))
}

@test "a count passes the width of a 32-bit counter" {
	for access in 0 1; do
		result n2-r0p3 wrapping-$access
		assert_row cycles:u 4800000000 1 exact
		assert_row r11:u 4800000000 1 exact
	done
}

@test "multiplexed groups are scaled and say so, whichever way each read went" {
	result n2-r0p3 multiplexed
	assert_row instructions:u 200000000 3 estimated
}

@test "an unprivileged program counts user mode, and the event shows it" {
	result n2-r0p3 unprivileged
	assert_row instructions:u 20000000 2 exact
}
