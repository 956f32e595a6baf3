/* What the tests of lib/resolve share. */
#pragma once

#include <string.h>

#include "base/text.h"
#include "harness.h"
#include "metrics/resolve.h"

/* A folder of tests/machines after '/', or else a name for --machine. */
static inline struct platform_options options_for(const char *machine)
{
	if (*machine != '/')
		return (struct platform_options){ .machine = machine };
	return (struct platform_options){ .sysroot = source_path(arena_printf(
						  test_arena, "tests/machines%s", machine)) };
}

static inline struct platform *platform_for(const char *machine)
{
	struct platform_options options = options_for(machine);
	struct platform *platform = NULL;

	assert_ok(platform_open(test_arena, &options, &platform, test_diag));
	return platform;
}

/* Either text may be NULL. */
static inline struct request request_for(const char *events, const char *metrics)
{
	struct request request = { 0 };

	if (events)
		vector_push(test_arena, &request.events, events);
	if (metrics)
		vector_push(test_arena, &request.metrics, metrics);
	return request;
}

static inline struct selection *select_request(struct platform *platform, struct request request)
{
	struct selection *selection = NULL;

	assert_ok(resolve_request(test_arena, platform, &request, &selection, test_diag));
	return selection;
}

static inline struct selection *select_events(struct platform *platform, const char *events)
{
	return select_request(platform, request_for(events, NULL));
}

static inline const struct metric *find_metric(const struct selection *selection, const char *name)
{
	vector_for_each(metric, &selection->metrics)
		if (text_equal(metric->name, name))
			return metric;
	return NULL;
}

static inline const struct metric_variant *variant_of(const struct selection *selection,
						      const char *name)
{
	const struct metric *metric = find_metric(selection, name);

	ck_assert_msg(metric, "no metric %s", name);
	return &metric->variants.items[0];
}

static inline const char *joined(const string_list *texts)
{
	const char *all = "";

	vector_for_each(text, texts)
		all = arena_printf(test_arena, "%s%s\n", all, *text);
	return all;
}

#define PLATFORM(name, machine) \
	CLEANUP(platform_cleanup) struct platform *(name) = platform_for(machine)
