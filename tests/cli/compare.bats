#!/usr/bin/env bats
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# runs FILE MSEC...: perf's CSV for one run of each length.
runs() {
	local file=$1 msec
	shift
	for msec; do
		printf "# started on Mon Jan  5 10:00:00 2026\n\n"
		echo "$msec,msec,task-clock,$((10#${msec/./} * 10000)),100.00,,"
		echo "50,,page-faults,1000000,100.00,,"
	done >"$file"
}

# n2_counts CYCLES INSTRUCTIONS FRONTEND_SLOTS BACKEND_SLOTS: nothing is mispredicted.
n2_counts() {
	printf '%s,,%s,1000000,100.00,,\n' "$1" cycles "$2" instructions "$3" stall_slot_frontend \
		"$4" stall_slot_backend $(($3 + $4)) stall_slot "$2" op_spec "$2" op_retired
}

@test "the change, its interval and its p-value are SciPy's" {
	runs a 10.20 9.80 10.10 10.40 9.90 10.00
	runs b 10.90 11.60 10.40 11.20 12.00
	run -0 pmustat compare --format json a b
	near "$(field events task-clock change_low <<<"$output")" 0.398865 1e-6
	near "$(field events task-clock change_high <<<"$output")" 1.907802 1e-6
	near "$(field events task-clock p_value <<<"$output")" 0.0114069 1e-7
	[ "$(field events task-clock beyond_noise <<<"$output")" = true ]
	[ "$(field events page-faults beyond_noise <<<"$output")" = false ]
}

@test "a rule passes within its limit, fails past it, and says when noise hides the answer" {
	runs a 100.00 101.00 99.00 100.00
	runs slower 110.00 111.00 109.00 110.00
	runs noisy 80.00 140.00 95.00 125.00
	run -1 pmustat compare --fail-if 'task-clock > +5%' a slower
	run -1 pmustat compare --fail-if 'TASK-CLOCK<-5' slower a
	run -0 pmustat compare --fail-if 'task-clock > +15%' a slower
	run -0 pmustat compare --fail-if 'task-clock > +5%' slower a
	run -3 pmustat compare --fail-if 'task-clock > +5%' --format json a noisy
	[ "$(outcomes <<<"$output")" = inconclusive ]
	# The deviation is 27.4 and the change 10: (2.8 * 27.4 / 10)^2 is 59.
	near "$(jq '.gates[0].runs_needed' <<<"$output")" 60 2
	run -0 pmustat compare --fail-if 'task-clock > +5%' --if-inconclusive pass a noisy
	run -1 pmustat compare --fail-if 'task-clock > +5%' --if-inconclusive fail a noisy
	run -1 pmustat compare --fail-if 'task-clock > +5%' --if-inconclusive pass a slower
}

@test "of several rules, fail decides the exit status, then untested, then inconclusive" {
	runs a 100.00 101.00 99.00 100.00
	runs b 110.00 111.00 109.00 110.00
	local rules=(--fail-if 'page-faults > 5%' --fail-if 'task-clock > 10.5%')
	run -3 pmustat compare "${rules[@]}" a b
	rules+=(--fail-if 'cycles > 5%')
	run -2 pmustat compare --if-inconclusive pass "${rules[@]}" a b
	rules+=(--fail-if 'task-clock > 5%')
	run -1 pmustat compare --format json "${rules[@]}" a b
	[ "$(outcomes <<<"$output")" = 'pass inconclusive untested fail' ]
}

@test "a rule does not pay for the rows that it does not name" {
	local msec event
	for msec in 15.00 17.00 105.00 107.00; do
		echo '# started on Mon Jan  5 10:00:00 2026'
		echo "$msec,msec,task-clock,$((10#${msec/./} * 10000)),100.00,,"
		for event in {1..500}; do echo "5,,r$event,1000000,100.00,,"; done
	done >both
	head -1004 both >a
	tail -1004 both >b
	run -0 pmustat compare --format json a b
	[ "$(field events task-clock beyond_noise <<<"$output")" = false ]
	run -1 pmustat compare --fail-if 'task-clock > +5%' a b
}

