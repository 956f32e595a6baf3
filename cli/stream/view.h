/*
 * Writers of counts as they come, interval by interval: JSON, CSV, perf's -x and -j, and text.
 * Their layouts are fixed and each tick has a speed target, so they do not go through a document.
 */
#pragma once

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
	VECTOR(struct buffer) lanes;
	unsigned measurement_index; /* from 0 */
	uint64_t intervals;	    /* shown before this one */
	void *state;		    /* the writer's; zeroed before `begin` */
};

/* Only `interval` and `total` are required. A failed write stays in the sink. */
struct writer {
	size_t state_size, shared_size;
	void (*begin)(struct view *view);
	void (*interval)(struct view *view, const struct results *results);
	void (*total)(struct view *view, const struct results *results);
	void (*finish)(struct view *view);
	void (*release)(void *shared);
};
extern const struct writer json_writer, csv_writer, perf_writer;

/* The intervals of a text report, which keep `state` for themselves. `take` sees each scope's rows.
 */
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

/* The cgroup that -G gave the metric's inputs, or NULL. */
const char *metric_own_cgroup(const struct measured_selection *selection,
			      const struct metric *metric);

/* What perf prints in place of a count; NULL for an event that has one. */
static inline const char *absence_mark(enum count_status status)
{
	static const char *const marks[] = {
		[STATUS_NOT_COUNTED] = "<not counted>", [STATUS_NOT_SUPPORTED] = "<not supported>"
	};

	return marks[status];
}

#define CSV_COLUMNS                                                                   \
	"measurement,time,scope_kind,scope,cgroup,kind,name,value,unit,status,trust," \
	"running_pct,spread_pct,notes"

/* Appends the note to the buffer `list`, which is to become one field of CSV. */
note_taker csv_add_note;
