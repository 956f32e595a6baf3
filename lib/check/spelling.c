/* Names that nobody could ask for, and misspelt units. The compiler finds misspelt keys. */
#include "base/suggest.h"
#include "check/subject.h"

static void check_name(struct check *check, const char *file, const char *name, const char *signs)
{
	const char *sign = strpbrk(name, signs);

	if (sign)
		check_flag(check, "bad-name", file, name, "use letters, digits, _ and .",
			   "the name holds '%c', which lists and formulas take for its end", *sign);
}

/* One slip away from a word that units often hold, and not just its singular. */
static const char *intended_word(const char *word)
{
	static const char *const usual[] = { "accesses",   "branches", "cycles", "instructions",
					     "operations", "percent",  "second", "transaction",
					     "references", "requests" };
	struct suggestions near = { .typed = word };

	for (size_t i = 0; i < ARRAY_SIZE(usual); i++) {
		if (name_starts_with(usual[i], word) || name_starts_with(word, usual[i]))
			return NULL;
		suggest_offer(&near, usual[i]);
	}
	return near.distances[0] == 1 ? near.names[0] : NULL;
}

static void check_unit(struct check *check, const struct catalog_metric *metric)
{
	const char *unit;
	char *rest;

	catalog_scale(metric->scale_unit, &unit);
	rest = arena_strdup(check->arena, unit);
	for (const char *word; (word = strsep(&rest, " _/"));)
		if (intended_word(word))
			check_flag(check, "misspelt-unit", metric->file, metric->name,
				   arena_printf(check->arena, "write %s", intended_word(word)),
				   "ScaleUnit has '%s'", word);
}

void check_spelling(struct check *check, const struct catalog_model *model)
{
	struct catalog_metric metric;
	struct catalog_event event;

	for (size_t i = 0; catalog_event_at(model, i, &event); i++)
		check_name(check, event.file, event.name, " \t,;{}/");
	for (size_t i = 0; catalog_metric_at(model, i, &metric); i++) {
		check_name(check, metric.file, metric.name, " \t,;");
		check_unit(check, &metric);
	}
}
