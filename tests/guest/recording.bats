# Recordings made on real PMU drivers, and reported on this machine.
load common

setup_file() {
	local board
	for board in biglittle n2-r0p0; do
		boot $board <<-'END'
			step live 'pmustat stat --format json --record /tmp/results/run.jsonl \
				-e cycles,instructions -M all -- counted-loop 1000000 2>&1'
			step rerun 'pmustat stat --topdown --rerun -r 2 -M Cache,Branch \
				--record /tmp/results/rerun.jsonl -- counted-loop 1000 2>&1'
		END
	done
}

@test "a recording gives the live report on another machine" {
	local board
	for board in biglittle n2-r0p0; do
		result $board live
		pmustat report --format json "$BATS_FILE_TMPDIR/$board/run.jsonl" | diff - <(echo "$output")
		result $board rerun
		[[ $(pmustat report --topdown "$BATS_FILE_TMPDIR/$board/rerun.jsonl") == "$output" ]]
	done
}

@test "a recording is evaluated again for the cores that it names" {
	local board again
	for board in biglittle n2-r0p0; do
		result $board live
		again=$(pmustat report --format json -M ipc "$BATS_FILE_TMPDIR/$board/run.jsonl")
		near "$(field metrics ipc value <<<"$again")" "$(field metrics ipc value <<<"$output")" 1e-6
	done
}
