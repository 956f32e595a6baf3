/* The public API, on the running kernel. A breakpoint makes the counts exact. */
#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <pmustat.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

enum {
	THREADS = 8
};

static volatile int watched;
static struct pmustat *handle;
static struct pmustat_results *results;

static void end(void)
{
	pmustat_results_free(results);
	pmustat_close(handle);
}

static int open_events(const char *events)
{
	return pmustat_open(&(struct pmustat_options){ sizeof(struct pmustat_options), events },
			    &handle, test_diag);
}

static void count_writes(void)
{
	assert_ok(open_events(arena_printf(test_arena, "mem:%p/4:w:u", (void *)&watched)));
}

static void write_watched(int times)
{
	for (int i = 0; i < times; i++)
		watched = i;
}

static void write_in(const char *region, int times)
{
	pmustat_begin(handle, region);
	write_watched(times);
	pmustat_end(handle, region);
}

static void read_results(void)
{
	pmustat_results_free(results);
	assert_ok(pmustat_read(handle, &results, test_diag));
}

static const struct pmustat_row *first_row(const char *region)
{
	return pmustat_results_find(results, region,
				    pmustat_row_name(pmustat_results_row(results, 0)));
}

static void assert_region(const char *region, double writes, uint64_t calls)
{
	ck_assert_double_eq(pmustat_row_value(first_row(region)), writes);
	ck_assert_uint_eq(pmustat_row_calls(first_row(region)), calls);
	ck_assert_int_eq(pmustat_row_trust(first_row(region)), PMUSTAT_EXACT);
	ck_assert_str_eq(pmustat_row_region(first_row(region)), region);
}

static const char *all_notes(void)
{
	const char *text = "", *note;

	for (size_t i = 0; (note = pmustat_results_note(results, i)); i++)
		text = arena_printf(test_arena, "%s%s\n", text, note);
	return text;
}

START_TEST(a_region_holds_its_inner_ones_and_the_total_counts_them_once)
{
	count_writes();
	write_watched(1000);
	for (int i = 0; i < 3; i++) {
		assert_ok(pmustat_begin(handle, "solve"));
		write_watched(1);
		write_in("step", 10);
		write_in("Step", 100);
		assert_ok(pmustat_end(handle, "solve"));
	}
	write_in("step", 7);
	read_results();
	assert_region("solve", 333, 3);
	assert_region("solve/step", 30, 3);
	assert_region("solve/Step", 300, 3);
	assert_region("step", 7, 1);
	assert_region("", 340, 4);
	ck_assert_ptr_null(first_row("never"));
}
END_TEST

START_TEST(a_name_with_a_slash_shares_the_row_of_its_path)
{
	count_writes();
	write_in("solve/step", 1);
	write_in("solve/step", 1);
	pmustat_begin(handle, "solve");
	write_in("step", 10);
	pmustat_end(handle, "solve");
	read_results();
	assert_region("solve/step", 12, 3);
	assert_region("", 12, 3);
}
END_TEST

START_TEST(a_name_is_copied_and_results_outlive_the_handle)
{
	char name[] = "a";

	count_writes();
	write_in(name, 1);
	name[0] = 'b';
	write_in(name, 2);
	read_results();
	pmustat_close(handle);
	handle = NULL;
	assert_region("a", 1, 1);
	assert_region("b", 2, 1);
}
END_TEST

START_TEST(an_open_region_is_noted_and_its_inner_ones_make_the_total)
{
	count_writes();
	assert_ok(pmustat_begin(handle, "main"));
	write_in("step", 5);
	read_results();
	assert_region("main/step", 5, 1);
	assert_region("", 5, 1);
	assert_contains(all_notes(), "1 region had begun but not ended");
	write_watched(2);
	assert_ok(pmustat_end(handle, "main"));
	read_results();
	assert_region("", 7, 1);
	ck_assert_str_eq(all_notes(), "");
}
END_TEST

