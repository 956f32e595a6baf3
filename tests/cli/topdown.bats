#!/usr/bin/env bats
# report --topdown on made-up counts: the tree, the verdict and the commands that it offers.
# shellcheck disable=SC2154 # common.bash and bats set the variables

load common

# counts [PMU/]EVENT=MILLIONS...: as perf stat -x, prints them.
counts() {
	local pair
	for pair; do
		echo "$((${pair##*=} * 1000000)),,${pair%=*},1000000000,100.00,,"
	done
}

# topdown MACHINE [OPTION...]: the JSON report of the counts on stdin.
topdown() { pmustat report --topdown --format json --machine "$@" -; }

holds() { tee /dev/stderr | jq -e "$@" >/dev/null; }

# blames PATH: the bottleneck's nodes, joined by '>'.
# shellcheck disable=SC2016 # jq expands this
blames() { holds --arg path "$1" '.topdown[0].bottleneck | join(">") == $path'; }

trusts() { holds "[.metrics[] | select(.scope == \"total\" and .trust == \"$1\").name] | sort == $2"; }

import_linux() {
	needs "${PMUSTAT_LINUX_SOURCE:-Linux source}"
	export XDG_DATA_HOME=$BATS_FILE_TMPDIR/linux
	[[ -d $XDG_DATA_HOME ]] || pmustat catalog import "$PMUSTAT_LINUX_SOURCE" --name linux &>/dev/null
}

# all_counts 'PLAN OPTIONS' EVENT=MILLIONS...: those, and one count of each other planned event.
all_counts() {
	local options=$1 name
	shift
	counts "$@"
	# shellcheck disable=SC2086 # the options are words
	pmustat plan --topdown --format json $options | jq -r '[.groups[].events[].name] | unique[]' |
		sed 's/^cycles$/cpu_cycles/; s/^instructions$/inst_retired/; s/^stalled-cycles-/stall_/' |
		while read -r name; do
			[[ " ${*,,}" == *" ${name,,}="* ]] || echo "1,,$name,1000000000,100.00,,"
		done
}

# neoverse FRONTEND BACKEND [SPECULATED]: stalled slots in 1000 cycles.
neoverse() {
	counts cpu_cycles=1000 stall_slot_frontend="$1" stall_slot_backend="$2" \
		stall_slot=$(($1 + $2)) op_retired=900 op_spec="${3:-1000}"
}

@test "Neoverse cores blame memory" {
	for core in n2-r0p3:5 v1:8 v2:8; do
		local slots=${core#*:}
		{
			neoverse $((slots * 100)) $((slots * 600))
			counts stall_frontend=50 stall_backend_mem=450
		} | topdown "neoverse-${core%:*}" | holds '.topdown[0] == (.topdown[0] + {
			bottleneck: ["backend_bound", "backend_l2_miss_bound"], next_metrics: "Cache,TLB",
			record_command: "pmustat profile -e r4005/name=STALL_BACKEND_MEM/ -- COMMAND"})
			and (.topdown[0].verdict | test("backend_bound \\(60.00%\\).*\\(45.00%\\)"))'
	done
	for core in n3:5 v3:10; do
		local slots=${core#*:}
		{
			neoverse $((slots * 100)) $((slots * 600))
			counts stall_frontend_flush=0 stall_backend=550 stall_backend_membound=500 \
				stall_backend_cpubound=50 stall_backend_l1d=50 stall_backend_mem=100 \
				stall_backend_tlb=340 stall_backend_st=10
		} | topdown "neoverse-${core%:*}" --td-level 4 |
			blames 'backend_bound>backend_memory_bound>backend_tlb_bound'
	done
}

@test "cores without slot events have trees too" {
	for core in neoverse-n1 cortex-a76; do
		counts cpu_cycles=1000 stall_frontend=500 stall_backend=200 | topdown $core |
			blames frontend_stalled_cycles
	done
	counts cpu_cycles=1000 inst_spec=2400 inst_retired=900 | topdown cortex-a72 |
		blames bad_speculation
	all_counts '--machine cortex-a53 --td-level 3' cpu_cycles=1000 inst_retired=400 \
		agu_dep_stall=500 ld_dep_stall=100 | topdown cortex-a53 --td-level 3 |
		blames 'backend_stalls>backend_interlock_stalls>backend_address_stalls'
	all_counts '--machine cortex-a55 --td-level 3' cpu_cycles=1000 stall_frontend=50 \
		stall_backend=700 stall_backend_st=600 stall_backend_st_stb=500 |
		topdown cortex-a55 --td-level 3 |
		blames 'backend_stalled_cycles>backend_store_stalls>backend_store_buffer_stalls'
}

