#include <errno.h>
#include <unistd.h>

#include "commands.h"
#include "habits.h"
#include "source/sampling/sampling.h"
#include "stat/stat.h"
#include "terminal.h"

enum {
	HIGHEST_FREQUENCY = 1000000
};

static const struct option_spec sampling_specs[] = {
	OPTION('F', "freq", "HZ", "take this many samples a second, of each event on each busy CPU",
	       SETS(struct sampling_options, frequency), .least = 1, .most = HIGHEST_FREQUENCY),
	OPTION('g', "call-graph", NULL, "keep call stacks; the program needs no frame pointers",
	       SETS(struct sampling_options, with_stacks)),
	OPTION(0, "waiting", NULL, "show where threads block, by how long they stay blocked",
	       SETS(struct sampling_options, waiting)),
	{ 0 },
};

static const struct option_spec format_specs[] = {
	FORMAT_OPTION(struct presentation, format,
		      "text|json|jsonl|csv|markdown|html|folded|pprof"),
	{ 0 },
};

static int check_options(struct stat_options *options, const struct sampling_options *sampling,
			 struct pmustat_diag *diag)
{
	struct request_options *what = &options->what;

	if (sampling->waiting && !request_is_empty(&what->request))
		return diag_fail(diag, -EINVAL, "leave out -e, -M and --topdown",
				 "--waiting measures time, not events");
	if (what->simulate && (sampling->waiting || sampling->with_stacks || sampling->frequency ||
			       options->hotspots.by == SCOPE_THREAD))
		return diag_fail(
			diag, -EINVAL, "leave out -F, -g, --waiting and --by thread",
			"--simulate counts every instruction, but knows no stacks or threads");
	if (options->presentation.format == FORMAT_PPROF && !options->output &&
	    isatty(STDERR_FILENO))
		return diag_fail(diag, -EINVAL, "name a file, as in -o cpu.pprof",
				 "--format pprof is not text");
	/* All the events are sampled in each cgroup. */
	vector_for_each(cgroup, &what->request.cgroups)
		vector_push(what->arena, &what->target.cgroups, *cgroup);
	what->request.cgroups.count = 0;
	what->target.all_cpus |= what->target.cgroups.count > 0;
	if (!options->command && !target_has_tasks(&what->target) &&
	    !target_has_cpus(&what->target))
		return diag_fail(diag, -EINVAL, "name a command after --, or give -p or -a",
				 "there is nothing to profile");
	return request_validate(what, options->command, diag);
}

static int parse(struct stat_command *stat, struct sampling_options *sampling, int argc,
		 char **argv, struct pmustat_diag *diag)
{
	struct stat_options *options = &stat->options;
	const struct option_set sets[] = {
		option_set_only(request_option_set(&options->what),
				"event;metrics;all-user;all-kernel"),
		OPTION_SET("How to sample", sampling_specs, sampling),
		simulate_option_set(&options->what),
		option_set_only(target_option_set(&options->what),
				"all-cpus;cpu;pid;tid;cgroup;for-each-cgroup;no-inherit"),
		option_set_only(stat_time_option_set(options), "timeout;delay"),
		option_set_only(stat_output_option_set(options), "output;record;quiet"),
		hotspot_option_set(&options->hotspots),
		OPTION_SET("The format", format_specs, &options->presentation),
		option_set_only(presentation_option_set(&options->presentation),
				"topdown;td-level"),
		option_set_only(shared_option_set(&options->shared), "catalog;literal"),
	};
	const struct command_line line = {
		.arena = stat->arena,
		.usage = "pmustat profile [OPTIONS] [--] [COMMAND…]",
		.summary = "Samples a command while it runs, and reports on standard error which "
			   "functions or lines the events fell in, and how sure each figure is.",
		.examples = "pmustat profile -- ./solver\n"
			    "pmustat profile --by line -e page-faults -- ./solver\n"
			    "pmustat profile -g --format html -o profile.html -- ./solver\n"
			    "pmustat profile --waiting -p \"$(pidof server)\" -- sleep 10\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
		.foreign = profile_foreign_options,
		.stop_at_operand = true,
	};
	int error = stat_options_read(&line, argc, argv, options, diag);

	options->is_profile = true;
	return error ? error : check_options(options, sampling, diag);
}

int command_profile(int argc, char **argv)
{
	CLEANUP(stat_command_release) struct stat_command stat;
	struct sampling_options sampling = { 0 };
	struct pmustat_diag diag;
	int result;

	stat_command_init(&stat);
	result = parse(&stat, &sampling, argc, argv, &diag);
	if (result == OPTIONS_HELP_SHOWN)
		return 0;
	if (!result && !stat_command_prepare(&stat, sampling_source.name, &sampling, &diag))
		return stat_command_run(&stat);
	print_failure(&diag);
	return EXIT_STAT_FAILED;
}
