/* What the names in formulas count. */
#include <inttypes.h>

#include "base/suggest.h"
#include "check/subject.h"
#include "events/terms.h"

/* What x86's driver lists in sysfs, and so no catalogue need hold (arch/x86/events/intel). */
#define X86_KERNEL_EVENTS                                                                       \
	"slots;topdown-retiring;topdown-bad-spec;topdown-fe-bound;topdown-be-bound;"            \
	"topdown-heavy-ops;topdown-br-mispredict;topdown-fetch-lat;topdown-mem-bound;"          \
	"topdown-total-slots;topdown-slots-issued;topdown-slots-retired;topdown-fetch-bubbles;" \
	"topdown-recovery-bubbles;mem-loads;mem-loads-aux;mem-stores;cycles-t;cycles-ct;"       \
	"tx-start;tx-commit;tx-abort;tx-conflict;tx-capacity;tx-capacity-read;"                 \
	"tx-capacity-write;el-start;el-commit;el-abort;el-conflict;el-capacity;"                \
	"el-capacity-read;el-capacity-write;TSC"

bool subject_find_event(const struct subject *subject, const char *name, const char *unit,
			struct catalog_event *out)
{
	vector_for_each(model, &subject->scope)
		for (size_t nth = 0; catalog_find_event(model, name, nth, out); nth++)
			if (!unit || !names_core_type(out->pmu) || name_equal(out->pmu, unit))
				return true;
	return false;
}

const char *suggest_name(struct subject *subject, const char *name)
{
	struct suggestions near = { .typed = name };
	struct catalog_metric metric;
	struct catalog_event event;
	struct catalog_model standard;
	struct pmustat_diag diag;

	if (catalog_standard_model(subject->check->source, subject->cpu.arch, &standard) &&
	    catalog_find_event(&standard, name, 0, &event))
		return subject_text(subject, "add {\"ArchStdEvent\": \"%s\"}, if the core has it",
				    event.name);
	vector_for_each(model, &subject->scope) {
		for (size_t i = 0; catalog_event_at(model, i, &event); i++)
			suggest_offer(&near, event.name);
		for (size_t i = 0; catalog_metric_at(model, i, &metric); i++)
			suggest_offer(&near, metric.name);
		if (subject->cpu.id && catalog_event_count(model))
			break;
	}
	suggest_remedy(&near, "correct the name, or define it", &diag);
	return subject_text(subject, "%s", diag.remedy);
}

static void refuse_name(struct subject *subject, const char *name, struct checked_input *input)
{
	input->unknown = name;
	input->flaw =
		(struct flaw){ "unknown-name",
			       subject_text(subject, "there is no event or metric %.100s", name) };
}

static void read_generic(struct subject *subject, struct checked_input *input)
{
	struct list_reader pairs;

	input->is_generic = input->on_core = input->generic.about.kind == PMU_CORE;
	input->has_entry =
		input->on_core && subject->builtin.catalog &&
		list_find(&pairs, subject->core.generic_events, input->generic.about.name) &&
		catalog_find_event(&subject->builtin, pairs.value, 0, &input->coded.entry);
}

static bool is_kernels(const struct subject *subject, const char *name)
{
	return (!subject->cpu.arch || text_equal(subject->cpu.arch, "x86")) &&
	       name_in_list(name, X86_KERNEL_EVENTS, ';');
}

/* `unit` is the core type that a prefix names, or NULL. Gives false for an unknown name. */
static bool read_name(struct subject *subject, const char *name, const char *unit,
		      struct checked_input *input)
{
	struct catalog_event *entry = &input->coded.entry;

	if (generic_find(name, &input->generic)) {
		read_generic(subject, input);
	} else if (time_part_event(name)) {
		return true;
	} else if (subject_find_event(subject, name, unit ? unit : subject->cpu.unit, entry)) {
		input->has_entry = true;
		input->on_core = is_core_event(entry);
	} else if (is_kernels(subject, name)) {
		input->on_core = input->has_entry =
			subject->builtin.catalog &&
			catalog_find_event(&subject->builtin, name, 0, entry);
	} else if (!unit && subject_find_event(subject, name, NULL, entry)) {
		input->other_unit = entry->pmu;
	} else if (syntax_raw_code(name, false, &input->coded.config[0]) &&
		   strpbrk(name, "0123456789")) {
		input->on_core = input->as_written = true;
	} else {
		return false;
	}
	return true;
}

/* Gives the terms that refine the event, as `stat` tells them from its name and perf's options. */
static term_list read_core_terms(struct subject *subject, const struct event_spec *spec,
				 struct checked_input *input)
{
	const char *unit = names_core_type(spec->word) ? spec->word : NULL;
	bool is_ours = !unit || !subject->cpu.unit || name_equal(unit, subject->cpu.unit);
	struct settings settings = { 0 };
	struct pmustat_diag diag;
	struct resolver resolver = { .arena = subject->arena, .diag = &diag };
	int error = terms_sort(&resolver, spec, true, is_ours ? subject->pmu : NULL, &settings);

