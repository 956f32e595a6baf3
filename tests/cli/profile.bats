#!/usr/bin/env bats
# Profiles of a program whose three functions do 50, 30 and 20% of the work.
# Runs alone.
load common
# shellcheck disable=SC2034 # bats reads it: other work on the machine may spoil a run
BATS_TEST_RETRIES=1

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp "$root/tests/programs/three-functions.c" .
	gcc -O2 -g -pthread -o three three-functions.c
	pmustat profile -q -g -F 3000 -e cpu-clock --record stacks.jsonl -- ./three 8000
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{three,stacks.jsonl} .
	source=$BATS_FILE_TMPDIR/three-functions.c
}

teardown() {
	[[ -z ${target-} ]] || kill "$target" 2>/dev/null || true
}

profile() {
	pmustat profile --format json -o out.json "$@"
}

# share SCOPE [EVENT]
share() {
	jq --arg scope "$1" --arg event "${2-}" 'first(.events[] | select(.scope == $scope and (.name | startswith($event)))).share_pct' out.json
}

has_shares() {
	near "$(share "${1:-half}")" 50 3
	near "$(share "${2:-third}")" 30 3
	near "$(share "${3:-fifth}")" 20 3
}

changed() {
	pmustat compare --format json "$@" | jq -c '[.events[] | select(.scope_kind != "total").scope]'
}

line_of() {
	echo "three-functions.c:$(grep -n "void $1(" "$source" | cut -d: -f1)"
}

needs_kernel_events() {
	pmustat stat -e context-switches:k true 2>/dev/null || skip 'needs perf_event_paranoid 1, or root'
}

@test "the shares are right by function and by line, across threads and children" {
	for mode in threads children; do
		profile --record run.jsonl -- ./three 5000 $mode
		has_shares
		jq -e 'all(.events[]; .trust == "estimated" and .origin == "sampled" and .low <= .value and .value <= .high)' out.json
		pmustat report --format json run.jsonl | jq .events | diff - <(jq .events out.json)
		pmustat report --by line --format json run.jsonl >out.json
		has_shares "$(line_of half)" "$(line_of third)" "$(line_of fifth)"
		pmustat report --by thread --top 2 --format json run.jsonl >out.json
		jq -e '[.events[] | select(.scope_kind == "thread")] | all(.[]; (.scope | test("^three-")) and (.share_pct - 50 | fabs) < 10)' out.json
	done
	pmustat report --by file --format json run.jsonl >out.json
	near "$(share three-functions.c)" 100 3
	pmustat report --by object --format json run.jsonl >out.json
	near "$(share three)" 100 3
}

@test "the function that makes the page faults gets them" {
	profile -e page-faults -- ./three 3000 faults
	near "$(share touch_pages)" 100 5
}

@test "it follows a shell, exec, dlopen and a program that is deleted, and exits as the command did" {
	gcc -O2 -g -shared -fPIC -Dmain=run -o plugin.so "$source"
	echo '#include <dlfcn.h>
		int main(int argc, char **argv) { return ((int (*)(int, char **))dlsym(dlopen("./plugin.so", RTLD_NOW), "run"))(argc, argv); }' |
		gcc -x c -o host -
	run -5 profile -- sh -c 'env ./host 8000; rm plugin.so; exit 5'
	has_shares
	event=$(jq -r '.events[0].name' out.json)
	[ "$(field events "$event" object half <out.json)" = plugin.so ]
}

@test "it attaches to a process, and samples the whole machine" {
	./three 100000 threads &
	target=$!
	sleep 0.1
	profile -p $target --timeout 600
	has_shares
	pmustat stat -a -e cpu-clock true 2>/dev/null || return 0
	profile -a -- sleep 0.6
	near "$(share half)" 48 6
}

@test "a command that ends soon after -D keeps its names" {
	run -124 profile -D 30 -- timeout 0.08 ./three 100000
	near "$(share half)" 50 35
}

@test "code at an address that nothing maps is not the kernel's" {
	# Its frame pointer leads to a return address of 4096.
	echo '#include <stdlib.h>
		__attribute__((noinline)) static void spin(void) {
			((void *volatile *)__builtin_frame_address(0))[1] = (void *)4096;
			for (volatile long i = 0; i < 100000000; i++);
			exit(0);
		}
		int main(void) { spin(); }' | gcc -x c -O0 -o astray -
	[[ $(uname -m) == @(x86_64|aarch64) ]] || skip 'needs a known layout of frames'
	pmustat profile -g --format folded -o folded -- ./astray
	grep -E '^astray;spin [0-9]{2,}$' folded
}

@test "-C follows a task that execs or wakes on another CPU" {
	pmustat stat -a -e cpu-clock true 2>/dev/null && taskset -c 1 true || skip 'needs two CPUs, and to count them'
	echo '#include <sched.h>
		int main(void) {
			cpu_set_t set = { 0 };
			CPU_SET(0, &set);
			sched_setaffinity(0, sizeof(set), &set);
			for (volatile long i = 0; i < 100000000; i++);
		}' | gcc -x c -D_GNU_SOURCE -o mover -
	pmustat profile -C 0 -e cpu-clock --format folded -o folded -- taskset -c 0 taskset -c 1 ./mover
	grep -E '^mover;main [0-9]{2,}$' folded
}

@test "an ordinary user can profile" {
	[ "$EUID" = 0 ] && [ "$(</proc/sys/kernel/perf_event_paranoid)" = 2 ] || skip 'needs root, and perf_event_paranoid 2'
	public=$(mktemp -d /tmp/pmustat-test.XXXXXX)
	cp three "$build"/pmustat{,-symbols} "$public"
	chmod 755 "$public"
	as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups "$public/pmustat" profile)
	"${as_user[@]}" -g -F 3000 --format json -- "$public/three" 9000 2>out.json
	run -125 "${as_user[@]}" --waiting -- true
	rm -r "$public"
	has_shares
	[[ $output == *perf_event_paranoid=1* ]]
}

