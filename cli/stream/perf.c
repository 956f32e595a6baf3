/* -x and -j: the columns and keys of perf 6.12. */
#include "stream/perf.h"

#include <unistd.h>

#include "base/escape.h"
#include "document/csv.h"
#include "stream/json.h"

static inline void put_separator(const struct perf_layout *perf)
{
	if (perf->separator.length == 1)
		buffer_putc(perf->view->out, *perf->separator.bytes);
	else
		put_label(perf->view->out, perf->separator);
}

/* Gives where the value starts. */
static inline size_t put_key(const struct perf_layout *perf, const char *key)
{
	struct buffer *out = perf->view->out;

	if (perf->json) {
		buffer_putc(out, '"');
		buffer_puts(out, key);
		buffer_puts(out, "\" : ");
	}
	return out->length;
}

static inline void end_number(const struct perf_layout *perf, size_t start)
{
	if (perf->separator_in_numbers)
		csv_quote_tail(perf->view->out, start, perf->separator.bytes);
	put_separator(perf);
}

/* NaN is an empty field. */
void perf_put_number(const struct perf_layout *perf, const char *key, double value, int decimals)
{
	size_t start = put_key(perf, key);

	if (!isnan(value))
		buffer_put_fixed(perf->view->out, value, decimals);
	end_number(perf, start);
}

static inline void put_string(const struct perf_layout *perf, const char *key, const char *text)
{
	put_key(perf, key);
	if (perf->json)
		escape_json(perf->view->out, text);
	else
		csv_put_text(perf->view->out, text, perf->separator.bytes,
			     perf->view->sink->on_terminal);
}

void perf_put_text(const struct perf_layout *perf, const char *key, const char *text)
{
	put_string(perf, key, text);
	put_separator(perf);
}

void perf_start_line(const struct perf_layout *perf)
{
	const struct scope *scope = perf->rows->scope;
	const char *key = perf_scope_key(scope->kind);
	bool bare_number =
		perf->json && scope->kind == SCOPE_CPU && text_starts_with(scope->name, "CPU");

	buffer_append(perf->view->out, perf->time, perf->time_length);
	if (perf->time_length > perf->json)
		put_separator(perf);
	if (key)
		perf_put_text(perf, key, scope->name + (bare_number ? strlen("CPU") : 0));
	if (perf_scope_counts_cpus(scope->kind))
		perf_put_number(perf, "aggregate-number", scope->cpu_count, 0);
}

static void put_count(const struct perf_layout *perf, const struct event_row *row, int decimals)
{
	struct buffer *out = perf->view->out;
	size_t start;

	if (!has_count(row)) {
		perf_put_text(perf, "counter-value",
			      absence_mark(MAX(row->status, STATUS_NOT_COUNTED)));
		return;
	}
	start = put_key(perf, "counter-value");
	if (perf->json)
		buffer_putc(out, '"');
	if (!decimals && value_is_raw_count(row)) {
		buffer_put_u64(out, row->raw);
		if (perf->json)
			buffer_puts(out, ".000000");
	} else {
		buffer_put_fixed(out, row->value, perf->json ? 6 : decimals);
	}
	if (perf->json)
		buffer_putc(out, '"');
	end_number(perf, start);
}

static void put_spread(const struct perf_layout *perf, double spread_pct)
{
	size_t start = put_key(perf, "variance");

	buffer_put_fixed(perf->view->out, isfinite(spread_pct) ? spread_pct : 0, 2);
	buffer_puts(perf->view->out, perf->json ? "" : "%");
	end_number(perf, start);
}

/* The events of a group have the same times, which are spelt only once. */
static void put_times(struct perf_layout *perf, uint64_t running_ns, double running_pct)
{
	struct buffer *out = perf->view->out;
	const size_t start = out->length;
	size_t number;

	if (perf->times.length && perf->times.running_ns == running_ns &&
	    perf->times.running_pct == running_pct) {
		buffer_append(out, perf->times.text, perf->times.length);
		return;
	}
	number = put_key(perf, "event-runtime");
	buffer_put_u64(out, running_ns);
	end_number(perf, number);
	perf_put_number(perf, "pcnt-running", running_pct, 2);
	perf->times.running_ns = running_ns;
	perf->times.running_pct = running_pct;
	perf->times.length =
		out->length - start <= sizeof(perf->times.text) ? out->length - start : 0;
	memcpy(perf->times.text, out->bytes + start, perf->times.length);
}

static void open_event_line(struct perf_layout *perf, size_t event)
{
	const struct event_row *row = &perf->rows->events[event];
	const struct row_heading *heading = &perf->view->headings[event];
	const char *cgroup =
		perf->rows->scope->cgroup ? perf->rows->scope->cgroup : heading->cgroup;

	perf_start_line(perf);
	put_count(perf, row, heading->decimals);
	put_label(perf->view->out, perf->events[event].names);
	if (perf->has_cgroups)
		perf_put_text(perf, "cgroup", cgroup ? cgroup : "");
	if (perf->has_spread)
		put_spread(perf, row->spread_pct);
	put_times(perf, row->has_times ? row->running_ns : 0,
		  isfinite(row->running_pct) ? row->running_pct : 100);
	perf->line_is_open = true;
}

