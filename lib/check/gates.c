/*
 * Wrong erratum gates. A metric is folded for every revision of a part, and evaluated over ideal
 * counts that are distorted as that revision's errata do. It must come out the same on all.
 */

#include "check/subject.h"
#include "machine/cpu_id.h"
#include "metrics/erratum_trial.h"
#include "platform/platform_state.h"

enum {
	LAST_REVISION = 0xff,
	ROUNDS = 48,
};

/* Neighbouring revisions with the same errata and the same formula. */
struct span {
	unsigned first, last;
	uint64_t errata;
	const struct formula *formula;
	const char *fault, *fix; /* NULL where it is right */
};
typedef VECTOR(struct span) span_list;

struct formula_part {
	struct subject *subject;
	uint32_t midr;
	struct erratum_trial trial;
	size_t own_errata;		    /* the trial's later ones are other cores' */
	const char *ids[LAST_REVISION + 1]; /* NULL where another model serves the revision */
};

/* An erratum may be described in names that the model does not use. */
static const char *event_key(void *context, const char *name)
{
	struct subject *subject = context;
	const struct checked_input *input = subject_input(subject, name);

	vector_for_each(known, &subject->builtin_events)
		if (input->unknown && name_equal(known->entry.name, name))
			return subject_input(subject,
					     subject_text(subject, "cpu@%s@", known->entry.terms))
				->key;
	return input->key;
}

/* Another rule reports one that is malformed. */
static void add_errata(struct erratum_trial *trial, const struct catalog_model *model)
{
	struct catalog_erratum erratum;

	for (size_t i = 0;
	     trial->errata.count < ERRATUM_LIMIT && catalog_erratum_at(model, i, &erratum); i++) {
		bool is_new = true;

		vector_for_each(other, &trial->errata)
			is_new &= !name_equal(other->entry.name, erratum.name);
		if (is_new)
			trial_add_erratum(trial, &erratum, NULL);
	}
}

/* A core that we know has only the errata that we list, so it must not allow for another's. */
static void load_errata(struct formula_part *part)
{
	struct subject *subject = part->subject;
	struct catalog_model model;

	part->trial = (struct erratum_trial){ .arena = subject->arena,
					      .event_key = event_key,
					      .context = subject,
					      .rounds = ROUNDS };
	add_errata(&part->trial, &subject->model);
	if (subject->is_known)
		add_errata(&part->trial, &subject->builtin);
	part->own_errata = part->trial.errata.count;
	for (size_t i = 0;
	     subject->is_known && catalog_model_at(subject->check->builtin, i, &model); i++)
		add_errata(&part->trial, &model);
}

static void load_ids(struct formula_part *part)
{
	const struct catalog_model *own = &part->subject->model;
	struct catalog_model chosen;

	for (unsigned revision = 0; revision <= LAST_REVISION; revision++) {
		const char *id = subject_text(part->subject, "0x%08x",
					      midr_at_revision(part->midr, revision));

		if (catalog_model_role(own) != CATALOG_CPU ||
		    (catalog_model_for_cpu(own->catalog, own->arch, id, NULL, &chosen) &&
		     chosen.index == own->index))
			part->ids[revision] = id;
	}
}

/* Those of a revision that touch the formula's events. */
static uint64_t errata_of(const struct formula_part *part, unsigned revision,
			  const struct formula *formula)
{
	uint64_t errata = 0;

	for (size_t i = 0; i < part->own_errata; i++)
		if (erratum_covers(&part->trial.errata.items[i].entry, revision) &&
		    trial_touches(&part->trial, i, formula))
			errata |= UINT64_C(1) << i;
	return errata;
}

static span_list find_spans(const struct formula_part *part, const struct examined *metric)
{
	struct folding folding = { part->subject, &metric->entry };
	span_list spans = { 0 };

	for (unsigned revision = 0; revision <= LAST_REVISION; revision++) {
		struct span *last = spans.count ? &spans.items[spans.count - 1] : NULL;
		struct span span = { revision, revision, .formula = metric->formula };
		struct formula *formula;

		folding.cpu_id = part->ids[revision];
		if (!folding.cpu_id)
			continue;
		if (span.formula->tests_cpu_id && !fold(&folding, metric->entry.formula, &formula))
			span.formula = formula;
		span.errata = errata_of(part, revision, span.formula);
		if (last && last->errata == span.errata &&
		    (last->formula == span.formula || formula_equal(last->formula, span.formula)))
			last->last = revision;
		else
			vector_push(part->subject->arena, &spans, span);
	}
	return spans;
}

static bool differs(const struct formula_part *part, const struct span *span, uint64_t errata,
		    const struct span *other)
{
	return trial_differs(&part->trial, span->formula, errata, other->formula, other->errata);
}

/* What one formula does about one erratum, whether or not the span has it. */
static struct erratum_findings try_alone(const struct formula_part *part, const struct span *span,
					 size_t index)
{
	return trial_judge(&part->trial, index, span->formula, span->formula);
}

