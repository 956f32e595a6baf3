/* Resolves one event as written. */
#pragma once

#include "resolve/resolver.h"

/* Gives 0, -ENOENT for an unknown name, or another error. A tracepoint's glob is not expanded. */
int draft_event(struct resolver *resolver, const struct origin *origin,
		const struct event_spec *spec, struct draft *out);

/* The key that an event has by its spelling alone. */
const char *draft_plain_key(struct resolver *resolver, const struct event_spec *spec);

bool draft_is_supported(const struct draft *draft, int core_type);

/* Each tracepoint that a glob matches, as a spec of its own. */
int tracepoints_expand(struct resolver *resolver, const struct event_spec *spec,
		       struct event_specs *out);

/* The rest is for draft_event. Those that search give 1 for a match, 0 for none, or -errno. */

int draft_tracepoint(struct resolver *resolver, const struct event_spec *spec, struct draft *draft);

/* On each type that `reached` (NULL for all) marks. With `reached`, the word is a PMU's name. */
int draft_core_event(struct resolver *resolver, const struct origin *origin,
		     const struct event_spec *spec, const bool *reached, struct draft *draft);

/* On these PMUs, none of them a core's. With `word_is_event`, only on those that have the event. */
int draft_pmu_event(struct resolver *resolver, const struct origin *origin,
		    const struct event_spec *spec, const pmu_list *pmus, bool word_is_event,
		    struct draft *draft);

/* An event that a catalogue gives to a PMU which is not here. */
int draft_catalogued_event(struct resolver *resolver, const struct origin *origin,
			   const struct event_spec *spec, struct draft *draft);

void draft_missing_pmu(struct resolver *resolver, const char *pmu, bool absent,
		       struct draft *draft);

/* These two fill the diagnostic, with the nearest names, and give -ENOENT. */
int refuse_event(struct resolver *resolver, const struct origin *origin,
		 const struct event_spec *spec);
int refuse_alias(struct resolver *resolver, const struct origin *origin,
		 const struct event_spec *spec, const char *alias, size_t offset);
