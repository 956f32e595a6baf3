#include "stat/series.h"

#include <stdio.h>
#include <unistd.h>

#include "commands.h"
#include "session/task_watch.h"
#include "terminal.h"

struct series {
	const struct stat_options *options;
	struct run_request *request;
	struct outputs *outputs;
	struct progress progress;
	struct frame latest; /* the last that went out; only its numbers last */
	uint64_t runs, failed_runs;
	int exit_status;
};

/* Adds a note to the run that was reported last. */
static void add_note(struct series *series, const char *note)
{
	outputs_add(series->outputs, &(struct frame){ .run = series->latest.run,
						      .pass = series->latest.pass,
						      .end_ns = series->latest.end_ns,
						      .user_ns = TIME_UNKNOWN,
						      .system_ns = TIME_UNKNOWN,
						      .partial = true,
						      .notes = { &note, 1, 1 } });
}

/* A run that was cut short would pull the means down. Gives the note that says so, or NULL. */
static const char *why_left_out(const struct series *series, const struct frame *frame)
{
	if (frame->run == 0 || series->options->schedule.interval_ns ||
	    outputs_report_each_run(series->outputs))
		return NULL;
	if (series->request->supervisor->stop_signal)
		return "the run that was interrupted is left out of the means";
	if (target_has_lost_task(&series->request->session->options.target))
		return "the run in which a target ended is left out of the means";
	return NULL;
}

static bool take_frame(void *context, const struct frame *frame)
{
	struct series *series = context;
	const char *note = why_left_out(series, frame);

	if (note) {
		add_note(series, note);
		return true;
	}
	if (series->options->repeats == 0)
		progress_clear(&series->progress);
	series->latest = *frame;
	return outputs_add(series->outputs, frame);
}

/* perf's words, which scripts wait for. They stay out of a report that a program will read. */
static void announce(void *context, bool enabled)
{
	const struct series *series = context;

	if (series->options->quiet || (series->outputs->report.fd == STDERR_FILENO &&
				       series->options->presentation.format != FORMAT_TEXT))
		return;
	print_line(enabled ? "Events enabled" : "Events disabled");
}

static void show_progress(struct series *series)
{
	const struct stat_options *options = series->options;
	double passes = series->request->session->measurement.plan->passes;
	double total = passes * (options->repeats ? options->repeats : 1);
	double done =
		passes * (options->repeats ? series->request->run : 0) + series->request->pass;

	if (total > 1 && !options->quiet && !options->presentation.verbose &&
	    !options->schedule.interval_ns)
		progress_show(&series->progress, done / total);
}

static int run_pass(struct series *series, struct pmustat_diag *diag)
{
	const struct stat_options *options = series->options;
	struct supervisor *supervisor = series->request->supervisor;
	int status, error;

	show_progress(series);
	if (options->pre && !supervisor_should_stop(supervisor) &&
	    (error = run_hook(supervisor, "--pre", options->pre, diag))) {
		series->exit_status = EXIT_STAT_FAILED;
		return error;
	}
	if (options->sync)
		sync();
	if (supervisor_should_stop(supervisor)) {
		series->exit_status = 128 + supervisor->stop_signal;
		return 0;
	}
	error = run_once(series->request, &status, diag);
	series->runs++;
	series->failed_runs +=
		status && !error && !supervisor->stop_signal && series->latest.exit_status;
	if (error || (status && supervisor->stop_signal) || !series->exit_status)
		series->exit_status = status;
	if (!error && options->post &&
	    (error = run_hook(supervisor, "--post", options->post, diag)))
		series->exit_status = EXIT_STAT_FAILED;
	return error;
}

static bool goes_on(const struct series *series)
{
	return !series->request->supervisor->stop_signal && !outputs_are_lost(series->outputs);
}

static bool has_next_run(struct series *series)
{
	const struct run_request *request = series->request;

	if (!goes_on(series) ||
	    (series->options->repeats && request->run == series->options->repeats))
		return false;
	if (request->run == 0 || !target_has_lost_task(&request->session->options.target))
		return true;
	if (!outputs_report_each_run(series->outputs))
		add_note(series, "a target has ended, so no more runs followed");
	return false;
}

/* With no command, nothing would show that the count has begun, or how it ends. */
static void say_what_is_counted(const struct stat_options *options)
{
	const struct target *target = &options->what.target;
	struct arena *arena = options->shared.arena;

	if (options->command || options->quiet || options->schedule.timeout_ns ||
	    options->schedule.interval_count || !isatty(STDERR_FILENO))
		return;
	print_line(
		arena_printf(arena, "%s %s. Press Ctrl-C to stop.",
			     options->is_profile ? "Sampling" : "Counting",
			     target->all_cpus ? "the whole machine" : target_title(arena, target)));
}

int run_series(const struct stat_options *options, struct run_request *request,
	       struct outputs *outputs)
{
	struct series series = { options, request, outputs, .progress.label = "Running" };
	unsigned passes = request->session->measurement.plan->passes;
	struct pmustat_diag diag;
	int error = 0;

	say_what_is_counted(options);
	request->take_frame = take_frame;
	request->announce = announce;
	request->context = &series;
	for (request->run = 0; !error && has_next_run(&series); request->run++) {
		for (request->pass = 0; !error && goes_on(&series) && request->pass < passes;
		     request->pass++)
			error = run_pass(&series, &diag);
		outputs_end_run(outputs);
	}
	request->context = NULL;
	if (!series.exit_status && request->supervisor->stop_signal &&
	    (!options->repeats || series.runs < (uint64_t)options->repeats * passes))
		series.exit_status = 128 + request->supervisor->stop_signal;
	progress_clear(&series.progress);
	if (error)
		print_failure(&diag);
	if (series.failed_runs && series.runs > 1 && !outputs_report_each_run(outputs)) {
		char note[96];

		snprintf(note, sizeof(note), "the command failed in %llu of %llu runs",
			 (unsigned long long)series.failed_runs, (unsigned long long)series.runs);
		add_note(&series, note);
	}
	return series.exit_status;
}
