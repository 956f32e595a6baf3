/* Gathers perf's counts into blocks: one interval, or one run. */
#pragma once

#include "base/names.h"
#include "read/perf_stat/scanner.h"

/* One count. Equal names are one pointer, and an absent name is NULL. */
struct printed_row {
	const char *event, *unit, *scope, *cgroup;
	double value;
	double share; /* 1 where perf printed none */
	struct printed_figure figure;
	uint64_t run_ns;
	uint64_t line_number;
	float spread; /* or NaN */
	unsigned cpu_count : 17;
	enum count_status status : 4;
	bool has_fraction : 1, rounded : 1;
	bool is_figure : 1; /* as in struct line */
	char doubt;	    /* as in struct number */
};

struct printed_block {
	const struct printed_row *rows;
	size_t row_count;
	enum scope_kind breakdown;
	uint64_t time_ns, elapsed_ns, user_ns, system_ns; /* or TIME_UNKNOWN */
	const char *title;				  /* or NULL */
	unsigned repeats;
	double elapsed_spread; /* in percent, or 0 */
	bool has_cut;	       /* a "..." stands among or after its rows */
	bool opens_with_cut;   /* one stands between its title or "# started on" and its rows */
	bool summary;	       /* perf called it that */
	bool starts_run;       /* "# started on" came before it */
};

/* Set the first three and the scanner's own, and zero the rest. */
struct blocks {
	struct arena *arena; /* of the whole file */
	char decimal_mark;   /* the user's, or 0 */
	struct scanner scanner;

	struct names names;
	string_list texts; /* by their indices in `names` */
	struct buffer title, copy;
	VECTOR(struct printed_row) rows;
	VECTOR(uint32_t) borders;
	size_t given, ready; /* of the rows: those handed out, and those in whole runs */
	size_t period;	     /* the rows of each run, where they repeat; else 0 */
	size_t known_rows; /* that an earlier block left, whose names the next is likely to have */
	bool sure;	   /* some row is certainly perf's */
	struct printed_block block;
};

void blocks_release(struct blocks *blocks);

/* Fills `block`, which has no rows at the end of the file. Gives 0 or -errno. */
int blocks_next(struct blocks *blocks, struct pmustat_diag *diag);