@test "POWER10's tree goes all the way down, and its stalls must fit in the CPI" {
	local stalls=(pm_run_inst_cmpl=1000 pm_exec_stall=3000 pm_exec_stall_lsu=2800
		pm_exec_stall_load=2700 pm_exec_stall_dmiss_l3miss=2500 pm_exec_stall_dmiss_lmem=2400)
	local down='EXECUTION_STALL_CPI>LSU_STALL_CPI>LOAD_STALL_CPI>DMISS_L3MISS_STALL_CPI'
	local options='--machine power10 --td-level 0' rest=(pm_inst_cmpl=1000)
	all_counts "$options" "${stalls[@]}" "${rest[@]}" pm_cyc=4000 | topdown power10 --td-level 0 |
		blames "$down>DMISS_LMEM_STALL_CPI"
	all_counts "$options" "${stalls[@]}" "${rest[@]}" pm_cyc=2000 | topdown power10 |
		holds '.topdown[0].verdict | test("No verdict.*suspect")'
}

@test "Zen 4 and 5 blame mispredictions" {
	for core in 4:6:bad_speculation_mispredicts 5:8:bad_speculation_from_mispredicts; do
		IFS=: read -r zen slots leaf <<<"$core"
		all_counts "--machine zen$zen" ls_not_halted_cyc=1000 ex_ret_ops=$((slots * 200)) \
			de_src_op_disp.all=$((slots * 700)) ex_ret_brn_misp=20 \
			de_no_dispatch_per_slot.no_ops_from_frontend=$((slots * 300)) |
			topdown "zen$zen" | blames "bad_speculation>$leaf"
	done
}

@test "Intel has level 1 with no import" {
	counts cpu_clk_unhalted.thread=1000 idq_uops_not_delivered.core=2000 uops_issued.any=1100 \
		uops_retired.retire_slots=1000 int_misc.recovery_cycles=10 |
		topdown skylake --literal smt_on=0 | blames frontend_bound
	for core in icelakex sapphirerapids; do
		all_counts "--machine $core --td-level 1" slots=1000 topdown-retiring=200 \
			topdown-bad-spec=50 topdown-fe-bound=150 topdown-be-bound=600 |
			topdown $core --td-level 1 | blames backend_bound
	done
}

@test "a share just below 0 is suspect, but leaves a clear verdict standing" {
	neoverse 1500 3000 895 | topdown neoverse-n2-r0p0 --td-level 1 >"$BATS_TEST_TMPDIR/report"
	trusts suspect '["bad_speculation"]' <"$BATS_TEST_TMPDIR/report"
	blames backend_bound <"$BATS_TEST_TMPDIR/report"
}

@test "a revision is blamed only where all its values would be possible" {
	# Uncorrected, these counts give a positive bad_speculation, but a negative retiring.
	neoverse 1500 4000 850 | topdown neoverse-n2-r0p0 --td-level 1 |
		holds 'any(.metrics[]; .trust == "suspect") and (tostring | test("would explain") | not)'
}

@test "a wrong revision puts every value that depends on it in doubt" {
	# The front end's true 18% becomes -2%, and the 20 points go to the other two.
	neoverse 900 2000 | topdown neoverse-n2-r0p0 --td-level 1 >"$BATS_TEST_TMPDIR/report"
	trusts suspect '["bad_speculation", "frontend_bound", "retiring"]' <"$BATS_TEST_TMPDIR/report"
	holds '(.topdown[0].verdict | test("No verdict")) and
		all(.metrics[] | select(.trust == "suspect"); any(.notes[]; test("fit r0p3")))' \
		<"$BATS_TEST_TMPDIR/report"
}

