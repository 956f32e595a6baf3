/* Comparing and reading text, the same under every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline char ascii_lower(char byte)
{
	return byte >= 'A' && byte <= 'Z' ? (char)(byte + 'a' - 'A') : byte;
}

/* Names match in any letter case. */
int name_compare(const char *left, const char *right);
bool name_equal(const char *left, const char *right); /* NULL equals only NULL */
bool name_starts_with(const char *name, const char *prefix);
uint32_t name_hash(const char *name);

/* Whether `name` is an entry of a list such as "Cache;TLB". The list may be NULL. */
bool name_in_list(const char *name, const char *list, char separator);

bool text_equal(const char *left, const char *right); /* NULL equals only NULL */
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* What follows the last slash. */
const char *path_base(const char *path);

/* Cuts white space off both ends, in place. */
char *text_trim(char *text);

/* The whole text as a decimal number, or a hexadecimal one after 0x. */
bool text_to_u64(const char *text, uint64_t *value);

/* strtod in the C locale. */
double text_scan_double(const char *text, const char **end);

/* The whole text as a finite number. */
bool text_to_double(const char *text, double *value);
