/* -x and -j: the columns and keys of perf 6.12. */
#include "stream/perf.h"

#include <math.h>

#include <unistd.h>

#include "base/escape.h"
#include "base/text.h"
#include "document/csv.h"
#include "stream/json.h"

/* The event or metric row in hand. */
struct perf_scope {
	struct view *view;
	const struct perf_state *state;
	const struct rows *rows;
	bool line_is_open; /* an event's fields are out, and await a figure */
};

void perf_put_separator(struct view *view)
{
	const struct perf_state *state = view->state;

	if (state->separator_length == 1)
		buffer_putc(view->out, *state->separator);
	else
		buffer_append(view->out, state->separator, state->separator_length);
}

static void end_number(struct view *view, size_t start)
{
	const struct perf_state *state = view->state;

	if (state->separator_in_numbers)
		csv_quote_tail(view->out, start, state->separator);
}

void perf_put_number(struct view *view, double value, int decimals)
{
	size_t start = view->out->length;

	if (!isnan(value))
		buffer_put_fixed(view->out, value, decimals);
	end_number(view, start);
}

static void put_text_into(struct view *view, struct buffer *buffer, const char *key,
			  const char *text)
{
	const struct perf_state *state = view->state;

	if (state->json) {
		buffer_putc(buffer, '"');
		buffer_puts(buffer, key);
		buffer_puts(buffer, "\" : ");
		escape_json(buffer, text);
	} else {
		csv_put_text(buffer, text, state->separator, view->sink->on_terminal);
	}
	buffer_append(buffer, state->separator, state->separator_length);
}

void perf_put_text(struct view *view, const char *key, const char *text)
{
	put_text_into(view, view->out, key, text);
}

/* A number that has no quotes in -j. */
static inline void put_plain(struct view *view, const char *key, double value, int decimals)
{
	if (((const struct perf_state *)view->state)->json)
		buffer_puts(view->out, key);
	perf_put_number(view, value, decimals);
	perf_put_separator(view);
}

const char *perf_scope_key(enum scope_kind kind)
{
	return kind <= SCOPE_CORE_TYPE || kind == SCOPE_CGROUP ? NULL : scope_kind_name(kind);
}

bool perf_scope_counts_cpus(enum scope_kind kind)
{
	return kind >= SCOPE_CORE && kind <= SCOPE_CACHE;
}

void perf_start_line(struct view *view, const struct scope *scope)
{
	const struct perf_state *state = view->state;
	const char *key = perf_scope_key(scope->kind);
	bool bare_number =
		state->json && scope->kind == SCOPE_CPU && text_starts_with(scope->name, "CPU");

	buffer_append(view->out, state->time, state->time_length);
	if (state->time_length > state->json)
		perf_put_separator(view);
	if (key)
		perf_put_text(view, key, scope->name + (bare_number ? strlen("CPU") : 0));
	if (perf_scope_counts_cpus(scope->kind))
		put_plain(view, "\"aggregate-number\" : ", scope->cpu_count, 0);
}

static void put_count(struct view *view, const struct event_row *row, int decimals)
{
	bool json = ((const struct perf_state *)view->state)->json;
	struct buffer *out = view->out;
	size_t start = out->length;

	if (!has_count(row)) {
		perf_put_text(view, "counter-value",
			      absence_mark(MAX(row->status, STATUS_NOT_COUNTED)));
		return;
	}
	if (json)
		buffer_puts(out, "\"counter-value\" : \"");
	if (!decimals && value_is_raw_count(row)) {
		buffer_put_u64(out, row->raw);
		if (json)
			buffer_puts(out, ".000000");
	} else {
		buffer_put_fixed(out, row->value, json ? 6 : decimals);
	}
	if (json)
		buffer_putc(out, '"');
	end_number(view, start);
	perf_put_separator(view);
}

static void put_spread(struct view *view, double spread_pct)
{
	size_t start = view->out->length;

	spread_pct = isfinite(spread_pct) ? spread_pct : 0;
	if (((const struct perf_state *)view->state)->json) {
		put_plain(view, "\"variance\" : ", spread_pct, 2);
		return;
	}
	buffer_put_fixed(view->out, spread_pct, 2);
	buffer_putc(view->out, '%');
	end_number(view, start);
	perf_put_separator(view);
}

