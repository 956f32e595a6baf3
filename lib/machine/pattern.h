#pragma once

#include <stdbool.h>

/* Whether an extended regular expression matches the whole text, in any letter case. */
bool pattern_matches(const char *pattern, const char *text);
bool pattern_is_valid(const char *pattern);

/* The same, but always through regcomp, and with these of its flags. */
bool regex_matches_whole(const char *pattern, const char *text, int flags);
