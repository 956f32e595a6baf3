#include "base/clock.h"
#include "base/text.h"
#include "commands.h"
#include "compare/gather.h"
#include "compare/show.h"
#include "terminal.h"

enum {
	DEFAULT_BUDGET_SECONDS = 10,
	ROUND_LIMIT = 1000000
};

enum {
	RUN = OPTION_LONG_ONLY,
	FAIL_IF,
	TOPDOWN,
	DECIMAL_MARK,
	TIME_BUDGET,
	WARMUP,
	IGNORE_FAILURE,
};

static const struct option_spec specs[] = {
	{ FAIL_IF, "fail-if", "TEST",
	  "exit 1 on a change that is past a limit and beyond noise, as in 'task-clock > +5%'" },
	{ TOPDOWN, "topdown", NULL, "compare level 1 of the top-down tree too" },
	{ DECIMAL_MARK, "decimal-mark", ".|,", "settle how perf's numbers are written" },
	{ 'a', "all-cpus", NULL, "perf counted machine-wide, which -x, -j and -I do not say" },
	{ RUN, "run", NULL, "the operands are shell commands to measure, not files" },
	{ 'r', "repeat", "N", "with --run: measure each command N times" },
	{ TIME_BUDGET, "time-budget", "SECONDS",
	  "with --run: stop after this long; 10 by default, unless -r is given" },
	{ WARMUP, "warmup", "N", "with --run: unmeasured rounds first; 1 by default" },
	{ IGNORE_FAILURE, "ignore-failure", NULL, "with --run: accept any exit status" },
	{ 0 },
};

struct compare_options {
	struct shared_options shared;
	struct request_options what;
	struct race race;
	gate_list gates;
	char decimal_mark;
	bool run, needs_run, machine_wide;
};

static int take_budget(struct race *race, const char *value, struct pmustat_diag *diag)
{
	const char *end;
	double seconds = text_scan_double(value, &end);

	if (!(seconds >= 0.001 && seconds <= 1e7) || (*end && !text_equal(end, "s")))
		return diag_fail(diag, -EINVAL, "give a number of seconds, such as 30",
				 "--time-budget cannot be '%.64s'", value);
	race->budget_ns = (uint64_t)(seconds * 1e9);
	return 0;
}

static int take_gate(struct compare_options *options, const char *value, struct pmustat_diag *diag)
{
	struct gate gate;
	int error = gate_parse(options->shared.arena, value, &gate, diag);

	if (!error)
		vector_push(options->shared.arena, &options->gates, gate);
	return error;
}

static int take(void *context, int id, const char *value, struct pmustat_diag *diag)
{
	struct compare_options *options = context;

	options->needs_run |= id == 'r' || id >= TIME_BUDGET;
	switch (id) {
	case RUN:
		options->run = true;
		return 0;
	case 'a':
		options->machine_wide = true;
		return 0;
	case FAIL_IF:
		return take_gate(options, value, diag);
	case TOPDOWN:
		options->what.request.topdown_level = 1;
		return 0;
	case DECIMAL_MARK:
		return option_decimal_mark(value, &options->decimal_mark, diag);
	case 'r':
		return option_number("-r", value, 1, ROUND_LIMIT, &options->race.rounds, diag);
	case TIME_BUDGET:
		return take_budget(&options->race, value, diag);
	case WARMUP:
		return option_number("--warmup", value, 0, ROUND_LIMIT, &options->race.warmups,
				     diag);
	default:
		options->race.ignore_failure = true;
		return 0;
	}
}

static int check_options(struct compare_options *options, int operands, struct pmustat_diag *diag)
{
	const struct platform_options *platform = &options->shared.platform;
	int error = require_format(options->shared.format, ~(1U << FORMAT_JSONL | 1U << FORMAT_CSV),
				   diag);

	if (error)
		return error;
	if (operands < 2)
		return diag_fail(
			diag, -EINVAL,
			"give two files, or two quoted commands: compare --run './old x' './new x'",
			"compare needs at least two sides");
	if (!options->run && (options->needs_run || options->what.request.events.count))
		return diag_fail(diag, -EINVAL, "add --run, or leave the option out",
				 "-e, -r, --time-budget, --warmup and --ignore-failure are for "
				 "commands, not files");
	if (options->run && (platform->machine || platform->sysroot))
		return diag_fail(
			diag, -EINVAL, "leave the option out",
			"--run counts on this machine, so it cannot take --machine or --sysroot");
	if (options->run && options->machine_wide)
		return diag_fail(diag, -EINVAL, "leave the option out",
				 "-a describes perf's output, and --run counts only its commands");
	if (!options->race.rounds && !options->race.budget_ns)
		options->race.budget_ns = DEFAULT_BUDGET_SECONDS * NS_PER_SECOND;
	return request_validate(&options->what, true, diag);
}

