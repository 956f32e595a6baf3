/* Event codes that do not fit their fields, or that the core lacks or uses for something else. */
#include <inttypes.h>

#include "check/subject.h"
#include "events/syntax.h"

static const char *store_term(struct subject *subject, struct pmu *pmu, const struct term *term,
			      uint64_t config[CONFIG_WORDS], const char **rule)
{
	static const char *const words[CONFIG_WORDS] = { "config", "config1", "config2",
							 "config3" };
	const struct pmu_format *format = pmu ? pmu_find_format(pmu, term->name) : NULL;

	*rule = "bad-value";
	if (name_in_list(term->name, "period;name", ';'))
		return NULL;
	if (term->value && !term->is_number)
		return subject_text(subject, "%s=%.80s is not a number", term->name, term->value);
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (name_equal(term->name, words[word])) {
			config[word] = term->number;
			return NULL;
		}
	if (pmu && !format && term->number)
		return subject_text(subject, "the PMU has no field '%.80s'", term->name);
	if (!format || pmu_format_store(format, term->number, config))
		return NULL;
	*rule = "too-wide";
	return subject_text(subject, "%s=0x%" PRIx64 " is too wide for a field of %d bit%s",
			    term->name, term->number, __builtin_popcountll(format->mask),
			    format->mask & (format->mask - 1) ? "s" : "");
}

/* With no PMU, it finds only what is no number. */
static const char *encode_for(struct subject *subject, struct pmu *pmu, const char *terms,
			      uint64_t config[CONFIG_WORDS], const char **rule)
{
	const char *fault = NULL;
	term_list list = { 0 };

	*rule = "bad-value";
	if (syntax_parse_terms(subject->arena, terms, &list, NULL))
		return subject_text(subject, "'%.100s' is not a list of terms", terms);
	for (size_t i = 0; !fault && i < list.count; i++)
		fault = store_term(subject, pmu, &list.items[i], config, rule);
	return fault;
}

const char *encode_terms(struct subject *subject, const char *terms, uint64_t config[CONFIG_WORDS],
			 const char **rule)
{
	return encode_for(subject, subject->pmu, terms, config, rule);
}

static bool has_code(const struct coded *event, uint64_t code)
{
	struct list_reader codes = { .rest = event->entry.alternative_codes };
	uint64_t other;

	while (list_next(&codes))
		if (text_to_u64(codes.name, &other) && other == code)
			return true;
	return event->config[0] == code;
}

static bool opens_as(const struct coded *event, const uint64_t config[CONFIG_WORDS])
{
	return !memcmp(event->config + 1, config + 1, sizeof(*config) * (CONFIG_WORDS - 1)) &&
	       has_code(event, config[0]);
}

const struct coded *builtin_event_by_code(const struct subject *subject,
					  const uint64_t config[CONFIG_WORDS])
{
	const struct coded *found = NULL;

	vector_for_each(event, &subject->builtin_events)
		if (opens_as(event, config) && (!found || event->config[0] == config[0]))
			found = event;
	return found;
}

bool core_lacks_code(const struct subject *subject, uint64_t code)
{
	struct catalog_core known;

	vector_for_each(event, &subject->builtin_events)
		if (has_code(event, code))
			return false;
	return subject->is_known && catalog_core(&subject->builtin, &known) &&
	       known.complete_events;
}

/* The terms without the sampling period. */
static const char *code_of(struct subject *subject, const char *terms)
{
	const char *period = strstr(terms, ",period=");

	return period ? subject_text(subject, "%.*s%s", (int)(period - terms), terms,
				     strchrnul(period + 1, ','))
		      : terms;
}

static const struct coded *builtin_event_by_name(const struct subject *subject, const char *name)
{
	struct catalog_event entry;

	if (subject->is_known && catalog_find_event(&subject->builtin, name, 0, &entry))
		vector_for_each(event, &subject->builtin_events)
			if (text_equal(event->entry.name, entry.name))
				return event;
	return NULL;
}

static bool is_name_on_another_core(const struct subject *subject, const char *name)
{
	struct catalog_model model;
	struct catalog_event entry;

	for (size_t i = 0; catalog_model_at(subject->check->builtin, i, &model); i++)
		if (text_equal(model.arch, subject->cpu.arch) &&
		    catalog_find_event(&model, name, 0, &entry))
			return true;
	return false;
}

/* A new name for a code that the core has is only another spelling. */
static void compare_with_core(struct subject *subject, const struct coded *event)
{
	const struct catalog_event *entry = &event->entry;
	const struct coded *named = builtin_event_by_name(subject, entry->name);
	const struct coded *meant = builtin_event_by_code(subject, event->config);
	const char *code, *core = subject->label;
	struct catalog_core known;

	if (named ? opens_as(named, event->config) || (meant && opens_as(meant, named->config))
		  : !catalog_core(&subject->builtin, &known) || !known.complete_events)
		return;
	code = code_of(subject, entry->terms);
	if (named)
		flag_entry(
			subject, "wrong-code", entry,
			subject_text(subject, "give it %s", code_of(subject, named->entry.terms)),
			"on %s, %s counts %s%s", core, code, meant ? "" : "something other than ",
			meant ? meant->entry.name : named->entry.name);
	else if (!meant)
		flag_entry(subject, "wrong-code", entry,
			   subject_text(subject, "remove it for %s, or correct its code", core),
			   "%s has no event with %s", core, code);
	else if (is_name_on_another_core(subject, entry->name))
		flag_entry(subject, "wrong-code", entry,
			   subject_text(subject, "remove it for %s", core),
			   "%s has no such event: there, %s counts %s", core, code,
			   meant->entry.name);
}

