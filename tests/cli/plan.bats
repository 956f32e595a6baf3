#!/usr/bin/env bats
# pmustat plan: groups, codes, bounds and refusals, for machines that we do not have.
# shellcheck disable=SC2154 # common.bash and bats set the variables

load common

plan() { pmustat plan --format json "$@"; }

# holds FILTER: the JSON on stdin makes it true.
holds() { jq -e "$1" >/dev/null; }

import_linux() {
	needs "${PMUSTAT_LINUX_SOURCE:-Linux source}"
	export XDG_DATA_HOME=$BATS_FILE_TMPDIR/linux
	[[ -d $XDG_DATA_HOME ]] || pmustat catalog import "$PMUSTAT_LINUX_SOURCE" --name linux &>/dev/null
}

@test "POWER10's stall ratios share one group, with the divisor on PMC5" {
	for flag in "" --metric-no-group; do
		plan --machine power10 -M CPI_STALL_RATIO $flag | holds '.schema == 1 and .lower_bound == 1
			and (.groups | length) == 1 and .groups[0].pmu == "cpu"
			and ([.groups[0].events[].config] | sort) ==
				["0x100f8", "0x20004", "0x30008", "0x4c018", "0x500fa"]'
	done
}

@test "--metric-no-merge gives each metric a group" {
	plan --machine power10 -M CPI_STALL_RATIO --metric-no-merge |
		holds '[.groups[].events | length] == [2, 2, 2, 2]'
}

@test "a group that cannot fit exits 2 and names the conflict" {
	run -2 pmustat plan --machine power10 -e '{r100f8,r4c018,r400fa}'
	[[ $output == *"r4c018 and r400fa both need PMC4"* ]]
}

@test "a weak group is broken up, with its codes as written" {
	plan --machine power10 -e '{r4c018,r400fa}:W' |
		holds '[.groups[].events[].config] == ["0x4c018", "0x400fa"]
			and [.groups[].expected_pct] == [50, 50] and (.notes | any(test("weak")))'
}

@test "the POWER10 driver's verdicts hold on the command line" {
	while read -r verdict _ codes; do
		run pmustat plan --machine power10 -e "{${codes//0x/r}}"
		[[ $verdict$status == accepted0 || $verdict$status == rejected2 ]]
	done < <(sed -n '2~25p' "$root/tests/guest/power10-groups.tsv")
}

@test "a group keeps its order and its software events" {
	plan --machine cortex-a55 -e '{instructions,page-faults,cycles},task-clock' |
		holds '[.groups[] | [.events[].name]] ==
			[["instructions", "page-faults", "cycles"], ["task-clock"]]'
}

@test "slots leads Intel's top-down events, named or not" {
	plan --machine sapphirerapids -e topdown-retiring,slots |
		holds '[.groups[].events[].name] == ["slots", "topdown-retiring"]'
	plan --machine sapphirerapids -e topdown-retiring:u |
		holds '[.groups[].events[].name] == ["slots:u", "topdown-retiring:u"]'
}

@test "the watchdog takes one of AMD's six counters" {
	plan --machine amdzen4 -e r1,r2,r4,r5,r6,r7 | holds '(.groups | length) == 1'
	plan --machine amdzen4 -e r1,r2,r4,r5,r6,r7 --watchdog | holds '(.groups | length) == 2'
}

@test "Intel's raw codes keep to the counters that the driver allows them" {
	run -2 pmustat plan --machine sapphirerapids -e '{r1d1,r2d1,r4d1,r8d1,r10d1}'
	[[ $output == *"need 5 counters"* ]]
	pmustat plan --machine sapphirerapids -e '{r1d1,r2d1,r4d1,r8d1,r412e,rc4,rc5,r1b1,r13c}'
	run -2 pmustat plan --machine icelakex -e '{r1a3,r2a3,r5a3,r6a3,r8a3}'
	pmustat plan --machine icelakex -e '{r1a3,r2a3,r5a3,r6a3,r4a3}'
}

@test "Skylake has eight counters with SMT off, but memory events keep to four" {
	local five='{branches,branch-misses,cache-misses,cache-references,uops_issued.any}'
	run -2 pmustat plan --machine skylake -e "$five"
	pmustat plan --machine skylakex --literal smt_on=0 -e "$five"
	run -2 pmustat plan --machine skylakex --literal smt_on=0 -e '{r1d1,r2d1,r4d1,r8d1,r10d1}'
}

