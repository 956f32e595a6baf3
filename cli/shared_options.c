#include "base/text.h"
#include "options.h"

enum {
	MACHINE = OPTION_LONG_ONLY,
	SYSROOT,
	CATALOG,
	LITERAL,
	FORMAT
};

static const struct option_spec specs[] = {
	{ MACHINE, "machine", "NAME",
	  "work offline for that CPU; 'pmustat list machines' has them" },
	{ SYSROOT, "sysroot", "DIR", "read the machine from a captured /proc and /sys" },
	{ CATALOG, "catalog", "NAME|PATH", "search this catalogue first" },
	{ LITERAL, "literal", "NAME=VALUE", "set a formula's #NAME" },
	{ FORMAT, "format", "FORMAT", "text, json, jsonl, csv, markdown or html" },
	{ 0 },
};

static const char *const format_names[] = {
	[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json",		[FORMAT_JSONL] = "jsonl",
	[FORMAT_CSV] = "csv",	[FORMAT_MARKDOWN] = "markdown", [FORMAT_HTML] = "html",
};

static int refuse_format(const char *name, unsigned allowed, struct pmustat_diag *diag)
{
	CLEANUP(buffer_release) struct buffer list = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(format_names); i++)
		if (allowed & 1U << i)
			buffer_printf(&list, "%s%s", list.length ? ", " : "", format_names[i]);
	diag_set(diag, NULL, "--format cannot be '%.64s' here", name);
	diag_remedy(diag, "use one of %s", buffer_text(&list));
	return -EINVAL;
}

int require_format(enum format format, unsigned allowed, struct pmustat_diag *diag)
{
	return allowed & 1U << format ? 0 : refuse_format(format_names[format], allowed, diag);
}

static int take_format(struct shared_options *options, const char *name, struct pmustat_diag *diag)
{
	for (size_t i = 0; i < ARRAY_SIZE(format_names); i++) {
		if (name_equal(name, format_names[i])) {
			options->format = (enum format)i;
			return 0;
		}
	}
	return refuse_format(name, ~0U, diag);
}

static int take_literal(struct shared_options *options, const char *text, struct pmustat_diag *diag)
{
	const char *name = text + (*text == '#'), *equals = strchr(name, '=');
	struct literal literal;

	if (!equals || equals == name || !text_to_double(equals + 1, &literal.value))
		return diag_fail(diag, -EINVAL,
				 "write a name and a number, as in --literal smt_on=1",
				 "--literal cannot be '%.64s'", text);
	literal.name = arena_strndup(options->arena, name, (size_t)(equals - name));
	vector_push(options->arena, &options->platform.literals, literal);
	return 0;
}

static int take(void *context, int id, const char *value, struct pmustat_diag *diag)
{
	struct shared_options *options = context;

	switch (id) {
	case MACHINE:
		options->platform.machine = value;
		return 0;
	case SYSROOT:
		options->platform.sysroot = value;
		return 0;
	case CATALOG:
		vector_push(options->arena, &options->platform.catalogs, value);
		return 0;
	case LITERAL:
		return take_literal(options, value, diag);
	default:
		return take_format(options, value, diag);
	}
}

struct option_set shared_option_set(struct shared_options *options)
{
	return (struct option_set){ "Machine, catalogue and format", specs, take, options };
}
