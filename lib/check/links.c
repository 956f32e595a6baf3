/* Names outside formulas: in the top-down tree, identities, errata and the core object. */
#include "base/bounds.h"
#include "check/subject.h"

static bool find_metric(const struct subject *subject, const char *name, struct catalog_metric *out)
{
	vector_for_each(model, &subject->scope)
		for (size_t nth = 0; catalog_find_metric(model, name, nth, out); nth++)
			if (!names_core_type(out->pmu) || subject_owns(subject, out->pmu))
				return true;
	return false;
}

static void need_metric(struct subject *subject, const char *file, const char *owner,
			const char *key, const char *name)
{
	struct catalog_metric metric;

	if (!find_metric(subject, name, &metric))
		check_flag(subject->check, "unknown-name", file, owner, suggest_name(subject, name),
			   "%s: there is no metric %s", key, name);
}

static void need_event(struct subject *subject, const char *file, const char *owner,
		       const char *key, const char *name)
{
	if (subject_input(subject, name)->unknown)
		check_flag(subject->check, "unknown-name", file, owner, suggest_name(subject, name),
			   "%s: there is no event %s", key, name);
}

static void check_parent(struct subject *subject, const struct catalog_metric *metric)
{
	struct catalog_metric above = *metric;

	if (!metric->parent || name_equal(metric->parent, "root"))
		return;
	need_metric(subject, metric->file, metric->name, "TopdownParent", metric->parent);
	for (int depth = 0;
	     depth < NESTING_LIMIT && above.parent && find_metric(subject, above.parent, &above);
	     depth++)
		if (name_equal(above.name, metric->name)) {
			flag_entry(subject, "cycle", metric, "lead one of its parents to \"root\"",
				   "TopdownParent: the metric is below itself");
			return;
		}
}

static bool is_group_or_metric(const struct subject *subject, const char *name)
{
	struct catalog_metric metric;

	vector_for_each(model, &subject->scope)
		for (size_t i = 0; catalog_metric_at(model, i, &metric); i++)
			if (name_in_list(name, metric.groups, ';') || name_equal(name, metric.name))
				return true;
	return false;
}

static void check_next_groups(struct subject *subject, const struct catalog_metric *metric)
{
	char *rest = arena_strdup(subject->arena, metric->next_groups);

	for (const char *name; (name = strsep(&rest, ", "));)
		if (*name && !is_group_or_metric(subject, name))
			flag_entry(subject, "unknown-name", metric, "name what -M takes",
				   "NextGroups: there is no group or metric %s", name);
}

static void check_identity(struct subject *subject, const struct catalog_identity *identity)
{
	struct list_reader parts = { .rest = identity->parts };
	double number;

	while (list_next(&parts))
		need_metric(subject, identity->file, identity->name, "Parts", parts.name);
	if (!text_to_double(identity->whole, &number))
		need_metric(subject, identity->file, identity->name, "Whole", identity->whole);
}

static void check_erratum(struct subject *subject, const struct catalog_erratum *erratum)
{
	struct list_reader pairs = { .rest = erratum->distorts };

	while (list_next(&pairs)) {
		struct pmustat_diag diag;
		struct formula *formula;

		need_event(subject, erratum->file, erratum->name, "Distorts", pairs.name);
		if (formula_compile(subject->arena, pairs.value, &(struct formula_env){ 0 },
				    &formula, &diag)) {
			flag_entry(subject, "formula", erratum, diag.remedy, "Distorts: %s",
				   diag.cause);
			continue;
		}
		vector_for_each(input, &formula->inputs)
			need_event(subject, erratum->file, erratum->name, "Distorts", *input);
	}
}

void check_links(struct subject *subject)
{
	struct catalog_identity identity;
	struct catalog_erratum erratum;
	struct catalog_core core = { 0 };
	bool has_core = catalog_core(&subject->model, &core);
	struct list_reader generics = { .rest = core.generic_events };

	vector_for_each(metric, &subject->metrics) {
		const struct catalog_metric *entry = &metric->entry;

		check_parent(subject, entry);
		check_next_groups(subject, entry);
		/* A vendor's is taken from prose, and may name a sampling event that it lacks. */
		if (entry->locate && has_core)
			need_event(subject, entry->file, entry->name, "Locate", entry->locate);
	}
	for (size_t i = 0; catalog_identity_at(&subject->model, i, &identity); i++)
		check_identity(subject, &identity);
	for (size_t i = 0; catalog_erratum_at(&subject->model, i, &erratum); i++)
		check_erratum(subject, &erratum);
	while (list_next(&generics))
		if (!generic_exists(generics.name))
			flag_entry(subject, "unknown-name", &core, "spell it as 'perf list' does",
				   "GenericEvents: perf has no event %s", generics.name);
}
