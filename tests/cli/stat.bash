# What the tests of `pmustat stat` share.
# shellcheck disable=SC2034 # the tests that load this file use the variables
# shellcheck source=common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

export PATH=$build/tests/programs:$PATH
export LC_ALL=C
writes=mem:0x10000000:w # known-work and many-threads write to this address

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	started=()
}

teardown() {
	for pid in "${started[@]}"; do
		{ kill -KILL "$pid" && wait "$pid"; } 2>/dev/null || true
	done
	[[ -z ${cgroup-} ]] || eventually rmdir "$cgroup"
	[[ -z ${public-} ]] || rm -rf "$public"
}

# Counting whole CPUs, and becoming another user, need root.
needs_root() {
	((EUID != 0)) || return 0
	[[ -z ${CI-} ]] || { echo "CI needs root" >&2; return 1; }
	skip "needs root"
}

# Retries a command for up to 30 s, so that no test depends on how busy the machine is.
eventually() {
	local deadline=$((SECONDS + 30))
	until "$@" 2>/dev/null; do
		((SECONDS < deadline)) || { echo "never became true: $*" >&2; return 1; }
		sleep 0.01
	done
}

# Starts a command with every signal at its default, and sets $pid. Teardown ends it.
spawn() {
	env --default-signal "$@" 3>&- &
	pid=$!
	started+=("$pid")
}

# Waits for a spawned command, and sets $status.
finish() {
	eventually has_ended "$1"
	status=0
	wait "$1" || status=$?
	for i in "${!started[@]}"; do
		[[ ${started[i]} != "$1" ]] || unset 'started[i]'
	done
}

has_ended() {
	! grep -q '^State:.[^Z]' "/proc/$1/status" 2>/dev/null
}

# start_threads ARGUMENTS...: starts many-threads, and sets $target once it is ready.
start_threads() {
	spawn many-threads "$@" >threads.out
	target=$pid
	eventually grep -q ready threads.out
}

# Makes a cgroup, and sets $cgroup to its folder and $cgroup_name. Teardown removes it.
make_cgroup() {
	local mount
	needs_root
	mount=$(findmnt -nrt cgroup -O perf_event -o TARGET || findmnt -nrt cgroup2 -o TARGET)
	cgroup_name=pmustat-$$${1-}
	mkdir "${mount%%$'\n'*}/$cgroup_name" || skip "cannot make a cgroup"
	cgroup=${mount%%$'\n'*}/$cgroup_name
}

# Runs a command where tracefs is mounted, without mounting it for anyone else.
with_tracefs() {
	if [[ -d /sys/kernel/tracing/events ]]; then
		"$@"
	else
		unshare --mount sh -c 'mount -t tracefs none /sys/kernel/tracing && exec "$@"' sh "$@"
	fi
}

# type_ctrl_c_at FILE SCRIPT: runs a bash script on a terminal, and types Ctrl-C once FILE exists.
type_ctrl_c_at() {
	printf '%s\n' "$2" >typed
	status=0
	{ eventually test -s "$1"; printf '\003'; eventually test -e over; } | {
		env --default-signal timeout 60 script -qec 'exec bash typed' /dev/null || echo $? >status
		touch over
	}
	[[ ! -e status ]] || status=$(<status)
	rm -f over status
}

# count_of EVENT FILE: the first column of an event's row in -x, output.
count_of() {
	awk -F, -v event="$1" '$3 == event || $3 == event ":u" || $3 == event "u" { print $1 }' "$2"
}