@test "a run that failed, a cut-off recording and a suspect row leave a rule untested" {
	pmustat stat -q -r 5 -e task-clock --record good -- sleep 0.01
	run pmustat stat -q -r 5 -e task-clock --record crashed -- sh -c 'kill -SEGV $$'
	sed '$d' good >cut-off
	for other in crashed cut-off; do
		run -2 pmustat compare --format json --fail-if 'elapsed > +900%' good $other
		[ "$(outcomes <<<"$output")" = untested ]
	done
	run pmustat compare --format json --ignore-failure --fail-if 'elapsed > +5%' good crashed
	[ "$(outcomes <<<"$output")" != untested ]
	printf '%s,,cycles,%s,1.00,,\n' 1000 10 1001 20 1002 30 >hardly-ran
	run -2 pmustat compare --format json --fail-if 'cycles > +5%' hardly-ran hardly-ran
	[ "$(outcomes <<<"$output")" = untested ]
	for warmup in 0 1; do
		run -2 pmustat compare --run --warmup $warmup --format json --fail-if 'elapsed > +5%' true false
		[ "$(outcomes <<<"$output")" = untested ]
	done
}

@test "the sides run in a random order, and then in its reverse" {
	for trial in {1..40}; do
		pmustat compare --run -r 10 --warmup 0 -e task-clock 'printf A >>orders' 'printf B >>orders' >/dev/null
		echo >>orders
	done
	[ "$(grep -cEx '(ABBA|BAAB){5}' orders)" = "$trial" ]
	# Of the 32 orders, 40 draws give 23 on average, and under 10 less than once in 10^12 times.
	(($(sort -u orders | wc -l) >= 10))
}

@test "a run that a limit cut short leaves a rule untested, and has not failed" {
	pmustat stat -q -r 3 -e task-clock --record good -- sleep 0.1
	run -143 pmustat stat -r 3 -e task-clock --timeout 100 --record timed-out -- sleep 5
	[[ $output != *failed* ]]
	pmustat stat -q -e task-clock -I 50 --interval-count 2 --record two-intervals -- sleep 0.5
	for other in timed-out two-intervals; do
		run -2 pmustat compare --fail-if 'elapsed > +200%' good $other
		[[ $output == *UNTESTED*--timeout* ]]
	done
	run pmustat compare --format json --ignore-failure --fail-if 'elapsed > +200%' good timed-out
	[ "$(outcomes <<<"$output")" != untested ]
}

@test "CPU time that leaves out a process in the background passes no rule" {
	# shellcheck disable=SC2016 # for the inner shell
	local loop='i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done'
	run -2 pmustat compare --run -r 3 --format json --fail-if 'user > +5%' --fail-if 'sys > +1' \
		"$loop" "(sleep 0.2; $loop; $loop) &"
	[ "$(outcomes <<<"$output")" = 'untested untested' ]
}

@test "a change that is just at the limit breaks >= and <=, and keeps > and <" {
	printf '0,,major-faults,%s,100.00,,\n' 10 20 >a
	run -1 pmustat compare --format json --fail-if 'major-faults >= 0%' --fail-if 'major-faults <= 0%' \
		--fail-if 'major-faults > 0%' --fail-if 'major-faults < 0%' --fail-if 'major-faults >= 1%' a a
	[ "$(outcomes <<<"$output")" = 'fail fail pass pass pass' ]
}

@test "the answer opens the report, and only the table repeats its size" {
	for seconds in 1.000 1.500; do
		printf '%s\n' "Performance counter stats for 'x' (10 runs):" \
			"$seconds +- 0.005 seconds time elapsed  ( +- 0.50% )" >$seconds
	done
	run -0 pmustat compare 1.000 1.500
	[ "${lines[0]}" = '1.500 is slower: it takes 50% more time than 1.000.' ]
	run -1 pmustat compare --fail-if 'elapsed > +5%' 1.000 1.500
	[ "${lines[0]}" = "FAIL 'elapsed > +5%': elapsed changed by +50.0%." ]
	[ "${lines[1]}" = 'B against A' ]
}

@test "a metric over several runs is the same as in a report" {
	printf '%s,,%s,%s,100.00,,\n' 100 cycles 10 100 instructions 10 900 cycles 20 2700 instructions 20 >a
	run -0 pmustat compare --format json a a
	near "$(field metrics ipc value <<<"$output")" 2.8 1e-9
	pmustat stat -q -r 4 --record b -- sh -c 'test -e seen || sleep 0.1; touch seen'
	near "$(pmustat compare --format json b b | field metrics cpus_utilized value)" \
		"$(pmustat report --format json b | field metrics cpus_utilized value)" 1e-9
}

@test "rows that are zero on both sides are left out, except in JSON" {
	printf '%s,,%s,%s,100.00,,\n' 0 major-faults 10 7 minor-faults 10 0 major-faults 20 8 minor-faults 20 >a
	run -0 pmustat compare a a
	[[ $output == *minor-faults* && $output != *major-faults* ]]
	run -0 pmustat compare --format json --fail-if 'major-faults > +5%' a a
	[ "$(field events major-faults value <<<"$output")" = 0 ]
}