/* The events of a group have the same times, which are spelt only once. */
static void put_times(struct view *view, uint64_t running_ns, double running_pct)
{
	struct perf_state *state = view->state;
	const size_t start = view->out->length;
	size_t number;

	if (state->times.length && state->times.running_ns == running_ns &&
	    state->times.running_pct == running_pct) {
		buffer_append(view->out, state->times.text, state->times.length);
		return;
	}
	if (state->json)
		buffer_puts(view->out, "\"event-runtime\" : ");
	number = view->out->length;
	buffer_put_u64(view->out, running_ns);
	end_number(view, number);
	perf_put_separator(view);
	put_plain(view, "\"pcnt-running\" : ", running_pct, 2);
	state->times.running_ns = running_ns;
	state->times.running_pct = running_pct;
	state->times.length = view->out->length - start <= sizeof(state->times.text)
				      ? view->out->length - start
				      : 0;
	memcpy(state->times.text, view->out->bytes + start, state->times.length);
}

static void open_event_line(struct perf_scope *place, size_t event)
{
	const struct event_row *row = &place->rows->events[event];
	const struct scope *scope = place->rows->scope;
	const struct perf_state *state = place->state;
	struct view *view = place->view;

	perf_start_line(view, scope);
	put_count(view, row, state->events[event].decimals);
	put_label(view->out, state->events[event].names);
	if (state->has_cgroups) {
		const char *cgroup =
			scope->cgroup ? scope->cgroup : view->selection->events.items[event].cgroup;

		perf_put_text(view, "cgroup", cgroup ? cgroup : "");
	}
	if (state->has_spread)
		put_spread(view, row->spread_pct);
	put_times(view, row->has_times ? row->running_ns : 0,
		  isfinite(row->running_pct) ? row->running_pct : 100);
	place->line_is_open = true;
}

/* A line that has only a figure leaves the event's columns empty. */
static void open_figure_line(struct perf_scope *place)
{
	const struct perf_state *state = place->state;

	if (place->line_is_open)
		return;
	perf_start_line(place->view, place->rows->scope);
	for (int left = 5 + state->has_cgroups + state->has_spread; left && !state->json; left--)
		perf_put_separator(place->view);
}

/* Leaves a line of -j open for more keys. */
static void put_figure(struct perf_scope *place, const struct figure *figure)
{
	struct view *view = place->view;
	struct buffer *out = view->out;

	open_figure_line(place);
	if (place->state->json) {
		buffer_puts(out, "\"metric-value\" : \"");
		if (isnan(figure->value))
			buffer_puts(out, "nan");
		else
			buffer_put_fixed(out, figure->value, 6);
		buffer_puts(out, "\", \"metric-unit\" : ");
		escape_json(out, figure->unit);
		if (figure->trust != TRUST_EXACT) {
			buffer_puts(out, ", \"trust\" : ");
			escape_json(out, trust_name(figure->trust));
		}
		return;
	}
	perf_put_number(view, figure->value, figure->decimals);
	perf_put_separator(view);
	if (figure->trust != TRUST_EXACT)
		buffer_printf(&view->scratch, *figure->unit ? "%s (%s)" : "%s(%s)", figure->unit,
			      trust_name(figure->trust));
	csv_put_text(out, view->scratch.length ? buffer_text(&view->scratch) : figure->unit,
		     place->state->separator, view->sink->on_terminal);
	view->scratch.length = 0;
}

static void close_line(struct perf_scope *place)
{
	if (place->state->json)
		buffer_putc(place->view->out, '}');
	buffer_putc(place->view->out, '\n');
	place->line_is_open = false;
}

/* With no figure to carry the mark, a count has it where its running share does not tell. */
static void close_without_figure(struct perf_scope *place, const struct event_row *row)
{
	bool json = place->state->json, counted = has_count(row);
	enum trust trust = counted ? row->trust : TRUST_EXACT;
	bool marked = trust == TRUST_SUSPECT || (counted && !(row->running_pct < 100));

	put_figure(place, &(struct figure){ json ? 0 : NAN, 0, json && counted ? "(null)" : "",
					    marked ? trust : TRUST_EXACT });
	close_line(place);
}

/* `rows` are the place's own, or those of one of its core types. */
static void put_metric(struct perf_scope *place, const struct rows *rows, size_t metric,
		       const char *title)
{
	const struct metric_row *row = &rows->metrics[metric];
	struct buffer *out = place->view->out;

	put_figure(place,
		   &(struct figure){ row->value, metric_decimals(row->value), title, row->trust });
	if (place->state->json && row->trust != TRUST_EXACT) {
		buffer_puts(out, ", \"notes\" : [");
		metric_row_notes(rows, metric, json_take_note,
				 &(struct json){ .out = out, .one_line = true });
		buffer_putc(out, ']');
	}
	close_line(place);
}

