#!/usr/bin/env bats
load common

# A page's `sh` blocks, in order, as one script.
commands_of() {
	awk '/^```/ { inside = !inside && $0 == "```sh"; next } inside' "$1"
}

@test "the commands that the manual shows work" {
	needs mpirun
	needs perf
	export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
	export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
	local page pages=0
	for page in "$root/README.md" "$root"/docs/*.md; do
		cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")"
		commands_of "$page" >page.sh
		[[ -s page.sh ]] || continue
		ln -s "$root"/{README.md,data,examples,tests} .
		bash -e -x page.sh >log 2>&1 </dev/null || { echo "$page:"; tail -n 30 log; return 1; }
		pages=$((pages + 1))
	done
	((pages >= 8))
}

@test "the tutorial's reports of fixed counts are what the tool prints" {
	cd "$root"
	run -0 bash -ec "$(commands_of docs/tutorial.md | grep n2-counts)"
	grep -E '^ .*(_bound|retiring|speculation)' docs/tutorial.md >"$BATS_TEST_TMPDIR/shown"
	[ "$(grep -cFxf "$BATS_TEST_TMPDIR/shown" <<<"$output")" = 8 ]
}

@test "every link in the manual leads to a file" {
	local page link
	for page in "$root/README.md" "$root"/docs/*.md; do
		while read -r link; do
			[[ $link == http* || -e $(dirname "$page")/${link%%#*} ]] ||
				{ echo "$page links to $link"; return 1; }
		done < <(grep -oE '\]\([^) ]+\)' "$page" | sed 's/^..//; s/.$//')
	done
}
