/* The state of one resolution, and the events that it resolves. For this folder alone. */
#pragma once

#include "base/names.h"
#include "events/request.h"
#include "events/selection.h"
#include "events/syntax.h"
#include "platform/platform_state.h"

struct resolved_counter {
	struct counter counter;
	const char *key;  /* on mixed cores it may differ from the event's */
	const char *note; /* a stand-in or a caveat, which holds for metrics over it too */
	bool absent;	  /* the machine has no such event, as opposed to no way to count it */
	bool misnamed;	  /* the core's whole list is known, and the name is another core's */
	bool needed;	  /* once in a selection: false where no one asked for this core type */
};

/* An event that is resolved, but in no selection yet. */
struct resolved_event {
	struct event event;
	VECTOR(struct resolved_counter) counters;
	bool on_core;		  /* it is a core PMU's event */
	bool word_is_pmu;	  /* as in cpu/…/, and not in cycles/…/ */
	int named_type;		  /* the one core type that its PMU prefix allows, or NONE */
	const char *generic_name; /* or NULL */
};

/* Who named an event. All zero for the user. */
struct name_context {
	const struct catalog_model *model; /* searched first, for `core_type` */
	int core_type;
	bool lenient; /* a formula or saved output: any letter case, and missing PMUs are no error
		       */
	bool quiet;   /* the error will not be shown, so spend no time on suggestions */
};

struct resolver {
	struct arena *arena;
	struct platform *platform;
	const struct request *request;
	struct selection *selection;
	struct pmustat_diag *diag;
	bool imported;	     /* the events were counted elsewhere */
	bool adds_no_events; /* metrics must now do with those that were asked for */

	/* No core event was asked for, so Basic metrics must not cause the cores to be read. */
	bool without_cores;

	struct names index; /* see event_index.h */
	struct buffer scratch;
	VECTOR(struct resolved_counter) counters; /* live: they become the selection's at the end */
	struct names input_names;		  /* for each, the latest of `inputs` that has it */
	VECTOR(struct known_input *) inputs;
};

void resolver_release(struct resolver *resolver);

const char *resolver_lower(struct resolver *resolver, const char *text);

/* Accepts a NULL note. */
void resolver_note(struct resolver *resolver, string_list *notes, const char *note);

/* The cause and remedy of a diagnostic, as one reason. */
const char *resolver_reason(struct resolver *resolver, const struct pmustat_diag *diag);

static inline const char *resolver_type_name(const struct resolver *resolver, int core_type)
{
	return core_type == NONE ? "this CPU" : resolver->platform->types.items[core_type].name;
}
