#include "stream/view.h"

struct view view_open(const struct presentation *options, const struct writer *writer,
		      struct sink *sink)
{
	return (struct view){ .options = options,
			      .writer = writer,
			      .sink = sink,
			      .out = &sink->text,
			      .shared = heap_alloc(1, writer->shared_size + 1) };
}

static void drop_measurement(struct view *view)
{
	vector_for_each(lane, &view->lanes)
		buffer_release(lane);
	memset(&view->lanes, 0, sizeof(view->lanes));
	arena_free(view->arena);
}

void view_begin(struct view *view, const struct measurement *measurement)
{
	drop_measurement(view);
	view->measurement = measurement;
	view->selection = measurement->selection;
	view->intervals = 0;
	view->arena = arena_new();
	view->room = rows_new(view->arena, measurement);
	view->headings =
		arena_array(view->arena, struct row_heading, any_row_count(view->selection));
	for (size_t row = 0; row < any_row_count(view->selection); row++)
		view->headings[row] = any_row_heading(view->selection, row);
	if (view->writer->begin)
		view->writer->begin(view);
}

void view_close(struct view *view)
{
	drop_measurement(view);
	if (view->writer->release)
		view->writer->release(view->shared);
	heap_free(view->shared);
	buffer_release(&view->scratch);
	buffer_release(&view->list);
}

const struct rows *view_rows(struct view *view, const struct results *results, size_t scope)
{
	if (isnan(results->time))
		sink_spill(view->sink);
	return results_rows(results, scope, view->room);
}

void view_use_lane(struct view *view, size_t lane)
{
	while (view->lanes.count <= lane)
		vector_push(view->arena, &view->lanes, (struct buffer){ 0 });
	view->out = &view->lanes.items[lane];
}

void view_join_lanes(struct view *view)
{
	view->out = &view->sink->text;
	vector_for_each(lane, &view->lanes) {
		if (lane->length)
			buffer_append(view->out, lane->bytes, lane->length);
		lane->length = 0;
	}
}

static bool counts_on_a_core(const struct measured_selection *selection)
{
	vector_for_each(counter, &selection->counters)
		if (counter->core_type != NONE && !counter->unsupported)
			return true;
	return false;
}

bool event_is_worth_showing(const struct rows *rows, size_t event)
{
	if (event_is_unasked_and_unseen(rows, event))
		return false;
	return event_is_listed(rows, event) &&
	       (rows->events[event].status != STATUS_NOT_SUPPORTED ||
		(rows->scope->kind == SCOPE_TOTAL &&
		 (!rows->selection->events.items[event].optional ||
		  counts_on_a_core(rows->selection))));
}

bool metric_is_worth_showing(const struct rows *rows, size_t metric)
{
	const struct metric *definition = &rows->selection->metrics.items[metric];
	const struct metric_row *row = &rows->metrics[metric];

	if (!row->present || definition->requested)
		return row->present;
	return row->trust != TRUST_UNAVAILABLE &&
	       (!metric_is_of_time(definition) || text_equal(definition->name, "peak_memory"));
}

bool is_idle_bystander(const struct rows *rows)
{
	if (rows->scope->kind != SCOPE_THREAD || !rows->results->measurement->target.all_cpus)
		return false;
	for (size_t i = 0; i < rows->selection->events.count; i++)
		if (rows->selection->events.items[i].source == EVENT_COUNTED &&
		    rows->events[i].value > 0)
			return false;
	return true;
}

void put_scope_name(struct buffer *text, const struct scope *scope)
{
	buffer_puts(text, scope->name);
	if (scope->cgroup && scope->kind != SCOPE_CGROUP)
		buffer_printf(text, " in %s", scope->cgroup);
}

void put_shares(struct buffer *text, double spread_pct, double running_pct, double covered_pct)
{
	size_t start = text->length;

	if (!isnan(spread_pct))
		buffer_printf(text, "+- %.2f%%", spread_pct);
	if (running_pct < 100) {
		buffer_puts(text, text->length > start ? ", ran " : "ran ");
		put_share(text, running_pct);
	}
	if (covered_pct < 100) {
		buffer_puts(text, text->length > start ? ", covers " : "covers ");
		put_share(text, covered_pct);
	}
}

struct label view_take_label(struct view *view)
{
	struct label label = { .length = view->scratch.length };

	label.bytes = arena_strndup(view->arena, buffer_text(&view->scratch), label.length);
	view->scratch.length = 0;
	return label;
}

const struct metric_variant *row_variant(const struct rows *rows, size_t metric)
{
	const struct metric *definition = &rows->selection->metrics.items[metric];
	int used = rows->metrics[metric].variant, core_type = rows->scope->core_type;

	if (used != NONE)
		return &definition->variants.items[used];
	vector_for_each(variant, &definition->variants)
		if (variant->core_type == NONE || core_type == NONE ||
		    variant->core_type == core_type)
			return variant;
	return NULL;
}

static const char *cgroup_of_inputs(const struct measured_selection *selection,
				    const struct metric *metric)
{
	vector_for_each(variant, &metric->variants)
		for (size_t i = 0; i < variant_input_count(variant); i++)
			if (variant->inputs[i] != NONE &&
			    selection->events.items[variant->inputs[i]].cgroup)
				return selection->events.items[variant->inputs[i]].cgroup;
	return NULL;
}

struct row_heading event_heading(const struct event *event)
{
	return (struct row_heading){ .event = event,
				     .name = event->name,
				     .unit = event->unit,
				     .cgroup = event->cgroup,
				     .decimals = event_decimals(event->scale) };
}

struct row_heading any_row_heading(const struct measured_selection *selection, size_t row)
{
	const struct metric *metric;

	if (row < selection->events.count)
		return event_heading(&selection->events.items[row]);
	metric = &selection->metrics.items[row - selection->events.count];
	return (struct row_heading){ .metric = metric,
				     .name = metric->name,
				     .unit = metric->unit,
				     .cgroup = cgroup_of_inputs(selection, metric),
				     .decimals = NONE };
}

const char *heading_title(struct arena *arena, const struct row_heading *heading)
{
	return heading->cgroup ? arena_printf(arena, "%s in %s", heading->name, heading->cgroup)
			       : heading->name;
}

void any_row_notes(const struct rows *rows, size_t row, note_taker *take, void *context)
{
	if (row < rows->selection->events.count)
		event_row_notes(rows, row, take, context);
	else
		metric_row_notes(rows, row - rows->selection->events.count, take, context);
}