@test "some of the parts must not exceed the whole either" {
	neoverse 5600 5600 | pmustat report --machine neoverse-v2 -M frontend_bound,backend_bound \
		--format json - | trusts suspect '["backend_bound", "frontend_bound"]'
	neoverse 5600 5600 | grep -v op_ | topdown neoverse-v2 --td-level 1 |
		trusts suspect '["backend_bound", "frontend_bound"]'
	{
		neoverse 500 3000
		counts stall_frontend_flush=0 stall_backend_membound=900
	} | topdown neoverse-n3 | trusts suspect '["backend_bound", "backend_memory_bound"]'
}

@test "the parts of an impossible whole are suspect, whether or not it is shown" {
	local parts='"backend_l2_miss_bound", "backend_other_bound"'
	counts cpu_cycles=1000 stall_slot_backend=9600 stall_backend_mem=600 >"$BATS_TEST_TMPDIR/counts"
	topdown neoverse-v2 <"$BATS_TEST_TMPDIR/counts" | trusts suspect "[\"backend_bound\", $parts]"
	pmustat report --machine neoverse-v2 -M backend_l2_miss_bound,backend_other_bound --format json \
		"$BATS_TEST_TMPDIR/counts" | trusts suspect "[$parts]"
}

@test "a refused verdict names the impossible value" {
	neoverse 800 9600 | topdown neoverse-v2 --td-level 1 |
		holds '.topdown[0].verdict | test("No verdict: backend_bound is suspect")'
}

@test "no core runs 90 instructions a cycle, or more loads than instructions" {
	counts cpu_cycles=10 inst_retired=900 inst_spec=300 ld_spec=400 st_spec=100 |
		pmustat report --machine neoverse-v2 -M ipc,cpi,load_share,store_share --format json - |
		trusts suspect '["cpi", "ipc", "load_share", "speculative_ipc"]'
}

@test "a bar that is a share of level 1 needs all of level 1" {
	run -0 pmustat report --topdown --machine power10 <(counts pm_run_inst_cmpl=1000 pm_issue_stall=9)
	[[ $output == *"ISSUE_STALL_CPI "*0.01* && $output != *█* ]]
}

@test "stall counts that are all 0 give no verdict" {
	counts cpu_cycles=1000 stall_frontend=0 stall_backend=0 | topdown neoverse-n1 |
		holds '.topdown[0] | (.verdict | test("No verdict.*emulator")) and .record_command == null'
	counts cpu_cycles=1000 stall_frontend=30 stall_backend=50 | topdown neoverse-n1 |
		holds '.topdown[0] | (.verdict | test("fewer instructions")) and .next_metrics != null'
}

# figures NAME=PERCENT...: the verdict on a table of perf stat --metric-only.
figures() {
	local names=("${@%=*}")
	{
		printf " Performance counter stats for 'app':\n\n"
		printf '%26s' "${names[@]/#/%  }" && echo
		printf '%26s' "${@#*=}" && echo
		printf '\n 1.000000000 seconds time elapsed\n'
	} | pmustat report --topdown --format json - | jq -r '.topdown[0].verdict'
}

@test "a table that lacks columns has a verdict only where they could not change it" {
	[[ $(figures tma_retiring=8.0 tma_bad_speculation=3.0) == "No verdict"*incomplete* ]]
	[[ $(figures tma_retiring=8.0 tma_frontend_bound=15.0) == "No verdict"*incomplete* ]]
	[[ $(figures tma_retiring=55.0 tma_bad_speculation=3.0) == "No verdict"*incomplete* ]]
	[[ $(figures tma_retiring=20.0 tma_memory_bound=50.0) == "No verdict"*incomplete* ]]
	[[ $(figures tma_retiring=10.0 tma_backend_bound=60.0) == *"limited by tma_backend_bound"* ]]
	[[ $(figures tma_retiring=95.0 tma_bad_speculation=0.0) == "No bottleneck stands out"* ]]
}

