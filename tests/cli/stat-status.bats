#!/usr/bin/env bats
# Exit statuses, signals, and what a workload inherits.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # inner shells expand; stat.bash and bats keep the variables
load stat

@test "exit 7 gives 7 a thousand times" {
	run sh -c 'for i in $(seq 1000); do
		pmustat stat -e task-clock -- sh -c "exit 7" 2>/dev/null; echo $?; done | uniq -c'
	[[ $output =~ ^\ *1000\ 7$ ]]
}

@test "the status survives intervals, repeats, a delay and -a" {
	run -7 pmustat stat -I 100 -e task-clock -- sh -c 'exit 7'
	run -7 pmustat stat -r 3 -e task-clock -- sh -c 'exit 7'
	run -7 pmustat stat -D 60000 -e task-clock -- sh -c 'exit 7'
	run -7 pmustat stat -I 1 --interval-count 1 -e task-clock -- sh -c 'sleep 0.1; exit 7'
	run -7 env --ignore-signal=CHLD pmustat stat -e task-clock -- sh -c 'exit 7'
	needs_root
	run -7 pmustat stat -a -e cpu-clock -- sh -c 'exit 7'
}

@test "one failed run among repeats is not hidden" {
	run -4 pmustat stat -r 3 -e task-clock -- sh -c '[ -e ran ] || { touch ran; exit 4; }'
	[[ $output == *"failed in 1 of 3 runs"* ]]
}

@test "a crash gives 128 plus the signal, and the counts" {
	run -139 pmustat stat -e task-clock -- sh -c 'ulimit -c 0; kill -SEGV $$'
	[[ $output == *task-clock* && $output == *"Segmentation fault"* ]]
}

@test "a command that cannot start gives 126 or 127, and no report" {
	run -127 pmustat stat -r 3 -e task-clock -- ./nonesuch
	[[ $output == *"cannot run './nonesuch'"* && $output != *task-clock* ]]
	echo '#!/nonesuch' >script
	chmod +x script
	run -127 pmustat stat -e task-clock -- ./script
	[[ $output == *interpreter* ]]
	touch plain
	run -126 pmustat stat -e task-clock -- ./plain
	[[ $output == *"Permission denied"* && $output != *task-clock* ]]
}

@test "a command's own 127 is reported like any other status" {
	run -127 pmustat stat -e task-clock -- sh -c 'exit 127'
	[[ $output == *task-clock* && $output != *"cannot run"* ]]
}

@test "a mistake gives 125 before the command starts or a file is emptied" {
	echo earlier >report
	for mistake in '-M nonesuch' '-e task-clok' '--nonesuch' '-I x' '-r -1' '-p 0' '-A' \
		'--interval-count 2' '--table' '--log-fd 1' '--all-user --all-kernel' \
		'--machine power10' '--control fd:99' '--control fifo:report' '--record %q' \
		'-a --per-core --per-socket' '--rerun -I 10' '-p 4194305' '--record -'; do
		# shellcheck disable=SC2086 # each is a list of words
		run -125 pmustat stat -o report --append $mistake -- touch ran
		[[ $output == "pmustat: "*hint:* && ! -e ran ]]
	done
	run -125 pmustat stat -o report -e task-clok -- touch ran
	[[ $output == *task-clock* && $(<report) == earlier ]]
}

@test "a full disk gives 125 and keeps the recording" {
	run -125 pmustat stat -e task-clock -o /dev/full --record run.jsonl -- true
	[[ $output == *"/dev/full: No space left"* ]]
	[[ $(pmustat report --format json run.jsonl | field events task-clock status) == counted ]]
}

@test "a failed recording gives 125 and keeps the report" {
	run -125 pmustat stat -e task-clock -x, -o report --record /dev/full -- true
	[[ $output == *"No space left"* && -n $(count_of task-clock report) ]]
}

@test "a file size limit or a closed standard error gives 125" {
	run -125 sh -c 'ulimit -f 0; pmustat stat -e task-clock -o report -- true'
	run -125 sh -c 'pmustat stat -e task-clock --record run.jsonl -- true 2>&-'
	jq -e . run.jsonl
}

