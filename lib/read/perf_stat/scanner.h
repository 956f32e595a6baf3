/* Picks perf's lines out of whatever surrounds them. */
#pragma once

#include "read/perf_stat/paste.h"
#include "read/perf_stat/tables.h"

enum perf_layout {
	LAYOUT_NONE,
	LAYOUT_TEXT,
	LAYOUT_CSV,
	LAYOUT_JSON,
};

/* Set `lines` and the catalogue, and zero the rest. */
struct scanner {
	struct lines *lines;
	struct known_events known;

	struct line line; /* whose slices last until another is read */
	bool is_held;	  /* set it to have the next call give the same line */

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

	/* perf has named a group of metrics, whose counts it hides, and perhaps a PMU. */
	bool in_group;
	struct buffer group_pmu, figure_name;
	struct figure_table table;

	struct paste paste;
	struct csv_dialect dialect;
	struct buffer scratch, object;
};

void scanner_release(struct scanner *scanner);

/* Fills `line`, whose kind is never LINE_DAMAGED. Gives 1, 0 at the end, or -errno. */
int scanner_next(struct scanner *scanner, struct pmustat_diag *diag);

/* Remembers a line that may have been a count, for a note. */
void scanner_skip(struct scanner *scanner, uint64_t line_number);
