#!/usr/bin/env bats
# Targets, time, destinations and options.
# shellcheck disable=SC2016,SC2154 # inner shells expand; stat.bash and bats set the variables
load stat

# send WORD: sends it to the FIFO `control`, and waits for the acknowledgement.
control_script='send() { echo "$1" >control; timeout 30 head -c 5 ack >>acks; }'
eval "$control_script"

@test "children are counted, unless --no-inherit" {
	pmustat stat -e "$writes" -x, -o all -- sh -c 'known-work 100; known-work 23; true'
	pmustat stat -i -e "$writes" -x, -o own -- sh -c 'known-work 100; exec known-work 23'
	[[ $(count_of "$writes" all) == 123 && $(count_of "$writes" own) == 23 ]]
}

@test "the default set counts what it can, with cpu-clock for whole CPUs" {
	pmustat stat --format json -o report -- known-work 500
	[[ $(jq '.events[] | select(.name | startswith("page-faults")).value >= 500' report) == true ]]
	needs_root
	[[ $(field events task-clock status <report) == counted ]]
	pmustat stat -a --format json -o report -- true
	[[ $(field events cpu-clock status <report) == counted && $(<report) != *task-clock* ]]
}

@test "user, system and elapsed times are the command's" {
	pmustat stat -e user_time,system_time,duration_time,task-clock --format json -o report -- \
		sh -c 'counted-loop 200000000; sleep 0.2'
	jq -e '[.events[].value] as [$user, $system, $elapsed, $task] |
		$user > $system and $elapsed >= 2e8 + $user / 2 and $user < 1.2e6 * $task + 2e7' report
}

@test "the times of a command that only times -p are not shown as the target's" {
	start_threads idle 1
	pmustat stat -e user_time -p "$target" --format json -o report -- true
	[[ $(field events user_time status <report) == not-counted && $(<report) == *"only for a command"* ]]
}

@test "-n opens nothing, and -q writes nothing but the recording" {
	run -0 deny-perf pmustat stat -n -- true
	[[ $output == *elapsed* && $output != *task-clock* ]]
	run -0 pmustat stat -q -e "$writes" --record run.jsonl -- known-work 8
	[[ -z $output && $(pmustat report --format json run.jsonl | jq '.events[0].value') == 8 ]]
}

@test "-v shows each attribute" {
	run -0 pmustat stat -v -e page-faults:u -- true
	[[ $output == *"page-faults:u: type=1 config=0x2 "*exclude_kernel=1*enable_on_exec=1* ]]
}

@test "-o replaces, --append adds and --log-fd leaves standard error alone" {
	for count in 1 2; do pmustat stat -e "$writes" -x, -o report -- known-work $count; done
	pmustat stat -e "$writes" -x, -o report --append -- known-work 3
	run -0 sh -c "pmustat stat -e $writes -x, --log-fd 9 --append -- known-work 4 9<>report"
	[[ $(count_of "$writes" report | xargs) == "2 3 4" && $(head -1 report) == "# started on "* ]]
	[[ $output != *mem:* ]]
	run -125 pmustat stat -o same --record ./same -- true
}

@test "intervals add up to the exact total" {
	pmustat stat -I 1 -e "$writes" --format json -o report --record run.jsonl -- \
		sh -c 'known-work 2500; until grep -q samples run.jsonl; do sleep 0.01; done; known-work 2500'
	jq -e '[.events[] | select(.time != null).value] | length > 1 and add == 5000' report
	jq -e '.events[] | select(.time == null).value == 5000' report
}

@test "a late interval does not move the ones after it" {
	start_threads idle 1
	spawn pmustat stat -I 100 -e task-clock -x, -o report -p "$target"
	eventually grep -q task-clock report
	kill -STOP "$pid"
	sleep 0.15
	kill -CONT "$pid"
	eventually sh -c "[ \$(wc -l <report) -ge $(($(wc -l <report) + 7)) ]"
	kill -INT "$pid"
	finish "$pid"
	# No tick is early, and one that catches up is short, which sleeping between ticks never gives.
	awk -F, '/task-clock/ { early += $1 < ++ticks / 10; short += $1 - last < 0.1; last = $1 }
		END { exit !(ticks >= 4 && !early && short) }' <(head -n -1 report)
}

