#!/usr/bin/env bats
# Events and metrics that need files: PMUs in a sysroot, a user's catalogue, an imported one.
load common

setup_file() {
	[[ -d ${PMUSTAT_LINUX_SOURCE-} ]] || return 0
	XDG_DATA_HOME=$BATS_FILE_TMPDIR/imported pmustat catalog import "$PMUSTAT_LINUX_SOURCE" \
		--name linux >/dev/null 2>&1
}

use_linux() {
	needs "${PMUSTAT_LINUX_SOURCE:-PMUSTAT_LINUX_SOURCE}"
	export XDG_DATA_HOME=$BATS_FILE_TMPDIR/imported
}

put() {
	mkdir -p "$(dirname "$1")"
	echo "$2" >"$1"
}

planned() {
	pmustat plan --format json "$@" | jq -r '[.groups[].events[] | "\(.name)=\(.config)"] | sort | join(" ")'
}

# metric NAME KEY 'COUNT EVENT'... -- OPTION...
metric() {
	local name=$1 key=$2 csv='' shift_by
	for ((shift_by = 3; shift_by <= $#; shift_by++)); do
		[[ ${!shift_by} == -- ]] && break
		csv+="${!shift_by/ /;;};1000;100.00;;"$'\n'
	done
	shift "$shift_by"
	pmustat report --format json -M "$name" "$@" - <<<"$csv" | field metrics "$name" "$key"
}

@test "a tracepoint glob gives an event for each match" {
	local board=$BATS_TEST_TMPDIR/board
	cp -r "$machines/a53" "$board"
	put "$board/sys/kernel/tracing/events/sched/sched_switch/id" 300
	put "$board/sys/kernel/tracing/events/sched/sched_waking/id" 301
	put "$board/sys/kernel/tracing/events/sched/enable" 0
	[[ $(planned --sysroot "$board" -e 'sch*:*') == 'sched:sched_switch=0x12c sched:sched_waking=0x12d' ]]
	run -2 pmustat plan --sysroot "$board" -e sched:sched_swich
	[[ $output == *'did you mean sched_switch'* ]]
}

@test "a PMU wildcard reaches each box, and an explicit term replaces the alias's" {
	local board=$BATS_TEST_TMPDIR/board box
	cp -r "$machines/a53" "$board"
	for box in 0 1; do
		local pmu=$board/sys/bus/event_source/devices/uncore_ddr_$box
		put "$pmu/type" "4$box"
		put "$pmu/cpumask" 0
		put "$pmu/format/event" config:0-7
		put "$pmu/format/umask" config:8-15
		put "$pmu/events/reads" event=4,umask=3
	done
	[[ $(planned --sysroot "$board" -e ddr/reads,umask=4/) == 'ddr/reads,umask=4/=0x404 ddr/reads,umask=4/=0x404' ]]
	[[ $(planned --sysroot "$board" -e reads) == 'reads=0x304 reads=0x304' ]]
}

@test "a user's formula is judged against the revision's errata" {
	local own=$BATS_TEST_TMPDIR/own.json counts=('1000 cpu_cycles' '3000 stall_slot')
	echo '[{"MetricName": "naive", "MetricExpr": "stall_slot / cpu_cycles"},
		{"MetricName": "wary", "MetricExpr": "naive - 1"}]' >"$own"
	[[ $(metric naive trust "${counts[@]}" -- --catalog "$own" --machine neoverse-n2-r0p0) == suspect ]]
	[[ $(metric naive trust "${counts[@]}" -- --catalog "$own" --machine neoverse-n2-r0p3) == exact ]]
	[[ $(metric naive notes "${counts[@]}" -- --catalog "$own" --machine neoverse-n2) == *--machine* ]]
	[[ $(metric wary notes "${counts[@]}" -- --catalog "$own" --machine neoverse-n2-r0p0) == *'corrected for erratum'* ]]
	[[ $(metric wary trust "${counts[@]}" -- --catalog "$own" --machine neoverse-n2-r0p3) == suspect ]]
}

@test "a fault in a user's formula names the file and the metric" {
	local own=$BATS_TEST_TMPDIR/own.json
	echo '[{"MetricName": "slip", "MetricExpr": "stal_slot / 2"},
		{"MetricName": "torn", "MetricExpr": "cycles / (2"}]' >"$own"
	run -2 pmustat plan --catalog "$own" --machine neoverse-v2 -M slip
	[[ $output == *'own.json: metric slip'*'did you mean STALL_SLOT'* ]]
	run -2 pmustat plan --catalog "$own" --machine neoverse-v2 -M torn
	[[ $output == *'own.json: metric torn'* ]]
}

