/* Metrics, with their formulas as each core type folds them, and the groups that they form. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "list/listing.h"

typedef VECTOR(struct catalog_metric) listed_metrics;

/* Of several metrics with one name, the first in search order is the one that counts. */
static int collect(struct listing *listing, int core_type, listed_metrics *metrics,
		   struct pmustat_diag *diag)
{
	struct catalog_metric metric;
	struct catalog_model model;
	struct names seen = { 0 };
	int more;

	for (size_t i = 0;
	     (more = platform_model_at(listing->platform, core_type, i, &model, diag)) > 0; i++)
		for (size_t j = 0; catalog_metric_at(&model, j, &metric); j++)
			if (platform_offers(listing->platform, core_type, metric.pmu,
					    metric.compat) &&
			    listing_first_sight(listing, &seen, metric.name))
				vector_push(listing->arena, metrics, metric);
	return more;
}

/* What `stat -M NAME` would compute on one core type. */
struct folded {
	struct arena *arena;
	const char *formula;
	string_list definitions, inputs, errata, notes;
};

static const char *node_text(struct arena *arena, const struct formula *formula, size_t node)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	formula_print_node(formula, node, &text);
	return arena_strdup(arena, buffer_text(&text));
}

static void take_formula(struct folded *folded, const struct formula *formula)
{
	struct arena *arena = folded->arena;
	struct names defined = { 0 };

	folded->formula = node_text(arena, formula, formula->node_count - 1);
	folded->inputs = formula->inputs;
	for (size_t i = formula->node_count; i--;) {
		const struct formula_node *node = &formula->nodes[i];

		if (node->op != FORMULA_REFERENCE || names_find(&defined, node->name) != NONE)
			continue;
		names_put(arena, &defined, node->name, 0);
		vector_push(arena, &folded->definitions,
			    arena_printf(arena, "%s = %s", node->name,
					 node_text(arena, formula, node->operands[0])));
	}
}

static void take_remark(struct folded *folded, const struct metric_variant *variant,
			const char *remark)
{
	string_list *list = &folded->notes;

	vector_for_each(of_erratum, &variant->errata)
		if (text_equal(*of_erratum, remark))
			list = &folded->errata;
	vector_push(folded->arena, list, remark);
}

static const struct metric_variant *find_variant(const struct selection *selection,
						 const char *name, int core_type)
{
	vector_for_each(metric, &selection->metrics)
		if (name_equal(metric->name, name))
			vector_for_each(variant, &metric->variants)
				if (variant->core_type == core_type || variant->core_type == NONE)
					return variant;
	return NULL;
}

static const char *unsupported_input(const struct selection *selection,
				     const struct metric_variant *variant, int core_type)
{
	for (size_t i = 0;
	     variant->formula && variant->inputs && i < variant->formula->inputs.count; i++)
		vector_for_each(counter, &selection->counters)
			if (counter->event == variant->inputs[i] &&
			    counter->core_type == core_type && counter->unsupported)
				return counter->unsupported;
	return NULL;
}

/* Gives why the metric has no value there, or NULL. */
static const char *fold(struct folded *folded, struct platform *platform, int core_type,
			const char *name)
{
	struct request request = { .metrics = { &name, 1, 1 }, .no_basic = true };
	const struct metric_variant *variant;
	struct selection *selection;
	struct pmustat_diag why;

	if (resolve_request(folded->arena, platform, &request, &selection, &why))
		return arena_strdup(folded->arena, why.cause);
	variant = find_variant(selection, name, core_type);
	if (!variant)
		return "this core type does not compute it";
	if (variant->formula)
		take_formula(folded, variant->formula);
	vector_for_each(note, &variant->notes)
		take_remark(folded, variant, *note);
	if (variant->doubt)
		take_remark(folded, variant, variant->doubt);
	return variant->unavailable ? variant->unavailable
				    : unsupported_input(selection, variant, core_type);
}

static bool is_wanted(struct listing *listing, const struct catalog_metric *metric)
{
	struct catalog_metric aliased;

	return listing_matches(listing, metric->name) ||
	       name_in_list(listing->pattern, metric->groups, ';') ||
	       (catalog_find_metric(&metric->model, listing->pattern, 0, &aliased) &&
		text_equal(aliased.name, metric->name));
}

