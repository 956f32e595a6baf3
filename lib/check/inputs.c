/* What the names in formulas count. */
#include <inttypes.h>

#include "base/suggest.h"
#include "check/subject.h"
#include "events/syntax.h"
#include "platform/platform_state.h"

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
	input->rule = "unknown-name";
	input->unknown = name;
	input->fault = subject_text(subject, "there is no event or metric %.100s", name);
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
		input->on_core = !entry->pmu || names_core_type(entry->pmu);
	} else if (is_kernels(subject, name)) {
		input->on_core = input->has_entry =
			subject->builtin.catalog &&
			catalog_find_event(&subject->builtin, name, 0, entry);
	} else if (!unit && subject_find_event(subject, name, NULL, entry)) {
		input->other_unit = entry->pmu;
	} else if (name && syntax_raw_code(name, false, &input->coded.config[0]) &&
		   strpbrk(name, "0123456789")) {
		input->on_core = input->as_written = true;
	} else {
		return false;
	}
	return true;
}

static bool is_alias(const struct subject *subject, const struct event_spec *spec,
		     const struct term *term)
{
	return !term->value && term == spec->terms.items &&
	       !(subject->pmu && pmu_find_format(subject->pmu, term->name));
}

/* Gives the terms that refine the event. */
static const char *read_core_terms(struct subject *subject, const struct event_spec *spec,
				   struct checked_input *input)
{
	const char *unit = names_core_type(spec->word) ? spec->word : NULL, *fields = "";

	input->on_core = true;
	vector_for_each(term, &spec->terms)
		if (!is_alias(subject, spec, term))
			fields = subject_text(subject, "%s,%s=%s", fields, term->name,
					      term->value ? term->value : "1");
		else if (!read_name(subject, term->name, unit, input))
			refuse_name(subject, term->name, input);
	if (unit && subject->cpu.unit && !name_equal(unit, subject->cpu.unit))
		input->on_core = false;
	return fields;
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

static const char *read_spec(struct subject *subject, const struct event_spec *spec,
			     struct checked_input *input)
{
	struct catalog_event entry;
	const char *fields = "";

	if (spec->kind == SPEC_WORD && !read_name(subject, spec->word, NULL, input))
		refuse_name(subject, spec->word, input);
	else if (spec->kind == SPEC_TERMS && is_core_pmu_name(spec->word))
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

static void encode_input(struct subject *subject, const char *fields, struct checked_input *input)
{
	uint64_t *config = input->coded.config;
	const char *rule;

	input->as_written |= *fields;
	if (!input->on_core || input->fault || !subject->pmu ||
	    (input->has_entry && encode_terms(subject, input->coded.entry.terms, config, &rule))) {
		input->on_core = false; /* a fault in an event is reported with the event */
		return;
	}
	input->fault = *fields ? encode_terms(subject, fields + 1, config, &input->rule) : NULL;
	if (!input->fault && !input->has_entry && !input->is_generic &&
	    core_lacks_code(subject, config[0])) {
		input->rule = "wrong-code";
		input->fault = subject_text(subject, "%s has no event with the code 0x%" PRIx64,
					    subject->label, config[0]);
	}
	if (input->fault) {
		input->fault = subject_text(subject, "in %.200s, %s", input->name, input->fault);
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
	struct pmustat_diag diag;
	const char *fields = "";

	for (char *at = text; at && (at = strchr(at, '@'));)
		*at = '/';
	if (read_name(subject, text, NULL, input)) {
		/* A catalogue may use any characters in a name. */
	} else if (syntax_parse_events(subject->arena, text, &specs, &diag) ||
		   specs.list.count != 1) {
		refuse_name(subject, input->name, input);
	} else {
		fields = read_spec(subject, specs.list.items, input);
	}
	encode_input(subject, fields, input);
}

const struct checked_input *subject_input(struct subject *subject, const char *name)
{

	int index = names_find(&subject->input_names, name);
	struct checked_input *input;

	if (index != NONE)
		return subject->inputs.items[index];
	input = arena_array(subject->arena, struct checked_input, 1);
	name = subject_text(subject, "%s", name);
	vector_push(subject->arena, &subject->inputs, input);
	names_put(subject->arena, &subject->input_names, name, (int)subject->inputs.count - 1);
	*input = (struct checked_input){ .name = name, .key = name, .modifiers = "" };
	read_input(subject, input);
	return input;
}
