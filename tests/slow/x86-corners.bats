#!/usr/bin/env bats
# Where x86's drivers are particular: top-down fractions, hypervisors, registers and permissions.
# shellcheck disable=SC2154,SC2016 # result sets the variables; the guest's shell expands its own
load ../guest/common

setup_file() {
	local phases=$BATS_FILE_TMPDIR/phases.sh cpus
	# A fifth of the work with the back end at 85 of 255 slots, and the rest at 153.
	cat >"$phases" <<-'END'
		work() { i=0; while [ $i -lt $1 ]; do i=$((i + 1)); done; }
		slots=$(sed -n 's/^0 0x400 //p' /run/rates)
		share() { echo 0 $1 $((slots * $2 / 255)) >/proc/pmu_rates; }
		echo 0 0x104010d 0 >/proc/pmu_rates
		share 0x8000 102; share 0x8300 85; work 12000
		share 0x8000 34; share 0x8300 153; work 48000
	END
	for cpus in 1 2; do
		GUEST_CPUS=$cpus boot icelakex@$cpus --file "$phases" <<-'END'
			json='pmustat stat --topdown --format json --log-fd 1'
			step alone "$json -- sh phases.sh"
			step multiplexed "$json -e '{r1,r2,r3,r4}' -e '{r5,r6,r7,r8}' -e '{rc5,rc4,r3c,r13c,r1b1,r2b1,r4b1,r8b1}' -- sh phases.sh"
			taskset 1 sh -c 'while :; do :; done' &
			step crowded "$json -- taskset 1 sh phases.sh"
		END
	done
	boot skylakex <<-'END'
		step user su user -c '/files/pmustat stat --topdown --format json --log-fd 1 -- /files/counted-loop 20000000'
	END
	boot icelakex-vm <<-'END'
		step info pmustat info --format json
		step plan pmustat plan --topdown --format json
		step slots pmustat stat -e slots --format json --log-fd 1 true
	END
	GUEST_WATCHDOG=0 boot sapphirerapids@free <<-'END'
		step full pmustat stat -e '{cycles,cycles:u,r3c,rc4,rc5,rc4:u,rc5:u,rc4:k,rc5:k}' --format json --log-fd 1 true
	END
	boot sapphirerapids <<-'END'
		json='pmustat stat --format json --log-fd 1'
		step full "$json -e '{cycles,cycles:u,r3c,rc4,rc5,rc4:u,rc5:u,rc4:k,rc5:k}' true"
		step braces pmustat plan --topdown --td-level 1 -e '{slots,topdown-retiring}' --format json
		step spellings pmustat plan --topdown --td-level 1 -e cpu/event=0,umask=4/,r400 --format json
		step weak "$json -e '{cycles,topdown-retiring}:W' true"
		step pinned "$json -e topdown-retiring:D,topdown-be-bound:D true"
		step reference "$json -e '{ref-cycles:u,ref-cycles:k}' true"
		step offcore "$json -e '{LLC-loads,OFFCORE.LLC_LOADS:u,LLC-stores}' true"
		step held "pmustat stat -a -e slots:D -o /dev/null -- $json --topdown true"
	END
	boot zen3 <<-'END'
		step plan pmustat plan -a -M Bandwidth --format json
		step stat pmustat stat -M Bandwidth --format json --log-fd 1 sleep 1
	END
}

all_counted() {
	((status == 0))
	jq -e '.events != [] and all(.events[]; .status == "counted")' <<<"$output"
}

@test "top-down follows a change of phase beside a busy loop, and when multiplexed" {
	for step in icelakex@{1,2}:alone icelakex@2:{crowded,multiplexed}; do
		result "${step%:*}" "${step#*:}"
		near "$(field metrics backend_bound value <<<"$output")" 54.7 1
	done
	result icelakex@2 crowded
	[[ $(field metrics backend_bound trust <<<"$output") == exact ]]
}

@test "with no second CPU to read from, the shares of a much switched task are not exact" {
	for step in crowded multiplexed; do
		result icelakex@1 $step
		[[ $(field metrics backend_bound trust <<<"$output") != exact ]]
		field metrics backend_bound notes <<<"$output" | grep 'second CPU'
	done
}

@test "an ordinary user gets the shares that need no other thread, and the setting for the rest" {
	result skylakex user
	((status == 0))
	near "$(field metrics retiring value <<<"$output")" 40 1
	field metrics backend_bound notes <<<"$output" | grep 'perf_event_paranoid=0'
}

@test "a hypervisor that hides slots is named, and planned around" {
	result icelakex-vm info
	jq -e '.core_types[0].fixed_counters == 3' <<<"$output"
	result icelakex-vm plan
	jq -e '[.groups[].events[].config] | index("0x1a4") and (index("0x400") | not)' <<<"$output"
	result icelakex-vm slots
	field events slots notes <<<"$output" | grep hypervisor
}

@test "a group that needs every counter runs only with the watchdog off" {
	result sapphirerapids@free full
	all_counted
	result sapphirerapids full
	[[ $status == 125 && $stderr == *watchdog* ]]
}

@test "slots never makes a group of its own" {
	result sapphirerapids braces
	jq -e '.groups | length == 2' <<<"$output"
	result sapphirerapids spellings
	jq -e '.groups | length == 1' <<<"$output"
}

@test "what the driver can run is counted" {
	for step in weak pinned reference offcore; do
		result sapphirerapids $step
		all_counted
	done
}

@test "a process that holds the slots counter is blamed, and the watchdog is not" {
	result sapphirerapids held
	[[ $output == *'the process pmustat'* && $output != *watchdog* ]]
}

@test "a plan promises no share on a PMU whose counters it does not know" {
	result zen3 plan
	jq -e '[.groups[] | select(.pmu == "amd_df").expected_pct] | length > 0 and all(. == null)' <<<"$output"
	result zen3 stat
	jq -e '.metrics[] | select(.name == "memory_bandwidth") | .value > 0 and .trust == "estimated"' <<<"$output"
}
