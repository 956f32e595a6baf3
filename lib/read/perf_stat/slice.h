/* Parts of a line, taken without copying. Text matches in any letter case. */
#pragma once

#include "read/lines.h"

static inline bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static inline bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t';
}

static inline struct slice slice_between(const char *start, const char *end)
{
	return (struct slice){ start, (size_t)(end - start) };
}

static inline const char *slice_end(struct slice slice)
{
	return slice.text + slice.length;
}

/* These two give 0 for an empty slice. */
static inline char slice_first(struct slice slice)
{
	return slice.length ? slice.text[0] : '\0';
}

static inline char slice_last(struct slice slice)
{
	return slice.length ? slice.text[slice.length - 1] : '\0';
}

static inline struct slice slice_trim(struct slice slice)
{
	while (slice.length && is_blank(slice.text[0]))
		slice = (struct slice){ slice.text + 1, slice.length - 1 };
	while (slice.length && is_blank(slice.text[slice.length - 1]))
		slice.length--;
	return slice;
}

bool slice_is(struct slice slice, const char *text);
bool slice_in_list(struct slice slice, const char *list);	  /* such as "msec;ns" */
const char *slice_last_of(struct slice slice, const char *bytes); /* or NULL */

/* These move past what they find. A phrase's words may be spaced in any way. */
bool slice_skip(struct slice *slice, const char *prefix);
bool skip_phrase(struct slice *slice, const char *phrase);
struct slice next_word(struct slice *rest);

/* Replaces the buffer's contents with a copy, which ends in a NUL. */
struct slice slice_copy(struct buffer *buffer, struct slice slice);
