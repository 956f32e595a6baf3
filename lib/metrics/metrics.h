/* The steps from -M to a selection's metrics: choose, compile, bind. For this folder alone. */
#pragma once

#include "events/event_index.h"
#include "events/inputs.h"

/* A metric's definition for one core type. */
struct definition {
	bool present;
	int core_type; /* NONE where the machine's core types are not known, or not needed */
	struct catalog_model model;
	struct catalog_metric entry;
	bool is_named;	  /* by itself, and not through a group */
	bool other_scale; /* than the first core type's, which the metric takes */
};

struct found_metric {
	const char *name;
	struct definition *definitions; /* `width` of them */
	bool requested;
};

struct found_metrics {
	VECTOR(struct found_metric) list;
	struct names by_name;
	size_t width; /* the number of core types, or 1 where there are none */
};

void found_metrics_init(struct resolver *resolver, struct found_metrics *found_metrics);

/* Those of -M and of the top-down tree. */
int metrics_find_requested(struct resolver *resolver, struct found_metrics *found_metrics);
void metrics_find_basic(struct resolver *resolver, struct found_metrics *found_metrics);
int metrics_find_all(struct resolver *resolver, struct found_metrics *found_metrics);

/* The model's metric of this name for a core type. */
bool model_find_metric(struct resolver *resolver, const struct catalog_model *model, int core_type,
		       const char *name, struct catalog_metric *out);

struct name_context definition_origin(const struct definition *definition);

/* What a name in the definition's formula means. */
int definition_input(struct resolver *resolver, const struct definition *definition,
		     const char *name, const struct input **out);

/*
 * Folds a definition for a CPU id, which may be NULL. Where a literal or the id is wanted and not
 * known, `lacking` says so, and the formula is a guess that only shows which events it would need.
 */
int compile_definition(struct resolver *resolver, struct arena *arena,
		       const struct definition *definition, const char *cpu_id,
		       const struct formula **out, const char **lacking);

/* Fills all of a variant but its inputs. A malformed formula is an error that names the metric. */
int compile_variant(struct resolver *resolver, const struct definition *definition,
		    struct metric_variant *out);

/* NULL where there is none, or it does not compile. */
const struct formula *compile_threshold(struct resolver *resolver,
					const struct definition *definition);

struct guidance guidance_for(struct resolver *resolver, const struct definition *definition);

/* Adds the notes, doubt and other formula that the core's errata call for. */
int errata_judge_variant(struct resolver *resolver, const struct definition *definition,
			 struct metric_variant *variant);

/* Notes that an erratum distorts an event's own count. */
void errata_note_event(struct resolver *resolver, int core_type, const char *key,
		       struct event *event);

/* The index of an ungrouped event for this input, which is added where there is none; or -errno. */
int metric_need_event(struct resolver *resolver, const struct input *input, int core_type,
		      const char *cgroup);

/* Whether this core type can count it; of imported counts, whether it is among them. */
bool input_has_count(struct resolver *resolver, const struct input *input, int core_type);

/* Selects a metric, and the events that it needs. */
int metric_add_with_events(struct resolver *resolver, const struct found_metrics *found_metrics,
			   const struct found_metric *found_metric, const char *cgroup);

/* Selects the choices from `first` on over the events that are there, once for each set of them. */
int metrics_match_inputs(struct resolver *resolver, const struct found_metrics *found_metrics,
			 size_t first);

/* Whether the events that are there give a definition a value. Gives 1, 0 or -errno. */
int metric_inputs_exist(struct resolver *resolver, const struct definition *definition);

/* Adds a metric with these variants, as one where they are all the same. */
void metric_add(struct resolver *resolver, const struct found_metrics *found_metrics,
		const struct found_metric *found_metric, const struct metric_variant *variants,
		size_t count, const char *suffix);

bool variants_agree(const struct found_metrics *found_metrics,
		    const struct metric_variant *variants, size_t count);

/* Orders the metrics from `first` on as their events are ordered. */
void metrics_follow_events(struct resolver *resolver, size_t first);

void select_identities(struct resolver *resolver, const struct found_metrics *found_metrics);
