/* Colour on a terminal, for the text format and for the rows of each interval. */
#pragma once

#include "document/document.h"

/* Appends the text to `out`, escaped, and in colour where the sink has that. Gives its width. */
size_t put_in_tone(const struct sink *sink, struct buffer *out, enum tone tone, const char *text);
