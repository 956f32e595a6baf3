#!/usr/bin/env bats
# What makes compare --run fit for daily use: files, hooks, names, pinning and the reason why.
# Runs alone.
load common
# shellcheck disable=SC2034 # bats reads it: other work on the machine may spoil a run
BATS_TEST_RETRIES=2

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	PATH=$build/tests/programs:$PATH
}

@test "one run gives the same comparison again, in any format" {
	pmustat compare --run -r 3 --name old --name new --record both.jsonl --format json -o live.json true 'sleep 0.01'
	pmustat compare --format json both.jsonl >again.json
	[ "$(jq -c '[.sides[].name]' again.json)" = '["old","new"]' ]
	diff <(jq '.times, .events' live.json) <(jq '.times, .events' again.json)
	[[ $(pmustat compare --format html both.jsonl) == *'<html'* ]]
	[ "$(stat -c %a both.jsonl)" = 600 ]
}

@test "a side can be kept as a baseline" {
	pmustat compare --run -r 3 --record 'side.%s.jsonl' true true >/dev/null
	pmustat compare --run -r 4 --record new.jsonl 'sleep 0.01'
	pmustat compare --format json side.B.jsonl new.jsonl >out.json
	[ "$(jq -c '[.sides[] | .name, .runs]' out.json)" = '["side.B.jsonl",3,"new.jsonl",4]' ]
	run -2 pmustat compare new.jsonl
	[[ $output == *"two sides"* ]]
}

@test "-o replaces no input, and keeps the old file after a failure" {
	echo kept >report.md
	run -2 pmustat compare --run -o report.md true false
	run -2 pmustat compare --run -o report.md true 'cat report.md'
	[ "$(cat report.md)" = kept ]
}

@test "the report never takes the place of the recording" {
	run -2 pmustat compare --run -r 2 -o same --record same true true
	[[ $output == *'would both go to same'* ]]
	run -2 pmustat compare --run -r 2 -o side.B --record side.%s true true
	[[ $output == *'would both go to side.B'* ]]
	[[ ! -e same && ! -e side.A && ! -e side.B ]]
}

@test "--pre runs before each run, once for all sides or once for each" {
	pmustat compare --run -r 2 --pre 'echo >>log' true true >/dev/null
	[ "$(wc -l <log)" = 6 ]
	pmustat compare --run -r 2 --pre 'echo a >state' --pre 'echo b >state' 'grep -q a state' 'grep -q b state' >/dev/null
	run -2 pmustat compare --run --pre false true true
	[[ $output == *--pre* ]]
}

@test "--pin keeps the commands on those CPUs" {
	pinned='grep -q "^Cpus_allowed_list:.0$" /proc/self/status'
	pmustat compare --run -r 1 --pin 0 "$pinned" "$pinned" >/dev/null
	run -2 pmustat compare --run --pin 1000 true true
	[[ $output == *"CPU 1000"* ]]
}

@test "it says why a side is slower, or faster" {
	run -0 pmustat compare --run -r 5 --name old --name new true 'sleep 0.1'
	[[ ${lines[0]} == 'new is slower because it now sleeps'* ]]
	run -1 pmustat compare --run -r 5 --name old --name new --fail-if 'elapsed > +5%' true 'sleep 0.1'
	[[ ${lines[0]} == FAIL* && ${lines[1]} == 'new is slower because it now sleeps.' ]]
	pmustat compare --run -r 4 --format json 'spend-time lock 150 4' 'spend-time user 30' >out.json
	[[ $(jq -r '.diagnosis | .cause, .text' out.json) == lock*'faster because it no longer waits for a lock'* ]]
}

@test "a timed gate that cannot decide suggests --simulate" {
	echo 1 >turn
	# shellcheck disable=SC2016 # for the inner shell
	uneven='read -r n <turn; echo $((n + 1)) >turn; sleep 0.0$((n / 3 * 5))'
	run -3 pmustat compare --run -r 2 --warmup 0 --fail-if 'elapsed > +1%' "$uneven" "$uneven"
	[[ $output == *--simulate* ]]
}

@test "an ordinary user's cpu-migrations keep their JSON row, and raise no warning" {
	[ "$EUID" = 0 ] && [ "$(</proc/sys/kernel/perf_event_paranoid)" = 2 ] || skip 'needs root, and perf_event_paranoid 2'
	run -0 setpriv --bounding-set -all --inh-caps -all pmustat compare --run -r 3 --format json true true
	[ "$(field events cpu-migrations:u trust <<<"$output")" = suspect ]
	[[ $(jq -c .warnings <<<"$output") != *'so not tested'* ]]
}