static int parse(struct compare_options *options, int argc, char **argv, int *first,
		 struct pmustat_diag *diag)
{
	const struct option_set sets[] = {
		{ "Comparing", specs, take, options },
		request_option_set(&options->what),
		shared_option_set(&options->shared),
	};
	const struct command_line line = {
		"pmustat compare [OPTIONS] A B…",
		"Compares recordings, saved perf stat output or commands with the first one: what "
		"changed, whether that is beyond noise, and why.",
		"  pmustat compare before.jsonl after.jsonl\n"
		"  pmustat compare --run -r 20 './old input' './new input'\n"
		"  pmustat compare --run --fail-if 'task-clock > +5%' --format markdown ./old "
		"./new\n",
		sets,
		ARRAY_SIZE(sets),
	};
	int result = options_parse(&line, argc, argv, first, diag);

	return result ? result : check_options(options, argc - *first, diag);
}

static int gather(struct compare_options *options, struct side *sides, size_t count,
		  struct pmustat_diag *diag)
{
	struct reader_options reading = { options->shared.platform, options->what.request,
					  options->decimal_mark, options->machine_wide };
	int error = 0;

	for (size_t i = 0; !options->run && !error && i < count; i++)
		error = gather_file(&reading, &sides[i], diag);
	if (!options->run)
		return error;
	error = gather_runs(options->shared.arena, &options->race, sides, count, diag);
	for (size_t i = 0; !error && i < count; i++)
		if (!sides[i].runs)
			return diag_fail(diag, -EINTR, NULL,
					 "interrupted before the first round ended");
	return error;
}

static int show(const struct comparison *comparison, const string_list *failures,
		enum format format, struct pmustat_diag *diag)
{
	CLEANUP(sink_release) struct sink sink = sink_stdout();
	CLEANUP(document_cleanup) struct document *document = NULL;

	if (format == FORMAT_JSON) {
		show_json(&sink.text, comparison, failures);
	} else {
		document = document_new(&sink, &(struct document_options){ .format = format,
									   .name = "Comparison" });
		show_document(document, comparison, failures);
	}
	return sink_flush(&sink, diag);
}

/* Gives the exit status, or -errno. */
static int compare(struct compare_options *options, char **labels, size_t count,
		   struct pmustat_diag *diag)
{
	struct arena *arena = options->shared.arena;
	struct side *sides = arena_array(arena, struct side, count);
	struct comparison comparison;
	string_list failures = { 0 };
	int error;

	for (size_t i = 0; i < count; i++)
		sides[i] = (struct side){ arena, labels[i] };
	error = gather(options, sides, count, diag);
	error = error ? error : comparison_make(arena, sides, count, &comparison, diag);
	for (size_t i = 0; !error && i < options->gates.count; i++)
		error = gate_apply(arena, &options->gates.items[i], &comparison, &failures, diag);
	error = error ? error : show(&comparison, &failures, options->shared.format, diag);
	if (error)
		return error;
	if (options->race.stop_signal)
		return diag_fail(diag, -EINTR, NULL,
				 "interrupted, so this covers only the runs so far");
	return failures.count ? EXIT_FINDING : 0;
}

int command_compare(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct compare_options options = {
		.shared.arena = arena,
		.what.arena = arena,
		.race = { &options.what, &options.shared.platform, &options.gates, .warmups = 1 },
	};
	struct pmustat_diag diag;
	int first = 0;
	int result = parse(&options, argc, argv, &first, &diag);

	if (result == OPTIONS_HELP_SHOWN)
		return 0;
	if (!result)
		result = compare(&options, argv + first, (size_t)(argc - first), &diag);
	if (result >= 0)
		return result;
	print_failure(&diag);
	return EXIT_ERROR;
}
