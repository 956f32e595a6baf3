#!/usr/bin/env bats
# A count is right, or it is not called exact: forks, cgroups, failed runs, and what rusage knows.
# tests/slow/hotplug.bats has the cases that need a guest.
# shellcheck disable=SC2154,SC2016 # stat.bash sets the variables; the inner shells expand theirs
load stat
load counts

json() { pmustat stat --format json -o out.json "$@"; }
row() { field "$@" <out.json; }

@test "children that are forked during an attach are counted by every group" {
	local events
	events="{faults:u,cs},$(printf '{task-clock,cs},%.0s' {1..60}){minor-faults:u,cs}"
	fork-at-attach 20 1000 pmustat stat --format json -o out.json -e "$events" 3>&-
	eventually test -s out.json
	near "$(row events faults:u value)" 20500 500
	near "$(row events minor-faults:u value)" "$(row events faults:u value)" 5
	[[ $(row events faults:u trust) == exact ]]
}

@test "a cgroup that is made again is counted again" {
	make_cgroup
	echo "echo \$\$ >$cgroup/cgroup.procs; exec known-work \$1" >work
	json -a -e faults -G "$cgroup_name" -- \
		sh -c "sh work 1000; rmdir $cgroup; mkdir $cgroup; sleep 0.3; sh work 20000"
	near "$(row events faults value)" 21300 300
	# Only cgroup v2 says how much was done before the events were back.
	[[ ! -e $cgroup/cgroup.events || $(row events faults trust) == exact ]]
}

@test "a cgroup that came and went while pmustat could not follow leaves its count suspect" {
	make_cgroup
	json -a -e faults -G "$cgroup_name" -- sh -c "kill -STOP \$PPID; rmdir $cgroup; mkdir $cgroup;
		sh -c 'echo \$\$ >$cgroup/cgroup.procs; known-work 5000'; kill -CONT \$PPID"
	[[ $(row events faults trust) == suspect && $(row events faults partial) == true ]]
}

@test "runs that failed are left out of the means, unless all did" {
	run -1 json -r 4 -e faults --record runs -- sh -c 'echo >>n; [ $(wc -l <n) = 3 ] && known-work 5000'
	near "$(row events faults value)" 5400 400
	[[ $(jq .runs out.json) == 1 && $(jq -r '.notes[]' out.json) == *'leave out 3 runs that failed'* ]]
	[[ $(pmustat report --format json runs | field events faults value) == "$(row events faults value)" ]]
	run -1 json -r 3 -e faults -- sh -c 'known-work 5000; false'
	[[ $(jq .runs out.json) == 3 && $(row events faults trust) == exact ]]
}

@test "a total is partial where a child outlives the command, or the recording was cut off" {
	json -e faults -- sh -c 'sleep 1 & exit' 3>&- >/dev/null
	[[ $(row events faults trust) == suspect && $(row events faults partial) == true ]]
	[[ $(jq .partial out.json) == true ]]
	json -e faults -I 10 --record whole -- sh -c 'sleep 0.05 & wait'
	[[ $(row events faults trust) == exact && $(jq .partial out.json) == null ]]
	head -n 3 whole | pmustat report --format json - >out.json
	[[ $(row events faults partial) == true && $(jq -r '.events[0].trust' out.json) == exact ]]
}

@test "context switches come from rusage where only user mode is counted, or else have no count" {
	pmustat stat -x, -o out -e cs:u,migrations:u -- sh -c 'for i in 1 2 3 4 5; do sleep 0.01; done'
	(($(count_of cs out) >= 10 && $(count_of cs out) < 200))
	[[ $(count_of migrations out) == '<not counted>' ]]
}

@test "a thread's name is no formula under -x" {
	cp "$(command -v sleep)" ./=1+1
	spawn sh -c 'exec ./=1+1 30'
	eventually grep -q '^=1+1' "/proc/$pid/comm"
	pmustat stat -x, --per-thread -e cs -p "$pid" -o out --timeout 10
	grep -q "^'=1+1-$pid," out
}

@test "a dead counter and impossible counts are suspect, and no revision takes the blame" {
	counts 44000000 instructions 0 branches 90000000 cycles >dead.csv
	pmustat report --format json dead.csv >out.json
	[[ $(row events branches trust) == suspect && $(row metrics ipc trust) == exact ]]
	counts 1000000 instructions 5000000 branch-misses >many.csv
	pmustat report --format json --machine neoverse-n2-r0p3 many.csv >out.json
	[[ $(row metrics branch_mpki trust) == suspect && $(row events branch-misses trust) == suspect ]]
	counts 9000000 cpu_cycles 0 stall_slot_frontend 0 stall_slot_backend 0 stall_slot >stalls.csv
	run -0 pmustat report --machine neoverse-n2-r0p0 -M TopdownL1 stalls.csv
	[[ $output == *'read 0'* && $output != *'check the revision'* ]]
}

