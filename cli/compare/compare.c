#include "base/clock.h"
#include "commands.h"
#include "compare/gather.h"
#include "compare/sequential.h"
#include "compare/show.h"
#include "terminal.h"

enum {
	DEFAULT_BUDGET_SECONDS = 10
};

struct compare_options {
	struct shared_options shared;
	struct request_options what;
	struct race race;
	struct comparison_request comparing;
	struct reader_options reading;
	bool run, topdown;
};

static int add_rule(const struct option_use *use, struct pmustat_diag *diag)
{
	struct comparison_request *comparing = use->field;
	struct gate_rule rule;
	int error = gate_rule_parse(use->arena, use->value, &rule, diag);

	if (!error)
		vector_push(use->arena, &comparing->rules, rule);
	return error;
}

static const char *const deciding_outcomes[] = { [GATE_PASS] = "pass",
						 [GATE_INCONCLUSIVE] = "",
						 [GATE_UNTESTED] = "",
						 [GATE_FAIL] = "fail",
						 NULL };

static const struct option_spec specs[] = {
	OPTION(0, "fail-if", "RULE",
	       "a limit on a change, as in 'task-clock > +5%': exit 0 if it is kept, 1 if not, 2 "
	       "if it "
	       "cannot be tested, 3 if noise hides the answer",
	       PARSES(add_rule, struct compare_options, comparing)),
	OPTION(0, "if-inconclusive", "pass|fail", "exit 0 or 1 in place of 3",
	       PARSES(option_choice, struct compare_options, comparing.if_inconclusive),
	       .names = deciding_outcomes),
	OPTION(0, "ignore-failure", NULL, "accept any exit status from the commands",
	       SETS(struct compare_options, race.ignore_failure)),
	OPTION(0, "topdown", NULL, "compare level 1 of the top-down tree too",
	       SETS(struct compare_options, topdown)),
	FORMAT_OPTION(struct compare_options, shared.format, "text|json|markdown|html"),
	OPTION(0, "run", NULL, "the operands are shell commands to measure, not files",
	       SETS(struct compare_options, run)),
	OPTION('r', "repeat", "N", "with --run: measure each command N times",
	       SETS(struct compare_options, race.rounds), .least = 1, .most = ROUND_LIMIT,
	       .needs = "run"),
	OPTION(0, "time-budget", "SECONDS",
	       "with --run: stop after this long; 10 by default, unless -r is given",
	       PARSES(option_seconds, struct compare_options, race.budget_ns), .least = NS_PER_MS,
	       .most = 10000000 * NS_PER_SECOND, .needs = "run"),
	OPTION(0, "warmup", "N", "with --run: unmeasured rounds first; 1 by default",
	       SETS(struct compare_options, race.warmups), .most = ROUND_LIMIT, .needs = "run"),
	{ 0 },
};

static int check_options(struct compare_options *options, int operands, struct pmustat_diag *diag)
{
	const struct platform_options *platform = &options->shared.platform;

	if (operands < 2)
		return diag_fail(
			diag, -EINVAL,
			"give two files, or two quoted commands: compare --run './old x' './new x'",
			"compare needs at least two sides");
	if (!options->run && options->what.request.events.count)
		return diag_fail(diag, -EINVAL, "add --run, or leave -e out",
				 "-e is for commands, not files");
	if (options->run && (platform->machine || platform->sysroot))
		return diag_fail(
			diag, -EINVAL, "leave the option out",
			"--run counts on this machine, so it cannot take --machine or --sysroot");
	if (options->run && options->reading.machine_wide)
		return diag_fail(diag, -EINVAL, "leave the option out",
				 "-a describes perf's output, and --run counts only its commands");
	if (!options->race.rounds && !options->race.budget_ns)
		options->race.budget_ns = DEFAULT_BUDGET_SECONDS * NS_PER_SECOND;
	if (options->run && !options->race.rounds && options->comparing.rules.count)
		options->comparing.first_look = FIRST_LOOK_TIMED;
	options->what.request.topdown_level = options->topdown;
	return request_validate(&options->what, true, diag);
}

static int parse(struct compare_options *options, int argc, char **argv, int *first,
		 struct pmustat_diag *diag)
{
	const struct option_set sets[] = {
		OPTION_SET("Comparing", specs, options),
		request_option_set(&options->what),
		reader_option_set(&options->reading),
		shared_option_set(&options->shared),
	};
	const struct command_line line = {
		.arena = options->shared.arena,
		.usage = "pmustat compare [OPTIONS] A B…",
		.summary = "Compares recordings, saved perf stat output or commands with the first "
			   "one: what "
			   "changed, whether that is beyond noise, and why.",
		.examples = "pmustat compare before.jsonl after.jsonl\n"
			    "pmustat compare --run -r 20 './old input' './new input'\n"
			    "pmustat compare --run --fail-if 'task-clock > +5%' --format markdown "
			    "./old "
			    "./new\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
	};
	int result = options_parse(&line, argc, argv, first, diag);

	return result ? result : check_options(options, argc - *first, diag);
}

static int gather(struct compare_options *options, struct pmustat_diag *diag)
{
	struct comparison_request *comparing = &options->comparing;
	int error = 0;

	options->reading.platform = options->shared.platform;
	options->reading.request = options->what.request;
	if (options->run)
		error = gather_runs(options->shared.arena, &options->race, comparing, diag);
	for (size_t i = 0; !error && i < comparing->side_count; i++) {
		if (!options->run)
			error = gather_file(&options->reading, options->race.ignore_failure,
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
