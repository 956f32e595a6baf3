#include "read/perf_stat/paste.h"

#include "base/bounds.h"
#include "base/text.h"

enum {
	MAIL_WIDTH = 76 /* of quoted-printable lines; a break comes early to keep an escape whole */
};

static bool has_soft_break(struct slice line)
{
	return line.length > MAIL_WIDTH - 4 && line.length <= MAIL_WIDTH &&
	       line.text[line.length - 1] == '=' && line.text[line.length - 2] != '=';
}

static void put_decoded(struct buffer *out, struct slice line)
{
	for (size_t i = 0; i < line.length; i++) {
		uint64_t byte = (unsigned char)line.text[i];

		if (byte == '=' && i + 2 < line.length &&
		    text_to_u64((char[]){ '0', 'x', line.text[i + 1], line.text[i + 2], '\0' },
				&byte))
			i += 2;
		buffer_putc(out, (char)byte);
	}
}

static int join_soft_breaks(struct buffer *joined, struct lines *lines, struct slice *line,
			    struct pmustat_diag *diag)
{
	int result = 1;

	joined->length = 0;
	while (result > 0 && has_soft_break(*line) && joined->length < LINE_LIMIT) {
		put_decoded(joined, (struct slice){ line->text, line->length - 1 });
		result = lines_next(lines, line, diag);
	}
	if (result > 0)
		put_decoded(joined, *line);
	*line = (struct slice){ buffer_text(joined), joined->length };
	return result < 0 ? result : 0;
}

static struct slice clean(struct slice text)
{
	static const char *const spellings[][2] = {
		{ "\u00a0", " " }, { "&nbsp;", " " }, { "&lt;", "<" },
		{ "&gt;", ">" },   { "\ufeff", "" }, /* the byte order mark of a file that was
							joined on */
	};
	char *start = (char *)text.text, *out = start;

	for (const char *at = start; *at;) {
		size_t i = *at == '&' || *at & 0x80 ? 0 : ARRAY_SIZE(spellings);

		while (i < ARRAY_SIZE(spellings) && !text_starts_with(at, spellings[i][0]))
			i++;
		if (i < ARRAY_SIZE(spellings)) {
			out = mempcpy(out, spellings[i][1], strlen(spellings[i][1]));
			at += strlen(spellings[i][0]);
		} else if (at[0] == '\033' && at[1] == '[') {
			at += 2 + strspn(at + 2, "0123456789;?");
			at += *at != '\0';
		} else {
			*out++ = *at++;
		}
	}
	/* Quoted-printable mail spells a last space so. */
	if (out - start >= 4 && !memcmp(out - 4, " =20", 4))
		out -= 4;
	*out = '\0';
	return slice_between(start, out);
}

static struct slice unquote(struct slice text)
{
	for (;;) {
		struct slice rest =
			slice_between(text.text + strspn(text.text, " \t"), slice_end(text));

		if (!slice_skip(&rest, ">") && !slice_skip(&rest, "// "))
			return text;
		slice_skip(&rest, " ");
		text = rest;
	}
}

void paste_set_margin(struct paste *paste, struct slice margin)
{
	while (is_blank(slice_last(margin)))
		margin.length--;
	/* A program's last words can stand there too, and a number would match a count. */
	if (!margin.length || margin.length >= sizeof(paste->margin) ||
	    number_length(slice_trim(margin)) == slice_trim(margin).length)
		return;
	*(char *)mempcpy(paste->margin, margin.text, margin.length) = '\0';
}

static struct slice without_margin(const struct paste *paste, struct slice text)
{
	const char *at = text.text;

	for (const char *model = paste->margin; *model; model++, at++)
		if (*at != *model && !(is_digit(*at) && is_digit(*model)))
			return text;
	return !*at || is_blank(*at) ? slice_between(at, slice_end(text)) : text;
}

int paste_restore(struct paste *paste, struct lines *lines, struct slice *line,
		  struct pmustat_diag *diag)
{
	int error = has_soft_break(*line) ? join_soft_breaks(&paste->joined, lines, line, diag) : 0;

	if (!error)
		*line = without_margin(paste, unquote(clean(*line)));
	return error;
}
