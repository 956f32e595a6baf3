/* Says what a core's errata mean for each metric and event. */
#include "metrics/metrics.h"

#include "events/core_names.h"
#include "machine/cpu_id.h"
#include "metrics/erratum_trial.h"
#include "platform/lists.h"

struct hearing {
	struct resolver *resolver;
	const struct definition *definition;
	struct metric_variant *variant;
	struct catalog_erratum erratum;
	uint32_t midr;
	bool revision_known;
};

static const char *event_key(void *context, const char *name)
{
	struct hearing *hearing = context;
	const struct input *input;

	return definition_input(hearing->resolver, hearing->definition, name, &input)
		       ? name
		       : input_key(input, hearing->definition->core_type);
}

/* The nearest revision across the erratum's boundary. */
static bool find_other_side(const struct catalog_erratum *erratum, unsigned revision,
			    unsigned *other)
{
	unsigned first = 0;

	revision_parse(erratum->first_revision, &first);
	if (!erratum_covers(erratum, revision)) {
		*other = first;
		return true;
	}
	*other = first - 1;
	return revision_parse(erratum->fixed_revision, other) || first > 0;
}

static const char *describe_other_side(const struct hearing *hearing, bool affected)
{
	const struct catalog_erratum *erratum = &hearing->erratum;
	const char *first = erratum->first_revision ? erratum->first_revision : "r0p0";
	struct resolver *resolver = hearing->resolver;
	unsigned fixed;

	if (!revision_parse(erratum->fixed_revision, &fixed))
		return affected ? arena_printf(resolver->arena,
					       "revisions before %s, which lack erratum %s", first,
					       erratum->name)
				: arena_printf(resolver->arena, "%s and later, where %s", first,
					       erratum->description);
	if (affected)
		return arena_printf(resolver->arena, "%s and later, which lack erratum %s",
				    erratum->fixed_revision, erratum->name);
	if (!(fixed & 0xf))
		return arena_printf(resolver->arena, "revisions before %s, where %s",
				    erratum->fixed_revision, erratum->description);
	return arena_printf(resolver->arena, "%s to r%up%u, where %s", first, fixed >> 4,
			    (fixed & 0xf) - 1, erratum->description);
}

static void apply_erratum(const struct hearing *hearing, bool affected,
			  const struct erratum_findings *findings)
{
	const struct catalog_erratum *erratum = &hearing->erratum;
	struct metric_variant *variant = hearing->variant;
	struct arena *arena = hearing->resolver->arena;
	const bool affects_this = hearing->revision_known && affected;
	const char *remark;

	if (!hearing->revision_known && !findings->agrees)
		remark = arena_printf(
			arena,
			"on some revisions %s (erratum %s); give --machine a revision or a CPU id",
			erratum->description, erratum->name);
	else if (affects_this && findings->corrected)
		remark = arena_printf(arena, "corrected for erratum %s: %s", erratum->name,
				      erratum->description);
	else if (affects_this)
		remark = arena_printf(arena, "its formula ignores erratum %s of this revision: %s",
				      erratum->name, erratum->description);
	else if (findings->misapplied)
		remark = arena_printf(
			arena,
			"its formula allows for erratum %s, which this revision does not have",
			erratum->name);
	else
		return;
	vector_push(arena, &variant->errata, remark);
	if (affects_this && findings->corrected)
		resolver_note(hearing->resolver, &variant->notes, remark);
	else
		variant->doubt = remark;
}

static int hear(struct hearing *hearing)
{
	struct resolver *resolver = hearing->resolver;
	struct metric_variant *variant = hearing->variant;
	bool affected = erratum_covers(&hearing->erratum, midr_revision(hearing->midr));
	struct erratum_trial trial = {
		.arena = resolver->arena, .event_key = event_key, .context = hearing, .rounds = 6
	};
	const struct formula *other = variant->formula;
	struct erratum_findings findings;
	const char *lacking = NULL;
	unsigned revision;
	int error = trial_add_erratum(&trial, &hearing->erratum, resolver->diag);

	if (error || !trial_touches(&trial, 0, other))
		return error;

	if (other->tests_cpu_id &&
	    find_other_side(&hearing->erratum, midr_revision(hearing->midr), &revision))
		error = compile_definition(resolver, resolver->arena, hearing->definition,
					   arena_printf(resolver->arena, "0x%08x",
							midr_at_revision(hearing->midr, revision)),
					   &other, &lacking);
	if (error)
		return error;
	if (lacking || !other)
		other = variant->formula;
	findings = trial_judge(&trial, 0, affected ? variant->formula : other,
			       affected ? other : variant->formula);
	if (!findings.matters)
		return 0;
	apply_erratum(hearing, affected, &findings);
	if (!formula_equal(variant->formula, other)) {
		variant->other_formula = other;
		variant->other_revision = describe_other_side(hearing, affected);
	}
	return 0;
}

static int hear_all(struct hearing *hearing, const struct core_facts *facts, const char *cpu_id)
{
	int error = 0;

	if (!facts->has_core || !midr_parse(cpu_id, &hearing->midr))
		return 0;
	for (size_t i = 0; !error && catalog_erratum_at(&facts->model, i, &hearing->erratum); i++)
		error = hear(hearing);
	return error;
}

int errata_judge_variant(struct resolver *resolver, const struct definition *definition,
			 struct metric_variant *variant)
{
	const struct core_facts *facts = platform_facts(resolver->platform, definition->core_type);
	struct hearing hearing = { resolver, definition, variant,
				   .revision_known = !facts->parts.count };
	int error = hearing.revision_known ? hear_all(&hearing, facts, facts->formula_id) : 0;

	for (size_t i = 0; !error && i < facts->parts.count; i++) {
		struct core_facts part = { 0 };

		core_facts_identify(resolver->platform, "arm64", facts->parts.items[i], &part);
		error = hear_all(&hearing, &part, facts->parts.items[i]);
	}
	return error;
}

void errata_note_event(struct resolver *resolver, int core_type, const char *key,
		       struct event *event)
{
	struct catalog_erratum erratum;
	struct list_reader pairs;

	for (size_t i = 0; platform_erratum_at(resolver->platform, core_type, i, &erratum); i++)
		for (pairs.rest = erratum.distorts; list_next(&pairs);)
			if (text_equal(core_event_key(resolver, core_type, pairs.name), key))
				resolver_note(resolver, &event->notes,
					      arena_printf(resolver->arena,
							   "shown as counted, with erratum %s: %s",
							   erratum.name, erratum.description));
}