@test "-D counts what comes after the delay, and nothing before it" {
	pmustat stat -D 50 -e "$writes" -o report -- sh -c \
		'until grep -q enabled log; do sleep 0.02; done; known-work 77' 2>log
	grep -Eq "^ *77 +$writes" report
	run -0 pmustat stat -D 60000 -e "$writes" -- known-work 9
	[[ $output == *"not counted"* && $output == *"before the delay"* ]]
	run -0 pmustat stat -D -1 -e "$writes" -- known-work 9
	[[ $output == *"not counted"* && $output == *"'enable'"* ]]
}

@test "--control counts between enable and disable, and acknowledges as perf does" {
	mkfifo control ack
	script="$control_script; known-work 1; send enable; known-work 20; send ping
		send disable; known-work 300; send enable; known-work 4000"
	pmustat stat -D -1 --control fifo:control,ack -e "$writes" -x, -o by-name -- sh -c "$script"
	pmustat stat --delay=-1 --control fd:8,9 -e "$writes" -x, -o by-number -- sh -c "$script" \
		8<>control 9<>ack
	[[ $(count_of "$writes" by-name) == 4020 && $(count_of "$writes" by-number) == 4020 ]]
	cmp acks <(printf 'ack\n\0%.0s' {1..8})
}

@test "--control loses no switch to a fork that comes at the same moment" {
	mkfifo control ack
	pmustat stat -D -1 --control fifo:control,ack -e "$writes" -x, -o report -- sh -c "$control_script
		for i in \$(seq 40); do send enable; known-work 1; send disable; known-work 100; done" 2>log
	[[ $(count_of "$writes" report) == 40 ]]
}

@test "--control can switch off a count that began at the exec, and names an unknown command" {
	mkfifo control ack
	pmustat stat --control fifo:control,ack -e "$writes" -o report -- \
		sh -c "$control_script; known-work 6; echo enabel >control; send disable; known-work 50"
	grep -Eq "^ *6 +$writes" report
	grep -q enabel report
}

@test "--control obeys a disable that was waiting before the exec" {
	mkfifo control ack
	for _ in {1..10}; do
		{
			echo disable >&8
			pmustat stat --control fd:8,9 -e "$writes" -x, -o report -- \
				sh -c 'head -c 5 <&9 >/dev/null; known-work 5'
		} 8<>control 9<>ack 2>log
		[[ $(count_of "$writes" report) == 0 ]]
	done
}

@test "--control leaves nobody waiting for an acknowledgement that perf would give" {
	mkfifo control ack
	controlled() { pmustat stat --control fifo:control,ack -e cs -x, -o report "$@"; }
	controlled -- sh -ec "$control_script; send evlist; send stop"
	rm report
	controlled -I 1 --interval-count 1 -- \
		sh -ec "$control_script; until grep -q cs report; do sleep 0.01; done; send disable"
	run -125 controlled -- sh -ec "$control_script; send 'disable cs'"
	[[ $output == *"cannot switch one event"* && -n $(count_of cs report) && $(wc -c <acks) == 20 ]]
}

@test "-r gives the mean and its spread, with a bar only on a terminal" {
	run -0 pmustat stat -r 3 -e "$writes" -x, -- sh -c 'echo >>runs; known-work "$(wc -l <runs)0"'
	[[ $output == *"20,,$writes"*",28.87%,"* && $output != *$'\r'* ]] # of 10, 20 and 30
	run -0 script -qec 'pmustat stat -r 4 -e task-clock true' /dev/null </dev/null
	[[ $output == *"[#"*"]  50%"* ]]
}

@test "a series that is cut short claims only the runs that it made" {
	run -125 pmustat stat -r 5 -e cs --record run.jsonl --pre 'mkdir once' -- true
	[[ $output == *"Counts for"* && $output != *"mean of"* ]]
	[[ $(pmustat report --format json run.jsonl | jq .runs) == 1 ]]
}