static void *write_ten_times(void *unused)
{
	write_in("work", 10);
	return unused;
}

static void run_threads(int count, void *(*work)(void *))
{
	pthread_t threads[THREADS];

	for (int i = 0; i < count; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, work, NULL), 0);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static int open_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

/* A read closes the counters of ended threads. Each has one, and the last wave may not be gone yet.
 */
static void assert_few_descriptors_since(int before)
{
	ck_assert_int_le(open_descriptors(), before + THREADS + 1);
}

START_TEST(threads_that_have_ended_keep_their_counts_but_not_their_descriptors)
{
	int before = open_descriptors();

	count_writes();
	for (int wave = 0; wave < 40; wave++)
		run_threads(THREADS, write_ten_times);
	read_results();
	assert_region("work", 40 * THREADS * 10, 40 * THREADS);
	assert_few_descriptors_since(before);
	pmustat_close(handle);
	handle = NULL;
	ck_assert_int_eq(open_descriptors(), before);
}
END_TEST

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static pthread_t writers[800];
static atomic_bool has_enough_writers;
static size_t writer_count;

static void *write_behind_gate(void *unused)
{

	pthread_rwlock_rdlock(&gate);
	write_watched(1);
	pthread_rwlock_unlock(&gate);
	return unused;
}

static void *start_writers(void *unused)
{
	while (!has_enough_writers && writer_count < ARRAY_SIZE(writers) &&
	       !pthread_create(&writers[writer_count], NULL, write_behind_gate, NULL)) {
		writer_count++;
		usleep(1000);
	}
	return unused;
}

START_TEST(a_process_that_starts_threads_during_the_open_is_counted_whole_or_is_suspect)
{
	const struct pmustat_options options = {
		.size = sizeof(options),
		.events = arena_printf(test_arena, "mem:%p/4:w:u", (void *)&watched),
		.flags = PMUSTAT_WHOLE_PROCESS,
	};
	pthread_t starter;

	pthread_rwlock_wrlock(&gate);
	ck_assert_int_eq(pthread_create(&starter, NULL, start_writers, NULL), 0);
	usleep(20000);
	assert_ok(pmustat_open(&options, &handle, test_diag));
	has_enough_writers = true;
	pthread_join(starter, NULL);
	pmustat_begin(handle, "all");
	pthread_rwlock_unlock(&gate);
	for (size_t i = 0; i < writer_count; i++)
		pthread_join(writers[i], NULL);
	pmustat_end(handle, "all");
	read_results();
	if (*all_notes()) {
		assert_contains(all_notes(), "starts tasks faster");
		ck_assert_int_eq(pmustat_row_trust(first_row("all")), PMUSTAT_SUSPECT);
	} else {
		assert_region("all", (double)writer_count, 1);
	}
}
END_TEST

static pthread_barrier_t barrier;

static void *write_and_wait(void *unused)
{
	write_ten_times(unused);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return unused;
}

START_TEST(threads_past_half_the_descriptors_lower_the_trust_and_leave_the_rest_free)
{
	pthread_t threads[99];
	struct rlimit limit;
	int before = open_descriptors();

	getrlimit(RLIMIT_NOFILE, &limit);
	ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 80, limit.rlim_max }), 0);
	count_writes();
	pthread_barrier_init(&barrier, NULL, ARRAY_SIZE(threads) + 1);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, write_and_wait, NULL), 0);
	pthread_barrier_wait(&barrier);
	ck_assert_int_eq(open_descriptors(), before + 40);
	pthread_barrier_wait(&barrier);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	read_results();
	ck_assert_double_eq_tol(pmustat_row_value(first_row("work")), 990, 1);
	ck_assert_int_eq(pmustat_row_trust(first_row("work")), PMUSTAT_ESTIMATED);
	assert_contains(all_notes(), "a thread could not count: each takes 1 file descriptor,");
}
END_TEST

