#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "commands.h"
#include "compare/gather.h"
#include "compare/sequential.h"
#include "compare/show.h"
#include "habits.h"
#include "inputs.h"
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
	string_list names;
	const char *output;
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

static int set_affinity(const struct option_use *use, struct pmustat_diag *diag)
{
	cpu_set_t *set = arena_array(use->arena, cpu_set_t, 1), allowed;
	struct cpus cpus = { 0 };
	int error = cpus_parse(use->arena, use->value, &cpus, diag);

	if (error)
		return error;
	sched_getaffinity(0, sizeof(allowed), &allowed);
	cpus_for_each(cpu, &cpus) {
		if (cpu >= CPU_SETSIZE || !CPU_ISSET((size_t)cpu, &allowed))
			return diag_fail(diag, -EINVAL,
					 "'taskset -cp $$' lists the ones that you may use",
					 "%s names CPU %d, which is offline or not allowed here",
					 use->name, cpu);
		CPU_SET((size_t)cpu, set);
	}
	*(const cpu_set_t **)use->field = set;
	return CPU_COUNT(set) ? 0
			      : option_refuse(use, "write numbers and ranges, as in 2,4-7", diag);
}

static const char *const deciding_outcomes[] = { [GATE_PASS] = "pass",
						 [GATE_INCONCLUSIVE] = "",
						 [GATE_UNTESTED] = "",
						 [GATE_FAIL] = "fail",
						 NULL };

static const struct option_spec specs[] = {
	OPTION(0, "fail-if", "RULE",
	       "a limit on a change, as in 'task-clock > +5%': exit 0 if it is kept, 1 if not, 2 "
	       "if it cannot be tested, 3 if noise hides the answer",
	       PARSES(add_rule, struct compare_options, comparing)),
	OPTION(0, "if-inconclusive", "pass|fail", "exit 0 or 1 in place of 3",
	       PARSES(option_choice, struct compare_options, comparing.if_inconclusive),
	       .names = deciding_outcomes),
	OPTION(0, "ignore-failure", NULL, "accept runs that failed or were cut short",
	       SETS(struct compare_options, race.ignore_failure)),
	OPTION(0, "topdown", NULL, "compare level 1 of the top-down tree too",
	       SETS(struct compare_options, topdown)),
	OPTION(0, "name", "NAME", "what the report calls a side; give it once for each, in order",
	       SETS(struct compare_options, names)),
	FORMAT_OPTION(struct compare_options, shared.format, "text|json|markdown|html"),
	OPTION('o', "output", "FILE", "report to FILE, not to standard output",
	       SETS(struct compare_options, output)),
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
	OPTION(0, "pre", "COMMAND",
	       "with --run: run this before each run; give it once, or once for each side",
	       SETS(struct compare_options, race.pre), .needs = "run"),
	OPTION(0, "pin", "CPUS", "with --run: keep the commands on these CPUs, such as 2,3",
	       PARSES(set_affinity, struct compare_options, race.affinity), .needs = "run"),
	OPTION(0, "record", "FILE",
	       "with --run: save every side's runs, for 'compare FILE'; %s in FILE makes a file "
	       "for each side",
	       SETS(struct compare_options, race.record), .needs = "run"),
	{ 0 },
};

static int refuse_lone_side(struct pmustat_diag *diag)
{
	return diag_fail(
		diag, -EINVAL,
		"give two files, or two quoted commands: compare --run './old x' './new x'",
		"compare needs at least two sides");
}

static int check_options(struct compare_options *options, int operands, struct pmustat_diag *diag)
{
	const struct platform_options *platform = &options->shared.platform;

	/* One file may hold several sides, and one command may be recorded as a baseline. */
	if (operands <
	    (options->run && (!options->race.record || options->comparing.rules.count) ? 2 : 1))
		return refuse_lone_side(diag);
	if (options->race.pre.count > 1 && options->race.pre.count != (size_t)operands)
		return diag_fail(diag, -EINVAL, "give it once, or once for each command",
				 "there are %d commands, and --pre was given %zu times", operands,
				 options->race.pre.count);
	if (!options->run && options->what.simulate)
		return diag_fail(diag, -EINVAL,
				 "add --run, or make the files with 'stat --simulate --record'",
				 "--simulate is for commands, not files");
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
		options->comparing.first_look =
			options->what.simulate ? FIRST_LOOK_SIMULATED : FIRST_LOOK_TIMED;
	if (options->race.warmups == UINT64_MAX)
		options->race.warmups = !options->what.simulate;
	options->what.request.explains_time = true;
	options->what.request.topdown_level = options->topdown;
	return request_validate(&options->what, true, diag);
}

