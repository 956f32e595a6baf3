#!/usr/bin/env bats
# A measurement keeps its target, its origins and its runs' statuses as facts.
load common

header() {
	head -n 1 "$BATS_TEST_TMPDIR/run.jsonl" | jq -c "$1"
}

@test "a program named 'system wide' is a program" {
	cd "$BATS_TEST_TMPDIR"
	cp /bin/true 'system wide'
	PATH=$PWD:$PATH pmustat stat -e page-faults --record run.jsonl -- 'system wide'
	[ "$(header '[.target, .all_cpus]')" = '["system wide",null]' ]
	# Two ranks that counted the same CPUs would be refused.
	for rank in 0 1; do
		jq -c --argjson rank $rank 'if .format then .rank = $rank | .rank_count = 2 else . end' \
			run.jsonl >$rank.jsonl
	done
	pmustat report --merge 0.jsonl 1.jsonl
}

@test "a recording has the processes and threads, and each event's origin and encoding" {
	pmustat stat -e page-faults -p $$ -t $PPID --record "$BATS_TEST_TMPDIR/run.jsonl" -- true
	[ "$(header '[.processes, .threads]')" = "[[$$],[$PPID]]" ]
	[ "$(header '.setup.selection.events[0].origin')" = '"kernel"' ]
	# PERF_TYPE_SOFTWARE and PERF_COUNT_SW_PAGE_FAULTS
	[ "$(header '.setup.plan.slots[0].encoding | [.type, .config]')" = '[1,["0x2"]]' ]
}

@test "a run's last frame has its exit status" {
	run -7 pmustat stat -r 2 -e page-faults --record "$BATS_TEST_TMPDIR/run.jsonl" -- sh -c 'exit 7'
	[ "$(jq -sc 'map(select(.samples[0]?).exit_status)' "$BATS_TEST_TMPDIR/run.jsonl")" = '[7,7]' ]
}
