#include "events/syntax.h"

#include <linux/hw_breakpoint.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/text.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define EVENT_FORMS "write NAME, NAME:MODIFIERS, PMU/TERMS/ or {A,B}, joined by commas"
#define TERM_FORMS "write terms as in cpu/event=0x3c,umask=1/"
#define BREAKPOINT_FORM "write a breakpoint as in mem:0x1000/8:rw"

struct event_parser {
	struct arena *arena;
	const char *source, *at;
	const char *entry; /* the start of the event being read */
	struct pmustat_diag *diag;
};

static int fail(struct event_parser *parser, const char *cause, const char *remedy)
{
	diag_set(parser->diag, remedy, "%s", cause);
	diag_point(parser->diag, parser->source, (size_t)(parser->at - parser->source));
	return -EINVAL;
}

static bool is_alphanumeric(char byte)
{
	char lower = ascii_lower(byte);

	return (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9');
}

static size_t span(const char *text, const char *punctuation)
{
	size_t length = 0;

	while (is_alphanumeric(text[length]) || (text[length] && strchr(punctuation, text[length])))
		length++;
	return length;
}

static size_t word_length(const char *text)
{
	return span(text, "_.-*?[]!");
}

static void skip_blanks(struct event_parser *parser)
{
	parser->at += strspn(parser->at, " \t\r\n");
}

static bool accept(struct event_parser *parser, char byte)
{
	if (*parser->at != byte)
		return false;
	parser->at++;
	return true;
}

static int take(struct event_parser *parser, size_t length, const char **out)
{
	if ((size_t)(parser->at - parser->entry) + length > NAME_LIMIT) {
		parser->at = parser->entry;
		fail(parser, "this event is too long", NULL);
		diag_remedy(parser->diag, "keep each event within %d bytes", NAME_LIMIT);
		return -E2BIG;
	}
	*out = arena_strndup(parser->arena, parser->at, length);
	parser->at += length;
	return 0;
}

static int parse_modifiers(struct event_parser *parser, bool on_group, struct modifiers *modifiers)
{
	for (; is_alphanumeric(*parser->at); parser->at++) {
		char letter = *parser->at;

		if (!strchr(MODIFIER_LETTERS, letter))
			return fail(parser, "unknown event modifier", MODIFIER_ADVICE);
		if (letter == 'W' && !on_group)
			return fail(parser, "the modifier W is only for groups",
				    "write it as in {cycles,instructions}:W");
		if (!modifiers_add(modifiers, letter))
			return fail(parser, "an event modifier is repeated",
				    "give each letter once, and p up to three times");
	}
	return 0;
}

static int parse_value(struct event_parser *parser, struct term *term)
{
	bool quoted = accept(parser, '\'');
	size_t length = quoted ? strcspn(parser->at, "'") : span(parser->at, "_.-*?[]!:+%");
	int error;

	if (!length)
		return fail(parser, "a term has no value after '='", TERM_FORMS);
	error = take(parser, length, &term->value);
	if (error)
		return error;
	if (quoted && !accept(parser, '\''))
		return fail(parser, "a quoted value has no closing quote", "add a '");
	term->is_number = !quoted && text_to_u64(term->value, &term->number);
	return 0;
}

/* perf prints a hybrid event's modifiers among its terms, as in cpu_core/cycles:u/. */
static int parse_term(struct event_parser *parser, term_list *terms, struct modifiers *modifiers)
{
	struct term term = { .number = 1, .offset = (size_t)(parser->at - parser->source) };
	size_t length = span(parser->at, "_.-");
	int error;

	if (!length)
		return fail(parser, "a term's name is missing here", TERM_FORMS);
	error = take(parser, length, &term.name);
	skip_blanks(parser);
	if (!error && accept(parser, '=')) {
		skip_blanks(parser);
		error = parse_value(parser, &term);
	} else if (!error && accept(parser, ':')) {
		error = parse_modifiers(parser, false, modifiers);
	}
	if (error)
		return error;
	vector_push(parser->arena, terms, term);
	return 0;
}

static int parse_terms(struct event_parser *parser, char end, term_list *terms,
		       struct modifiers *modifiers)
{
	skip_blanks(parser);
	if (*parser->at == end)
		return 0;
	do {
		int error;

		skip_blanks(parser);
		error = parse_term(parser, terms, modifiers);
		if (error)
			return error;
		skip_blanks(parser);
	} while (accept(parser, ','));
	if (*parser->at == end)
		return 0;
	return fail(parser,
		    *parser->at ? "a ',' or '/' should follow this term"
				: "the terms have no closing '/'",
		    TERM_FORMS);
}

/* From after the opening slash. */
static int parse_slashed_terms(struct event_parser *parser, struct event_spec *spec)
{
	int error = parse_terms(parser, '/', &spec->terms, &spec->modifiers);

	if (error)
		return error;
	parser->at++;
	if (*parser->at == ':')
		return fail(parser, "modifiers follow the closing '/' with no ':'",
			    "write them as in cpu/event=0x3c/u");
	return parse_modifiers(parser, false, &spec->modifiers);
}

static int parse_number(struct event_parser *parser, const char *cause, uint64_t *value)
{
	const char *start = parser->at, *text;
	int error = take(parser, span(parser->at, ""), &text);

	if (error || text_to_u64(text, value))
		return error;
	parser->at = start;
	return fail(parser, cause, BREAKPOINT_FORM);
}

static int parse_access(struct event_parser *parser, struct event_spec *spec)
{
	for (; is_alphanumeric(*parser->at); parser->at++) {
		char letter = *parser->at;
		uint32_t bit = letter == 'r'   ? HW_BREAKPOINT_R
			       : letter == 'w' ? HW_BREAKPOINT_W
			       : letter == 'x' ? HW_BREAKPOINT_X
					       : 0;

		if (!bit || spec->access & bit)
			return fail(parser, "a breakpoint's access is r, w or x, each at most once",
				    BREAKPOINT_FORM);
		spec->access |= bit;
	}
	return 0;
}

static int parse_breakpoint(struct event_parser *parser, struct event_spec *spec)
{
	int error = parse_number(parser, "a breakpoint needs an address", &spec->address);

	spec->kind = SPEC_BREAKPOINT;
	if (!error && parser->at[0] == '/' && parser->at[1] >= '0' && parser->at[1] <= '9') {
		parser->at++;
		error = parse_number(parser, "this is not a length", &spec->length);
	}
	if (!error && parser->at[0] == ':' && parser->at[1] && strchr("rwx", parser->at[1])) {
		parser->at++;
		error = parse_access(parser, spec);
	}
	return error;
}

static bool starts_tracepoint(const char *text)
{
	return *text == ':' && word_length(text + 1) > strspn(text + 1, MODIFIER_LETTERS);
}

static int parse_event(struct event_parser *parser, struct event_spec *spec)
{
	const char *end;
	int error;

	parser->entry = parser->at;
	spec->source = parser->source;
	spec->offset = (size_t)(parser->at - parser->source);
	if (!word_length(parser->at))
		return fail(parser, "an event's name is missing here", EVENT_FORMS);
	error = take(parser, word_length(parser->at), &spec->word);
	if (!error && text_equal(spec->word, "mem") && accept(parser, ':')) {
		error = parse_breakpoint(parser, spec);
	} else if (!error && starts_tracepoint(parser->at)) {
		spec->kind = SPEC_TRACEPOINT;
		parser->at++;
		error = take(parser, word_length(parser->at), &spec->tracepoint);
	}
	if (!error && accept(parser, '/')) {
		if (spec->kind == SPEC_WORD)
			spec->kind = SPEC_TERMS;
		error = parse_slashed_terms(parser, spec);
	} else if (!error && accept(parser, ':')) {
		error = parse_modifiers(parser, false, &spec->modifiers);
	}
	if (error)
		return error;
	end = parser->at;
	parser->at = parser->entry;
	return take(parser, (size_t)(end - parser->entry), &spec->text);
}

static int append_event(struct event_parser *parser, int group, struct event_specs *specs)
{
	struct event_spec spec = { .group = group };
	int error;

	if (specs->list.count >= EVENT_LIMIT)
		return diag_fail(parser->diag, -E2BIG, "count them in several runs",
				 "more than %d events were asked for", EVENT_LIMIT);
	error = parse_event(parser, &spec);
	if (error)
		return error;
	vector_push(parser->arena, &specs->list, spec);
	return 0;
}

static int apply_group_modifiers(struct event_parser *parser, struct event_specs *specs,
				 size_t first)
{
	struct modifiers group = { 0 };
	int error = accept(parser, ':') ? parse_modifiers(parser, true, &group) : 0;

	for (size_t i = first; !error && i < specs->list.count; i++) {
		struct modifiers *member = &specs->list.items[i].modifiers;

		member->flags |= group.flags;
		member->precise += group.precise;
		if (member->precise > 3)
			return fail(parser, "an event and its group have more than three p",
				    "remove a p");
		/* The kernel allows these two on the leader alone. */
		group.flags &= ~(unsigned)(MODIFIER_PINNED | MODIFIER_EXCLUSIVE);
	}
	return error;
}

static int parse_list(struct event_parser *parser, int group, struct event_specs *specs);

/* From after the opening brace. */
static int parse_group(struct event_parser *parser, struct event_specs *specs)
{
	size_t first = specs->list.count;
	int error = parse_list(parser, specs->group_count++, specs);

	if (error)
		return error;
	if (!accept(parser, '}'))
		return fail(parser,
			    *parser->at ? "a ',' or '}' should follow this event"
					: "a group has no closing '}'",
			    EVENT_FORMS);
	return apply_group_modifiers(parser, specs, first);
}

static int parse_list(struct event_parser *parser, int group, struct event_specs *specs)
{
	size_t first = specs->list.count;

	do {
		const char *brace;
		int error = 0;

		skip_blanks(parser);
		brace = parser->at + word_length(parser->at); /* a group may have a name */
		if (!*parser->at || *parser->at == ',' || *parser->at == '}') {
			specs->skipped_empty = true;
		} else if (*brace != '{') {
			error = append_event(parser, group, specs);
		} else if (group != NONE) {
			error = fail(parser, "a group cannot hold another group", EVENT_FORMS);
		} else {
			parser->at = brace + 1;
			error = parse_group(parser, specs);
		}
		if (error)
			return error;
		skip_blanks(parser);
	} while (accept(parser, ','));
	if (specs->list.count == first)
		return fail(parser, "no event is named here", EVENT_FORMS);
	return 0;
}

int syntax_parse_events(struct arena *arena, const char *text, struct event_specs *specs,
			struct pmustat_diag *diag)
{
	struct event_parser parser = { arena, text, text, text, diag };
	int error = parse_list(&parser, NONE, specs);

	if (!error && *parser.at)
		return fail(&parser,
			    *parser.at == '}' ? "this '}' closes no group"
					      : "a ',' should follow this event",
			    EVENT_FORMS);
	return error;
}

int syntax_parse_terms(struct arena *arena, const char *text, term_list *terms,
		       struct pmustat_diag *diag)
{
	struct event_parser parser = { arena, text, text, text, diag };
	struct modifiers ignored = { 0 };

	return parse_terms(&parser, '\0', terms, &ignored);
}

bool syntax_raw_code(const char *word, bool among_terms, uint64_t *code)
{
	const char *digits = word + 1;

	if (*word != 'r')
		return false;
	if (among_terms && text_starts_with(digits, "0x"))
		digits += 2;
	if (!*digits || digits[strspn(digits, HEX_DIGITS)] ||
	    strlen(digits + strspn(digits, "0")) > 16)
		return false;
	*code = strtoull(digits, NULL, 16);
	return true;
}
