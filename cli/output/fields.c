#include "output/fields.h"

#include <ctype.h>
#include <math.h>

#include "base/escape.h"

static void put_rare_number(struct buffer *buffer, double value, int decimals, bool grouped,
			    size_t width)
{
	char text[64];
	char *end = text + sizeof(text), *first = end;
	size_t start = buffer->length, fraction = decimals ? (size_t)decimals + 1 : 0;
	unsigned digits = 0;

	if (fabs(value) < 1e21) {
		buffer_put_fixed(buffer, value, decimals);
	} else {
		buffer_printf(buffer, "%.3e", value);
		grouped = false;
	}
	for (size_t at = buffer->length; at-- > start;) {
		if (fraction)
			fraction--;
		else if (grouped && buffer->bytes[at] != '-' && ++digits > 3 && digits % 3 == 1)
			*--first = ',';
		*--first = buffer->bytes[at];
	}
	while (first > text && (size_t)(end - first) < width)
		*--first = ' ';
	buffer->length = start;
	buffer_append(buffer, first, (size_t)(end - first));
}

void put_number(struct buffer *buffer, double value, int decimals, bool grouped, size_t width)
{
	if (!buffer_try_fixed(buffer, value, decimals, grouped, width))
		put_rare_number(buffer, value, decimals, grouped, width);
}

int event_decimals(double scale)
{
	return floor(scale) == scale ? 0 : 2;
}

int metric_decimals(double value)
{
	double magnitude = fabs(value);
	int decimals = 2;

	if (magnitude >= 0.01 || magnitude < 1e-9)
		return decimals;
	while (magnitude < 0.1 && decimals < 9) {
		magnitude *= 10;
		decimals++;
	}
	return decimals;
}

void put_share(struct buffer *buffer, double percent)
{
	if (percent > 0 && percent < 0.1)
		buffer_puts(buffer, "<0.1");
	else
		buffer_put_fixed(buffer, percent > 99.9 && percent < 100 ? 99.9 : percent, 1);
	buffer_putc(buffer, '%');
}

size_t text_width(const char *bytes, size_t length)
{
	size_t width = 0;

	for (size_t i = 0; i < length; i++)
		width += (bytes[i] & 0xc0) != 0x80;
	return width;
}

/* Appends one character, escaped for a terminal, and gives its length in `text`. */
static size_t put_character(struct buffer *buffer, const char *text)
{
	char character[5] = "";
	size_t length;

	if (*text >= ' ' && *text <= '~') {
		buffer_putc(buffer, *text);
		return 1;
	}
	length = utf8_length(text);
	length += !length;
	escape_terminal(buffer, memcpy(character, text, length));
	return length;
}

static void put_csv_text(struct buffer *buffer, const char *text, bool on_terminal)
{
	while (*text) {
		if (*text == '"')
			buffer_putc(buffer, '"');
		if (!on_terminal && (*text == '\t' || *text == '\n' || *text == '\r'))
			buffer_putc(buffer, *text++);
		else
			text += put_character(buffer, text);
	}
}

static void quote_tail(struct buffer *buffer, size_t start)
{
	size_t length = buffer->length - start;

	buffer_puts(buffer, "\"\"");
	if (buffer->failed)
		return;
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
		at += put_character(buffer, at);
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
