#!/usr/bin/env bats
# Counts under Valgrind, of a loop whose instructions are known.
load common

setup() {
	needs valgrind
	cd "$BATS_TEST_TMPDIR" || return
	PATH=$build/tests/programs:$PATH
}

simulate() {
	pmustat stat --simulate --format json -o out.json "$@"
}

instructions() {
	field events instructions "${1:-value}" <out.json
}

@test "each turn of the loop adds exactly two instructions, whatever the environment" {
	simulate -- loop-family 1000000
	first=$(instructions)
	[ "$(instructions origin) $(instructions trust) $(jq -c '[.elapsed, .user]' out.json)" = 'simulated estimated [null,null]' ]
	ANOTHER=1 AND_MORE=22 simulate -- loop-family 3000000
	[ $(($(instructions) - first)) = 4000000 ]
	jq -e '.simulation | (.tool | startswith("Valgrind 3")) and (.libc | test("build")) and .cpu_features' out.json
}

@test "the command keeps the variables that it names, and its exit status" {
	# shellcheck disable=SC2016 # for the inner shell
	WANTED=yes run -7 simulate -- sh -c 'echo "$WANTED"; exit 7'
	[ "$output" = yes ]
}

@test "a program whose name ends like a shell's keeps its variables" {
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\necho "$WANTED"\n' >publish
	chmod +x publish
	WANTED=yes run -0 simulate -- ./publish
	[ "$output" = yes ]
}

@test "the sum is right across fork, exec, spawn and threads" {
	for steps in fork exec spawn thread 'exec 0 exec' 'fork 0 fork 0 exec'; do
		# shellcheck disable=SC2086 # several words
		simulate -- loop-family 10000000 $steps 5000000
		near "$(instructions)" 30300000 300000
		[ "$steps $(instructions trust)" = "$steps estimated" ]
	done
	simulate -- sh -c 'loop-family 10000000 | loop-family 5000000; true'
	near "$(instructions)" 30500000 500000
	[ "$(instructions trust)" = estimated ]
}

@test "a stripped static program's forks and execs are suspect, and a killed child too" {
	gcc -static -s -O1 -D_GNU_SOURCE -o static "$root/tests/programs/loop-family.c" -pthread
	simulate -- ./static 1000000
	[ "$(instructions trust)" = estimated ]
	for steps in fork exec 'fork 1000 exec'; do
		# shellcheck disable=SC2086 # several words
		simulate -- ./static 1000000 $steps 1000
		[ "$steps $(instructions trust)" = "$steps suspect" ]
	done
	simulate -- sh -c 'loop-family 9999999999 & sleep 0.5; kill -9 $!; wait'
	[ "$(instructions trust)" = suspect ]
}

@test "=all adds caches and branches under perf's names, with their metrics" {
	pmustat stat --simulate=all --format json -o out.json --record run.jsonl -- loop-family 1000000
	near "$(field events branches value <out.json)" 1030000 30000
	near "$(field metrics branch_miss_rate value <out.json)" 0.5 0.5
	[ "$(field metrics l1d_miss_rate trust <out.json)" = estimated ]
	[[ $(jq -r .simulation.caches out.json) == *'8 MiB'* ]]
	diff <(pmustat report --format json run.jsonl | jq .events) <(jq .events out.json)
	simulate -e cycles,branches -- loop-family 1000
	[ "$(jq -c '[.events[].status]' out.json)" = '["not-supported","counted"]' ]
}

@test "a missing Valgrind, a missing program, a killed run and an unknown instruction each say so" {
	run -125 env PATH=/nowhere "$build/pmustat" stat --simulate -- /bin/true
	[[ $output == *"apt install valgrind"* ]]
	run -127 pmustat stat --simulate -- ./absent
	# shellcheck disable=SC2016 # for the inner shell
	run -125 pmustat stat --simulate -- sh -c '(kill -9 $$); sleep 5'
	[[ $output == *"signal 9"*"before Valgrind wrote"* ]]
	run -125 pmustat stat --simulate -a -- true
	[ "$(uname -m)" = x86_64 ] || return 0
	run -125 pmustat stat --simulate -- loop-family avx512
	[[ $output == *"instruction that this Valgrind lacks"*AVX-512* ]]
}

@test "a rise of 0.2% fails a gate of 0.1%, and no rise passes, in two rounds" {
	run -1 pmustat compare --run --simulate --fail-if 'instructions > +0.1%' 'loop-family 10000000' 'loop-family 10021000'
	[[ ${lines[0]} == FAIL*+0.2* && $output == *'(2 runs)'* ]]
	run -0 pmustat compare --run --simulate --fail-if 'instructions > +0.1%' 'loop-family 10000000' 'loop-family 10000000'
}

@test "one recording of each side is enough, unless Valgrind or the C library differ, or there are threads" {
	pmustat stat -q --simulate --record a.jsonl -- loop-family 10000000
	pmustat stat -q --simulate --record b.jsonl -- loop-family 10021000
	run -1 pmustat compare --fail-if 'instructions > +0.1%' a.jsonl b.jsonl
	run -0 pmustat compare --fail-if 'instructions > +0.3%' a.jsonl b.jsonl
	for key in simulator libc cpu_features; do
		sed "s/\"$key\":\"/&other /" b.jsonl >c.jsonl
		run -2 pmustat compare --fail-if 'instructions > +0.3%' a.jsonl c.jsonl
		[[ $output == *"with other"* ]]
	done
	pmustat stat -q --simulate --record c.jsonl -- loop-family thread 10000000
	run -2 pmustat compare --fail-if 'instructions > +0.3%' a.jsonl c.jsonl
	[[ $output == *threads* ]]
}
