# `report` on what perf printed. Each expected value is worked out from the sample above it.
load common
load report

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

plain_text() {
	cat <<-'END'

		 Performance counter stats for './app --fast':

		          1,250.50 msec task-clock                       #    0.500 CPUs utilized
		     4,000,000,000      cycles                           #    3.199 GHz                  (50.00%)
		     6,000,000,000      instructions                     #    1.50  insn per cycle       (50.00%)
		             1,234      page-faults
		   <not supported>      branches
		     <not counted>      branch-misses                                                    (0.00%)

		       2.501000000 seconds time elapsed

		       1.000000000 seconds user
		       0.250000000 seconds sys
	END
}

check_plain() {
	[[ $(event task-clock) == 1250.5 && $(event task-clock unit) == msec ]]
	[[ $(event cycles) == 4000000000 && $(event cycles running_pct) == 50 ]]
	[[ $(event page-faults) == 1234 ]]
	[[ $(event branches status) == not-supported && $(event branches) == null ]]
	[[ $(event branch-misses status) == not-counted && $(event branch-misses) == null ]]
	[[ $(metric ipc) == 1.5 && $(metric ipc trust) == estimated ]]
	near "$(metric cpus_utilized)" 0.5 1e-9
	[[ $(query '.events | length') == 6 ]]
}

n2_counts() {
	printf '%s,,%s,1400000000,100.00,,\n' 1000000 cpu_cycles 4500000 stall_slot \
		2500000 stall_slot_frontend 2000000 stall_slot_backend 900000 op_retired 1000000 op_spec
}

@test "text is read, and counts that perf scaled are not scaled again" {
	plain_text | read_counts
	check_plain
}

@test "text survives mail, Windows, tabs, colours and lost spacing" {
	local change
	for change in 's/^/> > /' 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/  */\t/g' 's/  */ /g; s/^ //' \
		's/ /\xc2\xa0/g' 's/1\.50/\x1b[31m&\x1b[m/; s/6,000,000,000/\x1b[1m&\x1b[0m/' G \
		's/ *(50.00%)/\n(50.00%)/' 's/^/2026-01-05T10:00:07.25Z /' 's|^|// |' 's/^/[rank 3] /' \
		's/ /\&nbsp;/g; s/</\&lt;/; s/>/\&gt;/' 's/^.\{75\}/&=\n/' 's/# */#\n/' 's/insn per /&\n/'; do
		echo "$change"
		plain_text | sed "$change" | read_counts
		check_plain
	done
	plain_text | tr '\n' '\r' | read_counts
	check_plain
	plain_text | iconv -t UTF-16 | read_counts
	check_plain
}

@test "every locale's digit grouping and decimal mark give the same counts" {
	local change
	for change in 'y/,./.,/' 's/,/ /g; s/\./,/g' 's/,/\xe2\x80\xaf/g; s/\./,/g' "s/,/'/g" \
		's/,/\xe2\x80\x99/g' 's/,000,000,000/,00,00,00,000/' 's/,//g'; do
		echo "$change"
		plain_text | sed "$change" | read_counts
		check_plain
	done
}

@test "the program's own output is not taken for counts" {
	{
		printf '%s\n' '42 files copied' '     1234 total' '3,apples' '7;8;9' '{"a": 1}' '7 cycles' \
			'9 instructions retired'
		printf 'no line break'
		plain_text | sed '1d; /page-faults/a 3 workers'
		printf '%s\n' '2 things stand out' '8 cycles'
	} | read_counts
	check_plain
	printf '%s\n' '7 cycles' 5,instructions 800,,cycles,10,100.00,, '9 instructions' | read_counts
	[[ $(query '[.events[].value]') == '[800]' ]]
}

