/* Colour on a terminal, for the text format and for the rows of each interval. */
#pragma once

#include "document/document.h"

/* These append to `out`, and do nothing where the sink has no colour. */
void tone_begin(const struct sink *sink, struct buffer *out, enum tone tone);
void tone_end(const struct sink *sink, struct buffer *out, enum tone tone);
