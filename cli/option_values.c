/* The parsers of the usual kinds of option value. */
#include <inttypes.h>
#include <math.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"
#include "options.h"

int option_refuse(const struct option_use *use, const char *remedy, struct pmustat_diag *diag)
{
	return diag_fail(diag, -EINVAL, remedy, "%s cannot be '%.64s'", use->name, use->value);
}

int option_true(const struct option_use *use, struct pmustat_diag *diag)
{
	(void)diag;
	*(bool *)use->field = true;
	return 0;
}

int option_false(const struct option_use *use, struct pmustat_diag *diag)
{
	(void)diag;
	*(bool *)use->field = false;
	return 0;
}

int option_text(const struct option_use *use, struct pmustat_diag *diag)
{
	(void)diag;
	*(const char **)use->field = use->value;
	return 0;
}

int option_append(const struct option_use *use, struct pmustat_diag *diag)
{
	(void)diag;
	vector_push(use->arena, (string_list *)use->field, use->value);
	return 0;
}

static int parse_number(const struct option_use *use, uint64_t *number, struct pmustat_diag *diag)
{
	const struct option_spec *spec = use->spec;

	if (text_to_u64(use->value, number) && *number >= spec->least && *number <= spec->most)
		return 0;
	return option_refuse(use,
			     arena_printf(use->arena,
					  "give a whole number from %" PRIu64 " to %" PRIu64,
					  spec->least, spec->most),
			     diag);
}

int option_u64(const struct option_use *use, struct pmustat_diag *diag)
{
	return parse_number(use, use->field, diag);
}

int option_unsigned(const struct option_use *use, struct pmustat_diag *diag)
{
	uint64_t number = 0;
	int error = parse_number(use, &number, diag);

	*(unsigned *)use->field = (unsigned)number;
	return error;
}

/* NaN for what is no unit of time. */
static double unit_ns(const char *unit)
{
	static const struct {
		const char *names;
		double ns;
	} units[] = {
		{ .names = "ms;msec", .ns = 1e6 },
		{ .names = "s;sec", .ns = 1e9 },
		{ .names = "m;min", .ns = 60e9 },
		{ .names = "h", .ns = 3600e9 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (name_in_list(unit, units[i].names, ';'))
			return units[i].ns;
	return NAN;
}

static int parse_duration(const struct option_use *use, const char *default_unit,
			  const char *remedy, struct pmustat_diag *diag)
{
	const char *unit;
	double number = text_scan_double(use->value, &unit);
	double ns = number * unit_ns(*unit ? unit : default_unit) + 0.5;

	if (unit == use->value || number < 0 || (number > 0 && ns < (double)NS_PER_MS) ||
	    !(ns >= (double)use->spec->least && ns <= (double)use->spec->most + 0.5))
		return option_refuse(use, remedy, diag);
	*(uint64_t *)use->field = (uint64_t)ns;
	return 0;
}

int option_milliseconds(const struct option_use *use, struct pmustat_diag *diag)
{
	const char *remedy = "give whole milliseconds, or a number and its unit: 500, 0.5s, 2m";
	const char *unit;
	double number = text_scan_double(use->value, &unit);

	/* "-I 1.5" is a slip for seconds. */
	if (!*unit && number != floor(number))
		return option_refuse(use, remedy, diag);
	return parse_duration(use, "ms", remedy, diag);
}

int option_seconds(const struct option_use *use, struct pmustat_diag *diag)
{
	return parse_duration(use, "s", "give seconds, or a number and its unit: 30, 500ms, 2m",
			      diag);
}

int option_choice(const struct option_use *use, struct pmustat_diag *diag)
{
	const char *argument = use->spec->argument + (use->spec->argument[0] == '[');
	const char *choices = arena_strndup(use->arena, argument, strcspn(argument, "]"));
	const char *word =
		use->value ? use->value : arena_strndup(use->arena, choices, strcspn(choices, "|"));
	CLEANUP(buffer_release) struct buffer remedy = { 0 };

	for (int i = 0; use->spec->names[i]; i++) {
		if (name_equal(use->spec->names[i], word) && name_in_list(word, choices, '|')) {
			*(int *)use->field = i;
			return 0;
		}
	}
	buffer_puts(&remedy, "use ");
	for (const char *letter = choices; *letter; letter++) {
		if (*letter == '|')
			buffer_puts(&remedy, strchr(letter + 1, '|') ? ", " : " or ");
		else
			buffer_putc(&remedy, *letter);
	}
	return option_refuse(use, buffer_text(&remedy), diag);
}
