#include "compare/side.h"

#include <math.h>

#include "base/notes.h"
#include "base/text.h"
#include "compare/jackknife.h"
#include "events/generic.h"

/* The kernel splits CPU time into user and system by its ticks, most often of this many seconds. */
static const double CPU_TIME_STEP = 0.004;

/* perf prints its clocks and its spreads with two decimals. */
static const double PRINTED_STEP = 0.01;

/* The kernel adds up resident memory in batches of about this many bytes. */
static const double PAGE_STEP = 1 << 17;

static const struct possible_range NEVER_NEGATIVE = { .low = 0, .high = INFINITY };

static const char PARTIAL_DOUBT[] = "it leaves some of the work out";

enum {
	NOTE_LIMIT = 32
};

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

/* Names match in any letter case, but regions and cgroups do not. */
static const char *quantity_id(const struct quantity *model, const char *name, struct buffer *id)
{
	id->length = 0;
	while (*name)
		buffer_putc(id, ascii_lower(*name++));
	buffer_printf(id, "\n%d\n%s\n%s", model->kind, model->scope, or_empty(model->cgroup));
	return buffer_text(id);
}

static struct quantity *find_quantity(const struct side *side, const struct quantity *model)
{
	CLEANUP(buffer_release) struct buffer id = { 0 };
	int index = names_find(&side->index, quantity_id(model, model->name, &id));

	return index == NONE ? NULL : &side->quantities.items[index];
}

static struct quantity *add_quantity(struct side *side, struct quantity model)
{
	CLEANUP(buffer_release) struct buffer id = { 0 };
	struct arena *arena = side->arena;
	int index = (int)side->quantities.count;

	side->index.exact_case = true;
	model.id = arena_strdup(arena, quantity_id(&model, model.name, &id));
	names_put(arena, &side->index, model.id, index);
	model.name = model.cgroup ? arena_printf(arena, "%s in %s", model.name, model.cgroup)
				  : arena_strdup(arena, model.name);
	model.event_key = arena_strdup(arena, model.event_key);
	model.modifiers = arena_strdup(arena, or_empty(model.modifiers));
	model.unit = arena_strdup(arena, or_empty(model.unit));
	model.scope = arena_strdup(arena, model.scope);
	if (model.event_key) {
		const char *key_id = arena_printf(arena, "key\n%s\n%s", model.modifiers,
						  quantity_id(&model, model.event_key, &id));

		/* A part such as cpu_atom/cycles/ follows its total, and must not pass for it. */
		if (names_find(&side->index, key_id) == NONE) {
			model.key_id = key_id;
			names_put(arena, &side->index, key_id, index);
		}
	}
	model.cgroup = NULL;
	vector_push(arena, &side->quantities, model);
	return &side->quantities.items[index];
}

/* Gives the quantity where it took the value; else NULL. */
static struct quantity *add_value(struct side *side, struct quantity model, double value)
{
	struct quantity *quantity;

	if (!isfinite(value))
		return NULL;
	quantity = find_quantity(side, &model);
	if (!quantity)
		quantity = add_quantity(side, model);
	/* An event that perf repeats for each of its groups is still one sample. */
	if (quantity->last_run == side->runs)
		return NULL;
	quantity->last_run = side->runs;
	quantity->is_repeatable = quantity->is_simulated && !side->simulation.has_threads;
	quantity->trust = MAX(quantity->trust, model.trust);
	vector_push(side->arena, &quantity->values, value);
	return quantity;
}

/* What perf's -r printed: a mean and its standard error. */
static struct summary printed_summary(struct side *side, const struct results *results, double mean,
				      double error)
{
	unsigned runs = results->measurement->repeats;

	if (runs < 2 || !isfinite(error))
		return (struct summary){ 0 };
	side->printed_runs = runs;
	return (struct summary){ .count = runs, .mean = mean, .variance = error * error * runs };
}

/* A total that lacks a part of the work would pass for a gain. */
static enum trust trust_of(enum trust trust, bool is_partial)
{
	return is_partial ? TRUST_SUSPECT : trust;
}

static void add_times(struct side *side, const struct results *results)
{
	struct quantity time = {
		.kind = QUANTITY_TIME,
		.name = "elapsed",
		.unit = "s",
		.scope = "total",
		.range = NEVER_NEGATIVE,
		.printed = printed_summary(side, results, results->elapsed, results->elapsed_error),
	};

	add_value(side, time, results->elapsed);
	time.printed = (struct summary){ 0 };
	time.step = CPU_TIME_STEP;
	time.trust = trust_of(TRUST_EXACT, results->unfinished);
	time.doubt = PARTIAL_DOUBT;
	time.name = "user";
	add_value(side, time, results->user);
	time.name = "sys";
	add_value(side, time, results->system);
}

