#!/usr/bin/env bats
# -M Bandwidth and -M Energy, on stand-in PMUs whose events are the kernel's clock.
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	pmustat stat -a -e cpu-clock true 2>/dev/null || skip 'needs the right to count whole CPUs'
}

# machine CAPTURE [MIDR]: a copy of it, with one CPU.
machine() {
	rm -rf fake
	cp -r "$machines/$1" fake
	[[ -z ${2-} ]] || echo "$2" >fake/sys/devices/system/cpu/cpu0/regs/identification/midr_el1
}

intel() {
	machine zen5-vm
	sed -i 's/AuthenticAMD/GenuineIntel/; s/^cpu family.*/cpu family\t: 6/; s/^model\t.*/model\t\t: 143/' fake/proc/cpuinfo
}

# box NAME EVENT...: each event counts one for each nanosecond. The clock ignores config1 and config2.
box() {
	local pmu=fake/sys/bus/event_source/devices/$1 event
	shift
	mkdir -p "$pmu"/{format,events}
	echo 1 >"$pmu/type" && echo 0 >"$pmu/cpumask"
	echo config1:0-7 >"$pmu/format/event" && echo config2:8-9 >"$pmu/format/rdwrmask"
	for event; do echo event=1 >"$pmu/events/$event"; done
}

# reads GROUP METRIC=VALUE...: each to within 3%.
reads() {
	local pair
	pmustat stat --sysroot fake -M "$1" --format json -o report.json -- sleep 0.4
	shift
	for pair; do near "$(field metrics "${pair%=*}" value <report.json)" "${pair#*=}" "$(jq -n "${pair#*=} * 0.03")"; done
}

@test "Intel's memory controllers add up, whichever names the kernel gives their events" {
	intel
	box uncore_imc_0 cas_count_read cas_count_write && box uncore_imc_1 cas_count_read cas_count_write
	box uncore_imc_free_running_0 read write
	reads Bandwidth memory_read_bandwidth=128 memory_write_bandwidth=128 memory_bandwidth=256
	[[ $(field metrics memory_bandwidth unit <report.json) == GB/s ]]
	intel && box uncore_imc_0 cas_count_{read,write}_sch{0,1}
	reads Bandwidth memory_bandwidth=256
	intel && box uncore_imc data_reads data_writes
	reads Bandwidth memory_bandwidth=128
	intel && box uncore_imc_free_running_0 data_read data_write
	reads Bandwidth memory_bandwidth=128
}

@test "AMD's and Grace's give the same metrics" {
	machine zen5-vm && box amd_umc_0 && box amd_umc_1 && box amd_umc_2
	reads Bandwidth memory_read_bandwidth=192 memory_bandwidth=384
	machine n2-r0p3 0x00000000410fd4f0 && box nvidia_scf_pmu_0 cmem_rd_data cmem_wr_total_bytes
	reads Bandwidth memory_read_bandwidth=32 memory_write_bandwidth=1 memory_bandwidth=33
}

@test "energy is in joules and watts, and what the machine lacks has no value" {
	machine zen5-vm && box power energy-pkg
	reads Energy package_power=0.2328
	near "$(field metrics package_energy value <report.json)" 0.095 0.01
	[[ $(field metrics memory_power trust <report.json) == unavailable ]]
}

@test "perf's joules and mebibytes give the same metrics" {
	printf '%s\n' ' Performance counter stats for "system wide":' '' '   150.00 Joules power/energy-pkg/' \
		'  2048.00 MiB uncore_imc/cas_count_read/' '  1024.00 MiB uncore_imc/cas_count_write/' '' \
		'   2.000000000 seconds time elapsed' >saved.txt
	pmustat report --format json saved.txt >report.json
	near "$(field metrics package_power value <report.json)" 75 0.001
	near "$(field metrics memory_bandwidth value <report.json)" 1.6106 0.001
}
