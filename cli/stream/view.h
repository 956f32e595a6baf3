/*
 * Writers of counts as they come, interval by interval: JSON, CSV, perf's -x and -j, and text.
 * Their layouts are fixed and each tick has a speed target, so they do not go through a document.
 */
#pragma once

#include <math.h>

#include "document/numbers.h"
#include "document/sink.h"
#include "eval/results.h"
#include "stream/presentation.h"

struct view {
	const struct presentation *options;
	const struct writer *writer;
	struct sink *sink;
	struct buffer *out; /* the sink's text, or a lane */
	struct buffer scratch, list;
	void *shared; /* the writer's; zeroed once, and kept from one measurement to the next */

	/* Of the measurement in hand. */
	const struct measurement *measurement;
	const struct measured_selection *selection;
	struct arena *arena;
	struct rows *room;
	struct row_heading *headings; /* of the events, then the metrics */
	VECTOR(struct buffer) lanes;
	unsigned measurement_index; /* from 0 */
	uint64_t intervals;	    /* shown before this one */
	void *state;		    /* the writer's, which `begin` sets */
};

/* Only `interval` and `total` are required. A failed write stays in the sink. */
struct writer {
	size_t shared_size;
	void (*begin)(struct view *view);
	void (*interval)(struct view *view, const struct results *results);
	void (*total)(struct view *view, const struct results *results);
	void (*finish)(struct view *view);
	void (*release)(void *shared);
};
extern const struct writer json_writer, csv_writer, perf_writer;

/* The intervals of a text report, which have `state` to themselves. `take` sees each scope. */
void text_begin(struct view *view);
void text_put_interval(struct view *view, const struct results *results,
		       void (*take)(void *context, const struct rows *rows), void *context);

struct view view_open(const struct presentation *options, const struct writer *writer,
		      struct sink *sink);
void view_begin(struct view *view, const struct measurement *measurement);
void view_close(struct view *view);

/* A scope's rows, valid until the next call. Outside an interval, a long text is written first. */
const struct rows *view_rows(struct view *view, const struct results *results, size_t scope);

/*
 * Scopes are evaluated one at a time, but may be listed event by event. Each event then has a lane
 * to write to, and joining the lanes puts them in the sink in order.
 */
void view_use_lane(struct view *view, size_t lane);
void view_join_lanes(struct view *view);

/* Text that was escaped once, to be copied on every tick. */
struct label {
	const char *bytes;
	size_t length;
};

/* Moves the scratch buffer's text into the arena. */
struct label view_take_label(struct view *view);

static inline void put_label(struct buffer *buffer, struct label label)
{
	buffer_append(buffer, label.bytes, label.length);
}

static inline bool event_is_listed(const struct rows *rows, size_t event)
{
	return rows->events[event].present && !rows->selection->events.items[event].hidden;
}

/*
 * For people: a core type has no row for another's events, and the total alone has an absence.
 * Where none of the default hardware events can count, or kernel mode cannot, a note says so once.
 */
bool event_is_worth_showing(const struct rows *rows, size_t event);

/*
 * For people: a metric that nobody asked for is not worth a line that says it has no value, nor one
 * that repeats a bar of the diagnosis.
 */
bool metric_is_worth_showing(const struct rows *rows, size_t metric);

/* Nearly all the threads of a whole machine sleep, and would bury the others. */
bool is_idle_bystander(const struct rows *rows);

/* "CPU0", or "CPU0 in web". It is not escaped. */
void put_scope_name(struct buffer *text, const struct scope *scope);

/* "+- 1.20%, ran 50.0%, covers 20.0%": those of the three that are worth a word. */
void put_shares(struct buffer *text, double spread_pct, double running_pct, double covered_pct);

/* Whether the value is the raw count itself, which a double may be too narrow to hold. */
static inline bool value_is_raw_count(const struct event_row *row)
{
	return row->has_raw && row->value == (double)row->raw;
}

/* The variant that gave a row its value, or else the first for the scope's core type; or NULL. */
const struct metric_variant *row_variant(const struct rows *rows, size_t metric);

/* How many events a variant reads. Some may be NONE. */
static inline size_t variant_input_count(const struct metric_variant *variant)
{
	return variant->formula && variant->inputs ? variant->formula->inputs.count : 0;
}

static inline bool metric_has_formula(const struct metric *metric)
{
	vector_for_each(variant, &metric->variants)
		if (!variant->unavailable)
			return true;
	return false;
}

/* What stands in place of a value: perf's words for an event, and ours for a metric. */
static inline const char *absence_mark(enum count_status status)
{
	return status == STATUS_NOT_COUNTED	? "<not counted>"
	       : status == STATUS_NOT_SUPPORTED ? "<not supported>"
						: "<unavailable>";
}

/* Where both kinds of row are treated alike, they are numbered as one list: events, then metrics.
 */
static inline size_t any_row_count(const struct measured_selection *selection)
{
	return selection->events.count + selection->metrics.count;
}

struct row_heading {
	const struct event *event; /* one of these two is NULL */
	const struct metric *metric;
	const char *name, *unit;
	const char *cgroup; /* from -G, for a metric that of its inputs; or NULL */
	int decimals;	    /* NONE where the value decides */
};

struct row_heading event_heading(const struct event *event);
struct row_heading any_row_heading(const struct measured_selection *selection, size_t row);

/* "cycles", or "cycles in web". It is not escaped. */
const char *heading_title(struct arena *arena, const struct row_heading *heading);

static inline int heading_decimals(const struct row_heading *heading, double value)
{
	return heading->decimals == NONE ? metric_decimals(value) : heading->decimals;
}

/* A metric has no running share here, and its status is STATUS_COUNTED. */
struct row_value {
	double value, spread_pct, running_pct, covered_pct;
	enum trust trust;
	enum count_status status;
	bool present;
};

static inline struct row_value any_row_value(const struct rows *rows, size_t row)
{
	const struct metric_row *metric;

	if (row < rows->selection->events.count) {
		const struct event_row *event = &rows->events[row];

		return (struct row_value){ .value = event->value,
					   .spread_pct = event->spread_pct,
					   .running_pct = event->running_pct,
					   .covered_pct = event->covered_pct,
					   .trust = event->trust,
					   .status = event->status,
					   .present = event->present };
	}
	metric = &rows->metrics[row - rows->selection->events.count];
	return (struct row_value){ .value = metric->value,
				   .spread_pct = metric->spread_pct,
				   .running_pct = NAN,
				   .covered_pct = metric->covered_pct,
				   .trust = metric->trust,
				   .present = metric->present };
}

static inline bool any_row_is_worth_showing(const struct rows *rows, size_t row)
{
	size_t events = rows->selection->events.count;

	return row < events ? event_is_worth_showing(rows, row)
			    : metric_is_worth_showing(rows, row - events);
}

void any_row_notes(const struct rows *rows, size_t row, note_taker *take, void *context);

#define CSV_COLUMNS                                                                   \
	"measurement,time,scope_kind,scope,cgroup,kind,name,value,unit,status,trust," \
	"running_pct,spread_pct,notes"

/* Appends the note to the buffer `list`, which is to become one field of CSV. */
note_taker csv_add_note;
