/* Gives a core PMU's event a counter on each core type, with that type's own code. */
#include "events/event_resolve.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "events/core_names.h"
#include "events/terms.h"
#include "platform/lists.h"

/* One event on one core type. */
struct core_lookup {
	struct resolver *resolver;
	const struct event_spec *spec;
	struct core_facts *facts;
	struct settings settings;
	struct meaning meaning;
	const struct coded_event
		*known; /* the built-in event with its code, where that was needed */
	struct resolved_counter result;
};

static const char *no_pmu_reason(struct resolver *resolver, int core_type)
{
	if (platform_has_several_pmus(resolver->platform))
		return arena_printf(resolver->arena, "the kernel has no PMU for %s",
				    resolver_type_name(resolver, core_type));
	return machine_is_offline(resolver->platform->machine)
		       ? "the CPU is not known; name it with --machine"
		       : NO_CORE_PMU;
}

static void encode_entry(struct core_lookup *attempt, const char *terms)
{
	struct counter *counter = &attempt->result.counter;

	counter->unsupported =
		terms_encode_alias(attempt->resolver, counter->pmu, terms,
				   &attempt->settings.fields, counter->encoding.config);
	counter->code_known = !counter->unsupported;
}

/* A 32-bit driver gives its cycle counter to the generic event alone. */
static bool wants_generic_cycles(const struct platform *platform)
{
	return !platform_has_several_pmus(platform) && machine_is_32_bit(platform->machine);
}

static bool opens_by_code(const struct core_lookup *attempt)
{
	const struct platform *platform = attempt->resolver->platform;
	const struct generic *generic = &attempt->meaning.generic;
	bool several = platform_has_several_pmus(platform);

	if (attempt->settings.fields.count)
		return true;
	if (text_equal(generic->about.name, "cycles") && wants_generic_cycles(platform))
		return false;
	/* Arm had no extended types before Linux 6.6. */
	return attempt->facts->core.complete_events ||
	       (several && attempt->meaning.has_entry &&
		text_equal(machine_arch(platform->machine), "arm64"));
}

/* With no kernel to ask, a built-in core's generic events are those that its driver maps. */
static bool driver_lacks_generic(const struct core_lookup *attempt)
{
	const struct resolver *resolver = attempt->resolver;
	const struct core_facts *facts = attempt->facts;

	return !attempt->meaning.has_entry && !resolver->imported &&
	       machine_is_offline(resolver->platform->machine) && facts->core.generic_events &&
	       !facts->core.generic && catalog_is_builtin(facts->model.catalog);
}

static void encode_generic(struct core_lookup *attempt)
{
	struct resolver *resolver = attempt->resolver;
	const struct meaning *meaning = &attempt->meaning;
	struct counter *counter = &attempt->result.counter;
	const char *core = resolver_type_name(resolver, counter->core_type);
	struct encoding *encoding = &counter->encoding;

	if (meaning->has_entry)
		encode_entry(attempt, meaning->entry.terms);
	if (meaning->stand_in)
		attempt->result.note =
			arena_printf(resolver->arena, "%s stands in for %s on %s",
				     meaning->entry.name, meaning->generic.about.name, core);
	counter->register_value = encoding->config[1];
	counter->code = encoding->config[0];
	if (!opens_by_code(attempt) && !driver_lacks_generic(attempt)) {
		counter->unsupported = NULL;
		*encoding = (struct encoding){ meaning->generic.type, { meaning->generic.config } };
		if (platform_has_several_pmus(resolver->platform))
			encoding->config[0] |= (uint64_t)pmu_type(counter->pmu)
					       << PERF_PMU_TYPE_SHIFT;
	} else if (!meaning->has_entry) {
		attempt->result.absent = true;
		counter->unsupported = arena_printf(resolver->arena, "%s has no event for %s", core,
						    meaning->generic.about.name);
	}
}

static void add_alternative(struct core_lookup *attempt, uint64_t code)
{
	struct counter *counter = &attempt->result.counter;

	vector_for_each(other, &counter->alternatives)
		if (*other == code)
			return;
	if (code != counter->code)
		vector_push(attempt->resolver->arena, &counter->alternatives, code);
}

