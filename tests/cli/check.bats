# Faults are put into copies of Linux's data, and into small catalogues of our own.
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# copy ARCH [MODEL]: that architecture's own files, with one model or with all.
copy() {
	local from=${PMUSTAT_LINUX_SOURCE:-PMUSTAT_LINUX_SOURCE}/tools/perf/pmu-events/arch/$1
	needs "$from"
	rm -rf "$1"
	if (($# == 1)); then
		cp -r "$from" "$1"
		return
	fi
	mkdir -p "$1/$2"
	cp "$from/$2"/* "$1/$2"
	find "$from" -maxdepth 1 -name '*.json' -exec cp {} "$1" \;
	grep ",$2," "$from/mapfile.csv" >"$1/mapfile.csv"
}

# found RULE ARGUMENT...: that rule's findings, a line each.
found() {
	pmustat catalog check "${@:2}" --format json | jq -r --arg rule "$1" \
		'.findings[] | select(.rule == $rule) | "\(.file): \(.name): \(.cause); \(.fix)"'
}

# edit FILE NAME FILTER: changes the entry of that name.
edit() {
	jq --arg name "$2" "map(if (.EventName // .MetricName // .ArchStdEvent) == \$name
		then $3 else . end)" "$1" >edited
	mv edited "$1"
}

n2=arm64/arm/neoverse-n2-v2

# gated GATE: each wrong part and revision of frontend_bound under that gate, or nothing.
gated() {
	copy arm64 arm/neoverse-n2-v2
	jq --arg gate "$1" '(.[].MetricExpr | strings) |= sub("strcmp_cpuid_str.0x410fd493[^^]*. 1"; $gate)' \
		$n2/metrics.json >edited
	mv edited $n2/metrics.json
	found erratum-gate arm64 | sed -n 's/.*frontend_bound: on \([^,]*\), it \([a-z]*\).*/\1 \2/p' |
		paste -sd';'
}

@test "the built-in catalogue passes" {
	run -0 pmustat catalog check
	[[ $output == "No findings in built-in." ]]
	run -0 pmustat catalog check "$root/data" --format json
	jq -e '.schema == 1 and .findings == []' <<<"$output"
}

@test "N2's formulas gated on the number of slots are wrong from r0p3" {
	copy arm64 arm/neoverse-n2-v2
	run -0 pmustat catalog check arm64
	sed -i 's/strcmp_cpuid_str(0x410fd493) | strcmp_cpuid_str(0x410fd490) ^ 1/#slots - 5/' \
		$n2/metrics.json
	run -1 pmustat catalog check arm64
	for metric in bad_speculation frontend_bound retiring; do
		[[ $output == *"neoverse-n2-v2/metrics.json: $metric: on neoverse-n2 r0p3 and later, it corrects for erratum stall-slot"* ]]
	done
	[[ $output == *"fix: write CORRECTED if strcmp_cpuid_str(0x410fd490) & (strcmp_cpuid_str(0x410fd493) ^ 1) else PLAIN"* ]]
	[[ ${lines[-1]} == "3 findings in arm64." ]]
}

@test "each wrong gate is found on just the revisions where it is wrong" {
	local at=strcmp_cpuid_str other='strcmp_cpuid_str(0x410fd490) ^ 1'
	[[ $(gated 1) == "neoverse-n2 r0p0 to r0p2 does" ]]
	[[ $(gated "$at(0x410fd493) & $other") == "neoverse-n2 r0p0 to r0p2 does;neoverse-n2 r0p3 and later corrects" ]]
	[[ $(gated "$at(0x410fd493) & ($other)") == "neoverse-n2 r0p3 and later corrects;neoverse-v2 at every revision corrects" ]]
	[[ $(gated "$at(0x410fd492) | $other") == "neoverse-n2 r0p2 does" ]]
	[[ $(gated "$at(0x410fd494) | $other") == "neoverse-n2 r0p3 corrects" ]]
	[[ $(gated "$at(0x411fd490) | $other") == "neoverse-n2 r0p3 to r0p15 corrects" ]]
	[[ $(gated "$at(0x410fd493) | $at(0x410fd491) ^ 1") == "neoverse-n2 r0p0 does" ]]
	[[ $(gated "$at(0x410fd493)") == "neoverse-v2 at every revision corrects" ]]
	[[ $(gated "$at(0x410fd493) | $at(0x410fd4f1)") == "neoverse-v2 r0p0 corrects" ]]
	[[ $(gated "($at(0x410fd493) ^ $at(0x412fd490)) | $other") == "neoverse-n2 r2p0 and later corrects" ]]
	[[ -z $(gated "$at(0x410fd493) | $at(0x410fd4f0)") ]]
	[[ -z $(gated "$at(0x410fd493) | #slots - 5") ]]
}

@test "a wrong correction, and one in another spelling or behind a clamp, are found" {
	local gate='(strcmp_cpuid_str(0x410fd490) & (strcmp_cpuid_str(0x410fd493) ^ 1))'
	copy arm64 arm/neoverse-n2-v2
	jq -n --arg gate "$gate" '{
		twice: "STALL_SLOT - 2 * CPU_CYCLES * \($gate)",
		needless: "STALL_SLOT_BACKEND - CPU_CYCLES * \($gate)",
		raw: "armv8_pmuv3_0@event\\=0x3f@ / cycles",
		clamped: "max(0, stall_slot_frontend / (5 * cpu_cycles) - 4 * BR_MIS_PRED / cpu_cycles)",
		indirect: "2 * clamped",
		right: "r3f - cycles * \($gate)",
		cancels: "STALL_SLOT - STALL_SLOT_FRONTEND"
	} | to_entries | map({MetricName: .key, MetricExpr: .value})' >$n2/more.json
	[[ $(found erratum-gate arm64 | cut -d: -f2 | xargs) == "clamped indirect needless raw twice" ]]
}

@test "a core without the erratum must neither correct for it nor gate on its revision" {
	copy arm64 arm/neoverse-v1
	edit arm64/arm/neoverse-v1/metrics.json retiring '.MetricExpr = "(STALL_SLOT - CPU_CYCLES) / CPU_CYCLES"'
	edit arm64/arm/neoverse-v1/metrics.json ipc '.MetricExpr = "INST_RETIRED if strcmp_cpuid_str(0x411fd401) else INST_SPEC"'
	run found erratum-gate arm64
	[[ ${lines[0]} == *"ipc: on neoverse-v1 r0p0 to r1p0, it differs from its value on r1p1 and later"* ]]
	[[ ${lines[1]} == *"retiring: on neoverse-v1 at every revision, it corrects for erratum"* ]]
}

@test "a catalogue's own errata are tried, also where two overlap or one is never fixed" {
	cat >core.json <<-'END'
		[{"CoreName": "rocket", "CpuIds": ["0x630f0010"], "Extends": "arm64-generic"},
		 {"EventName": "A", "EventCode": 192}, {"EventName": "B", "EventCode": 193},
		 {"EventName": "C", "EventCode": 194},
		 {"ErratumName": "double", "FirstRevision": "r1p0", "FixedRevision": "r2p0", "Distorts": {"A": "2 * A"}},
		 {"ErratumName": "leak", "FirstRevision": "r1p2", "FixedRevision": "r2p0", "Distorts": {"A": "A + B"}},
		 {"ErratumName": "lasting", "Distorts": {"C": "C + B"}},
		 {"MetricName": "right", "MetricExpr": "A if strcmp_cpuid_str(0x632f0010) else (A - B) / 2 if strcmp_cpuid_str(0x631f0012) else A / 2 if strcmp_cpuid_str(0x631f0010) else A"},
		 {"MetricName": "half", "MetricExpr": "A if strcmp_cpuid_str(0x632f0010) else A / 2 if strcmp_cpuid_str(0x631f0010) else A"},
		 {"MetricName": "mended", "MetricExpr": "C - B"}, {"MetricName": "naive", "MetricExpr": "C"}]
	END
	run found erratum-gate core.json
	[[ ${#lines[@]} == 2 && ${lines[0]} == *"half: on rocket r1p2 to r1p15"*"erratum leak"* ]]
	[[ ${lines[1]} == *"naive: on rocket at every revision"*"erratum lasting"* ]]
}

@test "the fault is found in a folder, a lone file, a tarball and an import" {
	copy arm64 arm/neoverse-n2-v2
	cp -r $n2 elsewhere
	run -0 pmustat catalog check elsewhere
	run -0 pmustat catalog check $n2/metrics.json
	sed -i 's/0x410fd493/0x410fd492/' $n2/metrics.json elsewhere/metrics.json
	cp $n2/metrics.json lone.json
	tar czf arm64.tar.gz arm64
	for source in $n2 $n2/metrics.json elsewhere lone.json arm64.tar.gz; do
		[[ $(found erratum-gate "$source" | grep -c 'on neoverse-n2 r0p2') == 3 ]]
	done
	pmustat catalog import arm64 --name mine
	[[ $(found erratum-gate mine | grep -c 'on neoverse-n2 r0p2') == 3 ]]
	run -0 pmustat catalog check mine --machine neoverse-v2
}

@test "POWER10's stall ratios are multiplexed for nothing with PM_RUN_INST_CMPL on PMC4" {
	copy powerpc power10
	[[ $(pmustat catalog check powerpc) != *CPI_STALL_RATIO* ]]
	edit powerpc/power10/pmc.json PM_RUN_INST_CMPL '.EventCode = "0x400FA"'
	run found needless-multiplexing powerpc
	[[ $output == *"power10/pmc.json: CPI_STALL_RATIO: with PM_RUN_INST_CMPL as 0x400FA its 5 events do not fit"*"; encode PM_RUN_INST_CMPL as 0x500FA"* ]]
	[[ -z $(found wrong-code powerpc) ]]
	edit powerpc/power10/pmc.json PM_RUN_INST_CMPL '.EventCode = "0x100FE"'
	[[ $(found needless-multiplexing powerpc) == *"CPI_STALL_RATIO: with PM_RUN_INST_CMPL as 0x100FE"* ]]
	# The driver moves this one to PMC5 by itself.
	edit powerpc/power10/pmc.json PM_RUN_INST_CMPL '.EventCode = "0x2"'
	[[ $(found needless-multiplexing powerpc) != *CPI_STALL_RATIO* ]]
}

@test "any group is tried with any alternative code" {
	copy powerpc power10
	echo '[{"MetricName": "a", "MetricGroup": "Mine", "MetricExpr": "PM_BR_FIN"},
		{"MetricName": "b", "MetricGroup": "Mine", "MetricExpr": "PM_DISP_STALL_CYC"}]' >mine.json
	[[ $(found needless-multiplexing mine.json --catalog powerpc --machine power10) != *Mine* ]]
	mv mine.json powerpc/power10
	[[ $(found needless-multiplexing powerpc) == *"Mine: with PM_BR_FIN as 0x10068"*"as 0x2F04A"* ]]
}

@test "a name whose code the core lacks or uses for something else" {
	copy arm64
	echo '[{"ArchStdEvent": "STALL_FRONTEND"}, {"EventName": "IC_DEP_STALL", "EventCode": "0xE1"},
		{"EventName": "a53_ld_stall", "EventCode": "0x1E7"}]' >arm64/arm/cortex-a73/more.json
	edit arm64/arm/cortex-a53/pipeline.json LD_DEP_STALL '.EventCode = "0xE8"'
	echo '[{"EventName": "OP_SPEC", "EventCode": "0x3A"}]' >arm64/arm/cortex-a35/more.json
	run found wrong-code arm64
	[[ $output == *"cortex-a35/more.json: OP_SPEC: it has event=0x3a, but the architecture gives this name event=0x3b"* ]]
	[[ $output == *"LD_DEP_STALL: on cortex-a53, event=0xe8 counts ST_DEP_STALL; give it event=0xe7"* ]]
	[[ $output == *"STALL_FRONTEND: cortex-a73 has no event with event=0x23"* ]]
	[[ $output == *"IC_DEP_STALL: cortex-a73 has no such event: there, event=0xe1 counts "* ]]
	[[ ${#lines[@]} == 5 ]]
	[[ $(found duplicate arm64) == *"ST_DEP_STALL: LD_DEP_STALL has the same code, 0xE8"* ]]
}

@test "formulas that do not parse, name what does not exist or form a cycle" {
	copy x86 amdzen4
	jq -n '{open: "(ex_ret_instr / 2", literal: "#smt", user: "open + loop_a",
		typo: "1 if #smt_on else ex_ret_instrr", prefixed: "cpu@ex_ret_nothing\\,cmask\\=1@",
		guarded: "absent if has_event(absent) else 0", modifier: "ex_ret_instr:z",
		loop_a: "loop_b", loop_b: "1 + LOOP_A", wide: "cpu@ex_ret_instr\\,cmask\\=256@",
		fine: "msr@tsc@ + duration_time + instructions:k + r1c2 + sched:sched_switch"
	} | to_entries | map({MetricName: .key, MetricExpr: .value})
	+ [{MetricName: "limit", MetricExpr: "1", MetricThreshold: "limit > nothing"}]' >x86/amdzen4/more.json
	[[ $(found formula x86 | cut -d: -f2 | xargs) == "literal open" ]]
	[[ $(found cycle x86 | cut -d: -f2 | xargs) == "loop_a loop_b" ]]
	[[ $(found too-wide x86) == *"wide: "*"cmask=0x100 is too wide for a field of 8 bits"* ]]
	run found unknown-name x86
	[[ $(cut -d: -f2 <<<"$output" | xargs) == "limit modifier prefixed typo" ]]
	[[ $output == *"did you mean ex_ret_instr"* ]]
}

@test "it reads the terms and literals of a formula as plan does" {
	local formula
	for formula in '0 cycles if #target_cpu else 1' '0 cpu@event=0x3c,percore=1,cpu=1,metric-id=x@' \
		'0 cpu@r0x3c@' '0 cpu@cmask=1,INST_RETIRED.ANY@' '0 cpu@event=INST_RETIRED.ANY@' \
		'0 INST_RETIRED.ANY@cmask=1@' '1 INST_RETIRED.ANY@cmask=256@' '1 INST_RETIRED.ANY@cmsk=1@' \
		'1 cpu@event=0x3c,bogus=0@' '1 cpu@INST_RETIRED.ANY,CPU_CLK_UNHALTED.THREAD@'; do
		jq -n --arg text "${formula#* }" \
			'[{MetricName: "m", MetricExpr: ($text | gsub("(?<sign>[-,=])"; "\\\(.sign)"))}]' >mine.json
		run "-${formula%% *}" pmustat catalog check mine.json --machine icelake
		run "-$((2 * ${formula%% *}))" pmustat plan --catalog mine.json --machine icelake -M m
	done
}

@test "metrics that can never be scheduled" {
	copy arm64 arm/neoverse-n1
	local six='L1D_CACHE + L1I_CACHE + L2D_CACHE + BR_PRED + LD_SPEC + ST_SPEC'
	jq -n --arg six "$six" '[{MetricName: "full", MetricExpr: "\($six) + CPU_CYCLES + cycles"},
		{MetricName: "over", MetricExpr: "\($six) + DP_SPEC"},
		{MetricName: "admitted", MetricExpr: "over", MetricConstraint: "NO_GROUP_EVENTS"}]' \
		>arm64/arm/neoverse-n1/more.json
	run found never-together arm64
	[[ ${#lines[@]} == 1 && $output == *"over: "*"need 7 counters"* ]]

	copy powerpc power10
	echo '[{"EventName": "PM_ODD", "EventCode": "0x50010"}, {"MetricName": "odd", "MetricExpr": "PM_ODD"},
		{"MetricName": "clash", "MetricExpr": "PM_RUN_CYC_ST_MODE / PM_DISP_STALL_CYC"}]' \
		>powerpc/power10/more.json
	[[ $(found never-together powerpc) == *"clash: "*"both need PMC1"* ]]
	[[ $(found unschedulable powerpc | cut -d: -f2 | xargs) == "odd PM_ODD" ]]
}

@test "duplicates, misspelt keys and wide codes" {
	copy x86 goldmont
	echo '[{"EventName": "icache.hit", "EventCode": 1}, {"EventName": "A", "EventCode": "0x100"},
		{"EventName": "B", "EventCode": 1, "UMask": "0x100"}, {"EventName": "C", "EventCode": 1, "Invert": 2},
		{"EventName": "D", "EventCode": "0xff", "UMask": "0xff"}, {"EventName": "E", "EventCode": 1, "Umsk": 2}]' \
		>x86/goldmont/more.json
	[[ $(found duplicate x86) == *"more.json: icache.hit: goldmont/frontend.json already defines it"* ]]
	[[ $(found too-wide x86 | cut -d: -f2 | xargs) == "A B C" ]]
	[[ $(found misspelt-key x86) == *"E: 'Umsk' is not a key"*"write UMask" ]]
	cp -r x86/goldmont x86/twin
	echo 'GenuineIntel-6-5[CF],v1,twin,core' >>x86/mapfile.csv
	[[ $(found duplicate x86) == *"mapfile.csv: twin: the CPU id GenuineIntel-6-5[CF] selects goldmont first"* ]]
}

@test "an Intel core that is newer than the built-in ones may have wider fields and new registers" {
	local cpu id kind
	mkdir -p perfmon/NEW/events
	jq -n '{Header: {}, Events: [{EventName: "WIDE", UMaskExt: "0x80", Equal: "1"},
		{EventName: "WIDER", UMaskExt: "0x100"}, {EventName: "REMOTE", MSRIndex: "0x3E0", MSRValue: "1"}]
		| map({EventCode: "0xc4", UMask: "0x01"} + .)}' >perfmon/NEW/events/new_core.json
	for cpu in '6-DD/core,,,' '19-1/core,,,' 6-CC/hybridcore,0x40,4,Core 18-1/hybridcore,0x20,5,Atom; do
		id=GenuineIntel-${cpu%/*} kind=${cpu#*/}
		head -1 "$root/tests/catalogs/perfmon/mapfile.csv" >perfmon/mapfile.csv
		echo "$id,V1,/NEW/events/new_core.json,$kind" >>perfmon/mapfile.csv
		run -1 pmustat catalog check perfmon --format json
		jq -e '[.findings[] | .name, .rule] == ["WIDER", "too-wide"]
			and any(.notes[]; test("register 0x3E0"))' <<<"$output"
		run -0 pmustat plan --catalog perfmon --machine "$id-0" -e WIDE
		[[ $output == *" 0x8010000001c4 "* ]]
	done
}

@test "what perf would ignore, and what can never apply" {
	cat >core.json <<-'END'
		[{"CoreName": "rocket", "CpuIds": ["0x630f0010", "0x630f002"], "Family": "armm"},
		 {"EventName": "A", "Eventcode": 192},
		 {"MetricName": "short", "MetricExpr": "A if strcmp_cpuid_str(0x630f001) else 2 * A"},
		 {"ErratumName": "never", "FirstRevision": "r1p0", "FixedRevision": "r0p1", "Distorts": {"A": "2 * A"}}]
	END
	[[ $(found bad-value core.json | cut -d: -f2 | xargs) == "never rocket short" ]]
	[[ $(found unknown-name core.json) == *"rocket: Family"* ]]
	[[ $(found misspelt-key core.json) == *"A: 'Eventcode' is in the wrong letter case"* ]]
	mkdir -p x86/new
	echo 'GenuineIntel-6-(F0,v1,new,core' >x86/mapfile.csv
	echo '[{"EventName": "A", "EventCode": 1, "Counter": "0,7"}, {"EventName": "B", "EventCode": 2, "Counter": "8,9"},
		{"EventName": "C", "EventCode": 3, "Counter": "any"}]' >x86/new/events.json
	[[ $(found bad-value x86) == "mapfile.csv: new: no CPU can match the id"* ]]
	rm x86/mapfile.csv
	[[ $(found unschedulable x86/new/events.json --machine icelake) == *"B: it needs counter 8,9, but icelake has counters 0 to 7; correct its Counter" ]]
	[[ $(found bad-value x86/new/events.json --machine icelake | cut -d: -f2) == " C" ]]
}

@test "a note names every model whose uncore events were not checked" {
	mkdir -p x86/one x86/two
	printf '%s\n' GenuineIntel-6-E0,v1,one,core GenuineIntel-6-E1,v1,two,core >x86/mapfile.csv
	echo '[{"EventName": "UNC_A", "EventCode": 1, "Unit": "CHA"}]' | tee x86/one/a.json >x86/two/a.json
	run -0 pmustat catalog check x86
	[[ $output == *"note: one, two: only a machine has the exact fields"* ]]
}

@test "links outside formulas" {
	cat >mine.json <<-'END'
		[{"MetricName": "a", "MetricExpr": "cycles", "TopdownParent": "b", "NextGroups": "Nowhere"},
		 {"MetricName": "b", "MetricExpr": "cycles", "TopdownParent": "a"},
		 {"MetricName": "c", "MetricExpr": "cycles", "TopdownParent": "nobody"},
		 {"IdentityName": "sum", "Parts": ["a", "lost"], "Whole": 100},
		 {"ErratumName": "e", "Distorts": {"cycles": "cycles +"}}]
	END
	[[ $(found cycle mine.json | cut -d: -f2 | xargs) == "a b" ]]
	[[ $(found unknown-name mine.json | cut -d: -f3 | xargs) == "NextGroups TopdownParent Parts" ]]
	[[ $(found formula mine.json) == *"e: Distorts: the formula ends"* ]]
}

@test "a user's file is checked against any core, or the one named" {
	echo '[{"MetricName": "m", "MetricExpr": "LD_DEP_STALL / cycles * ipc"},
		{"EventName": "a53_alias", "EventCode": "0xC7"}]' >mine.json
	run -0 pmustat catalog check mine.json
	[[ $output == *"note: mine.json: no CPU is named"* ]]
	run -0 pmustat catalog check mine.json --machine cortex-a53
	run -1 pmustat catalog check mine.json --machine cortex-a53+neoverse-n1-r3p1
	[[ $output == *"no event or metric LD_DEP_STALL"* && $output == *"neoverse-n1 has no event with"* ]]
	echo '[{"MetricName": "m", "MetricExpr": "r23 / r11"}]' >raw.json
	run -0 pmustat catalog check raw.json --machine cortex-a55
	[[ $(found wrong-code raw.json --machine cortex-a73) == *"cortex-a73 has no event with the code 0x23"* ]]
}

