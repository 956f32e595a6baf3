#!/usr/bin/env bats
load ../cli/common

@test "a rise of 0.2% in instructions fails a gate of 0.1% ten times in ten, and no rise passes as often" {
	needs valgrind
	work=$build/tests/programs/loop-family
	for _ in {1..10}; do
		run -1 pmustat compare --run --simulate --fail-if 'instructions > +0.1%' "$work 10000000" "$work 10020300"
		run -0 pmustat compare --run --simulate --fail-if 'instructions > +0.1%' "$work 10000000" "$work 10000000"
	done
}

@test "a few more instructions fail a gate of 0%, which says how many" {
	needs valgrind
	work=$build/tests/programs/loop-family
	run -1 pmustat compare --run --simulate --fail-if 'instructions > 0%' "$work 10000000" "$work 10000001"
	[[ ${lines[0]} =~ 'changed by +'[0-9]+'.'$ ]]
}
