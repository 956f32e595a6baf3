#include <malloc.h>
#include <unistd.h>

#include "commands.h"
#include "hotspots/hotspots.h"
#include "inputs.h"
#include "report/merge.h"
#include "report/presenter.h"
#include "symbols/naming.h"
#include "terminal.h"

enum {
	PROGRESS_STEP = 256 /* frames or files */
};

struct report {
	struct shared_options shared;
	struct presentation presentation;
	struct reader_options source;
	struct hotspot_options hotspots;
	const char *output;
	bool merge;
	char **files;
	size_t file_count;
};

static const struct option_spec specs[] = {
	OPTION('M', "metrics", "METRICS", "compute these metrics or groups of metrics",
	       SETS(struct report, source.request.metrics)),
	OPTION('o', "output", "FILE", "write the report to FILE", SETS(struct report, output)),
	FORMAT_OPTION(struct report, presentation.format,
		      "text|json|jsonl|csv|markdown|html|folded|pprof"),
	OPTION('v', "verbose", NULL, "with --topdown, also show the events",
	       SETS(struct report, presentation.verbose)),
	OPTION(0, "merge", NULL, "add up the recordings of an MPI job's ranks",
	       SETS(struct report, merge)),
	{ 0 },
};

static int check_merge(const struct presentation *presentation, struct pmustat_diag *diag)
{
	if (presentation->format == FORMAT_FOLDED || presentation->format == FORMAT_PPROF)
		return diag_fail(diag, -EINVAL, "report on one rank's recording",
				 "--merge does not add up profiles");
	if (presentation->metric_only || presentation->table || presentation->explain)
		return diag_fail(diag, -EINVAL, "leave it out, or report on one rank's recording",
				 "--merge does not take --metric-only, --table or --explain");
	return 0;
}

static int parse(struct report *report, int argc, char **argv, struct pmustat_diag *diag)
{
	const struct option_set sets[] = {
		OPTION_SET("Options", specs, report),
		presentation_option_set(&report->presentation),
		hotspot_option_set(&report->hotspots),
		reader_option_set(&report->source),
		shared_option_set(&report->shared),
	};
	const struct command_line line = {
		.arena = report->shared.arena,
		.usage = "pmustat report [OPTIONS] FILE...",
		.summary =
			"Computes metrics from a recording, or from what perf stat printed. '-' is "
			"standard input.",
		.examples =
			"pmustat report run.jsonl\n"
			"pmustat report --machine neoverse-n2-r0p0 -M TopdownL1 bug-report.txt\n"
			"perf stat -x, ./app 2>&1 | pmustat report --format json -\n"
			"pmustat report --merge run.*.jsonl\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
	};
	int first, result = options_parse(&line, argc, argv, &first, diag);

	if (!result)
		result = presentation_validate(&report->presentation, diag);
	if (!result && report->merge)
		result = check_merge(&report->presentation, diag);
	if (result)
		return result;
	report->files = argv + first;
	report->file_count = (size_t)(argc - first);
	report->source.advise = !is_perf_layout(&report->presentation);
	report->source.platform = report->shared.platform;
	report->source.request.topdown_level = report->presentation.topdown_level;
	return report->file_count ? 0
				  : diag_fail(diag, -EINVAL,
					      "name a recording or saved perf stat output, or '-' "
					      "for standard input",
					      "there is no file to report on");
}

static int present_measurement(struct presenter *presenter, struct reader *source,
			       const struct measurement *measurement, struct progress *progress,
			       struct pmustat_diag *diag)
{
	struct frame frame;
	int result = 0;

	presenter_begin(presenter, measurement);
	for (size_t count = 1; !result && (result = reader_next_frame(source, &frame, diag)) > 0;
	     count++) {
		result = presenter_frame(presenter, &frame, diag);
		if (progress && count % PROGRESS_STEP == 0)
			progress_show(progress, reader_progress(source));
	}
	if (progress)
		progress_clear(progress);
	return result ? result : presenter_end(presenter, diag);
}

static bool asks_for_profile(const struct report *report)
{
	enum format format = report->presentation.format;

	return report->hotspots.by != SCOPE_TOTAL || format == FORMAT_FOLDED ||
	       format == FORMAT_PPROF;
}