/* The clocks run in every mode, whatever their modifiers. */
static const char *modifiers_of(const struct event *event)
{
	return event->source != EVENT_COUNTED || generic_is_clock(event->key) ? NULL
									      : event->modifiers;
}

struct doubt {
	struct arena *arena;
	const char *text;
};

static void keep_first_alarm(void *context, const struct note *note)
{
	struct doubt *doubt = context;
	struct sentence room;

	if (!doubt->text && note_is_alarming(note))
		doubt->text = arena_strdup(doubt->arena, note_sentence(note, &room));
}

typedef void note_lister(const struct rows *rows, size_t index, note_taker *take, void *context);

static void keep_doubt(struct side *side, struct quantity *quantity, note_lister *list,
		       const struct rows *rows, size_t index)
{
	struct doubt doubt = { .arena = side->arena };

	if (!quantity || quantity->trust < TRUST_SUSPECT || quantity->doubt)
		return;
	list(rows, index, keep_first_alarm, &doubt);
	quantity->doubt = doubt.text ? doubt.text : PARTIAL_DOUBT;
}

static void add_event(struct side *side, const struct rows *rows, size_t index)
{
	const struct event *event = &rows->selection->events.items[index];
	const struct event_row *row = &rows->events[index];
	double error =
		(row->spread_pct == 0 ? PRINTED_STEP / 2 : row->spread_pct) / 100 * row->value;
	struct quantity *quantity;

	if (!row->present || event->source != EVENT_COUNTED || event->hidden)
		return;
	/* The last of n runs can lie n - 1 standard errors from their mean. */
	if (rows->results->measurement->printed.may_be_last_run)
		error *= fmax(1, fmin((rows->results->measurement->repeats - 1) / 2.0,
				      1.5 * sqrt(rows->results->measurement->repeats)));
	side->has_spreads |= isfinite(error);
	quantity = add_value(
		side,
		(struct quantity){
			.kind = QUANTITY_EVENT,
			.name = event->name,
			.unit = event->unit,
			.event_key = event->key,
			.modifiers = modifiers_of(event),
			.cgroup = event->cgroup,
			.scope_kind = rows->scope->kind,
			.scope = rows->scope->name,
			.is_unseen = event_is_unasked_and_unseen(rows, index),
			.is_simulated = row->origin == ORIGIN_SIMULATED,
			.trust = trust_of(row->trust, row->partial),
			.range = NEVER_NEGATIVE,
			.step = *event->unit ? PRINTED_STEP : 1,
			.printed = printed_summary(side, rows->results, row->value, error),
		},
		row->value);
	keep_doubt(side, quantity, event_row_notes, rows, index);
}

/* NULL where the row has no value. */
static const struct metric_variant *describe_metric(const struct rows *rows, size_t index,
						    struct quantity *model)
{
	const struct metric *metric = &rows->selection->metrics.items[index];
	const struct metric_row *row = &rows->metrics[index];
	const struct metric_variant *variant;

	if (!row->present || row->trust == TRUST_UNAVAILABLE)
		return NULL;
	*model = (struct quantity){
		.kind = QUANTITY_METRIC,
		.name = metric->name,
		.unit = metric->unit,
		.scope_kind = rows->scope->kind,
		.scope = rows->scope->name,
		.is_category = text_equal(metric->parent, "root"),
		.is_of_time = metric_is_of_time(metric),
		.is_simulated = row->origin == ORIGIN_SIMULATED,
		.trust = trust_of(row->trust, row->partial),
		/* Few catalogues state a range, and a metric that is not negative seldom can be. */
		.range = { .low = isinf(metric->low) ? 0 : metric->low, .high = metric->high },
	};
	variant = &metric->variants.items[row->variant];
	for (size_t i = 0; i < variant->formula->inputs.count; i++) {
		const struct event *input = &rows->selection->events.items[variant->inputs[i]];
		double count = rows->events[variant->inputs[i]].value;

		/* A metric is as coarse as its smallest count. */
		if (!*input->unit && count >= 1)
			model->step = fmax(model->step, fabs(row->value) / count);
		model->modifiers = model->modifiers ? model->modifiers : modifiers_of(input);
		model->cgroup = model->cgroup ? model->cgroup : input->cgroup;
	}
	if (model->is_of_time)
		model->step = text_equal(metric->unit, "s") ? CPU_TIME_STEP : PAGE_STEP;
	return variant;
}

