#include <math.h>

#include "compare/amounts.h"
#include "compare/show.h"

static void put_change(struct buffer *text, const struct gate *gate)
{
	const struct quantity *quantity = gate->change->quantity;
	bool is_exact = gate->low == gate->high;
	/* One more instruction in a billion may fail a rule, and must not read as 0.0%. */
	bool in_percent =
		gate->rule->in_percent && !(is_exact && fabs(gate->amount) < SMALLEST_PCT);
	double amount = in_percent ? gate->amount : gate->change->difference.change;
	/* The table has the interval in percent, so here it only shows why there is no answer. */
	bool needs_interval = !in_percent || gate->outcome == GATE_INCONCLUSIVE;

	if (isinf(gate->amount)) {
		buffer_printf(text, "%s went from 0 to %s", quantity->name,
			      amount_text(gate->change->after.mean).text);
	} else if (is_exact && gate->amount == 0) {
		buffer_printf(text, "%s did not change", quantity->name);
	} else {
		buffer_printf(text, "%s changed by %s", quantity->name,
			      change_text(amount, in_percent).text);
		if (!in_percent && *quantity->unit)
			buffer_printf(text, " %s", quantity->unit);
		if (needs_interval && !is_exact && (isfinite(gate->low) || isfinite(gate->high)))
			buffer_printf(text, " (%s)",
				      interval_text(gate->low, gate->high, in_percent).text);
	}
}

static void put_runs_needed(struct buffer *text, const struct gate *gate)
{
	if (isfinite(gate->runs_needed))
		buffer_printf(text, ". About %.0f runs of each side would decide it",
			      gate->runs_needed);
	else
		buffer_puts(text, ". That is too near the limit for more runs to decide it");
	if (!gate->change->quantity->is_simulated)
		buffer_puts(
			text,
			". For a count that has no noise, gate on instructions with --simulate");
	if (gate->counts_as != gate->outcome)
		buffer_printf(text, ". It counts as a %s",
			      gate->counts_as == GATE_FAIL ? "failure" : "pass");
}

static void put_growth(struct buffer *text, const struct contrast *contrast)
{
	enum {
		NAMED = 3
	};
	int named = 0;

	vector_for_each(row, &contrast->rows)
		if (row->after > row->before && named++ < NAMED)
			buffer_printf(text, "%s%s (%s %s)", named > 1 ? ", " : ". It grew most in ",
				      row->name, change_text(row->after - row->before, false).text,
				      contrast->side->profile.event);
}

const char *gate_sentence(const struct comparison *comparison, const struct gate *gate)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	buffer_printf(&text, "'%s'", gate->rule->text);
	if (comparison->contrasts.count > 1)
		buffer_printf(&text, " for %s", gate->contrast->side->label);
	buffer_puts(&text, ": ");
	if (gate->outcome == GATE_UNTESTED)
		buffer_puts(&text, gate->why_untested);
	else
		put_change(&text, gate);
	if (gate->outcome == GATE_INCONCLUSIVE)
		put_runs_needed(&text, gate);
	if (gate->outcome == GATE_FAIL && gate->amount > 0 && gate->change->quantity->is_simulated)
		put_growth(&text, gate->contrast);
	return arena_strdup(comparison->baseline->arena, buffer_text(&text));
}

const char *time_sentence(const struct contrast *contrast)
{
	const struct change *elapsed = contrast->elapsed;
	const char *verb = cause_words[contrast->time_cause].verb, *reason = "", *size = "";
	bool is_slower = elapsed && elapsed->difference.change > 0;
	bool is_new = contrast->is_new_cause && contrast->time_cause > CAUSE_KERNEL;
	struct arena *arena = contrast->side->arena;

	if (!elapsed)
		return NULL;
	if (verb)
		reason = arena_printf(arena, " because it %s %s%s",
				      is_new && !is_slower ? "no longer" : "now", verb,
				      is_new	  ? ""
				      : is_slower ? " for longer"
						  : " for less time");
	/* A gate on the time has given the size of the change already. */
	if (!elapsed->is_gated || elapsed->significance != SIGNIFICANCE_BEYOND_NOISE)
		size = arena_printf(
			arena, ": it takes %.*f%% %s time than %s%s",
			fabs(elapsed->difference.pct) < 10, fabs(elapsed->difference.pct),
			is_slower ? "more" : "less", contrast->baseline->label,
			elapsed->significance == SIGNIFICANCE_BEYOND_NOISE ? ""
									   : ", by one sample");
	else if (!verb)
		return NULL;
	return arena_printf(arena, "%s is %s%s%s.", contrast->side->label,
			    is_slower ? "slower" : "faster", reason, size);
}

void show_gates(struct document *document, const struct comparison *comparison)
{
	static const struct {
		const char *word;
		enum gate_outcome outcome;
		enum tone tone;
	} worst_first[] = {
		{ .outcome = GATE_FAIL, .word = "FAIL", .tone = TONE_BAD },
		{ .outcome = GATE_UNTESTED, .word = "UNTESTED", .tone = TONE_BAD },
		{ .outcome = GATE_INCONCLUSIVE, .word = "INCONCLUSIVE", .tone = TONE_WARNING },
		{ .outcome = GATE_PASS, .word = "PASS", .tone = TONE_GOOD },
	};

	for (size_t i = 0; i < ARRAY_SIZE(worst_first); i++)
		vector_for_each(gate, &comparison->gates)
			if (gate->outcome == worst_first[i].outcome)
				document_add_paragraph(document, worst_first[i].tone, "%s %s.",
						       worst_first[i].word,
						       gate_sentence(comparison, gate));
}
