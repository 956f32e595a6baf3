#include "compare/side.h"

#include <math.h>

#include "base/notes.h"
#include "base/text.h"
#include "events/generic.h"

/* The kernel splits CPU time into user and system by its ticks, most often of this many seconds. */
static const double CPU_TIME_STEP = 0.004;

/* perf prints its clocks and its spreads with two decimals. */
static const double PRINTED_STEP = 0.01;

enum {
	NOTE_LIMIT = 32
};

static const char *copy(struct arena *arena, const char *text)
{
	return arena_strdup(arena, text ? text : "");
}

static struct quantity *keep(struct side *side, struct quantity model, const char *id)
{
	struct arena *arena = side->arena;
	int index = (int)side->quantities.count;

	model.id = copy(arena, id);
	model.name = model.cgroup ? arena_printf(arena, "%s in %s", model.name, model.cgroup)
				  : copy(arena, model.name);
	model.modifiers = copy(arena, model.modifiers);
	model.unit = copy(arena, model.unit);
	model.description = copy(arena, model.description);
	model.scope = copy(arena, model.scope);
	if (!model.id || !model.name || !model.unit || !model.description || !model.scope ||
	    !model.modifiers)
		return NULL;
	if (model.key) {
		model.key = arena_printf(arena, "key\n%s\n%s\n%s\n%s", model.scope, model.key,
					 model.modifiers, model.cgroup ? model.cgroup : "");
		/* A total comes before its parts, such as cpu_atom/cycles/, which must not pass for
		 * it. */
		if (names_find(&side->index, model.key) != NONE)
			model.key = NULL;
		else
			names_put(arena, &side->index, model.key, index);
	}
	model.cgroup = NULL;
	names_put(arena, &side->index, model.id, index);
	vector_push(arena, &side->quantities, model);
	return &side->quantities.items[index];
}

static bool add_value(struct side *side, struct quantity model, double value)
{
	CLEANUP(buffer_release) struct buffer id = { 0 };
	struct quantity *quantity;
	int index;

	if (!isfinite(value))
		return true;
	buffer_printf(&id, "%d\n%s\n%s\n%s", model.kind, model.scope, model.name,
		      model.cgroup ? model.cgroup : "");
	index = names_find(&side->index, buffer_text(&id));
	quantity = index == NONE ? keep(side, model, buffer_text(&id))
				 : &side->quantities.items[index];
	if (!quantity)
		return false;
	/* An event that perf repeats for each of its groups is still one sample. */
	if (quantity->last_run == side->runs)
		return true;
	quantity->last_run = side->runs;
	if (model.trust > quantity->trust)
		quantity->trust = model.trust;
	vector_push(side->arena, &quantity->values, value);
	return true;
}

static bool add_times(struct side *side, const struct results *results)
{
	struct quantity time = { QUANTITY_TIME, "elapsed", "s", .scope = "total" };
	double runs = results->measurement->repeats, error = results->elapsed_error;
	bool added;

	if (runs > 1 && isfinite(error)) {
		time.printed = (struct summary){ runs, results->elapsed, error * error * runs };
		side->printed_runs = results->measurement->repeats;
	}
	added = add_value(side, time, results->elapsed);
	time.printed = (struct summary){ 0 };
	time.step = CPU_TIME_STEP;
	time.name = "user";
	added = added && add_value(side, time, results->user);
	time.name = "sys";
	return added && add_value(side, time, results->system);
}

/* The clocks run in every mode, whatever their modifiers. */
static const char *modifiers_of(const struct event *event)
{
	return event->source != EVENT_COUNTED || generic_is_clock(event->key) ? NULL
									      : event->modifiers;
}

static bool add_event(struct side *side, const struct rows *rows, size_t index)
{
	const struct results *results = rows->results;
	const struct event *event = &results->measurement->selection->events.items[index];
	const struct event_row *row = &rows->events[index];
	double runs = results->measurement->repeats;
	double error =
		(row->spread_pct == 0 ? PRINTED_STEP / 2 : row->spread_pct) / 100 * row->value;
	struct quantity model = {
		QUANTITY_EVENT,
		event->name,
		event->unit,
		.key = event->key,
		.modifiers = modifiers_of(event),
		.cgroup = event->cgroup,
		.step = *event->unit ? PRINTED_STEP : 1,
		.scope_kind = rows->scope->kind,
		.scope = rows->scope->name,
		.is_cycles = text_equal(event->key, "cycles"),
		.is_instructions = text_equal(event->key, "instructions"),
		.trust = row->trust,
	};

	if (!row->present || event->source != EVENT_COUNTED)
		return true;
	side->has_spreads |= isfinite(error);
	if (runs > 1 && isfinite(error)) {
		model.printed = (struct summary){ runs, row->value, error * error * runs };
		side->printed_runs = results->measurement->repeats;
	}
	return add_value(side, model, row->value);
}

