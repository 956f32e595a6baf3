/* Counts known work on the running kernel, with events that need no hardware PMU. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "count_fixture.h"
#include "source/perf_event/places.h"

enum {
	WRITES = 1000,
	THREADS = 40,
};

static volatile int watched[8];
static struct fixture fixture;

static void start(void)
{
	fixture_start(&fixture, &linux_kernel, NULL);
}

static void end(void)
{
	fixture_end(&fixture);
}

static const char *watch(int nth)
{
	return arena_printf(test_arena, "mem:%p/4:w:u", (void *)&watched[nth]);
}

static void write_watched(int times)
{
	for (int i = 0; i < times; i++)
		watched[0] = i;
}

static uint64_t first_count(void)
{
	fixture_read(&fixture);
	return fixture_sum(&fixture, 0, NULL).raw;
}

/* A child that does `work` once a byte arrives on `gate`, and exits. */
static pid_t hold_child(void (*work)(void), int *gate)
{
	int ends[2];
	pid_t child;
	char go;

	ck_assert_int_eq(pipe(ends), 0);
	child = fork();
	if (child == 0) {
		close(ends[1]);
		if (read(ends[0], &go, 1) == 1 && work)
			work();
		_exit(0);
	}
	close(ends[0]);
	*gate = ends[1];
	return child;
}

static void release_and_wait(pid_t child, int gate)
{
	ck_assert_int_eq(write(gate, "", 1), 1);
	close(gate);
	ck_assert_int_eq(waitpid(child, NULL, 0), child);
}

static void write_here_and_in_a_child(void)
{
	pid_t child = fork();

	write_watched(WRITES);
	if (child)
		waitpid(child, NULL, 0);
}

START_TEST(each_read_gives_what_happened_while_enabled_since_the_last)
{
	assert_ok(fixture_prepare(&fixture, watch(0)));
	assert_ok(fixture_open(&fixture, (struct counting_run){ 0 }));
	write_watched(5);
	assert_ok(counting_enable(fixture.count, test_diag));
	write_watched(WRITES);
	ck_assert_uint_eq(first_count(), WRITES);
	write_watched(7);
	assert_ok(counting_disable(fixture.count, test_diag));
	write_watched(11);
	ck_assert_uint_eq(first_count(), 7);
	ck_assert_uint_eq(fixture.frame.elapsed_ns, TIME_UNKNOWN);
}
END_TEST

START_TEST(children_count_unless_told_not_to)
{
	int gate;
	pid_t child = hold_child(write_here_and_in_a_child, &gate);

	fixture.options.target.no_inherit = _i;
	assert_ok(fixture_prepare(&fixture, watch(0)));
	assert_ok(fixture_open(&fixture, (struct counting_run){ .task = child }));
	assert_ok(counting_enable(fixture.count, test_diag));
	release_and_wait(child, gate);
	ck_assert_uint_eq(first_count(), _i ? WRITES : 2 * WRITES);
}
END_TEST

static void call_getppid_and_exec(void)
{
	for (int i = 0; i < WRITES; i++)
		syscall(SYS_getppid);
	execlp("true", "true", NULL);
}

START_TEST(a_workload_counts_from_its_exec_and_later_runs_reuse_its_site)
{
	assert_ok(fixture_prepare(&fixture,
				  "syscalls:sys_enter_getppid,syscalls:sys_enter_exit_group"));
	for (unsigned run = 0; run < 2; run++) {
		int gate;
		pid_t child = hold_child(call_getppid_and_exec, &gate);

		assert_ok(fixture_open(&fixture, (struct counting_run){ child, true, run }));
		assert_ok(counting_enable(fixture.count, test_diag));
		release_and_wait(child, gate);
		ck_assert_uint_eq(first_count(), 0);
		ck_assert_uint_eq(fixture_sum(&fixture, 1, NULL).raw, 1);
		ck_assert_uint_eq(fixture.frame.run, run);
	}
	ck_assert_uint_eq(fixture.measurement.sites.count, 1);
}
END_TEST

static void *write_when_released(void *barrier)
{
	pthread_barrier_wait(barrier);
	watched[0] = 1;
	return NULL;
}

START_TEST(a_thread_named_twice_counts_once_and_keeps_its_count_when_it_ends)
{
	struct target *target = &fixture.options.target;
	pthread_t threads[THREADS];
	pthread_barrier_t barrier;

	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, write_when_released, &barrier),
				 0);
	vector_push(test_arena, &target->processes, getpid());
	vector_push(test_arena, &target->processes, getpid());
	vector_push(test_arena, &target->threads, getpid());
	target->breakdown = SCOPE_THREAD;
	fixture_count(&fixture, watch(0));
	write_when_released(&barrier);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	ck_assert_uint_eq(first_count(), THREADS + 1);
	ck_assert_uint_eq(fixture.frame.notes.count, 0);
	ck_assert_uint_eq(
		fixture_sum(&fixture, 0, arena_printf(test_arena, "test_count_host-%d", getpid()))
			.raw,
		1);
}
END_TEST

