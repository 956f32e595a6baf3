/* The options that shape a report. */
#include "base/bounds.h"
#include "base/text.h"
#include "output/presenter.h"

enum {
	DEFAULT_TOPDOWN_LEVEL = 2
};

enum {
	METRIC_ONLY = OPTION_LONG_ONLY,
	NO_BIG_NUM,
	TABLE,
	SUMMARY,
	NO_CSV_SUMMARY,
	INTERVAL_CLEAR,
	TOPDOWN,
	TD_LEVEL,
	EXPLAIN,
};

static const struct option_spec specs[] = {
	{ TOPDOWN, "topdown", NULL, "draw the top-down tree, and say what limits the program" },
	{ TD_LEVEL, "td-level", "N", "the depth of that tree (2 by default)" },
	{ EXPLAIN, "explain", NULL, "give each metric's meaning, formula, inputs and errata" },
	{ METRIC_ONLY, "metric-only", NULL, "leave out the events" },
	{ 'x', "field-separator", "SEP", "write perf's CSV layout, with SEP between the fields" },
	{ 'j', "json-output", NULL, "write perf's JSON layout, an object on each line" },
	{ SUMMARY, "summary", NULL, "with -x or -j, add the totals after the intervals" },
	{ NO_CSV_SUMMARY, "no-csv-summary", NULL, "with -x, omit the word 'summary' before them" },
	{ INTERVAL_CLEAR, "interval-clear", NULL, "clear the screen before each interval" },
	{ TABLE, "table", NULL, "show the time of each repeated run" },
	{ 'B', "big-num", NULL, "separate thousands (the default)" },
	{ NO_BIG_NUM, "no-big-num", NULL, "do not separate thousands" },
	{ 0 },
};

static int take_separator(struct presentation *presentation, const char *separator,
			  struct pmustat_diag *diag)
{
	if (!*separator || strpbrk(separator, "\"\r\n"))
		return diag_fail(diag, -EINVAL, "give another separator, as in -x,",
				 "the separator of -x cannot be empty, a quote or a line break");
	presentation->separator = text_equal(separator, "\\t") ? "\t" : separator;
	return 0;
}

static int take_level(struct presentation *presentation, const char *value,
		      struct pmustat_diag *diag)
{
	uint64_t level;
	int error = option_number("--td-level", value, 0, NESTING_LIMIT, &level, diag);

	if (error)
		return error;
	/* To perf, 0 means as deep as the CPU goes. */
	presentation->topdown_level = level ? (unsigned)level : NESTING_LIMIT;
	presentation->topdown = true;
	return 0;
}

static int take(void *context, int id, const char *value, struct pmustat_diag *diag)
{
	struct presentation *presentation = context;

	if (id == 'x')
		return take_separator(presentation, value, diag);
	if (id == TD_LEVEL)
		return take_level(presentation, value, diag);
	if (id == 'j')
		presentation->format = FORMAT_PERF_JSON;
	if (id == 'B' || id == NO_BIG_NUM)
		presentation->no_big_num = id == NO_BIG_NUM;
	presentation->metric_only |= id == METRIC_ONLY;
	presentation->table |= id == TABLE;
	presentation->summary |= id == SUMMARY;
	presentation->no_csv_summary |= id == NO_CSV_SUMMARY;
	presentation->interval_clear |= id == INTERVAL_CLEAR;
	presentation->topdown |= id == TOPDOWN;
	presentation->explain |= id == EXPLAIN;
	return 0;
}

struct option_set presentation_option_set(struct presentation *presentation)
{
	return (struct option_set){ "The report", specs, take, presentation };
}

int presentation_validate(struct presentation *presentation, enum format format,
			  struct pmustat_diag *diag)
{
	bool perf_json = presentation->format == FORMAT_PERF_JSON;
	bool perf_csv = presentation->separator != NULL;

	if (perf_json + perf_csv + (format != FORMAT_TEXT) > 1)
		return diag_fail(diag, -EINVAL, "choose one of them",
				 "%s and %s ask for different layouts", perf_csv ? "-x" : "-j",
				 perf_csv && perf_json ? "-j" : "--format");
	if (!perf_json)
		presentation->format = perf_csv ? FORMAT_PERF_CSV : format;
	if (presentation->explain && (perf_json || perf_csv || format == FORMAT_CSV))
		return diag_fail(diag, -EINVAL, "use --format text, markdown, json or html",
				 "this layout has no room for --explain");
	if (presentation->topdown && !presentation->topdown_level)
		presentation->topdown_level = DEFAULT_TOPDOWN_LEVEL;
	return 0;
}
