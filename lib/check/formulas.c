/* Formulas and thresholds that do not parse, name what does not exist or form a cycle. */
#include "check/subject.h"
#include "expr/lexer.h"

struct formula_reading {
	struct subject *subject;
	const struct catalog_metric *metric;
	const char *key, *text;
};

static bool parses(const struct formula_reading *reading)
{
	struct folding folding = { reading->subject, reading->metric, .alone = true };
	const struct pmustat_diag *diag = &folding.diag;
	struct formula *formula;

	if (!fold(&folding, reading->text, &formula))
		return true;
	flag_entry(reading->subject, "formula", reading->metric, diag->remedy, "%s: %s%s%s%s",
		   reading->key, diag->cause, *diag->excerpt ? ", in '" : "", diag->excerpt,
		   *diag->excerpt ? "'" : "");
	return false;
}

/* Whether has_event keeps the formula from ever needing this name. */
static bool is_guarded(const struct formula_reading *reading, const char *name)
{
	struct folding folding = { reading->subject, reading->metric, .alone = true };
	struct formula *formula;

	if (!strstr(reading->text, "has_event"))
		return false;
	for (; folding.setting < SETTING_COUNT && !fold(&folding, reading->text, &formula);
	     folding.setting++)
		vector_for_each(input, &formula->inputs)
			if (text_equal(*input, name))
				return false;
	return true;
}

static void check_name(const struct formula_reading *reading, const char *name)
{
	struct subject *subject = reading->subject;
	const struct catalog_metric *metric = reading->metric;
	struct catalog_metric other;
	const struct checked_input *input;

	if (subject_find_metric(subject, metric, name, &other))
		return;
	input = subject_input(subject, name);
	if (input->fault && !is_guarded(reading, name))
		flag_entry(subject, input->rule, metric,
			   input->fix ? input->fix : suggest_name(subject, input->unknown),
			   "%s: %s", reading->key, input->fault);
	else if (input->other_unit && names_core_type(metric->pmu))
		flag_entry(subject, "unknown-name", metric,
			   subject_text(subject, "name an event of %s", metric->pmu),
			   "%s: the metric is for %s, but only %s has %s", reading->key,
			   metric->pmu, input->other_unit, name);
}

static void check_cpu_id(const struct formula_reading *reading, const char *id)
{
	if (!could_match_cpu(reading->subject->model.arch, id))
		flag_entry(reading->subject, "bad-value", reading->metric, CPU_ID_FIX,
			   "%s: no CPU can match the id %s", reading->key, id);
}

/* Folding drops the branches that are not taken, so this goes by the text. */
static void check_names(const struct formula_reading *reading)
{
	struct token token = token_scan(reading->text);
	struct token previous = token; /* the last word */

	for (; token.kind != TOKEN_END; token = token_scan(token.start + token.length)) {
		if (token_is_name(&token) && !token_is(&previous, "has_event")) {
			const char *name = token_name(reading->subject->arena, &token);

			if (token_is(&previous, "strcmp_cpuid_str"))
				check_cpu_id(reading, name);
			else
				check_name(reading, name);
		}
		if (token.kind == TOKEN_WORD)
			previous = token;
	}
}

static bool check_text(const struct formula_reading *reading)
{
	if (!parses(reading))
		return false;
	check_names(reading);
	return true;
}

static bool has_all_inputs(struct subject *subject, const struct formula *formula)
{
	vector_for_each(name, &formula->inputs)
		if (subject_input(subject, *name)->fault)
			return false;
	return true;
}

/* A file that names no CPU is tried on every core, and most formulas are the same on them all. */
static int fold_once(struct folding *folding, const struct formula **out)
{
	struct subject *subject = folding->subject;
	struct check *check = subject->check;
	const char *key = subject_text(subject, "%p", (const void *)folding->metric->formula);
	int known = subject->tentative ? names_find(&check->portable_index, key) : NONE, error;
	struct catalog_metric unused;
	struct formula *formula;
	bool is_portable = known != NONE && check->portable.items && check->portable.items[known];

	for (size_t i = 0; is_portable && i < check->portable.items[known]->inputs.count; i++)
		is_portable = !subject_find_metric(subject, folding->metric,
						   check->portable.items[known]->inputs.items[i],
						   &unused);
	if (is_portable) {
		*out = check->portable.items[known];
		return 0;
	}
	folding->arena = subject->tentative && known == NONE ? check->arena : NULL;
	error = fold(folding, folding->metric->formula, &formula);
	*out = error ? NULL : formula;
	if (!folding->arena)
		return error;
	names_put(check->arena, &check->portable_index, arena_strdup(check->arena, key),
		  (int)check->portable.count);
	vector_push(check->arena, &check->portable,
		    error || folding->asked_the_cpu || formula->tests_cpu_id ? NULL : formula);
	return error;
}

/* A metric that only draws on a broken one is not at fault itself. */
static const struct formula *link_metric(struct subject *subject,
					 const struct catalog_metric *metric)
{
	struct folding folding = { subject, metric };
	struct names *too_deep = &subject->check->too_deep;
	const struct formula *formula;
	int error;

	/* What is too deep for any CPU need not be folded again for each one. */
	if (subject->tentative && names_find(too_deep, metric->name) != NONE)
		return NULL;
	error = fold_once(&folding, &formula);
	if (error == -E2BIG)
		names_put(subject->check->arena, too_deep, metric->name, 0);

	if (!subject->tentative && (error == -E2BIG || (error == -ELOOP && folding.reached_itself)))
		flag_entry(subject, error == -ELOOP ? "cycle" : "formula", metric,
			   folding.diag.remedy, "%s", folding.diag.cause);
	return error || (subject->tentative && !has_all_inputs(subject, formula)) ? NULL : formula;
}

void check_formulas(struct subject *subject)
{
	struct examined examined;
	const struct catalog_metric *metric = &examined.entry;

	for (size_t i = 0; catalog_metric_at(&subject->model, i, &examined.entry); i++) {
		struct formula_reading formula = { subject, metric, "MetricExpr", metric->formula };
		struct formula_reading threshold = { subject, metric, "MetricThreshold",
						     metric->threshold };

		if (!subject_owns(subject, metric->pmu))
			continue;
		if (!subject->tentative && metric->threshold)
			check_text(&threshold);
		examined.formula = subject->tentative || check_text(&formula)
					   ? link_metric(subject, metric)
					   : NULL;
		vector_push(subject->arena, &subject->metrics, examined);
	}
}
