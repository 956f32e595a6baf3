#!/usr/bin/env bats
# The installed perf and pmustat take the same command line, and one reader gets the same rows.
# shellcheck disable=SC2016,SC2154 # inner shells expand; stat.bash and bats set the variables
load stat

# The reader. It keeps each row's labels, and of a number only the fact that it is one. A row that
# holds only a metric is left out, as is the metric's pair of columns, since the metrics differ.
csv_rows() {
	awk -F, -v OFS=, '/^#/ || !NF || /^([^,]*,)?([^,]*,)?,,,/ { next }
		{
			NF -= 2
			for (i = 1; i <= NF; i++) {
				if ($i ~ /^ *[0-9]+(\.[0-9]+)?$/) $i = "N"
				if ($i ~ /^[0-9.]+%$/) $i = "N%"
				sub(/^ +/, "", $i)
			}
			print
		}' "$1"
}

json_rows() {
	grep '^{' "$1" | jq -c 'select(.event) | del(."metric-value", ."metric-unit") |
		map_values(if type == "number" then "number" elif test("^[0-9.]+$") then "digits" else . end)'
}

# both ARGUMENTS...: leaves the reports in perf.out and pmustat.out.
both() {
	needs perf
	needs_root
	${wrapper-} perf stat -o perf.out "$@"
	${wrapper-} pmustat stat -o pmustat.out "$@"
}

same_rows() {
	both -x, "$@"
	[[ -n $(csv_rows perf.out) ]]
	diff <(csv_rows perf.out) <(csv_rows pmustat.out)
	both -j "$@"
	diff <(json_rows perf.out) <(json_rows pmustat.out)
}

# same_count EVENT EXPECTED ARGUMENTS...
same_count() {
	both -x, -e "$1" "${@:3}"
	[[ $(count_of "$1" perf.out) == "$2" && $(count_of "$1" pmustat.out) == "$2" ]]
}

events=(-e 'task-clock,page-faults,context-switches')
wide=(-e 'cpu-clock,page-faults')

@test "a command" {
	same_rows "${events[@]}" -- true
	same_rows "${events[@]}" --no-inherit --no-scale --no-big-num -S --pre true --post true -- true
	same_rows -e '{faults,cs}:u,minor-faults:k,software/config=2,name=mine/,duration_time' -- true
	same_rows -e cycles,instructions,page-faults -- true
}

@test "user space or the kernel alone" {
	for option in --all-user --all-kernel; do
		same_rows "${events[@]}" "$option" -- true
		both -x, -e page-faults "$option" -- known-work 3000
		near "$(count_of page-faults pmustat.out)" "$(count_of page-faults perf.out)" 30
	done
}

@test "repeats" {
	same_rows "${events[@]}" -r 3 -- true
	both -x, "${wide[@]}" -a -r 2 -I 20 -- sleep 0.03
	diff <(csv_rows perf.out | sort -u) <(csv_rows pmustat.out | sort -u)
}

@test "the default and detailed sets have perf's events" {
	for detail in --scale -d -dd -ddd; do
		both -x, "$detail" -- true
		comm -23 <(csv_rows perf.out | cut -d, -f3 | grep -E '^(L1|LLC|.TLB|task|page|cont|cpu-m)' | sort) \
			<(csv_rows pmustat.out | cut -d, -f3 | sort) >missing
		[[ ! -s missing ]] || { cat missing; false; }
	done
}

@test "whole CPUs" {
	same_rows "${wide[@]}" -a -- true
	same_rows "${wide[@]}" -C 0 -- true
	same_rows "${wide[@]}" --timeout 100
}

@test "each breakdown" {
	for breakdown in -A --per-core --per-die --per-socket --per-node; do
		same_rows "${wide[@]}" -a "$breakdown" -- true
	done
}

@test "a breakdown keeps its columns where nothing can be counted" {
	same_rows -e software/config=999/ -a -A -- true
	same_rows -e software/config=999/ -a --for-each-cgroup / -- true
	same_rows -e duration_time -a -A -- true
}

@test "intervals" {
	same_rows "${wide[@]}" -a -I 20 --interval-count 3
	same_rows "${wide[@]}" -a -A -I 20 --interval-count 2
	same_rows "${wide[@]}" -a --per-socket -I 20 --interval-count 2
	same_rows "${wide[@]}" -a -I 20 --interval-count 2 --summary
	both -x, "${wide[@]}" -a -I 20 --interval-count 2 --summary --no-csv-summary
	diff <(csv_rows perf.out) <(csv_rows pmustat.out)
}

@test "a process and a thread" {
	spawn counted-loop 100000000000
	eventually grep -q counted-loop "/proc/$pid/comm"
	# To perf, a task that got no CPU is not counted.
	until_it_runs=(sh -c 'used() { cut -d" " -f14 /proc/$0/stat; }; before=$(used)
		until [ "$(used)" -gt $((before + 1)) ]; do sleep 0.01; done' "$pid")
	same_rows "${events[@]}" -p "$pid" -- "${until_it_runs[@]}"
	same_rows "${events[@]}" -t "$pid" --per-thread -- "${until_it_runs[@]}"
}

@test "cgroups" {
	same_rows "${wide[@]}" -a -G / -- sleep 0.01
	same_rows "${wide[@]}" -a --for-each-cgroup / -- sleep 0.01
}

@test "breakpoint hits agree exactly" {
	same_count "$writes" 1234 -- known-work 1234
	same_count "$writes" 1234 -r 2 -- sh -c 'known-work 1000; known-work 234'
	same_count "$writes" 234 -i -- sh -c 'known-work 1000; exec known-work 234'
	mkfifo control ack
	same_count "$writes" 34 -D -1 --control fifo:control,ack -- \
		sh -c 'known-work 1200; echo enable >control; head -c 5 ack; known-work 34' >/dev/null
}

@test "a system call's tracepoint agrees exactly" {
	needs_root
	with_tracefs test -d /sys/kernel/tracing/events/syscalls || skip "needs system call tracepoints"
	wrapper=with_tracefs same_count syscalls:sys_enter_getppid 4321 -- known-work 4321
}

@test "page faults of a known buffer agree" {
	both -x, -e page-faults:u -- setarch -R known-work 0
	base=$(count_of page-faults pmustat.out)
	both -x, -e page-faults:u -- setarch -R known-work 5000
	near "$(count_of page-faults pmustat.out)" "$(count_of page-faults perf.out)" 10
	near "$(count_of page-faults pmustat.out)" $((base + 5000)) 10
}