static int present_profile(const struct report *report, struct reader *source,
			   const struct measurement *measurement, const struct output_file *output,
			   struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(sink_release) struct sink sink = sink_open(output->fd, output->name);
	struct profile_totals totals = { 0 };
	struct frame frame;
	int result;

	while ((result = reader_next_frame(source, &frame, diag)) > 0)
		totals_add(arena, &totals, measurement, &frame);
	if (result)
		return result;
	if (!measurement->profile || !totals.runs || reader_was_cut_off(source))
		return diag_fail(diag, -ENODATA, "record one with 'pmustat profile --record FILE'",
				 measurement->is_profile
					 ? "the profile in this recording was cut off"
					 : "these counts have no profile, so they cannot be shown "
					   "by function or line");
	profile_name(measurement->profile,
		     &(struct naming_options){ .folders = report->hotspots.symbols,
					       .is_thorough = true });
	return hotspots_write(measurement, &totals, &report->hotspots, report->presentation.format,
			      &sink, diag);
}

/* Sets `has_counts` where the presenter was used. */
static int present_file(const struct report *report, struct presenter *presenter,
			const struct output_file *output, const char *file, bool *has_counts,
			struct pmustat_diag *diag)
{
	CLEANUP(reader_cleanup) struct reader *source = NULL;
	struct progress progress = { .label = "reading" };
	const struct measurement *measurement;
	int result = reader_open(file, &report->source, &source, diag);

	while (!result && (result = reader_next_measurement(source, &measurement, diag)) > 0) {
		/* Intervals that scroll by on the same terminal would break the bar up. */
		bool scrolls = measurement->has_intervals && isatty(output->fd);

		if (asks_for_profile(report) ||
		    (measurement->is_profile && !is_perf_layout(&report->presentation))) {
			result = present_profile(report, source, measurement, output, diag);
			continue;
		}
		*has_counts = true;
		result = present_measurement(presenter, source, measurement,
					     scrolls ? NULL : &progress, diag);
	}
	return result;
}

static int present(const struct report *report, const struct output_file *output,
		   struct pmustat_diag *diag)
{
	CLEANUP(presenter_cleanup)
	struct presenter *presenter =
		presenter_new(&report->presentation, output->fd, output->name, true);
	bool has_counts = false;
	int error = 0;

	for (size_t i = 0; !error && i < report->file_count; i++)
		error = present_file(report, presenter, output, report->files[i], &has_counts,
				     diag);
	return error || !has_counts ? error : presenter_finish(presenter, diag);
}

static int merge(const struct report *report, const struct output_file *output,
		 struct pmustat_diag *diag)
{
	CLEANUP(sink_release) struct sink sink = sink_open(output->fd, output->name);
	enum format format = report->presentation.format;
	CLEANUP(job_cleanup) struct job *job = job_new(&report->source);
	struct progress progress = { .label = "merging" };
	int error = 0;

	for (size_t i = 1; !error && i <= report->file_count; i++) {
		error = job_add_file(job, report->files[i - 1], diag);
		if (i % PROGRESS_STEP == 0)
			progress_show(&progress, (double)i / (double)report->file_count);
	}
	progress_clear(&progress);
	if (!error)
		error = job_finish(job, diag);
	if (error)
		return error;
	if (format == FORMAT_TEXT || format == FORMAT_MARKDOWN || format == FORMAT_HTML)
		merge_write_page(job, &report->presentation, &sink);
	else
		merge_write_rows(job, &report->presentation, &sink);
	return sink_flush(&sink, diag);
}

static int run(const struct report *report, struct pmustat_diag *diag)
{
	CLEANUP(output_file_close) struct output_file output = { 0 };
	struct output_options options = { .path = report->output, .fd = STDOUT_FILENO };
	int error;

	for (size_t i = 0; i < report->file_count; i++)
		inputs_add_file(report->shared.arena, &options.inputs, report->files[i]);
	inputs_add_platform(report->shared.arena, &options.inputs, &report->shared.platform);
	error = output_file_open(&output, &options, diag);
	if (!error)
		error = report->merge ? merge(report, &output, diag)
				      : present(report, &output, diag);
	return error ? error : output_file_finish(&output, diag);
}

/* glibc would keep the large vectors that a long file outgrows, and fill them with zeros again. */
static void return_large_blocks(void)
{
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
}

int command_report(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct report report = { .shared.arena = arena };
	struct pmustat_diag diag;
	int result = parse(&report, argc, argv, &diag);

	return_large_blocks();
	if (!result)
		result = run(&report, &diag);
	if (result >= 0)
		return 0;
	print_failure(&diag);
	return EXIT_ERROR;
}
