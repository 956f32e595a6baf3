#!/usr/bin/env bats
# Work that the kernel will not count must not pass for exact.
load stat

# A copy of a shell that runs in another group, which is all that the kernel looks at.
make_setgid_shell() {
	needs_root
	[[ $(</proc/sys/fs/suid_dumpable) != 1 ]] || skip "fs.suid_dumpable lets it be counted"
	cp "$BASH" guarded
	chgrp 65534 guarded
	chmod g+s guarded
	[[ $(./guarded -pc 'id -g') == 65534 ]] || skip "the set-group-ID bit has no effect here"
}

# Until the shell has used 0.3 s of user time, however busy the machine is.
# shellcheck disable=SC2016 # the inner shell expands it
busy='until read -ra s </proc/$$/stat; ((s[13] >= 30)); do for i in {1..2000}; do :; done; done'

@test "a set-group-ID command is suspect, in intervals and recordings too" {
	make_setgid_shell
	for mode in --repeat=1 --interval-print=1000; do
		PATH=/nonexistent:$PWD:$PATH run -0 pmustat stat "$mode" --format json --record a.rec \
			-e task-clock,faults guarded -c "$busy"
		[[ $(field events faults trust <<<"$output") == suspect ]]
		[[ $(field metrics cpus_utilized trust <<<"$output") == suspect ]]
		[[ $output == *'does not count a program that is set-user-ID, set-group-ID'* ]]
		[[ $(pmustat report --format json a.rec | field events faults trust) == suspect ]]
	done
}

@test "so is a command whose work is done by such a program" {
	make_setgid_shell
	# shellcheck disable=SC2016 # the inner shell expands it
	run -0 pmustat stat --format json -e faults sh -c './guarded -c "$1"; true' sh "$busy"
	[[ $(field events faults trust <<<"$output") == suspect ]]
	[[ $output == *'more CPU time than was counted'* ]]
}

@test "work that is left out on purpose, or counted with -a, stays exact" {
	make_setgid_shell
	for mode in --no-inherit --all-cpus; do
		# shellcheck disable=SC2016 # the inner shell expands it
		run -0 pmustat stat "$mode" --format json -e faults sh -c './guarded -c "$1"; true' sh "$busy"
		[[ $(field events faults trust <<<"$output") == exact ]]
	done
}
