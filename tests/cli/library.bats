#!/usr/bin/env bats
# libpmustat as a user gets it: installed, and found through pkg-config.
load common
load ../library/installed

setup_file() {
	install_library "$build" devel,runtime,man
	cd "$BATS_FILE_TMPDIR" || return
	compile gcc "$root/examples/first.c" first -std=c99 -Wextra -pedantic
	compile gcc "$root/examples/threads.c" threads -std=c99 -Wextra -pedantic
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

declared_functions() {
	grep -oE '\bpmustat_[a-z_]+\(' "$root/include/pmustat.h" | tr -d '(' | sort -u
}

@test "the first example measures its region, from C and C++, shared and static" {
	needs g++
	compile g++ "$root/examples/first.c" first-c++ -x c++ -std=c++11 -Wextra -pedantic
	compile gcc "$root/examples/first.c" first-static -static
	for program in first first-c++ first-static; do
		run --separate-stderr -0 "./$program"
		[[ ${lines[1]} =~ ^[0-9]+\.[0-9]+\ ms$ && -z $stderr ]]
	done
	[[ $(readelf -d first) == *'[libpmustat.so.0]'* ]]
}

@test "the manual shows the first example as it is" {
	diff "$root/examples/first.c" <(awk '/^```/ { if (inside) exit; inside = /^```c$/; next } inside' \
		"$root/docs/library.md")
}

@test "threads add up in nested regions, from C++ too" {
	needs g++
	compile g++ "$root/examples/threads.c" threads-c++ -x c++ -std=c++11 -Wextra -pedantic
	run --separate-stderr -0 ./threads-c++ page-faults
	# Each of the 4 threads fills 80,000 bytes of new stack.
	read -r _ _ faults trust < <(grep '^work/fill ' <<<"$output")
	near "$faults" $((4 * 80000 / $(getconf PAGESIZE))) 8
	[[ $trust == exact && $output == *work/sort* && -z $stderr ]]
}

@test "report and compare open a recording of regions" {
	run -0 ./threads task-clock,page-faults cpus_utilized a.rec
	read -r _ _ faults _ < <(grep '^work/fill *page-faults' <<<"$output")
	./threads task-clock,page-faults cpus_utilized b.rec

	run --separate-stderr -0 pmustat report --format json a.rec
	near "$(jq '.events[] | select(.scope == "work/fill" and (.name | startswith("page-faults")))
		| .value' <<<"$output")" "$faults" 0
	[[ $(field metrics cpus_utilized scope_kind work/sort <<<"$output") == region ]]
	near "$(field metrics cpus_utilized value work/sort <<<"$output")" 0.55 0.55

	run -0 pmustat compare a.rec b.rec
	[[ $output == *work/sort* ]]
}

@test "a region has its wall time, may cover the whole process, and shows the CPU time outside" {
	compile gcc "$root/tests/library/parallel-block.c" block -pthread
	read -r cpu wall threads outside < <(./block 0 own.jsonl)
	near "$cpu" 50 10
	near "$outside" 0.18 0.03
	jq -en "$wall > 0.15 and $threads == 1"
	read -r cpu wall threads outside < <(./block 2 whole.jsonl)
	near "$cpu" 200 30
	near "$outside" 0.03 0.015
	pmustat report --format json whole.jsonl | jq -e '.regions[0] | .name == "block" and .calls == 1 and .wall_time > 0.15'
	run -0 pmustat report own.jsonl
	[[ $output == *region*calls*threads*wall*task-clock*block*"in no region"* ]]
}

@test "regions that share a path have one row, with the calls of both" {
	cat >slash.c <<-'END'
		#include <pmustat.h>
		#include <stddef.h>
		int main(void)
		{
			struct pmustat_options options = { .size = sizeof(options), .events = "task-clock" };
			struct pmustat *handle;

			if (pmustat_open(&options, &handle, NULL))
				return 1;
			for (int i = 0; i < 5; i++) {
				pmustat_begin(handle, "solve/step");
				pmustat_end(handle, "solve/step");
			}
			pmustat_begin(handle, "solve");
			for (int i = 0; i < 2; i++) {
				pmustat_begin(handle, "step");
				pmustat_end(handle, "step");
			}
			pmustat_end(handle, "solve");
			return pmustat_record(handle, "slash.jsonl", NULL) != 0;
		}
	END
	compile gcc slash.c slash
	./slash
	run -0 pmustat report slash.jsonl
	[[ $output =~ solve/step\ +7\  ]]
}

@test "a program that cannot count still runs, and can say why" {
	run --separate-stderr -0 "$build/tests/programs/deny-perf" ./first
	[[ $output == $'hello\nnan ms' && -z $stderr ]]
	run --separate-stderr -0 "$build/tests/programs/deny-perf" ./threads
	[[ $output == 'sorted in 4 threads' && $stderr == *seccomp* ]]
}

@test "a decimal-comma locale changes neither formulas nor recordings, and stays the program's" {
	needs /usr/share/i18n/locales/de_DE
	mkdir locales
	localedef -i de_DE -f ISO-8859-1 locales/de_DE
	cat >quarter.json <<-'END'
		[{"MetricName": "quarter", "MetricExpr": "0.25 * faults / faults", "ScaleUnit": "1.5x"}]
	END
	sed -e '1i #include <locale.h>' -e 's/: NULL, NULL, 0 }/: NULL, "quarter.json", 0 }/' \
		-e 's/pmustat_diag_new(&diag);/setlocale(LC_ALL, ""); &/' "$root/examples/threads.c" >local.c
	compile gcc local.c local
	LOCPATH=$PWD/locales run --separate-stderr -0 env LC_ALL=de_DE ./local task-clock quarter de.rec
	[[ $output =~ work/fill\ +quarter\ +0,38\ x && -z $stderr ]]
	run --separate-stderr -0 pmustat report --format json de.rec
	near "$(field metrics quarter value work/fill <<<"$output")" 0.375 0
}

@test "ThreadSanitizer finds nothing while threads count, end, read and record" {
	needs "$build/tests/library/racing-regions"
	# GCC 12's ThreadSanitizer cannot start under the address randomisation of recent kernels.
	run --separate-stderr -0 setarch --addr-no-randomize "$build/tests/library/racing-regions"
	[[ $output == $'4000\n4000' && -z $stderr ]]
}

@test "both libraries export the header's functions and nothing else" {
	diff <(declared_functions) <(nm --extern-only --defined-only "$LD_LIBRARY_PATH/libpmustat.a" |
		awk 'NF == 3 { print $3 }' | sort)
	diff <(declared_functions) <(nm --dynamic --defined-only "$LD_LIBRARY_PATH/libpmustat.so" |
		awk '$2 != "A" { print $3 }' | sed 's/@@PMUSTAT_[0-9.]*$//;t;s/$/ has no version/' | sort)
}

@test "the library has no writable globals, and nothing to print or exit with" {
	run -0 objdump --syms "$LD_LIBRARY_PATH/libpmustat.a"
	[[ $output == *pmustat_begin* ]]
	run -1 grep -P ' O (\.t?bss|\.t?data(?!\.rel\.ro)|\*COM\*)' <<<"$output"
	run -0 nm --dynamic --undefined-only "$LD_LIBRARY_PATH/libpmustat.so"
	[[ $output == *pthread_getspecific* ]]
	run -1 grep -E ' (stdout|stderr|(__)?v?printf(_chk)?|puts|perror|v?(err|warn)x?|_?exit|abort|__assert_fail|setlocale)@' <<<"$output"
}

@test "every function has a manual page that describes it" {
	needs scdoc
	for name in $(declared_functions); do
		grep -qF "$name(" "$(find "$installed" -name "$name.3")"
	done
}

@test "the ABI is the committed one" {
	needs abidiff
	[[ $(getconf LONG_BIT) == 64 ]] || skip "the description is of a 64-bit build"
	"$root/tests/library/describe-abi" "$build" >now.abi
	abidiff --harmless "$root/tests/library/libpmustat.abi" now.abi

	# The description must be deep enough to show a change in the options.
	sed "/name='pmustat_options'/s/size-in-bits='320'/size-in-bits='256'/" now.abi >shrunk.abi
	run ! abidiff "$root/tests/library/libpmustat.abi" shrunk.abi
}