@test "an ambiguous number is refused with the option that settles it" {
	echo '1,234 msec task-clock' >counts
	run -2 pmustat report counts
	[[ $output == *'line 1'*'1,234 task-clock is ambiguous'*--decimal-mark* ]]
	echo '1,234 msec task-clock' | read_counts --decimal-mark ,
	[[ $(event task-clock) == 1.234 ]]
	echo '1,234 msec task-clock' | read_counts --decimal-mark .
	[[ $(event task-clock) == 1234 ]]
	printf '1,234 msec task-clock\n\n2,468000000 seconds time elapsed\n' | read_counts
	[[ $(event task-clock) == 1.234 ]]
}

@test "a number with very many decimals is read" {
	printf '12.5%055d,msec,task-clock,1000,100.00,,\n' 0 | read_counts
	[[ $(event task-clock) == 12.5 ]]
}

@test "the layouts of old versions" {
	read_counts <<-'END'
		 Performance counter stats for 'ls' (5 runs):

		     250.125000  task-clock-msecs         #      0.990 CPUs    ( +-   0.500% )
		      800000000  cycles                   #   3198.401 M/sec   ( +-   1.250% )  (scaled from 75.00%)
		      400000000  instructions             #      0.500 IPC     ( +-   0.010% )  (scaled from 75.00%)

		    0.500250000  seconds time elapsed   ( +-   0.400% )
	END
	[[ $(event task-clock) == 250.125 && $(metric ipc) == 0.5 ]]
	[[ $(event cycles running_pct) == 75 && $(event cycles spread_pct) == 1.25 ]]
	near "$(metric cpus_utilized)" 0.5 1e-9
	near "$(query .elapsed_error)" 0.002001 1e-9
	printf '2.500000,task-clock\n800,cycles\n<not counted>,branches\n200,instructions\n' | read_counts
	[[ $(event task-clock) == 2.5 && $(metric ipc) == 0.25 ]]
	printf '800,,cycles\n200,,instructions\n3,,my_event\n' | read_counts
	[[ $(metric ipc) == 0.25 && $(event my_event) == 3 ]]
	printf '%s\n' '800  cycles' '12  raw 0x1a8' | read_counts
	[[ $(event 'raw 0x1a8') == 12 ]]
}

@test "a clock with no unit and no fraction is in nanoseconds" {
	echo '         2,500,000      task-clock     #    0.500 CPUs utilized' | read_counts
	[[ $(event task-clock) == 2.5 ]]
}

@test "-x with any separator, and names that hold it" {
	local separator
	for separator in ',' ';' $'\t' '|' ':' ' ' '::' '@' ' | ' '-'; do
		echo "separator '$separator'"
		sed "s/~/$separator/g" <<-'END' | read_counts
			2.50~msec~task-clock~2500000~100.00~0.500~CPUs utilized
			800~~cycles:u~2500000~100.00~~
			200~~instructions:u~2500000~100.00~0.25~insn per cycle
			~~~~~0.12~stalled cycles per insn
			7~~cpu/event=0x3c,umask=1/~2500000~100.00~~
			<not counted>~~branch-misses~0~0.00~~
		END
		[[ $(event task-clock) == 2.5 && $(metric ipc) == 0.25 ]]
		[[ $(event cpu/event=0x3c,umask=1/) == 7 && $(event branch-misses status) == not-counted ]]
		[[ $(query '.events | length') == 5 ]]
	done
}

@test "-x with our own quoting" {
	printf '%s\n' '"a,""b""-12",5,,"x,y",10,100.00,,' 'c-13,6,,"x,y",10,100.00,,' | read_counts
	[[ $(event x,y value 'a,"b"-12') == 5 && $(event x,y) == 11 ]]
}

@test "decimal commas that break -x, and -j" {
	read_counts <<-'END'
		S0,2,26,27,msec,task-clock,0,41%,26271127,100,00,0,CPUs utilized
		S0,2,86,,context-switches,1,50%,26271127,50,00,42,K/sec
	END
	[[ $(event task-clock value S0) == 26.27 && $(event context-switches) == 86 ]]
	[[ $(event context-switches running_pct) == 50 && $(event context-switches spread_pct) == 1.5 ]]
	echo '{"cpu" : "3", "counter-value" : "1,250000", "unit" : "msec", "event" : "task-clock",' \
		'"event-runtime" : 1250000, "pcnt-running" : 75,00, "metric-value" : 0,5}' | read_counts
	[[ $(event task-clock value CPU3) == 1.25 && $(event task-clock running_pct) == 75 ]]
}