@test "a long event takes a chained pair only before PMUv3p5" {
	local four='{cpu/r1,long/,cpu/r2,long/,cpu/r3,long/,cpu/r4,long/}'
	run -2 pmustat plan --machine neoverse-n1 -e "$four"
	[[ $output == *"need 8 counters"* ]]
	pmustat plan --machine neoverse-v2 -e "$four"
}

@test "a generic event whose code only the driver knows is given no other" {
	run -0 pmustat plan --machine power8-generic -e cycles,branches
	[[ $output =~ cycles\ +0x1e && $output =~ branches\ +generic ]]
	plan --machine power8-generic -e branches | holds '.groups[0].events[0].config == "0x4"'
}

# power10_generic_events, power9_cache_events, amd_zen4_perfmon_event_map and their like in Linux.
@test "a generic event that the driver lacks takes no counter" {
	local case lacking
	for case in power10=ref-cycles,bus-cycles,stalled-cycles-frontend,dTLB-loads,node-loads \
		power9=ref-cycles,LLC-stores,L1-dcache-stores zen4=bus-cycles,LLC-loads \
		skylake=stalled-cycles-backend,L1-icache-loads neoverse-n3=ref-cycles,node-loads; do
		lacking=${case#*=}
		plan --machine "${case%=*}" -e "branch-loads,$lacking" | holds "
			[.groups[].events[].name] == [\"branch-loads\"]
			and ([.unsupported[].name] | join(\",\")) == \"$lacking\""
	done
	plan --machine power9 -e stalled-cycles-frontend | holds '.groups[0].events[0].config == "0x100f8"'
}

@test "each core type has its own groups" {
	plan --machine cortex-a53+cortex-a73 -e '{cycles,instructions}' |
		holds '[.groups[].core_type] == ["cortex-a53", "cortex-a73"]'
}

@test "--rerun counts the anchor beside a group of the user's" {
	plan --machine cortex-a55 --rerun -e '{r1,r2},r3,r4' |
		holds '.passes == 2 and .anchor == "instructions" and
			([.groups[] | select(any(.events[]; .name == "instructions")).pass] | sort) == [0, 1]'
}

@test "text fits 80 columns, is the same each time, and runs no command" {
	run -0 pmustat plan --machine power10 -M all -- touch "$BATS_TEST_TMPDIR/ran"
	[[ $output == *"lower bound"* && $output == *PMC5* && ! -e $BATS_TEST_TMPDIR/ran ]]
	(($(wc -L <<<"$output") <= 80))
	[[ $output == "$(pmustat plan --machine power10 -M all)" ]]
}

@test "an unknown metric or format exits 2" {
	run -2 pmustat plan --machine power10 -M no_such_metric
	run -2 pmustat plan --machine power10 --format csv
}

@test "all of Linux's core metrics fit few groups" {
	import_linux
	plan --catalog linux --machine power10 -M all | holds '(.groups | length) <= 39'
	plan --catalog linux --machine neoverse-n2-r0p0 -M all | holds '(.groups | length) <= 9'
	# docs/planning.md shows why eight cannot be had.
	plan --catalog linux --machine amdzen4 -M all | holds '(.groups | length) == 9 and .lower_bound == 9'
}

@test "every model of Linux's that has metrics is planned" {
	import_linux
	local planned=0 model
	while read -r model; do
		run --separate-stderr plan --catalog linux --machine "$model" -M all
		echo "$model: $stderr"
		if ((status == 0)); then
			holds '.lower_bound <= (.groups | length) and all(.unavailable[]; .reason != "")' <<<"$output"
			planned=$((planned + 1))
		else
			[[ $status == 2 && $stderr == *"CPU id"* ]]
		fi
	done < <(grep -rl MetricExpr "$PMUSTAT_LINUX_SOURCE"/tools/perf/pmu-events/arch/{x86,powerpc,arm64/*}/*/ |
		grep -v /sys/ | xargs dirname | sort -u | xargs -n1 basename)
	((planned >= 30))
}
