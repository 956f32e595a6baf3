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

@test "an interval that lacks every row of a CPU gives no exact total" {
	printf '%s.000000000,CPU%s,100,,cycles,10,100.00,,\n' 1 0 1 1 2 0 3 0 3 1 | read_counts
	[[ $(event cycles trust) != exact && $(event cycles trust CPU0) == exact ]]
	has_note 'fewer CPUs'
}

@test "intervals or CPUs for which a paste has ... give no wrong rate, and no exact total" {
	half_busy() { printf '%s.000000000,500.00,msec,task-clock,500000000,100.00,,\n' "$@"; }
	{ half_busy 1 2 3; echo ...; half_busy 8 9; } | read_counts
	[[ $(query '[.metrics[] | select(.name == "cpus_utilized" and .time).value]') == '[0.5,0.5,0.5,null,0.5]' ]]
	[[ $(event task-clock trust) != exact && $(metric cpus_utilized trust) != exact ]]
	has_note 'leaves out lines'
	# This one is the program's, since no time is missing.
	{ half_busy 1 2; echo ...; half_busy 3; } | read_counts
	[[ $(event task-clock trust) == exact && $(metric cpus_utilized) == 0.5 ]]
	printf '%s\n' 'CPU0 100 cycles' '[...]' 'CPU63 100 cycles' | read_counts
	[[ $(event cycles trust) != exact ]]
}

@test "a ... before or just after a paste's first counts gives no wrong rate, and no exact total of CPUs" {
	half_busy() { printf '%s.000000000,500.00,msec,task-clock,500000000,100.00,,\n' "$@"; }
	rates() { query '[.metrics[] | select(.name == "cpus_utilized" and .time).value]'; }
	local title="Performance counter stats for 'system wide':"
	{ printf '%s\n' '# started on Mon Jan  5 10:00:00 2026' ...; half_busy 50 51 52; } | read_counts
	[[ $(rates) == '[0.5,0.5,0.5]' && $(metric cpus_utilized) == 0.5 ]]
	has_note 'mid-run'
	{ half_busy 50; echo ...; half_busy 60 61; } | read_counts
	[[ $(rates) == '[null,null,0.5]' && $(event task-clock trust) != exact ]]
	{ half_busy 5; echo ...; half_busy 10; echo ...; half_busy 15 16; } | read_counts
	[[ $(rates) == '[null,null,null,0.5]' ]]
	{ half_busy 1; echo ...; half_busy 8 9; } | read_counts
	[[ $(rates) == '[0.5,null,0.5]' ]]
	printf '%s\n' "$title" ... 'CPU6 100 cycles' 'CPU7 100 cycles' '1.0 seconds time elapsed' | read_counts
	[[ $(event cycles trust) != exact ]]
	has_note 'leaves out lines'
	# These are the program's.
	{ half_busy 1; echo ...; half_busy 2 3; } | read_counts
	[[ $(rates) == '[0.5,0.5,0.5]' && $(event task-clock trust) == exact ]]
	printf '%s\n' ... "$title" 'CPU0 100 cycles' 'CPU1 100 cycles' '1.0 seconds time elapsed' | read_counts
	[[ $(event cycles trust) == exact ]]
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
