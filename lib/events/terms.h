/* Turns terms into config words, by a PMU's formats. */
#pragma once

#include "events/resolver.h"

/* An event's terms, sorted by what they do. */
struct settings {
	const char *alias; /* the event that the others refine, or NULL */
	size_t alias_offset;
	term_list fields; /* formats, and config to config3 */
};

/* `pmu` is NULL where its formats are not known. An unknown term is -EINVAL. */
int terms_sort(struct resolver *resolver, const struct event_spec *spec, bool lenient,
	       struct pmu *pmu, struct settings *out);

/* The value of the last `name=` term, or NULL. */
const char *terms_given_name(const struct event_spec *spec);

/*
 * Encodes what sysfs or a catalogue gives for an event. Gives NULL, or why the PMU cannot take it.
 * `fields` (or NULL) must supply each value that is left as '?'.
 */
const char *terms_encode_alias(struct resolver *resolver, struct pmu *pmu, const char *terms,
			       const term_list *fields, uint64_t config[CONFIG_WORDS]);

/* Lays the user's fields over `config`. A value that is too wide is -EINVAL. */
int terms_encode_fields(struct resolver *resolver, const struct event_spec *spec, struct pmu *pmu,
			const term_list *fields, uint64_t config[CONFIG_WORDS]);

/* The terms that say what is counted, in one spelling. */
const char *terms_key(struct resolver *resolver, const term_list *terms);