static void put_metric(struct listing *listing, int core_type, const struct catalog_metric *metric)
{
	const struct core_type *type = &listing->types->items[core_type];
	struct entry entry = { .name = metric->name, .description = metric->description };
	/* A core's own metrics suit it, but those for every CPU may need events that it lacks. */
	bool in_doubt = type->pmu_name && !metric->model.cpu_ids &&
			catalog_is_builtin(metric->model.catalog);
	struct fields *fields = &listing->fields;
	/* Dropped at once, since a vendor's catalogue has hundreds of large metrics. */
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	struct folded folded = { scratch };
	string_list groups;
	const char *unit;
	double scale = catalog_scale(metric->scale_unit, &unit);

	if (listing_is_detailed(listing) || (in_doubt && !listing->names_only))
		entry.obstacle = fold(&folded, listing->platform, core_type, metric->name);
	if (!entry_begin(listing, &entry))
		return;
	groups = listing_split(listing, metric->groups);
	if (!fields->document)
		field_text(fields, "core_type", type->name);
	field_text(fields, "details",
		   text_equal(metric->long_description, metric->description)
			   ? NULL
			   : metric->long_description);
	field_names(fields, "groups", &groups);
	field_text(fields, "formula", folded.formula ? folded.formula : metric->formula);
	field_sentences(fields, "where", &folded.definitions);
	field_number(fields, "scale", scale != 1 || !fields->document ? scale : NAN);
	field_text(fields, "unit", unit);
	field_names(fields, "inputs", &folded.inputs);
	field_sentences(fields, "errata", &folded.errata);
	field_text(fields, "threshold", metric->threshold);
	field_text(fields, "catalogue", catalog_name(metric->model.catalog));
	field_sentences(fields, "notes", &folded.notes);
	fields_close(&listing->fields);
}

int list_metrics(struct listing *listing, struct pmustat_diag *diag)
{
	for (int i = 0; (size_t)i < listing->types->count; i++) {
		const struct core_type *type = &listing->types->items[i];
		listed_metrics metrics = { 0 };
		int error = collect(listing, i, &metrics, diag);

		if (error)
			return error;
		listing_add_section(
			listing,
			arena_printf(listing->arena, "Metrics of %s%s", type->name,
				     type->pmu_name
					     ? ""
					     : " (most need a core PMU, which is not here)"));
		vector_for_each(metric, &metrics)
			if (is_wanted(listing, metric))
				put_metric(listing, i, metric);
	}
	return 0;
}

struct metric_group {
	const char *name, *description;
	string_list members, core_types;
	struct names seen_members;
};

struct metric_groups {
	VECTOR(struct metric_group) list;
	struct names index;
};

static void join_group(struct listing *listing, struct metric_groups *groups, const char *name,
		       const char *member, const char *core_type)
{
	int index = names_find(&groups->index, name);
	struct metric_group *group;

	if (index == NONE || !groups->list.count) {
		index = (int)groups->list.count;
		vector_push(listing->arena, &groups->list, (struct metric_group){ name });
		names_put(listing->arena, &groups->index, name, index);
	}
	group = &groups->list.items[index];
	if (listing_first_sight(listing, &group->seen_members, member))
		vector_push(listing->arena, &group->members, member);
	if (!group->core_types.count ||
	    group->core_types.items[group->core_types.count - 1] != core_type)
		vector_push(listing->arena, &group->core_types, core_type);
}

static int collect_groups(struct listing *listing, int core_type, struct metric_groups *groups,
			  struct pmustat_diag *diag)
{
	listed_metrics metrics = { 0 };
	struct catalog_group about;
	struct catalog_model model;
	int error = collect(listing, core_type, &metrics, diag);

	vector_for_each(metric, &metrics) {
		string_list names = listing_split(listing, metric->groups);

		vector_for_each(name, &names)
			join_group(listing, groups, *name, metric->name,
				   listing->types->items[core_type].name);
	}
	for (size_t i = 0;
	     !error && platform_model_at(listing->platform, core_type, i, &model, NULL) > 0; i++) {
		for (size_t j = 0; catalog_group_at(&model, j, &about); j++) {
			int index = names_find(&groups->index, about.name);

			if (index != NONE && groups->list.items &&
			    !groups->list.items[index].description)
				groups->list.items[index].description = about.description;
		}
	}
	return error;
}

static int by_name(const void *left, const void *right)
{
	return name_compare(((const struct metric_group *)left)->name,
			    ((const struct metric_group *)right)->name);
}

int list_groups(struct listing *listing, struct pmustat_diag *diag)
{
	struct metric_groups groups = { 0 };

	for (int i = 0; (size_t)i < listing->types->count; i++) {
		int error = collect_groups(listing, i, &groups, diag);

		if (error)
			return error;
	}
	if (groups.list.count)
		qsort(groups.list.items, groups.list.count, sizeof(*groups.list.items), by_name);
	listing_add_section(listing, "Metric groups");
	vector_for_each(group, &groups.list) {
		struct entry entry = { .name = group->name, .description = group->description };

		if (!listing_matches(listing, group->name) || !entry_begin(listing, &entry))
			continue;
		field_names(&listing->fields, "metrics", &group->members);
		if (!listing->fields.document || listing->types->count > 1)
			field_names(&listing->fields, "core_types", &group->core_types);
		fields_close(&listing->fields);
	}
	return 0;
}
