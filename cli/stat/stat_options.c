#include "stat/stat_options.h"

#include <limits.h>

#include "base/text.h"
#include "stat/refused.h"

enum {
	INTERVAL_COUNT = OPTION_LONG_ONLY,
	TIMEOUT,
	CONTROL,
	PRE,
	POST,
	APPEND,
	LOG_FD,
	RECORD,
	SCALE,
	NO_SCALE,
};

static const struct option_spec time_specs[] = {
	{ 'I', "interval-print", "MS", "report every MS milliseconds" },
	{ INTERVAL_COUNT, "interval-count", "N", "stop counting after N intervals" },
	{ TIMEOUT, "timeout", "MS", "stop counting, and end the command, after MS milliseconds" },
	{ 'D', "delay", "MS", "start counting after MS milliseconds; -1 waits for --control" },
	{ CONTROL, "control", "CHANNEL",
	  "take 'enable' and 'disable' from fd:CTL[,ACK] or fifo:CTL[,ACK]" },
	{ 'r', "repeat", "N", "give the mean and spread of N runs; 0 repeats until interrupted" },
	{ PRE, "pre", "COMMAND", "run this shell command before each run" },
	{ POST, "post", "COMMAND", "run this shell command after each run" },
	{ 'S', "sync", NULL, "flush the file systems before each run" },
	{ 0 },
};

static const struct option_spec output_specs[] = {
	{ 'o', "output", "FILE", "report to FILE, not to standard error" },
	{ APPEND, "append", NULL, "add to that file" },
	{ LOG_FD, "log-fd", "FD", "report to this descriptor" },
	{ RECORD, "record", "FILE",
	  "save the counts for 'report' and 'compare'; %r, %h and %p in FILE are the MPI rank, "
	  "the host and the process" },
	{ NO_SCALE, "no-scale", NULL, "do not scale multiplexed counts up" },
	{ SCALE, "scale", NULL, "scale them, which is the default" },
	{ 'v', "verbose", NULL, "show each attribute that is given to the kernel" },
	{ 'q', "quiet", NULL, "write no report" },
	{ 0 },
};

static int take_milliseconds(const char *option, const char *value, uint64_t *nanoseconds,
			     struct pmustat_diag *diag)
{
	uint64_t number = 0;
	int error = option_number(option, value, 0, UINT_MAX, &number, diag);

	*nanoseconds = number * NS_PER_MS;
	return error;
}

static int take_time(void *context, int id, const char *value, struct pmustat_diag *diag)
{
	struct stat_options *options = context;
	struct schedule *schedule = &options->schedule;
	uint64_t number = 0;
	int error = 0;

	switch (id) {
	case 'I':
		return take_milliseconds("-I", value, &schedule->interval_ns, diag);
	case TIMEOUT:
		return take_milliseconds("--timeout", value, &schedule->timeout_ns, diag);
	case 'D':
		schedule->start_disabled = text_equal(value, "-1");
		return take_milliseconds("-D", schedule->start_disabled ? "0" : value,
					 &schedule->delay_ns, diag);
	case INTERVAL_COUNT:
		return option_number("--interval-count", value, 0, INT_MAX,
				     &schedule->interval_count, diag);
	case 'r':
		error = option_number("-r", value, 0, INT_MAX, &number, diag);
		options->repeats = (unsigned)number;
		break;
	case CONTROL:
		options->control = value;
		break;
	case PRE:
		options->pre = value;
		break;
	case POST:
		options->post = value;
		break;
	default:
		options->sync = true;
	}
	return error;
}

static int take_output(void *context, int id, const char *value, struct pmustat_diag *diag)
{
	struct stat_options *options = context;
	uint64_t number = 0;
	int error = 0;

	switch (id) {
	case 'o':
		options->output = text_equal(value, "-") ? NULL : value;
		break;
	case APPEND:
		options->append = true;
		break;
	case LOG_FD:
		error = option_number("--log-fd", value, 0, INT_MAX, &number, diag);
		options->log_fd = number ? (int)number : NONE; /* 0 is perf's default */
		break;
	case RECORD:
		options->record = value;
		break;
	case SCALE:
	case NO_SCALE:
		options->no_scale = id == NO_SCALE;
		break;
	case 'v':
		options->verbose = true;
		break;
	default:
		options->quiet = true;
	}
	return error;
}

static int check_conflicts(const struct stat_options *options, struct pmustat_diag *diag)
{
	const struct schedule *schedule = &options->schedule;
	bool rerun = options->what.plan.rerun;

	if (options->shared.platform.machine)
		return diag_fail(diag, -EINVAL,
				 "leave it out; 'pmustat plan' and 'pmustat report' take --machine",
				 "stat counts on this machine, where the event codes of --machine "
				 "could mean something else");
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
	if (rerun && !options->command)
		return diag_fail(diag, -EINVAL, "name one after --", "--rerun needs a command");
	if (rerun && schedule->interval_ns)
		return diag_fail(
			diag, -EINVAL, "choose one",
			"--rerun cannot be used with -I: each run has only some of the events");
	return 0;
}

int stat_options_parse(struct arena *arena, int argc, char **argv, struct stat_options *options,
		       struct pmustat_diag *diag)
{
	const struct option_set sets[] = {
		request_option_set(&options->what),
		target_option_set(&options->what),
		{ "When to count", time_specs, take_time, options },
		{ "Where the counts go", output_specs, take_output, options },
		presentation_option_set(&options->presentation),
		shared_option_set(&options->shared),
		refused_option_set(),
	};
	const struct command_line line = {
		.usage = "pmustat stat [OPTIONS] [--] [COMMAND…]",
		.summary =
			"Counts events while a command runs, and reports them with their metrics "
			"on standard error. It takes the options of perf stat. With no command "
			"it counts until it is interrupted, or its target ends.",
		.examples = "  pmustat stat -- gzip -k big.log\n"
			    "  pmustat stat -M Cache,Branch -r 5 -- ./solver\n"
			    "  pmustat stat --topdown -p \"$(pidof server)\" -- sleep 10\n"
			    "  pmustat stat -a -I 1000 -x, -o counts.csv -e cycles,instructions\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
		.stop_at_operand = true,
	};
	int first, error;

	*options = (struct stat_options){
		.shared.arena = arena, .what.arena = arena, .repeats = 1, .log_fd = NONE
	};
	error = options_parse(&line, argc, argv, &first, diag);
	if (error)
		return error;
	if (first < argc) {
		options->command = (const char *const *)argv + first;
		if (!text_equal(argv[first - 1], "--"))
			error = refuse_subcommand(argv[first], diag);
	}
	if (!error)
		error = check_conflicts(options, diag);
	if (!error)
		error = presentation_validate(&options->presentation, options->shared.format, diag);
	if (error)
		return error;
	options->what.request.topdown_level = options->presentation.topdown_level;
	options->what.awaits_events = true;
	return request_validate(&options->what, options->command, diag);
}
