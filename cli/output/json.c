/* --format json, one document, and jsonl, a document for each interval and for the total. */
#include "base/escape.h"
#include "eval/topdown.h"
#include "output/spool.h"
#include "output/writer.h"

struct json_state {
	/* For each row: its start, up to the name, and the keys that never change. */
	struct row_labels {
		struct label start, constants;
		const char *cgroup;
	} * events, *metrics;
	struct tree tree;
};

struct json_document {
	struct spool metrics, measurements;
	struct buffer first_summary;
	bool has_events, has_metrics;
};

/* An array that is being written. */
struct json_array {
	struct buffer *out;
	const char *gap; /* before each element */
	bool *started;
};

static void put_text(struct buffer *out, const char *key, const char *text)
{
	buffer_puts(out, key);
	escape_json(out, text);
}

static inline void put_real(struct buffer *out, const char *key, double value)
{
	buffer_puts(out, key);
	escape_json_number(out, value);
}

static inline void put_count(struct buffer *out, const char *key, bool known, uint64_t value)
{
	buffer_puts(out, key);
	if (known)
		buffer_put_u64(out, value);
	else
		buffer_puts(out, "null");
}

static inline void put_word(struct buffer *out, const char *key, const char *word)
{
	buffer_puts(out, key);
	buffer_putc(out, '"');
	buffer_puts(out, word);
	buffer_putc(out, '"');
}

static void put_element(void *context, const char *text)
{
	struct buffer *out = context;

	if (out->length && out->bytes[out->length - 1] != '[')
		buffer_puts(out, ", ");
	escape_json(out, text);
}

static void put_note(void *context, const struct note *note)
{
	put_element(context, NOTE_SENTENCE(note));
}

static struct row_labels row_labels(struct view *view, const char *name, const char *unit,
				    const char *cgroup)
{
	struct row_labels labels = { .cgroup = cgroup };

	put_text(&view->scratch, "{\"name\": ", name);
	labels.start = view_take_label(view);
	put_text(&view->scratch, ", \"unit\": ", unit);
	labels.constants = view_take_label(view);
	return labels;
}

static bool begin(struct view *view)
{
	const struct measured_selection *selection = view->selection;
	struct json_state *state = view->state;

	state->events = arena_array(view->arena, struct row_labels, selection->events.count);
	state->metrics = arena_array(view->arena, struct row_labels, selection->metrics.count);
	for (size_t i = 0; i < selection->events.count; i++) {
		const struct event *event = &selection->events.items[i];

		state->events[i] = row_labels(view, event->name, event->unit, event->cgroup);
	}
	for (size_t i = 0; i < selection->metrics.count; i++) {
		const struct metric *metric = &selection->metrics.items[i];

		state->metrics[i] = row_labels(view, metric->name, metric->unit,
					       metric_own_cgroup(selection, metric));
	}
	if (view->options->topdown)
		state->tree =
			tree_build(view->arena, view->selection, view->options->topdown_level);
	return true;
}

/* Leaves in the scratch buffer the keys that all the rows of a scope share. */
static void prepare_scope(struct view *view, const struct results *results, size_t scope)
{
	struct buffer *text = &view->scratch;

	text->length = 0;
	put_word(text, ", \"scope_kind\": ", scope_kind_name(results->scopes[scope].kind));
	put_text(text, ", \"scope\": ", results->scopes[scope].name);
	put_real(text, ", \"time\": ", results->time);
	put_count(text, ", \"measurement\": ", true, view->measurement_index);
}

static void start_row(struct view *view, const struct json_array *rows,
		      const struct row_labels *labels, const struct scope *scope)
{
	const char *cgroup = scope->cgroup ? scope->cgroup : labels->cgroup;

	if (*rows->started)
		buffer_putc(rows->out, ',');
	*rows->started = true;
	buffer_puts(rows->out, rows->gap);
	put_label(rows->out, labels->start);
	buffer_append(rows->out, view->scratch.bytes, view->scratch.length);
	if (cgroup)
		put_text(rows->out, ", \"cgroup\": ", cgroup);
}

static void put_judgement(struct buffer *out, double spread_pct, double covered_pct,
			  enum trust trust)
{
	if (!isnan(spread_pct))
		put_real(out, ", \"spread_pct\": ", spread_pct);
	if (!isnan(covered_pct))
		put_real(out, ", \"covered_pct\": ", covered_pct);
	put_word(out, ", \"trust\": ", trust_name(trust));
	buffer_puts(out, ", \"notes\": [");
}