@test "offline, a literal is asked for and never guessed, except to plan" {
	local own=$BATS_TEST_TMPDIR/own.json
	echo '[{"MetricName": "each", "MetricExpr": "cycles / #num_cores"}]' >"$own"
	[[ $(metric each notes '800 cycles' -- --catalog "$own" --machine power10) == *'--literal num_cores'* ]]
	[[ $(metric each value '800 cycles' -- --catalog "$own" --machine power10 --literal num_cores=8) == 100 ]]
	run -0 pmustat plan --catalog "$own" --machine power10 -M each
	[[ $output == *'#num_cores is taken to be'* ]]
}

@test "a catalogue cannot give a known core an event that it lacks" {
	local own=$BATS_TEST_TMPDIR/own.json
	echo '[{"EventName": "STALL_FRONTEND_CACHE", "EventCode": "0xe1"}]' >"$own"
	[[ -z $(planned --catalog "$own" --machine cortex-a73 -e stall_frontend_cache) ]]
	[[ $(planned --catalog "$own" --machine cortex-a55 -e stall_frontend_cache) == stall_frontend_cache=0xe1 ]]
}

@test "core types that scale one metric differently are not shown in one unit" {
	local own=$BATS_TEST_TMPDIR/own.json
	echo '[{"MetricName": "m", "Unit": "cpu_core", "MetricExpr": "branches / cycles", "ScaleUnit": "100%"},
		{"MetricName": "m", "Unit": "cpu_atom", "MetricExpr": "branches / cycles"}]' >"$own"
	run -0 pmustat plan --catalog "$own" --machine alderlake -M m
	[[ $output == *ScaleUnit* ]]
}

@test "a group's metrics keep the order of their catalogue" {
	local own=$BATS_TEST_TMPDIR/own.json
	echo '[{"MetricName": "z", "MetricGroup": "G", "MetricExpr": "cycles"},
		{"ArchStdEvent": "ipc", "MetricGroup": "G"},
		{"MetricName": "a", "MetricGroup": "G", "MetricExpr": "cycles"}]' >"$own"
	run -0 pmustat report --format json --catalog "$own" --machine v2 -M G,TopdownL1 "$root/examples/n2-counts.csv"
	[[ $(jq -r '[.metrics[].name] | join(" ")' <<<"$output") == 'z ipc a frontend_bound backend_bound bad_speculation retiring' ]]
}

@test "saved counts of uncore boxes add up, and one box does not pass for all" {
	local own=$BATS_TEST_TMPDIR/own.json
	printf '%s\n' '[{"EventName": "READS", "EventCode": "4", "Unit": "iMC"},
		{"MetricName": "all_boxes", "MetricExpr": "READS"},
		{"MetricName": "first_box", "MetricExpr": "imc_0@READS@"},
		{"MetricName": "by_code", "MetricExpr": "imc@event\\=4@"}]' >"$own"
	local options=(-- --catalog "$own" --machine icelakex)
	[[ $(metric all_boxes value '1 uncore_imc_0/reads/' '2 uncore_imc_1/reads/' "${options[@]}") == 3 ]]
	[[ $(metric all_boxes value '1 READS [uncore_imc_0]' '2 READS [uncore_imc_1]' "${options[@]}") == 3 ]]
	[[ $(metric all_boxes notes '1 READS [uncore_imc_1]' "${options[@]}") == *'only uncore_imc_1'* ]]
	[[ $(metric first_box value '1 uncore_imc_0/reads/' "${options[@]}") == 1 ]]
	[[ $(metric first_box value '3 READS' "${options[@]}") == null ]]
	[[ $(metric by_code value '5 cpu/event=4/' "${options[@]}") == null ]]
}

