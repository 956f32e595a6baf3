#!/usr/bin/env bats
# A profile's formats, in the programs that read them.
load ../cli/common
load browser

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$root/tests/programs/three-functions.c" .
	gcc -O2 -g -pthread -o three three-functions.c
	pmustat profile -q -g -F 3000 -e cpu-clock --record stacks.jsonl -- ./three 8000
	pmustat report --format json stacks.jsonl >out.json
}

share() { field events cpu-clock share_pct "$1" <out.json; }

@test "go tool pprof and flamegraph.pl read what it writes" {
	needs go
	needs /usr/share/perl5/Devel/NYTProf/flamegraph.pl
	pmustat report --format pprof -o cpu.pprof stacks.jsonl
	HOME=$PWD go tool pprof -top -symbolize=none cpu.pprof >top
	near "$(awk '$NF == "half" { print $2 + 0 }' top)" "$(share half)" 0.02
	near "$(awk '$NF == "main" { print $5 + 0 }' top)" 100 3
	pmustat report --format folded stacks.jsonl | perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl >graph.svg
	near "$(sed -n 's/.*<title>half (.*, \([0-9.]*\)%.*/\1/p' graph.svg)" "$(share half)" 0.5
}

@test "the page has a flame graph that zooms, and the hot source lines" {
	needs "${CHROMIUM:-chromium}"
	pmustat report --format html stacks.jsonl >page.html
	run -1 grep -Ei '(src|href)=|url\(|@import|https?:' page.html
	run -0 in_browser page.html 900 '(() => {
		const box = [...document.querySelectorAll(".flame button")].find(each => each.textContent == "half");
		const share = () => 100 * box.offsetWidth / box.parentNode.offsetWidth, before = share();
		box.click();
		return { before, after: share(), source: document.body.innerText.includes("SPIN(5 * unit)") };
	})()'
	jq -e --argjson share "$(share half)" '(.before - $share | fabs) < 2 and .after > 99 and .source' <<<"$output"
}
