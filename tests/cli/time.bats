#!/usr/bin/env bats
# Where the time went, for programs whose behaviour is known.
# Runs alone.
load common
# shellcheck disable=SC2034 # bats reads it: other work on the machine may spoil a run
BATS_TEST_RETRIES=2

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	PATH=$build/tests/programs:$PATH
}

teardown() {
	[[ -z ${target-} ]] || kill "$target" 2>/dev/null || true
	[[ -z ${cgroup-} ]] || rmdir "$cgroup/leaf" "$cgroup"
}

# causes EXPECTED COMMAND...
causes() {
	${wrapper-} pmustat stat --format json -o out.json -- "${@:2}" >stdout 2>stderr
	[ "$(jq -r .diagnosis.cause out.json)" = "$1" ] && return
	echo "${*:2}: not $1: $(jq -c '.diagnosis, [.metrics[] | {(.name): .value}]' out.json)" >&2
	return 1
}

metric() {
	field metrics "$1" "${2:-value}" <out.json
}

# in_each_shape CAUSE HOW THREADS
in_each_shape() {
	causes "$1" spend-time "$2" 300
	causes "$1" spend-time "$2" 300 "$3" 8
	causes "$1" sh -c "spend-time $2 300 | cat; true"
	wrapper=deny-perf causes "$1" spend-time "$2" 300 "$3"
}

@test "computing is user time, however many threads and shells only wait" {
	in_each_shape user user 1
	near "$(metric time_user)" 0.3 0.1
	near "$(metric time_blocked_lock)" 0 0.01
	near "$(metric time_idle)" 0.3 0.06
}

@test "system calls are kernel time" {
	in_each_shape kernel kernel 1
}

@test "sleeping is sleep, summed over the threads" {
	in_each_shape sleep sleep 4
	near "$(metric time_blocked_sleep)" 1.2 0.2
	[ "$(metric time_blocked_sleep trust)" = estimated ]
	causes sleep sh -c 'spend-time user 40; sleep 0.3'
	causes user sh -c 'sleep 0.3 & spend-time user 300; wait'
}

@test "threads that take turns wait for a lock" {
	causes lock spend-time lock 300 4
	causes lock spend-time turns 300 2 8
	causes lock sh -c 'spend-time turns 400 4; true'
	wrapper=deny-perf causes lock spend-time lock 300 4
	causes lock sh -c 'exec 9>file; flock 9; flock -w 0.3 file true; true'
}

@test "threads that never win an unfair lock wait for it too" {
	causes lock spend-time hog 800 4 8
	# Three of the four wait at any moment, and the idle ones must not add to that.
	near "$(metric time_blocked_lock)" 2.1 0.6
}

@test "an empty pipe is input and output" {
	for threads in 0 2; do
		causes io spend-time io 300 $threads < <(sleep 0.3)
	done
	causes io sh -c 'cat; true' < <(sleep 0.3)
	wrapper=deny-perf causes io cat < <(sleep 0.3)
}

@test "syncing is the disk" {
	cd "$build" || return
	pmustat stat --format json -o "$BATS_TEST_TMPDIR/probe.json" -- spend-time disk 100
	cd "$BATS_TEST_TMPDIR" || return
	jq -e '.user + .system < 0.04' probe.json || skip 'needs a disk that is slower than its driver'
	causes disk sh -c "cd '$build' && exec spend-time disk 300"
	causes disk sh -c "cd '$build' && spend-time disk 300 2 | cat"
	wrapper=deny-perf causes disk sh -c "cd '$build' && exec spend-time disk 300"
}

@test "the wait for a CPU is within 15% of the threads' own figure" {
	for threads in 3 8; do
		causes cpu-wait taskset -c 0 spend-time user 150 $threads
		near "$(metric time_cpu_wait)" "$(cat stdout)" "$(jq '. * 0.15' stdout)"
		[[ $(metric time_cpu_wait notes) == *"lower bound"* ]]
	done
	wrapper=deny-perf causes cpu-wait taskset -c 0 sh -c 'spend-time user 200 & spend-time user 200 & spend-time user 200; wait'
}

@test "a lone thread's wait for a CPU is exact" {
	taskset -c 0 spend-time user 3000 2 >/dev/null &
	target=$!
	taskset -c 0 pmustat stat --format json -o out.json -- spend-time user 300 >stdout
	[ "$(jq -r .diagnosis.cause out.json) $(metric time_cpu_wait trust)" = 'cpu-wait exact' ]
	near "$(metric time_cpu_wait)" "$(cat stdout)" 0.03
}

