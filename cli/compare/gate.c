#include "compare/gate.h"

#include <math.h>

#include "base/notes.h"
#include "base/suggest.h"
#include "base/text.h"

static int malformed(const char *text, const char *place, const char *cause,
		     struct pmustat_diag *diag)
{
	diag_set(diag, "write a name, > or <, and a change: 'task-clock > +5%', 'ipc < -0.1'",
		 "--fail-if %s", cause);
	diag_point(diag, text, (size_t)(place - text));
	return -EINVAL;
}

int gate_parse(struct arena *arena, const char *text, struct gate *out, struct pmustat_diag *diag)
{
	const char *sign = text + strcspn(text, "<>"), *number, *end;
	char *name = arena_strndup(arena, text, (size_t)(sign - text));
	struct gate gate = { text, .above = *sign == '>' };

	gate.name = text_trim(name);
	if (!*gate.name || !*sign)
		return malformed(text, sign, *gate.name ? "lacks > or <" : "lacks a name", diag);
	number = sign + 1 + (sign[1] == '=');
	number += strspn(number, " \t");
	gate.limit = text_scan_double(number, &end);
	if (end == number || !isfinite(gate.limit))
		return malformed(text, number, "lacks a number", diag);
	end += strspn(end, " \t");
	gate.in_percent = *end == '%';
	end += gate.in_percent;
	if (end[strspn(end, " \t")])
		return malformed(text, end, "has text after its number", diag);
	*out = gate;
	return 0;
}

static bool is_named(const struct quantity *quantity, const char *name)
{
	static const char *const time_names[][2] = {
		{ "elapsed", "duration_time;time" },
		{ "user", "user_time" },
		{ "sys", "system_time" },
	};
	size_t length = strlen(name);

	if (quantity->scope_kind != SCOPE_TOTAL)
		return false;
	for (size_t i = 0; quantity->kind == QUANTITY_TIME && i < ARRAY_SIZE(time_names); i++)
		if (text_equal(quantity->name, time_names[i][0]) &&
		    name_in_list(name, time_names[i][1], ';'))
			return true;
	/* A fall back to user-only counting adds the modifier. */
	return name_starts_with(quantity->name, name) &&
	       (!quantity->name[length] || text_equal(quantity->name + length, ":u"));
}

int gate_check_name(const struct gate *gate, const struct side *side, struct pmustat_diag *diag)
{
	struct suggestions near = { .typed = gate->name };

	vector_for_each(quantity, &side->quantities) {
		if (is_named(quantity, gate->name))
			return 0;
		suggest_offer(&near, quantity->name);
	}
	diag_set(diag, NULL, "--fail-if names '%.100s', but %s has no such value", gate->name,
		 side->label);
	suggest_remedy(&near, "name a time, an event or a metric that was counted", diag);
	return -ENOENT;
}

static const struct change *find_change(const struct contrast *contrast, const char *name)
{
	const struct change *found = NULL;

	vector_for_each(change, &contrast->changes)
		if ((is_named(change->quantity, name) ||
		     is_named(side_match(contrast->side, change->quantity), name)) &&
		    (!found || name_equal(change->quantity->name, name)))
			found = change;
	return found;
}

static void judge(struct arena *arena, const struct gate *gate, const struct side *side,
		  const struct change *change, struct comparison *comparison, string_list *failures)
{
	const struct difference *difference = &change->difference;
	double amount = gate->in_percent ? difference->pct : difference->change;

	if (isnan(amount)) /* any change from 0 is past every percentage */
		amount = copysign(INFINITY, difference->change);
	if (change->significance == SIGNIFICANCE_UNTESTED) {
		notes_add(arena, &comparison->warnings, "%s: --fail-if '%s' cannot be tested",
			  side->label, gate->text);
		return;
	}
	if (change->significance == SIGNIFICANCE_WITHIN_NOISE ||
	    !(gate->above ? amount > gate->limit : amount < gate->limit))
		return;
	notes_add(arena, failures, "%s: %s changed by %+.4g%s, beyond noise (--fail-if '%s')",
		  side->label, change->quantity->name, amount, gate->in_percent ? "%" : "",
		  gate->text);
}

int gate_apply(struct arena *arena, const struct gate *gate, struct comparison *comparison,
	       string_list *failures, struct pmustat_diag *diag)
{
	int error = 0;

	for (size_t i = 0; !error && i < comparison->contrasts.count; i++) {
		const struct contrast *contrast = &comparison->contrasts.items[i];
		const struct change *change = find_change(contrast, gate->name);

		if (!change && gate_check_name(gate, comparison->baseline, diag))
			return -ENOENT;
		if (!change)
			return diag_fail(diag, -ENOENT, "count it on every side",
					 "--fail-if names '%.100s', but %s has no such value",
					 gate->name, contrast->side->label);
		judge(arena, gate, contrast->side, change, comparison, failures);
	}
	return error;
}
