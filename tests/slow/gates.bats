#!/usr/bin/env bats
# The gates' error rates, over many trials of real commands.
load ../cli/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	work=$build/tests/programs/known-work
}

# trials COUNT OPTION...: runs compare that often, and leaves a line in `statuses` for each.
trials() {
	local trial status
	for ((trial = 0; trial < $1; trial++)); do
		status=0
		pmustat compare "${@:2}" >/dev/null || status=$?
		echo $status
	done >statuses
	sort statuses | uniq -c | sed 's/^/# trials, exit status: /' >&3
}

@test "a program against itself fails at most 10 trials of 200" {
	trials 200 --run --time-budget 0.1 -e task-clock --fail-if 'elapsed > +2%' "$work 100" "$work 100"
	[ "$(grep -c '^[03]$' statuses)" -ge 190 ]
	run -1 grep -v '^[013]$' statuses
}

@test "a sevenfold slowdown never passes, even on two runs" {
	trials 25 --run -r 2 --warmup 0 --fail-if 'elapsed > +5%' 'sleep 0.015' 'sleep 0.105'
	run -1 grep -v '^[13]$' statuses
	trials 10 --run --fail-if 'elapsed > +5%' 'sleep 0.015' 'sleep 0.105'
	run -1 grep -v '^1$' statuses
}
