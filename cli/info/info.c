/* pmustat info: what this machine is, and whether it can count. */
#include "info/info.h"

#include "commands.h"
#include "machine/capture.h"
#include "shared_options.h"
#include "terminal.h"

struct info_options {
	struct shared_options shared;
	const char *capture;
	bool self_test;
};

static const struct option_spec specs[] = {
	OPTION(0, "capture", "DIR",
	       "save what --sysroot reads, with nothing that identifies the host",
	       SETS(struct info_options, capture)),
	OPTION(0, "self-test", NULL, "check the counters against programs of known behaviour",
	       SETS(struct info_options, self_test)),
	{ 0 },
};

static int parse(int argc, char **argv, struct info_options *options, struct pmustat_diag *diag)
{
	const struct platform_options *platform = &options->shared.platform;
	const struct option_set sets[] = { OPTION_SET("Options", specs, options),
					   text_or_json_option_set(&options->shared),
					   shared_option_set(&options->shared) };
	const struct command_line line = {
		.arena = options->shared.arena,
		.usage = "pmustat info [OPTIONS]",
		.summary = "Shows the cores, counters, errata and permissions, and how to fix what "
			   "is in the way.",
		.examples = "pmustat info\n"
			    "pmustat info --self-test\n"
			    "pmustat info --capture my-board\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
	};
	int next, error = options_parse(&line, argc, argv, &next, diag);

	if (error)
		return error;
	if (next < argc)
		return diag_fail(diag, -EINVAL, "to ask about another CPU, give --machine NAME",
				 "info takes no operand, but was given '%.64s'", argv[next]);
	if (options->self_test && options->capture)
		return diag_fail(diag, -EINVAL, "run one after the other",
				 "--self-test and --capture do not go together");
	if (options->self_test && (platform->machine || platform->sysroot))
		return diag_fail(diag, -EINVAL, "leave out --machine and --sysroot",
				 "--self-test can test only the machine that it runs on");
	return 0;
}

static int capture(struct platform *platform, const char *folder, struct fields *fields,
		   struct pmustat_diag *diag)
{
	int error = machine_capture(platform_machine(platform), folder, diag);

	if (fields->document)
		document_add_section(fields->document, "Captured this machine, for --sysroot");
	field_text(fields, "folder", folder);
	return error;
}

/* Gives -errno, or the number of findings. */
static int run(const struct info_options *options, struct pmustat_diag *diag)
{
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	struct arena *arena = options->shared.arena;
	CLEANUP(fields_release) struct fields fields = { 0 };
	int error, result = platform_open(arena, &options->shared.platform, &platform, diag);

	if (result)
		return result;
	fields_begin(&fields, arena, options->shared.format);
	if (options->capture)
		result = capture(platform, options->capture, &fields, diag);
	else if (options->self_test)
		result = info_self_test(arena, platform, &linux_kernel, &fields, diag);
	else
		result = info_describe(platform, &fields, diag);
	error = result < 0 ? result : fields_end(&fields, diag);
	return error ? error : result;
}

int command_info(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct info_options options = { .shared.arena = arena };
	struct pmustat_diag diag;
	int result = parse(argc, argv, &options, &diag);

	if (result == OPTIONS_HELP_SHOWN)
		return 0;
	if (!result)
		result = run(&options, &diag);
	if (result < 0) {
		print_failure(&diag);
		return EXIT_ERROR;
	}
	return result ? EXIT_FINDING : 0;
}