@test "a part of level 1 from -M or from too few events names no smaller cause" {
	cause() { pmustat report --format json --machine "$@" - | jq -r .diagnosis.cause; }
	# Of 5000 slots, 15% stall in the front end and 70% in the back end.
	[[ $(neoverse 750 3500 | cause neoverse-n2-r0p3 -M frontend_bound) == null ]]
	[[ $(neoverse 750 3500 | cause neoverse-n2-r0p3 -M frontend_bound,retiring) == null ]]
	[[ $(neoverse 750 3500 | grep -v backend | cause neoverse-n2-r0p3) == null ]]
	[[ $(neoverse 750 3500 | cause neoverse-n2-r0p3 -M backend_bound) == backend_bound ]]
	# The stalls are 0.1 and 3 of 4 cycles per instruction.
	local power=(pm_cyc=4000 pm_{,run_}inst_cmpl=1000 pm_issue_stall=100 pm_exec_stall=3000)
	[[ $(counts "${power[@]}" | cause power10 -M ISSUE_STALL_CPI) == null ]]
	[[ $(counts "${power[@]}" | cause power10 -M ISSUE_STALL_CPI,CYCLES_PER_INSTRUCTION) == null ]]
	[[ $(counts "${power[@]}" | cause power10 -M EXECUTION_STALL_CPI,CYCLES_PER_INSTRUCTION) == EXEC* ]]
	# Zen 1 has no node for the cycles that do not stall.
	[[ $(counts cycles=1000 stalled-cycles-{frontend=200,backend=100} | cause zen1) == frontend* ]]
	# Nor has Zen 3, where the load queue here stalls for 60% and the front end for 15%.
	local queue=de_dis_dispatch_token_stalls1 zen3=(cycles=1000 stalled-cycles-frontend=150)
	zen3+=("$queue".{load_queue_rsrc_stall=600,store_queue_rsrc_stall=20})
	[[ $(counts "${zen3[@]}" | cause zen3 -M frontend_stalled_cycles,store_queue_stalls) == null ]]
	[[ $(counts "${zen3[@]}" | cause zen3 -M frontend_stalled_cycles,load_queue_stalls) == load* ]]
	# What is absent here is useful work, which is no cause.
	[[ $(counts cycles=1000 stalled-cycles-{frontend=300,backend=200} |
		cause cortex-a55 -M frontend_stalled_cycles,backend_stalled_cycles) == frontend* ]]
}

@test "a program that hardly ran is not blamed on the kernel" {
	cause() {
		printf " Performance counter stats for 'app':\n\n 1200000 cycles\n\n%s\n\n%s\n%s\n" \
			'1.000000000 seconds time elapsed' "$1 seconds user" "$2 seconds sys" |
			pmustat report --format json - | jq -r .diagnosis.cause
	}
	[[ $(cause 0.000000000 0.001400000) == idle && $(cause 0.100000000 0.850000000) == kernel ]]
}

@test "a level 1 that lacks only useful work has a verdict" {
	cause() { pmustat report --format json --machine "$@" - | jq -r .diagnosis.cause; }
	# A plain stat has only these two shares. Half of the cycles do not stall.
	for core in neoverse-n1 cortex-a76; do
		[[ $(counts cycles=1000 stalled-cycles-{frontend=200,backend=300} |
			cause $core -M frontend_stalled_cycles,backend_stalled_cycles) == backend_stalled_cycles ]]
	done
	# Of 5000 slots, 15% stall in the front end and 25% in the back end.
	[[ $(neoverse 750 1250 | cause neoverse-n2-r0p3 -M frontend_bound,backend_bound,bad_speculation) == \
		backend_bound ]]
	[[ $(neoverse 750 1250 | cause neoverse-n2-r0p3 -M frontend_bound,backend_bound) == null ]]
	# A vendor's tree may have no node for useful work.
	jq -n '[("FRONT", "BACK") | {MetricName: ascii_downcase, MetricExpr: "STALL_\(.)END / CPU_CYCLES",
		ScaleUnit: "100%", TopdownParent: "root"}]' >"$BATS_TEST_TMPDIR/tree.json"
	counts cpu_cycles=1000 stall_{frontend=200,backend=300} |
		topdown neoverse-n1 --td-level 1 --catalog "$BATS_TEST_TMPDIR/tree.json" | blames back
}

@test "each core type has its own verdict and commands" {
	counts armv8_cortex_a{55,76}/{cpu_cycles/=1000,stall_frontend/=100,stall_backend/=600} |
		topdown cortex-a55+cortex-a76 --td-level 1 |
		holds '[.topdown[] | .scope, .next_metrics] == ["cortex-a55", "Stalls", "cortex-a76", "Cache,TLB"]
			and (.topdown[1].record_command | test("-e [a-z0-9_]+/config=0x24,name=STALL_BACKEND/"))'
}

