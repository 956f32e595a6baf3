/* Formulas and thresholds that do not parse, name what does not exist or form a cycle. */
#include "check/subject.h"
#include "expr/lexer.h"

struct formula_reading {
	struct subject *subject;
	const struct catalog_metric *metric;
	const char *key, *text;
};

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
	if (input->flaw.cause && !is_guarded(reading, name))
		flag_entry(subject, input->flaw.rule, metric,
			   input->fix ? input->fix : suggest_name(subject, input->unknown),
			   "%s: %s", reading->key, input->flaw.cause);
	else if (input->other_unit && names_core_type(metric->pmu))
		flag_entry(subject, "unknown-name", metric,
			   subject_text(subject, "name an event of %s", metric->pmu),
			   "%s: the metric is for %s, but only %s has %s", reading->key,
			   metric->pmu, input->other_unit, name);
}

/* Folding drops the branches that are not taken, so this goes by the text. */
static void check_names(const struct formula_reading *reading)
{
	struct subject *subject = reading->subject;
	struct token token = token_scan(reading->text);
	struct token previous = token; /* the last word */

	for (; token.kind != TOKEN_END; token = token_scan(token.start + token.length)) {
		if (token_is_name(&token) && !token_is(&previous, "has_event")) {
			const char *name = token_name(subject->arena, &token);

			if (!token_is(&previous, "strcmp_cpuid_str"))
				check_name(reading, name);
			else if (!could_match_cpu(subject->model.arch, name))
				flag_entry(subject, "bad-value", reading->metric, CPU_ID_FIX,
					   "%s: no CPU can match the id %s", reading->key, name);
		}
		if (token.kind == TOKEN_WORD)
			previous = token;
	}
}

/* Gives false where it does not parse. */
static bool check_text(struct subject *subject, const struct catalog_metric *metric,
		       const char *key, const char *text)
{
	struct folding folding = { subject, metric, .alone = true };
	const struct pmustat_diag *diag = &folding.diag;
	struct formula *formula;
	int error = fold(&folding, text, &formula);

	if (error)
		flag_entry(subject, "formula", metric, diag->remedy, "%s: %s%s%s%s", key,
			   diag->cause, *diag->excerpt ? ", in '" : "", diag->excerpt,
			   *diag->excerpt ? "'" : "");
	else
		check_names(&(struct formula_reading){ subject, metric, key, text });
	return !error;
}

/* A metric that only draws on a broken one is not at fault itself. */
static void link_metric(struct subject *subject, struct examined *metric)
{
	struct folding folding = { subject, &metric->entry };
	struct formula *formula;
	int error = fold(&folding, metric->entry.formula, &formula);

	if (!subject->general && (error == -E2BIG || (error == -ELOOP && folding.reached_itself)))
		flag_entry(subject, error == -ELOOP ? "cycle" : "formula", &metric->entry,
			   folding.diag.remedy, "%s", folding.diag.cause);
	metric->formula = error ? NULL : formula;
	metric->is_portable = !error && !folding.asked_the_cpu && !formula->tests_cpu_id;
}

void check_formulas(struct subject *subject)
{
	struct catalog_metric entry;

	for (size_t i = 0; catalog_metric_at(&subject->model, i, &entry); i++) {
		struct examined metric = { entry };

		if (!subject_owns(subject, entry.pmu))
			continue;
		if (entry.threshold)
			check_text(subject, &entry, "MetricThreshold", entry.threshold);
		if (check_text(subject, &entry, "MetricExpr", entry.formula))
			link_metric(subject, &metric);
		vector_push(subject->arena, &subject->metrics, metric);
	}
}

/* A file that names no CPU is tried on every core, and most formulas are the same on them all. */
static bool folds_alike(struct subject *subject, const struct examined *metric)
{
	struct catalog_metric other;

	vector_for_each(name, &metric->formula->inputs)
		if (subject_find_metric(subject, &metric->entry, *name, &other))
			return false;
	return metric->is_portable;
}

static bool has_all_inputs(struct subject *subject, const struct formula *formula)
{
	vector_for_each(name, &formula->inputs)
		if (subject_input(subject, *name)->flaw.cause)
			return false;
	return true;
}

void refold_formulas(struct subject *subject)
{
	vector_for_each(general, &subject->general->metrics) {
		struct examined metric = *general;

		if (!metric.formula || !subject_owns(subject, metric.entry.pmu))
			continue;
		if (!folds_alike(subject, &metric))
			link_metric(subject, &metric);
		if (metric.formula && has_all_inputs(subject, metric.formula))
			vector_push(subject->arena, &subject->metrics, metric);
	}
}
