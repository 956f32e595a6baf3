#include "events/terms.h"

#include <inttypes.h>

#include "base/suggest.h"
#include "base/text.h"

/* perf takes these on any event. They are no part of its code. */
#define IDLE_TERMS                                                                      \
	"name;period;freq;branch_type;time;call-graph;stack-size;max-stack;nr;inherit;" \
	"no-inherit;overwrite;no-overwrite;percore;aux-output;aux-sample-size;metric-id;cpu"

static const char *const config_names[CONFIG_WORDS] = { "config", "config1", "config2", "config3" };

static int config_word(const char *name)
{
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (name_equal(name, config_names[word]))
			return word;
	return NONE;
}

static bool is_idle(const struct term *term)
{
	return name_in_list(term->name, IDLE_TERMS, ';');
}

static int point(struct resolver *resolver, const struct event_spec *spec, const struct term *term)
{
	diag_point(resolver->diag, spec->source, term->offset);
	return -EINVAL;
}

static int refuse_term(struct resolver *resolver, const struct event_spec *spec, struct pmu *pmu,
		       const struct term *term)
{
	CLEANUP(buffer_release) struct buffer advice = { 0 };
	struct suggestions suggestions = { .typed = term->name };

	buffer_puts(&advice, "its terms are ");
	vector_for_each(name, pmu_format_names(pmu)) {
		suggest_offer(&suggestions, *name);
		buffer_printf(&advice, "%s, ", *name);
	}
	buffer_puts(&advice, "config, config1, config2, config3 and name");
	diag_set(resolver->diag, NULL, "the PMU %s has no term '%s'", pmu_name(pmu), term->name);
	suggest_remedy(&suggestions, buffer_text(&advice), resolver->diag);
	return point(resolver, spec, term);
}

static int take_alias(struct resolver *resolver, const struct event_spec *spec,
		      const struct term *term, struct settings *out)
{
	const char *name = term->value ? term->value : term->name;

	if (out->alias) {
		diag_set(resolver->diag,
			 "write each event apart, or check the spelling of the terms",
			 "both '%s' and '%s' would be the event's name", out->alias, name);
		return point(resolver, spec, term);
	}
	out->alias = name;
	out->alias_offset = term->offset;
	return 0;
}

static int take_field(struct resolver *resolver, const struct event_spec *spec, bool lenient,
		      const struct term *term, struct settings *out)
{
	bool may_be_bare = !term->value && !name_equal(term->name, "event");

	if (!may_be_bare &&
	    (!term->is_number || (!lenient && text_starts_with(term->value, "0X")))) {
		diag_set(resolver->diag,
			 "write up to 64 bits, in decimal or after 0x in hexadecimal",
			 "the term '%s' needs a number", term->name);
		return point(resolver, spec, term);
	}
	vector_push(resolver->arena, &out->fields, *term);
	return 0;
}

static bool names_event(const struct term *term)
{
	return name_equal(term->name, "event") && term->value && !term->is_number &&
	       ascii_lower(*term->value) >= 'a' && ascii_lower(*term->value) <= 'z';
}

static int sort_term(struct resolver *resolver, const struct event_spec *spec, bool lenient,
		     struct pmu *pmu, const struct term *term, struct settings *out)
{
	const struct pmu_format *format = pmu ? pmu_find_format(pmu, term->name) : NULL;
	struct term raw = { .name = "config", .is_number = true, .offset = term->offset };

	if (format && !lenient && !text_equal(format->name, term->name))
		return refuse_term(resolver, spec, pmu, term);
	if (names_event(term))
		return take_alias(resolver, spec, term, out);
	if (format || config_word(term->name) != NONE)
		return take_field(resolver, spec, lenient, term, out);
	if (is_idle(term))
		return 0;
	if (term->value)
		return pmu ? refuse_term(resolver, spec, pmu, term)
			   : take_field(resolver, spec, lenient, term, out);
	if (syntax_raw_code(term->name, true, &raw.number) &&
	    !(pmu && pmu_find_event(pmu, term->name)))
		return take_field(resolver, spec, lenient, &raw, out);
	/* With no formats to go by, a bare term after the first is taken for a flag. */
	if (!pmu && (out->alias || out->fields.count))
		return take_field(resolver, spec, lenient, term, out);
	return take_alias(resolver, spec, term, out);
}