@test "events that each have one core type are not left scaled to the whole run" {
	printf '%s,,\n' 1000,,cpu_core/slots/,750,75.00 200,,cpu_core/topdown-retiring/,750,75.00 \
		4000,,cpu_atom/topdown_retiring.all/,250,25.00 | topdown alderlake |
		holds '[.events[] | select(.scope == "total" and (.name | test("/") | not)).value] == [750, 150, 1000]
			and any(.metrics[]; .name == "retiring" and .scope == "alderlake-p" and .value == 20)'
}

icelake=(icelakex --td-level 0 --literal smt_on=0 --literal has_pmem=0)

# Intel's shares are in 5000 slots of 1000 cycles.
icelake_counts() {
	all_counts "--machine ${icelake[*]}" topdown.slots=5000 cpu_clk_unhalted.thread=1000 \
		inst_retired.any=400 "$@"
}

@test "an import takes Intel's tree down to every level, by its thresholds" {
	import_linux
	icelake_counts topdown-retiring=500 topdown-fe-bound=250 topdown-be-bound=4250 \
		uops_retired.slots=500 uops_issued.any=500 \
		cycle_activity.stalls_{total=800,mem_any=780,l1d_miss=760,l2_miss=750,l3_miss=700} \
		offcore_requests_outstanding.cycles_with_data_rd=900 >"$BATS_TEST_TMPDIR/counts"
	topdown "${icelake[@]}" <"$BATS_TEST_TMPDIR/counts" | holds '.topdown[0] |
		.bottleneck == ["tma_backend_bound", "tma_memory_bound", "tma_dram_bound", "tma_mem_latency"]
		and .next_metrics == "tma_mem_latency_group"
		and .record_command == "pmustat profile -e r20d1/name=MEM_LOAD_RETIRED.L3_MISS/P -- COMMAND"'
	run -0 pmustat report --catalog linux --machine icelakex --literal smt_on=0 --topdown \
		"$BATS_TEST_TMPDIR/counts"
	[[ $output == *"pmustat stat --catalog linux -M tma_memory_bound_group -- COMMAND"* ]]
}

@test "a node that has no way to the root is named, where its level was asked for" {
	local stray='[.notes[] | capture("leaves out.*-M (?<names>.*)").names]'
	import_linux
	plan_tree() { pmustat plan --format json --literal smt_on=0 "$@"; }
	plan_tree --machine sandybridge --td-level 4 | holds "$stray == [\"tma_dtlb_load\"]"
	plan_tree --machine sandybridge --td-level 3 | holds "$stray == []"
	plan_tree --machine ivybridge --td-level 0 | holds "$stray == []"

	jq '.groups.metrics.Topdown_Backend.metrics = ["opc"]' "$root/tests/catalogs/arm/r0p3.json" \
		>"$BATS_TEST_TMPDIR/arm.json"
	plan_tree --catalog "$BATS_TEST_TMPDIR/arm.json" --machine neoverse-n2-r0p3 --topdown |
		holds "$stray == [\"opc\"]"

	jq -n '{top: "root", leaf: "top", lost: "absent", a: "b", b: "a"} | to_entries |
		map({MetricName: .key, TopdownParent: .value, MetricExpr: "cycles"})' \
		>"$BATS_TEST_TMPDIR/mine.json"
	counts cycles=1 | topdown cortex-a73 --catalog "$BATS_TEST_TMPDIR/mine.json" |
		holds "$stray == [\"lost,a,b\"]"
}

@test "a share under Intel's threshold is no bottleneck, and microcode is no useful work" {
	import_linux
	local shares=(topdown-retiring=3700 topdown-fe-bound=400 topdown-be-bound=900
		uops_retired.slots=3700 uops_issued.any=3700)
	icelake_counts "${shares[@]}" | topdown "${icelake[@]}" | blames ''
	icelake_counts "${shares[@]}" idq.ms_uops=2500 | topdown "${icelake[@]}" |
		blames 'tma_retiring>tma_heavy_operations>tma_microcode_sequencer>tma_cisc'
}