@test "stacks need no frame pointers, and no byte of the stack is kept" {
	pmustat report --format folded stacks.jsonl >folded.txt
	grep -E '^three;_start;.*main;work;half [0-9]+$' folded.txt
	near "$(awk '/;main;work;/ { whole += $NF } { all += $NF } END { print whole / all }' folded.txt)" 1 0.03
	secret=$(od -An -N12 -tx1 /dev/urandom | tr -d ' ')
	SECRET=$secret pmustat profile -q -g --record run.jsonl -- ./three 1000
	run -1 grep "$secret" run.jsonl
	[ "$(stat -c %s run.jsonl)" -lt 100000 ]
}

@test "--waiting weighs each place by how long it blocks" {
	needs_kernel_events
	profile --waiting -- ./three 20 blocks
	near "$(share nap)" 75 3
	near "$(field events blocked-time value doze <out.json)" 100 15
	sleep 5 &
	target=$!
	sleep 0.2
	run -0 pmustat profile --waiting -p $target --timeout 50
	[[ $output == *"already going on"* ]]
}

@test "--waiting -a counts no wait for a task that has ended" {
	pmustat stat -a -e cpu-clock true 2>/dev/null || skip 'needs to count the whole machine'
	cp /bin/true brief
	pmustat profile --waiting -a --format folded -o folded -- sh -c './brief; ./brief; ./brief; sleep 0.5'
	near "$(awk '/^brief;/ { us += $NF } END { print us + 0 }' folded)" 0 200000
}

@test "--simulate gives each function its exact count, and a failed gate names the one that grew" {
	needs valgrind
	profile --simulate -- ./three 10
	first=$(field events instructions value third <out.json)
	profile --simulate -- ./three 10 threads
	near "$(field events instructions value third <out.json)" $((2 * first)) 0
	run -1 pmustat compare --run --simulate --fail-if 'instructions > +1%' './three 10' './three 10 more'
	[[ $output == FAIL*"grew most in third"* ]]
}

@test "compare lists the functions that changed, and no other" {
	pmustat profile -q --record a.jsonl -- ./three 5000
	pmustat profile -q --record b.jsonl -- ./three 5000 more
	pmustat profile -q --record c.jsonl -- ./three 5000
	[ "$(changed a.jsonl b.jsonl)" = '["third"]' ]
	[ "$(changed a.jsonl c.jsonl)" = '[]' ]
	[ "$(changed --by line a.jsonl b.jsonl)" = "[\"$(line_of third)\"]" ]
}

@test "compare is not misled by a namesake, the program's name or a thread's id" {
	needs valgrind
	spin='static __attribute__((noinline)) void spin(long n) { for (volatile long i = 0; i < n; i++); }'
	echo "$spin void much(void) { spin(1000000); }" >much.c
	echo "$spin void much(void); int main(int argc, char **argv) { much(); if (argc > 1) spin(1); }" >little.c
	gcc -O1 -g -o one much.c little.c
	cp one two
	pmustat profile -q --simulate --record a.jsonl -- ./one
	pmustat profile -q --simulate --record b.jsonl -- ./one both
	pmustat profile -q --simulate --record c.jsonl -- ./two both
	[ "$(changed a.jsonl b.jsonl) $(changed b.jsonl c.jsonl)" = '[] []' ]
	sed '/"table":"threads"/s/"three",[0-9]*/"three",1/g' stacks.jsonl >other.jsonl
	[ "$(changed --by thread stacks.jsonl other.jsonl)" = '[]' ]
}

