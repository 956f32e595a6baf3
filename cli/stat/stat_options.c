#include "stat/stat_options.h"

#include <limits.h>

#include "base/file.h"
#include "base/text.h"
#include "habits.h"

#define LONGEST_NS (UINT_MAX * NS_PER_MS)

static int set_delay(const struct option_use *use, struct pmustat_diag *diag)
{
	struct schedule *schedule = use->field;
	struct option_use delay = *use;

	schedule->start_disabled = text_equal(use->value, "-1");
	delay.field = &schedule->delay_ns;
	delay.value = schedule->start_disabled ? "0" : use->value;
	return option_milliseconds(&delay, diag);
}

static const struct option_spec time_specs[] = {
	OPTION('I', "interval-print", "MS",
	       "report every MS milliseconds; a unit may follow, as in 1s",
	       PARSES(option_milliseconds, struct stat_options, schedule.interval_ns),
	       .most = LONGEST_NS),
	OPTION(0, "interval-count", "N", "stop counting after N intervals",
	       SETS(struct stat_options, schedule.interval_count), .most = INT_MAX),
	OPTION(0, "timeout", "MS", "stop counting, and end the command, after MS milliseconds",
	       PARSES(option_milliseconds, struct stat_options, schedule.timeout_ns),
	       .most = LONGEST_NS),
	OPTION('D', "delay", "MS", "start counting after MS milliseconds; -1 waits for --control",
	       PARSES(set_delay, struct stat_options, schedule), .most = LONGEST_NS),
	OPTION(0, "control", "CHANNEL",
	       "take 'enable' and 'disable' from fd:CTL[,ACK] or fifo:CTL[,ACK]",
	       SETS(struct stat_options, control)),
	OPTION('r', "repeat", "N",
	       "give the mean and spread of N runs; 0 repeats until interrupted",
	       SETS(struct stat_options, repeats), .most = INT_MAX),
	OPTION(0, "pre", "COMMAND", "run this shell command before each run",
	       SETS(struct stat_options, pre)),
	OPTION(0, "post", "COMMAND", "run this shell command after each run",
	       SETS(struct stat_options, post)),
	OPTION('S', "sync", NULL, "flush the file systems before each run",
	       SETS(struct stat_options, sync)),
	{ 0 },
};

static int set_log_fd(const struct option_use *use, struct pmustat_diag *diag)
{
	int *fd = use->field, error = option_unsigned(use, diag);

	if (!*fd) /* perf's default */
		*fd = NONE;
	return error;
}

static const struct option_spec output_specs[] = {
	OPTION('o', "output", "FILE", "report to FILE, not to standard error",
	       SETS(struct stat_options, output)),
	FORMAT_OPTION(struct stat_options, presentation.format,
		      "text|json|jsonl|csv|markdown|html"),
	OPTION(0, "append", NULL, "add to the files of -o and --record",
	       SETS(struct stat_options, append)),
	OPTION(0, "log-fd", "FD", "report to this descriptor",
	       PARSES(set_log_fd, struct stat_options, log_fd), .most = INT_MAX),
	OPTION(0, "record", "FILE",
	       "save the counts for 'report' and 'compare'; %r, %h and %p in FILE are the MPI "
	       "rank, the host and the process",
	       SETS(struct stat_options, record)),
	OPTION(0, "no-scale", NULL, "do not scale multiplexed counts up",
	       SETS(struct stat_options, no_scale)),
	OPTION(0, "scale", NULL, "scale them, which is the default",
	       PARSES(option_false, struct stat_options, no_scale)),
	OPTION('v', "verbose", NULL,
	       "show the events behind --topdown, and what is asked of the kernel",
	       SETS(struct stat_options, presentation.verbose)),
	OPTION('q', "quiet", NULL, "write no report", SETS(struct stat_options, quiet)),
	{ 0 },
};

