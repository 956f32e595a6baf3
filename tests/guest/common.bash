# What every guest test shares. A boot costs seconds, so boot each board once, in setup_file:
#
#	setup_file() {
#		boot a53 <<-'END'
#			step info pmustat info --format json
#			step pinned 'taskset -c 0 pmustat stat true 2>&1'
#		END
#	}
#	@test "..." { result a53 info; [[ $status == 0 && $output == *cortex-a53* ]]; }
# shellcheck disable=SC2034 # the tests that load this file use the variables
# shellcheck source=../cli/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../cli/common.bash"

# The static build that a board runs.
board_build() {
	case $1 in
	armhf-*) echo "$root/build/armhf" ;;
	power*) echo "$root/build/ppc64le" ;;
	a[57]* | n2-* | biglittle | w400) echo "$root/build/arm64" ;;
	*) echo "$root/build/x86_64" ;;
	esac
}

# `step NAME COMMAND...` keeps a command's output and status. A lone argument is a shell command.
guest_prelude() {
	cat <<-'END'
		mkdir /tmp/results
		step() {
			kept=/tmp/results/$1
			shift
			[ $# -gt 1 ] || set -- sh -c "$1"
			"$@" >"$kept.out" 2>"$kept.err" </dev/null
			echo $? >"$kept.status"
		}
	END
}

# boot BOARD[@LABEL] [--file PATH]...: runs the script on stdin in a guest that has pmustat and the
# test programs on its PATH. A label tells two boots of one board apart.
boot() {
	local results=$BATS_FILE_TMPDIR/$1 board=${1%@*} static program script files=()
	shift
	static=$(board_build "$board")
	[[ -x $static/pmustat ]] || { echo "run: scripts/build ${static##*/} test-programs" >&2; return 1; }
	for program in "$static/pmustat" "$static"/tests/programs/*; do
		[[ ! -f $program || ! -x $program ]] || files+=(--file "$program")
	done
	script=$(guest_prelude; echo '{'; cat; echo '} >&2; tar -c -C /tmp/results .')
	mkdir -p "$results"
	GUEST_TIMEOUT=${GUEST_TIMEOUT:-300} \
		"$root/tests/guest/guest-run" "$board" "${files[@]}" "$@" -- "$script" >"$results.tar" 3>&-
	tar -xmf "$results.tar" -C "$results"
}

# result BOARD[@LABEL] NAME: sets $status, $output, $lines and $stderr, as `run --separate-stderr`.
result() {
	local kept=$BATS_FILE_TMPDIR/$1/$2
	[[ -f $kept.status ]] || { echo "$1 ran no step called $2" >&2; return 1; }
	status=$(<"$kept.status") output=$(<"$kept.out") stderr=$(<"$kept.err")
	mapfile -t lines <"$kept.out"
	printf '%s\n' "$1 $2 exited with $status" "$output" "$stderr" # shown if the test fails
}
