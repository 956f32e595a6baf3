#!/usr/bin/env bats
# Every group planned for the built-in metrics opens and runs on the real drivers.
# shellcheck disable=SC2154 # common.bash sets the variables

load common

boards=(power10 n2-r0p0 a55 armhf-a53)

setup_file() {
	for board in "${boards[@]}"; do
		# Long enough for each group to have its turn; POWER10 has the most.
		local turns=40000000
		[[ $board != power10 ]] || turns=150000000
		boot "$board" <<-END
			step plan pmustat plan -M all --format json
			step stat 'pmustat stat -M all --format json -- counted-loop $turns 2>&1'
		END
	done
}

@test "the kernel takes every planned group as it is, and runs it" {
	for board in "${boards[@]}"; do
		result "$board" plan
		local planned
		planned=$(jq '.groups | length' <<<"$output")
		((planned > 1))
		result "$board" stat
		((status == 0))
		jq -e --argjson planned "$planned" '[.events[] | select(.group != null)]
			| length > $planned and all(.status == "counted" and .running_ns > 0)
			and (map(.group) | max) < $planned' <<<"$output"
		jq -e '[.. | .notes? // empty | .[] | select(test("refus|holds|held|plann"))] == []' <<<"$output"
	done
}
