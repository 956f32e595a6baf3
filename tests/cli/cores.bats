#!/usr/bin/env bats
# The built-in cores, the names that people use for them, and the vendors' level 1.
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# counts EVENT=COUNT...: writes counts.csv as perf would.
counts() {
	local pair
	for pair; do echo "${pair#*=},,${pair%=*},1000000000,100.00,,"; done >counts.csv
}

# level_one MACHINE: the four shares of counts.csv.
level_one() {
	pmustat report --machine "$1" -M TopdownL1 --format json counts.csv >report.json
	for node in frontend_bound bad_speculation backend_bound retiring; do
		printf '%.2f\n' "$(field metrics $node value <report.json)"
	done | xargs
}

@test "every core and every name has IPC, cache and branch metrics, and a tree, with nothing imported" {
	local name
	jq -r '.[0] | select(.Generic | not) | .CoreName, .CoreAliases[]?' "$root"/data/{arm64,x86}/*/core.json | sort -u >names
	(($(wc -l <names) > 100))
	while read -r name; do
		[[ $name != @(n2|neoverse-n2|cobalt-100|yitian-710) ]] || name+=-r0p0
		pmustat plan --machine "$name" -M ipc,Cache,Branch --format json >plan.json
		jq -e '.groups != [] and .unavailable == [] and .unsupported == []' plan.json >/dev/null || { echo "$name" && false; }
		[[ $name == *a73 ]] || pmustat plan --machine "$name" --topdown >/dev/null
	done < <(cat names && echo riscv)
}

@test "a product's name is its core" {
	local pair
	for pair in graviton2=neoverse-n1 altra=neoverse-n1 graviton3=neoverse-v1 graviton4=neoverse-v2 GRACE=neoverse-v2 \
		axion=neoverse-v2 milan=amdzen3 genoa=amdzen4 raspberry-pi-4=cortex-a72 raspberry-pi-5=cortex-a76 \
		'apple-m1=apple-firestorm apple-icestorm' 'arrowlake-h=arrowlake-lp lunarlake-e lunarlake-p'; do
		[[ $(pmustat info --machine "${pair%=*}" --format json | jq -r '[.core_types[].name] | sort | join(" ")') == "${pair#*=}" ]]
	done
	[[ $(pmustat list machines | grep -c graviton4) == 1 ]]
}

@test "Apple's codes and counters are its driver's" {
	needs "${PMUSTAT_LINUX_SOURCE:-PMUSTAT_LINUX_SOURCE}"
	local driver=$PMUSTAT_LINUX_SOURCE/drivers/perf/apple_m1_cpu_pmu.c name code counters
	while read -r name code counters; do
		grep -qE "PERFCTR_$name\s+= $code," "$driver"
		[[ $counters != 5,6,7 ]] || grep -qE "PERFCTR_$name\]\s+= ONLY_5_6_7" "$driver"
		[[ -n $counters ]] || run -1 grep -E "PERFCTR_$name\]" "$driver"
	done < <(jq -r '.[] | "\(.EventName) \(.EventCode) \(.Counter // "")"' "$root/data/arm64/apple-icestorm/events.json")
	run -0 pmustat plan --machine apple-firestorm -e '{cycles,instructions,branches,branch-misses,INST_BRANCH:u}'
	run -2 pmustat plan --machine apple-firestorm -e '{branches,branch-misses,branches:u,branch-misses:u}'
}

@test "Intel's level 1 has the terms for dropped operations and, on Ice Lake, for clears" {
	local fractions=(slots=1000 topdown-retiring=300 topdown-bad-spec=100 topdown-fe-bound=300 topdown-be-bound=300)
	counts "${fractions[@]}" INT_MISC.UOP_DROPPING=40 INT_MISC.CLEARS_COUNT=4
	[[ $(level_one icelakex) == '26.00 12.00 32.00 30.00' ]]
	run -1 grep 'short form' report.json
	[[ $(level_one sapphirerapids) == '26.00 14.00 30.00 30.00' ]]
	[[ $(level_one lunarlake-p) == '30.00 10.00 30.00 30.00' ]]
	counts "${fractions[@]}"
	[[ $(level_one icelakex) == '30.00 10.00 30.00 30.00' ]]
	field metrics frontend_bound notes <report.json | grep 'short form.*UOP_DROPPING'
	[[ $(field metrics retiring notes <report.json) == '[]' ]]
}

@test "Intel's fractions are shares of their sum, unless a count is far out" {
	counts slots=1000 topdown-retiring=306 topdown-bad-spec=102 topdown-fe-bound=306 topdown-be-bound=306
	[[ $(level_one icelakex) == '30.00 10.00 30.00 30.00' ]]
	counts slots=1000 topdown-retiring=300 topdown-bad-spec=100 topdown-fe-bound=300 topdown-be-bound=30
	level_one icelakex
	[[ $(field metrics backend_bound trust <report.json) == suspect ]]
}

@test "V1 and V2 have Arm's terms for mispredicted branches, and N2 points to them" {
	counts CPU_CYCLES=1000 STALL_SLOT_FRONTEND=2400 STALL_SLOT_BACKEND=3200 STALL_SLOT=5600 OP_SPEC=2400 OP_RETIRED=1600 BR_MIS_PRED=20
	[[ $(level_one neoverse-v2) == '28.00 18.00 34.00 20.00' ]]
	[[ $(level_one neoverse-v1) == '22.00 18.00 40.00 20.00' ]]
	counts CPU_CYCLES=1000 STALL_SLOT_FRONTEND=1500 STALL_SLOT_BACKEND=2000 STALL_SLOT=3500 OP_SPEC=1500 OP_RETIRED=1000 BR_MIS_PRED=20
	[[ $(level_one neoverse-n2-r0p3) == '30.00 10.00 40.00 20.00' ]]
	grep -q TopdownL1_adjusted report.json
}

@test "the short form serves where the terms alone would multiplex" {
	pmustat plan --machine neoverse-v2 -M TopdownL1 --no-watchdog --format json >plan.json
	jq -e '[.groups[].events | length] == [7]' plan.json
	pmustat plan --machine neoverse-v2 -M TopdownL1 --watchdog --format json >plan.json
	jq -e '[.groups[].events | length] == [6]' plan.json
}

@test "an off-core event takes a register even with no value, and shares one with a generic twin" {
	run -2 pmustat plan --machine sapphirerapids -e '{cpu/event=0x2a,umask=1/,LLC-loads,LLC-stores}'
	run -0 pmustat plan --machine sapphirerapids -e '{OFFCORE.LLC_LOADS:u,LLC-loads,LLC-stores}'
	run -0 pmustat plan --machine icelakex -e '{cpu/event=0x2a,umask=1/,LLC-loads,LLC-stores}'
}