static void *do_nothing(void *argument)
{
	return argument;
}

static void churn(void)
{
	pthread_t threads[16];

	alarm(60);
	for (;;) {
		for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
			if (pthread_create(&threads[i], NULL, do_nothing, NULL))
				_exit(1);
		for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
			pthread_join(threads[i], NULL);
	}
}

START_TEST(attaching_to_a_process_that_churns_threads_always_works)
{
	int gate;
	pid_t child = hold_child(churn, &gate);

	ck_assert_int_eq(write(gate, "", 1), 1);
	vector_push(test_arena, &fixture.options.target.processes, child);
	assert_ok(fixture_prepare(&fixture, "task-clock,cs,faults,migrations,minor-faults,"
					    "major-faults,alignment-faults,emulation-faults"));
	for (int i = 0; i < 100; i++) {
		assert_ok(fixture_open(&fixture, (struct counting_run){ 0 }));
		assert_ok(counting_enable(fixture.count, test_diag));
		fixture_read(&fixture);
		ck_assert_uint_ge(fixture.frame.length, 8);
		ck_assert(!text_holds(joined(&fixture.frame.notes), "could not be read"));
	}
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}
END_TEST

START_TEST(a_process_that_has_ended_is_named)
{
	int gate;
	pid_t child = hold_child(NULL, &gate);
	siginfo_t ending;

	close(gate);
	/* The first round leaves a zombie, which /proc still lists. */
	ck_assert_int_eq(waitid(P_PID, (id_t)child, &ending, WEXITED | (_i ? 0 : WNOWAIT)), 0);
	vector_push(test_arena, &fixture.options.target.processes, child);
	assert_ok(fixture_prepare(&fixture, "task-clock"));
	ck_assert_int_eq(fixture_open(&fixture, (struct counting_run){ 0 }), -ESRCH);
	assert_contains(test_diag->cause, arena_printf(test_arena, "or thread: %d", child));
}
END_TEST

START_TEST(a_breakpoint_too_many_is_explained)
{
	const char *events = watch(0);

	for (int i = 1; i < 20; i++)
		events = arena_printf(test_arena, "%s,%s", events, watch(i % 8));
	assert_ok(fixture_prepare(&fixture, events));
	ck_assert_int_eq(fixture_open(&fixture, (struct counting_run){ 0 }), -ENOSPC);
	assert_contains(test_diag->cause, "no breakpoint slot is left");
}
END_TEST

static const char *many_events(int count)
{
	const char *events = "cs";

	for (int i = 1; i < count; i++)
		events = arena_printf(test_arena, "%s,cs", events);
	return events;
}

START_TEST(a_low_soft_descriptor_limit_is_raised)
{
	ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 32, 512 }), 0);
	fixture_count(&fixture, many_events(100));
	fixture_read(&fixture);
	ck_assert_uint_eq(fixture.frame.length, 100);
}
END_TEST

START_TEST(a_low_hard_descriptor_limit_gives_the_number_needed)
{
	unsigned needed;

	ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 32, 64 }), 0);
	assert_ok(fixture_prepare(&fixture, many_events(100)));
	ck_assert_int_eq(fixture_open(&fixture, (struct counting_run){ 0 }), -EMFILE);
	ck_assert_int_eq(sscanf(test_diag->cause, "this needs %u file", &needed), 1);
	ck_assert(needed >= 103 && needed < 130);
	assert_contains(test_diag->remedy, arena_printf(test_arena, "ulimit -n %u", needed));
}
END_TEST

static int write_known_amount(void *unused)
{
	write_watched(WRITES);
	return unused != NULL;
}

START_TEST(every_cpu_has_its_own_row)
{
	int cpu = sched_getcpu();

	fixture.options.target = (struct target){ .all_cpus = true, .breakdown = SCOPE_CPU };
	fixture_count(&fixture, watch(0));
	ck_assert_int_eq(linux_kernel.run_on_cpu(NULL, cpu, write_known_amount, NULL), 0);
	ck_assert_uint_eq(first_count(), WRITES);
	ck_assert_uint_eq(fixture_sum(&fixture, 0, arena_printf(test_arena, "CPU%d", cpu)).raw,
			  WRITES);
	ck_assert_int_eq(fixture.measurement.sites.count, sysconf(_SC_NPROCESSORS_ONLN));
}
END_TEST

static const char *cgroup_folder(void)
{
	const char *root;

	assert_ok(cgroup_root(test_arena, platform_machine(fixture.options.platform), &root,
			      test_diag));
	return root;
}

