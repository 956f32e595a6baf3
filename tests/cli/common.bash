# What every command-line test shares. PMUSTAT_BUILD names the build directory.
# shellcheck disable=SC2034 # the tests that load this file use the variables
bats_require_minimum_version 1.5.0

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath "${PMUSTAT_BUILD:-$root/build/native}")
machines=$root/tests/machines
reference=$root/../shared
export PATH=$build:$PATH
export XDG_DATA_HOME=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/data

# Skips a test that lacks a file or a program from outside the project. Under CI it fails.
needs() {
	[[ -e $1 ]] || command -v "$1" >/dev/null && return
	[[ -z ${CI-} ]] || { echo "CI needs $1" >&2; return 1; }
	skip "needs $1"
}

# field events|metrics NAME KEY [SCOPE]: one key of a whole-run row of the JSON on stdin.
field() {
	jq -r --arg name "$2" --arg key "$3" --arg scope "${4:-total}" \
		"first(.$1[] | select((.name | ascii_downcase) == (\$name | ascii_downcase)
			and .scope == \$scope and .time == null))[\$key]"
}

# near ACTUAL EXPECTED TOLERANCE
near() {
	jq -en --argjson a "${1:-null}" --argjson b "$2" --argjson t "$3" \
		'($a | type) == "number" and ($a - $b | fabs) <= $t' >/dev/null ||
		{ echo "'$1' is not within $3 of $2" >&2; return 1; }
}

# outcomes: those of the gates, in a comparison's JSON on standard input.
outcomes() {
	jq -r '[.gates[].outcome] | join(" ")'
}
