#include "options.h"

#include <getopt.h>

#include "base/suggest.h"
#include "base/text.h"
#include "terminal.h"

enum {
	FIRST_LONG_CODE = 256,
	HELP_COLUMN = 28,
	HELP_WIDTH = 80,
};

/* A row that the command takes. */
struct offered_option {
	const struct option_spec *spec;
	const struct option_set *set;
	const char *given_as; /* NULL until it is given */
};
typedef VECTOR(struct offered_option) offered_list;

static struct offered_option *find_name(const offered_list *offered, const char *name)
{
	vector_for_each(option, offered)
		if (text_equal(option->spec->name, name))
			return option;
	return NULL;
}

/* By what getopt_long gives. */
static struct offered_option *find_code(const offered_list *offered, int code)
{
	if (code >= FIRST_LONG_CODE)
		return &offered->items[code - FIRST_LONG_CODE];
	vector_for_each(option, offered)
		if (code && option->spec->letter == code)
			return option;
	return NULL;
}

static offered_list list_offered(const struct command_line *line)
{
	offered_list offered = { 0 };

	for (const struct option_set *set = line->sets; set < line->sets + line->set_count; set++)
		for (const struct option_spec *spec = set->specs; spec->name; spec++)
			if ((!set->only || name_in_list(spec->name, set->only, ';')) &&
			    !find_name(&offered, spec->name))
				vector_push(line->arena, &offered,
					    (struct offered_option){ .spec = spec, .set = set });
	return offered;
}

static bool is_shown(const struct offered_option *option)
{
	return option->set->title && option->spec->help;
}

static int argument_rule(const struct option_spec *spec)
{
	if (!spec->argument)
		return no_argument;
	return spec->argument[0] == '[' ? optional_argument : required_argument;
}

static const char *name_as_typed(struct arena *arena, const struct option_spec *spec, int code)
{
	return code < FIRST_LONG_CODE || !spec ? arena_printf(arena, "-%c", code)
					       : arena_printf(arena, "--%s", spec->name);
}

static void put_option_help(struct buffer *text, const struct option_spec *spec)
{
	size_t start = text->length, column;

	if (spec->letter)
		buffer_printf(text, "  -%c, --%s", spec->letter, spec->name);
	else
		buffer_printf(text, "      --%s", spec->name);
	if (argument_rule(spec) == optional_argument)
		buffer_printf(text, "[=%s", spec->argument + 1);
	else if (spec->argument)
		buffer_printf(text, " %s", spec->argument);
	column = text->length - start;
	if (column + 2 > HELP_COLUMN) {
		buffer_putc(text, '\n');
		column = 0;
	}
	buffer_repeat(text, ' ', HELP_COLUMN - column);
	put_wrapped(text, spec->help, HELP_COLUMN, HELP_COLUMN, HELP_WIDTH);
	buffer_putc(text, '\n');
}

static int print_help(const struct command_line *line, const offered_list *offered,
		      struct pmustat_diag *diag)
{
	struct buffer text = { 0 };
	const char *title = NULL;

	buffer_printf(&text, "Usage: %s\n\n", line->usage);
	put_wrapped(&text, line->summary, 0, 0, HELP_WIDTH);
	buffer_putc(&text, '\n');
	vector_for_each(option, offered) {
		if (!is_shown(option))
			continue;
		if (!text_equal(title, option->set->title))
			buffer_printf(&text, "\n%s:\n", option->set->title);
		title = option->set->title;
		put_option_help(&text, option->spec);
	}
	buffer_puts(&text, "\nExamples:\n");
	for (const char *example = line->examples; *example; example = strchr(example, '\n') + 1)
		buffer_printf(&text, "  %.*s\n", (int)strcspn(example, "\n"), example);
	return print_output(&text) ? diag_fail(diag, -EIO, NULL, "the help was not shown")
				   : OPTIONS_HELP_SHOWN;
}

static int refuse_missing_value(const char *name, const struct option_spec *spec,
				struct pmustat_diag *diag)
{
	diag_set(diag, NULL, "%s needs a value", name);
	diag_remedy(diag, "write %s %s", name, spec->argument);
	return -EINVAL;
}

