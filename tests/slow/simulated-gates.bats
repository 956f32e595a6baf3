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
