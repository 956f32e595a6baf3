#include "events/event_resolve.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "events/core_names.h"
#include "events/terms.h"

const char *event_plain_key(struct resolver *resolver, const struct event_spec *spec)
{
	const char *terms = terms_key(resolver, &spec->terms);
	const char *word = resolver_lower(resolver, spec->word);

	if (spec->kind == SPEC_BREAKPOINT)
		return arena_printf(resolver->arena, "mem:0x%" PRIx64 "/%" PRIu64 ":%" PRIu32,
				    spec->address, spec->length, spec->access);
	if (spec->kind == SPEC_TRACEPOINT)
		return arena_printf(resolver->arena, "%s:%s", word,
				    resolver_lower(resolver, spec->tracepoint));
	if (spec->kind == SPEC_TERMS && is_core_pmu_name(word))
		return terms;
	if (!*terms)
		return word;
	return arena_printf(resolver->arena, "%s/%s/",
			    word + (text_starts_with(word, "uncore_") ? strlen("uncore_") : 0),
			    terms);
}

bool event_is_supported(const struct resolved_event *resolved, int core_type)
{
	vector_for_each(each, &resolved->counters)
		if (!each->counter.unsupported &&
		    (core_type == NONE || each->counter.core_type == NONE ||
		     each->counter.core_type == core_type))
			return true;
	return resolved->event.source != EVENT_COUNTED;
}

/* An event with no PMU of its own takes only terms such as `name`. */
static int check_idle_terms(struct resolver *resolver, const struct event_spec *spec)
{
	struct settings settings = { 0 };
	int error = terms_sort(resolver, spec, false, NULL, &settings);

	if (error || (!settings.alias && !settings.fields.count))
		return error;
	diag_set(resolver->diag, "only terms such as name=NAME apply to it",
		 "'%s' has no such term", spec->word);
	diag_point(resolver->diag, spec->source,
		   settings.alias ? settings.alias_offset : settings.fields.items[0].offset);
	return -EINVAL;
}

static void name_software(const struct generic *generic, struct resolved_event *resolved)
{
	resolved->event.key = generic->about.name;
	resolved->event.source = generic->source;
	if (generic->source != EVENT_COUNTED)
		resolved->event.unit = "ns";
	if (generic_is_clock(generic->about.name)) {
		resolved->event.unit = "msec";
		resolved->event.scale = 1e-6;
	}
}

static int resolve_software(struct resolver *resolver, const struct generic *generic,
			    struct resolved_event *resolved)
{
	struct counter counter = {
		.core_type = NONE,
		.pmu_name = "software",
		.encoding = { PERF_TYPE_SOFTWARE, { generic->config } },
		.kind = PMU_SOFTWARE,
		.code = generic->config,
	};

	name_software(generic, resolved);
	if (generic->source == EVENT_COUNTED)
		vector_push(resolver->arena, &resolved->counters,
			    (struct resolved_counter){ counter });
	return 1;
}

static int resolve_offer(struct resolver *resolver, const struct offered_event *offer,
			 const char *unsupported, struct resolved_event *resolved)
{
	const struct counter counter = {
		.core_type = NONE,
		.pmu_name = offer->source,
		.kind = PMU_SOFTWARE,
		.offered = !unsupported,
		.unsupported = unsupported,
	};

	resolved->event.key = offer->name;
	resolved->event.hidden = offer->hidden;
	resolved->event.origin = offer->origin;
	resolved->event.unit = offer->unit ? offer->unit : "";
	resolved->event.scale = offer->scale ? offer->scale : 1;
	vector_push(resolver->arena, &resolved->counters,
		    (struct resolved_counter){ .counter = counter });
	return 1;
}

static int resolve_breakpoint(struct resolver *resolver, const struct event_spec *spec,
			      struct resolved_event *resolved)
{
	const char *arch = machine_arch(resolver->platform->machine);
	uint32_t access = spec->access ? spec->access : HW_BREAKPOINT_RW;
	uint64_t length = spec->length;
	struct counter counter = { .core_type = NONE,
				   .pmu_name = "breakpoint",
				   .kind = PMU_SOFTWARE };

