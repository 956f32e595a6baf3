#include <math.h>

#include "base/text.h"
#include "eval/rows.h"
#include "events/generic.h"

/* One metric in one scope. On mixed cores, bench->chosen_variants has the types that it adds up. */
struct metric_evaluation {
	const struct workbench *bench;
	const struct metric *metric;
	const struct metric_binding *binding;
	struct metric_row *row;
	bool mixed, narrowed; /* narrowed: to fewer core types than the counts come from */
	double share;	      /* of the time, on the chosen types */
};

/* The first input that does not count on this core type, or NONE. */
static int input_lacking(const struct measured_selection *selection,
			 const struct metric_variant *variant, int core_type)
{
	for (size_t i = 0; i < variant->formula->inputs.count; i++)
		if (lacks_core_type(selection, &selection->events.items[variant->inputs[i]],
				    core_type))
			return variant->inputs[i];
	return NONE;
}

/* The variant that a core type can compute, or NONE. The row keeps the reason for the first not. */
static int usable_variant(struct metric_evaluation *job, int core_type)
{
	int index = metric_variant_for(job->metric, core_type), lacking = NONE;

	if (index == NONE)
		return NONE;
	if (!job->metric->variants.items[index].unavailable) {
		lacking = input_lacking(job->bench->selection, &job->metric->variants.items[index],
					core_type);
		if (lacking == NONE)
			return index;
	}
	if (job->row->variant == NONE) {
		job->row->variant = index;
		job->row->culprit = lacking;
	}
	return NONE;
}

static bool is_of_core_type(const struct metric_evaluation *job)
{
	return job->bench->rows->scope->kind == SCOPE_CORE_TYPE;
}

/* Counts add up over the core types that were visited and share one formula. */
static void match_core_types(struct metric_evaluation *job)
{
	const struct workbench *bench = job->bench;
	struct metric_row *row = job->row;
	int first = NONE;

	for (int type = 0; type < (int)bench->selection->core_types.count; type++) {
		bool visited = scope_visits(bench, type);
		int index = visited ? usable_variant(job, type) : NONE;

		bench->chosen_variants[type] = index;
		if (index == NONE) {
			row->reasons |= visited ? NOTE_BIT(NOTE_SOME_CORE_TYPES) : 0;
			continue;
		}
		job->share += bench->shares[type];
		if (first == NONE)
			first = index;
		else if (!formula_equal(job->metric->variants.items[first].formula,
					job->metric->variants.items[index].formula))
			row->reasons |= NOTE_BIT(NOTE_FORMULAS_DIFFER);
	}
	if (first == NONE) {
		row->reasons = row->culprit == NONE ? NOTE_BIT(NOTE_NO_FORMULA)
						    : NOTE_BIT(NOTE_MISSING_INPUT);
		return;
	}
	row->variant = first;
	row->culprit = NONE;
	if (row->reasons & NOTE_BIT(NOTE_FORMULAS_DIFFER))
		row->reasons = NOTE_BIT(NOTE_FORMULAS_DIFFER);
	else if (row->reasons & NOTE_BIT(NOTE_SOME_CORE_TYPES))
		row->covered_pct = 100 * job->share;
	job->narrowed = is_of_core_type(job) || (row->reasons & NOTE_BIT(NOTE_SOME_CORE_TYPES));
}

static void add_input(const struct metric_evaluation *job, int variant_index, bool other,
		      size_t input, int core_type, struct amount *amount)
{
	const struct metric_variant *variant = &job->metric->variants.items[variant_index];
	const struct variant_binding *binding = &job->binding->variants[variant_index];
	int event = (other ? variant->other_inputs : variant->inputs)[input];

	amount_add_event(job->bench, &job->bench->selection->events.items[event],
			 (other ? binding->other : binding->own).members[input], core_type, amount);
}

static double counted_input(struct metric_evaluation *job, const struct event *event, bool other,
			    size_t input, struct amount *amount)
{
	const struct workbench *bench = job->bench;

	add_input(job, job->row->variant, other, input, job->mixed ? NONE : ANY_CORE_TYPE, amount);
	if (job->narrowed && amount->sources) {
		/* Of the events that belong to no core type, only time can be split among them. */
		if (generic_is_clock(event->key)) {
			amount->sum.estimate *= job->share;
			amount->reasons |= time_split_reasons(bench, event, job->share);
		} else if (is_of_core_type(job)) {
			job->row->present = false;
		}
	}
	for (int type = 0; job->mixed && type < (int)bench->selection->core_types.count; type++)
		if (bench->chosen_variants[type] != NONE)
			add_input(job, bench->chosen_variants[type], other, input, type, amount);
	if (!amount->sources && job->bench->scope > 0 && !is_unsupported(bench->selection, event))
		job->row->present = false;
	if (job->mixed && bench->rows->scope->core_type == NONE &&
	    is_defined_differently(bench->selection, event))
		amount->reasons |= NOTE_BIT(NOTE_DEFINED_DIFFERENTLY);
	return amount_status(amount) == STATUS_COUNTED ? amount->sum.estimate : NAN;
}

