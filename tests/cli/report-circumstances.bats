# What perf does not say about its counts, and `report` must work out or warn of.
load common
load report

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Half of the time on one CPU of each type is a total of 4000; a task's, shared out, is 2000.
half_and_half() {
	printf '%s,,%s,1000000000,50.00,,\n' 1000 cpu_atom/cycles/ 3000 cpu_core/cycles/
}

@test "the clock tells a machine's counts on mixed cores from a program's, and else -a does" {
	{ echo 4000.00,msec,cpu-clock,4000000000,100.00,,; half_and_half; } | read_counts
	[[ $(event cycles) == 4000 ]]
	{ echo 2000.00,msec,task-clock,2000000000,100.00,,; half_and_half; } | read_counts
	[[ $(event cycles) == 2000 ]]
	run ! has_note 'give -a'
	half_and_half | read_counts
	has_note 'give -a'
	[[ $(event cpu_atom/cycles/ notes) == *'do not add it'* ]]
	half_and_half | read_counts -a
	[[ $(event cycles) == 4000 ]]
}

@test "mixed cores whose shares were cut off are not exact" {
	printf '%s\n' "Performance counter stats for 'app':" '1000 cpu_atom/cycles/' \
		'3000 cpu_core/cycles/' | read_counts
	[[ $(event cycles trust) == estimated ]]
	has_note 'count work twice'
}

@test "a paste that stops among one event's CPUs gives no exact total or metric" {
	printf '%s,100,,%s,10,100.00,,\n' CPU0 cycles CPU1 cycles CPU0 instructions | read_counts
	[[ $(event instructions trust) != exact && $(metric ipc trust) != exact ]]
	[[ $(event cycles trust) == exact && $(metric ipc trust CPU0) == exact ]]
	has_note 'fewer CPUs'
	printf '%s\n' "Performance counter stats for 'system wide':" 'CPU0 100 cycles' | read_counts
	has_note 'too low'
}

@test "events that ran all the time, for different times, are from separate runs" {
	printf '%s,,%s,%s,100.00,,\n' 100 cycles 1000000000 400 instructions 2000000000 | read_counts
	[[ $(metric ipc trust) == estimated && $(metric ipc notes) == *'separate runs'* ]]
}

@test "a last run that perf printed as the mean of its repeats is told by its rates" {
	repeats() {
		printf '%s\n' "Performance counter stats for 'app' (5 runs):" \
			'1,000.00 msec task-clock  # 1.000 CPUs utilized  ( +- 4.00% )' \
			"50,000 page-faults  # $1 K/sec  ( +- 1.00% )"
	}
	repeats 50.000 | read_counts
	[[ $(event page-faults spread_pct) == 1 ]]
	repeats 45.000 | read_counts
	[[ $(event page-faults spread_pct) == null && $(event page-faults trust) == suspect ]]
	[[ $(event page-faults notes) == *"last run's count"* ]]
	repeats 50.000 | sed '$a 3,000,000,000 cycles  # 2.900 GHz  ( +- 1.00% )' | read_counts
	[[ $(event cycles notes) == *"last run's count"* ]]
	# A mean that was printed as 50 was at most 50.5.
	repeats 50.700 | sed 's|50,000|50|; s|K/sec|/sec|' | read_counts
	[[ $(event page-faults notes) == *"last run's count"* ]]
}

@test "the metrics of hidden events do not lend their share to the count above" {
	printf '%s\n' '800 cycles  # 1.0 GHz  (50.00%)' '    # 3.0 % tma_retiring  (20.00%)' | read_counts
	[[ $(event cycles running_pct) == 50 ]]
}

@test "a metric says which mode its counts are of" {
	printf '%s,,%s,10,100.00,,\n' 100 cycles:k 50 instructions:k | read_counts
	has_note 'kernel mode only'
}

@test "a spread that is no number, or is over intervals, is not shown" {
	echo '0,,faults,-nan%,10,100.00,,' | read_counts
	[[ $(event faults) == 0 && $(event faults cgroup) == null ]]
	echo '1.000000000,5,,faults,900.00%,10,100.00,,' | read_counts
	[[ $(query '[.events[].spread_pct] | unique') == '[null]' ]]
}