	/* x86 insists on the size of a long for an instruction; others on that of an instruction.
	 */
	if (!length && access == HW_BREAKPOINT_X && !text_equal(arch, "arm64") &&
	    !text_equal(arch, "powerpc"))
		length = sizeof(long);
	counter.encoding =
		(struct encoding){ PERF_TYPE_BREAKPOINT,
				   { 0, spec->address, length ? length : HW_BREAKPOINT_LEN_4 },
				   access };
	vector_push(resolver->arena, &resolved->counters, (struct resolved_counter){ counter });
	return 1;
}

/* The PMUs that a word names: a PMU of just that name, or else all that it matches. */
static int match_pmus(struct resolver *resolver, const struct name_context *origin,
		      const char *word, pmu_list *out)
{
	struct machine *machine = resolver->platform->machine;
	struct pmu *named = machine_find_pmu(machine, word);
	const pmu_list *pmus;
	int error;

	if (named) {
		if (origin->lenient || text_equal(pmu_name(named), word) ||
		    name_starts_with(word, "armv"))
			vector_push(resolver->arena, out, named);
		return 0;
	}
	error = machine_pmus(machine, &pmus, resolver->diag);
	if (error)
		return error;
	vector_for_each(pmu, pmus)
		if (pmu_name_matches(word, pmu_name(*pmu)))
			vector_push(resolver->arena, out, *pmu);
	return 0;
}

static bool is_among(const struct pmu *pmu, const pmu_list *pmus)
{
	vector_for_each(each, pmus)
		if (*each == pmu)
			return true;
	return false;
}

static int resolve_on_core_pmus(struct resolver *resolver, const struct name_context *origin,
				const struct event_spec *spec, const pmu_list *pmus,
				struct resolved_event *resolved)
{
	const core_type_list *types;
	size_t count = 0;
	bool *reached;
	int error;

	if (resolver->without_cores)
		return 0;
	error = platform_core_types(resolver->platform, &types, resolver->diag);
	if (error)
		return error;
	reached = arena_array(resolver->arena, bool, types->count);
	for (int type = 0; type < (int)types->count; type++) {
		reached[type] =
			pmus->count ? is_among(platform_facts(resolver->platform, type)->pmu, pmus)
				    : core_answers_to(resolver, type, spec->word);
		if (reached[type])
			resolved->named_type = count++ ? NONE : type;
	}
	if (count || !types->count)
		return resolve_core_event(resolver, origin, spec, reached, resolved);
	/* Another Arm core's PMU, or one whose CPUs are all offline. */
	if (!pmus->count && !(name_starts_with(spec->word, "armv") &&
			      text_equal(machine_arch(resolver->platform->machine), "arm64")))
		return 0;
	resolve_missing_pmu(resolver, spec->word, true, resolved);
	return 1;
}

static int resolve_on_named_pmus(struct resolver *resolver, const struct name_context *origin,
				 const struct event_spec *spec, struct resolved_event *resolved)
{
	pmu_list pmus = { 0 }, others = { 0 };
	struct generic generic;
	int found = match_pmus(resolver, origin, spec->word, &pmus);

	if (found < 0)
		return found;
	vector_for_each(pmu, &pmus)
		if (pmu_kind(*pmu) != PMU_CORE)
			vector_push(resolver->arena, &others, *pmu);
	if (pmus.count > others.count ||
	    (!pmus.count && is_core_pmu_name(spec->word) &&
	     !machine_find_pmu(resolver->platform->machine, spec->word)))
		return resolve_on_core_pmus(resolver, origin, spec, &pmus, resolved);
	if (!others.count)
		return 0;
	found = resolve_pmu_event(resolver, origin, spec, &others, false, resolved);
	if (found > 0 && resolved->counters.items[0].counter.encoding.type == PERF_TYPE_SOFTWARE &&
	    generic_find_software(resolved->counters.items[0].counter.code, &generic))
		name_software(&generic, resolved);
	return found;
}

static int resolve_by_name(struct resolver *resolver, const struct name_context *origin,
			   const struct event_spec *spec, struct resolved_event *resolved)
{
	const core_type_list *types;
	const pmu_list *pmus;
	pmu_list others = { 0 };
	int found = platform_core_types(resolver->platform, &types, resolver->diag);

	if (!found)
		found = resolve_core_event(resolver, origin, spec, NULL, resolved);
	if (!found)
		found = machine_pmus(resolver->platform->machine, &pmus, resolver->diag);
	if (found)
		return found;
	vector_for_each(pmu, pmus)
		if (pmu_kind(*pmu) != PMU_CORE)
			vector_push(resolver->arena, &others, *pmu);
	found = resolve_pmu_event(resolver, origin, spec, &others, true, resolved);
	return found ? found : resolve_catalogued_event(resolver, origin, spec, resolved);
}