static void take_entry(struct core_lookup *attempt, const struct catalog_event *entry)
{
	struct counter *counter = &attempt->result.counter;
	struct list_reader codes = { .rest = entry->alternative_codes };
	uint64_t code;

	while (!attempt->settings.fields.count && list_next(&codes))
		if (text_to_u64(codes.name, &code))
			add_alternative(attempt, code);
	if (!counter->allowed_counters)
		counter->allowed_counters = entry->counters;
	if (!counter->definition)
		counter->definition = entry->definition;
	if (entry->caveat && !attempt->result.note)
		attempt->result.note = arena_printf(
			attempt->resolver->arena, "%s on %s: %.*s", entry->name,
			resolver_type_name(attempt->resolver, counter->core_type),
			(int)strlen(entry->caveat) - text_ends_with(entry->caveat, "."),
			entry->caveat);
}

static bool is_plain_builtin(const struct core_lookup *attempt)
{
	return attempt->meaning.has_entry && !attempt->settings.fields.count &&
	       attempt->meaning.entry.model.catalog == attempt->resolver->platform->builtin;
}

static const char *code_key(struct resolver *resolver, const uint64_t config[CONFIG_WORDS])
{
	const char *key = arena_printf(resolver->arena, "r%" PRIx64, config[0]);

	for (int word = 1; word < CONFIG_WORDS; word++)
		if (config[word])
			key = arena_printf(resolver->arena, "%s,config%d=0x%" PRIx64, key, word,
					   config[word]);
	return key;
}

static const char *find_key(const struct core_lookup *attempt)
{
	struct resolver *resolver = attempt->resolver;
	const struct counter *counter = &attempt->result.counter;
	bool plain = attempt->settings.alias && !attempt->settings.fields.count;

	if (plain && attempt->meaning.generic.about.name)
		return resolver_lower(resolver, attempt->meaning.generic.about.name);
	if (is_plain_builtin(attempt))
		return core_event_key(resolver, counter->core_type, attempt->meaning.entry.name);
	if (attempt->known)
		return core_event_key(resolver, counter->core_type, attempt->known->entry.name);
	/* On mixed cores one name has a code for each type, and yet is one event. */
	if (plain && (counter->unsupported || resolver->platform->types.count > 1))
		return resolver_lower(resolver, attempt->settings.alias);
	return counter->unsupported ? event_plain_key(resolver, attempt->spec)
				    : code_key(resolver, counter->encoding.config);
}

/* Adds what the built-in catalogue knows of the code, however the event was named. */
static void describe_code(struct core_lookup *attempt)
{
	struct counter *counter = &attempt->result.counter;

	counter->code = counter->encoding.config[0];
	counter->code_known = true;
	if (!is_plain_builtin(attempt) || attempt->meaning.kind == MEANING_SYSFS)
		attempt->known = core_event_by_code(attempt->resolver, counter->core_type,
						    counter->encoding.config);
	if (!attempt->known)
		return;
	add_alternative(attempt, attempt->known->config[0]);
	take_entry(attempt, &attempt->known->entry);
}

/* The kernel opens any Arm code, but lists just the common events that the core declares. */
static void note_if_undeclared(struct core_lookup *attempt)
{
	const struct counter *counter = &attempt->result.counter;
	const char *name = attempt->meaning.entry.name;

	if (attempt->facts->core.generic && text_equal(attempt->facts->model.arch, "arm64") &&
	    is_plain_builtin(attempt) && pmu_event_names(counter->pmu)->count &&
	    !pmu_find_event(counter->pmu, name))
		attempt->result.note = arena_printf(
			attempt->resolver->arena,
			"the kernel does not list %s for %s, so it may count nothing", name,
			resolver_type_name(attempt->resolver, counter->core_type));
}

/*
 * Linux 6.12 knows fixed counters 4 to 6 of efficiency cores by their events' own codes. It would
 * put Intel's pseudo-codes for them on a general counter, where they count nothing.
 */
static void convert_pseudo_code(struct core_lookup *attempt)
{
	static const uint64_t codes[][2] = { { 0x500, 0x73 }, { 0x600, 0x19c }, { 0x700, 0x2c2 } };
	uint64_t *config = attempt->result.counter.encoding.config;

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (config[0] == codes[i][0] && text_equal(attempt->facts->core.family, "intel"))
			config[0] = codes[i][1];
}

