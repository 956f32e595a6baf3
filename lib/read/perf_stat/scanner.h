/* Picks perf's lines out of whatever surrounds them. */
#pragma once

#include "base/names.h"
#include "catalog/catalog.h"
#include "read/perf_stat/paste.h"
#include "read/perf_stat/tables.h"

enum perf_layout {
	LAYOUT_NONE,
	LAYOUT_TEXT,
	LAYOUT_CSV,
	LAYOUT_JSON,
};

/* Set `lines` and `catalog`, and zero the rest. */
struct scanner {
	struct lines *lines;
	const struct catalog *catalog;

	enum perf_layout layout; /* of the last count */
	uint64_t count_line;	 /* its number */
	bool in_title;		 /* between a title and its elapsed time */
	bool timed, full_csv;	 /* the last count had a time, or a run time after separators */
	bool unfinished;	 /* the last line was a count, or more of one, with no share yet */
	bool ended_in_hash;	 /* and it broke off where its metric should start */
	bool padded;		 /* the counts of this run are aligned */
	bool has_frames; /* titles, times or run times have marked perf's lines in this file */
	char mark;	 /* the last decimal mark that was proved, or 0 */

	/* Lines that may have been counts: how many, and the first. */
	uint64_t skipped, first_skipped;
	uint64_t recording_line; /* where a recording of ours begins amid other text; or 0 */

	/* Asking every core about a name is slow, and the same few names keep coming. */
	struct judged_name {
		char name[63];
		bool is_event;
	} judged[256];

	/* perf has named a group of metrics, whose counts it hides, and perhaps a PMU. */
	bool in_group;
	struct buffer group_pmu, figure_name;
	struct figure_table table;

	struct paste paste;
	struct csv_dialect dialect;
	struct buffer scratch, object;
	struct line held;
	enum line_kind held_kind;
};

void scanner_release(struct scanner *scanner);

/*
 * Gives 1, 0 at the end, or -errno. The kind is never LINE_DAMAGED. The line's slices last until
 * another line is read.
 */
int scanner_next(struct scanner *scanner, enum line_kind *kind, struct line *line,
		 struct pmustat_diag *diag);

/* Remembers a line that may have been a count, for a note. */
void scanner_skip(struct scanner *scanner, uint64_t line_number);

/* Has the next call give this line again. */
void scanner_hold(struct scanner *scanner, enum line_kind kind, const struct line *line);
