#!/usr/bin/env bats
# Every x86 board: counts and top-down against the model's true rates, and groups against the driver.
# shellcheck disable=SC2154,SC2016 # result sets the variables; the guest's shell expands its own
load ../guest/common
load ../library/installed

large=(skylakex skylakex-nosmt icelakex icelakex-vm sapphirerapids sapphirerapids-vm graniterapids alderlake-p-only zen4 zen5)
hybrids=(alderlake meteorlake lunarlake arrowlake)
boards=("${large[@]}" "${hybrids[@]}" sierraforest zen3)

setup_file() {
	local programs board
	guest_board=zen3 build_for_guest "$root/tests/library/region-loop.c"
	for board in "${boards[@]}"; do
		boot "$board" "${programs[@]}" <<-'END'
			json='pmustat stat --format json --log-fd 1'
			loop='counted-loop 20000000'
			step counts "$json -e instructions:u,cycles:u,branches:u,branch-misses:u -- taskset 1 $loop"
			step topdown "$json --topdown --td-level 1 -- taskset 1 $loop"
			step both "$json --topdown -- sh -c 'taskset 1 $loop; taskset 2 $loop'"
			step user su user -c "/files/$json -- /files/$loop"
			step library taskset 1 region-loop instructions:u,cycles:u 100 100000
			step no-system-call taskset 1 region-loop instructions:k 10000 0
			step groups random-groups 7 640
		END
	done
}

# shares SCOPE FRONT_END BAD_SPECULATION BACK_END RETIRING, in 255ths. The model gives the events of
# Intel's small terms arbitrary rates, which move a share by up to 3 points.
shares() {
	local scope=$1 node
	shift
	for node in frontend_bound bad_speculation backend_bound retiring; do
		near "$(field metrics $node value "$scope" <<<"$output")" "$(jq -n "$1 / 2.55")" "$([[ $node == retiring ]] && echo 0.5 || echo 3)"
		shift
	done
}

@test "counts and their ratios are the true ones, beside the watchdog" {
	for board in "${boards[@]}"; do
		result "$board" counts
		near "$(field events instructions:u value <<<"$output")" 40000000 2000000
		near "$(field metrics ipc value <<<"$output")" "$([[ $board == sierraforest ]] && echo 0.625 || echo 1.25)" 0.02
		near "$(field metrics branch_miss_rate value <<<"$output")" 2 0.02
		[[ $(field metrics ipc trust <<<"$output") == exact ]]
	done
}

@test "level 1 is the true one, also where a hypervisor hides the fractions" {
	for board in "${large[@]}"; do
		result "$board" topdown
		shares total 51 17 85 102
	done
	result sierraforest topdown
	shares total 68 34 102 51
	result zen3 topdown
	jq -e '[.metrics[] | select(.name | endswith("_stalls")).value] | length == 3 and all(. > 0)' <<<"$output"
}

@test "a hybrid has a tree for each core type, and a total that weighs their slots" {
	for board in "${hybrids[@]}"; do
		result "$board" both
		local large_cores small_cores
		read -r large_cores small_cores < <(jq -r '[.metrics[] | select(.scope_kind == "core-type").scope] | unique | reverse | join(" ")' <<<"$output")
		shares "$large_cores" 51 17 85 102
		shares "$small_cores" 68 34 102 51
		# The small cores have twice the cycles, and on Alder Lake 5 slots in place of 6.
		if [[ $board == alderlake ]]; then shares total 61.6 27.6 95.6 70.1; else shares total 62.3 28.3 96.3 68; fi
	done
}

@test "an ordinary user gets the default report" {
	for board in "${boards[@]}"; do
		result "$board" user
		((status == 0))
		jq -e '.metrics[] | select(.name == "ipc" and .scope == "total") | .value > 0.6 and .value < 1.26' <<<"$output"
	done
}

@test "the library reads the true counts, with rdpmc where the cores are alike" {
	for board in "${large[@]}" zen3; do
		result "$board" library
		assert_row instructions:u 20000000 5 exact
		assert_row cycles:u 16000000 5 exact
	done
	result alderlake no-system-call
	read -r _ by_system_call _ <<<"$output"
	result zen4 no-system-call
	read -r _ by_rdpmc _ <<<"$output"
	((${by_rdpmc%.*} < ${by_system_call%.*}))
}

@test "of over 10,000 random groups, the planner passes none that fails and refuses under 0.1% that run" {
	local agreed cautious bold all_agreed=0 all_cautious=0
	for board in "${boards[@]}"; do
		result "$board" groups
		read -r agreed cautious bold <<<"${lines[-1]}"
		((status == 0 && bold == 0))
		all_agreed=$((all_agreed + agreed)) all_cautious=$((all_cautious + cautious))
	done
	((all_agreed > 10000 && all_cautious < 10))
}
