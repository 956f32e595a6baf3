/* Takes -e text through counting_prepare, counting_open and counting_read. */
#pragma once

#include "base/text.h"
#include "harness.h"
#include "metrics/resolve.h"
#include "source/perf_event/counting.h"

struct fixture {
	struct counting_options options;
	struct request request;
	struct selection *selection;
	struct measurement measurement;
	struct counting *count;
	struct frame frame;
};

/* `sysroot` is NULL for the running machine. */
static inline void fixture_start(struct fixture *fixture, const struct kernel *kernel,
				 const char *sysroot)
{
	*fixture = (struct fixture){ .options.kernel = kernel };
	assert_ok(platform_open(test_arena, &(struct platform_options){ .sysroot = sysroot },
				&fixture->options.platform, test_diag));
}

static inline void fixture_end(struct fixture *fixture)
{
	counting_close(fixture->count);
	platform_close(fixture->options.platform);
}

/* `events` is NULL for the default set. */
static inline int fixture_prepare(struct fixture *fixture, const char *events)
{
	if (events)
		vector_push(test_arena, &fixture->request.events, events);
	assert_ok(resolve_request(test_arena, fixture->options.platform, &fixture->request,
				  &fixture->selection, test_diag));
	return counting_prepare(test_arena, &fixture->options, fixture->selection,
				&fixture->measurement, test_diag);
}

static inline int fixture_open(struct fixture *fixture, struct counting_run run)
{
	counting_close(fixture->count);
	fixture->count = NULL;
	return counting_open(test_arena, &fixture->options, &fixture->measurement, &run,
			     &fixture->count, test_diag);
}

/* Prepares, opens and enables. */
static inline void fixture_count(struct fixture *fixture, const char *events)
{
	assert_ok(fixture_prepare(fixture, events));
	assert_ok(fixture_open(fixture, (struct counting_run){ 0 }));
	assert_ok(counting_enable(fixture->count, test_diag));
}

static inline void fixture_read(struct fixture *fixture)
{
	assert_ok(counting_read(fixture->count, &fixture->frame, test_diag));
}

static inline const struct counter *counter_of(const struct fixture *fixture,
					       const struct count *count)
{
	int counter = fixture->measurement.plan->members.items[count->member].counter;

	return &fixture->selection->counters.items[counter];
}

/* The last frame's counts of one event, added up over a scope or, given NULL, all of them. */
static inline struct count fixture_sum(const struct fixture *fixture, int event, const char *scope)
{
	struct count sum = { 0 };

	for (size_t i = 0; i < fixture->frame.length; i++) {
		const struct count *count = &fixture->frame.counts[i];

		if (counter_of(fixture, count)->event != event ||
		    (scope &&
		     !text_equal(fixture->measurement.sites.items[count->site].scope, scope)))
			continue;
		sum.raw += count->raw;
		sum.flags |= count->flags;
		sum.enabled_ns += count->enabled_ns;
		sum.running_ns += count->running_ns;
	}
	return sum;
}

static inline const char *joined(const string_list *notes)
{
	const char *text = "";

	vector_for_each(note, notes)
		text = arena_printf(test_arena, "%s%s\n", text, *note);
	return text;
}
