/* Numbers for people, and other people's text in a table's cell. */
#pragma once

#include "document/numbers.h"

/* The columns that UTF-8 text takes, at one for each character. */
size_t text_width(const char *bytes, size_t length);

/*
 * Quoted as in RFC 4180 where it holds the separator, a quote or a line break. Control characters
 * become \xNN, except that tabs and line breaks stay where the output is no terminal.
 */
void put_csv_field(struct buffer *buffer, const char *text, const char *separator,
		   bool on_terminal);

/* Quotes what was appended since `start`, if it holds the separator. It must hold no quote. */
void quote_csv_tail(struct buffer *buffer, size_t start, const char *separator);

/* A field of our own CSV: text that a spreadsheet would take for a formula gains an apostrophe. */
void put_spreadsheet_field(struct buffer *buffer, const char *text, bool on_terminal);

/* Safe in a paragraph and in a table's cell. */
void escape_markdown(struct buffer *buffer, const char *text);

/* `before` and `after` are markup; `text` is escaped. */
void markdown_put(struct buffer *buffer, const char *before, const char *text, const char *after);

/* A JSON object's member, after its first. `key` is not escaped. */
void json_put_text(struct buffer *buffer, const char *key, const char *text);
void json_put_real(struct buffer *buffer, const char *key, double value);
