load common

setup_file() {
	boot biglittle <<-'END'
		step info pmustat info --format json
		step self_test pmustat info --self-test --format json
		step user "su user -c 'pmustat info --format json'"
		step capture 'pmustat info --capture /tmp/c >/dev/null && pmustat info --sysroot /tmp/c --format json'
		step tracepoints 'pmustat list --names events sched: && ! grep tracefs /proc/mounts'
	END
	for board in armhf-a55 power10; do
		boot $board <<-'END'
			step info pmustat info --format json
			step self_test pmustat info --self-test --format json
		END
	done
}

holds() {
	jq -e "$1" <<<"$output"
}

@test "each board is identified, and root can count on it" {
	result biglittle info
	holds '[.core_types[].name] == ["cortex-a53", "cortex-a73"] and .counting.status == "ok"'
	result armhf-a55 info
	holds '.core_types[0].cpu_id == "0x411fd050" and .machine.kernel_bits == 32 and .counting.status == "ok"'
	result power10 info
	holds '.core_types[0].name == "power10" and .counting.status == "ok"'
}

@test "a user is told of Debian's paranoid level" {
	result biglittle user
	holds '.counting | (.cause | test("is 3")) and (.remedy | test("perf_event_paranoid=2"))'
}

@test "a capture has the board's core types" {
	result biglittle info
	live=$(jq -c .core_types <<<"$output")
	result biglittle capture
	holds ".core_types == $live"
}

@test "root gets tracepoints where tracefs is not mounted, and it stays so" {
	result biglittle tracepoints
	[[ $status == 0 && $output == *sched:sched_switch* ]]
}

# QEMU counts instructions and cycles, and nothing else.
@test "the self-test passes what QEMU counts, and nothing else" {
	for board in biglittle armhf-a55 power10; do
		result $board self_test
		holds 'all(.checks[]; (.result == "pass") == (.name == "instructions" or .name == "cycles"))'
		holds 'any(.checks[]; .name == "branch-misses" and .result == "fail")'
		[[ $status == 1 ]]
	done
	result biglittle self_test
	holds '[.checks[] | select(.name == "instructions").core_type] == ["cortex-a53", "cortex-a73"]'
}
