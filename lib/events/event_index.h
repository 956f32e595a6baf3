/* The events of a selection: adding them, and finding them again in constant time. */
#pragma once

#include "events/resolver.h"

enum index_kind {
	BY_KEY = 'k',
	BY_SHARED_KEY = 's',	/* live events that a metric may draw into its group */
	BY_NAME = 'n',		/* saved events, without a core PMU's prefix */
	BY_BARE_NAME = 'b',	/* saved events, without any other PMU's prefix */
	BY_NAME_ANYWHERE = 'a', /* with no regard to modifiers, cgroup or core type */
};

/* What the inputs of one metric have in common. */
struct event_set {
	const char *modifiers, *cgroup;
};

/* `text` is in lower case. The first event under a label keeps it. */
void index_put(struct resolver *resolver, enum index_kind kind, const char *text,
	       struct event_set set, int core_type, int event);

/* An event on that core type, or else on none in particular; or NONE. */
int index_find(struct resolver *resolver, enum index_kind kind, const char *text,
	       struct event_set set, int core_type);

/* Gives the new event's index, or -errno. With `needed` false, see event_need. */
int event_add(struct resolver *resolver, const struct resolved_event *resolved, const char *cgroup,
	      bool needed);

/* Keeps the event's counters for this core type. Those that nothing needs are dropped at the end.
 */
void event_need(struct resolver *resolver, int event, int core_type);

/* Moves the counters into the selection. */
void events_finish(struct resolver *resolver);
