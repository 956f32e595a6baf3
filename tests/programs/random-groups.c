/*
 * random-groups SEED COUNT
 * Draws groups of this machine's core events, and asks both the planner and the kernel whether each
 * runs. It prints those on which they differ, and then "AGREED TOO_CAUTIOUS TOO_BOLD".
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "metrics/resolve.h"
#include "source/perf_event/probe.h"

enum outcome {
	AGREED,
	TOO_CAUTIOUS,
	TOO_BOLD,
	OUTCOME_COUNT
};

/* The core's own events, perf's generic ones, and codes that have no name here. */
static string_list list_events(struct arena *arena, struct platform *platform, int core_type)
{
	static const char *const others[] = {
		"cycles",
		"instructions",
		"ref-cycles",
		"branches",
		"branch-misses",
		"cache-misses",
		"LLC-loads",
		"LLC-load-misses",
		"L1-dcache-loads",
		"event=0xb7,umask=1",
		"event=0x2a,umask=1",
		"event=0x48,umask=1",
		"event=0xa3,umask=4",
		"event=0xa3,umask=8",
		"event=0xd1,umask=2",
		"event=0x03,umask=2",
		"event=0x79,umask=4",
		"event=0xb1,umask=1",
		"event=0xc7,umask=1",
		"event=0xe6,umask=1",
	};
	struct catalog_event event;
	struct catalog_model model;
	struct catalog_core core;
	string_list names = { 0 };

	if (!platform_core(platform, core_type, &model, &core))
		errx(2, "the core is not known");
	for (size_t i = 0; catalog_event_at(&model, i, &event); i++)
		if (!event.pmu)
			vector_push(arena, &names, event.name);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		vector_push(arena, &names, others[i]);
	return names;
}

static const char *draw_group(struct arena *arena, const struct core_type *type,
			      const string_list *names)
{
	const char *group = type->supply.fixed == 4 && lrand48() % 3 == 0
				    ? arena_printf(arena, "%s/slots/", type->pmu_name)
				    : NULL;

	for (long left = 2 + lrand48() % (type->supply.general + 2); left > 0; left--) {
		const char *name = names->items[(size_t)lrand48() % names->count];

		group = arena_printf(arena, "%s%s%s/%s/", group ? group : "", group ? "," : "",
				     type->pmu_name, name);
	}
	return arena_printf(arena, "{%s}", group);
}

/* Gives an outcome, or NONE for a group with an event that does not open even alone. */
static int try_group(const struct counting_options *options, const struct core_type *type,
		     const char *group)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	const struct probe probe = { .options = options, .cpu = cpus_next(&type->cpus, NONE) };
	struct request request = { .no_basic = true };
	struct encoding members[PROBE_MEMBER_LIMIT];
	struct selection *selection;
	struct pmustat_diag diag;
	struct plan *plan;
	size_t count = 0;
	int fate;
	bool is_planned;

	vector_push(arena, &request.events, group);
	if (resolve_request(arena, options->platform, &request, &selection, &diag))
		errx(2, "%s: %s", group, diag.cause);
	vector_for_each(counter, &selection->counters) {
		fate = probe_group(&probe, &counter->encoding, 1);
		if (counter->unsupported ||
		    (fate != GROUP_RUNS && !needs_slots_leader("x86", counter)))
			return NONE;
		members[count++] = counter->encoding;
	}
	is_planned = !plan_make(arena, selection, &options->plan, &plan, &diag);
	if (is_planned == (probe_group(&probe, members, count) == GROUP_RUNS))
		return AGREED;
	printf("%s: %s\n", is_planned ? "the kernel does not run" : diag.cause, group);
	return is_planned ? TOO_BOLD : TOO_CAUTIOUS;
}

int main(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct counting_options options = { .kernel = &linux_kernel };
	unsigned outcomes[OUTCOME_COUNT] = { 0 };
	const core_type_list *types;
	struct pmustat_diag diag;

	if (argc != 3)
		errx(2, "usage: random-groups SEED COUNT");
	if (platform_open(arena, &(struct platform_options){ 0 }, &options.platform, &diag) ||
	    platform_core_types(options.platform, &types, &diag))
		errx(2, "%s", diag.cause);
	srand48(atol(argv[1]));
	plan_options_from_machine(platform_machine(options.platform), &options.plan);
	for (size_t type = 0; type < types->count; type++) {
		const string_list names = list_events(arena, options.platform, (int)type);

		for (size_t left = (size_t)atol(argv[2]) / types->count; left > 0;) {
			int outcome = try_group(&options, &types->items[type],
						draw_group(arena, &types->items[type], &names));

			left -= outcome != NONE;
			if (outcome != NONE)
				outcomes[outcome]++;
		}
	}
	printf("%u %u %u\n", outcomes[AGREED], outcomes[TOO_CAUTIOUS], outcomes[TOO_BOLD]);
	platform_close(options.platform);
	return 0;
}