/* Leaves a line of -j open for more keys. */
static void put_figure(struct perf_layout *perf, const struct figure *figure)
{
	struct buffer *out = perf->view->out, *unit = &perf->view->scratch;

	/* A line that has only a figure leaves the event's columns empty. */
	if (!perf->line_is_open) {
		perf_start_line(perf);
		for (int left = 5 + perf->has_cgroups + perf->has_spread; left && !perf->json;
		     left--)
			put_separator(perf);
	}
	if (perf->json) {
		buffer_puts(out, "\"metric-value\" : \"");
		buffer_put_fixed(out, isnan(figure->value) ? NAN : figure->value,
				 6); /* never "-nan" */
		buffer_puts(out, "\", ");
	} else {
		perf_put_number(perf, NULL, figure->value, figure->decimals);
	}
	if (!perf->json && figure->trust != TRUST_EXACT)
		buffer_printf(unit, *figure->unit ? "%s (%s)" : "%s(%s)", figure->unit,
			      trust_name(figure->trust));
	put_string(perf, "metric-unit", unit->length ? buffer_text(unit) : figure->unit);
	unit->length = 0;
	if (perf->json && figure->trust != TRUST_EXACT) {
		put_separator(perf);
		put_string(perf, "trust", trust_name(figure->trust));
	}
}

static void close_line(struct perf_layout *perf)
{
	if (perf->json)
		buffer_putc(perf->view->out, '}');
	buffer_putc(perf->view->out, '\n');
	perf->line_is_open = false;
}

/* With no figure to carry the mark, a count has it where its running share does not tell. */
static void close_without_figure(struct perf_layout *perf, const struct event_row *row)
{
	bool marked = has_count(row) && (row->trust == TRUST_SUSPECT || !(row->running_pct < 100));

	put_figure(perf, &(struct figure){ .value = perf->json ? 0 : NAN,
					   .unit = perf->json && has_count(row) ? "(null)" : "",
					   .trust = marked ? row->trust : TRUST_EXACT });
	close_line(perf);
}

/* `rows` are those in hand, or those of one of their core types. */
static void put_metric(struct perf_layout *perf, const struct rows *rows, size_t metric,
		       const char *title)
{
	const struct metric_row *row = &rows->metrics[metric];
	struct buffer *out = perf->view->out;

	put_figure(perf,
		   &(struct figure){ row->value, metric_decimals(row->value), title, row->trust });
	if (perf->json && row->trust != TRUST_EXACT) {
		buffer_puts(out, ", \"notes\" : [");
		metric_row_notes(rows, metric, json_take_note,
				 &(struct json){ .out = out, .one_line = true });
		buffer_putc(out, ']');
	}
	close_line(perf);
}

/* perf's layouts have no column for a core type, so it joins the metric's name. */
static void put_core_type_metrics(struct perf_layout *perf, size_t metric)
{
	const struct results *results = perf->rows->results;
	struct buffer *title = &perf->view->list;

	for (size_t scope = 1; scope < results->first_of_breakdown; scope++) {
		const struct metric_row *row = &results->rows[scope].metrics[metric];

		if (!row->present || row->trust == TRUST_UNAVAILABLE)
			continue;
		title->length = 0;
		buffer_printf(title, "%s [%s]", perf->metrics[metric].title,
			      results->scopes[scope].name);
		put_metric(perf, &results->rows[scope], metric, buffer_text(title));
	}
}

static void put_metrics_beside(struct perf_layout *perf, size_t event)
{
	for (int metric = perf->events[event].first_metric; metric != NONE;
	     metric = perf->metrics[metric].next) {
		if (metric_is_worth_showing(perf->rows, metric))
			put_metric(perf, perf->rows, metric, perf->metrics[metric].title);
		if (perf->rows->scope->kind == SCOPE_TOTAL)
			put_core_type_metrics(perf, metric);
	}
}

static void put_event(struct perf_layout *perf, size_t event)
{
	const struct figure_recipe *recipes = &perf->recipes[event * FIGURES_PER_EVENT];
	const struct event_row *row = &perf->rows->events[event];

	if (perf->skips_zeros && !(row->value > 0))
		return;
	if (event_is_listed(perf->rows, event))
		open_event_line(perf, event);
	for (size_t i = 0; i < FIGURES_PER_EVENT && recipes[i].rule; i++) {
		struct figure figure = figure_compute(&recipes[i], perf->rows, event);

		if (!isnan(figure.value)) {
			put_figure(perf, &figure);
			close_line(perf);
		} else if (perf->line_is_open) {
			close_without_figure(perf, row);
		}
	}
	if (perf->line_is_open && !has_count(row))
		close_without_figure(perf, row);
	put_metrics_beside(perf, event);
	if (perf->line_is_open)
		close_without_figure(perf, row);
}

static void put_events(struct perf_layout *perf, bool in_lanes)
{
	size_t count = perf->rows->selection->events.count;

	for (size_t event = 0; event <= count; event++) {
		if (in_lanes)
			view_use_lane(perf->view, event);
		if (event < count)
			put_event(perf, event);
		else
			put_metrics_beside(perf, event);
	}
}

