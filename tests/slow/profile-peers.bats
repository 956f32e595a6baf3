#!/usr/bin/env bats
# Profiles of real programs, against perf's.
# Runs alone.
load ../cli/common
# shellcheck disable=SC2034 # bats reads it: the fifth and sixth functions may be level
BATS_TEST_RETRIES=2

setup() {
	needs perf
	cd "$BATS_TEST_TMPDIR" || return
}

# Each tool's first five are among the other's first seven.
names_the_same() {
	pmustat profile -e cpu-clock:u -F 10000 --format json -o out.json -- "$@" >/dev/null
	jq -r '.events[] | select(.scope_kind == "function").scope | select(test("\\+0x") | not)' out.json | head -7 >ours
	perf record -q --no-buildid-cache -e cpu-clock:u -F 10000 -- "$@" >/dev/null
	perf report -q --stdio --sort symbol 2>/dev/null | awk '$3 && $3 !~ /^0x/ { sub(/\..*/, "", $3); print $3 }' | head -7 >perfs
	paste ours perfs
	[ "$(head -5 ours | grep -cFxf perfs) $(head -5 perfs | grep -cFxf ours)" = '5 5' ]
}

@test "Python" {
	names_the_same python3 -c 'import json; [json.loads(json.dumps({str(i): [i] * 9 for i in range(999)})) for _ in range(900)]'
}

@test "pmustat itself, importing Linux's catalogue" {
	needs "${PMUSTAT_LINUX_SOURCE:=$("$root/scripts/linux-source")}"
	names_the_same pmustat catalog import "$PMUSTAT_LINUX_SOURCE" -o linux.image
}
