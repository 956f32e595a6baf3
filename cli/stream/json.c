/* --format json, one document, and jsonl, a document for each interval and for the total. */
#include "stream/json.h"

#include "eval/diagnosis.h"
#include "stream/spool.h"
#include "stream/view.h"

/* Events go straight out. The rest waits for its place in the document. */
struct json_document {
	bool is_open;
	struct json events, metrics, measurements;
	struct spool metric_text, measurement_text;
	struct buffer first_summary;
};

void json_take_note(void *json, const struct note *note)
{
	json_text(json, NULL, NOTE_SENTENCE(note));
}

static void put_judgement(struct json *json, double spread_pct, double covered_pct,
			  enum trust trust, bool partial)
{
	if (!isnan(spread_pct))
		json_number(json, "spread_pct", spread_pct);
	if (!isnan(covered_pct))
		json_number(json, "covered_pct", covered_pct);
	json_text(json, "trust", trust_name(trust));
	if (partial)
		json_bool(json, "partial", true);
}

void json_event_values(struct json *json, const struct event *event, const struct event_row *row)
{
	json_text(json, "pmu", row->pmu_name);
	json_count(json, "group", row->group != NONE, (uint64_t)row->group);
	json_text(json, "status", status_name(row->status));
	if (value_is_raw_count(row))
		json_count(json, "value", true, row->raw);
	else
		json_number(json, "value", row->value);
	json_text(json, "unit", event->unit);
	json_number(json, "running_pct", row->running_pct);
	json_count(json, "raw", row->has_raw, row->raw);
	json_count(json, "enabled_ns", row->has_times, row->enabled_ns);
	json_count(json, "running_ns", row->has_times, row->running_ns);
	json_text(json, "origin", origin_name(row->origin));
	put_judgement(json, row->spread_pct, row->covered_pct, row->trust, row->partial);
}

void json_metric_values(struct json *json, const struct metric *metric,
			const struct metric_row *row)
{
	const char *parent = row->variant == NONE
				     ? metric->parent
				     : metric->variants.items[row->variant].guidance.parent;

	json_number(json, "value", row->value);
	json_text(json, "unit", metric->unit);
	if (parent)
		json_text(json, "parent", parent);
	if (row->origin == ORIGIN_PRINTED)
		json_text(json, "origin", origin_name(row->origin));
	put_judgement(json, row->spread_pct, row->covered_pct, row->trust, row->partial);
}

static void put_definition(struct view *view, struct json *json, const struct rows *rows,
			   size_t index)
{
	const struct metric *metric = &rows->selection->metrics.items[index];
	const struct metric_variant *variant = row_variant(rows, index);
	const struct formula *formula = variant ? variant->formula : NULL;

	view->list.length = 0;
	if (formula)
		formula_print(formula, &view->list);
	json_text(json, "description", metric->description);
	json_text(json, "formula", formula ? buffer_text(&view->list) : NULL);
	json_number(json, "scale", metric->scale);
	json_strings(json, "inputs", formula ? &formula->inputs : &(string_list){ 0 });
}

/* The scratch buffer has the members that all the rows of the scope share. */
static void put_row(struct view *view, struct json *json, const struct rows *rows, size_t index)
{
	const struct row_heading *heading = &view->headings[index];
	const size_t metric = index - rows->selection->events.count;

	json_open_object(json, NULL);
	json_text(json, "name", heading->name);
	json_paste(json, view->scratch.bytes, view->scratch.length);
	if (rows->scope->cgroup || heading->cgroup)
		json_text(json, "cgroup",
			  rows->scope->cgroup ? rows->scope->cgroup : heading->cgroup);
	if (heading->event)
		json_event_values(json, heading->event, &rows->events[index]);
	else
		json_metric_values(json, heading->metric, &rows->metrics[metric]);
	if (heading->metric && view->options->explain && isnan(rows->results->time))
		put_definition(view, json, rows, metric);
	json_open_array(json, "notes");
	any_row_notes(rows, index, json_take_note, json);
	json_close_array(json);
	json_close_object(json);
}