@test "a file that a spreadsheet saved again" {
	read_counts <<-'END'
		Results of run 3;;;;;;;
		time;count;unit;event;run;share;;
		1;2,5;msec;task-clock;2500000;100;42;CPUs utilized
		;;;;;;;
		1;"8.000";;cycles;2500000;100;;
		2;1,5;msec;task-clock;1500000;100;;
		2;1,23E+09;;cycles;1500000;100;;
	END
	[[ $(event task-clock) == 4 && $(event cycles) == 1230008000 ]]
	[[ $(event cycles trust) == estimated ]]
	has_note spreadsheet
}

@test "a count that cannot be read is named, never passed over in silence" {
	local line
	for line in 'S0,2,2x0,,instructions,10' 'S0,2,#DIV/0!,msec,task-clock,10' 'S0,2,,msec,task-clock,10' \
		'S0,2,n/a,msec,task-clock,10' 'S0,2,5,,instructions,NaN' \
		'S0,2,5,,instructions,NaN,50.00'; do
		echo "$line"
		printf '%s,100.00,,\n' S0,2,800,,cycles,10 "$line" | read_counts
		has_note 'line 2 of counts'
		[[ $(query '[.events[].name] | unique') == '["cycles"]' ]]
	done
	printf '0.100000000,CPU%s,msec,cpu-clock,10,100.00,,\n' 0,NaN 1,2.50 | read_counts
	has_note 'line 1 of counts'
	[[ $(query '[.events[].name] | unique') == '["cpu-clock"]' ]]
	printf '%s,100.00,,\n' '#N/A,,cycles,10' 5,,faults,10 | read_counts
	has_note 'line 1 of counts'
	printf '%s\n' a-1,5,,faults,10,100.00,, a-2,5,,faults,10,NaN,, | read_counts
	has_note 'line 2 of counts'
	printf '%s faults  # 1.000 K/sec\n' 'a-1 5' 'a-2 n/a' | read_counts
	has_note 'line 2 of counts'
}

@test "in text, a damaged count is not replaced by the number of CPUs, nor a damaged share by 100%" {
	local line
	for line in 'NaN      cycles' 'n/a      cycles' '-5      cycles' '      cycles' 'NaN msec task-clock' \
		'500      cycles    (NaN%)' '500      cycles    # 1.000 GHz    (412.00%)'; do
		printf '%s\n' " Performance counter stats for 'system wide':" \
			'S0-D0-C0           2          800      cycles' "S0-D0-C1           2          $line" | read_counts
		has_note 'line 3 of counts'
		[[ $(event cycles) == 800 && $(query '[.events[].name] | unique') == '["cycles"]' ]]
	done
	for line in NaN inf ''; do
		printf '%18s      %s\n' 800 'cycles    # 1.0 misses (%)' "$line" instructions | read_counts
		has_note 'line 2 of counts'
		[[ $(event cycles) == 800 ]]
	done
}

@test "a metric takes its inputs from one group" {
	printf '%s,,%s,%s,%s,,\n' 100 cycles 400 40.00 7 branches 400 40.00 \
		200 cycles 600 60.00 300 instructions 600 60.00 | read_counts
	[[ $(metric ipc) == 1.5 ]]
	# Only the repeated event parts these groups, and it comes last in each.
	printf '%s %s (50.00%%)\n' 7 branches 1000 instructions 9 branch-misses 3000 instructions |
		read_counts
	[[ $(metric branch_mpki) == 3 ]]
	printf '%s,,%s,%s,%s,,\n' '<not counted>' cycles 0 0.00 '<not counted>' instructions 0 0.00 \
		200 cycles 600 60.00 300 instructions 400 40.00 | read_counts
	[[ $(metric ipc) == 1.5 ]]
	printf '%s,,%s,%s,%s,,\n' 100 cycles 400 40.00 7 branches 400 40.00 \
		200 CPU_CYCLES 600 60.00 300 instructions 600 60.00 | read_counts --machine cortex-a55
	[[ $(metric ipc) == 1.5 ]]
}

