/* Splits a formula into tokens, by perf's rule: the longest wins, a number or keyword on a tie. */
#pragma once

#include "base/arena.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NUMBER,
	TOKEN_WORD, /* a name or a keyword */
	TOKEN_LITERAL,
	TOKEN_SIGN, /* an operator, a bracket, a comma or a stray character */
};

struct token {
	enum token_kind kind;
	const char *start;
	size_t length;
};

struct token token_scan(const char *text);
bool token_is(const struct token *token, const char *spelling);
bool token_is_name(const struct token *token);

/* A word without its escapes, and with 0 for the `?` of `chip=?`. */
char *token_name(struct arena *arena, const struct token *token);
