/* Writes other people's text so that it stays text. Invalid UTF-8 never passes through. */
#pragma once

#include "base/buffer.h"

/* A JSON string with its quotes, or null for NULL. */
void escape_json(struct buffer *buffer, const char *text);

/* A JSON number, or null where it is not finite. */
void escape_json_number(struct buffer *buffer, double value);

/* Control characters become \xNN. Returns the number of characters written. */
size_t escape_terminal(struct buffer *buffer, const char *text);

/* The same for the first character alone. Returns its length in `text`. */
size_t escape_character(struct buffer *buffer, const char *text);

/* Safe in an element and in a quoted attribute. */
void escape_html(struct buffer *buffer, const char *text);

/* One word for a POSIX shell, quoted only where it must be. */
void escape_shell(struct buffer *buffer, const char *text);

/* The length of the valid UTF-8 character at `text`, or 0. */
size_t utf8_length(const char *text);
