#!/usr/bin/env bats
# Refusals by the kernel, limits, locales and hostile names.
# shellcheck disable=SC2016,SC2154 # inner shells expand; stat.bash and bats set the variables
load stat

# Runs pmustat as a user with no privileges, from a folder that this user may read.
unprivileged() {
	setpriv --reuid=65534 --regid=65534 --clear-groups env -C / HOME=/ XDG_DATA_HOME=/nonexistent \
		"$public/pmustat" "$@"
}

needs_other_user() {
	needs_root
	[[ $(</proc/sys/kernel/perf_event_paranoid) == 2 ]] || skip "needs perf_event_paranoid 2"
	public=$(mktemp -d /tmp/pmustat.XXXXXX)
	chmod 755 "$public"
	cp "$build/pmustat" "$public"
}

# Prints the fields of an RFC 4180 file as JSON, a row on each line.
read_csv() {
	python3 -c 'import csv, json, sys
for row in csv.reader(open(sys.argv[1], newline="", encoding="utf-8"), strict=True):
	print(json.dumps(row))' "$1"
}

@test "an unprivileged user counts user space, is told once, and sees it on the event" {
	needs_other_user
	run -0 unprivileged stat -e task-clock,page-faults,minor-faults -- true
	[[ $output == *page-faults:u* && $output == *minor-faults:u* ]]
	[[ $(grep -c 'user mode' <<<"$output") == 1 ]]
}

@test "an unprivileged user is told what -a, :k and another's process need" {
	needs_other_user
	run -125 unprivileged stat -a -e cpu-clock -- true
	[[ $output == *perf_event_paranoid*2*sysctl* ]]
	run -125 unprivileged stat -e page-faults:k -- true
	[[ $output == *perf_event_paranoid* ]]
	run -125 unprivileged stat -e page-faults -p $$ -- true
	[[ $output == *$$* && $output != *sysctl* ]]
}

@test "counts that the kernel stopped at a privileged program are suspect" {
	needs_other_user
	cp "$(command -v counted-loop)" "$public/open"
	install -m 711 "$public/open" "$public/hidden"
	trust() { unprivileged stat -e task-clock --format json "$@" 2>&1 | field metrics cpus_utilized trust; }
	[[ $(trust -- "$public/open" 200000000) == exact ]]
	[[ $(trust -I 5 -- sh -c "$public/hidden 200000000; true") == suspect ]]
	[[ $(trust -i -- sh -c "$public/open 200000000; true") == exact ]]
	[[ $(trust -- sh -c "$public/open 600000000; $public/hidden 200000000; true") == suspect ]]
	[[ $(trust -D 10 -- sh -c "sleep 0.05; $public/hidden 400000000; true") == suspect ]]
	[[ $(trust -D 10 -- sh -c "sleep 0.05; $public/open 400000000; true") == exact ]]
	run -0 unprivileged stat -e task-clock -- "$public/hidden" 200000000
	[[ $output == *suspect* && $output == *set-user-ID* ]]
}

@test "under a seccomp filter the container is blamed, by stat and by info" {
	run -125 deny-perf pmustat stat -e task-clock -- touch ran
	[[ $output == *seccomp* && $output != *perf_event_paranoid* && ! -e ran ]]
	run deny-perf pmustat info
	[[ $output == *seccomp* ]]
}

@test "with no core PMU it says so once, gives no advice on permissions, and counts the rest" {
	! compgen -G '/sys/bus/event_source/devices/*/cpus' &&
		[[ ! -e /sys/bus/event_source/devices/cpu ]] || skip "this machine has a core PMU"
	needs_root
	run -0 pmustat stat -- true
	[[ $(grep -c 'hardware PMU' <<<"$output") == 1 && $output != *paranoid* && $output == *page-faults* ]]
	run -0 pmustat stat -M ipc,branch_mpki -e cycles -- true
	[[ $(grep -c 'hardware PMU' <<<"$output") == 1 && $output == *pmu=on* ]]
	[[ $output != *"virtual machine has"* || ${lines[-2]} == "  - "*PMU* ]]
	run -0 pmustat stat -I 1 -e cycles -- sleep 0.05
	[[ ${lines[1]} == *"<not supported>"*cycles && ${lines[2]} == Totals* ]]
	pmustat stat -e cycles,page-faults --format json -o report -- true
	jq -e '[.events[] | .status, .value > 0] == ["not-supported", false, "counted", true]' report
}