@test "intervals add up, and their summary is not counted again" {
	local summary
	for summary in 'summary,' ''; do
		read_counts <<-END
			1.000000000,1000,,cycles,10,100.00,,
			1.000000000,500,,instructions,10,100.00,,
			2.500000000,3000,,cycles,10,100.00,,
			2.500000000,7500,,instructions,10,100.00,,
			${summary}4000,,cycles,20,100.00,,
			${summary}8000,,instructions,20,100.00,,
		END
		[[ $(query '[.metrics[] | select(.name == "ipc") | [.time, .value]]') == \
			'[[1,0.5],[2.5,2.5],[null,2]]' ]]
		[[ $(event cycles) == 4000 ]]
	done
}

@test "an interval that was cut short is left out, with a note" {
	printf '%s,%s,,%s,10,100.00,,\n' 1.000000000 100 cycles 1.000000000 200 instructions \
		2.000000000 900 cycles | read_counts
	[[ $(metric ipc) == 2 ]]
	has_note 'line 3 lacks some events'
	printf '%s.000000000,CPU%s,100,,%s,10,100.00,,\n' 1 0 cycles 1 1 cycles 1 0 instructions \
		1 1 instructions 2 0 cycles 2 1 cycles 2 0 instructions | read_counts
	[[ $(metric ipc) == 1 ]]
}

@test "intervals that are pasted from mid-run keep their length" {
	printf '%s.000000000,500.00,msec,task-clock,500000000,100.00,,\n' 7 8 9 | read_counts
	[[ $(query '[.metrics[] | select(.name == "cpus_utilized") | .value]') == '[0.5,0.5,0.5,0.5]' ]]
	has_note mid-run
}

@test "breakdowns become scopes, with a total beside them" {
	local kind one other
	while read -r kind one other; do
		printf '%s %s %s\n' "$one" 100 cycles "$other" 300 cycles \
			"$one" 200 instructions "$other" 1,000 instructions | tr '~' ' ' | read_counts
		[[ $(metric ipc) == 3 && $(metric ipc value "${one%~*}") == 2 ]]
		[[ $(event cycles scope_kind "${one%~*}") == "$kind" ]]
	done <<-'END'
		cpu CPU0 CPU1
		core S0-D0-C0~2 S0-D0-C1~2
		core S0-C0~2 S0-C1~2
		die S0-D0~4 S0-D1~4
		socket S0~8 S1~8
		node N0~8 N1~8
		cluster S0-D0-CLS0~2 S0-D0-CLS1~2
		cache S0-D0-L3-ID0~2 S0-D0-L3-ID1~2
		thread app-100 Web~Content-101
	END
}

@test "a cgroup inside another is not added to it" {
	printf '%s,,%s,%s,10,100.00,,\n' 100 cycles a 200 instructions a 40 cycles a/b \
		20 instructions a/b 100 cycles c 400 instructions c | read_counts
	[[ $(event cycles) == 200 && $(metric ipc) == 3 && $(metric ipc value a/b) == 0.5 ]]
}

@test "runs of one command give their mean, and others are measurements of their own" {
	{ plain_text; plain_text | sed 's/1,234/1,236/'; } | read_counts
	[[ $(event page-faults) == 1235 && $(query .runs) == 2 ]]
	# -x names no command, so these may be of two programs.
	printf '%s,,%s,%s,100.00,,\n' 100 cycles 10 100 instructions 10 300 cycles 10 \
		700 instructions 10 | read_counts
	[[ $(query '[.events[] | select(.name == "cycles").value]') == '[100,300]' ]]
	{ plain_text; plain_text | sed 's/--fast/--slow/; s/6,000/2,000/'; } | read_counts
	[[ $(query '[.metrics[] | select(.name == "ipc") | .value]') == '[1.5,0.5]' ]]
	pmustat report --format json counts counts >report.json
	[[ $(query '.measurements | length') == 4 ]]
}