START_TEST(a_thread_whose_counters_do_not_open_is_no_count_of_zero)
{
	struct rlimit limit;
	int lowest_free;

	count_writes();
	lowest_free = dup(0);
	close(lowest_free);
	getrlimit(RLIMIT_NOFILE, &limit);
	ck_assert_int_eq(
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ (rlim_t)lowest_free, limit.rlim_max }),
		0);
	run_threads(1, write_ten_times);
	setrlimit(RLIMIT_NOFILE, &limit);
	read_results();
	ck_assert_int_eq(pmustat_row_trust(first_row("work")), PMUSTAT_UNAVAILABLE);
	assert_contains(all_notes(), "a thread could not count: this needs");
}
END_TEST

static void *leave_a_region_open(void *unused)
{
	pmustat_begin(handle, "main");
	return write_ten_times(unused);
}

START_TEST(threads_that_end_inside_a_region_are_noted_and_give_their_descriptors_back)
{
	int before = open_descriptors();

	count_writes();
	for (int wave = 0; wave < 40; wave++)
		run_threads(THREADS, leave_a_region_open);
	read_results();
	assert_region("main/work", 40 * THREADS * 10, 40 * THREADS);
	assert_contains(all_notes(), "320 regions had begun but not ended");
	assert_few_descriptors_since(before);
}
END_TEST

static void *keep_errno(void *kept)
{
	errno = EDOM;
	write_in("first", 1);
	write_in("first", 1);
	*(bool *)kept = errno == EDOM;
	return NULL;
}

START_TEST(a_region_leaves_errno_alone)
{
	pthread_t thread;
	bool kept = false;

	count_writes();
	/* The second thread's first call finds out by an error that the first has ended. */
	for (int i = 0; i < 20; i++) {
		ck_assert_int_eq(pthread_create(&thread, NULL, keep_errno, &kept), 0);
		pthread_join(thread, NULL);
		ck_assert(kept);
	}
}
END_TEST

START_TEST(regions_up_to_the_limit_each_have_their_own_count)
{
	char name[16];

	count_writes();
	for (int i = 0; i <= 65536; i++) {
		snprintf(name, sizeof(name), "r%d", i);
		if (pmustat_begin(handle, name) != (i < 65536 ? 0 : -E2BIG))
			ck_abort_msg("%s began wrongly", name);
		write_watched(i % 1000 ? 0 : i / 1000);
		pmustat_end(handle, name);
	}
	write_in("r0", 9);
	read_results();
	assert_region("r0", 9, 2);
	assert_region("r65000", 65, 1);
	assert_region("r65535", 0, 1);
	assert_region("", 9 + 65 * 66 / 2.0, 65537);
	assert_contains(all_notes(), "65,536 different paths");
}
END_TEST

START_TEST(misuse_is_refused_and_noted_and_spoils_no_other_region)
{
	char *too_long = memset(arena_alloc(test_arena, 1026, 1), 'x', 1025);
	const char *const bad_names[] = { NULL, "", too_long };

	count_writes();
	assert_ok(pmustat_begin(handle, "outer"));
	ck_assert_int_eq(pmustat_end(handle, "other"), -EINVAL);
	for (size_t i = 0; i < ARRAY_SIZE(bad_names); i++) {
		ck_assert_int_eq(pmustat_begin(handle, bad_names[i]), -EINVAL);
		write_in("inner", 1);
		ck_assert_int_eq(pmustat_end(handle, bad_names[i]), -ECANCELED);
	}
	assert_ok(pmustat_end(handle, "outer"));
	ck_assert_int_eq(pmustat_end(handle, "outer"), -EINVAL);
	read_results();
	assert_region("outer", 3, 1);
	assert_contains(all_notes(), "was ignored: it did not name the innermost region, 'outer'");
	assert_contains(all_notes(), "1 to 1,024 bytes");
}
END_TEST

