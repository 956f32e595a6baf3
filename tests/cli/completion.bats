load common

# Types a line and a tab into a real shell, and prints the words that the line then has. The shell
# runs under a terminal that zsh provides.
complete_in() {
	needs zsh
	zsh -f "$BATS_TEST_DIRNAME/type-and-tab.zsh" "$1" "$root/completions" "$2" 3>&-
}

# completes TYPED EXPECTED: the last word, in both shells.
completes() {
	local shell words
	for shell in bash zsh; do
		words=$(complete_in $shell "$1")
		[[ ${words##* } == "$2" ]] || { echo "$shell: '$1' became '$words'" >&2; return 1; }
	done
}

setup() {
	needs zsh
	cd "$BATS_TEST_TMPDIR" || return
}

@test "commands and options" {
	completes 'pmustat inf' info
	completes 'pmustat info --self' --self-test
	completes 'pmustat catalog import linux --na' --name
	completes 'pmustat list mach' machines
	completes 'pmustat list --format=mark' --format=markdown
}

@test "this machine's events and metrics, also after a comma" {
	completes 'pmustat stat -e task-cl' task-clock
	completes 'pmustat stat -e task-clock:u,context-sw' task-clock:u,context-switches
	completes 'pmustat stat --metrics=ipc,cpus_ut' --metrics=ipc,cpus_utilized
}

@test "the names of the machine that the line describes, in any letter case" {
	completes 'pmustat plan --machine cortex-a55 -e stall_backend_ilock_a' STALL_BACKEND_ILOCK_AGU
	completes 'pmustat plan --machine=power10 -M CPI_STALL_R' CPI_STALL_RATIO
	completes 'pmustat plan --machine neoverse-n2-r0p3 -M CPI_STALL_R' CPI_STALL_R
	completes 'pmustat info --machine a53+cobalt-1' a53+cobalt-100
	completes 'pmustat info --machine cortex-a73' cortex-a73
	completes 'pmustat list --machine power10 metrics issue_stall_c' ISSUE_STALL_CPI
}

@test "a tracepoint, across its colon" {
	cp -r "$machines/a53" board
	mkdir -p board/sys/kernel/tracing/events/sched/sched_switch
	completes 'pmustat plan --sysroot board -e sched:sched_s' sched:sched_switch
}

@test "the workload and its files" {
	touch some-input
	completes 'pmustat stat -- sha512s' sha512sum
	completes 'pmustat stat -- sha512sum some-' some-input
}
