#include "shared_options.h"

#include "base/text.h"

const char *const format_names[] = {
	[FORMAT_TEXT] = "text",	    [FORMAT_JSON] = "json",	    [FORMAT_JSONL] = "jsonl",
	[FORMAT_CSV] = "csv",	    [FORMAT_MARKDOWN] = "markdown", [FORMAT_HTML] = "html",
	[FORMAT_FOLDED] = "folded", [FORMAT_PPROF] = "pprof",	    NULL,
};

static int add_literal(const struct option_use *use, struct pmustat_diag *diag)
{
	const char *name = use->value + (*use->value == '#'), *equals = strchr(name, '=');
	struct literal literal;

	if (!equals || equals == name || !text_to_double(equals + 1, &literal.value))
		return option_refuse(use, "write a name and a number, as in --literal smt_on=1",
				     diag);
	literal.name = arena_strndup(use->arena, name, (size_t)(equals - name));
	vector_push(use->arena, (literal_list *)use->field, literal);
	return 0;
}

struct option_set shared_option_set(struct shared_options *options)
{
	static const struct option_spec specs[] = {
		OPTION(0, "machine", "NAME",
		       "work offline for that CPU; 'pmustat list machines' has them",
		       SETS(struct platform_options, machine)),
		OPTION(0, "sysroot", "DIR", "read the machine from a captured /proc and /sys",
		       SETS(struct platform_options, sysroot)),
		OPTION(0, "catalog", "NAME|PATH", "search this catalogue first",
		       SETS(struct platform_options, catalogs)),
		OPTION(0, "literal", "NAME=VALUE", "set a formula's #NAME",
		       PARSES(add_literal, struct platform_options, literals)),
		{ 0 },
	};

	return OPTION_SET("Machine and catalogue", specs, &options->platform);
}

struct option_set text_or_json_option_set(struct shared_options *options)
{
	static const struct option_spec specs[] = {
		FORMAT_OPTION(struct shared_options, format, "text|json"),
		{ 0 },
	};

	return OPTION_SET("Options", specs, options);
}

static int set_decimal_mark(const struct option_use *use, struct pmustat_diag *diag)
{
	if (!name_in_list(use->value, ".;point;dot;,;comma", ';'))
		return option_refuse(use, "give . or ,", diag);
	*(char *)use->field = name_in_list(use->value, ",;comma", ';') ? ',' : '.';
	return 0;
}

struct option_set reader_option_set(struct reader_options *options)
{
	static const struct option_spec specs[] = {
		OPTION(0, "decimal-mark", "MARK", "'.' or ',': how to read a number such as 1,234",
		       PARSES(set_decimal_mark, struct reader_options, decimal_mark)),
		OPTION('a', "all-cpus", NULL,
		       "perf counted machine-wide, which -x, -j and -I do not say",
		       SETS(struct reader_options, machine_wide)),
		OPTION(0, "no-scale", NULL,
		       "perf ran with --no-scale, which its output does not say",
		       SETS(struct reader_options, no_scale)),
		{ 0 },
	};

	return OPTION_SET("For perf's saved output", specs, options);
}
