/*
 * Splits a change in cycles. With C cycles and I instructions, the change in I is priced at the
 * baseline's C/I. Each category then takes what it costs beyond its old cost per instruction.
 */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "compare/comparison.h"

struct quantity_pair {
	double before, after;
};

/* `change` may be NULL. */
static struct quantity_pair means(const struct change *change)
{
	return change ? (struct quantity_pair){ change->before.mean, change->after.mean }
		      : (struct quantity_pair){ NAN, NAN };
}

/* The kernel's instructions do not explain user mode's cycles. `total` may be NULL. */
static bool goes_with(const struct change *change, const struct change *total)
{
	return !total || text_equal(change->quantity->modifiers, total->quantity->modifiers);
}

static const struct change *find_total(const struct contrast *contrast, const char *key,
				       const struct change *like)
{
	vector_for_each(change, &contrast->changes)
		if (text_equal(change->quantity->event_key, key) &&
		    change->quantity->scope_kind == SCOPE_TOTAL && change->before.mean > 0 &&
		    change->trust < TRUST_SUSPECT && goes_with(change, like))
			return change;
	return NULL;
}

/* With no top-down tree, the generic stall shares stand in for its first level. */
static bool is_category(const struct quantity *quantity, bool has_tree)
{
	if (quantity->scope_kind != SCOPE_TOTAL || quantity->kind != QUANTITY_METRIC)
		return false;
	return has_tree ? quantity->is_category
			: text_ends_with(quantity->name, "end_stalled_cycles");
}

/* A category is a percentage of the cycles, or else cycles per instruction. */
static struct quantity_pair category_cycles(const struct change *category,
					    struct quantity_pair cycles,
					    struct quantity_pair instructions)
{
	struct quantity_pair value = means(category);

	if (strchr(category->quantity->unit, '%'))
		return (struct quantity_pair){ value.before / 100 * cycles.before,
					       value.after / 100 * cycles.after };
	return (struct quantity_pair){ value.before * instructions.before,
				       value.after * instructions.after };
}

static int larger_first(const void *left, const void *right)
{
	double a = fabs(((const struct cause *)left)->cycles);
	double b = fabs(((const struct cause *)right)->cycles);

	return (a < b) - (a > b);
}

static void add_cause(struct arena *arena, struct contrast *contrast, const char *name,
		      double cycles)
{
	vector_push(arena, &contrast->causes, (struct cause){ name, cycles });
}

static void complete(struct arena *arena, struct contrast *contrast, struct quantity_pair cycles,
		     const char *rest_name)
{
	double rest = contrast->whole.cycles = cycles.after - cycles.before;

	vector_for_each(cause, &contrast->causes)
		rest -= cause->cycles;
	if (fabs(rest) > 1e-9 * cycles.before)
		add_cause(arena, contrast, rest_name, rest);
	contrast->whole.pct = 100 * contrast->whole.cycles / cycles.before;
	vector_for_each(cause, &contrast->causes)
		cause->pct = 100 * cause->cycles / cycles.before;
	qsort(contrast->causes.items, contrast->causes.count, sizeof(struct cause), larger_first);
}

void contrast_explain(struct arena *arena, struct contrast *contrast)
{
	const struct change *cycle_row = find_total(contrast, "cycles", NULL);
	const struct change *instruction_row = find_total(contrast, "instructions", cycle_row);
	struct quantity_pair cycles = means(cycle_row), instructions = means(instruction_row);
	double growth = instruction_row ? instructions.after / instructions.before : 1;
	struct quantity_pair stalls = { 0 };
	const char *rest_name = "cycles per instruction";
	bool has_tree = false;

	vector_for_each(change, &contrast->changes)
		has_tree |= is_category(change->quantity, true);
	vector_for_each(change, &contrast->changes) {
		struct quantity_pair cost = category_cycles(change, cycles, instructions);

		if (!is_category(change->quantity, has_tree) || isnan(cost.before) ||
		    change->trust >= TRUST_SUSPECT ||
		    !goes_with(change, cycle_row ? cycle_row : instruction_row))
			continue;
		add_cause(arena, contrast, change->quantity->name,
			  cost.after - cost.before * growth);
		stalls.before += cost.before;
		stalls.after += cost.after;
		rest_name = "other";
	}
	contrast->whole.name = cycle_row ? "cycles" : "stall cycles";
	if (!cycle_row)
		cycles = stalls;
	if (!(cycles.before > 0))
		contrast->causes.count = 0;
	else if (instruction_row)
		add_cause(arena, contrast, "instructions", cycles.before * (growth - 1));
	if (contrast->causes.count)
		complete(arena, contrast, cycles, rest_name);
}

/* From one run of each side, only a large change is worth explaining. */
static bool clearly_changed(const struct change *elapsed)
{
	return elapsed->significance == SIGNIFICANCE_BEYOND_NOISE ||
	       (isnan(elapsed->difference.p_value) &&
		fabs(log(elapsed->after.mean / elapsed->before.mean)) > log(1.5));
}

void contrast_explain_time(struct contrast *contrast)
{
	const struct change *elapsed = contrast->changes.items;
	const struct side *slow = contrast->side, *fast = contrast->baseline;
	double largest;

	contrast->time_cause = CAUSE_NONE;
	if (!contrast->changes.count || !text_equal(elapsed->quantity->name, "elapsed") ||
	    !clearly_changed(elapsed) || side_is_flawed(slow) || side_is_flawed(fast))
		return;
	contrast->elapsed = elapsed;
	if (elapsed->difference.change < 0) {
		slow = contrast->baseline;
		fast = contrast->side;
	}
	largest = 0.4 * fabs(elapsed->difference.change);
	for (enum time_cause cause = 0;
	     slow->time.is_known && fast->time.is_known && cause < CAUSE_OTHER; cause++) {
		double more = slow->time.seconds[cause] / slow->runs,
		       less = fast->time.seconds[cause] / fast->runs;

		if (more - less <= largest)
			continue;
		largest = more - less;
		contrast->time_cause = cause;
		contrast->is_new_cause = less < more / 10;
	}
	if (contrast->time_cause == CAUSE_CPU_WAIT &&
	    slow->time.throttled / slow->runs > fabs(elapsed->difference.change) / 4)
		contrast->time_cause = CAUSE_THROTTLED;
}