static void prepare_time(struct perf_layout *perf, double time)
{
	const struct presentation *options = perf->view->options;
	struct buffer *text = &perf->view->scratch;

	if (perf->json)
		buffer_puts(text, isnan(time) ? "{" : "{\"interval\" : ");
	if (!isnan(time))
		buffer_put_fixed(text, time, 9);
	else if (!perf->json && options->summary && !options->no_csv_summary &&
		 (perf->view->measurement->has_intervals || !options->metric_only))
		buffer_puts(text, "summary");
	if (perf->separator_in_numbers)
		csv_quote_tail(text, 0, perf->separator.bytes);
	perf->time_length = text->length < sizeof(perf->time) ? text->length : 0;
	memcpy(perf->time, buffer_text(text), perf->time_length);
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
	struct perf_layout *perf = view->state;
	const enum scope_kind kind = view->measurement->breakdown;
	/* The scopes of the breakdown get rows, or else the total alone. */
	const bool has_breakdown = results->scope_count > results->first_of_breakdown &&
				   !(kind == SCOPE_CGROUP && perf->events_have_cgroups);
	const size_t first = has_breakdown ? results->first_of_breakdown : 0;
	const size_t end = has_breakdown ? results->scope_count : 1;
	const char *cgroup = results->scopes[first].cgroup;

	perf->has_cgroups |= cgroup != NULL;
	perf->has_spread = view->measurement->repeats > 1 ||
			   (isnan(results->time) && has_repeats(view, results));
	prepare_time(perf, results->time);
	for (size_t scope = first; scope < end; scope = results_next_scope(results, scope)) {
		/* perf lists a cgroup's CPUs and threads event by event, the rest scope by scope.
		 */
		if (!text_equal(results->scopes[scope].cgroup, cgroup))
			view_join_lanes(view);
		cgroup = results->scopes[scope].cgroup;
		perf->rows = view_rows(view, results, scope);
		if (view->options->metric_only)
			perf_put_metrics_only(perf);
		else
			put_events(perf,
				   has_breakdown && (kind == SCOPE_CPU || kind == SCOPE_THREAD));
	}
	view_join_lanes(view);
}

/* These layouts have no room for notes, and a script may be reading standard error. */
static void tell_notes(struct view *view, const string_list *notes)
{
	struct names *told = &((struct perf_layout *)view->state)->told_notes;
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
		for (size_t i = 0; i < variant_input_count(variant); i++) {
			int input = variant->inputs[i];

			if (input != NONE && (size_t)input < host &&
			    !selection->events.items[input].hidden)
				host = (size_t)input;
		}
	}
	return host;
}

static void place_metrics(struct perf_layout *perf, const struct measured_selection *selection)
{
	for (size_t i = 0; i <= selection->events.count; i++)
		perf->events[i].first_metric = NONE;
	for (size_t i = selection->metrics.count; i-- > 0;) {
		const struct metric *metric = &selection->metrics.items[i];
		struct perf_event *host = &perf->events[host_event(selection, metric)];

		/* These layouts keep to perf's rows, whose own figures stand for the basic ones. */
		if (!metric->requested &&
		    (name_in_list("Basic", metric->groups, ';') || metric_is_of_time(metric)))
			continue;
		perf->metrics[i].title = arena_printf(perf->view->arena, "%s%s%s", metric->unit,
						      *metric->unit ? "  " : "", metric->name);
		perf->metrics[i].next = host->first_metric;
		host->first_metric = (int)i;
	}
}

static void begin(struct view *view)
{
	const struct measured_selection *selection = view->selection;
	const bool json = view->options->format == FORMAT_PERF_JSON;
	const char *separator = json ? ", " : view->options->separator;
	struct perf_layout *perf = view->state = arena_array(view->arena, struct perf_layout, 1);

	*perf = (struct perf_layout){
		.view = view,
		.json = json,
		.separator = { .bytes = separator, .length = strlen(separator) },
		.separator_in_numbers = strpbrk(separator, "0123456789.-%") != NULL,
		.skips_zeros = view->measurement->breakdown == SCOPE_THREAD &&
			       view->measurement->target.all_cpus,
		.events = arena_array(view->arena, struct perf_event, selection->events.count + 1),
		.metrics = arena_array(view->arena, struct perf_metric, selection->metrics.count),
		.recipes = figure_recipes(view),
	};
	view->out = &view->scratch;
	for (size_t i = 0; i < selection->events.count; i++) {
		perf_put_text(perf, "unit", view->headings[i].unit);
		perf_put_text(perf, "event", view->headings[i].name);
		perf->events[i].names = view_take_label(view);
		perf->events_have_cgroups |= view->headings[i].cgroup != NULL;
	}
	view->out = &view->sink->text;
	perf->has_cgroups = perf->events_have_cgroups;
	place_metrics(perf, selection);
}

const struct writer perf_writer = {
	.begin = begin,
	.interval = interval,
	.total = total,
};
