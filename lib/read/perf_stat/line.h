/* One line of perf stat's output, in any of its three layouts. The slices point into the line. */
#pragma once

#include "eval/results.h"
#include "read/perf_stat/known.h"
#include "read/perf_stat/number.h"

enum line_kind {
	LINE_OTHER,
	LINE_COUNT,
	LINE_DAMAGED,	   /* it has the form of a count, but the count cannot be read */
	LINE_CONTINUATION, /* more metrics of the count above, and perhaps its share */
	LINE_TITLE,	   /* "Performance counter stats for", with the target in `event` */
	LINE_STARTED,	   /* "# started on", with which -o opens each run */
	LINE_CUT,	   /* "...", where someone left lines out */
	LINE_ELAPSED,	   /* these three have their figure in `time_ns` */
	LINE_USER,
	LINE_SYSTEM,
};

/* How perf works a figure out from the count beside it. figures.c has the table. */
struct relation { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of a row */
	const char *label;
	const char *events; /* of which it holds, or NULL for any */
	enum divisor {
		BY_CLOCK,
		BY_ELAPSED,
		BY_CYCLES,
		BY_BRANCHES,
		BY_CACHE_REFERENCES,
		BY_LOADS,
		DIVISOR_COUNT
	} divisor;
	double factor; /* the figure is this times the count, over the divisor; times are in seconds
			*/
	bool has_own_counts; /* perf counted its inputs again, and hid them */
};

/* What perf printed after '#'. */
struct printed_figure {
	double value, step; /* the step is its last digit; 0 where there is no figure */
	const struct relation *relation; /* or NULL */
};

struct line {
	enum line_kind kind; /* which the scanner sets */
	uint64_t time_ns;    /* TIME_UNKNOWN outside intervals */
	uint64_t run_ns;     /* TIME_UNKNOWN where not printed */
	double share;	     /* from 0 to 1; NaN where not printed, as for `spread` */
	double spread;	     /* in percent */
	struct printed_figure figure;
	struct slice figure_label; /* its unit, and in newer versions its name */
	struct slice group_pmu;
	bool names_group; /* such as "TopdownL1 (cpu_core)", whose counts perf hides */
	bool is_figure;	  /* `value` is a figure of perf's, and `event` its name */
	struct number value;
	enum count_status status;
	enum scope_kind scope_kind;
	unsigned cpu_count;
	unsigned repeats; /* of a title */
	struct slice scope, value_text, unit, event, cgroup;
	struct slice margin; /* what stands before a title */
	char mark;	     /* a decimal mark that the rest of the line proves, or 0 */
	bool summary;
	bool bad_share; /* it ends as if in a share, which cannot be read */
	bool certain;	/* no program's own output would look like this by chance */
	bool padded;	/* the count is aligned as perf aligns it */
};

/* What the earlier lines of -x output have shown. */
struct csv_dialect {
	char separator[16];
	bool has_intervals;
};

enum line_kind line_parse_csv(struct slice text, struct csv_dialect *dialect, struct line *line);

/* A whole count with the separator that is known, which starts as the counts of perf do. */
bool line_parse_same_csv(struct slice text, struct csv_dialect *dialect, struct line *line);

/* The same, quickly, for an interval's line that nothing has changed. */
bool line_parse_plain_csv(const char *text, const struct csv_dialect *dialect, struct line *line);

enum line_kind line_parse_text(struct slice text, struct known_events *known, struct line *line);

/* A line of -x with a figure, or the name of a group of them, and no count. */
bool line_parse_csv_figure(struct slice text, const struct csv_dialect *dialect, struct line *line);

/* Titles, times and "# started on". */
enum line_kind line_parse_frame(struct slice text, struct line *line);

/* Escapes in strings are undone in `scratch`. */
enum line_kind line_parse_json(struct slice text, struct buffer *scratch, struct line *line);

/* figures.c */
void line_take_figure(struct line *line, struct slice number, struct slice label);
bool line_take_group(struct line *line, struct slice text); /* false where it names none */
enum divisor divisor_of(const char *event);		    /* DIVISOR_COUNT for none */

/* Turns a line's figure into a line of its own, with its name in `room`. False where it has no
 * name. */
bool line_from_figure(struct line *line, struct slice pmu, struct buffer *room);

/* Whether the figure beside a count is a rate whose other count perf does not show. */
bool figure_hides_a_count(const struct line *line);

/* What the three layouts share. */
void line_reset(struct line *line);
bool line_take_value(struct line *line, struct slice text);
bool line_take_share(struct line *line, struct slice percent);
bool line_take_spread(struct line *line, struct slice percent);
bool line_take_cpu_count(struct line *line, struct slice text);
enum scope_kind label_kind(struct slice label); /* SCOPE_TOTAL where it is no label */
bool label_has_cpu_count(enum scope_kind kind);
bool is_event_name(struct slice name);
bool is_usual_unit(struct slice word);
