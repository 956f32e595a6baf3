/* Takes -e text through count_prepare, count_open and count_read, for the tests of lib/count. */
#pragma once

#include "base/text.h"
#include "count/count.h"
#include "harness.h"
#include "resolve/resolve.h"

struct fixture {
	struct count_options options;
	struct request request;
	struct selection *selection;
	struct layout layout;
	struct count *count;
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
	count_close(fixture->count);
	platform_close(fixture->options.platform);
}

/* `events` is NULL for the default set. */
static inline int fixture_prepare(struct fixture *fixture, const char *events)
{
	if (events)
		ck_assert(vector_push(test_arena, &fixture->request.events, events));
	assert_ok(resolve_request(test_arena, fixture->options.platform, &fixture->request,
				  &fixture->selection, test_diag));
	return count_prepare(test_arena, &fixture->options, fixture->selection, &fixture->layout,
			     test_diag);
}

static inline int fixture_open(struct fixture *fixture, struct count_run run)
{
	count_close(fixture->count);
	fixture->count = NULL;
	return count_open(test_arena, &fixture->options, &fixture->layout, &run, &fixture->count,
			  test_diag);
}

/* Prepares, opens and enables. */
static inline void fixture_count(struct fixture *fixture, const char *events)
{
	assert_ok(fixture_prepare(fixture, events));
	assert_ok(fixture_open(fixture, (struct count_run){ 0 }));
	assert_ok(count_enable(fixture->count, test_diag));
}

static inline void fixture_read(struct fixture *fixture)
{
	assert_ok(count_read(fixture->count, &fixture->frame, test_diag));
}

static inline const struct counter *counter_of(const struct fixture *fixture,
					       const struct sample *sample)
{
	int counter = fixture->layout.plan->slots.items[sample->slot].counter;

	return &fixture->selection->counters.items[counter];
}

/* The last frame's samples of one event, added up over a scope or, given NULL, all of them. */
static inline struct sample fixture_sum(const struct fixture *fixture, int event, const char *scope)
{
	struct sample sum = { 0 };

	for (size_t i = 0; i < fixture->frame.sample_count; i++) {
		const struct sample *sample = &fixture->frame.samples[i];

		if (counter_of(fixture, sample)->event != event ||
		    (scope && !text_equal(fixture->layout.sites.items[sample->site].scope, scope)))
			continue;
		sum.raw += sample->raw;
		sum.flags |= sample->flags;
		sum.enabled_ns += sample->enabled_ns;
		sum.running_ns += sample->running_ns;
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