@test "a child over its threshold is not blamed for what its absent sibling costs" {
	import_linux
	# Of the 80% in the back end, 65 are memory and 15 the core.
	counts topdown.slots=1000 topdown-{retiring=100,bad-spec=50,fe-bound=50,be-bound=800,mem-bound=650} |
		pmustat report --machine sapphirerapids --catalog linux --format json \
			-M tma_backend_bound,tma_core_bound - | holds '.diagnosis.cause == "tma_backend_bound"'
	# The core takes 70% of the slots, and its divider only 25% of the cycles.
	counts topdown.slots=1000 topdown-{retiring=100,bad-spec=50,fe-bound=50,be-bound=800,mem-bound=100} \
		cpu_clk_unhalted.thread=200 arith.div_active=50 |
		pmustat report --machine sapphirerapids --catalog linux --format json \
			-M tma_backend_bound,tma_core_bound,tma_divider - | holds '.diagnosis.cause == "tma_core_bound"'
}

@test "the built-in tree stays where it is deep enough, or the saved counts give no other" {
	import_linux
	pmustat plan --machine sapphirerapids --topdown | grep -q ' memory_bound'
	pmustat plan --machine sapphirerapids --td-level 3 | grep -q tma_memory_bound
	counts slots=1000 topdown-{retiring=200,bad-spec=50,fe-bound=150,be-bound=600} |
		topdown sapphirerapids --td-level 3 | blames backend_bound
}

@test "a vendor's shares are held to 100%, in whatever words it gives the unit" {
	import_linux
	{
		neoverse 500 3000
		counts br_mis_pred=1
	} >"$BATS_TEST_TMPDIR/counts"
	topdown neoverse-n2-r0p3 --catalog linux <"$BATS_TEST_TMPDIR/counts" |
		holds '.topdown[0] | .bottleneck == ["backend_bound"] and .next_metrics == "Cache,TLB"'
	topdown neoverse-n2-r0p0 --catalog linux <"$BATS_TEST_TMPDIR/counts" |
		holds '.metrics[] | select(.name == "frontend_bound") | .value < 0 and .trust == "suspect"
			and any(.notes[]; test("fit r0p3"))'
	sed '/,stall_slot,/s/^3500/1500/' "$BATS_TEST_TMPDIR/counts" |
		topdown neoverse-n2-r0p3 --catalog linux |
		holds '[.metrics[] | select(.parent).trust] | length == 4 and all(. == "suspect")'
}

@test "a vendor's remainder cannot be negative, but a user's difference can" {
	import_linux
	counts ll_cache_rd=10 ll_cache_miss_rd=30 >"$BATS_TEST_TMPDIR/counts"
	echo '[{"MetricName": "gap", "MetricExpr": "LL_CACHE_RD - LL_CACHE_MISS_RD"}]' >"$BATS_TEST_TMPDIR/mine.json"
	pmustat report --machine neoverse-v2 --catalog "$BATS_TEST_TMPDIR/mine.json" --format json \
		-M gap,ll_cache_read_hit_ratio "$BATS_TEST_TMPDIR/counts" |
		trusts suspect '["ll_cache_read_hit_ratio"]'
	counts ex_ret_brn=10 ex_ret_brn_misp=30 |
		pmustat report --machine zen4 --catalog linux -M branch_misprediction_ratio --format json - |
		trusts suspect '["branch_misprediction_ratio"]'
}

@test "a hybrid's saved counts serve formulas that refine an event" {
	import_linux
	counts cpu_core/INST_DECODED.DECODERS,cmask={1/=300,2/=100} \
		cpu_core/CPU_CLK_UNHALTED.THREAD/=1000 cpu_atom/CPU_CLK_UNHALTED.CORE/=1000 |
		pmustat report - --machine alderlake -M tma_decoder0_alone --literal smt_on=0 --format json |
		holds '.metrics[] | select(.scope == "alderlake-p") | .value == 10'
}

@test "a hybrid's core types keep their own parents" {
	import_linux
	local options=(alderlake --catalog linux --td-level 3 --literal smt_on=0)
	all_counts "--machine ${options[*]}" | topdown "${options[@]}" |
		holds '[.metrics[] | select(.name == "tma_icache_misses" and .scope != "total").parent] | sort
			== ["tma_fetch_latency", "tma_ifetch_latency"]'
}
