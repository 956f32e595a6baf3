/* Fields of CSV, for the document's tables and for the fixed layouts. */
#pragma once

#include "base/buffer.h"

/*
 * Text that a spreadsheet would take for a formula gains an apostrophe. The field is quoted as in
 * RFC 4180 where it holds the separator, a quote or a line break. Control characters become
 * \xNN, except that tabs and line breaks stay where the output is no terminal.
 */
void csv_put_text(struct buffer *out, const char *text, const char *separator, bool on_terminal);

/* Quotes what was appended since `start`, if it holds the separator. It must hold no quote. */
void csv_quote_tail(struct buffer *out, size_t start, const char *separator);