static int check_conflicts(const struct stat_options *options, struct pmustat_diag *diag)
{
	const struct schedule *schedule = &options->schedule;
	bool rerun = options->what.plan.rerun;

	if (options->output && options->log_fd != NONE)
		return diag_fail(diag, -EINVAL, "choose one", "-o cannot be used with --log-fd");
	if (text_equal(options->record, "-"))
		return diag_fail(diag, -EINVAL, "name a file, or /dev/stdout",
				 "--record cannot be '-'");
	if (schedule->interval_count && !schedule->interval_ns)
		return diag_fail(diag, -EINVAL, "give the interval too, as in -I 1000",
				 "--interval-count needs -I");
	if (options->presentation.table && options->repeats < 2)
		return diag_fail(diag, -EINVAL, "give the number of runs too, as in -r 5",
				 "--table needs -r");
	if (options->what.simulate && (schedule->interval_ns || schedule->delay_ns ||
				       schedule->start_disabled || options->control))
		return diag_fail(diag, -EINVAL, "leave out -I, -D and --control",
				 "--simulate counts only a whole command");
	if (!options->command && options->presentation.separator &&
	    strlen(options->presentation.separator) > 1 &&
	    file_find_program(options->shared.arena, options->presentation.separator))
		return diag_fail(diag, -EINVAL, "give the separator first, as in: -x, -- ./app",
				 "-x took the program '%.200s' for its separator",
				 options->presentation.separator);
	if (rerun && !options->command)
		return diag_fail(diag, -EINVAL, "name one after --", "--rerun needs a command");
	if (rerun && schedule->interval_ns)
		return diag_fail(
			diag, -EINVAL, "choose one",
			"--rerun cannot be used with -I: each run has only some of the events");
	return 0;
}

struct option_set stat_time_option_set(struct stat_options *options)
{
	return OPTION_SET("When to count", time_specs, options);
}

struct option_set stat_output_option_set(struct stat_options *options)
{
	return OPTION_SET("Where the counts go", output_specs, options);
}

int stat_options_read(const struct command_line *line, int argc, char **argv,
		      struct stat_options *options, struct pmustat_diag *diag)
{
	int first, error;

	*options = (struct stat_options){
		.shared.arena = line->arena, .what.arena = line->arena, .repeats = 1, .log_fd = NONE
	};
	error = options_parse(line, argc, argv, &first, diag);
	if (error)
		return error;
	if (text_equal(options->output, "-"))
		options->output = NULL;
	if (first < argc) {
		options->command = (const char *const *)argv + first;
		if (!text_equal(argv[first - 1], "--"))
			error = refuse_subcommand(line->arena, argv[first - 1], argv[first], diag);
	}
	if (!error)
		error = check_conflicts(options, diag);
	if (!error)
		error = presentation_validate(&options->presentation, diag);
	options->what.request.topdown_level = options->presentation.topdown_level;
	return error;
}

int stat_options_parse(struct arena *arena, int argc, char **argv, struct stat_options *options,
		       struct pmustat_diag *diag)
{
	const struct option_set sets[] = {
		request_option_set(&options->what),
		simulate_option_set(&options->what),
		target_option_set(&options->what),
		stat_time_option_set(options),
		stat_output_option_set(options),
		presentation_option_set(&options->presentation),
		option_set_only(shared_option_set(&options->shared), "sysroot;catalog;literal"),
	};
	const struct command_line line = {
		.arena = arena,
		.usage = "pmustat stat [OPTIONS] [--] [COMMAND…]",
		.summary =
			"Counts events while a command runs, and reports them with their metrics "
			"on standard error. It takes the options of perf stat. With no command "
			"it counts until it is interrupted, or its target ends.",
		.examples = "pmustat stat -- gzip -k big.log\n"
			    "pmustat stat -M Cache,Branch -r 5 -- ./solver\n"
			    "pmustat stat --topdown -p \"$(pidof server)\" -- sleep 10\n"
			    "pmustat stat -a -I 1000 -x, -o counts.csv -e cycles,instructions\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
		.foreign = stat_foreign_options,
		.stop_at_operand = true,
	};
	int error = stat_options_read(&line, argc, argv, options, diag);

	if (error)
		return error;
	options->what.awaits_events = true;
	options->what.request.explains_time = !is_perf_layout(&options->presentation);
	return request_validate(&options->what, options->command, diag);
}
