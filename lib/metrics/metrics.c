/* Fills in a selection's metrics and identities. */
#include "metrics/metrics.h"

#include <math.h>
#include <stdlib.h>

#include "platform/lists.h"

#define IMPLIED_TOLERANCE 0.05

enum {
	FULL_LEVEL_ONE = 4 /* front end, back end, bad speculation and useful work */
};

static bool same_formula(const struct formula *left, const int *left_inputs,
			 const struct formula *right, const int *right_inputs)
{
	if (!left || !right)
		return left == right;
	return formula_equal(left, right) &&
	       !memcmp(left_inputs, right_inputs, left->inputs.count * sizeof(*left_inputs));
}

bool variants_agree(const struct found_metrics *found_metrics,
		    const struct metric_variant *variants, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const struct metric_variant *left = &variants[0], *right = &variants[i];

		if (!text_equal(left->unavailable, right->unavailable) ||
		    !text_equal(left->doubt, right->doubt) ||
		    !text_equal(left->constraint, right->constraint) ||
		    !same_formula(left->formula, left->inputs, right->formula, right->inputs) ||
		    !same_formula(left->other_formula, left->other_inputs, right->other_formula,
				  right->other_inputs))
			return false;
	}
	return count == found_metrics->width;
}

/*
 * Vendors give no ranges. What they subtract is always a remainder, whereas a user's own formula
 * may be any difference. Outside a tree, "%" may be a rate that passes 100.
 */
static void imply_range(struct metric *metric, bool of_a_cpu)
{
	bool percentage = metric_is_percentage(metric);

	if (percentage || of_a_cpu)
		metric->low = 0;
	if (percentage && (metric->parent || name_starts_with(metric->unit, "percent of") ||
			   (of_a_cpu && text_ends_with(metric->name, "_ratio"))))
		metric->high = 100;
}

static struct metric describe(const struct found_metric *found_metric)
{
	const struct definition *definition = found_metric->definitions;
	const struct catalog_metric *entry;
	struct catalog_core core;
	struct metric metric;

	while (!definition->present)
		definition++;
	entry = &definition->entry;
	metric = (struct metric){
		.name = found_metric->name,
		.description = entry->description ? entry->description : entry->long_description,
		.groups = entry->groups,
		.low = entry->low,
		.high = entry->high,
		.requested = found_metric->requested,
		.parent = entry->parent,
		.useful = entry->useful,
	};
	metric.scale = catalog_scale(entry->scale_unit, &metric.unit);
	if (isinf(metric.low) && isinf(metric.high))
		imply_range(&metric,
			    definition->model.cpu_ids && !catalog_core(&definition->model, &core));
	return metric;
}

static const struct definition *definition_of(const struct found_metric *found_metric,
					      const struct metric_variant *variant)
{
	return &found_metric->definitions[variant->core_type == NONE ? 0 : variant->core_type];
}

void metric_add(struct resolver *resolver, const struct found_metrics *found_metrics,
		const struct found_metric *found_metric, const struct metric_variant *variants,
		size_t count, const char *suffix)
{
	struct metric metric = describe(found_metric);
	bool renamed = suffix && *suffix, alike = variants_agree(found_metrics, variants, count);
	struct metric_variant *first;

	if (renamed) {
		metric.name = arena_printf(resolver->arena, "%s:%s", metric.name, suffix);
		metric.parent = NULL;
	}
	for (size_t i = 0; i < count; i++) {
		struct metric_variant variant = variants[i];

		if (!renamed)
			variant.guidance =
				guidance_for(resolver, definition_of(found_metric, &variant));
		alike = alike &&
			(count == 1 || !(variant.guidance.parent || variant.guidance.threshold));
		vector_push(resolver->arena, &metric.variants, variant);
	}
	first = metric.variants.items;
	if (alike && first) {
		first->core_type = NONE;
		for (size_t i = 1; i < count; i++) {
			vector_for_each(note, &variants[i].notes)
				resolver_note(resolver, &first->notes, *note);
			vector_for_each(remark, &variants[i].errata)
				resolver_note(resolver, &first->errata, *remark);
		}
		metric.variants.count = 1;
	}
	vector_push(resolver->arena, &resolver->selection->metrics, metric);
}

static int last_event(const struct selection *selection, const struct metric *metric)
{
	int last = 0;

	vector_for_each(variant, &metric->variants)
		for (size_t i = 0; variant->formula && i < variant->formula->inputs.count; i++)
			if (variant->inputs[i] > last &&
			    selection->events.items[variant->inputs[i]].source == EVENT_COUNTED)
				last = variant->inputs[i];
	return last;
}

static int compare_by_events(const void *left, const void *right, void *selection)
{
	const struct metric *first = left, *second = right;
	int order = last_event(selection, first) - last_event(selection, second);

	return order ? order : strcmp(first->name, second->name);
}

void metrics_follow_events(struct resolver *resolver, size_t first)
{
	struct selection *selection = resolver->selection;

	if (selection->metrics.count > first)
		qsort_r(selection->metrics.items + first, selection->metrics.count - first,
			sizeof(struct metric), compare_by_events, selection);
}

/* The metrics that one model gave one core type. */
struct members {
	struct resolver *resolver;
	const struct catalog_model *model;
	struct names by_name;
};