/* Newer perf writes its software and tool events as those of a PMU: software/task-clock/. */
static bool names_software_event(const struct event_spec *spec, struct generic *generic)
{
	return spec->kind == SPEC_TERMS && name_in_list(spec->word, "software;tool", ';') &&
	       spec->terms.count && !spec->terms.items[0].value &&
	       generic_find(spec->terms.items[0].name, generic) &&
	       generic->about.kind == PMU_SOFTWARE;
}

static int resolve_any(struct resolver *resolver, const struct name_context *origin,
		       const struct event_spec *spec, struct resolved_event *resolved)
{
	struct generic generic;
	bool is_generic = generic_find(spec->word, &generic);
	const struct offered_event *offer =
		resolver->request ? request_find_offer(resolver->request,
						       is_generic ? generic.about.name : spec->word)
				  : NULL;
	int found = 0;

	if (names_software_event(spec, &generic)) {
		struct event_spec plain = *spec;

		plain.word = generic.about.name;
		plain.terms.items++;
		plain.terms.count--;
		return resolve_any(resolver, origin, &plain, resolved);
	}
	if (offer && spec->kind != SPEC_BREAKPOINT && spec->kind != SPEC_TRACEPOINT) {
		int error = check_idle_terms(resolver, spec);

		return error ? error : resolve_offer(resolver, offer, NULL, resolved);
	}
	if (time_part_event(spec->word))
		return resolve_offer(resolver,
				     &(struct offered_event){ .name = time_part_event(spec->word),
							      .source = TIME_SOURCE,
							      .origin = ORIGIN_KERNEL,
							      .hidden = true },
				     resolver->imported || !resolver->request
					     ? NULL
					     : "only 'stat' and 'compare' have it, for a "
					       "whole command or -p",
				     resolved);
	if (spec->kind == SPEC_BREAKPOINT || spec->kind == SPEC_TRACEPOINT ||
	    (is_generic && generic.about.kind == PMU_SOFTWARE)) {
		int error = check_idle_terms(resolver, spec);

		if (error)
			return error;
		if (spec->kind == SPEC_TRACEPOINT)
			return resolver->imported ? 1
						  : resolve_tracepoint(resolver, spec, resolved);
		return spec->kind == SPEC_BREAKPOINT
			       ? resolve_breakpoint(resolver, spec, resolved)
			       : resolve_software(resolver, &generic, resolved);
	}
	if (spec->kind == SPEC_TERMS)
		found = resolve_on_named_pmus(resolver, origin, spec, resolved);
	resolved->word_is_pmu = found;
	if (!found && !resolver->without_cores)
		found = resolve_by_name(resolver, origin, spec, resolved);
	if (!found && spec->kind == SPEC_TERMS && origin->lenient) {
		resolve_missing_pmu(resolver, spec->word, true, resolved);
		found = 1;
	}
	return found;
}

/* --all-user and --all-kernel apply where the event does not choose, and its PMU can. */
static struct modifiers effective_modifiers(const struct resolver *resolver,
					    const struct resolved_event *resolved,
					    struct modifiers modifiers)
{
	const struct request *request = resolver->request;
	enum pmu_kind kind =
		resolved->counters.count ? resolved->counters.items[0].counter.kind : PMU_OTHER;

	if (resolved->event.source != EVENT_COUNTED)
		return (struct modifiers){ 0 };
	if (request && !resolver->imported && !(modifiers.flags & MODIFIER_LEVELS) &&
	    (kind == PMU_CORE || kind == PMU_SOFTWARE))
		modifiers.flags |= (request->all_user ? MODIFIER_USER : 0) |
				   (request->all_kernel ? MODIFIER_KERNEL : 0);
	return modifiers;
}

static const char *clock_note(const struct event *event, const struct encoding *encoding)
{
	return generic_is_clock(event->key) && (encoding->exclude_user || encoding->exclude_kernel)
		       ? "the kernel's clocks ignore :u and :k, so this is the time in both modes"
		       : NULL;
}

