load common

setup() {
	samples=$root/tests/catalogs
	stored=$XDG_DATA_HOME/pmustat
	cd "$BATS_TEST_TMPDIR" || return
}

events_in() {
	pmustat catalog list --format json | jq --arg name "$1" '.catalogs[] | select(.name == $name).events'
}

@test "a catalogue is imported, listed, replaced and removed" {
	run -0 pmustat catalog import "$samples/linux" --name mine
	[[ $output == "Imported 5 models, 11 events, 6 metrics into $stored/mine.catalog" ]]
	run -0 pmustat catalog import "$samples/arm/r0p3.json" --name mine
	[[ $(events_in mine) == 4 ]]
	run -0 pmustat catalog remove mine
	[[ -z $(ls -A "$stored") ]]
	run -2 pmustat catalog remove mine
	[[ $output == *"no imported catalogue is called 'mine'"* ]]
}

@test "a folder, a source tree and a tarball give the same image" {
	mkdir -p linux-9/tools/perf/pmu-events scratch
	cp -r "$samples/linux" linux-9/tools/perf/pmu-events/arch
	echo '{"not": "events"}' >linux-9/other.json
	tar czf 'linux:9; x.tar.gz' --force-local linux-9
	pmustat catalog import "$samples/linux" --output folder.catalog
	pmustat catalog import linux-9 --output tree.catalog
	TMPDIR=$PWD/scratch pmustat catalog import linux:9* --output tarball.catalog
	cmp folder.catalog tree.catalog
	cmp folder.catalog tarball.catalog
	[[ -z $(ls -A scratch) ]]
}

@test "a tarball that is cut short imports nothing" {
	tar czf whole.tar.gz -C "$samples" linux
	head -c 600 whole.tar.gz >cut.tar.gz
	run -2 pmustat catalog import cut.tar.gz --name cut
	[[ $output == *"cannot unpack cut.tar.gz"* ]]
	[[ ! -e $stored/cut.catalog ]]
}

@test "an import that is interrupted while it unpacks leaves nothing behind" {
	mkdir bin scratch
	tar czf whole.tar.gz -C "$samples" linux
	# shellcheck disable=SC2016 # this stand-in for tar takes Ctrl-C along with its parent
	printf '#!/bin/sh\nkill -INT $PPID $$\n' >bin/tar
	chmod +x bin/tar
	run -130 env --default-signal=INT PATH="$PWD/bin:$PATH" TMPDIR="$PWD/scratch" \
		pmustat catalog import whole.tar.gz --name cut
	[[ -z $(ls -A scratch) && ! -e $stored/cut.catalog ]]
}

@test "each thing left out is reported with its file and name" {
	cp -r "$samples/linux/x86" vendor
	echo '[{"EventName": "BAD.CODE", "EventCode": "zz"}]' >vendor/oldlake/more.json
	echo '[{"EventName": ' >vendor/anylake/cut.json
	echo 'GenuineIntel-6-F0,v1,nolake,core' >>vendor/mapfile.csv
	run -0 pmustat catalog import vendor --name vendor
	[[ $output == *"oldlake/more.json: BAD.CODE: EventCode 'zz' is not a number"* ]]
	[[ $output == *"anylake/cut.json: line 2"* ]]
	[[ $output == *"mapfile.csv: GenuineIntel-6-F0: there is no folder nolake"* ]]
	[[ $(events_in vendor) == 7 ]]
	[[ $(pmustat catalog import vendor --name vendor --format json | jq '.omissions | length') == 3 ]]
}

@test "Arm's repository is searched for its files, and no folder is passed over in silence" {
	mkdir -p repository/data/pmu/cpu/specifications/neoverse deep/1/2/3/4
	cp "$samples/arm/r0p3.json" repository/data/pmu/cpu/specifications/neoverse
	echo '{"0x41d49": {"name": "n2"}, "0x41d4f": {"name": "v2"}}' >repository/data/pmu/cpu/mapping.json
	run -0 pmustat catalog import repository --name arm
	[[ $output == *"mapping.json: it is in no format"*"1 thing was left out"* && $(events_in arm) == 4 ]]
	run -0 pmustat catalog check repository
	run -2 pmustat catalog check repository/data/pmu/cpu/mapping.json
	cp "$samples/arm/r0p3.json" deep/1/2/3/4
	run -2 pmustat catalog import deep --name deep
	[[ $output == *"1/2/3/4: it lies 4 folders down"* ]]
}

@test "perfmon's metrics over the TSC do not grow with the length of the run" {
	# Two CPUs are busy for 10 s at 3 GHz, where the TSC ticks at 2 GHz.
	printf '%s,1000,100.00,,\n' 60000000000,,cpu_core/CPU_CLK_UNHALTED.THREAD/ \
		40000000000,,cpu_core/CPU_CLK_UNHALTED.REF_TSC/ 10000000000,ns,duration_time |
		pmustat report - --catalog "$samples/perfmon" --machine GenuineIntel-6-E0 --format json \
			--literal system_tsc_freq=2e9 -M Info_CPUs_Utilized,frequency >report.json
	near "$(field metrics Info_CPUs_Utilized value <report.json)" 2 1e-9
	near "$(field metrics frequency value <report.json)" 3 1e-9
}

