/* Event codes that are too wide, have two names, or that the core lacks or uses otherwise. */
#include <inttypes.h>

#include "base/notes.h"
#include "check/subject.h"
static struct flaw store_term(struct subject *subject, struct pmu *pmu, const struct term *term,
			      uint64_t config[CONFIG_WORDS])
{
	static const char *const words[CONFIG_WORDS] = { "config", "config1", "config2",
							 "config3" };
	const struct pmu_format *format = pmu ? pmu_find_format(pmu, term->name) : NULL;
	/* No uncore PMU has a wider `event` than AMD's data fabric on x86, or 32 bits elsewhere. */
	unsigned widest = text_equal(subject->cpu.arch, "x86") ? 15 : 32;
	struct flaw flaw = { "bad-value" };

	if (name_in_list(term->name, "period;name", ';'))
		return (struct flaw){ 0 };
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (name_equal(term->name, words[word]) && (!term->value || term->is_number)) {
			config[word] = term->number;
			return (struct flaw){ 0 };
		}
	if (term->value && !term->is_number) {
		flaw.cause =
			subject_text(subject, "%s=%.80s is not a number", term->name, term->value);
	} else if (pmu && !format && term->number) {
		flaw.cause = subject_text(subject, "the PMU has no field '%.80s'", term->name);
	} else if (format && !pmu_format_store(format, term->number, config)) {
		flaw.rule = "too-wide";
		flaw.cause = subject_text(
			subject, "%s=0x%" PRIx64 " is too wide for a field of %d bit%s", term->name,
			term->number, __builtin_popcountll(format->mask),
			format->mask & (format->mask - 1) ? "s" : "");
	} else if (!pmu && name_equal(term->name, "event") && term->number >> widest) {
		flaw.rule = "too-wide";
		flaw.cause =
			subject_text(subject,
				     "event=0x%" PRIx64
				     " is too wide for any uncore PMU, which has at most %u bits",
				     term->number, widest);
	}
	return flaw;
}

/* `pmu` is NULL for an uncore one that is not here. */
struct flaw encode_terms(struct subject *subject, struct pmu *pmu, const term_list *terms,
			 uint64_t config[CONFIG_WORDS])
{
	struct flaw flaw = { 0 };

	for (size_t i = 0; !flaw.cause && i < terms->count; i++)
		flaw = store_term(subject, pmu, &terms->items[i], config);
	return flaw;
}

struct flaw encode_event(struct subject *subject, struct pmu *pmu, struct coded *event)
{
	struct list_reader codes = { .rest = event->entry.alternative_codes };
	term_list terms = { 0 };
	uint64_t code;

	*event = (struct coded){ event->entry };
	while (list_next(&codes))
		if (text_to_u64(codes.name, &code))
			vector_push(subject->arena, &event->alternatives, code);
	if (syntax_parse_terms(subject->arena, event->entry.terms, &terms, NULL))
		return (struct flaw){ "bad-value",
				      subject_text(subject, "'%.100s' is not a list of terms",
						   event->entry.terms) };
	return encode_terms(subject, pmu, &terms, event->config);
}

static bool has_code(const struct coded *event, uint64_t code)
{
	vector_for_each(other, &event->alternatives)
		if (*other == code)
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
	vector_for_each(event, &subject->builtin_events)
		if (has_code(event, code))
			return false;
	return subject->is_complete;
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

	if (catalog_find_event(&subject->builtin, name, 0, &entry))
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
	if (named ? opens_as(named, event->config) || (meant && opens_as(meant, named->config))
		  : !subject->is_complete)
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
	struct catalog_model model;
	struct coded standard;

	if (!text_equal(subject->cpu.arch, "arm64") ||
	    !catalog_standard_model(subject->check->builtin, subject->cpu.arch, &model) ||
	    !catalog_find_event(&model, event->entry.name, 0, &standard.entry) ||
	    encode_event(subject, subject->pmu, &standard).cause ||
	    standard.config[0] == event->config[0] || standard.config[0] >= first_late_code)
		return;
	flag_entry(subject, "wrong-code", &event->entry,
		   subject_text(subject, "give it %s, or another name", standard.entry.terms),
		   "it has %s, but the architecture gives this name %s",
		   code_of(subject, event->entry.terms), standard.entry.terms);
}

/* `key` is what the cause starts with. */
static bool can_encode(struct subject *subject, struct pmu *pmu, struct coded *event,
		       const char *key)
{
	struct flaw flaw = encode_event(subject, pmu, event);

	if (flaw.cause)
		flag_entry(subject, flaw.rule, &event->entry, "correct the code", "%s%s", key,
			   flaw.cause);
	return !flaw.cause;
}

static void check_alternatives(struct subject *subject, struct coded event)
{
	struct list_reader codes = { .rest = event.entry.alternative_codes };

	while (list_next(&codes)) {
		event.entry.terms = subject_text(subject, "event=%s", codes.name);
		if (can_encode(subject, subject->pmu, &event, "AlternativeCodes: ") &&
		    builtin_event_by_code(subject, event.config))
			compare_with_core(subject, &event);
	}
}

void check_codes(struct subject *subject)
{
	struct coded event;

	for (size_t i = 0; subject->pmu && catalog_event_at(&subject->model, i, &event.entry);
	     i++) {
		if (!is_core_event(&event.entry) || !subject_owns(subject, event.entry.pmu) ||
		    !can_encode(subject, subject->pmu, &event, ""))
			continue;
		(subject->is_known ? compare_with_core : compare_with_standard)(subject, &event);
		check_alternatives(subject, event);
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

void check_uncore_codes(struct subject *subject)
{
	struct check *check = subject->check;
	struct machine *machine = check->options->sysroot;
	bool found = false;
	struct coded event;

	for (size_t i = 0;
	     subject->takes_rest && catalog_event_at(&subject->model, i, &event.entry); i++) {
		if (is_core_event(&event.entry))
			continue;
		can_encode(subject, find_uncore_pmu(machine, &event.entry), &event, "");
		found = true;
	}
	if (found && !machine && !catalog_is_builtin(check->source))
		notes_add(check->arena, &check->without_pmu, "%s", subject->model.name);
}

void check_duplicate_codes(struct subject *subject)
{
	struct names seen = { 0 };

	/* Intel and AMD give many events a second name on purpose. */
	if (text_equal(subject->cpu.arch, "x86"))
		return;
	for (size_t i = 0; i < subject->events.count; i++) {
		const struct coded *event = &subject->events.items[i];
		const char *key = subject_text(subject, "%" PRIx64 " %" PRIx64, event->config[0],
					       event->config[1]);
		int first = names_find(&seen, key);

		if (event->entry.deprecated)
			continue;
		if (first == NONE)
			names_put(subject->arena, &seen, key, (int)i);
		else
			flag_entry(subject, "duplicate", &event->entry,
				   "correct one of the codes, or mark one name Deprecated",
				   "%s has the same code, 0x%" PRIX64,
				   subject->events.items[first].entry.name, event->config[0]);
	}
}