static void gather_input(struct metric_evaluation *job, bool other, size_t input,
			 const struct event *event, struct amount *all)
{
	const struct workbench *bench = job->bench;
	struct amount amount = { .has_pass = all->has_pass, .pass = all->pass };

	if (event->source == EVENT_COUNTED) {
		bench->inputs[input] = counted_input(job, event, other, input, &amount);
		/* The library counts each region's own duration. */
		if (text_equal(event->key, "duration_time"))
			bench->inputs[input] /= 1e9;
	} else {
		bench->inputs[input] = tool_event_ns(bench, event) / 1e9;
		amount_note_pass(bench, &amount, NONE);
	}
	bench->sources[input] = (struct formula_sources){
		.pmus = amount.sources,
		.counters = fmax(round((double)amount.sum.readings * bench->plan->passes /
				       MAX(bench->ledger->totals.frames, 1)),
				 1),
	};
	all->reasons |= amount.reasons;
	all->sum.flags |= amount.sum.flags;
	all->has_pass = amount.has_pass;
	all->pass = amount.pass;
	if (amount.largest_gap > all->largest_gap)
		all->largest_gap = amount.largest_gap;
}

/* `all` gathers the reasons. Gives NaN, and the culprit, where an input has no value. */
static double evaluate(struct metric_evaluation *job, bool other, struct amount *all, int *culprit)
{
	const struct workbench *bench = job->bench;
	const struct metric_variant *variant = &job->metric->variants.items[job->row->variant];
	const struct variant_binding *binding = &job->binding->variants[job->row->variant];
	const struct formula *formula = other ? variant->other_formula : variant->formula;
	const int *events = other ? variant->other_inputs : variant->inputs;
	int *const *members = other ? binding->other.members : binding->own.members;

	amounts_begin(bench);
	for (size_t i = 0; i < formula->inputs.count; i++) {
		const struct whole_count *whole = &bench->whole_counts[events[i]];

		if (whole->member != NONE && whole->member == members[i][0] &&
		    !binding->own.counts_sources) {
			bench->inputs[i] = whole->estimate;
			all->sum.flags |= whole->flags;
		} else {
			gather_input(job, other, i, &bench->selection->events.items[events[i]],
				     all);
		}
		all->reasons |= bench->rows->events[events[i]].reasons & NOTES_OF_IMPLAUSIBLE_COUNT;
		job->row->origin = MAX(job->row->origin, bench->rows->events[events[i]].origin);
		if (isnan(bench->inputs[i]) && *culprit == NONE)
			*culprit = events[i];
	}
	if (*culprit != NONE)
		return NAN;
	return formula_evaluate(formula, bench->inputs, bench->sources, bench->nodes) *
	       job->metric->scale;
}

/* The row's variant, over the counts of one core type alone. */
static double value_on_type(struct metric_evaluation *job, int core_type, struct amount *all)
{
	for (int type = 0; type < (int)job->bench->selection->core_types.count; type++)
		job->bench->chosen_variants[type] = type == core_type ? job->row->variant : NONE;
	return evaluate(job, false, all, &(int){ NONE });
}

/* Any variant that adds to the row can cast doubt. Only a lone one can try another revision. */
static void survey_variants(const struct metric_evaluation *job, bool *doubted, bool *has_other)
{
	const struct metric_variant *variants = job->metric->variants.items;

	*doubted = variants[job->row->variant].doubt;
	*has_other = variants[job->row->variant].other_formula;
	for (size_t type = 0; job->mixed && type < job->bench->selection->core_types.count;
	     type++) {
		int index = job->bench->chosen_variants[type];

		if (index != NONE && index != job->row->variant) {
			*doubted |= variants[index].doubt != NULL;
			*has_other = false;
		}
	}
}

static void compute(struct metric_evaluation *job)
{
	struct metric_row *row = job->row;
	struct amount all = { 0 };
	double value = evaluate(job, false, &all, &row->culprit);
	bool doubted, has_other;

	if (!isfinite(value)) {
		row->reasons = row->culprit == NONE
				       ? NOTE_BIT(NOTE_UNDEFINED) |
						 (all.reasons & NOTE_BIT(NOTE_DEAD_COUNTER))
				       : NOTE_BIT(NOTE_MISSING_INPUT);
		row->covered_pct = NAN;
		return;
	}
	row->value = value;
	row->reasons |= all.reasons;
	row->running_pct = 100 * (1 - all.largest_gap);
	if (job->binding->variants[row->variant].own.counts_sources &&
	    (all.sum.flags & TALLY_PRINTED))
		row->reasons |= NOTE_BIT(NOTE_SOURCES_UNKNOWN);
	survey_variants(job, &doubted, &has_other);
	row->reasons |= doubted ? NOTE_BIT(NOTE_DOUBTED) : 0;
	if (has_other)
		row->other_value = evaluate(job, true, &(struct amount){ 0 }, &(int){ NONE });
}

