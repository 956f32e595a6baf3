#!/usr/bin/env bats
# scripts/check-structure, on small trees that break each of its rules.
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p lib/base lib/eval cli/document
	echo 'int one(void)' >lib/base/a.c
	touch lib/base/a.h lib/eval/b.h
	echo '#include "base/a.h"' >lib/eval/b.c
}

@test "a folder may include an earlier one, but not a later one" {
	"$root/scripts/check-structure" .
	echo '#include "eval/b.h"' >>lib/base/a.c
	run -1 "$root/scripts/check-structure" .
	[[ $output == 'lib/base/a.c:2 includes lib/eval/b.h'* ]]
}

@test "a function or a struct may be defined once" {
	printf 'int one(void)\nstruct row {\n' >>lib/eval/b.c
	echo 'struct row {' >cli/document/c.h
	run -1 "$root/scripts/check-structure" .
	[[ $output == *'struct row is defined twice'*'one is defined twice' ]]
}