	input->on_core = true;
	if (settings.alias && !read_name(subject, settings.alias, unit, input)) {
		refuse_name(subject, settings.alias, input);
	} else if (error) {
		input->flaw.rule = "bad-value";
		input->flaw.cause = subject_text(subject, "in %.200s, %s", input->name, diag.cause);
		input->fix = arena_strdup(subject->arena, diag.remedy);
	}
	input->on_core &= is_ours;
	return settings.fields;
}

static bool lists_events_of(const struct subject *subject, const char *pmu)
{
	struct catalog_event event;

	for (size_t i = 0; catalog_event_at(&subject->model, i, &event); i++)
		if (event.pmu && text_starts_with(event.pmu, "uncore_") &&
		    pmu_name_matches(event.pmu + strlen("uncore_"), pmu))
			return true;
	return false;
}

/* A driver that shares its PMU with a catalogue spells its own events in lower case. */
static void read_uncore_terms(struct subject *subject, const struct event_spec *spec,
			      struct checked_input *input)
{
	const struct term *first = spec->terms.items;
	struct catalog_event entry;

	if (spec->terms.count && !first->value && *first->name != ascii_lower(*first->name) &&
	    !subject_find_event(subject, first->name, NULL, &entry) &&
	    lists_events_of(subject, spec->word))
		refuse_name(subject, first->name, input);
}

static term_list read_spec(struct subject *subject, const struct event_spec *spec,
			   struct checked_input *input)
{
	bool is_event = (spec->kind == SPEC_WORD || spec->kind == SPEC_TERMS) &&
			read_name(subject, spec->word, NULL, input);
	struct catalog_event entry;
	term_list fields = { 0 };

	if (spec->kind == SPEC_WORD && !is_event)
		refuse_name(subject, spec->word, input);
	else if (spec->kind == SPEC_TERMS && (input->on_core || is_core_pmu_name(spec->word)))
		fields = read_core_terms(subject, spec, input);
	else if (spec->kind == SPEC_TERMS)
		read_uncore_terms(subject, spec, input);
	else if (spec->kind == SPEC_TRACEPOINT &&
		 subject_find_event(subject, spec->word, NULL, &entry))
		refuse_name(subject, input->name, input); /* the modifier is mistyped */
	input->on_core &= !(spec->modifiers.flags & MODIFIER_RETIRE_LATENCY);
	input->modifiers = modifiers_text(subject->arena, spec->modifiers);
	return fields;
}

static void encode_input(struct subject *subject, const term_list *fields,
			 struct checked_input *input)
{
	uint64_t *config = input->coded.config;
	struct flaw *flaw = &input->flaw;

	input->as_written |= fields->count > 0;
	if (!input->on_core || flaw->cause || !subject->pmu ||
	    (input->has_entry && encode_event(subject, subject->pmu, &input->coded).cause)) {
		input->on_core = false; /* a fault in an event is reported with the event */
		return;
	}
	*flaw = encode_terms(subject, subject->pmu, fields, config);
	if (!flaw->cause && !input->has_entry && !input->is_generic &&
	    core_lacks_code(subject, config[0]))
		*flaw = (struct flaw){ "wrong-code",
				       subject_text(subject,
						    "%s has no event with the code 0x%" PRIx64,
						    subject->label, config[0]) };
	if (flaw->cause) {
		flaw->cause = subject_text(subject, "in %.200s, %s", input->name, flaw->cause);
		input->fix = "correct the term";
		input->on_core = false;
	}
	input->has_code = input->has_entry || !input->is_generic;
	if (input->has_code)
		input->key = subject_text(subject, "r%" PRIx64 ",%" PRIx64 ",%" PRIx64, config[0],
					  config[1], config[2]);
}

static void read_input(struct subject *subject, struct checked_input *input)
{
	char *text = arena_strdup(subject->arena, input->name);
	struct event_specs specs = { 0 };
	term_list fields = { 0 };

	for (char *at = text; (at = strchr(at, '@'));)
		*at = '/';
	if (read_name(subject, text, NULL, input)) {
		/* A catalogue may use any characters in a name. */
	} else if (syntax_parse_events(subject->arena, text, &specs, NULL) ||
		   specs.list.count != 1) {
		refuse_name(subject, input->name, input);
	} else {
		fields = read_spec(subject, specs.list.items, input);
	}
	encode_input(subject, &fields, input);
}

const struct checked_input *subject_input(struct subject *subject, const char *name)
{
	int index = names_find(&subject->input_names, name);
	struct checked_input *input;

	if (index != NONE)
		return subject->inputs.items[index];
	input = arena_array(subject->arena, struct checked_input, 1);
	name = arena_strdup(subject->arena, name);
	names_put(subject->arena, &subject->input_names, name, (int)subject->inputs.count);
	vector_push(subject->arena, &subject->inputs, input);
	*input = (struct checked_input){ .name = name, .key = name, .modifiers = "" };
	read_input(subject, input);
	return input;
}