static int parse(struct compare_options *options, int argc, char **argv, int *first,
		 struct pmustat_diag *diag)
{
	const struct option_set sets[] = {
		OPTION_SET("Comparing", specs, options),
		request_option_set(&options->what),
		simulate_option_set(&options->what),
		option_set_only(hotspot_option_set(&options->race.hotspots), "by;symbols"),
		reader_option_set(&options->reading),
		shared_option_set(&options->shared),
	};
	const struct command_line line = {
		.arena = options->shared.arena,
		.usage = "pmustat compare [OPTIONS] A B…",
		.summary = "Compares recordings, saved perf stat output or commands with the first "
			   "one: what changed, whether that is beyond noise, and why.",
		.examples = "pmustat compare before.jsonl after.jsonl\n"
			    "pmustat compare --run -r 20 './old input' './new input'\n"
			    "pmustat compare --run --fail-if 'task-clock > +5%' --format markdown "
			    "./old ./new\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
		.foreign = compare_foreign_options,
	};
	int result = options_parse(&line, argc, argv, first, diag);

	return result ? result : check_options(options, argc - *first, diag);
}

static int name_sides(const string_list *names, side_list *sides, struct pmustat_diag *diag)
{
	if (names->count > sides->count)
		return diag_fail(diag, -EINVAL, "give it once for each side",
				 "there are %zu sides, and --name was given %zu times",
				 sides->count, names->count);
	for (size_t i = 0; i < names->count; i++)
		sides->items[i].label = names->items[i];
	return 0;
}

static bool looks_like_command(struct arena *arena, const char *operand)
{
	return file_find_program(arena, arena_strndup(arena, operand, strcspn(operand, " ")));
}

static int gather(struct compare_options *options, char **operands, struct pmustat_diag *diag)
{
	struct comparison_request *comparing = &options->comparing;
	struct arena *arena = options->shared.arena;
	side_list sides = { 0 };
	int error = 0;

	options->reading.platform = options->shared.platform;
	options->reading.request = options->what.request;
	for (; !error && *operands; operands++) {
		if (options->run) {
			vector_push(arena, &sides,
				    (struct side){ .arena = arena,
						   .label = *operands,
						   .command = *operands });
			continue;
		}
		error = gather_file(arena, *operands, &options->reading, &options->race, &sides,
				    diag);
		if ((error == -ENOENT || error == -ENODATA) && looks_like_command(arena, *operands))
			diag_remedy(diag, "to measure commands, add --run");
	}
	comparing->sides = sides.items;
	comparing->side_count = sides.count;
	error = error ? error : name_sides(&options->names, &sides, diag);
	if (!error && options->run)
		error = gather_runs(arena, &options->race, comparing, diag);
	vector_for_each(side, &sides)
		if (!error && options->race.stop_signal && !side->runs)
			error = diag_fail(diag, -EINTR, NULL,
					  "interrupted before the first round ended");
	return error || options->run || sides.count > 1 ? error : refuse_lone_side(diag);
}

static int open_output(struct compare_options *options, char **operands, struct pmustat_diag *diag)
{
	struct arena *arena = options->shared.arena;
	input_file_list *inputs = &options->race.inputs;

	for (; *operands; operands++)
		(options->run ? inputs_add_script : inputs_add_file)(arena, inputs, *operands);
	vector_for_each(script, &options->race.pre)
		inputs_add_script(arena, inputs, *script);
	inputs_add_platform(arena, inputs, &options->shared.platform);
	return output_file_open(options->race.report,
				&(struct output_options){ .path = text_equal(options->output, "-")
									  ? NULL
									  : options->output,
							  .fd = STDOUT_FILENO,
							  .option = "-o",
							  .inputs = *inputs },
				diag);
}

static int show(const struct comparison *comparison, enum format format, struct output_file *file,
		struct pmustat_diag *diag)
{
	CLEANUP(sink_release) struct sink sink = sink_open(file->fd, file->name);
	CLEANUP(document_cleanup) struct document *document = NULL;
	int error;

	if (format == FORMAT_JSON) {
		show_json(&sink.text, comparison);
	} else {
		document = document_new(&sink, &(struct document_options){ .format = format,
									   .name = "Comparison" });
		show_document(document, comparison);
	}
	error = sink_flush(&sink, diag);
	return error ? error : output_file_finish(file, diag);
}

/* Gives the exit status, or -errno. */
static int compare(struct compare_options *options, char **operands, struct pmustat_diag *diag)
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
	int error = open_output(options, operands, diag);

	error = error ? error : gather(options, operands, diag);
	if (!error && comparing->side_count == 1)
		return 0;
	error = error ? error : comparison_make(arena, comparing, &comparison, diag);
	error = error ? error
		      : show(&comparison, options->shared.format, options->race.report, diag);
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
	CLEANUP(output_file_close) struct output_file report = { 0 };
	struct compare_options options = {
		.shared.arena = arena,
		.what.arena = arena,
		.race = { .what = &options.what,
			  .platform = &options.shared.platform,
			  .report = &report,
			  .warmups = UINT64_MAX },
		.comparing.if_inconclusive = GATE_INCONCLUSIVE,
		.reading.joins_runs = true,
	};
	struct pmustat_diag diag;
	int first = 0;
	int result = parse(&options, argc, argv, &first, &diag);

	if (result == OPTIONS_HELP_SHOWN)
		return 0;
	if (!result)
		result = compare(&options, argv + first, &diag);
	if (result >= 0)
		return result;
	print_failure(&diag);
	return EXIT_ERROR;
}
