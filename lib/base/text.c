#include "base/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_same_letter(char left, char right)
{
	return left == right ||
	       ((left ^ right) == 'a' - 'A' && (unsigned)((left | right) - 'a') < 26);
}

int name_compare(const char *left, const char *right)
{
	while (*left && is_same_letter(*left, *right))
		left++, right++;
	return (unsigned char)ascii_lower(*left) - (unsigned char)ascii_lower(*right);
}

bool name_equal(const char *left, const char *right)
{
	if (!left || !right)
		return left == right;
	while (*left && is_same_letter(*left, *right))
		left++, right++;
	return *left == *right;
}

bool name_starts_with(const char *name, const char *prefix)
{
	while (*prefix && is_same_letter(*name, *prefix))
		name++, prefix++;
	return !*prefix;
}

uint32_t name_hash(const char *name)
{
	uint32_t hash = 2166136261U; /* FNV-1a */

	while (*name)
		hash = (hash ^ (unsigned char)ascii_lower(*name++)) * 16777619U;
	return hash;
}

bool name_in_list(const char *name, const char *list, char separator)
{
	size_t length = strlen(name);

	while (list) {
		if (name_starts_with(list, name) && (!list[length] || list[length] == separator))
			return true;
		list = strchr(list, separator);
		list = list ? list + 1 : NULL;
	}
	return false;
}

bool text_equal(const char *left, const char *right)
{
	return left && right ? *left == *right && strcmp(left, right) == 0 : left == right;
}

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

char *text_trim(char *text)
{
	static const char spaces[] = " \t\r\n";
	size_t length;

	text += strspn(text, spaces);
	length = strlen(text);
	while (length && strchr(spaces, text[length - 1]))
		length--;
	text[length] = '\0';
	return text;
}

bool text_to_u64(const char *text, uint64_t *value)
{
	bool hex = name_starts_with(text, "0x");
	const char *digits = hex ? text + 2 : text;
	unsigned long long parsed;

	if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	parsed = strtoull(digits, NULL, hex ? 16 : 10);
	if (errno)
		return false;
	*value = parsed;
	return true;
}

double text_scan_double(const char *text, const char **end)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	char *stop;
	double value = strtod_l(text, &stop, plain);

	freelocale(plain);
	*end = stop;
	return value;
}

bool text_to_double(const char *text, double *value)
{
	const char *end;
	double parsed = text_scan_double(text, &end);

	if (end == text || *end || !isfinite(parsed))
		return false;
	*value = parsed;
	return true;
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