static void put_event(struct view *view, const struct json_array *rows,
		      const struct results *results, size_t scope, size_t event)
{
	const struct row_labels *labels = &((struct json_state *)view->state)->events[event];
	const struct event_row *row = &results->rows[scope].events[event];
	struct buffer *out = rows->out;

	start_row(view, rows, labels, &results->scopes[scope]);
	put_text(out, ", \"pmu\": ", row->pmu_name);
	put_count(out, ", \"group\": ", row->group != NONE, (uint64_t)row->group);
	put_word(out, ", \"status\": ", status_name(row->status));
	if (value_is_raw_count(row))
		put_count(out, ", \"value\": ", true, row->raw);
	else
		put_real(out, ", \"value\": ", row->value);
	put_label(out, labels->constants);
	put_real(out, ", \"running_pct\": ", row->running_pct);
	put_count(out, ", \"raw\": ", row->has_raw, row->raw);
	put_count(out, ", \"enabled_ns\": ", row->has_times, row->enabled_ns);
	put_count(out, ", \"running_ns\": ", row->has_times, row->running_ns);
	put_judgement(out, row->spread_pct, row->covered_pct, row->trust);
	event_row_notes(&results->rows[scope], event, put_note, out);
	buffer_puts(out, "]}");
}

static void put_definition(struct buffer *out, const struct results *results, size_t scope,
			   size_t index)
{
	const struct metric *metric = &results->measurement->selection->metrics.items[index];
	const struct metric_variant *variant = row_variant(results, scope, index);
	const struct formula *formula = variant ? variant->formula : NULL;
	CLEANUP(buffer_release) struct buffer text = { 0 };

	if (formula)
		formula_print(formula, &text);
	put_text(out, ", \"description\": ", metric->description);
	put_text(out, ", \"formula\": ", formula ? buffer_text(&text) : NULL);
	put_real(out, ", \"scale\": ", metric->scale);
	buffer_puts(out, ", \"inputs\": [");
	for (size_t i = 0; formula && i < formula->inputs.count; i++)
		put_element(out, formula->inputs.items[i]);
	buffer_putc(out, ']');
}

static void put_parent(struct buffer *out, const struct metric *metric,
		       const struct metric_row *row)
{
	const char *parent = row->variant == NONE
				     ? metric->parent
				     : metric->variants.items[row->variant].guidance.parent;

	if (parent)
		put_text(out, ", \"parent\": ", parent);
}

static void put_metric(struct view *view, const struct json_array *rows,
		       const struct results *results, size_t scope, size_t metric)
{
	const struct row_labels *labels = &((struct json_state *)view->state)->metrics[metric];
	const struct metric_row *row = &results->rows[scope].metrics[metric];
	struct buffer *out = rows->out;

	start_row(view, rows, labels, &results->scopes[scope]);
	put_real(out, ", \"value\": ", row->value);
	put_label(out, labels->constants);
	put_parent(out, &view->selection->metrics.items[metric], row);
	if (view->options->explain && isnan(results->time))
		put_definition(out, results, scope, metric);
	put_judgement(out, row->spread_pct, row->covered_pct, row->trust);
	metric_row_notes(&results->rows[scope], metric, put_note, out);
	buffer_puts(out, "]}");
}

static void put_rows(struct view *view, const struct results *results,
		     const struct json_array *events, const struct json_array *metrics)
{
	for (size_t scope = 0; scope < results->scope_count; scope++) {
		prepare_scope(view, results, scope);
		for (size_t i = 0; events && i < view->selection->events.count; i++)
			if (!view->options->metric_only && event_is_listed(view, results, scope, i))
				put_event(view, events, results, scope, i);
		for (size_t i = 0; metrics && i < view->selection->metrics.count; i++)
			if (results->rows[scope].metrics[i].present)
				put_metric(view, metrics, results, scope, i);
	}
	view->scratch.length = 0;
}

static void put_machine(struct buffer *out, const struct results *results)
{
	const struct measured_selection *selection = results->measurement->selection;

	put_text(out, ", \"machine\": {\"arch\": ", selection->arch);
	put_text(out, ", \"host\": ", results->measurement->host);
	buffer_puts(out, ", \"core_types\": [");
	for (size_t i = 0; i < selection->core_types.count; i++) {
		const struct core_type *type = &selection->core_types.items[i];

		put_text(out, i ? ", {\"name\": " : "{\"name\": ", type->name);
		put_text(out, ", \"cpu_id\": ", type->cpu_id);
		put_text(out, ", \"revision\": ", type->revision);
		put_text(out, ", \"pmu\": ", type->pmu_name);
		put_real(out, ", \"share_pct\": ",
			 results->core_type_share ? 100 * results->core_type_share[i] : 100);
		buffer_putc(out, '}');
	}
	buffer_puts(out, "]}");
}

static void put_bottlenecks(struct view *view, struct buffer *out, const struct results *results)
{
	const struct tree *tree = &((struct json_state *)view->state)->tree;
	const char *start = "{\"scope\": ";
	struct bottleneck bottleneck;
	struct bottleneck_text words;

	buffer_puts(out, ", \"topdown\": [");
	for (size_t scope = 0; scope < results->scope_count; scope++) {
		if (!tree_is_drawn(tree, &results->rows[scope]))
			continue;
		bottleneck = bottleneck_find(tree, &results->rows[scope]);
		words = bottleneck_describe(view->arena, &bottleneck, &results->rows[scope]);
		put_text(out, start, results->scopes[scope].name);
		buffer_puts(out, ", \"bottleneck\": [");
		for (size_t i = 0; i < bottleneck.path_length; i++)
			put_element(out, view->selection->metrics.items[bottleneck.path[i]].name);
		put_text(out, "], \"verdict\": ", words.sentence);
		put_text(out, ", \"next_metrics\": ", bottleneck.next_groups);
		put_text(out, ", \"record_command\": ", words.locate_command);
		buffer_putc(out, '}');
		start = ", {\"scope\": ";
	}
	buffer_putc(out, ']');
}

