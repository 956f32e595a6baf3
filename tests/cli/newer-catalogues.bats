#!/usr/bin/env bats
# What the catalogues and options of Linux after 6.12 add.
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# measure FORMULA [OPTION]...: prints the value of a metric with that formula.
measure() {
	jq -n --arg formula "$1" '[{MetricName: "m", MetricExpr: $formula}]' >m.json
	shift
	pmustat stat --catalog m.json -M m --format json -o report.json "$@"
	field metrics m value <report.json
}

@test "the term cpu keeps an event to those CPUs, with or without its backslash" {
	(($(nproc) > 1)) || skip 'needs two CPUs'
	local work=(taskset -c 1 dd if=/dev/zero of=/dev/null bs=64M count=1 status=none)
	near "$(measure 'software@page\-faults\,cpu=1@ / page\-faults' -- "${work[@]}")" 1 0.4
	[[ $(field metrics m trust <report.json) == exact ]]
	near "$(measure 'software@page\-faults\,cpu\=0@ + software@page\-faults\,cpu\=1@ - page\-faults' -- "${work[@]}")" 0 2
	run -125 pmustat stat -e cs/cpu=nowhere/ true
	[[ $output == *cpu=cpu_core* ]]
	pmustat stat -a -e cpu-clock true 2>/dev/null || return 0
	near "$(measure 'software@cpu\-clock\,cpu\=0@ / duration_time / 1e9' -a -- sleep 0.3)" 1 0.1
}

@test "#target_cpu, aggr_nr and the PMUs software and tool are as in perf" {
	[[ $(measure '2 if #target_cpu else page\-faults / page\-faults' -- true) == 1 ]]
	[[ $(measure 'aggr_nr(page\-faults)' -- true) == 1 ]]
	near "$(measure 'software@task\-clock\,name\=task\-clock@ / task\-clock' -- true)" 1 0.01
	near "$(measure 'tool@duration_time@' -- sleep 0.2)" 0.25 0.06
	pmustat stat -a -e cpu-clock true 2>/dev/null || return 0
	[[ $(measure '2 * page\-faults / page\-faults if #target_cpu else 1' -a -- true) == 2 ]]
	[[ $(measure 'aggr_nr(page\-faults)' -a -I 20 -- sleep 0.1) == "$(getconf _NPROCESSORS_ONLN)" ]]
}

@test "an efficiency core's pseudo-code opens as the code that Linux knows" {
	mkdir -p tree/x86/lunarlake
	printf '%s\n' Family-model,Version,Filename,EventType GenuineIntel-6-BD,v1,lunarlake,core >tree/x86/mapfile.csv
	echo '[{"EventName": "FE.ALL", "Counter": "Fixed counter 5", "UMask": "0x6", "Unit": "cpu_atom"}]' >tree/x86/lunarlake/pipeline.json
	[[ $(pmustat plan --catalog tree --machine lunarlake -e FE.ALL --format json | jq -r '.groups[].events[].config') == 0x19c ]]
}

@test "an event's mean retirement latency is the value of :R" {
	echo '[{"EventName": "LOADS.LOCKED", "EventCode": "0xd0", "UMask": "0x21", "RetirementLatencyMean": 60.5, "RetirementLatencyMax": 500},
	       {"MetricName": "m", "MetricExpr": "LOADS.LOCKED * (LOADS.LOCKED:R + cpu@LOADS.LOCKED@R) / cycles"}]' >latency.json
	run -0 --separate-stderr pmustat catalog import latency.json --name latency
	[[ -z $stderr ]]
	printf '%s\n' 10,,LOADS.LOCKED,1,100.00,, 1000,,cycles,1,100.00,, >counts.csv
	near "$(pmustat report --machine graniterapids -M m --format json counts.csv | field metrics m value)" 1.21 1e-9
}

@test "the metrics in common/common hold on every CPU" {
	mkdir -p tree/common/common tree/x86/one
	printf '%s\n' Family-model,Version,Filename,EventType GenuineIntel-6-BD,v1,one,core >tree/x86/mapfile.csv
	echo '[{"EventName": "cpu-clock", "Unit": "software", "ConfigCode": "0"}]' >tree/common/common/software.json
	printf %s '[{"MetricName": "per_cycle", "MetricExpr": "instructions / cpu\\-cycles", "DefaultShowEvents": "1"}]' >tree/common/common/metrics.json
	echo '[{"EventName": "ONE", "EventCode": "1"}]' >tree/x86/one/events.json
	pmustat catalog import tree --name tree
	pmustat plan --machine power10 -M per_cycle
}

@test "a formula that does not parse is reported at import, and spares its group" {
	printf %s '[{"MetricName": "good", "MetricExpr": "page\\-faults", "MetricGroup": "Pair"},
	       {"MetricName": "bad", "MetricExpr": "page\\-faults / later(cs)", "MetricGroup": "Pair"}]' >pair.json
	run -0 pmustat catalog import pair.json --name pair
	[[ $output == *'bad: '*'will have no value'* ]]
	pmustat stat -M Pair --format json -o report.json -- true
	[[ $(field metrics good trust <report.json) == exact && $(field metrics bad trust <report.json) == unavailable ]]
	run -125 pmustat stat -M bad -- true
}

@test "perf's newer options are refused by name" {
	for option in --no-affinity --hide-zero-events --pmu-filter --tpebs-mode; do
		run -125 pmustat stat $option true
		[[ $output == *"$option"* && $output != *unknown* ]]
	done
}

@test "a map that claims a whole family gives a later CPU no events" {
	mkdir -p tree/x86/amdzen5
	printf '%s\n' Family-model,Version,Filename,EventType 'AuthenticAMD-26-[[:xdigit:]]+,v1,amdzen5,core' >tree/x86/mapfile.csv
	echo '[{"EventName": "only_five", "EventCode": "0x12"}]' >tree/x86/amdzen5/events.json
	run -0 pmustat plan --catalog tree --machine AuthenticAMD-26-2-1 -e only_five
	run -2 pmustat plan --catalog tree --machine AuthenticAMD-26-50-0 -e only_five
}
