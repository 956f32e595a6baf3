#include "expr/lexer.h"

#include <string.h>

static bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static bool is_name_byte(char byte)
{
	return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_' ||
	       byte == '.';
}

static const char *skip_digits(const char *text)
{
	while (is_digit(*text))
		text++;
	return text;
}

static size_t number_length(const char *text)
{
	const char *end = skip_digits(text);

	if (*end == '.' && (end > text || is_digit(end[1])))
		end = skip_digits(end + 1);
	if (end > text && *end == 'e' && is_digit(end[1 + (end[1] == '-')]))
		end = skip_digits(end + 2);
	return (size_t)(end - text);
}

static size_t word_length(const char *text)
{
	const char *end = text;
	bool in_terms = false;

	for (;;) {
		in_terms ^= *end == '@';
		if (is_name_byte(*end) || *end == ':' || *end == '@' || (in_terms && *end == '='))
			end++;
		else if (*end == '\\' && end[1] == '=' && end[2] == '?')
			end += 3;
		else if (*end == '\\' && end[1] && strchr("-,=", end[1]))
			end += 2;
		else
			return (size_t)(end - text);
	}
}

static size_t literal_length(const char *text)
{
	size_t length = 1;

	while (is_name_byte(text[length]) || text[length] == '-')
		length++;
	return length;
}

struct token token_scan(const char *text)
{
	size_t number, word;

	while (*text == ' ' || (*text >= '\t' && *text <= '\r'))
		text++;
	if (!*text)
		return (struct token){ TOKEN_END, text, 0 };
	if (*text == '#')
		return (struct token){ TOKEN_LITERAL, text, literal_length(text) };
	number = number_length(text);
	word = word_length(text);
	if (number && number >= word)
		return (struct token){ TOKEN_NUMBER, text, number };
	if (word)
		return (struct token){ TOKEN_WORD, text, word };
	return (struct token){ TOKEN_SIGN, text, strchr("<>", *text) && text[1] == '=' ? 2 : 1 };
}

bool token_is(const struct token *token, const char *spelling)
{
	return *token->start == *spelling && strncmp(token->start, spelling, token->length) == 0 &&
	       !spelling[token->length];
}

bool token_is_name(const struct token *token)
{
	static const char *const keywords[] = {
		"if",	   "else",	   "min",	"max",
		"NaN",	   "source_count", "has_event", "strcmp_cpuid_str",
		"d_ratio", "aggr_nr",	   "prefer",
	};

	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (token_is(token, keywords[i]))
			return false;
	return token->kind == TOKEN_WORD;
}

char *token_name(struct arena *arena, const struct token *token)
{
	char *name = arena_alloc(arena, token->length + 1, 1), *end = name;

	for (size_t i = 0; i < token->length; i++)
		if (token->start[i] != '\\')
			*end++ = token->start[i] == '?' ? '0' : token->start[i];
	return name;
}