@test "repeats stop when the target ends, and leave that run out" {
	start_threads idle 1
	run -0 pmustat stat -r 5 -e cs -p "$target" -- sh -c 'echo >>runs
		[ "$(wc -l <runs)" = 3 ] && kill -KILL $0 || exit 0
		while grep -q "^State:.[^Z]" /proc/$0/task/*/status; do sleep 0.01; done' "$target"
	[[ $output == *"mean of 2 runs"*"no more runs"* && $(wc -l <runs) == 3 ]]
}

@test "a time that a modifier or a delay does not narrow says so" {
	pmustat stat -e task-clock:u,faults:u --format json -o report -- true
	[[ $(field events task-clock:u notes <report) == *"both modes"* ]]
	[[ $(field metrics cpus_utilized notes <report) == *"both modes"* ]]
	[[ $(field events faults:u notes <report) == "[]" ]]
	run -0 pmustat stat -D -1 -e user_time -- true
	[[ $output == *"whole command"* ]]
	run -0 pmustat stat -e user_time,task-clock -- true
	[[ $output != *"whole command"* && $output != *"both modes"* ]]
}

@test "-p counts each of 5,000 threads once, and keeps the counts of a target that ends" {
	(($(ulimit -Hn) > 5100)) || skip "needs 5,100 descriptors"
	mkfifo control ack
	start_threads idle 5000
	spawn pmustat stat -p "$target,$target" --control fifo:control,ack -e "$writes" -x, -o report
	send ping
	kill -USR1 "$target"
	finish "$pid"
	[[ $status == 0 && $(count_of "$writes" report) == 5000 ]]
}

@test "-t counts the named threads alone, and ends with them" {
	mkfifo control ack
	start_threads idle 6
	threads=$(find "/proc/$target/task" -mindepth 1 -maxdepth 1 ! -name "$target" -printf '%f\n')
	spawn pmustat stat -t "$(head -2 <<<"$threads")" --control fifo:control,ack -e "$writes" -x, -o report
	send ping
	kill -USR1 "$target"
	finish "$pid"
	[[ $status == 0 && $(count_of "$writes" report) == 2 ]]
}

@test "a process lives on after its first thread, even where only /proc can tell" {
	needs strace
	start_threads headless 1
	eventually has_ended "$target"
	timeout 30 strace -o /dev/null -e inject=pidfd_open:error=ENOSYS \
		pmustat stat -p "$target" -I 60 --interval-count 3 -e cs -x, -o report
	[[ $(grep -c ,cs report) == 3 ]]
}

@test "-a --per-thread leaves sleeping threads out of the text" {
	needs_root
	start_threads idle 1 sleeper
	eventually sh -c "! grep -q '^State:.[^S]' /proc/$target/task/*/status"
	run -0 pmustat stat -a --per-thread -e task-clock -- true
	[[ $output == *pmustat-* && $output != *sleeper-$target* ]]
}

@test "a cgroup's software events are not multiplexed by another process that counts" {
	needs_root
	spawn pmustat stat -q -r 0 -e cs -- true
	pmustat stat -r 50 -a --for-each-cgroup / -e cpu-clock,faults --format json -o report -- sleep 0.002
	jq -e '.events | length > 0 and all(.trust == "exact")' report
}

@test "uncore events alone imply -a" {
	needs_root
	mkdir -p root/sys/bus/event_source/devices/uncore_x
	cp -a "$machines/zen5-vm/." root
	echo 9999 >root/sys/bus/event_source/devices/uncore_x/type
	echo 0 >root/sys/bus/event_source/devices/uncore_x/cpumask
	pmustat stat --sysroot root -e uncore_x/config=1/,duration_time --per-socket -x, -o report -- true
	grep -q '^S0,.*uncore_x' report
	run -125 pmustat stat --sysroot root -e uncore_x/config=1/,cs --per-socket -- true
	[[ $output == *"add -a"* ]]
}

@test "with intervals, -x gives each note at once, and only once" {
	start_threads idle 1
	spawn pmustat stat -a -p "$target" -I 5 -e cs -x, -o report 2>log
	eventually grep -q overrides log
	kill -ALRM "$pid"
	finish "$pid"
	[[ $status == 142 && $(grep -c overrides log) == 1 ]]
}

@test "report prints what stat did, in every mode" {
	needs_root
	start_threads idle 2
	for mode in '' -n -ddd '-r 3' '-I 5 --summary' '-r 2 -I 5' '-D 5' '-D -1' '--timeout 5' --rerun \
		--no-scale '-a -A -I 5' '-C 0 --per-core -r 2' '-a --for-each-cgroup / --per-socket' \
		'-a -e cs,faults -G /,' "-p $target --per-thread" '-a --per-thread' '-a -A -e cycles'; do
		for layout in "-x," --format=json; do
			# shellcheck disable=SC2086 # each is a list of words
			pmustat stat $mode $layout --log-fd 9 --record run.jsonl -- sleep 0.012 9>live 2>log ||
				[[ $mode == --timeout* ]]
			# shellcheck disable=SC2046 # one option or none
			pmustat report $layout $(grep -o -e --summary <<<"$mode") run.jsonl 2>log | diff live - ||
				{ echo "with $mode $layout"; false; }
		done
	done
}

