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

static struct metric_evaluation evaluation_of(const struct workbench *bench, size_t metric,
					      struct metric_row *row)
{
	return (struct metric_evaluation){ .bench = bench,
					   .metric = &bench->selection->metrics.items[metric],
					   .binding = &bench->bindings->metrics[metric],
					   .row = row,
					   .mixed = has_mixed_cores(bench->selection) };
}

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

static const struct bound_formula *formula_of(const struct metric_evaluation *job, int variant,
					      enum revision revision)
{
	return &job->binding->variants[variant].formulas[revision];
}

static void add_input(const struct workbench *bench, const struct bound_input *input, int core_type,
		      struct amount *amount)
{
	amount_add_event(bench, &bench->selection->events.items[input->event], input->members,
			 core_type, amount);
}

static double counted_input(struct metric_evaluation *job, const struct event *event,
			    enum revision revision, size_t nth, struct amount *amount)
{
	const struct workbench *bench = job->bench;

	add_input(bench, &formula_of(job, job->row->variant, revision)->inputs[nth],
		  job->mixed ? NONE : ANY_CORE_TYPE, amount);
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
			add_input(bench,
				  &formula_of(job, bench->chosen_variants[type], revision)
					   ->inputs[nth],
				  type, amount);
	if (!amount->sources && bench->scope > 0 && !is_unsupported(bench->selection, event))
		job->row->present = false;
	if (job->mixed && bench->rows->scope->core_type == NONE &&
	    is_defined_differently(bench->selection, event))
		amount->reasons |= NOTE_BIT(NOTE_DEFINED_DIFFERENTLY);
	if (amount_status(amount) != STATUS_COUNTED)
		return NAN;
	/* The library counts each region's own duration. */
	return amount->sum.estimate / (text_equal(event->key, "duration_time") ? 1e9 : 1);
}

/* `all` keeps the reasons, the pass and the gap from one input to the next. */
static double gather_input(struct metric_evaluation *job, enum revision revision, size_t nth,
			   struct amount *all)
{
	const struct workbench *bench = job->bench;
	const struct bound_formula *bound = formula_of(job, job->row->variant, revision);
	const struct event *event = &bench->selection->events.items[bound->inputs[nth].event];
	double value;

	all->sum = (struct tally){ 0 };
	all->sources = 0;
	if (event->source == EVENT_COUNTED) {
		value = counted_input(job, event, revision, nth, all);
	} else {
		value = ledger_mean_ns(bench->ledger, event->source) / 1e9;
		amount_note_pass(bench, all, NONE);
	}
	all->reasons |=
		bench->rows->events[bound->inputs[nth].event].reasons & NOTES_OF_IMPLAUSIBLE_COUNT;
	if (bound->counts_sources) {
		double readings = (double)all->sum.readings * bench->plan->passes /
				  MAX(bench->ledger->totals.frames, 1);

		bench->sources[nth] =
			(struct formula_sources){ .pmus = all->sources,
						  .counters = fmax(round(readings), 1) };
		all->reasons |= all->sum.flags & TALLY_PRINTED ? NOTE_BIT(NOTE_SOURCES_UNKNOWN) : 0;
	}
	return value;
}

/* Gives NaN, and the culprit, where an input has no value. */
static double evaluate(struct metric_evaluation *job, enum revision revision, struct amount *all,
		       int *culprit)
{
	const struct workbench *bench = job->bench;
	const struct bound_formula *bound = formula_of(job, job->row->variant, revision);

	amounts_begin(bench);
	for (size_t i = 0; i < bound->formula->inputs.count; i++) {
		const struct bound_input *input = &bound->inputs[i];
		const struct event_row *row = &bench->rows->events[input->event];

		job->row->origin = MAX(job->row->origin, row->origin);
		if (input->is_as_in_row && row->trust == TRUST_EXACT) {
			bench->inputs[i] = bench->estimates[input->event];
			continue;
		}
		bench->inputs[i] = gather_input(job, revision, i, all);
		if (isnan(bench->inputs[i]) && *culprit == NONE)
			*culprit = input->event;
	}
	if (*culprit != NONE)
		return NAN;
	return formula_evaluate(bound->formula, bench->inputs, bench->sources, bench->nodes) *
	       job->metric->scale;
}

/* The row's variant, over the counts of one core type alone. */
static double value_on_type(struct metric_evaluation *job, int core_type, struct amount *all)
{
	for (int type = 0; type < (int)job->bench->selection->core_types.count; type++)
		job->bench->chosen_variants[type] = type == core_type ? job->row->variant : NONE;
	return evaluate(job, OWN_REVISION, all, &(int){ NONE });
}

static void compute(struct metric_evaluation *job)
{
	const struct metric_variant *variants = job->metric->variants.items;
	struct metric_row *row = job->row;
	struct amount all = { 0 };
	double value = evaluate(job, OWN_REVISION, &all, &row->culprit);
	bool doubted = variants[row->variant].doubt,
	     has_other = variants[row->variant].other_formula;

	if (!isfinite(value)) {
		row->reasons = row->culprit == NONE
				       ? NOTE_BIT(NOTE_UNDEFINED) |
						 (all.reasons & NOTE_BIT(NOTE_DEAD_COUNTER))
				       : NOTE_BIT(NOTE_MISSING_INPUT);
		row->covered_pct = NAN;
		return;
	}
	/* Any variant that adds to the row can cast doubt. Only a lone one can try another
	 * revision. */
	for (size_t type = 0; job->mixed && type < job->bench->selection->core_types.count;
	     type++) {
		int index = job->bench->chosen_variants[type];

		doubted |= index != NONE && variants[index].doubt;
		has_other &= index == NONE || index == row->variant;
	}
	row->value = value;
	row->reasons |= all.reasons | (doubted ? NOTE_BIT(NOTE_DOUBTED) : 0);
	row->running_pct = 100 * (1 - all.largest_gap);
	if (has_other)
		row->other_value = evaluate(job, OTHER_REVISION, &all, &(int){ NONE });
}

/* The total of slots or cycles of which level 1 has the shares: what its first node divides by. */
static double tree_whole(const struct workbench *bench, int core_type)
{
	for (size_t i = 0; i < bench->selection->metrics.count; i++) {
		const struct metric *metric = &bench->selection->metrics.items[i];
		struct metric_row row = { .variant = metric_variant_for(metric, core_type),
					  .culprit = NONE };
		struct metric_evaluation job = evaluation_of(bench, i, &row);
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
		row->present &= job->bench->scope == 0 || row->variant != NONE;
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
	for (size_t i = 0; i < bench->selection->metrics.count; i++) {
		struct metric_evaluation job = evaluation_of(bench, i, &bench->rows->metrics[i]);

		fill_metric_row(&job);
	}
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