@test "an event that is named twice has only its own samples" {
	profile -F 1000 -e cpu-clock,cpu-clock -- ./three 2000
	jq -e '[.events[] | select(.scope_kind == "total") | .samples / .value] | length == 2 and all(. < 1.2)' out.json
}

@test "stripped code is grouped by function, and a debug file or --symbols names it" {
	mkdir symbols
	objcopy --only-keep-debug three symbols/any-name
	strip three
	profile --record run.jsonl -- ./three 8000
	mapfile -t rows < <(jq -r '.events[] | select(.scope_kind == "function" and (.name | test("clock|cycles"))).scope' out.json)
	[[ ${rows[0]} == three+0x* && $(jq -r '.notes[]' out.json) == *"no function name"*stripped* ]]
	has_shares "${rows[@]:0:3}"
	pmustat report --symbols symbols --format json run.jsonl >out.json
	has_shares
	objcopy --add-gnu-debuglink=symbols/any-name three
	cp symbols/any-name .
	profile -- ./three 8000
	has_shares
}

@test "a rebuilt program never lends its names, with or without a build id" {
	mkdir alone
	cp "$build/pmustat" alone
	for flag in -Wl,--build-id -Wl,--build-id=none; do
		gcc -O2 -g -pthread $flag -o three "$source"
		PATH=/nowhere alone/pmustat profile --record run.jsonl -- ./three 1000 2>log
		grep -q 'pmustat-symbols is not installed' log
		pmustat report run.jsonl | grep -q half
		gcc -O1 -g -pthread $flag -o three "$source"
		run -0 pmustat report run.jsonl
		[[ $output != *half* && $output == *rebuilt* ]]
	done
}

@test "a damaged program or recording never crashes it" {
	cp three sound
	size=$(stat -c %s three)
	RANDOM=1
	for _ in 1 2 3 4 5 6 7 8; do
		cp sound three
		for _ in {1..40}; do
			printf '%b' "\\x$(printf %x $((RANDOM % 256)))" |
				dd of=three bs=1 seek=$((size - 1 - RANDOM % 6000)) conv=notrunc status=none
		done
		pmustat profile -g --by line -- ./three 200 2>/dev/null
	done
	sed 's/"table":"stacks","rows":\[\[[0-9]*/&999/' stacks.jsonl >broken.jsonl
	run -2 pmustat report broken.jsonl
	[[ $output == *line*malformed* ]]
}

@test "C++ names, inlined functions and a JIT's map" {
	cat >names.cc <<-'END'
		#include <cstdio>
		#include <cstring>
		#include <sys/mman.h>
		#include <unistd.h>
		static inline __attribute__((always_inline)) void inner() { for (volatile long i = 0; i < 100000000; i = i + 1); }
		namespace space { template <class T> struct Box { __attribute__((noinline)) static void outer() { inner(); } }; }
		int main() {
			space::Box<int>::outer();
			void *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			char path[32];
			memcpy(code, (void *)space::Box<int>::outer, 256);
			__builtin___clear_cache((char *)code, (char *)code + 256);
			sprintf(path, "/tmp/perf-%d.map", getpid());
			fprintf(fopen(path, "w"), "%lx 100 made <at> run; time\n", (unsigned long)code);
			puts(path);
			((void (*)())code)();
		}
	END
	g++ -O2 -g -fno-stack-protector -o names names.cc
	map=$(pmustat profile --format folded -o folded -- ./names)
	rm "$map"
	grep -E '^names;space::Box<int>::outer;inner [0-9]{2,}$' folded
	grep -E '^names;made <at> run: time [0-9]{2,}$' folded
}

@test "the next step that stat prints runs as printed" {
	needs valgrind
	for wrapper in env "$build/tests/programs/deny-perf"; do
		$wrapper pmustat stat --format json -o out.json -- ./three 300
		run -0 "$wrapper" sh -c "$(jq -r .diagnosis.next out.json)"
		[[ $output == *"half has the largest share"* ]]
	done
}

@test "mistakes get their remedy" {
	run -125 pmustat profile
	[[ $output == *"nothing to profile"* ]]
	run -125 "$build/tests/programs/deny-perf" pmustat profile true
	[[ $output == *seccomp* ]]
	run -127 pmustat profile ./absent
	pmustat stat -q --record counts.jsonl true
	run -2 pmustat report --by line counts.jsonl
	[[ $output == *"no profile"* ]]
}