@test "thousands of appended runs are one measurement" {
	seq 5000 | awk '{ print "Performance counter stats for \047app\047:\n" $1 " cycles\n7 faults" }' |
		read_counts
	[[ $(event cycles) == 2500.5 && $(query '.events | length') == 2 ]]
}

@test "mixed cores are added up with perf's scaling undone" {
	printf '%s,,%s,%s,%s,,\n' 1000 cpu_atom/cycles/ 200 20.00 3000 cpu_core/cycles/ 800 80.00 \
		500 cpu_atom/instructions/ 200 20.00 6000 cpu_core/instructions/ 800 80.00 | read_counts
	[[ $(event cpu_atom/cycles/) == 1000 && $(event cycles) == 2600 ]]
	[[ $(event cycles trust) == estimated && $(event cycles running_pct) == 100 ]]
	near "$(metric ipc)" "$(jq -n '4900 / 2600')" 1e-9
	[[ $(metric ipc value cpu_core) == 2 ]]
}

@test "a core type that was never visited adds nothing" {
	printf '<not counted> armv8_cortex_a53/cycles/ (0.00%%)\n900 armv8_cortex_a57/cycles/\n' |
		read_counts
	[[ $(event cycles) == 900 && $(event cycles running_pct) == 100 ]]
	has_note 'cortex-a53+cortex-a57'
	[[ $(event armv8_cortex_a53/cycles/ status) == not-counted ]]
	printf '%s.000000000,%s,,cpu_%s/cycles/,%s,%s,,\n' 1 100 core 5 50.00 1 100 atom 5 50.00 \
		2 400 core 10 100.00 2 '<not counted>' atom 0 0.00 | read_counts
	[[ $(event cycles) == 500 && $(event cpu_atom/cycles/ trust) == estimated ]]
}

@test "multiplexing on mixed cores does not shrink the total" {
	printf '%s,,%s,%s,%s,,\n' 1000 cpu_atom/cycles/ 100 10.00 3000 cpu_core/cycles/ 400 40.00 |
		read_counts
	[[ $(event cycles) == 2600 && $(event cycles running_pct) == 50 ]]
	printf '%s\n' "Performance counter stats for 'system wide':" \
		'1000 cpu_atom/cycles/ (50.00%)' '3000 cpu_core/cycles/ (50.00%)' | read_counts
	[[ $(event cycles) == 4000 ]]
}

@test "time that may have been spent on another core type is not called multiplexing" {
	local counts
	for counts in '1000 cpu_atom/cycles/ (1.00%),3000 cpu_core/cycles/ (99.00%)' \
		'<not counted> cpu_atom/cycles/ (0.00%),3000 cpu_core/cycles/' \
		'<not counted> cpu_atom/cycles/ (0.00%),3000 cpu_core/instructions/' \
		'900 armv8_cortex_a73/cycles/ (40.00%),800 armv8_cortex_a73/instructions/ (40.00%)'; do
		tr , '\n' <<<"$counts" | read_counts
		has_note 'core type'
		run ! grep -E 'multiplexed|never got a counter|fewer events' report.json
	done
	printf '%s\n' '1000 cpu_atom/cycles/ (10.00%)' '3000 cpu_core/cycles/ (40.00%)' | read_counts
	[[ $(event cycles notes) == *multiplexed* && $(event cpu_core/cycles/ notes) != *multiplexed* ]]
	echo '3000 cpu_core/cycles/ (40.00%)' | read_counts -a
	has_note multiplexed
}

