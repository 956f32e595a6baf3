#!/usr/bin/env bats
load common

@test "docs/accuracy.md has the simulation's current table" {
	run -0 "$build/tests/sim/accuracy"
	diff <(grep '^|' "$root/docs/accuracy.md") - <<<"$output"
}
