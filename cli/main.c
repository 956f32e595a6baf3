#include <signal.h>
#include <stdio.h>

#include "base/suggest.h"
#include "base/text.h"
#include "commands.h"
#include "habits.h"
#include "terminal.h"

static const struct command {
	const char *name, *job;
	int (*run)(int argc, char **argv);
} commands[] = {
	/* clang-format off */
	{ "stat", "count events while a command runs, and report", command_stat },
	{ "profile", "find the functions and lines where the events or the time go", command_profile },
	{ "list", "show the events, metrics and PMUs that this machine offers", command_list },
	{ "info", "show the cores, errata and permissions, and what is in the way", command_info },
	{ "plan", "show the counter groups that stat would open, and why", command_plan },
	{ "report", "compute metrics from a recording or from perf stat's output", command_report },
	{ "compare", "tell a real change from noise, and say why it came", command_compare },
	{ "catalog", "import, list, remove and check catalogues of events", command_catalog },
	{ "help", "show this text, or a command's options", NULL },
	/* clang-format on */
};

static int print_help(void)
{
	struct buffer text = { 0 };

	buffer_puts(&text,
		    "Usage: pmustat COMMAND [OPTIONS]\n\n"
		    "Counts CPU performance events, and turns them into metrics that you can "
		    "trust.\n\nCommands:\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		put_command_help(&text, commands[i].name, commands[i].job);
	buffer_puts(&text, "\nExamples:\n"
			   "  pmustat stat -- gzip -k big.log\n"
			   "  pmustat profile -- ./solver\n"
			   "  pmustat compare --run ./old ./new\n"
			   "\n'pmustat COMMAND --help' lists a command's options.\n");
	return print_output(&text);
}

static int print_version(void)
{
	struct buffer text = { 0 };

	buffer_puts(&text, "pmustat " PMUSTAT_VERSION "\n");
	return print_output(&text);
}

static int run_command(int argc, char **argv)
{
	struct suggestions near = { .typed = argv[0] };
	struct pmustat_diag diag;
	struct arena *arena;
	const char *remedy;

	ON_OUT_OF_MEMORY(NULL) {
		fputs("pmustat: out of memory\n", stderr);
		return name_in_list(argv[0], "stat;profile", ';') ? 125 : EXIT_ERROR;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].run && text_equal(commands[i].name, argv[0]))
			return commands[i].run(argc, argv);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		suggest_offer(&near, commands[i].name);
	diag_set(&diag, NULL, "'%.64s' is not a command", argv[0]);
	arena = arena_new();
	remedy = remedy_for_command(arena, argv[0]);
	if (remedy)
		diag_remedy(&diag, "%s", remedy);
	else
		suggest_remedy(&near, "'pmustat --help' lists the commands", &diag);
	arena_free(arena);
	print_failure(&diag);
	return EXIT_ERROR;
}

static void do_nothing(int number)
{
	(void)number;
}

/* A write past the limit then fails. Unlike SIG_IGN, a handler is not passed on to a workload. */
static void survive_file_size_limit(void)
{
	if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
		signal(SIGXFSZ, SIG_IGN);
}

int main(int argc, char **argv)
{
	char help_option[] = "--help";

	survive_file_size_limit();
	if (argc < 2) {
		print_help();
		return EXIT_ERROR;
	}
	if (text_equal(argv[1], "--version") || text_equal(argv[1], "version"))
		return print_version();
	if (text_equal(argv[1], "help") && argc > 2 && !text_equal(argv[2], "help"))
		return run_command(2, (char *[]){ argv[2], help_option, NULL });
	if (text_equal(argv[1], "--help") || text_equal(argv[1], "-h") ||
	    text_equal(argv[1], "help"))
		return print_help();
	return run_command(argc - 1, argv + 1);
}
