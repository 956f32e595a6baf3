/*
 * tick-cost TICKS OPTIONS...
 * Takes the options of `pmustat stat`, and prints the CPU time of one tick in nanoseconds: from the
 * read to the written report. The kernel costs nothing here, so --sysroot may be any size.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "cpu_clock.h"
#include "metrics/resolve.h"
#include "report/presenter.h"
#include "source/perf_event/counting.h"
#include "stat/request_options.h"
#include "terminal.h"

enum {
	DESCRIPTOR_COUNT = 1 << 20,
	TICK_NS = 10000000
};

/* Every event opens, and counts steadily. */
struct steady_kernel {
	int *members; /* of the group that each descriptor leads */
	int next_fd;
	uint64_t now_ns;
};

static int steady_open(void *context, struct perf_event_attr *attr, pid_t pid, int cpu,
		       int group_fd, unsigned long flags)
{
	struct steady_kernel *kernel = context;

	(void)attr, (void)pid, (void)cpu, (void)flags;
	if (kernel->next_fd == DESCRIPTOR_COUNT)
		return -EMFILE;
	kernel->members[group_fd < 0 ? kernel->next_fd : group_fd]++;
	return kernel->next_fd++;
}

/* The number of members, the two times, then the values. */
static ssize_t steady_read(void *context, int fd, void *buffer, size_t size)
{
	const struct steady_kernel *kernel = context;
	size_t members = (size_t)kernel->members[fd];
	uint64_t *words = buffer;

	if (size < (3 + members) * sizeof(*words))
		return -ENOSPC;
	words[0] = members;
	words[1] = words[2] = kernel->now_ns;
	for (size_t i = 0; i < members; i++)
		words[3 + i] = kernel->now_ns / 7 * (i + 1);
	return (ssize_t)((3 + members) * sizeof(*words));
}

static int steady_ioctl(void *context, int fd, unsigned long request, unsigned long argument)
{
	(void)context, (void)fd, (void)request, (void)argument;
	return 0;
}

static void steady_close(void *context, int fd)
{
	(void)context, (void)fd;
}

static int steady_run_on_cpu(void *context, int cpu, int (*work)(void *argument), void *argument)
{
	(void)context, (void)cpu;
	return work(argument);
}

static void must(int error, const struct pmustat_diag *diag)
{
	if (error) {
		print_failure(diag);
		exit(2);
	}
}

static double time_ticks(struct steady_kernel *kernel, struct counting *count,
			 struct presenter *presenter, int ticks)
{
	struct pmustat_diag diag;
	double start = 0;

	/* The first tick sets memory aside, and is not timed. */
	for (int tick = 0; tick <= ticks; tick++) {
		struct frame frame;

		if (tick == 1)
			start = cpu_ns();
		kernel->now_ns += TICK_NS;
		must(counting_read(count, &frame, &diag), &diag);
		frame.end_ns = kernel->now_ns;
		frame.elapsed_ns = TICK_NS;
		must(presenter_frame(presenter, &frame, &diag), &diag);
	}
	return (cpu_ns() - start) / ticks;
}

int main(int argc, char **argv)
{
	struct arena *arena = arena_new();
	struct steady_kernel steady = { heap_alloc(DESCRIPTOR_COUNT, sizeof(int)),
					.now_ns = TICK_NS };
	const struct kernel kernel = { &steady,	     steady_open,  steady_read,
				       steady_ioctl, steady_close, steady_run_on_cpu };
	struct shared_options shared = { arena };
	struct request_options what = { arena };
	struct presentation presentation = { 0 };
	const struct option_set sets[] = { request_option_set(&what), target_option_set(&what),
					   presentation_option_set(&presentation),
					   shared_option_set(&shared) };
	const struct command_line line = { .arena = arena,
					   .usage = "tick-cost TICKS OPTIONS...",
					   .summary = "",
					   .examples = "",
					   .sets = sets,
					   .set_count = ARRAY_SIZE(sets) };
	struct measurement measurement = { .title = "",
					   .rank = NONE,
					   .rank_count = NONE,
					   .interval_ns = TICK_NS,
					   .has_intervals = true,
					   .repeats = 1 };
	struct counting_options options = { &kernel };
	struct pmustat_diag diag;
	struct selection *selection;
	struct presenter *presenter;
	struct counting *count;
	int operand;

	must(options_parse(&line, argc, argv, &operand, &diag), &diag);
	if (operand == argc || atoi(argv[operand]) < 1)
		must(diag_fail(&diag, -EINVAL, line.usage, "the number of ticks is missing"),
		     &diag);
	must(request_validate(&what, false, &diag), &diag);
	must(presentation_validate(&presentation, &diag), &diag);
	must(platform_open(arena, &shared.platform, &options.platform, &diag), &diag);
	must(resolve_request(arena, options.platform, &what.request, &selection, &diag), &diag);
	options.target = what.target;
	options.plan = what.plan;
	must(counting_prepare(arena, &options, selection, &measurement, &diag), &diag);
	must(counting_open(arena, &options, &measurement, &(struct counting_run){ 0 }, &count,
			   &diag),
	     &diag);
	must(counting_enable(count, &diag), &diag);
	presenter = presenter_new(&presentation, open("/dev/null", O_WRONLY), "/dev/null", false);
	presenter_begin(presenter, &measurement);
	printf("%.0f\n", time_ticks(&steady, count, presenter, atoi(argv[operand])));
	return 0;
}