static void put_scope(struct view *view, const struct rows *rows)
{
	const size_t events = view->selection->events.count;
	struct json_document *document = view->shared;
	struct json place = json_fragment(&view->scratch);

	json_text(&place, "scope_kind", scope_kind_name(rows->scope->kind));
	json_text(&place, "scope", rows->scope->name);
	json_number(&place, "time", rows->results->time);
	json_count(&place, "measurement", true, view->measurement_index);
	for (size_t i = 0; !view->options->metric_only && i < events; i++)
		if (event_is_listed(rows, i))
			put_row(view, &document->events, rows, i);
	for (size_t i = 0; i < view->selection->metrics.count; i++)
		if (rows->metrics[i].present)
			put_row(view, &document->metrics, rows, events + i);
	view->scratch.length = 0;
	spool_spill(&document->metric_text, view->sink);
}

static void put_machine(struct json *json, const struct results *results)
{
	const struct measured_selection *selection = results->measurement->selection;

	json_open_object(json, "machine");
	json_text(json, "arch", selection->arch);
	json_text(json, "host", results->measurement->host);
	json_open_array(json, "core_types");
	for (size_t i = 0; i < selection->core_types.count; i++) {
		const struct core_type *type = &selection->core_types.items[i];

		json_open_object(json, NULL);
		json_text(json, "name", type->name);
		json_text(json, "cpu_id", type->cpu_id);
		json_text(json, "revision", type->revision);
		json_text(json, "pmu", type->pmu_name);
		json_number(json, "share_pct",
			    results->core_type_share ? 100 * results->core_type_share[i] : 100);
		json_close_object(json);
	}
	json_close_array(json);
	json_close_object(json);
}

void json_bottlenecks(struct json *json, struct arena *arena, const struct results *results,
		      unsigned levels, const char *scope)
{
	const struct measured_selection *selection = results->measurement->selection;
	const struct tree tree = tree_build(arena, selection, levels);

	for (const struct rows *rows = results->rows;
	     rows < results->rows + results->first_of_breakdown; rows++) {
		struct bottleneck bottleneck;
		struct bottleneck_text words;

		if (!tree_is_drawn(&tree, rows))
			continue;
		bottleneck = bottleneck_find(&tree, rows);
		words = bottleneck_describe(arena, &bottleneck, rows);
		json_open_object(json, NULL);
		json_text(json, "scope",
			  scope && rows == results->rows ? scope : rows->scope->name);
		json_open_array(json, "bottleneck");
		for (size_t i = 0; i < bottleneck.path_length; i++)
			json_text(json, NULL, selection->metrics.items[bottleneck.path[i]].name);
		json_close_array(json);
		json_text(json, "verdict", words.sentence);
		json_text(json, "next_metrics", bottleneck.next_groups);
		json_text(json, "record_command", words.locate_command);
		json_close_object(json);
	}
}

void json_diagnosis(struct json *json, struct arena *arena, const struct results *results)
{
	const struct diagnosis diagnosis =
		results ? diagnose(arena, results) : (struct diagnosis){ 0 };

	if (!diagnosis.cause) {
		json_text(json, "diagnosis", NULL);
		return;
	}
	json_open_object(json, "diagnosis");
	json_text(json, "cause", diagnosis.cause);
	json_text(json, "text", diagnosis.text);
	json_text(json, "next", diagnosis.next);
	json_close_object(json);
}

static void put_regions(struct json *json, const struct measurement *measurement)
{
	uint64_t outside_ns = measurement->outside_regions_ns;

	json_open_array(json, "regions");
	vector_for_each(site, &measurement->sites) {
		json_open_object(json, NULL);
		json_text(json, "name", site->scope);
		json_count(json, "calls", site->calls, site->calls);
		json_count(json, "threads", site->calls, site->thread_count);
		json_number(json, "wall_time", site->calls ? (double)site->wall_ns / 1e9 : NAN);
		json_close_object(json);
	}
	json_close_array(json);
	json_number(json, "cpu_outside_regions", outside_ns ? (double)outside_ns / 1e9 : NAN);
}

static void put_simulation(struct json *json, const struct simulation *facts)
{
	json_open_object(json, "simulation");
	json_text(json, "tool", facts->tool);
	json_text(json, "caches", facts->caches);
	json_text(json, "libc", facts->libc);
	json_text(json, "cpu_features", facts->cpu_features);
	json_strings(json, "environment", &facts->environment);
	json_close_object(json);
}