static void note_percore(struct resolver *resolver, const struct event_spec *spec,
			 struct event *event)
{
	vector_for_each(term, &spec->terms)
		if (name_equal(term->name, "percore") && term->number)
			resolver_note(
				resolver, &event->notes,
				"the term percore changes no row here; --per-core adds up the "
				"threads of each core");
}

static int find_cpus(struct resolver *resolver, const char *text, struct cpus *out)
{
	const core_type_list *types;
	int error;

	if (*text >= '0' && *text <= '9')
		return cpus_parse(resolver->arena, text, out, resolver->diag);
	error = platform_core_types(resolver->platform, &types, resolver->diag);
	for (size_t i = 0; !error && i < types->count; i++)
		if (name_equal(types->items[i].pmu_name, text))
			cpus_for_each(cpu, &types->items[i].cpus)
				cpus_add(resolver->arena, out, cpu);
	if (error || cpus_count(out) || is_core_pmu_name(text))
		return error;
	return diag_fail(resolver->diag, -EINVAL,
			 "write CPUs, as in cpu=0-3, or a core PMU, as in cpu=cpu_core",
			 "the term 'cpu' has the value '%.100s'", text);
}

/* Each term `cpu` adds CPUs, by number or by their PMU. The event then counts on no others. */
static int keep_to_cpus(struct resolver *resolver, const struct event_spec *spec,
			struct resolved_event *resolved)
{
	struct cpus *all = NULL;

	vector_for_each(term, &spec->terms) {
		struct cpus cpus = { 0 };
		int error;

		if (!name_equal(term->name, "cpu") || !term->value)
			continue;
		error = find_cpus(resolver, term->value, &cpus);
		if (error)
			return error;
		all = all ? all : arena_array(resolver->arena, struct cpus, 1);
		cpus_for_each(cpu, &cpus)
			cpus_add(resolver->arena, all, cpu);
		resolved->event.key =
			arena_printf(resolver->arena, "%s on %s", resolved->event.key, term->value);
	}
	for (size_t i = 0; all && i < resolved->counters.count; i++) {
		struct resolved_counter *each = &resolved->counters.items[i];

		each->counter.only_cpus = all;
		each->key = resolved->event.key;
		if (!cpus_count(all) && !each->counter.unsupported &&
		    !machine_is_offline(resolver->platform->machine))
			each->counter.unsupported =
				"none of the CPUs that its term `cpu` names is online";
	}
	return 0;
}

int event_resolve(struct resolver *resolver, const struct name_context *origin,
		  const struct event_spec *spec, struct resolved_event *out)
{
	const char *given_name = terms_given_name(spec);
	struct event *event = &out->event;
	struct modifiers modifiers;
	int found;

	*out = (struct resolved_event){
		.event = { .unit = "", .scale = 1, .user_group = spec->group }, .named_type = NONE
	};
	found = resolve_any(resolver, origin, spec, out);
	if (found <= 0)
		return found ? found : refuse_event(resolver, origin, spec);
	modifiers = effective_modifiers(resolver, out, spec->modifiers);
	event->name = given_name ? given_name : spec->text;
	event->weak = modifiers.flags & MODIFIER_WEAK;
	event->modifiers = modifiers_text(resolver->arena, modifiers);
	if (!event->key)
		event->key = event_plain_key(resolver, spec);
	found = keep_to_cpus(resolver, spec, out);
	if (found)
		return found;
	vector_for_each(each, &out->counters) {
		modifiers_apply(modifiers, &each->counter.encoding);
		/* A generic event has no code to keep: the driver picks one of the alternatives. */
		each->counter.as_written |=
			spec->group != NONE &&
			!(out->generic_name && each->counter.alternatives.count);
		if (modifiers.flags & MODIFIER_RETIRE_LATENCY)
			each->counter.unsupported =
				"a retirement latency (:R) is sampled, not counted";
		if (!each->note && !resolver->imported)
			each->note = clock_note(event, &each->counter.encoding);
		if (!each->key)
			each->key = event->key;
	}
	if (!origin->lenient)
		note_percore(resolver, spec, event);
	if (spec->modifiers.flags & MODIFIER_RETIRE_LATENCY)
		event->key = arena_printf(resolver->arena, "%s:r", event->key);
	return 0;
}