@test "every built-in rate has an upper bound" {
	# The first is held against the number of CPUs, and the others are amounts.
	run -0 jq -rs '[.[][] | select(.MetricName and .MetricGroup != "Time" and .Range and .Range[1] == null).MetricName] | unique[]' \
		"$root"/data/*/metrics.json "$root"/data/*/*/metrics.json
	[[ ${lines[*]} == 'cpus_utilized memory_energy package_energy thread_slots topdown_slots' ]]
}

put() { mkdir -p "$(dirname "$1")" && echo "$2" >"$1"; }

@test "-C takes the uncore entries of its own CPUs' cores and sockets" {
	needs_root
	(($(nproc) > 1)) || skip "needs two CPUs"
	# Events of the software type stand in for the box's. Only CPUs 0 and 1 need to exist.
	entries() {
		local cpu=0 place box=fake/sys/bus/event_source/devices
		rm -rf fake
		put fake/sys/devices/system/cpu/online 0-3
		for place in $1; do
			put fake/sys/devices/system/cpu/cpu$cpu/topology/physical_package_id "${place%:*}"
			put fake/sys/devices/system/cpu/cpu$((cpu++))/topology/core_id "${place#*:}"
		done
		put $box/box/type 1 && put $box/box/cpumask 0-1 && put $box/box/format/event config:0-63
		mkdir fake/proc && cat /proc/cpuinfo >fake/proc/cpuinfo
		pmustat stat --sysroot fake -C "$2" -A -x, -e box/event=0/ -- true 2>&1 | cut -d, -f1 | xargs
	}
	[[ $(entries '0:0 0:1 0:1 0:0' 0,2) == 'CPU0 CPU1' ]]
	[[ $(entries '0:0 0:1 0:1 0:0' 1,2) == CPU1 ]]
	[[ $(entries '0:0 1:0 0:1 1:1' 0,3) == 'CPU0 CPU1' ]]
}

@test "a PMU that is not Arm's own gets the codes of its sysfs" {
	local pmus=fake/sys/bus/event_source/devices cpu=0 pmu
	cp -r "$machines/biglittle" fake
	for pmu in a53:icestorm:611f0221 a73:firestorm:611f0231; do
		IFS=: read -r old new midr <<<"$pmu"
		mv "$pmus/armv8_cortex_$old" "$pmus/apple_${new}_pmu"
		rm -r "$pmus/apple_${new}_pmu/events"
		put "$pmus/apple_${new}_pmu/events/cycles" event=0x02
		put "$pmus/apple_${new}_pmu/events/instructions" event=0x8c
		put fake/sys/devices/system/cpu/cpu$((cpu++))/regs/identification/midr_el1 "0x00000000$midr"
	done
	run -0 pmustat plan --sysroot fake --format json -e cycles,instructions
	[[ $(jq -r '[.groups[].events[] | "\(.name)=\(.config)"] | unique | join(" ")' <<<"$output") == \
		'cycles=0x2 instructions=0x8c' ]]
}

@test "the names of one event share a counter" {
	run -0 pmustat plan --machine power10 --format json \
		-e instructions,PM_RUN_INST_CMPL,PM_INST_CMPL,PM_LD_REF_L1,PM_ST_CMPL,PM_BR_CMPL
	[[ $(jq -c '[.groups[].events | length]' <<<"$output") == '[4]' ]]
}

@test "a core in a user's catalogue sets its counters and slots" {
	echo '[{"CoreName": "mine", "CpuIds": ["0x410fd0c0"], "Counters": 2, "Slots": 2},
		{"MetricName": "width", "MetricExpr": "#slots * cycles / cycles"}]' >mine.json
	run -0 pmustat plan --machine 0x410fd0c0 --catalog mine.json --format json -e r1,r2,r3,r4
	[[ $(jq '.groups | length' <<<"$output") == 2 ]]
	counts 100 cycles | pmustat report --machine 0x410fd0c0 --catalog mine.json -M width --format json - >out.json
	[[ $(row metrics width value) == 2 ]]
}

@test "catalog check reads uncore codes, against a machine's fields where it has one" {
	echo '[{"EventName": "fine", "EventCode": "0x4", "Unit": "box"},
		{"EventName": "wide", "EventCode": "0x104", "Unit": "box"},
		{"EventName": "huge", "EventCode": "0x100000004", "Unit": "box"}]' >uncore.json
	found() { pmustat catalog check --format json "$@" uncore.json | jq -r '[.findings[].name] | join(" ")'; }
	[[ $(found) == huge ]]
	cp -r "$machines/a53" fake
	put fake/sys/bus/event_source/devices/uncore_box_0/format/event config:0-7
	put fake/sys/bus/event_source/devices/uncore_box_0/type 40
	[[ $(found --sysroot fake) == 'huge wide' ]]
}
