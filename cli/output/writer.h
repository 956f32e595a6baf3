/* What the presenter gives each format, and what it asks of it. */
#pragma once

#include <math.h>

#include "eval/results.h"
#include "output/presenter.h"

struct view {
	const struct presentation *options;
	int fd;
	const char *destination;
	bool on_terminal, color;
	size_t width;

	/* Running out of memory anywhere sets `out.failed`, which the next flush reports. */
	struct buffer out;
	struct buffer scratch;

	/* Of the measurement in hand. */
	const struct measurement *measurement;
	const struct measured_selection *selection;
	struct arena *arena;
	unsigned measurement_index; /* from 0 */
	uint64_t intervals;	    /* shown before this one */
	void *state;		    /* the writer's; zeroed in the arena before `begin` */

	void *document; /* the writer's; zeroed once, and kept from one measurement to the next */
};

/* Only `interval` and `total` are required. */
struct writer {
	size_t state_size, document_size;
	bool (*begin)(struct view *view); /* false when memory has run out */
	void (*interval)(struct view *view, const struct results *results);
	void (*total)(struct view *view, const struct results *results);

	/* After each of the two above: moves what the document holds back out of memory. */
	int (*spill)(struct view *view, struct pmustat_diag *diag);
	int (*finish)(struct view *view, struct pmustat_diag *diag);
	void (*release)(void *document);
};

extern const struct writer text_writer, json_writer, jsonl_writer, csv_writer, markdown_writer,
	html_writer, perf_writer;

int view_flush(struct view *view, struct pmustat_diag *diag);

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

static inline bool event_is_listed(const struct view *view, const struct results *results,
				   size_t scope, size_t event)
{
	return results->rows[scope].events[event].present &&
	       !view->selection->events.items[event].hidden;
}

/* For people: a core type has no row for another's events. The total says what it covers. */
static inline bool event_is_worth_showing(const struct view *view, const struct results *results,
					  size_t scope, size_t event)
{
	return event_is_listed(view, results, scope, event) &&
	       (results->scopes[scope].core_type == NONE ||
		results->rows[scope].events[event].status != STATUS_NOT_SUPPORTED);
}

/* For people: a metric that nobody asked for is not worth a line that says it has no value. */
static inline bool metric_is_worth_showing(const struct view *view, const struct results *results,
					   size_t scope, size_t metric)
{
	const struct metric_row *row = &results->rows[scope].metrics[metric];

	return row->present && (row->trust != TRUST_UNAVAILABLE ||
				view->selection->metrics.items[metric].requested);
}

static inline const char *event_cgroup(const struct scope *scope, const struct event *event)
{
	return scope->cgroup ? scope->cgroup : event->cgroup;
}

/* Whether the value is the raw count itself, which a double may be too narrow to hold. */
static inline bool value_is_raw_count(const struct event_row *row)
{
	return row->has_raw && row->value == (double)row->raw;
}

/* The variant that gave a row its value, or else the first for the scope's core type; or NULL. */
const struct metric_variant *row_variant(const struct results *results, size_t scope,
					 size_t metric);

/* The cgroup that -G gave the metric's inputs, or NULL. */
const char *metric_own_cgroup(const struct measured_selection *selection,
			      const struct metric *metric);

/* Whether any core type can compute it. */
bool metric_has_formula(const struct metric *metric);

/* What perf prints in place of a count; NULL for an event that has one. */
static inline const char *absence_mark(enum count_status status)
{
	static const char *const marks[] = {
		[STATUS_NOT_COUNTED] = "<not counted>", [STATUS_NOT_SUPPORTED] = "<not supported>"
	};

	return marks[status];
}

static inline const char *markdown_trust(enum trust trust)
{
	return trust == TRUST_SUSPECT ? "**suspect**" : trust_name(trust);
}
