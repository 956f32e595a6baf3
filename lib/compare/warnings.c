/* What a reader must know before trusting a comparison, said once for all the sides it concerns. */
#include "base/notes.h"
#include "base/text.h"
#include "compare/comparison.h"

enum {
	NAMES_SHOWN = 5
};

struct side_warning {
	const char *text;
	string_list labels; /* of the sides that it is about */
};

struct warner {
	struct arena *arena;
	struct comparison *comparison;
	VECTOR(struct side_warning) warnings;
};

static void warn(struct warner *warner, const struct side *side, const char *text)
{
	size_t i = 0;

	if (!text)
		return;
	while (i < warner->warnings.count && !text_equal(warner->warnings.items[i].text, text))
		i++;
	if (i == warner->warnings.count)
		vector_push(warner->arena, &warner->warnings,
			    (struct side_warning){ .text = text });
	notes_add(warner->arena, &warner->warnings.items[i].labels, "%s", side->label);
}

static const char *join_names(struct arena *arena, const string_list *names)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	notes_put_names(&text, names, NAMES_SHOWN);
	return arena_strdup(arena, buffer_text(&text));
}

static void warn_of_names(struct warner *warner, const struct side *side, const char *what,
			  const string_list *names)
{
	if (names->count)
		warn(warner, side,
		     arena_printf(warner->arena, "%s: %s", what, join_names(warner->arena, names)));
}

static void warn_of_unmatched(struct warner *warner, const struct side *side,
			      const struct side *other)
{
	string_list names = { 0 };

	vector_for_each(quantity, &side->quantities)
		if (quantity->scope_kind != SCOPE_CORE_TYPE && other->runs &&
		    !side_match(other, quantity))
			vector_push(warner->arena, &names, quantity->name);
	warn_of_names(warner, side, "left out, since another side lacks them or counts other modes",
		      &names);
}

/* Small counts, and CPU times in whole ticks, jump about by their nature. */
static bool can_have_outliers(const struct quantity *quantity)
{
	if (quantity->kind == QUANTITY_TIME)
		return text_equal(quantity->name, "elapsed");
	return quantity->kind == QUANTITY_EVENT &&
	       (*quantity->unit || quantity_summary(quantity).mean >= 1000);
}

static void warn_of_rows(struct warner *warner, const struct side *side)
{
	string_list suspect = { 0 }, disturbed = { 0 };

	vector_for_each(quantity, &side->quantities) {
		if (quantity->scope_kind == SCOPE_CORE_TYPE)
			continue;
		if (quantity->trust == TRUST_SUSPECT && !quantity->is_unseen)
			vector_push(warner->arena, &suspect, quantity->name);
		if (can_have_outliers(quantity) &&
		    count_outliers(quantity->values.items, quantity->values.count))
			vector_push(warner->arena, &disturbed, quantity->name);
	}
	warn_of_names(warner, side, "suspect, so not tested", &suspect);
	warn_of_names(warner, side, "some runs are outliers, as when other work disturbs them",
		      &disturbed);
}

static bool differ(const char *left, const char *right)
{
	return left && right && !text_equal(left, right);
}

const char *simulations_differ(struct arena *arena, const struct side *baseline,
			       const struct side *side)
{
	const struct simulation *one = &baseline->simulation, *other = &side->simulation;
	const char *const pairs[][2] = {
		{ one->tool ? one->tool : "no simulator",
		  other->tool ? other->tool : "no simulator" },
		{ one->libc, other->libc },
		{ one->cpu_features, other->cpu_features },
		{ one->caches, other->caches },
	};

	for (size_t i = 0; baseline->runs && side->runs && i < ARRAY_SIZE(pairs); i++)
		if (differ(pairs[i][0], pairs[i][1]))
			return arena_printf(arena,
					    "%s was counted with %s, and %s with %s, which changes "
					    "the counts; measure both on one machine",
					    baseline->label, pairs[i][0], side->label, pairs[i][1]);
	return NULL;
}

static const char *sampling_doubt(const struct side *side)
{
	if (side->runs != 1 || side_is_flawed(side) ||
	    (side->simulation.tool && !side->simulation.has_threads))
		return NULL;
	if (side->printed_runs && side->has_spreads)
		return "the events' intervals take perf's counts for means, but some versions, "
		       "such as 6.1, print their last run; if in doubt, save each run with "
		       "--append";
	return side_one_sample_advice(side);
}

static void warn_of_machines(struct warner *warner, const struct contrast *contrast)
{
	const struct side *baseline = contrast->baseline, *side = contrast->side;
	string_list *warnings = &warner->comparison->warnings;
	bool other_cores = differ(baseline->cores, side->cores);

	if (contrast->unlike)
		notes_add(warner->arena, warnings, "%s", contrast->unlike);
	else if (!side->simulation.tool && (other_cores || differ(baseline->host, side->host)))
		notes_add(warner->arena, warnings,
			  "different machines: %s is from %s, and %s from %s", baseline->label,
			  other_cores ? baseline->cores : baseline->host, side->label,
			  other_cores ? side->cores : side->host);
}

static void warn_of_side(struct warner *warner, const struct side *side)
{
	struct comparison *comparison = warner->comparison;

	/* Each gate has said it already. */
	if (!comparison->gates.count)
		warn(warner, side, side_flaw(warner->arena, side));
	warn(warner, side, sampling_doubt(side));
	if (side->has_other_targets)
		warn(warner, side,
		     "runs of different commands are pooled; keep one command to a file");
	vector_for_each(note, &side->notes)
		notes_add(warner->arena, &comparison->notes, "%s", *note);
	warn_of_rows(warner, side);
}

void comparison_warn(struct arena *arena, struct comparison *comparison)
{
	struct warner warner = { .arena = arena, .comparison = comparison };

	warn_of_side(&warner, comparison->baseline);
	vector_for_each(contrast, &comparison->contrasts) {
		warn_of_machines(&warner, contrast);
		warn_of_side(&warner, contrast->side);
		warn_of_unmatched(&warner, comparison->baseline, contrast->side);
		warn_of_unmatched(&warner, contrast->side, comparison->baseline);
	}
	vector_for_each(warning, &warner.warnings)
		notes_add(arena, &comparison->warnings, "%s: %s",
			  join_names(arena, &warning->labels), warning->text);
}
