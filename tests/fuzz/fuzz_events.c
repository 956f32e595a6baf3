/* Any text as -e, as -M and as the name of a saved count, on mixed Arm and Intel cores. */
#include <stdlib.h>
#include <string.h>

#include "metrics/resolve.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const struct selection *selection)
{
	int counters = 0;

	vector_for_each(event, &selection->events) {
		if (!event->name || !event->key || !event->modifiers ||
		    event->first_counter != counters ||
		    (event->source == EVENT_COUNTED) != (event->counter_count > 0))
			abort();
		counters += event->counter_count;
	}
	if ((size_t)counters != selection->counters.count)
		abort();
}

/* Opening a platform costs far more than resolving a name, so each is opened once. */
static struct platform *platform_of(size_t which)
{
	static const char *const machines[] = { "cortex-a53+cortex-a73", "alderlake" };
	static struct platform *platforms[ARRAY_SIZE(machines)];

	setenv("XDG_DATA_HOME", "/nonexistent", 1);
	if (!platforms[which] &&
	    platform_open(arena_new(), &(struct platform_options){ .machine = machines[which] },
			  &platforms[which], NULL))
		abort();
	return platforms[which];
}

static void resolve_on(struct arena *arena, struct platform *platform, const char *text)
{
	struct request requests[] = { { .events = { &text, 1 }, .no_merge = strlen(text) & 1 },
				      { .metrics = { &text, 1 } } };
	struct event saved = { .name = text, .unit = "" };
	struct selection *selection;
	struct pmustat_diag diag;
	int core_type;

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		if (!resolve_request(arena, platform, &requests[i], &selection, &diag))
			check(selection);
		else if (!*diag.cause || diag.column > strlen(diag.excerpt))
			abort();
	}
	if (resolve_imported_event(arena, platform, &saved, &core_type, &diag) || !saved.key)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();

	resolve_on(arena, platform_of(size >> 1 & 1),
		   arena_strndup(arena, (const char *)data, size));
	return 0;
}
