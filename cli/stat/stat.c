#include "stat/stat.h"

#include <fcntl.h>
#include <stdalign.h>
#include <unistd.h>

#include "base/notes.h"
#include "commands.h"
#include "source/perf_event/perf_event.h"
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

/* Software events need no core type, but a recording says which CPU it is from. */
static void name_lone_core_type(struct platform *platform, struct selection *selection)
{
	const core_type_list *types;

	if (!platform_core_types(platform, &types, NULL) && types->count == 1)
		selection->core_types = *types;
}

static int review_events(struct session *session, struct selection *resolved,
			 struct pmustat_diag *diag)
{
	struct stat_command *stat = session->context;
	struct stat_options *options = &stat->options;
	int error = request_complete_target(&options->what, resolved, diag);

	if (error)
		return error;
	session->options.request.core_wide = options->what.request.core_wide;
	session->options.target = options->what.target;
	vector_for_each(note, &options->what.notes)
		notes_add(stat->arena, &resolved->notes, "%s", *note);
	if (options->record && !resolved->core_types.count)
		name_lone_core_type(stat->platform, resolved);
	return options->shared.platform.sysroot
		       ? guard_against_sysroot(stat->arena, stat->platform, resolved, diag)
		       : 0;
}

static int open_session(struct stat_command *stat, const char *main_source, void *context,
			bool with_topdown, struct pmustat_diag *diag)
{
	struct stat_options *options = &stat->options;
	struct session *session = &stat->session;
	struct measurement *measurement = &session->measurement;

	*session = request_session(&options->what, stat->platform);
	session->review = review_events;
	session->context = stat;
	if (!options->what.simulate) {
		session->options.main_source = main_source;
		session->options.context = context;
	}
	session->options.request.implied_topdown = with_topdown;
	measurement->interval_ns = options->schedule.interval_ns;
	measurement->repeats = options->repeats;
	measurement->no_scale = options->no_scale;
	measurement->is_profile = options->is_profile;
	/* A later gate can then name the functions that grew. */
	if (options->what.simulate && (options->is_profile || options->record))
		measurement->profile = profile_new(stat->arena, PROFILE_SIMULATED);
	if (options->record || options->presentation.format == FORMAT_HTML)
		job_describe(stat->arena, measurement);
	if (options->record)
		measurement->literals = platform_literals(stat->platform);
	return session_prepare(session, diag);
}

void stat_command_init(struct stat_command *stat)
{
#ifndef __GLIBC__
	/* musl asks the kernel for each size of block, which is a tenth of a short run. */
	static alignas(max_align_t) char first_heap[256 * 1024];

	heap_lend(first_heap, sizeof(first_heap));
#endif
	*stat = (struct stat_command){ .arena = arena_new() };
	supervisor_prepare(&stat->supervisor);
	reserve_standard_error();
}

void stat_command_release(struct stat_command *stat)
{
	supervisor_close(&stat->supervisor);
	platform_close(stat->platform);
	arena_free(stat->arena);
}

static bool may_try_topdown(struct stat_command *stat)
{
	const struct request_options *what = &stat->options.what;
	const core_type_list *types;

	if (!what->request.explains_time || what->simulate || !request_is_empty(&what->request) ||
	    what->request.no_defaults || what->request.detail || what->plan.rerun ||
	    target_has_cpus(&what->target) || stat->options.schedule.interval_ns ||
	    platform_core_types(stat->platform, &types, NULL))
		return false;
	return types->count && types->items[0].pmu_name && types->items[0].model;
}

int stat_command_prepare(struct stat_command *stat, const char *main_source, void *context,
			 struct pmustat_diag *diag)
{
	struct stat_options *options = &stat->options;
	int error = take_descriptors(stat->arena, options, diag);

	if (!error)
		error = platform_open(stat->arena, &options->shared.platform, &stat->platform,
				      diag);
	if (error)
		return error;
	for (const char *const *word = options->command; word && *word; word++)
		vector_push(stat->arena, &options->what.target.command, *word);
	stat->request = (struct run_request){
		.session = &stat->session,
		.supervisor = &stat->supervisor,
		.command = options->command,
		.schedule = options->schedule,
	};
	/* The diagnosis goes on into top-down where that costs the other counts nothing. */
	if (!main_source && may_try_topdown(stat) &&
	    !open_session(stat, NULL, context, true, diag) &&
	    !groups_take_turns(&stat->session.measurement.plan->groups))
		return 0;
	return open_session(stat, main_source, context, false, diag);
}

static int fail(const struct pmustat_diag *diag)
{
	print_failure(diag);
	return EXIT_STAT_FAILED;
}

int stat_command_run(struct stat_command *stat)
{
	const struct stat_options *options = &stat->options;
	struct outputs outputs;
	struct pmustat_diag diag;
	int status;

	if (outputs_open(stat->arena, options, &stat->session.measurement, &outputs, &diag) ||
	    supervisor_open(&stat->supervisor, &diag))
		status = fail(&diag);
	else
		status = run_series(options, &stat->request, &outputs);
	if (!outputs_close(&outputs, options->command ? status : NONE))
		status = EXIT_STAT_FAILED;
	supervisor_die_if_interrupted(&stat->supervisor, status);
	return status;
}

int command_stat(int argc, char **argv)
{
	CLEANUP(stat_command_release) struct stat_command stat;
	struct perf_event_context perf_event = { 0 };
	struct pmustat_diag diag;
	int result;

	stat_command_init(&stat);
	result = stat_options_parse(stat.arena, argc, argv, &stat.options, &diag);
	if (result == OPTIONS_HELP_SHOWN)
		return 0;
	if (stat.options.presentation.verbose)
		perf_event.trace = trace_open;
	if (result || stat_command_prepare(&stat, NULL, &perf_event, &diag))
		return fail(&diag);
	return stat_command_run(&stat);
}
