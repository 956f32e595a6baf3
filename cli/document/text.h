/* Colour on a terminal, for the text format and for the rows of each interval. */
#pragma once

#include "document/document.h"

/* These do nothing where the sink has no colour. */
void tone_begin(struct sink *sink, enum tone tone);
void tone_end(struct sink *sink, enum tone tone);
