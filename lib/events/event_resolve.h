/* Resolves one event as written. */
#pragma once

#include "events/resolver.h"

/* Gives 0, -ENOENT for an unknown name, or another error. A tracepoint's glob is not expanded. */
int event_resolve(struct resolver *resolver, const struct name_context *origin,
		  const struct event_spec *spec, struct resolved_event *out);

/* The key that an event has by its spelling alone. */
const char *event_plain_key(struct resolver *resolver, const struct event_spec *spec);

bool event_is_supported(const struct resolved_event *resolved, int core_type);

/* Each tracepoint that a glob matches, as a spec of its own. */
int tracepoints_expand(struct resolver *resolver, const struct event_spec *spec,
		       struct event_specs *out);

/* The rest is for event_resolve. Those that search give 1 for a match, 0 for none, or -errno. */

int resolve_tracepoint(struct resolver *resolver, const struct event_spec *spec,
		       struct resolved_event *resolved);

/* On each type that `reached` (NULL for all) marks. With `reached`, the word is a PMU's name. */
int resolve_core_event(struct resolver *resolver, const struct name_context *origin,
		       const struct event_spec *spec, const bool *reached,
		       struct resolved_event *resolved);

/* On these PMUs, none of them a core's. With `word_is_event`, only on those that have the event. */
int resolve_pmu_event(struct resolver *resolver, const struct name_context *origin,
		      const struct event_spec *spec, const pmu_list *pmus, bool word_is_event,
		      struct resolved_event *resolved);

/* An event that a catalogue gives to a PMU which is not here. */
int resolve_catalogued_event(struct resolver *resolver, const struct name_context *origin,
			     const struct event_spec *spec, struct resolved_event *resolved);

void resolve_missing_pmu(struct resolver *resolver, const char *pmu, bool absent,
			 struct resolved_event *resolved);

/* For advice to someone who gave it as a metric. */
bool names_an_event(struct platform *platform, const char *name);

/* These two fill the diagnostic, with the nearest names, and give -ENOENT. */
int refuse_event(struct resolver *resolver, const struct name_context *origin,
		 const struct event_spec *spec);
int refuse_alias(struct resolver *resolver, const struct name_context *origin,
		 const struct event_spec *spec, const char *alias, size_t offset);
