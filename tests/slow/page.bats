#!/usr/bin/env bats
load ../cli/common
load browser
load ../cli/counts

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}


@test "the page has the tree, its formulas, and nothing to fetch" {
	n2_counts 10 70 60 >in
	pmustat report --machine neoverse-n2-r0p3 --format html in >page.html
	grep 'backend_l2_miss_bound.*60.00.*bottleneck.*<dt>formula</dt>.*STALL_BACKEND_MEM' page.html
	run -1 grep -Ei '(src|href)=|url\(|@import|https?:' page.html
}

@test "a breakdown is drawn for each CPU" {
	printf 'CPU%s\n' 0,10,,cycles,9,100.00,, 1,40,,cycles,9,100.00,, >in
	pmustat report --format html in >page.html
	grep 'By CPU' page.html
	grep 'CPU0.*width:25.0%' page.html
}

@test "100,000 intervals make a small page that keeps a lone spike" {
	intervals 100000 77777 | pmustat report --format html - >page.html
	[ "$(wc -c <page.html)" -lt 200000 ]
	grep '<h3>ipc .*lowest 2, highest 9<' page.html
}

@test "on a phone, in the dark, names stay text and a chart answers the pointer" {
	needs "${CHROMIUM:-chromium}"
	name="<img/onerror=alert(1)></script>$(printf 'n%.0s' {1..90})"
	intervals 600 300 | sed "/,cycles,/{p;s|cycles|$name|}" >in
	pmustat report --format html in >page.html
	run -0 in_browser page.html 360 '(() => {
		const chart = document.querySelector("svg"), box = chart.getBoundingClientRect();
		chart.dispatchEvent(new PointerEvent("pointermove", { clientX: box.left + box.width * 0.497 }));
		return { images: document.images.length, named: document.body.innerText.includes("onerror=alert(1)"),
			overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
			red: +getComputedStyle(document.body).backgroundColor.match(/\d+/)[0],
			readout: document.querySelector(".readout").textContent };
	})()' --blink-settings=preferredColorScheme=0
	jq -e '.images == 0 and .named and .overflow == 0 and .red < 64
		and (.readout | test("^at 0.29. s: 3.75, from 2 to 9$"))' <<<"$output"
}

# Cycles rise from 1000 to 1500 and page faults fivefold, over three runs a side.
compare_page() {
	local run
	for run in -1 0 1; do
		counts $((1000 + run)) cycles 1000 instructions $((100 + run)) page-faults >>'<i>old'
		counts $((1500 + run)) cycles 1100 instructions $((500 + run)) page-faults >>new
	done
	pmustat compare --format html '<i>old' new >page.html
}

@test "a comparison draws each change, and points to one that is past the axis" {
	compare_page
	grep '>cycles</td>.*+50.0%.*<circle cx="75.0%".*significant' page.html
	grep '>page-faults</td>.*+400%.*<svg x="100%"' page.html | grep -v '<circle'
	grep '>cycles per instruction</td>.*+40.0%' page.html
	run -1 grep -Ei '<i>|(src|href)=|url\(|@import|https?:' page.html
}

@test "on a phone a comparison fits, and its rows share one axis" {
	needs "${CHROMIUM:-chromium}"
	compare_page
	run -0 in_browser page.html 360 '({
		zeros: new Set([...document.querySelector("table:has(.zero)").querySelectorAll(".zero")].map(line => line.getBoundingClientRect().x)).size,
		overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth })'
	jq -e '.zeros == 1 and .overflow == 0' <<<"$output"
}