/* perf's layouts have no column for a core type, so it joins the metric's name. */
static void put_core_type_metrics(struct perf_scope *place, size_t metric)
{
	const struct results *results = place->rows->results;
	struct buffer *title = &place->view->list;

	for (size_t scope = 1; scope < results->first_of_breakdown; scope++) {
		const struct metric_row *row = &results->rows[scope].metrics[metric];

		if (!row->present || row->trust == TRUST_UNAVAILABLE)
			continue;
		title->length = 0;
		buffer_printf(title, "%s [%s]", place->state->metrics[metric].title,
			      results->scopes[scope].name);
		put_metric(place, &results->rows[scope], metric, buffer_text(title));
	}
}

static void put_metrics(struct perf_scope *place, int first)
{
	for (int metric = first; metric != NONE; metric = place->state->metrics[metric].next) {
		if (metric_is_worth_showing(place->rows, metric))
			put_metric(place, place->rows, metric, place->state->metrics[metric].title);
		if (place->rows->scope->kind == SCOPE_TOTAL)
			put_core_type_metrics(place, metric);
	}
}

static void put_event(struct perf_scope *place, size_t event)
{
	const struct figure_recipe *recipes = &place->state->recipes[event * FIGURES_PER_EVENT];
	const struct event_row *row = &place->rows->events[event];

	if (place->state->skips_zeros && !(row->value > 0))
		return;
	if (event_is_listed(place->rows, event))
		open_event_line(place, event);
	for (size_t i = 0; i < FIGURES_PER_EVENT && recipes[i].rule; i++) {
		struct figure figure = figure_compute(&recipes[i], place->rows, event);

		if (!isnan(figure.value)) {
			put_figure(place, &figure);
			close_line(place);
		} else if (place->line_is_open) {
			close_without_figure(place, row);
		}
	}
	if (place->line_is_open && !has_count(row))
		close_without_figure(place, row);
	put_metrics(place, place->state->events[event].first_metric);
	if (place->line_is_open)
		close_without_figure(place, row);
}

/* Each event in turn, over all of these scopes. */
static void put_scopes(struct view *view, const struct results *results, struct scope_range range)
{
	struct perf_scope place = { .view = view, .state = view->state };
	size_t count = view->selection->events.count;

	for (size_t scope = range.first; scope < range.end; scope++) {
		place.rows = view_rows(view, results, scope);
		for (size_t event = 0; event <= count; event++) {
			if (range.end - range.first > 1)
				view_use_lane(view, event);
			if (event < count)
				put_event(&place, event);
			else
				put_metrics(&place, place.state->events[count].first_metric);
		}
	}
	view_join_lanes(view);
}

/* perf lists CPUs and threads event by event, and every other breakdown scope by scope. */
static bool listed_together(const struct scope *first, const struct scope *other)
{
	return (first->kind == SCOPE_CPU || first->kind == SCOPE_THREAD) &&
	       text_equal(first->cgroup, other->cgroup);
}

static struct scope_range scopes_with_rows(struct view *view, const struct results *results)
{
	struct perf_state *state = view->state;
	struct scope_range range = { .first = results->first_of_breakdown,
				     .end = results->scope_count };
	enum scope_kind kind = view->measurement->breakdown;

	if (range.first == range.end || (kind == SCOPE_CGROUP && state->events_have_cgroups))
		return (struct scope_range){ 0, 1 };
	state->has_cgroups |= results->scopes[range.first].cgroup != NULL;
	return range;
}

static void prepare_time(struct view *view, double time)
{
	const struct presentation *options = view->options;
	struct perf_state *state = view->state;
	struct buffer *text = &view->scratch;

	if (state->json)
		buffer_puts(text, isnan(time) ? "{" : "{\"interval\" : ");
	if (!isnan(time))
		buffer_put_fixed(text, time, 9);
	else if (!state->json && options->summary && !options->no_csv_summary &&
		 (view->measurement->has_intervals || !options->metric_only))
		buffer_puts(text, "summary");
	if (state->separator_in_numbers)
		csv_quote_tail(text, 0, state->separator);
	state->time_length = text->length < sizeof(state->time) ? text->length : 0;
	memcpy(state->time, buffer_text(text), state->time_length);
	text->length = 0;
}

/* Saved -x and -j output has spreads, but does not say over how many runs. */
static bool has_repeats(const struct view *view, const struct results *results)
{
	for (size_t i = 0; i < view->selection->events.count; i++)
		if (isfinite(results->rows->events[i].spread_pct))
			return true;
	return results->runs > 1;
}