/*
 * Arm's standard events have one code on every core. Those from 0x8000 came late, and took names
 * that older cores had already given to events of their own.
 */
static void compare_with_standard(struct subject *subject, const struct coded *event)
{
	const uint64_t first_late_code = 0x8000;
	uint64_t config[CONFIG_WORDS] = { 0 };
	struct catalog_event standard;
	struct catalog_model model;
	const char *rule;

	if (!text_equal(subject->cpu.arch, "arm64") ||
	    !catalog_standard_model(subject->check->builtin, subject->cpu.arch, &model) ||
	    !catalog_find_event(&model, event->entry.name, 0, &standard) ||
	    encode_terms(subject, standard.terms, config, &rule) || config[0] == event->config[0] ||
	    config[0] >= first_late_code)
		return;
	flag_entry(subject, "wrong-code", &event->entry,
		   subject_text(subject, "give it %s, or another name", standard.terms),
		   "it has %s, but the architecture gives this name %s",
		   code_of(subject, event->entry.terms), standard.terms);
}

static void check_alternatives(struct subject *subject, const struct catalog_event *entry)
{
	struct list_reader codes = { .rest = entry->alternative_codes };

	while (list_next(&codes)) {
		struct coded other = { *entry };
		const char *rule, *fault;

		other.entry.terms = subject_text(subject, "event=%s", codes.name);
		fault = encode_terms(subject, other.entry.terms, other.config, &rule);
		if (fault)
			flag_entry(subject, rule, entry, "correct the code", "AlternativeCodes: %s",
				   fault);
		else if (subject->is_known && builtin_event_by_code(subject, other.config))
			compare_with_core(subject, &other);
	}
}

void check_codes(struct subject *subject)
{
	struct coded event;
	const struct catalog_event *entry = &event.entry;

	for (size_t i = 0; subject->pmu && !subject->tentative &&
			   catalog_event_at(&subject->model, i, &event.entry);
	     i++) {
		const char *rule, *fault;

		if ((entry->pmu && !names_core_type(entry->pmu)) ||
		    !subject_owns(subject, entry->pmu))
			continue;
		memset(event.config, 0, sizeof(event.config));
		fault = encode_terms(subject, entry->terms, event.config, &rule);
		if (fault) {
			flag_entry(subject, rule, entry, "correct the code", "%s", fault);
			continue;
		}
		(subject->is_known ? compare_with_core : compare_with_standard)(subject, &event);
		check_alternatives(subject, entry);
		vector_push(subject->arena, &subject->events, event);
	}
}

static struct pmu *find_uncore_pmu(struct machine *machine, const struct catalog_event *entry)
{
	const pmu_list *pmus;

	if (machine && machine_pmus(machine, &pmus, NULL) == 0)
		vector_for_each(pmu, pmus)
			if (pmu_name_matches(entry->pmu, pmu_name(*pmu)))
				return *pmu;
	return NULL;
}

/* No uncore PMU of Linux has a wider `event` than AMD's data fabric on x86, or 32 bits elsewhere.
 */
static const char *exceeds_every_pmu(struct subject *subject, const char *terms)
{
	unsigned bits = text_equal(subject->cpu.arch, "x86") ? 15 : 32;
	term_list list = { 0 };

	syntax_parse_terms(subject->arena, terms, &list, NULL);
	vector_for_each(term, &list)
		if (name_equal(term->name, "event") && term->number >> bits)
			return subject_text(
				subject,
				"event=0x%" PRIx64
				" is too wide for any uncore PMU, which has at most %u bits",
				term->number, bits);
	return NULL;
}

void check_uncore_codes(struct subject *subject)
{
	struct check *check = subject->check;
	struct catalog_event entry;

	for (size_t i = 0; subject->takes_rest && catalog_event_at(&subject->model, i, &entry);
	     i++) {
		uint64_t config[CONFIG_WORDS] = { 0 };
		const char *rule, *fault;
		struct pmu *pmu;

		if (!entry.pmu || names_core_type(entry.pmu) || !entry.terms)
			continue;
		pmu = find_uncore_pmu(check->options->sysroot, &entry);
		fault = encode_for(subject, pmu, entry.terms, config, &rule);
		if (!pmu && !fault) {
			rule = "too-wide";
			fault = exceeds_every_pmu(subject, entry.terms);
		}
		if (fault)
			flag_entry(subject, rule, &entry, "correct the code", "%s", fault);
		if (!check->options->sysroot && !check->without_pmu.count &&
		    !catalog_is_builtin(check->source))
			vector_push(check->arena, &check->without_pmu, subject->model.name);
	}
}