@test "a clock is split by perf's shares only roughly, and not at all where they overlap" {
	printf '%s\n' '100.00 msec task-clock' '1000 cpu_atom/cycles/ (10.00%)' \
		'3000 cpu_core/cycles/ (40.00%)' | read_counts
	near "$(event task-clock value cpu_core)" 80 1e-9
	[[ $(event task-clock trust cpu_core) == estimated && $(event task-clock trust) == exact ]]
	printf '%s\n' '100.00 msec task-clock' '1000 cpu_atom/cycles/ (90.00%)' '3000 cpu_core/cycles/' |
		read_counts
	[[ $(event cycles) == 3900 ]]
	[[ $(query '[.metrics[] | select(.name == "ghz" and .value) | .scope]') == '["total"]' ]]
}

@test "a total's metric does not divide both core types' counts by one type's" {
	local counts=('1000 armv8_cortex_a53/cycles/ (30.00%)' '2000 armv8_cortex_a73/cycles/ (70.00%)'
		'100 armv8_cortex_a53/branch-misses/ (30.00%)' '200 armv8_cortex_a73/branch-misses/ (70.00%)'
		'1000 armv8_cortex_a53/branches/ (30.00%)')
	printf '%s\n' "${counts[@]}" '<not supported> armv8_cortex_a73/branches/' | read_counts
	near "$(metric branch_miss_rate)" 10 1e-9
	near "$(event branches covered_pct)" 30 1e-6
	printf '%s\n' "${counts[@]}" '<not supported> armv8_cortex_a73/branches/' | sed 's/ (.*//' |
		read_counts -a
	near "$(metric branch_miss_rate)" 10 1e-9
	printf '%s\n' "${counts[@]}" '<not counted> armv8_cortex_a73/branches/' | read_counts
	[[ $(metric branch_miss_rate trust) == suspect ]]
}

@test "for people, a core type has no rows for the events of another" {
	local format
	printf '%s\n' '1000 cpu_atom/cycles/ (25.00%)' '3000 cpu_core/cycles/ (75.00%)' \
		'18000 cpu_core/slots/ (75.00%)' | read_counts
	[[ $(event slots status cpu_atom) == not-supported ]]
	for format in text markdown; do
		run -0 pmustat report --format $format counts
		[[ $output == *'covers 75.0%'* && $output != *'not supported'* ]]
	done
}

@test "the 0 of a kernel's event in user mode is suspect, and so is a metric over it" {
	echo '[{"MetricName": "switch_rate", "MetricExpr": "cs / faults"}]' >own.json
	printf '%s\n' '0 context-switches:u' '0 cpu-migrations:u' '0 sched:sched_switch:u' '50 page-faults:u' \
		'0 major-faults:u' '0 syscalls:sys_enter_read:u' '0 cgroup-switches:uk' | sed 's/ /,,/; s/$/,10,100.00,,/' |
		read_counts --catalog own.json -M switch_rate
	[[ $(query '[.events[].trust[:1]] | add') == '"ssseeee"' && $(metric switch_rate trust) == suspect ]]
	pmustat stat --all-user -e migrations,task-clock --record run.jsonl --format json -o report.json -- sleep 0.001
	[[ $(query '[.events[].trust]') == '["suspect","exact"]' ]]
	has_note 'only in the kernel'
	run -0 pmustat stat -x, -e migrations:u,task-clock:u -- true
	[[ ${lines[0]} == '<not counted>,,migrations:u,'*,, ]]
	run -0 pmustat stat -j -e cs:u -- true
	[[ $output != *trust* ]]
}

@test "a count with a unit keeps its decimals" {
	echo '0.43,Joules,power/energy-pkg/,10,100.00,,' | read_counts
	[[ $(event power/energy-pkg/) == 0.43 ]]
	pmustat report counts | grep -F '0.43 Joules'
	pmustat report --machine neoverse-v2 -x, counts | grep '^0.43,Joules'
}

@test "the boxes of an uncore PMU add up" {
	printf '%s,MiB,%s,10,100.00,,\n' 1.50 uncore_imc_0/cas_count_read/ \
		2.25 uncore_imc_1/cas_count_read/ | read_counts
	near "$(event uncore_imc/cas_count_read/)" 3.75 1e-9
}

