load common

# entry KIND NAME KEY: one key of the first entry with that name in $output.
entry() {
	jq -r --arg name "$2" "first(.$1[] | select(.name == \$name)).$3 | tostring" <<<"$output"
}

has_line() {
	grep -qxF -- "$1" <<<"$output"
}

@test "every captured machine lists in 80 columns, and as valid JSON" {
	for machine in "$machines"/*/; do
		run -0 pmustat list --sysroot "$machine"
		[[ $output == *task-clock* && $output == *Basic* ]]
		run -1 grep '.\{81\}' <<<"$output"
		pmustat list --sysroot "$machine" --format json |
			jq -e '.schema == 1 and all(.events, .metrics, .groups; length > 0)'
	done
}

@test "each name that is listed is one that plan accepts" {
	for machine in a53 armhf-a73 n2-r0p0 power10; do
		pmustat plan --sysroot "$machines/$machine" \
			-e "$(pmustat list --names events --sysroot "$machines/$machine" | paste -sd,)" \
			-M "$(pmustat list --names groups --sysroot "$machines/$machine" | paste -sd,)"
	done
}

@test "perf's words for a kind of event are kinds, not patterns" {
	local board=$BATS_TEST_TMPDIR/board
	cp -r "$machines/a53" "$board"
	mkdir -p "$board/sys/kernel/tracing/events/sched/sched_switch"
	for words in hw=hardware sw=software tracepoint=tracepoint; do
		run -0 pmustat list "${words%=*}" --sysroot "$board" --format json
		[[ $(jq -c '[.events[].kind] | unique' <<<"$output") == "[\"${words#*=}\"]" ]]
	done
	run -0 pmustat list --names sw switch --sysroot "$board"
	[[ $output == *context-switches* && $output != *sched_switch* ]]
}

@test "cache is perf's generic cache events, and a pattern only after a kind" {
	for word in cache hwcache; do
		run -0 pmustat list --names "$word" --machine power10
		[[ $output == *L1-dcache-loads*dTLB-load-misses*branch-loads* ]]
		[[ $output != *cache-misses* && $output != *PM_* && $output != *node-* ]]
	done
	run -0 pmustat list --names hw --machine power10
	[[ $output == *cache-misses* && $output != *-load* ]]
	run -0 pmustat list --names events cache --machine power10
	[[ $output == *cache-misses*PM_L1_ICACHE_MISS* && $output != *dTLB* ]]
}

@test "a pattern is a part of a name or a glob, in any letter case" {
	run -0 pmustat list --names events 1i_cache_REF --machine cortex-a53
	[[ $output == L1I_CACHE_REFILL ]]
	run -0 pmustat list --names events 'l1?_tlb_refill' --machine cortex-a53
	[[ $output == $'L1D_TLB_REFILL\nL1I_TLB_REFILL' ]]
	run -0 pmustat list --names metrics cpi_stall_ratio --machine power10
	[[ $output == $'COMPLETION_STALL_CPI\nDISPATCH_STALL_CPI\nEXECUTION_STALL_CPI\nISSUE_STALL_CPI' ]]
}

@test "a pattern that matches nothing gets the nearest names" {
	run -0 --separate-stderr pmustat list metrics frontend_bond --machine neoverse-v2
	[[ -z $output && $stderr == *"nothing matches 'frontend_bond'"*frontend_bound* ]]
}

@test "an alias finds its event, with the code" {
	run -0 pmustat list events a5x_stall_frontend_cache --machine cortex-a53 --format json
	[[ $(entry events IC_DEP_STALL code) == event=0xe1 ]]
	[[ $(entry events IC_DEP_STALL aliases) == *a5x_stall_frontend_cache* ]]
}

@test "an alias finds its metric" {
	run -0 pmustat list --names metrics tma_late_fetch --catalog "$root/tests/catalogs/perfmon" \
		--machine GenuineIntel-6-E0
	[[ $output == Late_Fetch ]]
}

@test "a sibling core's event is left out, even where sysfs has it, unless it is named" {
	cp -r "$machines/a73" "$BATS_TEST_TMPDIR/vendor"
	echo event=0xe1 >"$BATS_TEST_TMPDIR/vendor/sys/bus/event_source/devices/armv8_pmuv3/events/a5x_stall_frontend_cache"
	run -0 pmustat list events --sysroot "$BATS_TEST_TMPDIR/vendor"
	[[ $output == *LF_STALL* && $output != *a5x_stall_frontend_cache* ]]
	run -0 pmustat list events a5x_stall_frontend_cache --sysroot "$BATS_TEST_TMPDIR/vendor" --format json
	[[ $(entry events a5x_stall_frontend_cache not_supported) == *cortex-a73* ]]
}

@test "-v says how the A73 defines its cache accesses" {
	run -0 pmustat list -v events 'L1D_CACHE' --sysroot "$machines/a73"
	[[ $output == *definition* ]]
	run -0 pmustat list events L1D_CACHE --sysroot "$machines/a73" --format json
	[[ $(entry events L1D_CACHE definition) != null && $(entry events L1D_CACHE code) == event=0x4 ]]
}

@test "a formula is folded for the revision, with its inputs and errata" {
	run -0 pmustat list metrics frontend_bound --sysroot "$machines/n2-r0p0" --format json
	[[ $(entry metrics frontend_bound formula) == '(STALL_SLOT_FRONTEND - CPU_CYCLES) / (5 * CPU_CYCLES)' ]]
	[[ $(entry metrics frontend_bound inputs) == '["STALL_SLOT_FRONTEND","CPU_CYCLES"]' ]]
	[[ $(entry metrics frontend_bound errata) == *stall-slot* ]]
	run -0 pmustat list metrics frontend_bound --sysroot "$machines/n2-r0p3" --format json
	[[ $(entry metrics frontend_bound formula) == 'STALL_SLOT_FRONTEND / (5 * CPU_CYCLES)' ]]
	[[ $(entry metrics frontend_bound errata) == '[]' ]]
}

@test "mixed cores are listed type by type" {
	for machine in biglittle w400; do
		run -0 pmustat list events IC_DEP_STALL --sysroot "$machines/$machine" --format json
		jq -e '[.events[] | [.core_type, .not_supported == null]] ==
			[["cortex-a53", true], ["cortex-a73", false]]' <<<"$output"
	done
}

@test "with no core PMU, hardware events are left out and a note says so" {
	run -0 pmustat list events --sysroot "$machines/zen5-vm"
	[[ $output == *msr/tsc/* && $output == *"no core PMU"* && $output != *cycles* ]]
}

@test "tracepoints are listed, and their control files are not" {
	cp -r "$machines/a53" "$BATS_TEST_TMPDIR/traced"
	events=$BATS_TEST_TMPDIR/traced/sys/kernel/tracing/events
	mkdir -p "$events/sched/sched_switch"
	touch "$events"/{enable,header_page,sched/enable,sched/filter,sched/sched_switch/id}
	run -0 pmustat list --names events : --sysroot "$BATS_TEST_TMPDIR/traced"
	[[ $output == sched:sched_switch ]]
}

@test "groups have their metrics" {
	run -0 pmustat list groups TopdownL1 --machine neoverse-v2 --format json
	[[ $(entry groups TopdownL1 metrics) == '["backend_bound","bad_speculation","frontend_bound","retiring"]' ]]
}

@test "PMUs have their kind, CPUs and formats" {
	run -0 pmustat list pmus --sysroot "$machines/biglittle" --format json
	[[ $(entry pmus armv8_cortex_a73 kind) == core && $(entry pmus armv8_cortex_a73 cpus) == 1 ]]
	[[ $(entry pmus armv8_cortex_a73 formats) == *'"event=config:0-15","long=config1:0"'* ]]
}

@test "every listed machine is one that --machine accepts" {
	run -0 pmustat list --names machines
	has_line neoverse-n2-r0p0
	has_line power10
	for name in "${lines[@]}"; do pmustat info --machine "$name" >/dev/null; done
}

@test "a user's catalogue is listed, and its text stays text" {
	printf '%s' '[{"MetricName": "mine", "MetricExpr": "2 * ipc", "MetricGroup": "Ours",
		"BriefDescription": "red \u001b[31m \"text\""}]' >"$BATS_TEST_TMPDIR/mine.json"
	run -0 pmustat list -v mine --machine cortex-a55 --catalog "$BATS_TEST_TMPDIR/mine.json"
	[[ $output == *'ipc = '* && $output == *'\x1b[31m'* && $output != *$'\e'* ]]
	run -0 pmustat list mine --machine cortex-a55 --catalog "$BATS_TEST_TMPDIR/mine.json" --format json
	[[ $(entry metrics mine description) == $'red \e[31m "text"' ]]
}

@test "an imported catalogue adds machines, events and metrics" {
	needs "${PMUSTAT_LINUX_SOURCE-}/tools/perf/pmu-events"
	pmustat catalog import "$PMUSTAT_LINUX_SOURCE/tools/perf/pmu-events/arch" --name linux >/dev/null 2>&1
	run -0 pmustat list --names machines
	has_line broadwellx
	run -0 pmustat list --names --machine broadwellx
	has_line tma_frontend_bound
	grep -qix unc_m_cas_count.rd <<<"$output"
}

@test "bad requests and a failed write are errors" {
	run -2 pmustat list events one two
	run -2 pmustat list --format csv
	run -2 pmustat list --machine cortex-a5x
	[[ $output == *cortex-a53* ]]
	run -2 sh -c 'pmustat list >/dev/full'
}