@test "an error is not a finding, and a name stays text" {
	printf '[{"MetricName": "m\\u001b[2J x", "MetricExpr": "1"}]' >mine.json
	run -1 pmustat catalog check mine.json
	[[ $output == *'m\x1b[2J x'* ]]
	run -2 pmustat catalog check absent.json
	run -2 pmustat catalog check mine.json --machine nothing
	run -2 pmustat catalog check mine.json --format csv
	run -2 pmustat catalog check "$root/tests/catalogs/arm" --machine power10
	run -2 bash -c 'pmustat catalog check mine.json >/dev/full'
}

@test "in Linux 6.12 it finds what the manual says" {
	needs "${PMUSTAT_LINUX_SOURCE:-PMUSTAT_LINUX_SOURCE}"
	pmustat catalog check "$PMUSTAT_LINUX_SOURCE" --format json >found.json || (($? == 1))
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	diff <(jq -r '.findings | group_by(.rule)[] | "\(.[0].rule) \(length)"' found.json) \
		<(sed -n 's/^| `\([a-z-]*\)` | \([0-9]*\) |.*/\1 \2/p' "$root/docs/catalogues.md" | sort)
}

@test "a chain of metrics is refused from where it nests too deep" {
	jq -n '[range(1000) | {MetricName: "m\(.)", MetricExpr: (if . == 0 then "cycles" else "m\(. - 1) + 1" end)}]' >"$BATS_TEST_TMPDIR/chain.json"
	run -1 pmustat catalog check --format json "$BATS_TEST_TMPDIR/chain.json"
	jq -e '[.findings[].name[1:] | tonumber] | min == 257 and length == 743' <<<"$output"
}