/* Parts that are shown without their whole must still fit in the most that it can be. */
static bool bound_by_range(const struct members *members, const char *name,
			   struct identity *identity)
{
	struct catalog_metric whole;

	if (!catalog_find_metric(members->model, name, 0, &whole) || !isfinite(whole.high))
		return false;
	identity->constant = whole.high;
	identity->at_most = true;
	return true;
}

static void try_identity(const struct members *members, const struct catalog_identity *entry,
			 int core_type)
{
	struct resolver *resolver = members->resolver;
	struct list_reader parts = { .rest = entry->parts };
	struct identity identity = {
		.name = entry->name,
		.core_type = core_type,
		.whole = NONE,
		.tolerance = entry->tolerance,
		.at_most = entry->at_most,
	};

	if (!text_to_double(entry->whole, &identity.constant)) {
		identity.whole = names_find(&members->by_name, entry->whole);
		if (identity.whole == NONE && !bound_by_range(members, entry->whole, &identity))
			return;
	}
	while (list_next(&parts)) {
		int part = names_find(&members->by_name, parts.name);

		/* No part is negative, so those that were chosen must still fit in the whole. */
		if (part == NONE)
			identity.at_most = true;
		else
			vector_push(resolver->arena, &identity.parts, part);
	}
	if (identity.parts.count > (identity.whole == NONE && identity.at_most))
		vector_push(resolver->arena, &resolver->selection->identities, identity);
}

/*
 * Vendors state no identities, but the percentages at level 1 share one whole. They fill it where
 * useful work is among them.
 */
static void imply_level_one(const struct members *members, int core_type, int identity_type)
{
	CLEANUP(buffer_release) struct buffer parts = { 0 };
	struct catalog_identity shares = { "level-1 shares", .whole = "100", .at_most = true,
					   .tolerance = IMPLIED_TOLERANCE };
	struct resolver *resolver = members->resolver;
	struct catalog_metric entry;
	size_t count = 0;
	bool useful = false;

	for (size_t i = 0; catalog_metric_at(members->model, i, &entry); i++) {
		struct metric shape = { 0 };

		if (!name_equal(entry.parent, "root") ||
		    !entry_fits_core(resolver->platform, core_type, entry.pmu))
			continue;
		catalog_scale(entry.scale_unit, &shape.unit);
		if (!metric_is_percentage(&shape) || isfinite(entry.high))
			return;
		buffer_printf(&parts, "%s%s", count++ ? ";" : "", entry.name);
		useful |= entry.useful;
	}
	shares.parts = buffer_text(&parts);
	shares.at_most = !useful || count < FULL_LEVEL_ONE;
	try_identity(members, &shares, identity_type);
}

/* A part of a level must not pass for all of it. */
static void mark_partial_levels(const struct members *members, int core_type)
{
	struct resolver *resolver = members->resolver;
	struct names partial_parents = { 0 };
	struct catalog_metric entry;

	for (size_t i = 0; catalog_metric_at(members->model, i, &entry); i++)
		if (entry.parent && !entry.useful &&
		    names_find(&members->by_name, entry.name) == NONE &&
		    entry_fits_core(resolver->platform, core_type, entry.pmu))
			names_put(resolver->arena, &partial_parents, entry.parent, 0);
	vector_for_each(metric, &resolver->selection->metrics)
		vector_for_each(variant, &metric->variants)
			if (variant->guidance.parent &&
			    names_find(&members->by_name, metric->name) != NONE &&
			    (variant->core_type == core_type || variant->core_type == NONE))
				variant->guidance.lacks_siblings =
					names_find(&partial_parents, variant->guidance.parent) !=
					NONE;
}

static void select_from_model(struct resolver *resolver, const struct found_metrics *found_metrics,
			      size_t column, const struct catalog_model *model)
{
	const struct selection *selection = resolver->selection;
	struct members members = { resolver, model };
	int identity_type = found_metrics->width > 1 ? (int)column : NONE;
	struct catalog_identity entry;
	bool has_own = catalog_identity_at(model, 0, &entry), has_root = false, has_tree = false;
	const int core_type = resolver->platform->types.count ? (int)column : NONE;

	for (size_t i = 0; i < selection->metrics.count; i++) {
		const char *name = selection->metrics.items[i].name;
		int index = names_find(&found_metrics->by_name, name);
		const struct definition *definition =
			index == NONE ? NULL
				      : &found_metrics->list.items[index].definitions[column];

		if (!definition || !definition->present ||
		    !catalog_same_model(&definition->model, model))
			continue;
		names_put(resolver->arena, &members.by_name, name, (int)i);
		has_tree |= definition->entry.parent != NULL;
		has_root |= name_equal(definition->entry.parent, "root");
	}
	if (has_tree)
		mark_partial_levels(&members, core_type);
	for (size_t i = 0; members.by_name.count && catalog_identity_at(model, i, &entry); i++)
		try_identity(&members, &entry, identity_type);
	if (has_root && !has_own)
		imply_level_one(&members, core_type, identity_type);
}

void select_identities(struct resolver *resolver, const struct found_metrics *found_metrics)
{
	for (size_t column = 0; column < found_metrics->width; column++) {
		int core_type = resolver->platform->types.count ? (int)column : NONE;

		vector_for_each(model, &platform_facts(resolver->platform, core_type)->models)
			select_from_model(resolver, found_metrics, column, model);
	}
}