static void add_metric(struct side *side, const struct rows *rows, size_t index)
{
	struct quantity model, *quantity;
	const struct metric_variant *variant = describe_metric(rows, index, &model);

	if (!variant || !(quantity = add_value(side, model, rows->metrics[index].value)))
		return;
	keep_doubt(side, quantity, metric_row_notes, rows, index);
	if (rows->metrics[index].value < 0)
		quantity->range.low = rows->selection->metrics.items[index].low;
	for (size_t i = 0; i < variant->formula->inputs.count; i++) {
		const struct event *input = &rows->selection->events.items[variant->inputs[i]];
		double count = rows->events[variant->inputs[i]].value / input->scale;

		/* Formulas take the tool's own times in seconds. */
		vector_push(side->arena, &quantity->inputs,
			    input->source == EVENT_COUNTED ? count : count / 1e9);
	}
}

static void add_metric_mean(struct side *side, const struct rows *rows, size_t index)
{
	struct quantity model, *quantity;
	const struct metric_variant *variant = describe_metric(rows, index, &model);

	if (variant && (quantity = find_quantity(side, &model)) &&
	    quantity->values.count > quantity->earlier_runs)
		jackknife_metric(side->arena, quantity, variant->formula,
				 rows->metrics[index].value);
}

static void keep_first(struct side *side, const char **kept, const char *text)
{
	if (!*kept)
		*kept = arena_strdup(side->arena, text);
}

static void describe_machine(struct side *side, const struct measurement *measurement)
{
	CLEANUP(buffer_release) struct buffer cores = { 0 };
	const struct simulation *simulation = &measurement->simulation;

	vector_for_each(type, &measurement->selection->core_types)
		if (type->cpu_id)
			buffer_printf(&cores, "%s%s%s%s", cores.length ? " + " : "", type->name,
				      type->revision ? " " : "", or_empty(type->revision));
	keep_first(side, &side->cores, cores.length ? buffer_text(&cores) : NULL);
	side->has_other_targets |= side->target && !text_equal(side->target, measurement->title);
	keep_first(side, &side->target, measurement->title);
	if (measurement->kernel && !side->kernel)
		side->started_s = measurement->started_s;
	keep_first(side, &side->kernel, measurement->kernel);
	keep_first(side, &side->host, measurement->host);
	keep_first(side, &side->simulation.tool, simulation->tool);
	keep_first(side, &side->simulation.caches, simulation->caches);
	keep_first(side, &side->simulation.libc, simulation->libc);
	keep_first(side, &side->simulation.cpu_features, simulation->cpu_features);
	side->simulation.has_threads |= simulation->has_threads;
}

static void add_time_use(struct side *side, const struct results *run)
{
	const struct time_use use = time_use_of(run->rows);

	side->time.is_known = use.is_known && (side->time.is_known || side->runs == 1);
	side->time.throttled += use.throttled;
	for (int cause = 0; cause <= CAUSE_OTHER; cause++)
		side->time.seconds[cause] += use.seconds[cause];
}

/* Other scopes, such as threads and CPUs, are not the same ones from run to run. */
static bool is_comparable(enum scope_kind kind)
{
	return kind == SCOPE_TOTAL || kind == SCOPE_CORE_TYPE || kind == SCOPE_CGROUP ||
	       kind == SCOPE_REGION;
}

typedef void row_taker(struct side *side, const struct rows *rows, size_t index);

static void take_rows(struct side *side, const struct results *results, row_taker *take_event,
		      row_taker *take_metric)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	struct rows *room = rows_new(scratch, results->measurement);

	for (size_t scope = 0; scope < results->scope_count; scope++) {
		const struct rows *rows;

		if (!is_comparable(results->scopes[scope].kind))
			continue;
		rows = results_rows(results, scope, room);
		for (size_t i = 0; take_event && i < rows->selection->events.count; i++)
			take_event(side, rows, i);
		for (size_t i = 0; i < rows->selection->metrics.count; i++)
			take_metric(side, rows, i);
	}
}

/* Each run of --rerun says afresh how alike its passes were, and the first speaks for them all. */
static void keep_notes(struct side *side, const struct results *results)
{
	if (side->runs > 1 && results->measurement->plan->passes > 1)
		return;
	vector_for_each(note, &results->notes)
		if (side->notes.count < NOTE_LIMIT)
			notes_add(side->arena, &side->notes, "%s", *note);
}

void side_add_failure(struct side *side, int exit_status)
{
	side->failed_runs++;
	side->failed_status = exit_status;
}