/* `typed` is "-z" or "--csv". */
static int refuse_unknown(const struct command_line *line, const offered_list *offered,
			  const char *typed, struct pmustat_diag *diag)
{
	struct suggestions near = { .typed = typed };
	const char *name = typed + strspn(typed, "-");
	size_t longer_names = 0;

	for (const struct foreign_option *known = line->foreign; known && known->names; known++)
		if (typed[1] == '-' ? name_in_list(typed, known->names, ';')
				    : text_starts_with(known->names, typed))
			return diag_fail(diag, -EINVAL, known->remedy,
					 "%s is an option of %s, and is not supported here", typed,
					 known->owner);
	vector_for_each(option, offered) {
		const struct option_spec *spec = option->spec;

		if (spec->parse == option_choice && name_in_list(name, spec->argument, '|'))
			return diag_fail(
				diag, -EINVAL,
				arena_printf(line->arena, "write --%s %s", spec->name, name),
				"unknown option %s", typed);
		if (typed[1] != '-')
			continue;
		longer_names += text_starts_with(spec->name, name);
		if (is_shown(option))
			suggest_offer(&near, arena_printf(line->arena, "--%s", spec->name));
	}
	diag_set(diag, NULL, "%s option %.64s", longer_names > 1 ? "ambiguous" : "unknown", typed);
	suggest_remedy(&near, "--help lists the options", diag);
	return -EINVAL;
}

/* After getopt_long has rejected `word`. */
static int refuse_word(const struct command_line *line, const offered_list *offered,
		       const char *word, struct pmustat_diag *diag)
{
	const struct offered_option *option = find_code(offered, optopt);
	const char *name = optopt ? name_as_typed(line->arena, option ? option->spec : NULL, optopt)
				  : arena_strndup(line->arena, word, strcspn(word, "="));

	if (!option)
		return refuse_unknown(line, offered, name, diag);
	if (option->spec->argument)
		return refuse_missing_value(name, option->spec, diag);
	return diag_fail(diag, -EINVAL, "leave the value out", "%s takes no value", name);
}

static int use_option(const struct command_line *line, struct offered_option *option, int code,
		      struct pmustat_diag *diag)
{
	const struct option_spec *spec = option->spec;
	struct option_use use = {
		.spec = spec,
		.name = name_as_typed(line->arena, spec, code),
		.value = spec->argument ? optarg : NULL,
		.arena = line->arena,
	};

	option->given_as = use.name;
	/* As in "--record -- ./app". */
	if (text_equal(use.value, "--"))
		return refuse_missing_value(use.name, spec, diag);
	if (!spec->parse)
		return 0;
	use.field = (char *)option->set->values + spec->offset;
	return spec->parse(&use, diag);
}

static int check_needs(const offered_list *offered, struct pmustat_diag *diag)
{
	vector_for_each(option, offered) {
		const char *needed = option->spec->needs;

		if (!option->given_as || !needed || find_name(offered, needed)->given_as)
			continue;
		diag_set(diag, NULL, "%s needs --%s", option->given_as, needed);
		diag_remedy(diag, "add --%s, or leave %s out", needed, option->given_as);
		return -EINVAL;
	}
	return 0;
}

int options_parse(const struct command_line *line, int argc, char **argv, int *first_operand,
		  struct pmustat_diag *diag)
{
	const offered_list offered = list_offered(line);
	struct option *longs = arena_array(line->arena, struct option, offered.count + 2);
	CLEANUP(buffer_release) struct buffer letters = { 0 };
	int code, error = 0;

	buffer_puts(&letters, line->stop_at_operand ? "+:h" : ":h");
	for (size_t i = 0; i < offered.count; i++) {
		const struct option_spec *spec = offered.items[i].spec;

		longs[i] = (struct option){ .name = spec->name,
					    .has_arg = argument_rule(spec),
					    .val = FIRST_LONG_CODE + (int)i };
		if (spec->letter)
			buffer_putc(&letters, spec->letter);
		if (spec->letter && argument_rule(spec) == required_argument)
			buffer_putc(&letters, ':');
	}
	longs[offered.count] = (struct option){ .name = "help", .val = 'h' };
	optind = 0;
	while (!error &&
	       (code = getopt_long(argc, argv, buffer_text(&letters), longs, NULL)) >= 0) {
		struct offered_option *option = find_code(&offered, code);

		if (code == 'h')
			return print_help(line, &offered, diag);
		error = option ? use_option(line, option, code, diag)
			       : refuse_word(line, &offered, argv[optind - 1], diag);
	}
	*first_operand = optind;
	return error ? error : check_needs(&offered, diag);
}
