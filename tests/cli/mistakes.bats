#!/usr/bin/env bats
# Every mistake gets its remedy, and --help offers only what a command takes.
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$(type -P true)" app
}

# hints TEXT ARGUMENT...
hints() {
	local text=$1
	shift
	run ! timeout 10 pmustat "$@"
	[[ $output == *hint:*"$text"* ]] || { echo "pmustat $*: $output"; false; }
}

@test "a metric given as an event, and an event given as a metric" {
	hints 'write -M ipc' stat -e ipc true
	hints 'write -M cpus_utilized' stat -e cs,cpus_utilized true
	hints 'write -M TopdownL1' plan --machine neoverse-v2 -e TopdownL1
	hints '-e cycles' stat -M cycles true
	hints '-e L1D_CACHE_REFILL' plan --machine cortex-a72 -M L1D_CACHE_REFILL
}

@test "a subcommand in the wrong place" {
	hints 'pmustat catalog import' import x
	hints 'pmustat list metrics' metrics
	hints 'pmustat stat -- ./app' ./app
	hints 'options come after the command' -e cycles ./app
	hints "put it first: 'pmustat profile'" stat profile ./app
}

@test "habits from perf and hyperfine" {
	hints 'pmustat profile' record ./app
	hints 'pmustat compare' diff a b
	hints 'write -g alone' profile --call-graph dwarf ./app
	hints '--format csv' stat --csv true
	hints '-r' stat --runs 3 true
	hints '--format with -o' compare --export-json f --run ./app ./app
	hints 'add --run' compare ./app ./app
	hints 'add --run' compare 'sleep 0.1' 'sleep 0.2'
	hints 'separator first' stat -x ./app
	run -0 pmustat stat -I 1s true
}

@test "a quoted command" {
	hints "sh -c" stat 'sleep 1'
	hints "sh -c" profile 'ls | wc'
}

@test "an unknown tracepoint points to the list" {
	pmustat list --names tracepoints | grep -q sched: || skip 'needs tracefs'
	hints 'pmustat list tracepoints' stat -e sched:nope true
}

@test "with no PMU, nothing advises an import" {
	local options
	for options in '' --topdown '-M Cache'; do
		# shellcheck disable=SC2086 # the options are words
		run pmustat stat $options true
		[[ $output != *import* ]]
	done
}

@test "each command takes every format that its help offers" {
	local command format formats
	printf '1,,cycles,10,100.00,,\n' >counts
	for command in 'list pmus' info plan 'compare counts counts' 'catalog check'; do
		# shellcheck disable=SC2086 # the command is words
		formats=$(pmustat $command --help | sed -n 's/.*--format \([a-z]*|[a-z|]*\).*/\1/p' | tr '|' ' ')
		[[ $formats == 'text json'* ]]
		for format in $formats; do
			# shellcheck disable=SC2086
			pmustat $command --format "$format" >/dev/null
		done
	done
}

@test "on a terminal, a count with no command says what it counts and how to stop" {
	needs script
	sleep 0.3 &
	run -0 script -qec "pmustat stat -e task-clock -p $!" /dev/null
	[[ $output == "Counting process id $!. Press Ctrl-C to stop."* ]]
}

@test "every web page names the date, the machine and the kernel" {
	local command
	for command in 'stat true' 'profile true' 'compare --run -r 2 true true'; do
		# shellcheck disable=SC2086 # the command is words
		pmustat ${command%% *} --format html -o page.html ${command#* }
		grep -E "Counted on 20[0-9-]+ [0-9:]+ UTC, on $(uname -n), under Linux" page.html | grep -F "$(uname -r)"
	done
}

@test "bare list fits a few screens, and says how to see the rest" {
	run -0 pmustat list --machine neoverse-n2
	((${#lines[@]} < 150)) && [[ $output == *"'pmustat list events' shows "*' more.'* ]]
	run -0 pmustat list
	((${#lines[@]} < 200)) && [[ $output != *sched:* ]]
}

@test "list machines has a machine's other names beside it" {
	run -0 pmustat list machines graviton2
	[[ ${lines[1]} == '  neoverse-n1 '*'(also '* && $(grep -c '^  [a-z]' <<<"$output") == 1 ]]
}