void side_add_run(struct side *side, const struct results *run, int exit_status)
{
	if (exit_status > 0) {
		side_add_failure(side, exit_status);
		if (side->good_runs)
			return;
	} else if (!side->good_runs++) {
		side->runs = 0;
		side->quantities.count = 0;
		side->time = (struct time_use){ 0 };
		side->index = (struct names){ 0 };
	}
	side->runs++;
	describe_machine(side, run->measurement);
	add_time_use(side, run);
	add_times(side, run);
	take_rows(side, run, add_event, add_metric);
	keep_notes(side, run);
}

void side_add_means(struct side *side, const struct results *means)
{
	take_rows(side, means, NULL, add_metric_mean);
}

void side_take_profile(struct side *side, const struct measurement *measurement,
		       const struct profile_totals *totals, enum scope_kind kind)
{
	CLEANUP(ranking_cleanup)
	struct ranking *ranking = totals->runs && measurement->plan->members.count
					  ? ranking_new(measurement, totals, kind)
					  : NULL;

	if (ranking)
		side->profile = profile_digest(side->arena, ranking);
}

void side_end_measurement(struct side *side)
{
	vector_for_each(quantity, &side->quantities) {
		quantity->earlier_runs = quantity->values.count;
		quantity->inputs.count = 0;
	}
}

unsigned side_run_count(const struct side *side)
{
	return side->runs == 1 && side->printed_runs ? side->printed_runs : side->runs;
}

bool side_is_flawed(const struct side *side)
{
	return side->failed_runs || side->was_cut_short || side->was_cut_off;
}

const char *side_flaw(struct arena *arena, const struct side *side)
{
	unsigned all = side->failed_runs + side->good_runs;

	if (side->failed_runs)
		return arena_printf(arena,
				    "the command exited with status %d in %u of %u run%s; mend it, "
				    "or give --ignore-failure",
				    side->failed_status, side->failed_runs, all,
				    all == 1 ? "" : "s");
	if (side->was_cut_short)
		return "--timeout or --interval-count ended the count before the command was done; "
		       "let it finish, or give --ignore-failure";
	return side->was_cut_off ? "the recording was cut off, so its last run may be short" : NULL;
}

const char *side_one_sample_advice(const struct side *side)
{
	if (side->simulation.tool)
		return "it has threads, so its simulated counts may vary; measure with -r 2 or "
		       "more";
	if (side->printed_runs && side->has_spreads)
		return "perf gives a spread only for its events and the elapsed time; save each "
		       "run with --append";
	if (side->printed_runs)
		return "only the elapsed time is a mean of several runs, so only it is tested";
	if (side->has_spreads)
		return "-x and -j do not say how many runs perf made, so this is one sample; save "
		       "each run with --append";
	return "one sample cannot tell a change from noise; measure with -r";
}

const struct quantity *side_match(const struct side *side, const struct quantity *other)
{
	int index = names_find(&side->index, other->id);

	if (index == NONE && other->key_id)
		index = names_find(&side->index, other->key_id);
	if (index == NONE || !text_equal(side->quantities.items[index].unit, other->unit) ||
	    !text_equal(side->quantities.items[index].modifiers, other->modifiers))
		return NULL;
	return &side->quantities.items[index];
}

/* Whether every run gave the same simulated count, so that it has no noise to allow for. */
static bool quantity_repeats(const struct quantity *quantity)
{
	vector_for_each(value, &quantity->values)
		if (*value != quantity->values.items[0])
			return false;
	return quantity->is_repeatable || (quantity->is_simulated && quantity->values.count > 1);
}

struct summary quantity_summary(const struct quantity *quantity)
{
	struct summary summary =
		quantity->values.count == 1 && quantity->printed.count > 0
			? quantity->printed
			: summarise(quantity->values.items, quantity->values.count);

	if (quantity_repeats(quantity))
		return (struct summary){ .count = summary.count,
					 .mean = quantity->values.items[0] };
	if (quantity->pseudo_values.count == quantity->values.count) {
		struct summary pseudo =
			summarise(quantity->pseudo_values.items, quantity->pseudo_values.count);

		summary.mean = pseudo.mean;
		summary.variance = fmax(summary.variance, pseudo.variance);
	}
	/* A few equal values are luck, not certainty: each is only good to half a step. */
	if (summary.variance < quantity->step * quantity->step / 12)
		summary.variance = quantity->step * quantity->step / 12;
	return summary;
}

bool quantity_is_zero(const struct quantity *quantity)
{
	vector_for_each(value, &quantity->values)
		if (*value != 0)
			return false;
	return true;
}
