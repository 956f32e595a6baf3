/* A profile for programs: JSON and CSV, with a row for each event and metric in each scope. */
#include <math.h>

#include "document/json.h"
#include "hotspots/parts.h"
#include "stream/json.h"
#include "stream/view.h"

static void open_row(const struct hotspots *hotspots, struct json *json,
		     const struct ranked_row *row, const char *name)
{
	json_open_object(json, NULL);
	json_text(json, "name", name);
	json_text(json, "scope_kind", scope_kind_name(hotspots->room->rows.scope->kind));
	json_text(json, "scope", hotspots->room->rows.scope->name);
	json_text(json, "time", NULL);
	if (row && row->location != NONE)
		json_text(json, "object",
			  object_name(object_at(hotspots->ranking->profile, row->location)));
}

static void close_row(struct json *json, const struct rows *rows, size_t index,
		      const struct estimate *estimate,
		      void (*notes)(const struct rows *, size_t, note_taker *, void *))
{
	json_number(json, "low", estimate->low);
	json_number(json, "high", estimate->high);
	json_open_array(json, "notes");
	notes(rows, index, json_take_note, json);
	json_close_array(json);
	json_close_object(json);
}

static void put_events(const struct hotspots *hotspots, struct json *json,
		       const struct ranked_row *row)
{
	const struct rows *rows = &hotspots->room->rows;

	for (size_t i = 0; i < rows->selection->events.count; i++) {
		const struct estimate *estimate = &hotspots->room->events[i];

		if (!event_is_listed(rows, i) ||
		    (row && rows->events[i].status == STATUS_NOT_SUPPORTED))
			continue;
		open_row(hotspots, json, row, rows->selection->events.items[i].name);
		json_event_values(json, &rows->selection->events.items[i], &rows->events[i]);
		json_count(json, "samples", hotspots->ranking->profile->kind != PROFILE_SIMULATED,
			   estimate->samples);
		json_number(json, "share_pct", 100 * estimate->share);
		close_row(json, rows, i, estimate, event_row_notes);
	}
}

static void put_metrics(const struct hotspots *hotspots, struct json *json,
			const struct ranked_row *row)
{
	const struct rows *rows = &hotspots->room->rows;

	for (size_t i = 0; i < rows->selection->metrics.count; i++) {
		if (!rows->metrics[i].present)
			continue;
		open_row(hotspots, json, row, rows->selection->metrics.items[i].name);
		json_metric_values(json, &rows->selection->metrics.items[i], &rows->metrics[i]);
		close_row(json, rows, i, &hotspots->room->metrics[i], metric_row_notes);
	}
}

/* The total comes first. */
static const struct ranked_row *estimate_row(const struct hotspots *hotspots, size_t position)
{
	const struct ranked_row *row =
		position ? &hotspots->ranking->rows.items[position - 1] : NULL;

	sink_spill(hotspots->sink);
	ranking_estimate(hotspots->ranking, row, hotspots->room);
	return row;
}

void hotspots_write_json(const struct hotspots *hotspots, bool one_line)
{
	const struct profile *profile = hotspots->ranking->profile;
	const struct results *results = hotspots->ranking->results;
	struct json json = json_begin(&hotspots->sink->text, one_line);

	json_open_array(&json, "events");
	for (size_t i = 0; i <= hotspots->row_count; i++)
		put_events(hotspots, &json, estimate_row(hotspots, i));
	json_close_array(&json);
	json_open_array(&json, "metrics");
	for (size_t i = 0; i <= hotspots->row_count; i++)
		put_metrics(hotspots, &json, estimate_row(hotspots, i));
	json_close_array(&json);
	json_text(&json, "target", hotspots->measurement->title);
	json_number(&json, "elapsed", results->elapsed);
	json_open_object(&json, "profile");
	json_text(&json, "kind", profile_kind_names[profile->kind]);
	json_text(&json, "stacks", stack_method_names[profile->stack_method]);
	json_count(&json, "frequency", profile->kind == PROFILE_SAMPLED, profile->frequency);
	json_count(&json, "lost_samples", true, profile->lost);
	json_close_object(&json);
	json_strings(&json, "notes", &hotspots->notes);
	json_end(&json);
}

static void add_csv_row(struct table *table, const struct scope *scope, const char *kind,
			const char *name, const char *unit, double value, enum trust trust,
			const struct estimate *estimate)
{
	bool is_event = text_equal(kind, "event");

	table_add_row(table, &(struct row){ 0 });
	table_add_text(table, scope_kind_name(scope->kind));
	table_add_text(table, scope->name);
	table_add_text(table, kind);
	table_add_text(table, name);
	table_add_number(table, value, 0);
	table_add_text(table, unit);
	table_add_number(table, estimate->low, 0);
	table_add_number(table, estimate->high, 0);
	table_add_number(table, is_event ? (double)estimate->samples : NAN, 0);
	table_add_number(table, is_event ? 100 * estimate->share : NAN, 0);
	table_add_text(table, trust_name(trust));
}

void hotspots_write_csv(const struct hotspots *hotspots)
{
	static const struct column columns[] = {
		{ .title = "scope_kind" }, { .title = "scope" }, { .title = "kind" },
		{ .title = "name" },	   { .title = "value" }, { .title = "unit" },
		{ .title = "low" },	   { .title = "high" },	 { .title = "samples" },
		{ .title = "share_pct" },  { .title = "trust" }
	};
	CLEANUP(document_cleanup)
	struct document *document =
		document_new(hotspots->sink, &(struct document_options){ .format = FORMAT_CSV });
	struct table *table = document_add_table(
		document,
		&(struct table_options){ .columns = columns, .column_count = ARRAY_SIZE(columns) });
	const struct rows *rows = &hotspots->room->rows;
	const struct measured_selection *selection = hotspots->measurement->selection;

	for (size_t position = 0; position <= hotspots->row_count; position++) {
		estimate_row(hotspots, position);
		for (size_t i = 0; i < selection->events.count; i++)
			if (event_is_listed(rows, i))
				add_csv_row(table, rows->scope, "event",
					    selection->events.items[i].name,
					    selection->events.items[i].unit, rows->events[i].value,
					    rows->events[i].trust, &hotspots->room->events[i]);
		for (size_t i = 0; i < selection->metrics.count; i++)
			if (rows->metrics[i].present)
				add_csv_row(table, rows->scope, "metric",
					    selection->metrics.items[i].name,
					    selection->metrics.items[i].unit,
					    rows->metrics[i].value, rows->metrics[i].trust,
					    &hotspots->room->metrics[i]);
	}
	document_end(document);
}
