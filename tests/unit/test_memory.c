/* Fails the nth allocation of a whole use of the library, for every n. ASan finds what leaks. */
#include <dirent.h>
#include <errno.h>
#include <pmustat.h>
#include <pthread.h>

#include "harness.h"

/* The linker sends the library's allocations through these. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);

static long allocations_left = -1;

void *__wrap_calloc(size_t count, size_t size)
{
	return allocations_left-- == 0 ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
	return allocations_left-- == 0 ? NULL : __real_realloc(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static struct pmustat *handle;
static int refusals;

static void expect(int result)
{
	ck_assert_msg(result == 0 || result == -ENOMEM, "a call gave %d", result);
	refusals += result == -ENOMEM;
}

static void *work_in_region(void *name)
{
	int result = pmustat_begin(handle, name);

	expect(result);
	if (!result)
		expect(pmustat_end(handle, name));
	return NULL;
}

static void use_the_library(void)
{
	const struct pmustat_options options = { .size = sizeof(options),
						 .events = "task-clock,faults" };
	struct pmustat_results *results = NULL;
	pthread_t thread;

	expect(pmustat_open(&options, &handle, test_diag));
	if (!handle)
		return;
	work_in_region((char[]){ "first" });
	ck_assert_int_eq(pthread_create(&thread, NULL, work_in_region, (char[]){ "second" }), 0);
	pthread_join(thread, NULL);
	expect(pmustat_read(handle, &results, test_diag));
	pmustat_results_free(results);
	expect(pmustat_record(handle, "/dev/null", test_diag));
	pmustat_close(handle);
}

static int open_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	ck_assert_ptr_nonnull(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

START_TEST(any_allocation_may_fail)
{
	int descriptors = open_descriptors();
	long nth = 0;

	for (bool failed_one = true; failed_one; nth++) {
		refusals = 0;
		allocations_left = nth;
		use_the_library();
		failed_one = allocations_left < 0;
		allocations_left = -1;
		ck_assert_msg(refusals == failed_one, "allocation %ld: %d calls failed", nth,
			      refusals);
		ck_assert_msg(open_descriptors() == descriptors,
			      "allocation %ld: a descriptor is left open", nth);
	}
	ck_assert_int_gt(nth, 20);
}
END_TEST

void add_tests(TCase *tests)
{
	if (host_allows(COUNTING_TASKS))
		tcase_add_test(tests, any_allocation_may_fail);
}
