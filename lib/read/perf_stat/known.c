#include "read/perf_stat/known.h"

#include "base/text.h"
#include "events/generic.h"

static bool are_modifiers(const char *text)
{
	return *text && !text[strspn(text, "ukhIGHpPSDWebRX")];
}

struct name_parts name_split(char *name)
{
	char *end = name + strlen(name), *bracket = strrchr(name, '['), *colon;
	char slash = strchr(name, '/') ? '/' : '@'; /* the second is how formulas write it */
	char *open = strchr(name, slash), *close = strrchr(name, slash);
	struct name_parts parts = { .modifiers = "" };

	if (bracket && bracket > name + 1 && bracket[-1] == ' ' && bracket + 2 < end &&
	    end[-1] == ']' && (!close || close < bracket)) {
		parts.pmu_in_brackets = true;
		parts.pmu = bracket + 1;
		end[-1] = '\0';
		while (bracket > name && bracket[-1] == ' ')
			*--bracket = '\0';
	}
	if (open && open > name && close > open + 1 && !memchr(name, ':', (size_t)(open - name))) {
		parts.pmu = parts.pmu ? parts.pmu : name;
		parts.modifiers = close + 1 + (close[1] == ':');
		*open = *close = '\0';
		name = open + 1;
	}
	parts.base = name;
	parts.has_terms = strpbrk(name, "=,");
	colon = strrchr(name, ':');
	if (colon && !*parts.modifiers && are_modifiers(colon + 1)) {
		parts.modifiers = colon + 1;
		*colon = '\0';
	}
	return parts;
}

bool name_is_generic(const char *base)
{
	struct generic_event event;

	for (size_t i = 0; generic_event_at(i, &event); i++)
		if (name_equal(base, event.name) || name_in_list(base, event.alias, ';'))
			return true;
	return false;
}

/* The kernel's drivers name their core PMUs by these patterns. */
bool name_is_core_pmu(const char *pmu)
{
	return pmu && (name_equal(pmu, "cpu") || name_starts_with(pmu, "cpu_") ||
		       name_starts_with(pmu, "armv") ||
		       (name_starts_with(pmu, "apple_") && text_ends_with(pmu, "_pmu")));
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

bool name_is_event(const struct catalog *catalog, const struct name_parts *name)
{
	struct catalog_model model;
	struct catalog_event event;

	if (name_is_core_pmu(name->pmu) || name_is_generic(name->base) || is_raw_code(name->base) ||
	    text_starts_with(name->base, "raw 0x") || text_ends_with(name->base, "-clock-msecs"))
		return true;
	if (name->pmu && !name->pmu_in_brackets)
		return !strchr(name->base, '/') && !strchr(name->pmu, '.') &&
		       (!*name->modifiers || are_modifiers(name->modifiers));
	for (size_t i = 0; catalog_model_at(catalog, i, &model); i++)
		if (catalog_find_event(&model, name->base, 0, &event))
			return true;
	return false;
}

bool is_known_event(struct known_events *known, struct slice name)
{
	char copy[NAME_LIMIT + 1];
	struct judged_name *judged, unkept;
	struct name_parts parts;

	if (name.length > NAME_LIMIT)
		return false;
	*(char *)mempcpy(copy, name.text, name.length) = '\0';
	judged = &known->judged[name_hash(copy) % ARRAY_SIZE(known->judged)];
	if (text_equal(judged->name, copy))
		return judged->is_event;
	if (name.length < sizeof(judged->name))
		memcpy(judged->name, copy, name.length + 1);
	else
		judged = &unkept;
	parts = name_split(copy);
	return judged->is_event = name_is_event(known->catalog, &parts);
}
