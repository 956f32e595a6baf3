#!/usr/bin/env bats
# A loop of known length on each core type, with a PMU for each (biglittle) and with one for both
# (w400), on kernels with and without extended PMU types. Both `stat` and the library count it.
# shellcheck disable=SC2154 # result sets the variables
load common
load ../library/installed

guests=(biglittle@6.12 biglittle@6.1 w400@6.12 w400@6.1)

# QEMU's CPUs share one instruction counter, so what the kernel does on another CPU adds to a count:
# short loops run three times, and the least counts. A multiplexed loop must outlast many turns of a
# millisecond. Hotplug comes last, for it takes the A73's identity away.
setup_file() {
	local guest programs
	build_for_guest "$root/tests/library/region-loop.c"
	for guest in "${guests[@]}"; do
		GUEST_KERNEL=${guest#*@} boot "$guest" "${programs[@]}" <<-'END'
			big=$(($(nproc) - 1)) two='{instructions:u,r1,r2,r3},{r4,r5,r6,r7}'
			online=/sys/devices/system/cpu/cpu$big/online
			json='taskset -c 0 pmustat stat --format json --log-fd 1'
			thrice() { "$@" && "$@" && "$@"; }
			stat() { name=$1; shift; step "$name" $json "$@"; }
			stat3() { name=$1; shift; step "$name" thrice $json "$@"; }
			twelve=$(for i in $(seq 12); do printf 'armv8_pmuv3/inst_retired,name=i%s/u,' "$i"; done)

			stat3 moving -e instructions:u,cycles:u counted-loop 1000000 $big 3000000
			stat3 staying -e instructions:u counted-loop 1000000
			stat children -e instructions:u sh -c "counted-loop 10000000; counted-loop 0 $big 30000000; true"
			stat intervals -I 10 -e instructions:u counted-loop 10000000 $big 30000000
			stat hopping -I 1 -e instructions:u counted-loop 0 $(for i in $(seq 60); do echo 0 20000 $big 60000; done)
			stat machine -a -e instructions:u counted-loop 10000000 $big 30000000
			mkfifo control ack
			loop="counted-loop 10000000 $big 30000000" send='send() { echo $1 >control; head -c 5 ack >/dev/null; }'
			stat paused -D -1 --control fifo:control,ack -e instructions:u \
				sh -c "$send; $loop; send enable; $loop; send disable; $loop; true"
			stat3 rerun --rerun -e "${twelve%,}" counted-loop 1000000 $big 3000000
			stat3 briefly -e "${twelve%,}" counted-loop 10000000 $big 1000
			stat one-type -e instructions:u,prefetch_linefill_drop counted-loop 1000000 $big 3000000

			sysctl -w kernel.perf_user_access=1 kernel.perf_event_paranoid=2
			step region-moving thrice su user -c "region-loop instructions 1 0 0 1000000 $big 3000000"
			step region-hopping region-loop instructions:u 100 0 0 50000 $big 150000
			step region-reads taskset -c 0 pmustat stat -x, --log-fd 1 -e syscalls:sys_enter_read \
				region-loop instructions:u 1000 0

			for turn in /sys/bus/event_source/devices/arm*/perf_event_mux_interval_ms; do echo 1 >$turn; done
			stat multiplexed -e "${twelve%,}" counted-loop 40000000 $big 120000000
			step region-multiplexed region-loop "$two" 4 0 0 10000000 $big 30000000
			step region-short taskset -c $big region-loop "$two" 2000 10000

			if [ $big = 2 ]; then
				spare=/sys/devices/system/cpu/cpu1/online
				echo 0 >$spare
				stat straying -e instructions:u sh -c "echo 1 >$spare; counted-loop 0 1 3000000; echo 0 >$spare"
				step region-straying "(sleep 1; echo 1 >$spare) & region-loop instructions:u 1 0 0 1000000 1 3000000 0 0"
			fi
			stat offline -a -e '{instructions:u,cycles:u}' sh -c "counted-loop 0 $big 30000000; echo 0 >$online"
			stat arriving -a -e instructions:u sh -c "echo 1 >$online; counted-loop 0 $big 1000000"
			stat returning -a -e instructions:u sh -c "echo 0 >$online; echo 1 >$online"
		END
	done
}

# assert_counts PATTERN EVENTS LITTLE BIG: that many events match, and each has those counts and
# their total, within 2%.
assert_counts() {
	jq -se --arg pattern "^$1\$" --argjson events "$2" --argjson little "$3" --argjson big "$4" '
		{ "cortex-a53": $little, "cortex-a73": $big, total: ($little + $big) } as $truth
		| [.[].events[] | select(.time == null and (.name | test($pattern)))]
		| group_by([.name, .scope]) | map(min_by(.value))
		| length == 3 * $events and all((.value - $truth[.scope] | fabs) <= $truth[.scope] / 50)
	' <<<"$output"
}

assert_never_multiplexed() {
	jq -se 'all(.[].events[]; (.running_pct // 100) == 100 and .trust != "suspect")' <<<"$output"
}

@test "2 million instructions on one core type and 6 on the other make 8, exactly counted" {
	for guest in "${guests[@]}"; do
		result "$guest" moving
		assert_counts instructions:u 1 2000000 6000000
		assert_never_multiplexed
		jq -se '[.[].metrics[] | select(.name == "ipc")]
			| length == 9 and all(.trust == "exact" and (.value - 0.5 | fabs) < 0.01)' <<<"$output"
	done
}

@test "a core type that was never visited adds 0" {
	for guest in "${guests[@]}"; do
		result "$guest" staying
		assert_counts instructions:u 1 2000000 0
		assert_never_multiplexed
	done
}

@test "children, intervals, the whole machine and a run with pauses add up in the same way" {
	for guest in "${guests[@]}"; do
		for name in children intervals machine paused; do
			result "$guest" $name
			assert_counts instructions:u 1 20000000 60000000
			assert_never_multiplexed
		done
	done
}

@test "a task that moves while an interval is read is not taken for multiplexed" {
	for guest in "${guests[@]}"; do
		result "$guest" hopping
		jq -e '[.events[] | select(.time and .scope == "total")] | length > 20' <<<"$output"
		assert_never_multiplexed
	done
}

@test "twelve multiplexed events are scaled within each core type, and not across them" {
	for guest in "${guests[@]}"; do
		result "$guest" multiplexed
		assert_counts 'i[0-9]+' 12 80000000 240000000
		jq -e 'all(.events[]; .trust == "estimated" and (.running_pct - 50 | fabs) < 10)' <<<"$output"
	done
}

@test "with --rerun the twelve give 2, 6 and 8 million with no multiplexing" {
	for guest in "${guests[@]}"; do
		result "$guest" rerun
		assert_counts 'i[0-9]+' 12 2000000 6000000
		assert_never_multiplexed
	done
}

@test "an event that never ran on a core type that was visited makes its total suspect" {
	for guest in "${guests[@]}"; do
		result "$guest" briefly
		# Now and then a turn ends during the visit, and both groups run.
		jq -se 'map(.missed = [.events[] | select(.scope == "cortex-a73" and .status == "not-counted").name])
			| max_by(.missed | length) | .missed as $missed
			| ($missed | length) == 6 and all(.events[] | select(.scope == "total");
				(.trust == "suspect") == (.name | IN($missed[])))' <<<"$output"
	done
}

@test "an event of one core type is not counted on the other, nor scaled up, and gives its share" {
	for guest in "${guests[@]}"; do
		result "$guest" one-type
		jq -e '[.events[] | select(.name == "prefetch_linefill_drop")] | INDEX(.scope)
			| .["cortex-a53"].status == "counted" and .["cortex-a73"].status == "not-supported"
			and .total.covered_pct > 20 and .total.covered_pct < 40' <<<"$output"
		assert_never_multiplexed
	done
}

@test "a CPU that goes offline keeps its counts, those of a group's later members too" {
	for guest in "${guests[@]}"; do
		result "$guest" offline
		near "$(field events instructions:u value cortex-a73 <<<"$output")" 60000000 1200000
		near "$(field events cycles:u value cortex-a73 <<<"$output")" 120000000 2400000
		[[ $output == *'went offline'* ]]
	done
}

@test "a CPU that comes online in mid-run makes the total suspect" {
	for guest in "${guests[@]}"; do
		for name in arriving returning; do
			result "$guest" $name
			[[ $(field events instructions:u trust <<<"$output") == suspect ]]
		done
	done
}

@test "so does a task's visit to such a CPU, though it is gone again or the region has left it" {
	for guest in w400@6.12 w400@6.1; do
		result $guest straying
		[[ $(field events instructions:u trust <<<"$output") == suspect && $output == *'came online'* ]]
		result $guest region-straying
		assert_row instructions:u 2000000 50 suspect
	done
}

@test "a region that moves between core types has their true total, for any user" {
	for guest in "${guests[@]}"; do
		result "$guest" region-moving
		assert_row instructions:u 8000000 2 exact
		result "$guest" region-hopping
		assert_row instructions:u 40000000 2 exact
	done
}

@test "multiplexed regions are scaled, those shorter than a turn too" {
	for guest in "${guests[@]}"; do
		result "$guest" region-multiplexed
		assert_row instructions:u 320000000 3 estimated
		result "$guest" region-short
		assert_row instructions:u 40000000 10 estimated
	done
}

@test "a thread that stays on its CPU reads only one group and one clock" {
	for guest in "${guests[@]}"; do
		result "$guest" region-reads
		near "$(awk -F, '/sys_enter_read/ { print $1 }' <<<"$output")" 4000 200
	done
}
