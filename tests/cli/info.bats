load common

setup() {
	copy=$BATS_TEST_TMPDIR/machine
	capture=$BATS_TEST_TMPDIR/capture
}

holds() {
	jq -e "$1" <<<"$output"
}

@test "an early N2 shows its revision, counters, slots and erratum" {
	run -0 pmustat info --sysroot "$machines/n2-r0p0" --format json
	holds '.core_types | length == 1 and (.[0] | .name == "neoverse-n2" and .revision == "r0p0"
		and .cpu_id == "0x410fd490" and .counters == 6 and .fixed_counters == 1 and .slots == 5
		and .errata[0].fixed_revision == "r0p3" and .import == null)'
	run -0 pmustat info --sysroot "$machines/n2-r0p0"
	[[ $output == *neoverse-n2*r0p0*STALL_SLOT* ]]
	run -0 pmustat info --machine neoverse-n2-r0p3 --format json
	holds '.core_types[0].errata == [] and .counting.status == "not-tried"'
}

@test "two core types behind one PMU are told apart" {
	run -0 pmustat info --sysroot "$machines/w400" --format json
	holds '[.core_types[] | [.name, .cpus, .pmu]] ==
		[["cortex-a53", "0-1", "armv8_pmuv3"], ["cortex-a73", "2", "armv8_pmuv3"]]'
}

@test "a 32-bit kernel's core is named by its id, not by its PMU" {
	run -0 pmustat info --sysroot "$machines/armhf-a55" --format json
	holds '.machine.kernel_bits == 32 and .core_types[0].name == "cortex-a55"'
}

@test "an unknown CPU is named, with the command that imports it" {
	cp -r "$machines/a53" "$copy"
	echo 0x00000000481fd010 >"$copy/sys/devices/system/cpu/cpu0/regs/identification/midr_el1"
	run -0 pmustat info --sysroot "$copy"
	[[ $output == *0x481fd010* ]]
	grep -q ' pmustat catalog import [^ ]* --name linux$' <<<"$output"
}

@test "the paranoid level that was found and the one needed are both given" {
	cp -r "$machines/a53" "$copy"
	for level in 3 4; do
		echo $level >"$copy/proc/sys/kernel/perf_event_paranoid"
		run -0 pmustat info --sysroot "$copy" --format json
		holds ".permissions.perf_event_paranoid == $level and (.counting.cause | test(\"is $level\"))
			and (.counting.remedy | test(\"perf_event_paranoid=2\"))"
	done
	echo 1 >"$copy/proc/sys/kernel/perf_event_paranoid"
	run -0 pmustat info --sysroot "$copy" --format json
	holds '.counting.cause == null'
}

@test "a virtual machine with no PMU gets no advice on permissions" {
	run -0 pmustat info --sysroot "$machines/zen5-vm" --format json
	holds '.counting | (.cause | test("virtual machine")) and (.remedy | test("paranoid") | not)'
}

@test "a seccomp filter is the cause here, and leaves other machines' reports alone" {
	run -0 "$build/tests/programs/deny-perf" pmustat info --format json
	holds '.counting.cause | test("seccomp")'
	for machine in --sysroot="$machines/a53" --machine=power10; do
		[[ $("$build/tests/programs/deny-perf" pmustat info "$machine") == "$(pmustat info "$machine")" ]]
	done
}

@test "a capture of this machine describes it as the machine itself does" {
	pmustat info --capture "$capture"
	cores='[(.machine | del(.source, .kernel)), .core_types, .permissions]'
	diff <(pmustat info --format json | jq "$cores") <(pmustat info --sysroot "$capture" --format json | jq "$cores")
	diff <(pmustat list -v pmus) <(pmustat list -v pmus --sysroot "$capture")
}

@test "a capture of a capture loses nothing that is read" {
	for machine in w400 biglittle armhf-a73 power10 zen5-vm; do
		pmustat info --sysroot "$machines/$machine" --capture "$capture/$machine"
		for command in info 'list -v events' 'list -v pmus'; do
			read -ra command <<<"$command"
			diff <(pmustat "${command[@]}" --sysroot "$machines/$machine" | grep -v '^  kernel  ') \
				<(pmustat "${command[@]}" --sysroot "$capture/$machine" | grep -v '^  kernel  ')
		done
	done
}

@test "a capture holds nothing that identifies the host" {
	cp -r "$machines/armhf-a53" "$copy"
	printf '%s\t: %s\n' Serial 00SECRET Hardware SECRET model 'SECRET board' >>"$copy/proc/cpuinfo"
	printf '%s\n' 'Type: 3931' 'Sequence Code: SECRET' 'LPAR Name: SECRET' >"$copy/proc/sysinfo"
	echo 6.1.0-SECRET >"$copy/proc/sys/kernel/osrelease"
	mkdir -p "$copy/sys/firmware/acpi/tables"
	for file in proc/sys/kernel/{hostname,version} proc/version sys/firmware/acpi/tables/NFIT; do
		echo SECRET >"$copy/$file"
	done
	pmustat info --sysroot "$copy" --capture "$capture"
	run -1 grep -r SECRET "$capture"
	[[ $(<"$capture/proc/sys/kernel/osrelease") == 6.1.0 && -e $capture/sys/firmware/acpi/tables/NFIT ]]
}

@test "a capture overwrites nothing" {
	mkdir "$capture"
	echo mine >"$capture/notes"
	run -2 pmustat info --capture "$capture"
	[[ $output == *"not empty"* && $(ls "$capture") == notes ]]
	run -2 pmustat info --capture "$capture/notes"
	run -2 pmustat info --capture /proc/capture
	[[ $output == *"cannot write to /proc/capture"* ]]
}

@test "a self-test that may not count skips every check, and says why" {
	run -0 "$build/tests/programs/deny-perf" pmustat info --self-test --format json
	holds '.passed == 0 and .failed == 0 and .skipped >= 6 and (.cause | test("seccomp"))'
}

@test "bad requests are errors" {
	run -2 pmustat info --sysroot "$BATS_TEST_TMPDIR/absent"
	[[ $output == *absent*"No such file"* ]]
	run -2 pmustat info --self-test --machine power10
	run -2 pmustat info --capture "$capture" --machine power10
	run -2 pmustat info power10
}
