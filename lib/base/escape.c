#include "base/escape.h"

#include <math.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

size_t utf8_length(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	/* RFC 3629 narrows the second byte, against overlong forms, surrogates and U+110000 up. */
	unsigned low = bytes[0] == 0xe0 ? 0xa0 : bytes[0] == 0xf0 ? 0x90 : 0x80;
	unsigned high = bytes[0] == 0xed ? 0x9f : bytes[0] == 0xf4 ? 0x8f : 0xbf;

	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || bytes[1] < low || bytes[1] > high)
		return 0;
	for (size_t i = 2; i < length; i++)
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
	return length;
}

/* C0, DEL or C1, for a valid character. */
static bool is_control(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;

	return bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

static size_t plain_json_length(const char *text)
{
	size_t length = 0;

	while (text[length] >= ' ' && text[length] <= '~' && text[length] != '"' &&
	       text[length] != '\\')
		length++;
	return length;
}

void escape_json(struct buffer *buffer, const char *text)
{
	if (!text) {
		buffer_puts(buffer, "null");
		return;
	}
	buffer_putc(buffer, '"');
	while (*text) {
		size_t plain = plain_json_length(text), length = plain ? plain : utf8_length(text);

		if (!length)
			buffer_puts(buffer, REPLACEMENT_CHARACTER);
		else if (is_control(text))
			buffer_printf(buffer, "\\u%04x", (unsigned char)text[length - 1]);
		else if (*text == '"' || *text == '\\')
			buffer_append(buffer, (char[]){ '\\', *text }, 2);
		else
			buffer_append(buffer, text, length);
		text += length ? length : 1;
	}
	buffer_putc(buffer, '"');
}

void escape_json_number(struct buffer *buffer, double value)
{
	if (isfinite(value))
		buffer_put_double(buffer, value);
	else
		buffer_puts(buffer, "null");
}

size_t escape_terminal(struct buffer *buffer, const char *text)
{
	size_t characters = 0;

	/* Nearly all text is plain ASCII throughout. */
	while (text[characters] >= ' ' && text[characters] <= '~')
		characters++;
	buffer_append(buffer, text, characters);
	for (text += characters; *text;) {
		size_t length = utf8_length(text);

		if (!length || is_control(text)) {
			buffer_printf(buffer, "\\x%02x", (unsigned char)*text++);
			characters += 4;
		} else {
			buffer_append(buffer, text, length);
			text += length;
			characters++;
		}
	}
	return characters;
}

size_t escape_character(struct buffer *buffer, const char *text)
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

void escape_html(struct buffer *buffer, const char *text)
{
	while (*text) {
		size_t length = utf8_length(text);

		if (!length || (is_control(text) && *text != '\n' && *text != '\t'))
			buffer_puts(buffer, REPLACEMENT_CHARACTER);
		else if (strchr("<>&\"'", *text))
			buffer_printf(buffer, "&#%d;", *text);
		else
			buffer_append(buffer, text, length);
		text += length ? length : 1;
	}
}

void escape_shell(struct buffer *buffer, const char *text)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+=.,:/@%";

	if (*text && !text[strspn(text, plain)]) {
		buffer_puts(buffer, text);
		return;
	}
	buffer_putc(buffer, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			buffer_puts(buffer, "'\\''");
		else
			buffer_putc(buffer, *text);
	}
	buffer_putc(buffer, '\'');
}
