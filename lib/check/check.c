/* Runs every rule on every model, and keeps the findings. */
#include <stdlib.h>

#include "base/notes.h"
#include "check/subject.h"

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

void check_flag(struct check *check, const char *rule, const char *file, const char *name,
		const char *fix, const char *format, ...)
{
	const char *cause, *label;
	va_list arguments;

	va_start(arguments, format);
	cause = arena_vprintf(check->arena, format, arguments);
	va_end(arguments);
	label = arena_printf(check->arena, "%s\n%s\n%s", or_empty(file), or_empty(name), cause);
	/* One entry is seen again for each CPU that its model serves. */
	if (names_find(&check->reported, label) != NONE)
		return;
	names_put(check->arena, &check->reported, label, 0);
	vector_push(check->arena, &check->report.findings,
		    (struct catalog_defect){ arena_strdup(check->arena, rule),
					     arena_strdup(check->arena, or_empty(file)),
					     arena_strdup(check->arena, name), cause,
					     arena_strdup(check->arena, fix) });
}

void examine_subject(struct subject *subject)
{
	if (subject->general) {
		refold_formulas(subject);
	} else {
		check_codes(subject);
		check_formulas(subject);
		check_uncore_codes(subject);
		check_duplicate_codes(subject);
		check_links(subject);
	}
	check_gates(subject);
	check_multiplexing(subject);
	check_scheduling(subject);
}

/* Misspelt keys, repeated names and the like, which the compiler saw. */
static void take_defects(struct check *check, const struct catalog_model *model)
{
	struct catalog_defect defect;

	for (size_t i = 0; catalog_defect_at(model, i, &defect); i++)
		if (text_equal(defect.rule, "formula")) /* check_formulas says more of it */
			continue;
		else if (defect.rule)
			check_flag(check, defect.rule, defect.file, defect.name, defect.fix, "%s",
				   defect.cause);
		else
			notes_add(check->arena, &check->report.notes, "%s: %s", defect.file,
				  defect.cause);
}

static void note_models(struct check *check, const string_list *models, const char *limit)
{
	CLEANUP(buffer_release) struct buffer names = { 0 };

	notes_put_names(&names, models, models->count);
	if (models->count)
		notes_add(check->arena, &check->report.notes, "%s: %s", buffer_text(&names), limit);
}

static int by_place(const void *left_item, const void *right_item)
{
	const struct catalog_defect *left = left_item, *right = right_item;
	int order = strcmp(left->file, right->file);

	if (!order)
		order = name_compare(or_empty(left->name), or_empty(right->name));
	return order ? order : strcmp(left->cause, right->cause);
}

int check_catalog(struct arena *arena, const struct catalog *source,
		  const struct check_options *options, struct check_report *out,
		  struct pmustat_diag *diag)
{
	CLEANUP(catalog_cleanup) struct catalog *builtin = NULL;
	struct check check = { arena, source, .options = options, .reported.exact_case = true };
	struct catalog_model model;
	int error = catalog_open_builtin(&builtin, diag);

	check.builtin = builtin;
	if (!error)
		error = catalog_verify(source, diag);
	if (!error)
		error = find_asked_cpus(&check, diag);
	if (error)
		return error;
	for (size_t i = 0; catalog_model_at(source, i, &model); i++) {
		if (!is_asked_for(&check, &model))
			continue;
		take_defects(&check, &model);
		check_core(&check, &model);
		check_spelling(&check, &model);
		examine_for_each_cpu(&check, &model);
	}
	note_models(&check, &check.without_rules,
		    "the counters are not known, so whether metrics fit them was not checked");
	note_models(&check, &check.without_cpu,
		    "no CPU is named, so event codes were not checked; give --machine");
	note_models(&check, &check.without_pmu,
		    "only a machine has the exact fields of its uncore PMUs; to check against "
		    "them, give --sysroot / or a capture");
	if (check.report.findings.count)
		qsort(check.report.findings.items, check.report.findings.count,
		      sizeof(*check.report.findings.items), by_place);
	*out = check.report;
	return 0;
}
