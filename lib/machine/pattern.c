#include "machine/pattern.h"

#include <regex.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"

/*
 * regcomp would cost more than the rest of a short run. Nearly every pattern has only literals,
 * brackets with + or {N}, and one level of (A|B), so those are matched here.
 */
struct pattern_walk {
	const char *at; /* in the pattern */
	const char *text;
	bool gave_up;
};

/* Bit N is set where the pattern so far can match the first N bytes of the text. */
typedef uint64_t lengths;

static bool is_between(char byte, char low, char high)
{
	return ascii_lower(byte) >= ascii_lower(low) && ascii_lower(byte) <= ascii_lower(high);
}

static bool is_literal(char byte)
{
	return is_between(byte, '0', '9') || is_between(byte, 'a', 'z');
}

/* Those of `from` that a byte from `low` to `high` follows. */
static lengths followed_by(const struct pattern_walk *walk, lengths from, char low, char high)
{
	lengths found = 0;

	for (; from; from &= from - 1)
		if (is_between(walk->text[__builtin_ctzll(from)], low, high))
			found |= from & -from;
	return found;
}

static bool take(struct pattern_walk *walk, const char *spelling)
{
	bool found = *walk->at == *spelling && text_starts_with(walk->at, spelling);

	walk->at += found ? strlen(spelling) : 0;
	return found;
}

static lengths followed_by_member(struct pattern_walk *walk, lengths from)
{
	const char *at = walk->at;
	bool is_range = is_literal(at[0]) && at[1] == '-';

	if (take(walk, "[:digit:]"))
		return followed_by(walk, from, '0', '9');
	if (take(walk, "[:xdigit:]"))
		return followed_by(walk, from, '0', '9') | followed_by(walk, from, 'a', 'f');
	/* Digits, capitals and small letters differ in their upper bits. */
	walk->gave_up |=
		!is_literal(at[0]) ||
		(is_range && (!is_literal(at[2]) || at[2] < at[0] || (at[0] ^ at[2]) >> 5));
	if (walk->gave_up)
		return 0;
	walk->at += is_range ? 3 : 1;
	return followed_by(walk, from, at[0], walk->at[-1]);
}

static lengths match_brackets(struct pattern_walk *walk, lengths from)
{
	lengths all = from ? ((lengths)1 << strlen(walk->text)) - 1 : 0, members = 0;
	int times = 1;

	do
		members |= followed_by_member(walk, all);
	while (!walk->gave_up && !take(walk, "]"));
	if (walk->at[0] == '{' && is_between(walk->at[1], '1', '9') && walk->at[2] == '}') {
		times = walk->at[1] - '0';
		walk->at += 3;
	} else if (take(walk, "+")) {
		while ((from & members) << 1 & ~from)
			from |= (from & members) << 1;
	}
	while (times--)
		from = (from & members) << 1;
	return from;
}

static lengths match_run(struct pattern_walk *walk, lengths from)
{
	while (!walk->gave_up) {
		char byte = *walk->at;

		if (byte != '[' && byte != '-' && !is_literal(byte))
			break;
		walk->at++;
		from = byte == '[' ? match_brackets(walk, from)
				   : followed_by(walk, from, byte, byte) << 1;
	}
	return from;
}

/* Gives 1 or 0, or NONE where it takes regcomp to tell. */
static int match_plainly(const char *pattern, const char *text)
{
	struct pattern_walk walk = { pattern, text, .gave_up = strlen(text) >= 64 };
	lengths matched = match_run(&walk, 1);

	while (!walk.gave_up && take(&walk, "(")) {
		lengths after = 0;

		do
			after |= match_run(&walk, matched);
		while (take(&walk, "|"));
		walk.gave_up |= !take(&walk, ")");
		matched = match_run(&walk, after);
	}
	return walk.gave_up || *walk.at ? NONE : (int)(matched >> strlen(text) & 1);
}

bool regex_matches_whole(const char *pattern, const char *text, int flags)
{
	regmatch_t match;
	regex_t regex;
	bool matches;

	if (regcomp(&regex, pattern, REG_EXTENDED | flags))
		return false;
	matches =
		regexec(&regex, text, 1, &match, 0) == 0 && match.rm_so == 0 && !text[match.rm_eo];
	regfree(&regex);
	return matches;
}

bool pattern_matches(const char *pattern, const char *text)
{
	int plain = match_plainly(pattern, text);

	return plain == NONE ? regex_matches_whole(pattern, text, REG_ICASE) : plain;
}

bool pattern_is_valid(const char *pattern)
{
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE))
		return false;
	regfree(&regex);
	return true;
}