START_TEST(recursion_past_the_limit_still_unwinds)
{
	count_writes();
	for (int depth = 0; depth < 300; depth++)
		ck_assert_int_eq(pmustat_begin(handle, "f") == 0, depth < 256);
	write_watched(4);
	for (int depth = 300; depth-- > 0;)
		ck_assert_int_eq(pmustat_end(handle, "f") == 0, depth < 256);
	read_results();
	assert_region("f/f", 4, 1);
	assert_region("", 4, 1);
	assert_contains(all_notes(), "256 deep");
}
END_TEST

START_TEST(each_region_has_its_own_duration_and_metrics)
{
	const struct pmustat_row *busy;
	double cpu_ms, wall_ns;

	assert_ok(pmustat_open(&(struct pmustat_options){ sizeof(struct pmustat_options),
							  "task-clock,duration_time",
							  "cpus_utilized" },
			       &handle, test_diag));
	assert_ok(pmustat_begin(handle, "sleep"));
	usleep(20000);
	assert_ok(pmustat_end(handle, "sleep"));
	write_in("other", 1);
	read_results();
	cpu_ms = pmustat_row_value(pmustat_results_find(results, "sleep", "task-clock"));
	wall_ns = pmustat_row_value(pmustat_results_find(results, "sleep", "duration_time"));
	busy = pmustat_results_find(results, "sleep", "CPUs_Utilized");
	ck_assert_double_ge(wall_ns, 20e6);
	ck_assert_double_eq(pmustat_row_value(pmustat_results_find(results, NULL, "duration_time")),
			    wall_ns + pmustat_row_value(pmustat_results_find(results, "other",
									     "duration_time")));
	ck_assert_double_eq_tol(pmustat_row_value(busy), cpu_ms * 1e6 / wall_ns, 1e-9);
	ck_assert(pmustat_row_is_metric(busy) && !pmustat_row_is_metric(first_row("sleep")));
	ck_assert_str_eq(pmustat_trust_name(pmustat_row_trust(busy)), "exact");
	ck_assert_str_eq(pmustat_row_unit(first_row("sleep")), "msec");
}
END_TEST

START_TEST(an_event_that_cannot_count_says_why_in_each_region)
{
	const struct pmustat_row *row;

	assert_ok(open_events("software/config=99/,faults,user_time,cs:u"));
	write_in("work", 1);
	read_results();
	row = first_row("work");
	ck_assert(isnan(pmustat_row_value(row)));
	ck_assert_int_eq(pmustat_row_trust(row), PMUSTAT_UNAVAILABLE);
	assert_contains(pmustat_row_note(row, 0), "no such event");
	assert_contains(pmustat_row_note(pmustat_results_find(results, "work", "user_time"), 0),
			"whole command");
	row = pmustat_results_find(results, "work", "cs");
	ck_assert(isnan(pmustat_row_value(row)));
	assert_contains(pmustat_row_note(row, 0), "only in the kernel");
}
END_TEST

START_TEST(a_file_that_took_a_counters_descriptor_is_not_read_as_counts)
{
	int counter = dup(STDERR_FILENO); /* the lowest that is free, which the counter gets next */

	close(counter);
	count_writes();
	write_in("work", 3);
	pmustat_begin(handle, "work");
	ck_assert_int_eq(close(counter), 0);
	ck_assert_int_eq(open("/proc/self/exe", O_RDONLY | O_CLOEXEC), counter);
	ck_assert_int_eq(pmustat_end(handle, "work"), -EIO);
	read_results();
	ck_assert_double_eq_tol(pmustat_row_value(first_row("work")), 6, 1e-9);
	ck_assert_int_eq(pmustat_row_trust(first_row("work")), PMUSTAT_ESTIMATED);
}
END_TEST

