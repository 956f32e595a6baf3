#include "base/clock.h"
#include "base/text.h"
#include "commands.h"
#include "compare/gather.h"
#include "compare/sequential.h"
#include "compare/show.h"
#include "terminal.h"

enum {
	DEFAULT_BUDGET_SECONDS = 10
};

enum {
	RUN = OPTION_LONG_ONLY,
	FAIL_IF,
	IF_INCONCLUSIVE,
	IGNORE_FAILURE,
	TOPDOWN,
	DECIMAL_MARK,
	TIME_BUDGET,
	WARMUP,
};

static const struct option_spec specs[] = {
	{ FAIL_IF, "fail-if", "RULE",
	  "a limit on a change, as in 'task-clock > +5%': exit 0 if it is kept, 1 if not, 2 if it "
	  "cannot be tested, 3 if noise hides the answer" },
	{ IF_INCONCLUSIVE, "if-inconclusive", "pass|fail", "exit 0 or 1 in place of 3" },
	{ IGNORE_FAILURE, "ignore-failure", NULL, "accept any exit status from the commands" },
	{ TOPDOWN, "topdown", NULL, "compare level 1 of the top-down tree too" },
	{ DECIMAL_MARK, "decimal-mark", ".|,", "say how perf's numbers are written" },
	{ 'a', "all-cpus", NULL, "perf counted machine-wide, which -x, -j and -I do not say" },
	{ RUN, "run", NULL, "the operands are shell commands to measure, not files" },
	{ 'r', "repeat", "N", "with --run: measure each command N times" },
	{ TIME_BUDGET, "time-budget", "SECONDS",
	  "with --run: stop after this long; 10 by default, unless -r is given" },
	{ WARMUP, "warmup", "N", "with --run: unmeasured rounds first; 1 by default" },
	{ 0 },
};

struct compare_options {
	struct shared_options shared;
	struct request_options what;
	struct race race;
	struct comparison_request comparing;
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

static int take_rule(struct compare_options *options, const char *value, struct pmustat_diag *diag)
{
	struct gate_rule rule;
	int error = gate_rule_parse(options->shared.arena, value, &rule, diag);

	if (!error)
		vector_push(options->shared.arena, &options->comparing.rules, rule);
	return error;
}

static int take_if_inconclusive(enum gate_outcome *out, const char *value,
				struct pmustat_diag *diag)
{
	*out = name_equal(value, "pass") ? GATE_PASS : GATE_FAIL;
	if (!name_equal(value, gate_outcome_name(*out)))
		return diag_fail(diag, -EINVAL, "give pass or fail",
				 "--if-inconclusive cannot be '%.64s'", value);
	return 0;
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
		return take_rule(options, value, diag);
	case IF_INCONCLUSIVE:
		return take_if_inconclusive(&options->comparing.if_inconclusive, value, diag);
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
				 "-e, -r, --time-budget and --warmup are for "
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
	if (options->run && !options->race.rounds && options->comparing.rules.count)
		options->comparing.first_look = FIRST_LOOK_TIMED;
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

static int gather(struct compare_options *options, struct pmustat_diag *diag)
{
	struct comparison_request *comparing = &options->comparing;
	struct reader_options reading = {
		.platform = options->shared.platform,
		.request = options->what.request,
		.decimal_mark = options->decimal_mark,
		.machine_wide = options->machine_wide,
	};
	int error = 0;

	if (options->run)
		error = gather_runs(options->shared.arena, &options->race, comparing, diag);
	for (size_t i = 0; !error && i < comparing->side_count; i++) {
		if (!options->run)
			error = gather_file(&reading, options->race.ignore_failure,
					    &comparing->sides[i], diag);
		else if (options->race.stop_signal && !comparing->sides[i].runs)
			error = diag_fail(diag, -EINTR, NULL,
					  "interrupted before the first round ended");
	}
	return error;
}

static int show(const struct comparison *comparison, enum format format, struct pmustat_diag *diag)
{
	CLEANUP(sink_release) struct sink sink = sink_stdout();
	CLEANUP(document_cleanup) struct document *document = NULL;

	if (format == FORMAT_JSON) {
		show_json(&sink.text, comparison);
	} else {
		document = document_new(&sink, &(struct document_options){ .format = format,
									   .name = "Comparison" });
		show_document(document, comparison);
	}
	return sink_flush(&sink, diag);
}

/* Gives the exit status, or -errno. */
static int compare(struct compare_options *options, char **labels, size_t count,
		   struct pmustat_diag *diag)
{
	static const int exit_statuses[] = {
		[GATE_PASS] = 0,
		[GATE_FAIL] = EXIT_FINDING,
		[GATE_UNTESTED] = EXIT_ERROR,
		[GATE_INCONCLUSIVE] = EXIT_INCONCLUSIVE,
	};
	struct arena *arena = options->shared.arena;
	struct comparison_request *comparing = &options->comparing;
	struct comparison comparison;
	int error;

	comparing->sides = arena_array(arena, struct side, count);
	comparing->side_count = count;
	for (size_t i = 0; i < count; i++)
		comparing->sides[i] = (struct side){ .arena = arena, .label = labels[i] };
	error = gather(options, diag);
	error = error ? error : comparison_make(arena, comparing, &comparison, diag);
	error = error ? error : show(&comparison, options->shared.format, diag);
	if (error)
		return error;
	if (options->race.stop_signal)
		return diag_fail(diag, -EINTR, NULL,
				 "interrupted, so this covers only the runs so far");
	return exit_statuses[comparison.outcome];
}

int command_compare(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct compare_options options = {
		.shared.arena = arena,
		.what.arena = arena,
		.race = { .what = &options.what,
			  .platform = &options.shared.platform,
			  .warmups = 1 },
		.comparing.if_inconclusive = GATE_INCONCLUSIVE,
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