@test "a limit on a parent cgroup is throttling" {
	if [ -w /sys/fs/cgroup/cpu/cpu.cfs_quota_us ]; then
		mkdir -p "/sys/fs/cgroup/cpu/pmustat-$$/leaf" && cgroup=/sys/fs/cgroup/cpu/pmustat-$$
		echo 20000 >"$cgroup/cpu.cfs_quota_us"
	elif grep -qw cpu /sys/fs/cgroup/cgroup.subtree_control && mkdir -p "/sys/fs/cgroup/pmustat-$$/leaf"; then
		cgroup=/sys/fs/cgroup/pmustat-$$
		echo 20000 >"$cgroup/cpu.max"
	else
		skip 'needs to make a cgroup'
	fi
	for threads in 0 2; do
		causes throttled sh -c "echo \$\$ >$cgroup/leaf/cgroup.procs; spend-time user 600 $threads; true"
		jq -e '.metrics[] | select(.name == "time_throttled").value > 0.2' out.json
	done
}

@test "-p covers the threads and the children of a running process" {
	sh -c 'spend-time lock 1500 4; true' >/dev/null &
	target=$!
	sleep 0.1
	pmustat stat --format json -o out.json -p $target --timeout 400
	[ "$(jq -r .diagnosis.cause out.json)" = lock ]
	[ "$(jq -r .diagnosis.next out.json | sed 's/.*&& //')" = "pmustat profile --waiting -p $target" ]
	[ "$(metric time_user trust)" = estimated ]
	wait $target
}

@test "a process that waits for work is idle" {
	perl -e '$set = ""; pipe(R, W); vec($set, fileno(R), 1) = 1; select($set, undef, undef, 5)' &
	target=$!
	sleep 0.2
	pmustat stat --format json -o out.json -p $target --timeout 200
	[ "$(jq -c '.diagnosis | [.cause, .next]' out.json)" = '["idle",null]' ]
}

@test "a very short run has no diagnosis" {
	pmustat stat --format json -o out.json -- true
	jq -e '.diagnosis == null or .elapsed >= 0.02' out.json
	[ "$(metric time_user unit)" = s ]
}

@test "memory and bytes cover the children, and only this run" {
	pmustat stat -r 2 --pre 'head -c 3000000 /dev/zero >/dev/null' --format json -o out.json -- \
		sh -c 'dd if=/dev/zero of=/dev/null bs=20M count=2 2>/dev/null; true'
	near "$(metric bytes_read)" 41943040 100000
	near "$(metric bytes_written)" 41943040 1000
	near "$(metric peak_memory)" 23000000 3000000
}

@test "-D leaves out the time before it" {
	pmustat stat -D 300 --format json -o out.json -- sh -c 'spend-time user 250; sleep 0.4' >/dev/null
	[ "$(jq -r .diagnosis.cause out.json)" = sleep ]
	near "$(metric time_user)" 0 0.05
}

@test "where perf events are refused, it reports, exits as the command did, and says how to get them" {
	run -3 deny-perf pmustat stat -- sh -c 'sleep 0.1; exit 3'
	[[ ${lines[0]} == *"mostly sleeping"* && $output == *seccomp* && $output != *"not supported"* ]]
	run -0 deny-perf pmustat stat -M Time -- sleep 0.05
	[[ $output == *time_blocked_sleep* ]]
	for options in '-e task-clock' '-M cpus_utilized' '-x,' -j; do
		# shellcheck disable=SC2086 # two words
		run -125 deny-perf pmustat stat $options -- true
	done
}

@test "the report is short, and a recording gives it again; perf's layouts keep their rows" {
	pmustat stat --record run.jsonl -- sleep 0.1 2>live
	pmustat report run.jsonl | diff live -
	[ "$(wc -l <live)" -le 20 ] || [ -e /sys/bus/event_source/devices/cpu ]
	[[ $(pmustat report --format html run.jsonl) == *"mostly sleeping"* ]]
	[ "$(pmustat report -M Time --format json run.jsonl | field metrics time_blocked_sleep unit)" = s ]
	[[ $(pmustat report -x, run.jsonl)$(pmustat stat -j true 2>&1) != *time_* ]]
}

@test "intervals leave the time to the total" {
	pmustat stat -I 50 --format json -o out.json -- sleep 0.2
	jq -e '[.metrics[] | select(.name == "time_blocked_sleep").time] == [null]' out.json
}

@test "ranks merge into one diagnosis" {
	for rank in 0 1; do
		PMI_RANK=$rank PMI_SIZE=2 pmustat stat -q --record 'run.%r.jsonl' -- sleep 0.1
	done
	pmustat report --merge --format json run.?.jsonl >out.json
	[ "$(jq -r .diagnosis.cause out.json)" = sleep ]
	near "$(jq '.metrics[] | select(.name == "time_blocked_sleep").value' out.json)" 0.2 0.04
	[[ $(pmustat report --merge run.?.jsonl) == *"took 0.1"*"mostly sleeping"* ]]
}

@test "-M Time says what it needs where it cannot be had" {
	pmustat stat -M Time -i --format json -o out.json -- true
	[[ $(metric time_user trust) == unavailable && $(metric time_user notes) == *"whole command or -p"* ]]
}
