#include "options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/suggest.h"
#include "base/text.h"
#include "terminal.h"

enum {
	OPTION_CAPACITY = 192,
	FIRST_LONG = 1024,
	HELP_COLUMN = 28
};

/* The sets of a command line, in the form that getopt_long takes. */
struct getopt_tables {
	struct option longs[OPTION_CAPACITY + 2];
	char shorts[2 * OPTION_CAPACITY + 4];
	struct {
		const struct option_set *set;
		const struct option_spec *spec;
	} owners[OPTION_CAPACITY];
	int count;
};

static int argument_rule(const struct option_spec *spec)
{
	if (!spec->argument)
		return no_argument;
	return spec->argument[0] == '[' ? optional_argument : required_argument;
}

static void build_tables(const struct command_line *line, struct getopt_tables *tables)
{
	char *letter = stpcpy(tables->shorts, line->stop_at_operand ? "+:h" : ":h");

	tables->count = 0;
	for (size_t nth = 0; nth < line->set_count; nth++) {
		const struct option_set *set = &line->sets[nth];

		for (const struct option_spec *spec = set->specs;
		     spec->name && tables->count < OPTION_CAPACITY; spec++) {
			int index = tables->count++;

			tables->owners[index].set = set;
			tables->owners[index].spec = spec;
			tables->longs[index] = (struct option){ spec->name, argument_rule(spec),
								NULL, FIRST_LONG + index };
			if (spec->id >= OPTION_LONG_ONLY)
				continue;
			*letter++ = (char)spec->id;
			if (argument_rule(spec) == required_argument)
				*letter++ = ':';
		}
	}
	*letter = '\0';
	tables->longs[tables->count] = (struct option){ "help", no_argument, NULL, 'h' };
	tables->longs[tables->count + 1] = (struct option){ 0 };
}

static int find_option(const struct getopt_tables *tables, int code)
{
	if (code >= FIRST_LONG)
		return code - FIRST_LONG;
	for (int i = 0; i < tables->count; i++)
		if (tables->owners[i].spec->id == code)
			return i;
	return NONE;
}

static void put_option_help(struct buffer *text, const struct option_spec *spec)
{
	size_t start = text->length, column;

	if (spec->id < OPTION_LONG_ONLY)
		buffer_printf(text, "  -%c, --%s", spec->id, spec->name);
	else
		buffer_printf(text, "      --%s", spec->name);
	if (spec->argument)
		buffer_printf(text, " %s", spec->argument);
	column = text->length - start;
	if (column + 2 > HELP_COLUMN) {
		buffer_putc(text, '\n');
		column = 0;
	}
	buffer_repeat(text, ' ', HELP_COLUMN - column);
	put_wrapped(text, spec->help, HELP_COLUMN, HELP_COLUMN, 80);
	buffer_putc(text, '\n');
}

static int print_help(const struct command_line *line, struct pmustat_diag *diag)
{
	struct buffer text = { 0 };

	buffer_printf(&text, "Usage: %s\n\n", line->usage);
	put_wrapped(&text, line->summary, 0, 0, 80);
	buffer_putc(&text, '\n');
	for (size_t nth = 0; nth < line->set_count; nth++) {
		const struct option_set *set = &line->sets[nth];

		if (set->title)
			buffer_printf(&text, "\n%s:\n", set->title);
		for (const struct option_spec *spec = set->specs; spec->name; spec++)
			if (spec->help)
				put_option_help(&text, spec);
	}
	buffer_printf(&text, "\nExamples:\n%s", line->examples);
	return print_output(&text) ? diag_fail(diag, -EIO, NULL, "the help was not shown")
				   : OPTIONS_HELP_SHOWN;
}

static int refuse(const struct getopt_tables *tables, int code, const char *word,
		  struct pmustat_diag *diag)
{
	static const char advice[] = "--help lists the options";
	int index = optopt ? find_option(tables, optopt) : NONE;
	char name[64];
	struct suggestions near = { .typed = name };

	if (index != NONE)
		return diag_fail(diag, -EINVAL, advice,
				 code == ':' ? "--%s needs a value" : "--%s takes no value",
				 tables->owners[index].spec->name);
	if (optopt)
		return diag_fail(diag, -EINVAL, advice, "unknown option -%c", optopt);
	snprintf(name, sizeof(name), "%s", word + strspn(word, "-"));
	name[strcspn(name, "=")] = '\0';
	for (int i = 0; i < tables->count; i++)
		if (tables->owners[i].spec->help)
			suggest_offer(&near, tables->owners[i].spec->name);
	diag_set(diag, NULL, "unknown or ambiguous option --%s", name);
	suggest_remedy(&near, advice, diag);
	return -EINVAL;
}

int options_parse(const struct command_line *line, int argc, char **argv, int *first_operand,
		  struct pmustat_diag *diag)
{
	struct getopt_tables tables;
	int code;

	build_tables(line, &tables);
	optind = 0;
	while ((code = getopt_long(argc, argv, tables.shorts, tables.longs, NULL)) != -1) {
		int index = find_option(&tables, code), error;
		const struct option_set *set;

		if (code == 'h')
			return print_help(line, diag);
		if (index == NONE)
			return refuse(&tables, code, argv[optind - 1], diag);
		set = tables.owners[index].set;
		error = set->take(set->context, tables.owners[index].spec->id, optarg, diag);
		if (error)
			return error;
	}
	*first_operand = optind;
	return 0;
}

int option_number(const char *option, const char *value, uint64_t low, uint64_t high, uint64_t *out,
		  struct pmustat_diag *diag)
{
	uint64_t number;

	if (!text_to_u64(value, &number) || number < low || number > high) {
		diag_set(diag, NULL, "%s cannot be '%.64s'", option, value);
		diag_remedy(diag, "give a whole number from %" PRIu64 " to %" PRIu64, low, high);
		return -EINVAL;
	}
	*out = number;
	return 0;
}

int option_decimal_mark(const char *value, char *out, struct pmustat_diag *diag)
{
	if (name_in_list(value, ".;point;dot", ';'))
		*out = '.';
	else if (name_in_list(value, ",;comma", ';'))
		*out = ',';
	else
		return diag_fail(diag, -EINVAL, "give . or ,", "--decimal-mark cannot be '%.64s'",
				 value);
	return 0;
}