@test "--fail-if takes either side's spelling of an event" {
	printf '%s,,cycles,%s,100.00,,\n' 1000 10 1001 20 1002 30 >a
	printf '%s,,cpu-cycles,%s,100.00,,\n' 1500 10 1501 20 1502 30 >b
	run -1 pmustat compare --fail-if 'cycles > 5%' a b
	run -1 pmustat compare --fail-if 'cpu-cycles > 5%' a b
}

@test "a line that cannot be read is named, whichever run it is in" {
	runs a 1.00 2.00 3.00
	{ cat a; echo '#DIV/0!,msec,task-clock,1000000,100.00,,'; } >b
	run -0 pmustat compare --format json a b
	[[ $output == *'line 13 of b'* ]]
}

@test "one sample a side shows the change and claims nothing" {
	runs a 100.00
	runs b 200.00
	run -2 pmustat compare --fail-if 'task-clock > +5%' --format json a b
	[ "$(outcomes <<<"$output")" = untested ]
	near "$(field events task-clock change_pct <<<"$output")" 100 1e-9
	[ "$(field events task-clock beyond_noise <<<"$output")" = null ]
	[[ $output == *"one sample"* ]]
}

@test "perf's mean and spread stand for its runs" {
	for msec in 100 110; do
		cat >"$msec" <<-END
			 Performance counter stats for 'x' (10 runs):

			            $msec.00 msec task-clock    #  0.999 CPUs utilized    ( +-  0.50% )
		END
	done
	run -0 pmustat compare --format json 100 110
	[ "$(field events task-clock runs <<<"$output")" = 10 ]
	# Nothing shows that these are means and not the last of ten runs, which can lie 4.5 times as
	# far from the mean: 10 - t(17.84) * 4.5 * sqrt(0.5^2 + 0.55^2), with t = 2.1023.
	near "$(field events task-clock change_low <<<"$output")" 2.968 0.001
	[[ $output == *'"100, 110: '*'last run'* ]]
	echo '100.00,msec,task-clock,0.50%,1000000,100.00,,' >csv
	run -0 pmustat compare --format json csv csv
	[[ $output == *'how many runs'* ]]
}

@test "perf stat --null gives the elapsed time to compare" {
	for seconds in 1.000 1.100; do
		printf '%s\n' "Performance counter stats for 'x' (10 runs):" \
			"$seconds +- 0.005 seconds time elapsed  ( +- 0.50% )" >$seconds
	done
	run -1 pmustat compare --fail-if 'elapsed > +5%' --format json 1.000 1.100
	# 0.1 - t(18) * 0.005 * sqrt(2), with t = 2.1009
	near "$(field times elapsed change_low <<<"$output")" 0.085144 1e-5
}

@test "the change in cycles is split into its causes, largest first" {
	n2_counts 1000 2000 1000 2000 >a
	n2_counts 1500 2200 1100 4200 >b
	run -0 pmustat compare --machine neoverse-n2-r0p3 --format json a b
	# 10% more instructions cost 100 cycles; the back end took 840, not 400 * 1.1.
	[ "$(jq -c '[.why[:2][] | [.name, (.cycles | round)]]' <<<"$output")" = \
		'[["backend_bound",400],["instructions",100]]' ]
	near "$(jq '[.why[].cycles] | add' <<<"$output")" 500 1e-6
}

@test "it warns of outliers, multiplexing and different machines" {
	runs a 100.00 101.00 99.00 100.00 180.00 100.50
	sed 's/page-faults,1000000,100.00/page-faults,500000,50.00/' a >b
	run -0 pmustat compare --format json a b
	[[ $output == *"outliers"*"task-clock"* ]]
	[ "$(field events page-faults trust <<<"$output")" = estimated ]
	pmustat stat -q -e task-clock --record here -- true
	sed '1s/"host": *"[^"]*"/"host":"elsewhere"/' here >there
	run -0 pmustat compare here there
	[[ $output == *"different machines"* ]]
}

