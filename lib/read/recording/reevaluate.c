/* Gives a recording other metrics, on an offline copy of the machine that it names. */
#include "base/notes.h"
#include "plan/plan.h"
#include "read/recording/setup_cache.h"

static bool has_topdown(const struct measured_selection *selection)
{
	vector_for_each(metric, &selection->metrics)
		if (metric->requested && text_equal(metric->parent, "root"))
			return true;
	return false;
}

static bool shares_cpu_id(const struct measured_selection *selection, const struct core_type *type)
{
	vector_for_each(other, &selection->core_types)
		if (other != type && text_equal(other->cpu_id, type->cpu_id))
			return true;
	return false;
}

/* The recorded core types as --machine spells them, or NULL where one has no name. */
static const char *recorded_machine(struct arena *arena, const struct measured_selection *selection)
{
	const char *machine = NULL;

	vector_for_each(type, &selection->core_types) {
		/* The core types of a hybrid x86 chip have one id. */
		bool by_id = type->cpu_id && !(type->model && shares_cpu_id(selection, type));
		const char *name = by_id ? type->cpu_id : type->model;

		machine = machine && name ? arena_printf(arena, "%s+%s", machine, name) : name;
		if (!machine)
			return NULL;
	}
	return machine;
}

static int open_platform(struct arena *arena, const struct setup *setup,
			 const struct platform_options *given, struct platform **platform,
			 struct pmustat_diag *diag)
{
	struct platform_options *options = arena_array(arena, struct platform_options, 1);
	bool other_machine = given->machine || given->sysroot;

	*options = *given;
	options->offline = !given->sysroot;
	options->literals = (literal_list){ 0 };
	if (!other_machine)
		options->machine = recorded_machine(arena, &setup->selection);
	vector_for_each(literal, &setup->literals)
		if (!other_machine || !name_equal(literal->name, "slots"))
			vector_push(arena, &options->literals, *literal);
	/* The user's own come later, and so win. */
	vector_for_each(literal, &given->literals)
		vector_push(arena, &options->literals, *literal);
	return platform_open(arena, options, platform, diag);
}

/* Counters name their core types by number, so the numbers must mean the same on both sides. */
static int match_core_types(struct arena *arena, struct selection *selection,
			    struct platform *platform, const char *machine,
			    struct pmustat_diag *diag)
{
	size_t recorded = selection->core_types.count;
	const core_type_list *types;
	int error = platform_core_types(platform, &types, diag);

	if (error)
		return error;
	if (types->count != recorded && (types->count > 1 || recorded > 1))
		return diag_fail(diag, -EINVAL,
				 "give --machine a name for each, joined by '+', in recorded order",
				 "the recording has %zu core types, and the machine has %zu",
				 recorded, types->count);
	if (!machine)
		return 0;
	if (!recorded)
		selection->core_types = *types;
	notes_add(arena, &selection->notes,
		  "the metrics are those of %s, whatever CPU was recorded", machine);
	return 0;
}

/* The recorded metrics again, or all that the counts allow where this machine lacks some. */
static int resolve_same_names(struct arena *arena, struct platform *platform,
			      struct request *request, struct selection *selection,
			      struct pmustat_diag *diag)
{
	const struct selection recorded = *selection;

	vector_for_each(metric, &recorded.metrics)
		vector_push(arena, &request->metrics, metric->name);
	selection->metrics = (__typeof__(selection->metrics)){ 0 };
	if (resolve_imported_metrics(arena, platform, request, selection, diag)) {
		*selection = recorded;
		request->metrics.count = 0;
		notes_add(arena, &selection->notes,
			  "the recorded metrics could not all be found again (%s), so these "
			  "are all that the counts allow",
			  diag ? diag->cause : "no cause is known");
		return resolve_imported_metrics(arena, platform, request, selection, diag);
	}
	vector_for_each(metric, &selection->metrics)
		vector_for_each(old, &recorded.metrics)
			if (name_equal(metric->name, old->name))
				metric->requested = old->requested;
	return 0;
}

/* The resolver matches metrics to events by name, so it needs no encodings. */
static struct selection to_resolve(struct arena *arena, const struct measured_selection *recorded)
{
	struct selection selection = { .arch = recorded->arch,
				       .core_types = recorded->core_types,
				       .events = recorded->events,
				       .metrics = recorded->metrics,
				       .notes = recorded->notes };

	vector_for_each(counter, &recorded->counters)
		(void)vector_push(arena, &selection.counters,
				  (struct counter){ .event = counter->event,
						    .core_type = counter->core_type,
						    .pmu_name = counter->pmu_name,
						    .unsupported = counter->unsupported,
						    .definition = counter->definition });
	return selection;
}

int setup_reevaluate(struct arena *arena, struct setup *setup, const struct reader_options *options,
		     bool core_wide, struct platform **platform, struct pmustat_diag *diag)
{
	const struct platform_options *given = &options->platform;
	struct selection selection;
	struct request request = { .core_wide = core_wide };
	bool other_metrics = options->request.metrics.count ||
			     (options->request.topdown_level && !has_topdown(&setup->selection));
	int error;

	if (!other_metrics && !given->machine && !given->sysroot && !given->catalogs.count &&
	    !given->literals.count)
		return 0;
	selection = to_resolve(arena, &setup->selection);
	error = open_platform(arena, setup, given, platform, diag);
	if (!error)
		error = match_core_types(arena, &selection, *platform, given->machine, diag);
	if (error)
		return error;
	if (other_metrics) {
		request.metrics = options->request.metrics;
		request.topdown_level = options->request.topdown_level;
		error = resolve_imported_metrics(arena, *platform, &request, &selection, diag);
	} else {
		error = resolve_same_names(arena, *platform, &request, &selection, diag);
	}
	if (!error)
		setup->selection = *selection_measured(arena, &selection);
	return error;
}