@test "a closed pipe gives 125, after the command has finished" {
	{
		pmustat stat -I 1 -e task-clock --record run.jsonl -- \
			sh -c 'until [ -e closed ]; do sleep 0.01; done; sleep 0.05; touch finished' 2>&1 ||
			echo $? >status
	} | { exec <&-; touch closed; }
	[[ $(<status) == 125 && -e finished ]]
	pmustat report run.jsonl
}

@test "a closed pipe ends a count that has no command" {
	start_threads idle 1
	{ timeout 30 pmustat stat -I 1 -e task-clock -p "$target" 2>&1 || echo $? >status; } | true
	[[ $(<status) == 125 ]]
}

@test "SIGHUP, SIGINT and SIGTERM reach the workload once, and the counts are kept" {
	for signal in 1 2 15; do
		rm -f log
		spawn pmustat stat -e task-clock -x, -o report --record run.jsonl -- signal-log >log
		eventually grep -q ready log
		kill -"$signal" "$pid"
		finish "$pid"
		[[ $status == 3 && $(<log) == $'ready\nsignal '$signal ]]
		[[ $(count_of task-clock report) == [0-9]* ]]
		[[ $(pmustat report --format json run.jsonl | field events task-clock status) == counted ]]
	done
}

@test "Ctrl-C on a terminal reaches the workload once" {
	{ eventually grep -q ready log; printf '\003'; eventually test -s report; } |
		env --default-signal script -qec \
			'exec pmustat stat -e task-clock -o report -- signal-log >log' /dev/null || status=$?
	[[ $status == 3 && $(<log) == $'ready\nsignal 2' ]]
}

@test "SIGTERM leaves no descendant behind" {
	spawn pmustat stat -e task-clock -o report -- \
		sh -c 'sh -c "sleep 100 & echo \$\$ \$! >pids; wait"; true'
	eventually test -s pids
	kill -TERM "$pid"
	finish "$pid"
	read -r child grandchild <pids
	[[ $status == 143 && ! -e /proc/$child && ! -e /proc/$grandchild ]]
	grep -q task-clock report
}

@test "the workload ends even where we are killed" {
	spawn pmustat stat -e task-clock -- sh -c 'echo $$ >pids; exec sleep 100'
	eventually test -s pids
	kill -KILL "$pid"
	eventually has_ended "$(<pids)"
}

@test "a daemon that the workload starts is left alone" {
	pmustat stat -e task-clock -- sh -c 'sleep 100 >/dev/null 2>&1 3>&- & echo $! >pids'
	started+=("$(<pids)")
	run ! has_ended "$(<pids)"
}

@test "kill -INT stops a script's background job, and nohup still protects one" {
	spawn --ignore-signal=INT,HUP pmustat stat -e task-clock -o report -- \
		sh -c 'touch ready; exec sleep 100'
	eventually test -e ready
	kill -HUP "$pid"
	kill -INT "$pid"
	finish "$pid"
	[[ $status == 143 ]]
	grep -q task-clock report
}

@test "--timeout ends the command, even one that ignores SIGTERM" {
	run -143 pmustat stat --timeout 20 -e task-clock -- sleep 100
	[[ $output == *task-clock* && $output == *"--timeout ended"* ]]
	run -143 pmustat stat --timeout 200 -I 1 --interval-count 1 -e task-clock -- sleep 100
	run -137 env --ignore-signal=TERM pmustat stat --timeout 20 -e task-clock -- sleep 100
}

@test "an interrupted repeat is left out of the means" {
	spawn pmustat stat -r 5 -e "$writes" -x, -o report -- \
		sh -c '[ -e first ] && { touch second; exec sleep 100; }; touch first; known-work 50'
	eventually test -e second
	kill -INT "$pid"
	finish "$pid"
	[[ $status == 130 && $(count_of "$writes" report) == 50 ]]
}

@test "-r 0 reports each run until it is interrupted" {
	spawn pmustat stat -r 0 -e "$writes" -x, -o report -- known-work 9
	eventually sh -c '[ "$(grep -c "^9,," report)" -ge 3 ]'
	kill -INT "$pid"
	finish "$pid"
	[[ $status == 130 ]]
}

