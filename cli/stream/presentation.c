#include "stream/presentation.h"

#include "base/bounds.h"
#include "base/text.h"

enum {
	DEFAULT_TOPDOWN_LEVEL = 2
};

static int set_separator(const struct option_use *use, struct pmustat_diag *diag)
{
	if (!*use->value || strpbrk(use->value, "\"\r\n"))
		return diag_fail(diag, -EINVAL, "give another separator, as in -x,",
				 "the separator of -x cannot be empty, a quote or a line break");
	*(const char **)use->field = text_equal(use->value, "\\t") ? "\t" : use->value;
	return 0;
}

static int set_level(const struct option_use *use, struct pmustat_diag *diag)
{
	unsigned *level = use->field;
	int error = option_unsigned(use, diag);

	/* To perf, 0 means as deep as the CPU goes. */
	if (!*level)
		*level = NESTING_LIMIT;
	return error;
}

struct option_set presentation_option_set(struct presentation *presentation)
{
	static const struct option_spec specs[] = {
		OPTION(0, "topdown", NULL,
		       "use the top-down tree, which says what limits the program",
		       SETS(struct presentation, topdown)),
		OPTION(0, "td-level", "N", "the depth of that tree (2 by default)",
		       PARSES(set_level, struct presentation, topdown_level),
		       .most = NESTING_LIMIT),
		OPTION(0, "explain", NULL, "give each metric's meaning, formula, inputs and errata",
		       SETS(struct presentation, explain)),
		OPTION(0, "metric-only", NULL, "leave out the events",
		       SETS(struct presentation, metric_only)),
		OPTION('x', "field-separator", "SEP",
		       "write perf's CSV layout, with SEP between the fields",
		       PARSES(set_separator, struct presentation, separator)),
		OPTION('j', "json-output", NULL, "write perf's JSON layout, an object on each line",
		       SETS(struct presentation, perf_json)),
		OPTION(0, "summary", NULL, "with -x or -j, add the totals after the intervals",
		       SETS(struct presentation, summary)),
		OPTION(0, "no-csv-summary", NULL, "with -x, omit the word 'summary' before them",
		       SETS(struct presentation, no_csv_summary)),
		OPTION(0, "interval-clear", NULL, "clear the screen before each interval",
		       SETS(struct presentation, interval_clear)),
		OPTION(0, "table", NULL, "show the time of each repeated run",
		       SETS(struct presentation, table)),
		OPTION('B', "big-num", NULL, "separate thousands (the default)",
		       PARSES(option_false, struct presentation, no_big_num)),
		OPTION(0, "no-big-num", NULL, "do not separate thousands",
		       SETS(struct presentation, no_big_num)),
		{ 0 },
	};

	return OPTION_SET("The report", specs, presentation);
}

int presentation_validate(struct presentation *presentation, struct pmustat_diag *diag)
{
	enum format format = presentation->format;
	bool perf_json = presentation->perf_json;
	bool perf_csv = presentation->separator != NULL;

	if (perf_json + perf_csv + (format != FORMAT_TEXT) > 1)
		return diag_fail(diag, -EINVAL, "choose one of them",
				 "%s and %s ask for different layouts", perf_csv ? "-x" : "-j",
				 perf_csv && perf_json ? "-j" : "--format");
	if (perf_json || perf_csv)
		presentation->format = perf_csv ? FORMAT_PERF_CSV : FORMAT_PERF_JSON;
	if (presentation->explain && (perf_json || perf_csv || format == FORMAT_CSV))
		return diag_fail(diag, -EINVAL, "use --format text, markdown, json or html",
				 "this layout has no room for --explain");
	presentation->topdown |= presentation->topdown_level != 0;
	if (presentation->topdown && !presentation->topdown_level)
		presentation->topdown_level = DEFAULT_TOPDOWN_LEVEL;
	return 0;
}