@test "a saved count under a name that the core lacks does not pass for that event" {
	local file=$BATS_TEST_TMPDIR/counts.csv alias=armv8_pmuv3/a5x_stall_frontend_cache/
	printf '%s,1000,100.00,,\n' 1000,,cycles "300,,$alias" 500,,stalled-cycles-frontend >"$file"
	run -0 pmustat report --format json --machine cortex-a73 "$file"
	[[ $(field events $alias status <<<"$output") == not-supported ]]
	[[ $(field events $alias notes <<<"$output") == *MMU_PTW_ST1* ]]
	[[ $(field metrics frontend_stalled_cycles trust <<<"$output") == suspect ]]
	run -0 pmustat report --format json --machine cortex-a53+cortex-a73 "$file"
	[[ $(field events $alias notes <<<"$output") == *MMU_PTW_ST1*'not this event'* ]]
	run -0 pmustat report --format json --machine cortex-a55 "$file"
	[[ $(field metrics frontend_cache_stalls value <<<"$output") == 30 ]]
	[[ $(field metrics frontend_stalled_cycles trust <<<"$output") == exact ]]
}

@test "on an unknown core, a vendor's alias in sysfs opens with a warning" {
	local board=$BATS_TEST_TMPDIR/board
	cp -r "$machines/a53" "$board"
	put "$board/sys/devices/system/cpu/cpu0/regs/identification/midr_el1" 0x00000000410fd040
	put "$board/sys/bus/event_source/devices/armv8_pmuv3/events/a55_stall_backend_ld_tlb" event=0xea
	run -0 pmustat plan --sysroot "$board" -e a55_stall_backend_ld_tlb
	[[ $(tr -s '\n ' ' ' <<<"$output") == *0xea*'may count something else'* ]]
}

@test "the term percore is not dropped in silence" {
	run -0 pmustat stat -e cs/percore/ true
	[[ $output == *--per-core* ]]
	run -0 pmustat stat -e cs/percore=0/ true
	[[ $output != *--per-core* ]]
}

@test "an import is advised for a CPU that Linux knows, until it has been run, and for no other" {
	local command='pmustat catalog import /usr/src/linux-source-6.12.tar.xz --name linux' id
	for id in 0x410fdff0 AuthenticAMD-26-50-0 GenuineIntel-6-DD-0; do
		run -2 pmustat plan --machine $id -M Nonesuch
		[[ $output != *import* ]]
	done
	run -2 pmustat plan --machine 0x410fd040 --topdown
	[[ $output != *import* ]]
	for id in 0x410fd040 GenuineIntel-6-3E-4; do
		run -0 pmustat plan --machine $id -e cycles
		[[ $output == *"$command"* ]]
	done
	use_linux
	run -0 pmustat plan --machine GenuineIntel-6-3E-4 -e cycles,l1d.replacement
	[[ $output != *"$command"* ]]
}

@test "Linux's catalogue has every CPU for which its import is advised" {
	needs "${PMUSTAT_LINUX_SOURCE:-PMUSTAT_LINUX_SOURCE}"
	jq -r '.[0].IdsInLinux[]?' "$root"/data/*/*/core.json | sort >"$BATS_TEST_TMPDIR/advised"
	(($(wc -l <"$BATS_TEST_TMPDIR/advised") > 30))
	[[ -z $(cat "$PMUSTAT_LINUX_SOURCE"/tools/perf/pmu-events/arch/*/mapfile.csv | cut -d, -f1 | sort -u | comm -13 - "$BATS_TEST_TMPDIR/advised") ]]
}

@test "a model directory of several parts needs a CPU id where they differ" {
	use_linux
	local counts=('1000 CPU_CYCLES' '4000 STALL_SLOT_BACKEND' '0 BR_MIS_PRED' '500 INST_RETIRED')
	[[ $(metric backend_bound notes "${counts[@]}" -- --machine neoverse-n2-v2) == *'CPU id'* ]]
	[[ $(metric ipc value "${counts[@]}" -- --machine arm/neoverse-n2-v2) == 0.5 ]]
	[[ $(metric backend_bound value "${counts[@]}" -- --catalog linux --machine 0x410fd4f0) == 50 ]]
	[[ $(planned --machine amdzen2 -e ex_ret_instr) == ex_ret_instr=0xc0 ]]
}

@test "report gives perf's value for every vendor's metric that has a CPU id" {
	needs "$reference/oracle"
	use_linux
	run -0 python3 "$BATS_TEST_DIRNAME/vendor-metrics.py" "$reference/oracle" "$PMUSTAT_LINUX_SOURCE"
	echo "$output"
	[[ $output =~ ^[0-9]+$ ]]
	((output > 5000))
}