/* Only a driver that has the counter for it lists `slots`. */
static bool is_hidden_topdown(const struct core_lookup *attempt)
{
	const uint64_t code = attempt->result.counter.encoding.config[0];

	return attempt->facts->hides_slots && (code == INTEL_SLOTS || is_intel_fraction(code));
}

static int encode(struct core_lookup *attempt)
{
	struct resolver *resolver = attempt->resolver;
	const struct meaning *meaning = &attempt->meaning;
	struct counter *counter = &attempt->result.counter;
	int error;

	counter->encoding.type = pmu_type(counter->pmu);
	if (meaning->kind == MEANING_GENERIC)
		encode_generic(attempt);
	else if (meaning->kind == MEANING_CATALOG)
		encode_entry(attempt, meaning->entry.terms);
	else if (meaning->kind == MEANING_SYSFS)
		encode_entry(attempt, meaning->sysfs->terms);
	if (meaning->kind == MEANING_CATALOG)
		convert_pseudo_code(attempt);
	if (counter->unsupported && meaning->kind == MEANING_SYSFS) {
		diag_set(resolver->diag, "add the term, as in PMU/NAME,TERM=1/",
			 "cannot use '%s': %s", attempt->settings.alias, counter->unsupported);
		diag_point(resolver->diag, attempt->spec->source, attempt->settings.alias_offset);
		return -EINVAL;
	}
	if (counter->unsupported)
		return 0;
	error = terms_encode_fields(resolver, attempt->spec, counter->pmu,
				    &attempt->settings.fields, counter->encoding.config);
	if (error)
		return error;
	if (is_hidden_topdown(attempt)) {
		counter->unsupported = machine_is_virtual(resolver->platform->machine)
					       ? "the hypervisor hides this CPU's slots counter "
						 "and top-down fractions"
					       : "this kernel is too old for the CPU's slots "
						 "counter and top-down fractions";
		attempt->result.absent = true;
		return 0;
	}
	if (meaning->kind != MEANING_GENERIC || opens_by_code(attempt))
		describe_code(attempt);
	if (meaning->has_entry && meaning->kind != MEANING_SYSFS)
		take_entry(attempt, &meaning->entry);
	if (meaning->kind == MEANING_CATALOG)
		note_if_undeclared(attempt);
	else if (meaning->reason)
		attempt->result.note = meaning->reason;
	return 0;
}

static void take_unit(const struct core_lookup *attempt, struct event *event)
{
	const struct meaning *meaning = &attempt->meaning;

	if (meaning->kind == MEANING_SYSFS) {
		event->unit = meaning->sysfs->unit;
		event->scale = meaning->sysfs->scale;
		event->snapshot = meaning->sysfs->snapshot;
	} else if (meaning->kind == MEANING_CATALOG) {
		event->scale = catalog_scale(meaning->entry.scale_unit, &event->unit);
	}
}

/* Finds out what the word and the terms say. A word such as `read` is a name before it is a code.
 */
static int read_spec(struct core_lookup *attempt, const struct name_context *origin, bool after_pmu)
{
	struct resolver *resolver = attempt->resolver;
	const struct event_spec *spec = attempt->spec;
	struct term code = { .name = "config", .is_number = true, .offset = spec->offset };
	bool is_code = !after_pmu && syntax_raw_code(spec->word, false, &code.number);
	struct settings *settings = &attempt->settings;
	int core_type = attempt->result.counter.core_type;
	int error = after_pmu ? terms_sort(resolver, spec, origin->lenient, attempt->facts->pmu,
					   settings)
			      : 0;

	if (!after_pmu && !(is_code && strpbrk(spec->word, "0123456789")))
		*settings = (struct settings){ spec->word, spec->offset };
	if (!error && settings->alias)
		error = core_meaning(resolver, origin, core_type, settings->alias, after_pmu,
				     &attempt->meaning);
	if (error || after_pmu || (!is_code && attempt->meaning.kind == MEANING_NONE))
		return error;
	if (attempt->meaning.kind == MEANING_NONE) {
		settings->alias = NULL;
		vector_push(resolver->arena, &settings->fields, code);
	}
	return terms_sort(resolver, spec, origin->lenient, attempt->facts->pmu, settings);
}

