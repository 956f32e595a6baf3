/* Makes metrics of the figures that perf printed without their counts. */
#include <math.h>

#include "base/notes.h"
#include "read/perf_stat/import.h"

#define INTEL_PREFIX "tma_"

enum {
	LEVEL_ONE_NODES = 4
};
static const double ROUNDED_SHARES_TOLERANCE = 0.05;

static const char *without_prefix(const char *name)
{
	return name + (name_starts_with(name, INTEL_PREFIX) ? strlen(INTEL_PREFIX) : 0);
}

/* Our own metric of that name, which knows its place in the tree. */
static bool find_namesake(const struct import *import, const char *name, struct catalog_metric *out)
{
	struct catalog_model model;

	for (size_t i = 0; catalog_model_at(import->catalog, i, &model); i++)
		if (catalog_model_role(&model) != CATALOG_CPU &&
		    catalog_find_metric(&model, without_prefix(name), 0, out))
			return true;
	return false;
}

bool import_has_printed_tree(const struct import *import)
{
	struct catalog_metric ours;

	vector_for_each(listing, &import->listings)
		if (listing->first.is_figure && find_namesake(import, listing->parts.base, &ours) &&
		    name_equal(ours.parent, "root"))
			return true;
	return false;
}

static struct metric describe(struct import *import, const struct printed_event *listing,
			      struct guidance *guidance)
{
	struct metric metric = { .name = listing->parts.base,
				 .description = "A figure that perf worked out itself.",
				 .unit = listing->first.unit ? listing->first.unit : "",
				 .scale = 1,
				 .low = -INFINITY,
				 .high = INFINITY };
	struct catalog_metric ours;
	const char *unit;

	if (!find_namesake(import, listing->parts.base, &ours))
		return metric;
	catalog_scale(ours.scale_unit, &unit);
	metric.unit = *metric.unit && !metric_is_percentage(&metric) ? metric.unit : unit;
	metric.description = ours.description;
	metric.low = ours.low;
	metric.high = ours.high;
	metric.useful = ours.useful;
	metric.parent = ours.parent && !name_equal(ours.parent, "root") &&
					without_prefix(metric.name) != metric.name
				? arena_printf(import->arena, INTEL_PREFIX "%s", ours.parent)
				: ours.parent;
	*guidance = (struct guidance){ .parent = metric.parent, .advice = ours.advice };
	return metric;
}

static bool is_printed(const struct selection *selection, const struct metric_variant *variant)
{
	return !variant->unavailable && variant->formula->inputs.count &&
	       selection->events.items[variant->inputs[0]].origin == ORIGIN_PRINTED;
}

/* The metric that is to have the figure, or NULL where the counts give that value themselves. */
static struct metric *find_home(struct import *import, const struct metric *printed)
{
	metric_list *metrics = &import->selection.metrics;

	vector_for_each(metric, metrics) {
		if (!name_equal(without_prefix(metric->name), without_prefix(printed->name)))
			continue;
		vector_for_each(variant, &metric->variants)
			if (!variant->unavailable)
				return is_printed(&import->selection, variant) ? metric : NULL;
		*metric = *printed;
		return metric;
	}
	vector_push(import->arena, metrics, *printed);
	return &metrics->items[metrics->count - 1];
}

static void add_level_one_identity(struct import *import, int core_type)
{
	struct selection *selection = &import->selection;
	struct identity identity = { .name = "level-1 shares",
				     .core_type = core_type,
				     .whole = NONE,
				     .constant = 100,
				     .tolerance = ROUNDED_SHARES_TOLERANCE };

	vector_for_each(metric, &selection->metrics)
		vector_for_each(variant, &metric->variants)
			if (variant->core_type == core_type &&
			    name_equal(variant->guidance.parent, "root") &&
			    is_printed(selection, variant))
				vector_push(import->arena, &identity.parts,
					    (int)(metric - selection->metrics.items));
	if (identity.parts.count >= LEVEL_ONE_NODES)
		vector_push(import->arena, &selection->identities, identity);
}

void import_add_printed_metrics(struct import *import)
{
	struct selection *selection = &import->selection;

	vector_for_each(listing, &import->listings) {
		const int type =
			listing->core_pmu == NONE ? NONE : import->core_types[listing->core_pmu];
		struct metric_variant variant = { .core_type = type, .inputs = &listing->event };
		struct metric printed, *home;
		struct formula *formula;
		const char *text;

		if (!listing->first.is_figure)
			continue;
		selection->events.items[listing->event].origin = ORIGIN_PRINTED;
		selection->events.items[listing->event].hidden = true;
		selection->counters.items[listing->member].core_type = type;
		printed = describe(import, listing, &variant.guidance);
		home = find_home(import, &printed);
		/* Shares of two core types must not be added, and unlike formulas get no total. */
		text = type == NONE ? "figure" : arena_printf(import->arena, "figure_%d", type);
		if (!home || metric_variant_for(home, type) != NONE ||
		    formula_compile(import->arena, text, &(struct formula_env){ 0 }, &formula,
				    NULL))
			continue;
		variant.formula = formula;
		if (import->measurement.has_intervals ||
		    import->measurement.breakdown != SCOPE_TOTAL)
			notes_add(import->arena, &variant.notes,
				  "over several rows or intervals, it is the plain mean of perf's "
				  "figures");
		vector_push(import->arena, &home->variants, variant);
	}
	for (int type = NONE; type < (int)selection->core_types.count; type++)
		add_level_one_identity(import, type);
}