@test "counts of other modes are not set against each other, nor taken for causes" {
	printf '%s,,%s,10,100.00,,\n' 5 faults 100 cycles 100 instructions >all
	printf '%s,,%s,10,100.00,,\n' 5 faults 50 cycles:u 100 instructions:u >user
	run -0 pmustat compare --format json all user
	[ "$(jq -c '[.events[].name, .metrics[].name]' <<<"$output")" = '["faults"]' ]
	[[ $output == *'other modes'* ]]
	printf '%s,,%s,10,100.00,,\n' 100 cycles:u 7 instructions:k 100 instructions:u >a
	printf '%s,,%s,10,100.00,,\n' 150 cycles:u 70 instructions:k 110 instructions:u >b
	run -0 pmustat compare --format json a b
	near "$(jq '.why[] | select(.name == "instructions").cycles' <<<"$output")" 10 1e-9
}

@test "equal values that perf rounded are no proof of a change" {
	runs a 0.50 0.50
	runs b 0.51 0.51
	run -0 pmustat compare --format json a b
	[ "$(field events task-clock beyond_noise <<<"$output")" = false ]
	printf '%s,,%s,%s,100.00,,\n' 1000 branches 10 2 branch-misses 10 1000 branches 20 2 branch-misses 20 >a
	sed 's/^2,/3,/' a >b
	run -0 pmustat compare --format json a b
	[ "$(field metrics branch_miss_rate beyond_noise <<<"$output")" = false ]
}

@test "an event in two cgroups is two rows, and runs of two commands in a file are named" {
	printf '%s,,%s,%s,10,100.00,,\n' 100 cycles x 900 cycles y 5 faults x >a
	run -0 pmustat compare --format json a a
	[ "$(jq -c '[.events[] | select(.name | startswith("cycles")).value]' <<<"$output")" = '[100,900]' ]
	printf "Performance counter stats for '%s':\n5 faults\n" ls cat >b
	run -0 pmustat compare b b
	[[ $output == *'different commands'* ]]
}

@test "cgroups that differ only in letter case are two rows, but events are one" {
	printf '%s,,%s,%s,10,100.00,,\n' 100 cycles web 900 cycles Web 5 faults web >a
	printf '%s,,%s,%s,10,100.00,,\n' 900 CYCLES Web 100 CYCLES web 5 faults web >b
	run -0 pmustat compare --format json a b
	[ "$(jq -c '[.events[] | select(.name | startswith("cycles")) | [.baseline, .value]]' <<<"$output")" = '[[100,100],[900,900]]' ]
}

@test "--run finds 10% more work, and passes a program against itself" {
	local work=$build/tests/programs/known-work
	run -1 pmustat compare --run -r 5 --fail-if 'page-faults > +5%' "$work 3000" "$work 3300"
	run -0 pmustat compare --run -r 5 --fail-if 'page-faults > +5%' "$work 3000" "$work 3000"
}

@test "with no -r, --run stops once the rules are decided" {
	local work=$build/tests/programs/known-work
	run -1 pmustat compare --run --time-budget 60 --format json --fail-if 'page-faults > +5%' "$work 3000" "$work 6000"
	[ "$(jq -c '[.sides[].runs]' <<<"$output")" = '[5,5]' ]
	run -2 pmustat compare --run -r 1000 --format json --fail-if 'typo > +5%' true true
	[ "$(jq -c '[.sides[].runs]' <<<"$output")" = '[1,1]' ]
}

@test "--run warms up, then runs each command once in every round" {
	run -0 pmustat compare --run --warmup 2 -r 6 --format json 'echo a >>log' 'echo b >>log'
	[ "$(jq -c '[.sides[].runs]' <<<"$output")" = '[6,6]' ]
	[ "$(paste -d '' - - <log | grep -cE '^(ab|ba)$')" = 8 ]
}

@test "a time budget ends the runs, but not before the third round" {
	run -0 pmustat compare --run --time-budget 0.001 --format json 'sleep 0.01' true
	[ "$(jq -c '[.sides[].runs]' <<<"$output")" = '[3,3]' ]
}

@test "mistakes exit 2 with their cause" {
	runs a 1.00 2.00
	run -2 pmustat compare a
	run -2 pmustat compare a missing
	[[ $output == *missing* ]]
	run -2 pmustat compare --format json --fail-if 'task-clok > 5%' a a
	[[ $output == *"did you mean task-clock"* ]]
	run -2 pmustat compare --fail-if 'task-clock 5%' a a
	[[ $output == *"lacks > or <"* ]]
	run -2 pmustat compare --run -r 2 true 'exit 3'
	[[ $output == *"status 3"* ]]
}

@test "names stay text in Markdown and HTML" {
	runs '<b>|a' 1.00 2.00
	for format in markdown html; do
		run -0 pmustat compare --format "$format" '<b>|a' '<b>|a'
		[[ $output == *task*clock* && $output != *'<b>|a'* ]]
	done
}