/* The members that describe a whole measurement. */
static void put_summary(struct view *view, struct json *json, const struct results *results)
{
	const struct measurement *measurement = view->measurement;

	json_text(json, "target", measurement->title);
	json_count(json, "runs", true, results_mean_of(results));
	json_number(json, "elapsed", results->elapsed);
	json_number(json, "elapsed_error", results->elapsed_error);
	json_number(json, "user", results->user);
	json_number(json, "system", results->system);
	if (results->unfinished)
		json_bool(json, "partial", true);
	if (view->options->table) {
		json_open_array(json, "run_elapsed");
		for (unsigned run = 0; run < results->runs; run++)
			json_number(json, NULL, results->run_elapsed[run]);
		json_close_array(json);
	}
	if (measurement->rank != NONE && measurement->rank_count > 0)
		json_count(json, "rank", true, (uint64_t)measurement->rank);
	put_machine(json, results);
	if (measurement->breakdown == SCOPE_REGION)
		put_regions(json, measurement);
	if (measurement->simulation.tool)
		put_simulation(json, &measurement->simulation);
	json_diagnosis(json, view->arena, results);
	if (measurement->printed.perf_command)
		json_text(json, "perf_command", measurement->printed.perf_command);
	if (measurement->printed.machines.count)
		json_strings(json, "machines_to_try", &measurement->printed.machines);
	if (view->options->topdown) {
		json_open_array(json, "topdown");
		json_bottlenecks(json, view->arena, results, view->options->topdown_level, NULL);
		json_close_array(json);
	}
	json_strings(json, "notes", &results->notes);
}

static bool is_one_line(const struct view *view)
{
	return view->options->format == FORMAT_JSONL;
}

static void open_document(struct view *view, double time)
{
	struct json_document *document = view->shared;

	if (document->is_open)
		return;
	document->is_open = true;
	document->events = json_begin(view->out, is_one_line(view));
	if (is_one_line(view))
		json_number(&document->events, "time", time);
	json_open_array(&document->events, "events");
	document->metrics = document->measurements = document->events;
	document->metrics.out = &document->metric_text.text;
	document->measurements.out = &document->measurement_text.text;
}

static void put_spooled_array(struct view *view, const char *key, struct spool *spool)
{
	struct json *json = &((struct json_document *)view->shared)->events;

	json_open_array(json, key);
	spool_replay(spool, view->sink);
	json_close_array(json);
}

static void close_document(struct view *view)
{
	struct json_document *document = view->shared;
	struct buffer *summary = &document->first_summary;

	json_close_array(&document->events);
	put_spooled_array(view, "metrics", &document->metric_text);
	if (summary->length)
		json_paste(&document->events, summary->bytes, summary->length);
	if (!is_one_line(view) && view->measurement_index > 1)
		put_spooled_array(view, "measurements", &document->measurement_text);
	json_end(&document->events);
	summary->length = 0;
	document->is_open = false;
}

static void put_rows(struct view *view, const struct results *results)
{
	open_document(view, results->time);
	results_for_each_scope(scope, results)
		put_scope(view, view_rows(view, results, scope));
}

static void put_interval(struct view *view, const struct results *results)
{
	put_rows(view, results);
	if (is_one_line(view))
		close_document(view);
}

static void put_total(struct view *view, const struct results *results)
{
	struct json_document *document = view->shared;
	struct json summary = json_fragment(&view->list);

	put_rows(view, results);
	view->list.length = 0;
	put_summary(view, &summary, results);
	if (!document->first_summary.length)
		buffer_append(&document->first_summary, view->list.bytes, view->list.length);
	if (is_one_line(view)) {
		close_document(view);
		return;
	}
	json_open_object(&document->measurements, NULL);
	json_paste(&document->measurements, view->list.bytes, view->list.length);
	json_close_object(&document->measurements);
	spool_spill(&document->measurement_text, view->sink);
}

static void finish(struct view *view)
{
	if (is_one_line(view))
		return;
	open_document(view, NAN);
	close_document(view);
}

static void release(void *shared)
{
	struct json_document *document = shared;

	spool_release(&document->metric_text);
	spool_release(&document->measurement_text);
	buffer_release(&document->first_summary);
}

const struct writer json_writer = {
	.shared_size = sizeof(struct json_document),
	.interval = put_interval,
	.total = put_total,
	.finish = finish,
	.release = release,
};