@test "products that share a built-in core each get their own model" {
	local model machine
	for model in lunarlake:BD:2 arrowlake:C6:3; do
		mkdir -p "x86/${model%%:*}"
		echo "GenuineIntel-6-${model: -4:2},v1,${model%%:*},core" >>x86/mapfile.csv
		jq -n --arg factor "${model: -1}" '[{MetricName: "m", MetricExpr: "cycles * \($factor)",
			Unit: "cpu_core"}]' >"x86/${model%%:*}/metrics.json"
	done
	for machine in lunarlake:200 arrowlake:300 GenuineIntel-6-C6-2:300; do
		[[ $(pmustat report - --catalog x86 --machine "${machine%:*}" -M m --format json \
			<<<'100,,cpu_core/cycles/,1000,100.00,,' | field metrics m value) == "${machine#*:}" ]]
	done
}

@test "a hyphen without its backslash is never read as a subtraction" {
	echo '[{"MetricName": "m", "MetricExpr": "branch-instructions:u / cycles"},
		{"MetricName": "n", "MetricExpr": "cycles-instructions"}]' >mine.json
	run -2 pmustat plan --catalog mine.json --machine neoverse-n1 -M m
	[[ $output == *"branch-instructions would be read as a subtraction"* ]]
	run -0 pmustat plan --catalog mine.json --machine neoverse-n1 -M n
	run -1 pmustat catalog check mine.json
	[[ $output == *"m: MetricExpr: branch-instructions would be"*"1 finding"* ]]
}

@test "a source with nothing usable leaves the old catalogue" {
	pmustat catalog import "$samples/linux" --name mine
	echo '{"name": "a package", "version": "1"}' >package.json
	run -2 pmustat catalog import package.json --name mine
	run -2 pmustat catalog import absent.json --name mine
	[[ $(events_in mine) == 11 ]]
}

@test "a name cannot leave the folder" {
	for name in ../up .hidden '' a/b built-in; do
		run -2 pmustat catalog import "$samples/linux" --name "$name"
		run -2 pmustat catalog remove "$name"
	done
	[[ ! -e $XDG_DATA_HOME ]]
}

@test "out of disk, the old catalogue stays whole" {
	pmustat catalog import "$samples/linux" --name mine
	run -2 prlimit --fsize=65536 pmustat catalog import "$root/data" --name mine
	[[ $output == *"nothing has changed"* ]]
	[[ $(events_in mine) == 11 && $(ls -A "$stored") == mine.catalog ]]
}

@test "killed or failing at any step of the write, the old catalogue stays whole" {
	needs strace
	pmustat catalog import "$samples/linux" --name mine
	for fault in unlinkat:signal=KILL write:signal=KILL fsync:signal=KILL renameat:signal=KILL \
		write:error=ENOSPC:when=1 fsync:error=EIO; do
		run ! strace -o /dev/null -e "inject=$fault" \
			pmustat catalog import "$samples/arm/r0p3.json" --name mine
		[[ $(events_in mine) == 11 ]]
	done
	pmustat catalog import "$samples/arm/r0p3.json" --name mine
	[[ $(events_in mine) == 4 && $(ls -A "$stored") == mine.catalog ]]
}

@test "a damaged catalogue is an error, and can be removed" {
	pmustat catalog import "$samples/linux" --name mine
	sed -i 's/event=0x1c0/event=0x1c1/' "$stored/mine.catalog"
	run -2 pmustat catalog list
	[[ $output == *"is damaged: the checksum of acme/rocket is wrong"* ]]
	: >"$stored/mine.catalog"
	run -2 pmustat catalog list
	run -0 pmustat catalog remove mine
}

@test "an event that changes one key of a standard event keeps the rest, its filter too" {
	mkdir -p x86/new
	echo 'GenuineIntel-6-6A,v1,new,core' >x86/mapfile.csv
	echo '[{"EventName": "MISSES", "EventCode": "0xb7", "UMask": "0x1", "Filter": "pc=1",
		"MSRIndex": "0x1a6", "MSRValue": "0x10001"}]' >x86/standard.json
	echo '[{"ArchStdEvent": "MISSES", "CounterMask": "2"}]' >x86/new/events.json
	run -0 pmustat list events MISSES --catalog x86 --machine GenuineIntel-6-6A-0 --format json
	[[ $(jq -r '.events[] | select(.name == "MISSES").code' <<<"$output") == event=0xb7,cmask=2,umask=0x1,pc=1,offcore_rsp=0x10001 ]]
}