static void put_frame(struct view *view, const struct results *results)
{
	struct perf_state *state = view->state;
	struct scope_range range = scopes_with_rows(view, results);

	state->has_spread = view->measurement->repeats > 1 ||
			    (isnan(results->time) && has_repeats(view, results));
	prepare_time(view, results->time);
	if (view->options->metric_only) {
		perf_put_metrics_only(view, results, range);
		return;
	}
	for (size_t first = range.first, end; first < range.end; first = end) {
		end = first + 1;
		while (end < range.end &&
		       listed_together(&results->scopes[first], &results->scopes[end]))
			end++;
		put_scopes(view, results, (struct scope_range){ .first = first, .end = end });
	}
}

/* These layouts have no room for notes, and a script may be reading standard error. */
static void tell_notes(struct view *view, const string_list *notes)
{
	struct names *told = &((struct perf_state *)view->state)->told_notes;
	CLEANUP(buffer_release) struct buffer text = { 0 };

	if (view->sink->fd == STDERR_FILENO && !view->sink->on_terminal)
		return;
	vector_for_each(note, notes) {
		if (names_find(told, *note) != NONE)
			continue;
		names_put(view->arena, told, *note, 0);
		buffer_puts(&text, "pmustat: note: ");
		escape_terminal(&text, *note);
		buffer_putc(&text, '\n');
	}
	buffer_flush(&text, STDERR_FILENO);
}

/* Intervals may go on for days, so their notes do not wait for the end. */
static void interval(struct view *view, const struct results *results)
{
	if (!view->intervals) {
		tell_notes(view, &view->selection->notes);
		tell_notes(view, &view->measurement->plan->notes);
	}
	tell_notes(view, &results->notes);
	put_frame(view, results);
}

static void total(struct view *view, const struct results *results)
{
	if (!view->intervals || view->options->summary)
		put_frame(view, results);
	tell_notes(view, &results->notes);
}

/* perf prints a metric beside the first of its events. Gives the number of events for none. */
static size_t host_event(const struct measured_selection *selection, const struct metric *metric)
{
	size_t host = selection->events.count;

	vector_for_each(variant, &metric->variants) {
		size_t count =
			variant->formula && variant->inputs ? variant->formula->inputs.count : 0;

		for (size_t i = 0; i < count; i++) {
			int input = variant->inputs[i];

			if (input != NONE && (size_t)input < host &&
			    !selection->events.items[input].hidden)
				host = (size_t)input;
		}
	}
	return host;
}

static void place_metrics(struct view *view)
{
	const struct measured_selection *selection = view->selection;
	struct perf_state *state = view->state;

	for (size_t i = 0; i <= selection->events.count; i++)
		state->events[i].first_metric = NONE;
	for (size_t i = selection->metrics.count; i-- > 0;) {
		const struct metric *metric = &selection->metrics.items[i];
		struct perf_event *host = &state->events[host_event(selection, metric)];

		/* These layouts keep to perf's rows, and its own figures stand for the basic ones.
		 */
		if (!metric->requested &&
		    (name_in_list("Basic", metric->groups, ';') || metric_is_of_time(metric)))
			continue;
		buffer_printf(&view->scratch, "%s%s%s", metric->unit, *metric->unit ? "  " : "",
			      metric->name);
		state->metrics[i] = (struct perf_metric){ view_take_label(view).bytes,
							  metric_own_cgroup(selection, metric),
							  host->first_metric };
		host->first_metric = (int)i;
	}
}

static void begin(struct view *view)
{
	const struct measured_selection *selection = view->selection;
	struct perf_state *state = view->state;

	state->json = view->options->format == FORMAT_PERF_JSON;
	state->separator = state->json ? ", " : view->options->separator;
	state->separator_length = strlen(state->separator);
	state->separator_in_numbers = strpbrk(state->separator, "0123456789.-%") != NULL;
	state->skips_zeros =
		view->measurement->breakdown == SCOPE_THREAD && view->measurement->target.all_cpus;
	state->events = arena_array(view->arena, struct perf_event, selection->events.count + 1);
	state->metrics = arena_array(view->arena, struct perf_metric, selection->metrics.count);
	state->recipes = figure_recipes(view);
	for (size_t i = 0; i < selection->events.count; i++) {
		const struct event *event = &selection->events.items[i];

		put_text_into(view, &view->scratch, "unit", event->unit);
		put_text_into(view, &view->scratch, "event", event->name);
		state->events[i].names = view_take_label(view);
		state->events[i].decimals = event_decimals(event->scale);
		state->events_have_cgroups |= event->cgroup != NULL;
	}
	state->has_cgroups = state->events_have_cgroups;
	place_metrics(view);
}

const struct writer perf_writer = {
	.state_size = sizeof(struct perf_state),
	.begin = begin,
	.interval = interval,
	.total = total,
};
