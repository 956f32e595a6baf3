#include "output/fields.h"

#include <ctype.h>
#include <math.h>

#include "base/escape.h"

size_t text_width(const char *bytes, size_t length)
{
	size_t width = 0;

	for (size_t i = 0; i < length; i++)
		width += (bytes[i] & 0xc0) != 0x80;
	return width;
}

static void put_csv_text(struct buffer *buffer, const char *text, bool on_terminal)
{
	while (*text) {
		if (*text == '"')
			buffer_putc(buffer, '"');
		if (!on_terminal && (*text == '\t' || *text == '\n' || *text == '\r'))
			buffer_putc(buffer, *text++);
		else
			text += escape_character(buffer, text);
	}
}

static void quote_tail(struct buffer *buffer, size_t start)
{
	size_t length = buffer->length - start;

	buffer_puts(buffer, "\"\"");
	memmove(buffer->bytes + start + 1, buffer->bytes + start, length);
	buffer->bytes[start] = '"';
}

void quote_csv_tail(struct buffer *buffer, size_t start, const char *separator)
{
	if (strstr(buffer_text(buffer) + start, separator))
		quote_tail(buffer, start);
}

void put_csv_field(struct buffer *buffer, const char *text, const char *separator, bool on_terminal)
{
	size_t start = buffer->length;

	put_csv_text(buffer, text, on_terminal);
	if (strpbrk(text, "\"\r\n"))
		quote_tail(buffer, start);
	else
		quote_csv_tail(buffer, start, separator);
}

void put_spreadsheet_field(struct buffer *buffer, const char *text, bool on_terminal)
{
	size_t start = buffer->length;
	char first = text[strspn(text, " ")];

	if (first && strchr("=+-@\t\r\n", first))
		buffer_putc(buffer, '\'');
	put_csv_text(buffer, text, on_terminal);
	/* Some spreadsheets split at semicolons or tabs, which would start a cell mid-field. */
	if (strpbrk(text, ",;\t\"\r\n"))
		quote_tail(buffer, start);
}

void escape_markdown(struct buffer *buffer, const char *text)
{
	for (const char *at = text; *at;) {
		bool inside_word = at > text && isalnum((unsigned char)at[-1]) &&
				   isalnum((unsigned char)at[1]);

		if (*at == '<' || *at == '&') {
			buffer_puts(buffer, *at++ == '<' ? "&lt;" : "&amp;");
			continue;
		}
		if (strchr("\\`*[]>|~$#@", *at) || (*at == '_' && !inside_word) ||
		    (*at == ':' && at[1] == '/'))
			buffer_putc(buffer, '\\');
		at += escape_character(buffer, at);
	}
}

void markdown_put(struct buffer *buffer, const char *before, const char *text, const char *after)
{
	buffer_puts(buffer, before);
	escape_markdown(buffer, text);
	buffer_puts(buffer, after);
}

void json_put_text(struct buffer *buffer, const char *key, const char *text)
{
	buffer_printf(buffer, ", \"%s\": ", key);
	escape_json(buffer, text);
}

void json_put_real(struct buffer *buffer, const char *key, double value)
{
	buffer_printf(buffer, ", \"%s\": ", key);
	escape_json_number(buffer, value);
}