@test "the workload and the hooks inherit exactly what we were given" {
	cat >show <<-'END'
		#!/bin/bash
		ls /proc/self/fd
		grep -E '^Sig(Blk|Ign)' /proc/self/status
		ulimit -Sn
		env | grep -E '^(LC_|LANG)' | sort
	END
	chmod +x show
	mkfifo control
	events=$(printf 'cs,%.0s' {1..100})cs
	given() (
		ulimit -Sn 50
		LANG=de_DE.UTF-8 env --block-signal=USR1 --ignore-signal=USR2,CHLD "$@"
	)
	for show in ./show 'grep -E ^Sig(Blk|Ign) /proc/self/status'; do
		# shellcheck disable=SC2086 # each is a list of words
		{
			{ given $show; given $show; } >expected
			given pmustat stat -r 2 -I 1000 -e "$events" -o report --record run.jsonl \
				--control fifo:control -- $show >actual
		}
		diff expected actual
	done
	given sh -c ./show >expected
	given pmustat stat -e "$events" --log-fd 9 --post ./show -- true 9>report >actual
	diff expected actual
}

@test "--pre and --post run around each run, uncounted, and their failure is ours" {
	pmustat stat -S -r 2 -e "$writes" -x, -o report --pre 'known-work 5; echo pre' \
		--post 'echo post' -- sh -c 'known-work 7; echo run' >log
	[[ $(xargs <log) == "pre run post pre run post" && $(count_of "$writes" report) == 7 ]]
	run -125 pmustat stat -e task-clock --pre false -- touch ran
	[[ $output == *--pre* && ! -e ran ]]
	run -125 pmustat stat -e task-clock --post false -- true
	[[ $output == *--post* && $output == *task-clock* ]]
}

@test "Ctrl-C ends the shell's loop too, and leaves no background job of the workload" {
	type_ctrl_c_at pids 'for i in 1 2; do
		pmustat stat -e task-clock -o report -- sh -c "[ $i = 1 ] || exit
			(trap \"\" HUP INT; sleep 100 & echo \$! >sleeper); cp sleeper pids; exec sleep 100"
		touch went-on
	done'
	started+=("$(<pids)")
	[[ $status == 130 && ! -e went-on ]]
	has_ended "$(<pids)"
	grep -q task-clock report
}

@test "a signal spares a daemon with its own session, and what --pre started" {
	spawn pmustat stat -e task-clock -o report --pre 'sleep 100 & echo $! >server' -- \
		sh -c 'setsid -f sh -c "echo \$\$ >daemon; exec sleep 100"; touch ready; exec sleep 100'
	eventually test -s daemon -a -e ready
	started+=("$(<server)" "$(<daemon)")
	kill -TERM "$pid"
	finish "$pid"
	run ! has_ended "$(<server)"
	run ! has_ended "$(<daemon)"
}

@test "an orphan that ends does not linger as a zombie" {
	timeout 30 pmustat stat -e task-clock -- \
		sh -c 'orphan=$(sleep 0.05 >/dev/null & echo $!); while kill -0 $orphan; do sleep 0.01; done'
}

@test "a signal that comes while the counters open calls the run off" {
	# The trace of -v fills the pipe, which holds pmustat between two of its opens.
	mkfifo trace
	spawn setsid sh -c 'exec pmustat stat -v -o report -e "$0" -- touch ran 2>trace' \
		"$(printf 'cs,%.0s' {1..899})cs"
	{
		read -r
		kill -INT -- "-$pid"
		cat >log
	} <trace
	finish "$pid"
	[[ $status == 130 && ! -e ran && $(<log) != *pmustat:* ]]
}

@test "SIGUSR1, SIGUSR2 and SIGALRM are the workload's business" {
	spawn pmustat stat -r 2 -e task-clock -o report -- sh -c '[ -e log ] && exit
		for signal in USR1 USR2 ALRM; do trap "echo $signal >>log" $signal; done
		touch log; until [ "$(wc -l <log)" = 3 ]; do sleep 0.01; done'
	eventually test -e log
	for signal in USR1 USR2 ALRM; do kill -"$signal" "$pid"; done
	finish "$pid"
	[[ $status == 0 && $(<report) == *"mean of 2 runs"* && $(<report) != *interrupted* ]]
}