/* The keys that describe a whole measurement, without braces. */
static void put_summary(struct view *view, struct buffer *out, const struct results *results)
{
	const struct measurement *measurement = view->measurement;

	put_text(out, "\"target\": ", measurement->title);
	put_count(out, ", \"runs\": ", true, results_mean_of(results));
	put_real(out, ", \"elapsed\": ", results->elapsed);
	put_real(out, ", \"elapsed_error\": ", results->elapsed_error);
	put_real(out, ", \"user\": ", results->user);
	put_real(out, ", \"system\": ", results->system);
	if (view->options->table && results->run_elapsed) {
		buffer_puts(out, ", \"run_elapsed\": [");
		for (unsigned run = 0; run < results->runs; run++)
			put_real(out, run ? ", " : "", results->run_elapsed[run]);
		buffer_putc(out, ']');
	}
	if (measurement->rank != NONE && measurement->rank_count > 0)
		put_count(out, ", \"rank\": ", true, (uint64_t)measurement->rank);
	put_machine(out, results);
	if (view->options->topdown)
		put_bottlenecks(view, out, results);
	buffer_puts(out, ", \"notes\": [");
	vector_for_each(note, &results->notes)
		put_element(out, *note);
	buffer_putc(out, ']');
}

static void start_document(struct view *view)
{
	if (!view->measurement_index && !view->intervals)
		buffer_puts(&view->out, "{\"schema\": 1,\n \"events\": [");
}

static void add_rows(struct view *view, const struct results *results)
{
	struct json_document *document = view->document;
	struct json_array events = { &view->out, "\n  ", &document->has_events };
	struct json_array metrics = { &document->metrics.text, "\n  ", &document->has_metrics };

	start_document(view);
	put_rows(view, results, &events, &metrics);
}

static void add_total(struct view *view, const struct results *results)
{
	struct json_document *document = view->document;
	struct buffer *list = &document->measurements.text;

	add_rows(view, results);
	if (!view->measurement_index) {
		put_summary(view, &document->first_summary, results);
		return;
	}
	buffer_puts(list, ",\n  {");
	put_summary(view, list, results);
	buffer_putc(list, '}');
}

static int spill(struct view *view, struct pmustat_diag *diag)
{
	struct json_document *document = view->document;
	int error = spool_spill(&document->metrics, diag);

	return error ? error : spool_spill(&document->measurements, diag);
}

static int finish(struct view *view, struct pmustat_diag *diag)
{
	struct json_document *document = view->document;
	const char *summary = buffer_text(&document->first_summary);
	int error;

	start_document(view);
	buffer_puts(&view->out, "],\n \"metrics\": [");
	error = spool_replay(&document->metrics, view, diag);
	if (error)
		return error;
	buffer_printf(&view->out, "]%s%s", *summary ? ",\n " : "", summary);
	if (view->measurement_index > 1) {
		buffer_printf(&view->out, ",\n \"measurements\": [\n  {%s}", summary);
		error = spool_replay(&document->measurements, view, diag);
		buffer_putc(&view->out, ']');
	}
	buffer_puts(&view->out, "}\n");
	return error;
}

static void release(void *memory)
{
	struct json_document *document = memory;

	spool_release(&document->metrics);
	spool_release(&document->measurements);
	buffer_release(&document->first_summary);
}

const struct writer json_writer = {
	.state_size = sizeof(struct json_state),
	.document_size = sizeof(struct json_document),
	.begin = begin,
	.interval = add_rows,
	.total = add_total,
	.spill = spill,
	.finish = finish,
	.release = release,
};

static void put_line(struct view *view, const struct results *results)
{
	bool started = false;
	struct json_array rows = { &view->out, "", &started };

	put_real(&view->out, "{\"schema\": 1, \"time\": ", results->time);
	buffer_puts(&view->out, ", \"events\": [");
	put_rows(view, results, &rows, NULL);
	buffer_puts(&view->out, "], \"metrics\": [");
	started = false;
	put_rows(view, results, NULL, &rows);
	buffer_putc(&view->out, ']');
	if (isnan(results->time)) {
		buffer_puts(&view->out, ", ");
		put_summary(view, &view->out, results);
	}
	buffer_puts(&view->out, "}\n");
}

const struct writer jsonl_writer = {
	.state_size = sizeof(struct json_state),
	.begin = begin,
	.interval = put_line,
	.total = put_line,
};