static bool add_metric(struct side *side, const struct rows *rows, size_t index)
{
	const struct results *results = rows->results;
	const struct metric *metric = &results->measurement->selection->metrics.items[index];
	const struct metric_row *row = &rows->metrics[index];
	const struct metric_variant *variant;
	struct quantity model = {
		QUANTITY_METRIC,
		metric->name,
		metric->unit,
		metric->description,
		.scope_kind = rows->scope->kind,
		.scope = rows->scope->name,
		.is_category = text_equal(metric->parent, "root"),
		.trust = row->trust,
	};

	if (!row->present || row->trust == TRUST_UNAVAILABLE)
		return true;
	variant = &metric->variants.items[row->variant];
	for (size_t i = 0; i < variant->formula->inputs.count; i++) {
		const struct event *input =
			&results->measurement->selection->events.items[variant->inputs[i]];
		double count = rows->events[variant->inputs[i]].value;

		/* A metric is as coarse as its smallest count. */
		if (!*input->unit && count >= 1)
			model.step = fmax(model.step, fabs(row->value) / count);
		model.modifiers = model.modifiers ? model.modifiers : modifiers_of(input);
		model.cgroup = model.cgroup ? model.cgroup : input->cgroup;
	}
	return add_value(side, model, row->value);
}

static bool describe_origin(struct side *side, const struct measurement *measurement)
{
	CLEANUP(buffer_release) struct buffer cores = { 0 };

	vector_for_each(type, &measurement->selection->core_types)
		if (type->cpu_id)
			buffer_printf(&cores, "%s%s%s%s", cores.length ? " + " : "", type->name,
				      type->revision ? " " : "",
				      type->revision ? type->revision : "");
	if (cores.length && !side->cores && !(side->cores = copy(side->arena, buffer_text(&cores))))
		return false;
	side->has_other_targets |= side->target && !text_equal(side->target, measurement->title);
	if (measurement->title && !side->target &&
	    !(side->target = copy(side->arena, measurement->title)))
		return false;
	return !measurement->host || side->host ||
	       (side->host = copy(side->arena, measurement->host));
}

/* Other scopes, such as threads and CPUs, are not the same ones from run to run. */
static bool is_comparable(enum scope_kind kind)
{
	return kind == SCOPE_TOTAL || kind == SCOPE_CORE_TYPE || kind == SCOPE_CGROUP ||
	       kind == SCOPE_REGION;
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

int side_add_run(struct side *side, const struct results *results,
		 struct pmustat_diag *diag __attribute__((unused)))
{
	const struct measured_selection *selection = results->measurement->selection;
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	struct rows *room = rows_new(scratch, results->measurement);
	bool added;

	side->runs++;
	added = describe_origin(side, results->measurement) && add_times(side, results);
	for (size_t scope = 0; scope < results->scope_count; scope++) {
		if (!is_comparable(results->scopes[scope].kind))
			continue;

		const struct rows *rows = results_rows(results, scope, room);

		for (size_t i = 0; added && i < selection->events.count; i++)
			added = add_event(side, rows, i);
		for (size_t i = 0; added && i < selection->metrics.count; i++)
			added = add_metric(side, rows, i);
	}
	keep_notes(side, results);
	return 0;
}

unsigned side_run_count(const struct side *side)
{
	return side->runs == 1 && side->printed_runs ? side->printed_runs : side->runs;
}

const struct quantity *side_match(const struct side *side, const struct quantity *other)
{
	int index = names_find(&side->index, other->id);

	if (index == NONE && other->key)
		index = names_find(&side->index, other->key);
	if (index == NONE || !text_equal(side->quantities.items[index].unit, other->unit) ||
	    !text_equal(side->quantities.items[index].modifiers, other->modifiers))
		return NULL;
	return &side->quantities.items[index];
}

struct summary quantity_summary(const struct quantity *quantity)
{
	struct summary summary =
		quantity->values.count == 1 && quantity->printed.count > 0
			? quantity->printed
			: summarise(quantity->values.items, quantity->values.count);

	/* A few equal values are luck, not certainty: each is only good to half a step. */
	if (summary.variance < quantity->step * quantity->step / 12)
		summary.variance = quantity->step * quantity->step / 12;
	return summary;
}