int terms_sort(struct resolver *resolver, const struct event_spec *spec, bool lenient,
	       struct pmu *pmu, struct settings *out)
{
	vector_for_each(term, &spec->terms) {
		int error;

		if (name_equal(term->name, "name") && (!term->value || term->is_number)) {
			diag_set(resolver->diag, "write it as in name=loads, or in quotes",
				 "the term 'name' needs a word");
			return point(resolver, spec, term);
		}
		error = sort_term(resolver, spec, lenient, pmu, term, out);
		if (error)
			return error;
	}
	return 0;
}

const char *terms_given_name(const struct event_spec *spec)
{
	const char *name = NULL;

	vector_for_each(term, &spec->terms)
		if (name_equal(term->name, "name"))
			name = term->value;
	return name;
}

static const struct term *find_last(const term_list *terms, const char *name)
{
	for (size_t i = terms ? terms->count : 0; i > 0; i--)
		if (name_equal(terms->items[i - 1].name, name))
			return &terms->items[i - 1];
	return NULL;
}

/*
 * Whole words go first, and fields that overlap, as POWER's do, are combined whatever their order.
 * Gives the term that is too wide, or NULL.
 */
static const struct term *store(struct pmu *pmu, const term_list *terms,
				uint64_t config[CONFIG_WORDS])
{
	uint64_t masks[CONFIG_WORDS] = { 0 }, values[CONFIG_WORDS] = { 0 };

	vector_for_each(term, terms) {
		const struct pmu_format *format = pmu ? pmu_find_format(pmu, term->name) : NULL;
		uint64_t field[CONFIG_WORDS] = { 0 };
		int word = config_word(term->name);

		if (word != NONE)
			config[word] = term->number;
		if (word != NONE || !format || find_last(terms, term->name) != term)
			continue;
		if (!pmu_format_store(format, term->number, field))
			return term;
		masks[format->word] |= format->mask;
		values[format->word] |= field[format->word];
	}
	for (int word = 0; word < CONFIG_WORDS; word++)
		config[word] = (config[word] & ~masks[word]) | values[word];
	return NULL;
}

const char *terms_encode_alias(struct resolver *resolver, struct pmu *pmu, const char *terms,
			       const term_list *fields, uint64_t config[CONFIG_WORDS])
{
	const struct term *wide;
	term_list list = { 0 };
	int error = syntax_parse_terms(resolver->arena, terms ? terms : "", &list, NULL);

	if (error)
		return arena_printf(resolver->arena, "its definition '%.100s' is malformed", terms);
	vector_for_each(term, &list) {
		bool known = config_word(term->name) != NONE || pmu_find_format(pmu, term->name);

		if (!known && is_idle(term))
			continue;
		if (text_equal(term->value, "?") && !find_last(fields, term->name))
			return arena_printf(resolver->arena, "it needs a value for the term '%s'",
					    term->name);
		if (text_equal(term->value, "?"))
			term->number = 0;
		else if (term->value && !term->is_number)
			return arena_printf(resolver->arena, "its term %s=%s is not a number",
					    term->name, term->value);
		if (!known && term->number)
			return arena_printf(resolver->arena,
					    "it needs the term '%s', which the PMU %s lacks",
					    term->name, pmu_name(pmu));
	}
	wide = store(pmu, &list, config);
	return wide ? arena_printf(resolver->arena,
				   "its term %s=0x%" PRIx64 " is too wide for the PMU %s",
				   wide->name, wide->number, pmu_name(pmu))
		    : NULL;
}

int terms_encode_fields(struct resolver *resolver, const struct event_spec *spec, struct pmu *pmu,
			const term_list *fields, uint64_t config[CONFIG_WORDS])
{
	const struct term *wide = store(pmu, fields, config);
	int bits;

	if (!wide)
		return 0;
	bits = __builtin_popcountll(pmu_find_format(pmu, wide->name)->mask);
	diag_set(resolver->diag, NULL, "0x%" PRIx64 " is too wide for the term '%s' of the PMU %s",
		 wide->number, wide->name, pmu_name(pmu));
	diag_remedy(resolver->diag, "the most that it holds is 0x%" PRIx64, ~(UINT64_MAX << bits));
	return point(resolver, spec, wide);
}

const char *terms_key(struct resolver *resolver, const term_list *terms)
{
	CLEANUP(buffer_release) struct buffer key = { 0 };

	vector_for_each(term, terms) {
		if (is_idle(term))
			continue;
		buffer_printf(&key, "%s%s", key.length ? "," : "", term->name);
		if (term->is_number && term->number != 1)
			buffer_printf(&key, "=0x%" PRIx64, term->number);
		else if (term->value && !term->is_number)
			buffer_printf(&key, "=%s", term->value);
	}
	return resolver_lower(resolver, buffer_text(&key));
}