/* The total of slots or cycles of which level 1 has the shares: what its first node divides by. */
static double tree_whole(const struct workbench *bench, int core_type)
{
	for (size_t i = 0; i < bench->selection->metrics.count; i++) {
		const struct metric *metric = &bench->selection->metrics.items[i];
		struct metric_row row = { .variant = metric_variant_for(metric, core_type),
					  .culprit = NONE };
		struct metric_evaluation job = { bench, metric, &bench->bindings->metrics[i], &row,
						 .mixed = true };
		const struct formula *formula;
		const struct formula_node *node;

		if (row.variant == NONE ||
		    !name_equal(metric->variants.items[row.variant].guidance.parent, "root"))
			continue;
		formula = metric->variants.items[row.variant].formula;
		if (!formula || !isfinite(value_on_type(&job, core_type, &(struct amount){ 0 })))
			return NAN;
		node = &formula->nodes[formula->node_count - 1];
		while (node->op == FORMULA_ADD || node->op == FORMULA_SUBTRACT ||
		       node->op == FORMULA_REFERENCE)
			node = &formula->nodes[node->operands[0]];
		return node->op == FORMULA_DIVIDE ? bench->nodes[node->operands[1]] : NAN;
	}
	return NAN;
}

/* Core types with different formulas still have a total share: each weighs as much as its whole. */
static void weigh_core_types(struct metric_evaluation *job)
{
	const struct workbench *bench = job->bench;
	const int shown = job->row->variant;
	struct amount all = { 0 };
	double sum = 0, whole = 0;

	for (int type = 0; type < (int)bench->selection->core_types.count; type++) {
		double weight = scope_visits(bench, type) ? tree_whole(bench, type) : 0;

		if (weight == 0)
			continue;
		job->row->variant = metric_variant_for(job->metric, type);
		if (job->row->variant == NONE ||
		    job->metric->variants.items[job->row->variant].unavailable ||
		    job->metric->variants.items[job->row->variant].doubt)
			sum = NAN;
		else
			sum += weight * value_on_type(job, type, &all);
		whole += weight;
	}
	job->row->variant = shown;
	job->row->culprit = NONE;
	if (!isfinite(sum / whole))
		return;
	job->row->value = sum / whole;
	job->row->reasons = all.reasons;
	job->row->running_pct = 100 * (1 - all.largest_gap);
}

static void fill_metric_row(struct metric_evaluation *job)
{
	struct metric_row *row = job->row;

	*row = (struct metric_row){
		/* The parts of the time are known only at the end. */
		.present = isnan(job->bench->rows->results->time) || !job->binding->is_of_time,
		.value = NAN,
		.spread_pct = NAN,
		.running_pct = NAN,
		.covered_pct = NAN,
		.other_value = NAN,
		.variant = NONE,
		.culprit = NONE,
		.identity = NONE,
	};
	if (job->mixed) {
		match_core_types(job);
		row->present = job->bench->scope == 0 || row->variant != NONE;
	} else {
		row->variant = job->metric->variants.count ? 0 : NONE;
		if (row->variant == NONE || job->metric->variants.items[0].unavailable)
			row->reasons = NOTE_BIT(NOTE_NO_FORMULA);
	}
	if (trust_for(row->reasons) != TRUST_UNAVAILABLE)
		compute(job);
	else if (row->reasons == NOTE_BIT(NOTE_FORMULAS_DIFFER) && job->metric->parent &&
		 metric_is_percentage(job->metric))
		weigh_core_types(job);
}

void fill_metric_rows(const struct workbench *bench)
{
	for (size_t i = 0; i < bench->selection->metrics.count; i++)
		fill_metric_row(&(struct metric_evaluation){
			.bench = bench,
			.metric = &bench->selection->metrics.items[i],
			.binding = &bench->bindings->metrics[i],
			.row = &bench->rows->metrics[i],
			.mixed = has_mixed_cores(bench->selection),
		});
}

int metric_decimals(double value)
{
	double magnitude = fabs(value);
	int decimals = 2;

	if (magnitude >= 0.01 || magnitude < 1e-9)
		return decimals;
	while (magnitude < 0.1 && decimals < 9) {
		magnitude *= 10;
		decimals++;
	}
	return decimals;
}