static void write_in_cgroup(const char *path, int times)
{
	int gate;
	pid_t child = hold_child(write_here_and_in_a_child, &gate);
	FILE *members = fopen(arena_printf(test_arena, "%s/cgroup.procs", path), "w");

	ck_assert_ptr_nonnull(members);
	fprintf(members, "%d\n", child);
	ck_assert_int_eq(fclose(members), 0);
	release_and_wait(child, gate);
	if (times > 1)
		write_in_cgroup(path, times - 1);
}

START_TEST(a_pattern_finds_cgroups_and_marks_the_nested_one)
{
	const char *outer = arena_printf(test_arena, "pmustat-test-%d", getpid());
	const char *inner = arena_printf(test_arena, "%s/inner", outer);
	const char *outer_path = arena_printf(test_arena, "%s/%s", cgroup_folder(), outer);
	const char *inner_path = arena_printf(test_arena, "%s/inner", outer_path);

	ck_assert(mkdir(outer_path, 0755) == 0 && mkdir(inner_path, 0755) == 0);
	vector_push(test_arena, &fixture.options.target.cgroups,
		    arena_printf(test_arena, "^%s(/.*)?$", outer));
	fixture_count(&fixture, watch(0));
	write_in_cgroup(outer_path, 1);
	write_in_cgroup(inner_path, 2);
	write_watched(WRITES);
	fixture_read(&fixture);
	ck_assert(rmdir(inner_path) == 0 && rmdir(outer_path) == 0);

	ck_assert_int_eq(fixture.measurement.breakdown, SCOPE_CGROUP);
	ck_assert_uint_eq(fixture_sum(&fixture, 0, outer).raw, 6 * WRITES);
	ck_assert_uint_eq(fixture_sum(&fixture, 0, inner).raw, 4 * WRITES);
	vector_for_each(site, &fixture.measurement.sites)
		ck_assert_int_eq(site->nested, text_equal(site->cgroup, inner));
}
END_TEST

START_TEST(an_event_counts_only_in_its_own_cgroup)
{
	const char *name = arena_printf(test_arena, "pmustat-test-%d", getpid());
	const char *path = arena_printf(test_arena, "%s/%s", cgroup_folder(), name);

	ck_assert_int_eq(mkdir(path, 0755), 0);
	vector_push(test_arena, &fixture.request.cgroups, name);
	vector_push(test_arena, &fixture.request.cgroups, "");
	fixture.options.target.all_cpus = true;
	fixture_count(&fixture, arena_printf(test_arena, "%s,%s", watch(0), watch(0)));
	write_in_cgroup(path, 1);
	write_watched(WRITES);
	ck_assert_int_eq(rmdir(path), 0);
	ck_assert_uint_eq(first_count(), 2 * WRITES);
	ck_assert_uint_eq(fixture_sum(&fixture, 1, NULL).raw, 3 * WRITES);
}
END_TEST

START_TEST(a_missing_cgroup_is_named)
{
	static const char *const names[] = { "no/such/cgroup", "^no-such-cgroup.*", "../..", "(" };

	vector_push(test_arena, &fixture.options.target.cgroups, names[_i]);
	assert_ok(fixture_prepare(&fixture, "cs"));
	ck_assert_int_lt(fixture_open(&fixture, (struct counting_run){ 0 }), 0);
	assert_contains(test_diag->cause, names[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, start, end);
	if (host_allows(COUNTING_TASKS)) {
		tcase_add_test(tests, each_read_gives_what_happened_while_enabled_since_the_last);
		tcase_add_loop_test(tests, children_count_unless_told_not_to, 0, 2);
		tcase_add_test(tests,
			       a_thread_named_twice_counts_once_and_keeps_its_count_when_it_ends);
		tcase_add_test(tests, attaching_to_a_process_that_churns_threads_always_works);
		tcase_add_test(tests, a_breakpoint_too_many_is_explained);
		tcase_add_test(tests, a_low_soft_descriptor_limit_is_raised);
		tcase_add_test(tests, a_low_hard_descriptor_limit_gives_the_number_needed);
	}
	if (host_allows(COUNTING_EVERYTHING)) {
		tcase_add_test(tests,
			       a_workload_counts_from_its_exec_and_later_runs_reuse_its_site);
		tcase_add_loop_test(tests, a_process_that_has_ended_is_named, 0, 2);
		tcase_add_test(tests, every_cpu_has_its_own_row);
		tcase_add_test(tests, a_pattern_finds_cgroups_and_marks_the_nested_one);
		tcase_add_test(tests, an_event_counts_only_in_its_own_cgroup);
		tcase_add_loop_test(tests, a_missing_cgroup_is_named, 0, 4);
	}
}
