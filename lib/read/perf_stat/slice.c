#include "read/perf_stat/slice.h"

#include "base/text.h"

bool slice_skip(struct slice *slice, const char *prefix)
{
	size_t length = 0;

	for (; prefix[length]; length++)
		if (length == slice->length ||
		    ascii_lower(slice->text[length]) != ascii_lower(prefix[length]))
			return false;
	*slice = (struct slice){ slice->text + length, slice->length - length };
	return true;
}

bool slice_is(struct slice slice, const char *text)
{
	return slice_skip(&slice, text) && !slice.length;
}

bool slice_in_list(struct slice slice, const char *list)
{
	char name[32] = "";

	return slice.length && slice.length < sizeof(name) &&
	       name_in_list(memcpy(name, slice.text, slice.length), list, ';');
}

const char *slice_last_of(struct slice slice, const char *bytes)
{
	for (size_t i = slice.length; i--;)
		if (strchr(bytes, slice.text[i]))
			return slice.text + i;
	return NULL;
}

bool skip_phrase(struct slice *slice, const char *phrase)
{
	const char *at = slice->text, *end = slice_end(*slice);

	for (; *phrase; phrase++) {
		while (*phrase == ' ' && at < end && is_blank(*at))
			at++;
		if (*phrase != ' ' && (at == end || ascii_lower(*at++) != ascii_lower(*phrase)))
			return false;
	}
	*slice = slice_between(at, end);
	return true;
}

struct slice next_word(struct slice *rest)
{
	const char *start = slice_trim(*rest).text, *at = start, *end = slice_end(*rest);

	while (at < end && !is_blank(*at))
		at++;
	*rest = slice_between(at, end);
	return slice_between(start, at);
}

struct slice slice_copy(struct buffer *buffer, struct slice slice)
{
	buffer->length = 0;
	if (slice.length)
		buffer_append(buffer, slice.text, slice.length);
	return (struct slice){ buffer_text(buffer), slice.length };
}