/* The counts of a raw code add up to little where the core types read it differently. */
static void note_raw_meanings(struct resolver *resolver, struct resolved_event *resolved)
{
	const struct resolved_counter *first = &resolved->counters.items[0];
	const char *meanings = "";
	bool differ = false;

	vector_for_each(each, &resolved->counters) {
		const struct counter *counter = &each->counter;
		const struct coded_event *known =
			core_event_by_code(resolver, counter->core_type, counter->encoding.config);
		bool complete = platform_facts(resolver->platform, counter->core_type)
					->core.complete_events;

		if (counter->unsupported)
			continue;
		differ |= !text_equal(each->key, first->key) ||
			  (!known && complete && !counter->encoding.config[1]);
		meanings = arena_printf(resolver->arena, "%s%s%s on %s", meanings,
					*meanings ? " and " : "",
					known	   ? known->entry.name
					: complete ? "nothing documented"
						   : "an unknown event",
					resolver_type_name(resolver, counter->core_type));
	}
	if (!differ)
		return;
	resolver_note(resolver, &resolved->event.notes,
		      arena_printf(resolver->arena, "this code counts %s", meanings));
	if (resolved->counters.count > 1)
		resolved->event.key = code_key(resolver, first->counter.encoding.config);
}

static int attempt_on_type(struct core_lookup *attempt, const struct name_context *origin,
			   bool after_pmu)
{
	struct resolver *resolver = attempt->resolver;
	struct counter *counter = &attempt->result.counter;
	int error = read_spec(attempt, origin, after_pmu);
	bool unknown = attempt->settings.alias && attempt->meaning.kind == MEANING_NONE;

	if (error)
		return error;
	counter->kind = PMU_CORE;
	counter->pmu = attempt->facts->pmu;
	counter->pmu_name = counter->pmu ? pmu_name(counter->pmu) : "cpu";
	counter->as_written = attempt->settings.fields.count || !attempt->settings.alias;
	attempt->result.absent = unknown || attempt->meaning.kind == MEANING_LACKING;
	attempt->result.misnamed =
		attempt->meaning.kind == MEANING_LACKING && attempt->facts->core.complete_events;
	if (!counter->pmu)
		counter->unsupported = no_pmu_reason(resolver, counter->core_type);
	else if (unknown)
		counter->unsupported = arena_printf(
			resolver->arena, "%s has no %s",
			resolver_type_name(resolver, counter->core_type), attempt->settings.alias);
	else if (attempt->meaning.kind == MEANING_LACKING)
		counter->unsupported = attempt->meaning.reason;
	else
		error = encode(attempt);
	attempt->result.key = find_key(attempt);
	if (origin->model && !counter->unsupported && !counter->as_written &&
	    text_equal(attempt->result.key, "cycles") && wants_generic_cycles(resolver->platform))
		counter->encoding =
			(struct encoding){ PERF_TYPE_HARDWARE, { PERF_COUNT_HW_CPU_CYCLES } };
	return error ? error : !unknown;
}

int resolve_core_event(struct resolver *resolver, const struct name_context *origin,
		       const struct event_spec *spec, const bool *reached,
		       struct resolved_event *resolved)
{
	int type_count = (int)resolver->platform->types.count;
	struct settings settings = { 0 };
	bool known = false, supported = false;

	for (int type = type_count ? 0 : NONE; type < type_count; type++) {
		struct core_lookup attempt = { resolver, spec,
					       platform_facts(resolver->platform, type),
					       .result.counter.core_type = type };
		int found;

		if (reached && type != NONE && !reached[type])
			continue;
		found = attempt_on_type(&attempt, origin, reached != NULL);
		if (found < 0)
			return found;
		if (found && (!known || (!supported && !attempt.result.counter.unsupported))) {
			resolved->event.key = attempt.result.key;
			take_unit(&attempt, &resolved->event);
			supported = !attempt.result.counter.unsupported;
		}
		known |= found;
		settings = attempt.settings;
		if (!settings.fields.count)
			resolved->generic_name = attempt.meaning.generic.about.name;
		vector_push(resolver->arena, &resolved->counters, attempt.result);
	}
	if (!known) {
		resolved->counters.count = 0;
		return reached ? refuse_alias(resolver, origin, spec, settings.alias,
					      settings.alias_offset)
			       : 0;
	}
	resolved->on_core = true;
	if (!settings.alias && resolved->counters.count)
		note_raw_meanings(resolver, resolved);
	return 1;
}
