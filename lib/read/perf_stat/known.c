#include "read/perf_stat/known.h"

#include <stdio.h>

#include "base/text.h"
#include "events/generic.h"
#include "metrics/resolve.h"

static void copy_part(char *part, const char *start, const char *end)
{
	snprintf(part, NAME_LIMIT + 1, "%.*s", (int)(end - start), start);
}

static bool are_modifiers(const char *text)
{
	return *text && !text[strspn(text, "ukhIGHpPSDWebRX")];
}

void name_split(const char *name, struct name_parts *parts)
{
	const char *end = name + strlen(name), *bracket = strrchr(name, '[');
	char slash = strchr(name, '/') ? '/' : '@'; /* the second is how formulas write it */
	const char *open = strchr(name, slash), *close = strrchr(name, slash);
	char *colon;

	parts->pmu[0] = parts->modifiers[0] = '\0';
	parts->pmu_in_brackets = bracket && bracket > name + 1 && bracket[-1] == ' ' &&
				 end[-1] == ']' && (!close || close < bracket);
	if (parts->pmu_in_brackets) {
		copy_part(parts->pmu, bracket + 1, end - 1);
		for (end = bracket; end > name && end[-1] == ' ';)
			end--;
	}
	if (open && open > name && close > open + 1 && !memchr(name, ':', (size_t)(open - name))) {
		if (!parts->pmu_in_brackets)
			copy_part(parts->pmu, name, open);
		copy_part(parts->modifiers, close + 1 + (close[1] == ':'), end);
		name = open + 1;
		end = close;
	}
	copy_part(parts->base, name, end);
	parts->has_terms = strpbrk(parts->base, "=,");
	colon = strrchr(parts->base, ':');
	if (colon && !parts->modifiers[0] && are_modifiers(colon + 1)) {
		copy_part(parts->modifiers, colon + 1, colon + strlen(colon));
		*colon = '\0';
	}
}

bool name_is_generic(const char *base)
{
	struct generic_event event;

	for (size_t i = 0; generic_event_at(i, &event); i++)
		if (name_equal(base, event.name) || name_equal(base, event.alias) ||
		    name_in_list(base, event.alias, ';'))
			return true;
	return false;
}

/* The kernel's drivers name their core PMUs by these patterns. */
bool name_is_core_pmu(const char *pmu)
{
	return name_equal(pmu, "cpu") || name_starts_with(pmu, "cpu_") ||
	       name_starts_with(pmu, "armv") ||
	       (name_starts_with(pmu, "apple_") && text_ends_with(pmu, "_pmu"));
}

bool name_is_core_type_pmu(const char *pmu)
{
	return name_is_core_pmu(pmu) &&
	       (!name_starts_with(pmu, "armv") || strstr(pmu, "_cortex_")) &&
	       !name_equal(pmu, "cpu");
}

static bool is_raw_code(const char *base)
{
	size_t digits = base[0] == 'r' ? strspn(base + 1, "0123456789abcdefABCDEF") : 0;

	return digits && !base[1 + digits] && strpbrk(base, "0123456789");
}

bool name_is_event(const struct catalog *catalog, const char *name)
{
	struct catalog_model model;
	struct catalog_event event;
	struct name_parts parts;

	name_split(name, &parts);
	if (name_is_core_pmu(parts.pmu) || name_is_generic(parts.base) || is_raw_code(parts.base) ||
	    text_starts_with(parts.base, "raw 0x") || text_ends_with(parts.base, "-clock-msecs"))
		return true;
	if (parts.pmu[0] && !parts.pmu_in_brackets)
		return !strchr(parts.base, '/') && !strchr(parts.pmu, '.') &&
		       (!parts.modifiers[0] || are_modifiers(parts.modifiers));
	for (size_t i = 0; catalog_model_at(catalog, i, &model); i++)
		if (catalog_find_event(&model, parts.base, 0, &event))
			return true;
	return false;
}