@test "N2's top-down is corrected before r0p3, on Cobalt 100 too" {
	local machine frontend retiring speculation
	while read -r machine frontend retiring speculation; do
		n2_counts | read_counts --machine "$machine" -M TopdownL1
		near "$(metric frontend_bound)" "$frontend" 1e-6
		near "$(metric retiring)" "$retiring" 1e-6
		near "$(metric bad_speculation)" "$speculation" 1e-6
	done <<-'END'
		neoverse-n2-r0p0 30 27 3
		neoverse-n2-r0p1 30 27 3
		neoverse-n2-r0p2 30 27 3
		0x6d0fd490 30 27 3
		neoverse-n2-r0p3 50 9 1
		neoverse-n2-r1p0 50 9 1
		0x410fd493 50 9 1
		0x6d0fd493 50 9 1
		neoverse-v2 31.25 39.375 4.375
	END
}

@test "a revision or a CPU that cannot be known is asked for" {
	n2_counts | sed 's|,,\([a-z_]*\),|,,armv9_neoverse_n2/\1/,|' | read_counts
	[[ $(metric frontend_bound) == null && $(metric frontend_bound notes) == *--machine* ]]
	[[ $(metric backend_bound) == 40 ]]
	n2_counts | read_counts
	[[ $(metric backend_bound) == null ]]
	has_note 'several CPUs'
	local options
	for options in '' --topdown '-M TopdownL1' '--machine neoverse-n2'; do
		# shellcheck disable=SC2086 # the options are words
		pmustat report $options counts | tr -s '\n ' ' ' >text
		[[ $(grep -o -e 'with --machine' text | wc -l) -le 1 && $(<text) == *--machine* ]]
		grep 'frontend_bound[^-]*: no value' text
		[[ $options == --machine* ]] || run ! grep unavailable text
	done
}

@test "POWER10 is known by its events" {
	printf '%s,,%s,1000,100.00,,\n' 16858553 PM_DISP_STALL_CYC 7692827 PM_ISSUE_STALL \
		153880133 PM_EXEC_STALL 68745426 PM_CMPL_STALL 322638223 PM_RUN_INST_CMPL | read_counts
	near "$(metric DISPATCH_STALL_CPI)" 0.05 0.005
	near "$(metric ISSUE_STALL_CPI)" 0.02 0.005
	near "$(metric EXECUTION_STALL_CPI)" 0.48 0.005
	near "$(metric COMPLETION_STALL_CPI)" 0.21 0.005
	has_note 'taken to be power10'
}

@test "missing events are named" {
	echo '800,,cycles,10,100.00,,' | read_counts -M ipc
	[[ $(metric ipc trust) == unavailable && $(metric ipc notes) == *instructions* ]]
	echo '800,,cycles,10,100.00,,' | read_counts
	has_note 'instructions for ipc'
}

@test "bad input is an error that says what was expected" {
	echo 'hello, world' >prose
	run -2 pmustat report prose
	[[ $output == *'prose holds no counts'*'perf stat'* ]]
	run -2 pmustat report absent
	[[ $output == *'cannot open absent'* ]]
	run -2 pmustat report .
	run -2 pmustat report
	run -2 pmustat report - </dev/zero
	[[ $output == *'line 1'*'longer than 1 MiB'* ]]
}

@test "the report never overwrites its input, and a failed write is an error" {
	plain_text >counts
	run -2 pmustat report -o counts counts
	plain_text | cmp - counts
	run -2 pmustat report -o /dev/full counts
	[[ $output == *'No space'* ]]
}

@test "memory does not grow with the intervals" {
	seq 300000 | awk '{ print $1 ".000000000,100,,cycles,10,100.00,,"
		print $1 ".000000000,50,,instructions,10,100.00,," }' >counts
	(ulimit -v 40000 && pmustat report -x, --summary counts | tail -n 2 >totals)
	grep -q '^ *summary,15000000,,instructions' totals
}
