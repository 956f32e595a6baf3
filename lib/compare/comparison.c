#include "compare/comparison.h"

#include <math.h>

#include "base/notes.h"
#include "base/text.h"

/* The first few names of a list that may be long. */
struct name_sample {
	struct buffer text;
	size_t count;
};
enum {
	NAMES_SHOWN = 5
};

static void sample_name(struct name_sample *sample, const struct quantity *quantity)
{
	if (quantity->scope_kind == SCOPE_CORE_TYPE || sample->count++ >= NAMES_SHOWN)
		return;
	buffer_printf(&sample->text, "%s%s", sample->count > 1 ? ", " : "", quantity->name);
}

/* What holds for several sides is said once. */
static void warn(struct arena *arena, struct comparison *comparison, const struct side *side,
		 const char *text)
{
	struct side_warning fresh = { text };

	vector_for_each(warning, &comparison->side_warnings)
		if (text_equal(warning->text, text)) {
			notes_add(arena, &warning->labels, "%s", side->label);
			return;
		}
	vector_push(arena, &fresh.labels, side->label);
	vector_push(arena, &comparison->side_warnings, fresh);
}

static void word_warnings(struct arena *arena, struct comparison *comparison)
{
	CLEANUP(buffer_release) struct buffer labels = { 0 };

	vector_for_each(warning, &comparison->side_warnings) {
		labels.length = 0;
		notes_put_names(&labels, &warning->labels, NAMES_SHOWN);
		notes_add(arena, &comparison->warnings, "%s: %s", buffer_text(&labels),
			  warning->text);
	}
}

static bool warn_of(struct arena *arena, struct comparison *comparison, const struct side *side,
		    const char *what, struct name_sample *sample)
{
	bool added = true;

	if (sample->count > NAMES_SHOWN)
		buffer_printf(&sample->text, " and %zu more", sample->count - NAMES_SHOWN);
	if (sample->count) {
		warn(arena, comparison, side,
		     arena_printf(arena, "%s: %s", what, buffer_text(&sample->text)));
		added = true;
	}
	buffer_release(&sample->text);
	return added;
}

static bool warn_of_trust(struct arena *arena, struct comparison *comparison,
			  const struct side *side, enum trust trust, const char *what)
{
	struct name_sample sample = { 0 };

	vector_for_each(quantity, &side->quantities)
		if (quantity->trust == trust)
			sample_name(&sample, quantity);
	return warn_of(arena, comparison, side, what, &sample);
}

static bool warn_of_unmatched(struct arena *arena, struct comparison *comparison,
			      const struct side *side, const struct side *other)
{
	struct name_sample sample = { 0 };

	vector_for_each(quantity, &side->quantities)
		if (!side_match(other, quantity))
			sample_name(&sample, quantity);
	return warn_of(arena, comparison, side,
		       "left out, since another side lacks them or counts other modes", &sample);
}

/* Small counts, and CPU times in whole ticks, jump about by their nature. */
static bool can_have_outliers(const struct quantity *quantity)
{
	if (quantity->kind == QUANTITY_TIME)
		return text_equal(quantity->name, "elapsed");
	return quantity->kind == QUANTITY_EVENT &&
	       (*quantity->unit || quantity_summary(quantity).mean >= 1000);
}

static bool warn_of_outliers(struct arena *arena, struct comparison *comparison,
			     const struct side *side)
{
	double *scratch = arena_array(arena, double, side->runs);
	struct name_sample sample = { 0 };

	vector_for_each(quantity, &side->quantities) {
		memcpy(scratch, quantity->values.items, quantity->values.count * sizeof(double));
		if (can_have_outliers(quantity) && count_outliers(scratch, quantity->values.count))
			sample_name(&sample, quantity);
	}
	return warn_of(arena, comparison, side,
		       "some runs are outliers, as when other work disturbs them", &sample);
}

static bool differ(const char *left, const char *right)
{
	return left && right && !text_equal(left, right);
}

