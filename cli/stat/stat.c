#include <fcntl.h>
#include <unistd.h>

#include "base/notes.h"
#include "commands.h"
#include "stat/job.h"
#include "stat/series.h"
#include "stat/sysroot_guard.h"
#include "stat/trace.h"
#include "terminal.h"

/* Otherwise the next file that we open would take its place, and get our messages. */
static void reserve_standard_error(void)
{
	while (fcntl(STDERR_FILENO, F_GETFD) < 0)
		if (open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
			return;
}

/* Before we open anything, so that a number from the user cannot name a descriptor of ours. */
static int take_descriptors(struct arena *arena, struct stat_options *options,
			    struct pmustat_diag *diag)
{
	if (options->log_fd != NONE) {
		int flags = fcntl(options->log_fd, F_GETFL);

		if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
			return diag_fail(diag, -EBADF,
					 "open it first, as in: --log-fd 3 3>counts.txt",
					 "--log-fd %d is not open for writing", options->log_fd);
	}
	if (!options->control)
		return 0;
	options->schedule.control = arena_array(arena, struct control, 1);
	return control_open(arena, options->control, options->schedule.control, diag);
}

static int describe_measurement(struct arena *arena, const struct stat_options *options,
				struct platform *platform, struct measurement *measurement,
				struct pmustat_diag *diag)
{
	measurement->target = options->what.target;
	for (const char *const *word = options->command; word && *word; word++)
		(void)vector_push(arena, &measurement->target.command, *word);
	measurement->title = target_title(arena, &measurement->target);
	measurement->rank = measurement->rank_count = NONE;
	measurement->core_wide = options->what.request.core_wide;
	measurement->interval_ns = options->schedule.interval_ns;
	measurement->has_intervals = measurement->interval_ns != 0;
	measurement->repeats = options->repeats ? options->repeats : 1;
	measurement->no_scale = options->no_scale;
	if (!options->record)
		return 0;
	job_describe(arena, measurement);
	return platform_literals(platform, &measurement->literals, diag);
}

/* Software events need no core type, but a recording says which CPU it is from. */
static void name_lone_core_type(struct platform *platform, struct selection *selection)
{
	const core_type_list *types;

	if (!platform_core_types(platform, &types, NULL) && types->count == 1)
		selection->core_types = *types;
}

static int prepare(struct arena *arena, struct stat_options *options,
		   struct counting_options *count, struct measurement *measurement,
		   struct pmustat_diag *diag)
{
	struct selection *selection;
	int error =
		resolve_request(arena, count->platform, &options->what.request, &selection, diag);

	if (!error)
		error = request_complete_target(&options->what, selection, diag);
	if (error)
		return error;
	if (options->record && !selection->core_types.count)
		name_lone_core_type(count->platform, selection);
	count->target = options->what.target;
	vector_for_each(note, &options->what.notes)
		notes_add(arena, &selection->notes, "%s", *note);
	if (options->shared.platform.sysroot)
		error = guard_against_sysroot(arena, count->platform, selection, diag);
	if (!error)
		error = counting_prepare(arena, count, selection, measurement, diag);
	return error ? error
		     : describe_measurement(arena, options, count->platform, measurement, diag);
}

static int fail(const struct pmustat_diag *diag)
{
	print_failure(diag);
	return EXIT_STAT_FAILED;
}

static int measure(struct arena *arena, struct stat_options *options, struct platform *platform,
		   struct supervisor *supervisor)
{
	struct counting_options count = {
		.kernel = &linux_kernel,
		.platform = platform,
		.plan = options->what.plan,
		.trace = options->verbose ? trace_open : NULL,
	};
	struct measurement measurement = { 0 };
	struct run_request request = {
		arena,	      supervisor,	&count,
		&measurement, options->command, .schedule = options->schedule
	};
	struct outputs outputs;
	struct pmustat_diag diag;
	int status;

	/* In this order, a mistyped event leaves the files of an earlier run as they were. */
	if (prepare(arena, options, &count, &measurement, &diag))
		return fail(&diag);
	if (outputs_open(arena, options, &measurement, &outputs, &diag) ||
	    supervisor_open(supervisor, &diag))
		status = fail(&diag);
	else
		status = run_series(options, &request, &outputs);
	return outputs_close(&outputs, options->command ? status : NONE) ? status
									 : EXIT_STAT_FAILED;
}

int command_stat(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	CLEANUP(supervisor_close) struct supervisor supervisor;
	struct stat_options options;
	struct pmustat_diag diag;
	int result;

	supervisor_prepare(&supervisor);
	reserve_standard_error();
	result = stat_options_parse(arena, argc, argv, &options, &diag);
	if (result == OPTIONS_HELP_SHOWN)
		return 0;
	if (result || take_descriptors(arena, &options, &diag) ||
	    platform_open(arena, &options.shared.platform, &platform, &diag))
		return fail(&diag);
	result = measure(arena, &options, platform, &supervisor);
	supervisor_die_if_interrupted(&supervisor, result);
	return result;
}