@test "-p always attaches to a process that churns threads" {
	start_threads churn 16
	events=task-clock,cs,faults,migrations,minor-faults,major-faults,cpu-clock,alignment-faults
	for _ in {1..60}; do
		pmustat stat -e "$events" -p "$target" -x, -o report --timeout 5
		[[ $(grep -c '^[0-9<]' report) == 8 ]]
	done
	run ! has_ended "$target"
}

@test "a signal ends a count that has no command, with its totals" {
	needs_root
	mkfifo control ack
	spawn pmustat stat -e cpu-clock --control fifo:control,ack -x, -o report
	send ping
	kill -INT "$pid"
	finish "$pid"
	[[ $status == 130 && $(count_of cpu-clock report) == [0-9]* ]]
}

@test "-p overrides -a, and says so" {
	start_threads idle 1
	run -0 pmustat stat -a -p "$target" -e task-clock -- true
	[[ $output == *"-p overrides -a"* && $output == *"process id $target"* ]]
}

@test "a cgroup counts only its own work, and a later event is outside -G" {
	make_cgroup
	work="known-work 1000; sh -c 'echo \$\$ >$cgroup/cgroup.procs; exec known-work 40'"
	pmustat stat -a -e "$writes" -G "$cgroup_name" -e cpu-clock -x, -o report -- sh -c "$work"
	grep -q "^40,,$writes,$cgroup_name," report
	grep -q ",cpu-clock,," report
	pmustat stat -a -e "$writes" --for-each-cgroup "^pmustat-$$\$" -x, -o report -- sh -c "$work"
	grep -q "^40,,$writes,$cgroup_name," report
}

@test "--record names its file after the rank, the host and the process" {
	record() { env "$@" pmustat stat -q -e task-clock --record 'run.%r.%%' -- true; }
	record OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=9 SLURM_PROCID=0 SLURM_NTASKS=1
	record PMI_RANK=4 PMI_SIZE=9
	record SLURM_PROCID=5 SLURM_NTASKS=9
	[[ $(echo run.*) == "run.3.% run.4.% run.5.%" ]]
	pmustat stat -q -e task-clock --record '%h.%p' -- sh -c 'echo $PPID' >parent
	[[ -s $(uname -n).$(<parent) ]]
	run -125 record -u SLURM_PROCID
	[[ $output == *rank*mpirun* ]]
}

@test "--sysroot never counts another machine's codes" {
	pmustat stat --sysroot "$machines/power10" -e r500fa,task-clock --format json -o report -- true
	jq -e '[.events[].status] == ["not-supported", "counted"]' report
	grep -q 'other cores' report
}

@test "perf's other options and subcommands are refused by name" {
	for option in -g -T --transaction -b1 --bpf-prog=1 --bpf-counters --bpf-attr-map --cputype \
		--filter --hybrid-merge --iostat --iostat=list --metric-no-threshold --per-cache \
		--per-cache=L3 --per-cluster --percore-show-thread --pfm-events --record-tpebs --smi-cost; do
		run -125 pmustat stat "$option" touch ran
		[[ $output == *"${option%%[=1]*}"*"not supported"* && ! -e ran ]]
		grep -qF -- "*${option%%[=1]*}*" "$root/man/pmustat-stat.1.scd"
	done
	run -125 pmustat stat -e cs record true
	[[ $output == *"stat record"*--record* ]]
	run -125 pmustat stat rep
	run -127 pmustat stat -e cs -- record
}

@test "every option of the installed perf is taken or refused" {
	needs perf
	options=$(perf stat --list-opts) || true # its status is 130
	[[ $options == *--interval-print* ]]
	for option in $options; do
		run -125 pmustat stat "$option" --nonesuch --nonesuch
		[[ $output != *"option $option"$'\n'* ]] || { echo "$output"; false; }
	done
}

@test "the manual describes every option of --help" {
	options=$(pmustat stat --help | grep -Eo '^ +(-., )?--[a-z-]+' | tr -d ,)
	[[ $options == *--rerun* ]]
	for option in $options; do
		grep -E '^\*-' "$root/man/pmustat-stat.1.scd" | grep -qF -- "*$option*" ||
			{ echo "$option is missing"; false; }
	done
}