/* Whether the span has this erratum, and its value shows it. */
static bool is_swayed(const struct formula_part *part, const struct span *span, size_t index)
{
	uint64_t erratum = span->errata & UINT64_C(1) << index;

	return erratum && trial_differs(&part->trial, span->formula, 0, span->formula, erratum);
}

static const char *fix_for(const struct formula_part *part, size_t index)
{
	const struct catalog_erratum *erratum = &part->trial.errata.items[index].entry;
	unsigned first = 0, fixed;
	const char *gate;

	if (index >= part->own_errata)
		return "gate the correction with strcmp_cpuid_str, so that only the core with the "
		       "erratum gets it";
	revision_parse(erratum->first_revision, &first);
	gate = subject_text(part->subject, "strcmp_cpuid_str(0x%08x)",
			    midr_at_revision(part->midr, first));
	if (revision_parse(erratum->fixed_revision, &fixed))
		gate = subject_text(part->subject, "%s & (strcmp_cpuid_str(0x%08x) ^ 1)", gate,
				    midr_at_revision(part->midr, fixed));
	return subject_text(part->subject, "write CORRECTED if %s else PLAIN", gate);
}

static void blame_uncorrected(const struct formula_part *part, struct span *span, size_t index)
{
	const struct catalog_erratum *erratum = &part->trial.errata.items[index].entry;

	span->fix = fix_for(part, index);
	span->fault = subject_text(part->subject, "does not take out erratum %s%s%s", erratum->name,
				   erratum->description ? ": " : "",
				   erratum->description ? erratum->description : "");
}

static void find_needless(const struct formula_part *part, struct span *span)
{
	/* A correction may be for an erratum that is there. */
	for (size_t i = 0; !span->errata && !span->fault && i < part->trial.errata.count; i++)
		if (trial_touches(&part->trial, i, span->formula) &&
		    try_alone(part, span, i).misapplied) {
			span->fix = fix_for(part, i);
			span->fault = subject_text(part->subject,
						   "corrects for erratum %s, which is not there",
						   part->trial.errata.items[i].entry.name);
		}
}

/* With no revision to compare with, the formula itself must show the correction. */
static void find_uncorrected(const struct formula_part *part, struct span *span)
{
	for (size_t i = 0; !span->fault && i < part->trial.errata.count; i++)
		if (is_swayed(part, span, i) && !try_alone(part, span, i).corrected)
			blame_uncorrected(part, span, i);
}

static const char *describe_span(const struct formula_part *part, const struct span *span)
{
	const char *first =
		subject_text(part->subject, "r%up%u", span->first >> 4, span->first & 15);

	if (span->last == LAST_REVISION)
		return span->first ? subject_text(part->subject, "%s and later", first)
				   : "at every revision";
	return span->first == span->last ? first
					 : subject_text(part->subject, "%s to r%up%u", first,
							span->last >> 4, span->last & 15);
}

/* The latest revisions with no erratum and no needless correction give the true value. */
static const struct span *find_reference(const struct formula_part *part, span_list *spans)
{
	const struct span *reference = NULL;

	vector_for_each(span, spans) {
		find_needless(part, span);
		if (!span->fault && !span->errata)
			reference = span;
	}
	if (reference)
		return reference;
	vector_for_each(span, spans) {
		find_uncorrected(part, span);
		if (!span->fault)
			reference = span;
	}
	return reference;
}

/* Of several errata, it blames the one without which the span would be right. */
static void explain_difference(const struct formula_part *part, struct span *span,
			       const struct span *reference)
{
	for (size_t i = 0; i < part->trial.errata.count; i++)
		if (is_swayed(part, span, i) &&
		    (!span->fault ||
		     !differs(part, span, span->errata & ~(UINT64_C(1) << i), reference)))
			blame_uncorrected(part, span, i);
	if (span->fault)
		return;
	span->fix = "remove the gate, or describe the erratum in an ErratumName object";
	span->fault = subject_text(
		part->subject, "differs from its value on %s, and no known erratum explains that",
		describe_span(part, reference));
}

static void check_metric(const struct formula_part *part, const struct examined *metric)
{
	span_list spans = find_spans(part, metric);
	const struct span *reference = find_reference(part, &spans);

	vector_for_each(span, &spans) {
		if (!span->fault && reference && span != reference &&
		    differs(part, span, span->errata, reference))
			explain_difference(part, span, reference);
		if (span->fault)
			flag_entry(part->subject, "erratum-gate", &metric->entry, span->fix,
				   "on %s %s, it %s", part->subject->label,
				   describe_span(part, span), span->fault);
	}
}

void check_gates(struct subject *subject)
{
	struct formula_part part = { subject };

	if (!subject->metrics.count || !midr_parse(subject->cpu.id, &part.midr))
		return;
	load_errata(&part);
	load_ids(&part);
	vector_for_each(metric, &subject->metrics)
		if (metric->formula)
			check_metric(&part, metric);
}
