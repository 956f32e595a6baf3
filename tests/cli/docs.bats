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

@test "the manual's reports of fixed counts are what the tool prints" {
	local page
	cd "$BATS_TEST_TMPDIR"
	ln -s "$root/examples" .
	for page in slow recordings; do
		bash -ec "$(commands_of "$root/docs/$page.md" | grep n2-counts)" >printed
		awk '/^```/ { inside = !inside && $0 == "```text"; next } inside' "$root/docs/$page.md" >shown
		[ -s shown ]
		run -1 grep -vFxf printed shown
	done
}

@test "the tutorial's steps come out as it says" {
	cd "$BATS_TEST_TMPDIR"
	ln -s "$root/examples" .
	[[ $(</sys/kernel/mm/transparent_hugepage/enabled) != *'[always]'* ]] || skip 'huge pages spare the faults'
	run -0 bash -ec "$(commands_of "$root/docs/tutorial.md")"
	output=$(tr -s '\n ' ' ' <<<"$output")
	[[ $output == *' 122,9'??' page-faults'*memset*'largest share of the page-faults'* ]]
	[[ $output == *'./frames-fixed is faster'*"FAIL 'elapsed > +20%'"*'exit status 1'* ]]
}

@test "every link in the manual leads to a file, and to its heading" {
	local page link file
	for page in "$root/README.md" "$root"/docs/*.md; do
		while read -r link; do
			file=$(dirname "$page")/${link%%#*}
			[[ $link == http* || -e $file ]] || { echo "$page links to $link"; return 1; }
			[[ $link != *.md#* ]] || sed -n 's/^#* //p' "$file" | tr 'A-Z ' 'a-z-' | tr -d ":?'" |
				grep -qx -- "${link#*#}" || { echo "$page links to $link"; return 1; }
		done < <(grep -oE '\]\([^) ]+\)' "$page" | sed 's/^..//; s/.$//')
	done
}