static const char *sampling_doubt(const struct side *side)
{
	if (side->runs > 1)
		return NULL;
	if (side->printed_runs && side->has_spreads)
		return "the events' intervals take perf's counts for means, but some versions, "
		       "such "
		       "as 6.1, print their last run; if in doubt, save each run with --append";
	if (side->printed_runs)
		return "only the elapsed time is a mean of several runs, so only it is tested";
	if (side->has_spreads)
		return "-x and -j do not say how many runs perf made, so this is one sample; save "
		       "each run with --append";
	return "one sample cannot tell a change from noise; measure with -r";
}

static bool warn_of_side(struct arena *arena, struct comparison *comparison,
			 const struct side *side)
{
	const struct side *baseline = comparison->baseline;
	const char *sampling = sampling_doubt(side);
	bool other_cores = differ(baseline->cores, side->cores);

	if (other_cores || differ(baseline->host, side->host))
		notes_add(arena, &comparison->warnings,
			  "different machines: %s is from %s, and %s from %s", baseline->label,
			  other_cores ? baseline->cores : baseline->host, side->label,
			  other_cores ? side->cores : side->host);
	if (sampling)
		warn(arena, comparison, side, sampling);
	if (side->has_other_targets)
		warn(arena, comparison, side,
		     "runs of different commands are pooled; keep one command to a file");
	vector_for_each(note, &side->notes)
		notes_add(arena, &comparison->notes, "%s", *note);
	return warn_of_trust(arena, comparison, side, TRUST_SUSPECT, "suspect, so not tested") &&
	       warn_of_trust(arena, comparison, side, TRUST_ESTIMATED, "estimated, not exact") &&
	       warn_of_outliers(arena, comparison, side);
}

static void add_changes(struct arena *arena, const struct side *baseline, enum quantity_kind kind,
			struct contrast *contrast)
{
	vector_for_each(quantity, &baseline->quantities) {
		const struct quantity *match = side_match(contrast->side, quantity);
		struct change change = { quantity };

		if (quantity->kind != kind || !match)
			continue;
		change.before = quantity_summary(quantity);
		change.after = quantity_summary(match);
		change.difference = difference_of(change.before, change.after);
		change.trust = quantity->trust > match->trust ? quantity->trust : match->trust;
		if (!isnan(change.difference.p_value) && change.trust < TRUST_SUSPECT)
			change.significance = SIGNIFICANCE_WITHIN_NOISE;
		vector_push(arena, &contrast->changes, change);
	}
}

static void test_significance(struct arena *arena, struct comparison *comparison)
{
	VECTOR(double) p_values = { 0 };
	double cutoff;

	vector_for_each(contrast, &comparison->contrasts)
		vector_for_each(change, &contrast->changes)
			if (change->significance != SIGNIFICANCE_UNTESTED)
				vector_push(arena, &p_values, change->difference.p_value);
	comparison->tested = p_values.count;
	cutoff = p_values.count ? holm_cutoff(p_values.items, p_values.count) : -1;
	vector_for_each(contrast, &comparison->contrasts)
		vector_for_each(change, &contrast->changes)
			if (change->significance != SIGNIFICANCE_UNTESTED &&
			    change->difference.p_value <= cutoff)
				change->significance = SIGNIFICANCE_BEYOND_NOISE;
}

int comparison_make(struct arena *arena, const struct side *sides, size_t count,
		    struct comparison *out, struct pmustat_diag *diag)
{
	struct comparison comparison = { .baseline = sides };

	warn_of_side(arena, &comparison, sides);
	for (const struct side *side = sides + 1; side < sides + count; side++) {
		struct contrast contrast = { side };

		for (enum quantity_kind kind = QUANTITY_TIME; kind <= QUANTITY_METRIC; kind++)
			add_changes(arena, sides, kind, &contrast);
		if (!contrast.changes.count)
			return diag_fail(diag, -ENODATA, "count the same events on each side",
					 "%s and %s have no count in common", sides->label,
					 side->label);
		contrast_explain(arena, &contrast);
		vector_push(arena, &comparison.contrasts, contrast);
		warn_of_side(arena, &comparison, side);
		warn_of_unmatched(arena, &comparison, sides, side);

		warn_of_unmatched(arena, &comparison, side, sides);
	}
	word_warnings(arena, &comparison);
	test_significance(arena, &comparison);
	*out = comparison;
	return 0;
}
