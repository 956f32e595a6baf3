#!/usr/bin/env bats
load common
load manual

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