@test "a low soft descriptor limit is raised, and a low hard one gives the number needed" {
	events=$(printf 'faults,%.0s' {1..199})faults
	run -0 sh -c "ulimit -Sn 20; pmustat stat -e $events -x, -o report -- sh -c 'ulimit -Sn'"
	[[ $output == *20 && $(count_of faults report | grep -c '^[1-9]') == 200 ]]
	run -125 sh -c "ulimit -n 20; pmustat stat -e $events -- touch ran"
	[[ $output =~ [^0-9]2[0-9][0-9][^0-9] && $output == *ulimit* && ! -e ran ]]
}

@test "CSV and JSON are the same under a decimal-comma locale" {
	needs /usr/share/i18n/locales/de_DE
	localedef -f ISO-8859-1 -i de_DE ./de_DE
	german() { LOCPATH=$PWD LC_ALL=de_DE "$@"; }
	[[ $(german env printf %.1f 1) == 1,0 ]]
	german pmustat stat -x, -e task-clock -o report --record run.jsonl -- env printf %.1f 1 >log
	[[ $(<log) == 1,0 && $(tail -1 report) =~ ^[0-9]+\.[0-9]+,msec,task-clock ]]
	german pmustat stat -j -r 2 -e task-clock -o report -- true
	jq -e '."pcnt-running" == 100' report
	for format in -x\; -j --format=csv --format=json; do
		cmp <(german pmustat report "$format" run.jsonl) <(pmustat report "$format" run.jsonl)
	done
}

@test "an event name that holds the separator is quoted" {
	pmustat stat -x, -e software/config=2,config1=0/ -o report -- true
	read_csv report | tail -1 | jq -e '.[2] | startswith("software/config=2,config1=0/")'
}

@test "a hostile thread name stays one field, valid JSON, and off the terminal" {
	start_threads idle 1 $'a,"b\n\e[2J\xff'
	per_thread() { pmustat stat --per-thread -p "$target" -e task-clock -o report "$@" -- true; }
	per_thread -x,
	read_csv report | tail -1 | jq -e '(.[0] | startswith("a,\"b")) and .[2] == "msec"'
	per_thread -j
	iconv -f utf-8 -t utf-8 report | jq -e '.thread | startswith("a,\"b\n\u001b")'
	per_thread --format json
	iconv -f utf-8 -t utf-8 report | jq -e '.events[-1].scope | startswith("a,\"b\n\u001b")'
	per_thread
	run ! grep -q $'\e' report
	run -0 script -qec "NO_COLOR=1 pmustat stat --per-thread -p $target -e cs -x, true" /dev/null </dev/null
	[[ $output == *2J* && $output != *$'\e'* ]]
}

@test "a hostile cgroup name or command stays text" {
	run -0 pmustat stat -e task-clock -- true $'\e]0;title\a'
	[[ $output == *title* && $output != *$'\e'* ]]
	make_cgroup $';"\e'
	pmustat stat -a -e cpu-clock -G "$cgroup_name" -j -o report -- true
	[[ $(jq -r .cgroup report) == "$cgroup_name" ]]
}

@test "past a limit it refuses at once, in little memory" {
	refuses() {
		run -125 sh -c 'ulimit -v 65536; ulimit -t 1; exec pmustat stat "$@" -- true' sh "${@:2}"
		[[ ${output//,/} == *"$1"* ]]
	}
	refuses 65535 -C 0-99999999
	refuses 16384 -e "$(printf 'cs,%.0s' {1..16384})cs"
	refuses 1024 -e "$(printf 'x%.0s' {1..1025})"
	refuses 1024 -M "$(printf 'x%.0s' {1..1025})"
	refuses '{' -e "$(printf '{%.0s' {1..100000})"
}

@test "a group too large for one read is named as the cause" {
	(($(ulimit -Hn) > 2200)) || skip "needs 2,200 descriptors"
	run -125 pmustat stat -e "{$(printf 'cs,%.0s' {1..2099})cs}" -- touch ran
	[[ $output == *"split the group"* && ! -e ran ]]
}

@test "10,000 events all count" {
	(($(ulimit -Hn) > 10100)) || skip "needs 10,100 descriptors"
	pmustat stat -e "$(printf 'faults,%.0s' {1..9999})faults" -x, -o report -- true
	[[ $(count_of faults report | uniq -c) =~ ^\ *10000\ [1-9][0-9]*$ ]]
}