START_TEST(after_a_failed_open_every_call_does_nothing)
{
	ck_assert_int_lt(open_events("task-clok"), 0);
	ck_assert_ptr_null(handle);
	assert_contains(pmustat_diag_cause(test_diag), "task-clok");
	assert_contains(pmustat_diag_remedy(test_diag), "task-clock");
	ck_assert_int_eq(pmustat_begin(handle, "work"), -EBADF);
	ck_assert_int_eq(pmustat_end(handle, "work"), -EBADF);
	ck_assert_int_eq(pmustat_record(handle, "/dev/null", NULL), -EBADF);
	ck_assert_int_eq(pmustat_read(handle, &results, NULL), -EBADF);
	ck_assert(isnan(pmustat_row_value(first_row("work"))));
	ck_assert_ptr_null(pmustat_results_note(results, 0));
}
END_TEST

START_TEST(options_from_a_later_header_work_until_a_new_one_is_set)
{
	struct {
		struct pmustat_options known;
		uint64_t later;
	} options = { { sizeof(options), "faults" }, 1 };

	ck_assert_int_eq(pmustat_open(&options.known, &handle, NULL), -E2BIG);
	options.later = 0;
	options.known.size = 0;
	ck_assert_int_eq(pmustat_open(&options.known, &handle, NULL), -EINVAL);
	options.known.size = sizeof(options);
	assert_ok(pmustat_open(&options.known, &handle, test_diag));
}
END_TEST

START_TEST(a_forked_child_does_not_report_its_parents_counts)
{
	int status;

	count_writes();
	if (fork() == 0) {
		bool refused = pmustat_begin(handle, "work") == -ECHILD &&
			       pmustat_read(handle, &results, NULL) == -ECHILD;

		write_watched(100);
		pmustat_close(handle);
		_exit(!refused);
	}
	write_in("work", 3);
	ck_assert(wait(&status) > 0 && status == 0);
	write_in("work", 3);
	read_results();
	assert_region("work", 6, 2);
}
END_TEST

START_TEST(a_recording_that_cannot_be_written_is_an_error)
{
	count_writes();
	write_in("work", 1);
	ck_assert_int_eq(pmustat_record(handle, "/dev/full", test_diag), -ENOSPC);
	assert_contains(pmustat_diag_cause(test_diag), "/dev/full");
}
END_TEST

void add_tests(TCase *tests)
{
	const TTest *const all[] = {
		a_region_holds_its_inner_ones_and_the_total_counts_them_once,
		a_name_with_a_slash_shares_the_row_of_its_path,
		a_name_is_copied_and_results_outlive_the_handle,
		a_process_that_starts_threads_during_the_open_is_counted_whole_or_is_suspect,
		an_open_region_is_noted_and_its_inner_ones_make_the_total,
		threads_that_have_ended_keep_their_counts_but_not_their_descriptors,
		threads_past_half_the_descriptors_lower_the_trust_and_leave_the_rest_free,
		a_thread_whose_counters_do_not_open_is_no_count_of_zero,
		threads_that_end_inside_a_region_are_noted_and_give_their_descriptors_back,
		a_region_leaves_errno_alone,
		regions_up_to_the_limit_each_have_their_own_count,
		misuse_is_refused_and_noted_and_spoils_no_other_region,
		recursion_past_the_limit_still_unwinds,
		each_region_has_its_own_duration_and_metrics,
		an_event_that_cannot_count_says_why_in_each_region,
		options_from_a_later_header_work_until_a_new_one_is_set,
		a_forked_child_does_not_report_its_parents_counts,
		a_recording_that_cannot_be_written_is_an_error,
	};

	tcase_add_checked_fixture(tests, NULL, end);
	tcase_add_test(tests, a_file_that_took_a_counters_descriptor_is_not_read_as_counts);
	tcase_add_test(tests, after_a_failed_open_every_call_does_nothing);
	if (host_allows(COUNTING_TASKS))
		for (size_t i = 0; i < ARRAY_SIZE(all); i++)
			tcase_add_test(tests, all[i]);
}
