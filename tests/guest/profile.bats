#!/usr/bin/env bats
# The time breakdown where Debian refuses every event, and profiles by cycles on the real drivers.
# shellcheck disable=SC2154 # common.bash sets the variables

load common

setup_file() {
	boot n2-r0p3 <<-'END'
		for how in user sleep kernel; do
			step refused-$how su user -c "pmustat stat --format json -- sh -c 'spend-time $how 300 1 2 >/dev/null; exit 3'"
		done
		step refused-io su user -c 'sleep 0.3 | pmustat stat --format json -- cat'
		step refused-cpu-wait su user -c 'pmustat stat --format json -- spend-time user 300 4'
		step refused-lock su user -c 'pmustat stat --format json -- spend-time lock 400 4'
		sysctl -w kernel.perf_event_paranoid=2
		step cycles su user -c 'cd /tmp && pmustat profile -q -e cycles --record run three-functions 800 children && cat run'
		step stacks pmustat profile -g three-functions 50
	END
	boot biglittle <<-'END'
		step cycles 'pmustat profile -q -e cycles --record run sh -c "taskset -c 0 three-functions 400; taskset -c $(($(nproc) - 1)) three-functions 400" && cat run'
	END
}

@test "at perf_event_paranoid 3 an ordinary user still gets the cause, and the command's status" {
	for cause in user sleep kernel io cpu-wait lock; do
		result n2-r0p3 "refused-$cause"
		[[ $(jq -r '.diagnosis.cause, .notes[]' <<<"$stderr") == "$cause"$'\n'*perf_event_paranoid=2* ]]
	done
	result n2-r0p3 refused-user
	[ "$status" = 3 ]
}

@test "a board records cycles, and this machine names the functions and lines" {
	for board in n2-r0p3 biglittle; do
		result $board cycles >/dev/null
		echo "$output" >"$BATS_TEST_TMPDIR/run"
		for by in function line; do
			pmustat report --symbols "$root/build/arm64/tests/programs" --by $by --top 3 --format json "$BATS_TEST_TMPDIR/run" |
				jq -c '[.events[1:][] | [.scope, .share_pct]]' | tee "$BATS_TEST_TMPDIR/$by"
			jq -e '[., [50, 30, 20]] | transpose | all(.[0][1] - .[1] | fabs < 3)' "$BATS_TEST_TMPDIR/$by"
		done
		jq -e 'map(.[0]) == ["half", "third", "fifth"]' "$BATS_TEST_TMPDIR/function"
	done
}

@test "the static build says that it follows frame pointers" {
	result n2-r0p3 stacks
	[[ $status == 0 && $stderr == *"frame pointers only"* ]]
}
