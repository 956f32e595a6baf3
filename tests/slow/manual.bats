#!/usr/bin/env bats
load ../cli/common
load ../cli/manual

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
