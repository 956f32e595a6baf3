#include "read/lines.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/text.h"

enum {
	CHUNK = 1 << 16,
	OPENING = 64, /* enough to tell what kind of file it is */
};

static int read_more(struct lines *lines, struct buffer *into, struct pmustat_diag *diag)
{
	ssize_t length;

	buffer_grow(into, CHUNK + 1);
	do
		length = read(lines->fd, into->bytes + into->length, CHUNK);
	while (length < 0 && errno == EINTR);
	if (length < 0) {
		int error = errno;

		return diag_fail(diag, -error, "name a file of saved counts", "cannot read %s: %s",
				 lines->name, strerror(error));
	}
	into->length += (size_t)length;
	into->bytes[into->length] = '\0';
	lines->consumed += (uint64_t)length;
	lines->at_end = !length;
	return 0;
}

static int decode(struct lines *lines, struct pmustat_diag *diag)
{
	struct buffer *from = &lines->undecoded, *to = &lines->text;
	size_t room = from->length * 2;
	char *in = from->bytes, *out;

	buffer_grow(to, room + 1);
	out = to->bytes + to->length;
	if (iconv(lines->decoder, &in, &from->length, &out, &room) == (size_t)-1 && errno == EILSEQ)
		return diag_fail(diag, -EILSEQ, "save it as UTF-8", "%s is not valid UTF-16",
				 lines->name);
	memmove(from->bytes, in, from->length);
	*out = '\0';
	to->length = (size_t)(out - to->bytes);
	return 0;
}

static int refill(struct lines *lines, struct pmustat_diag *diag)
{
	struct buffer *text = &lines->text;
	int error;

	if (lines->start) {
		text->length -= lines->start;
		memmove(text->bytes, text->bytes + lines->start, text->length);
		lines->start = 0;
	}
	error = read_more(lines, lines->is_utf16 ? &lines->undecoded : text, diag);
	return !error && lines->is_utf16 ? decode(lines, diag) : error;
}

/* PowerShell saves redirected output as UTF-16. */
static int take_byte_order_mark(struct lines *lines, struct pmustat_diag *diag)
{
	if (lines_begin_with(lines, "\xef\xbb\xbf"))
		lines->start = 3;
	if (!lines_begin_with(lines, "\xff\xfe") && !lines_begin_with(lines, "\xfe\xff"))
		return 0;
	lines->decoder = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)lines->decoder == -1)
		return diag_fail(diag, -EILSEQ, "save it as UTF-8",
				 "%s is in UTF-16, which this system cannot convert", lines->name);
	lines->is_utf16 = true;
	lines->undecoded = lines->text;
	lines->text = (struct buffer){ 0 };
	return decode(lines, diag);
}

int lines_open(struct lines *lines, const char *path, struct pmustat_diag *diag)
{
	bool is_stdin = text_equal(path, "-");
	struct stat status;
	int error = 0;

	*lines = (struct lines){ .name = is_stdin ? "standard input" : path, .limit = LINE_LIMIT };
	lines->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			     : open(path, O_RDONLY | O_CLOEXEC);
	if (lines->fd < 0) {
		error = errno;
		return diag_fail(diag, -error, "check the name, and that you may read it",
				 "cannot open %s: %s", lines->name, strerror(error));
	}
	if (!fstat(lines->fd, &status) && S_ISREG(status.st_mode))
		lines->size = (uint64_t)status.st_size;
	while (!error && !lines->at_end && lines->text.length < OPENING)
		error = refill(lines, diag);
	return error ? error : take_byte_order_mark(lines, diag);
}

void lines_close(struct lines *lines)
{
	if (lines->fd >= 0)
		close(lines->fd);
	if (lines->is_utf16)
		iconv_close(lines->decoder);
	buffer_release(&lines->text);
	buffer_release(&lines->undecoded);
}

bool lines_begin_with(const struct lines *lines, const char *text)
{
	return text_starts_with(lines->text.bytes + lines->start, text);
}

/* The length of the next line as far as it has been read, of which `known` bytes hold no break. */
static size_t measure(struct lines *lines, size_t known)
{
	char *line, *end = lines->text.bytes + lines->text.length;

	if (lines->after_cr && lines->start < lines->text.length) {
		lines->start += lines->text.bytes[lines->start] == '\n';
		lines->after_cr = false;
	}
	line = lines->text.bytes + lines->start;
	for (;;) {
		known += strcspn(line + known, "\r\n");
		if (line[known] || line + known == end)
			return known;
		line[known] = '\x1a'; /* ASCII's substitute, so that a line is one C string */
	}
}

int lines_next(struct lines *lines, struct slice *line, struct pmustat_diag *diag)
{
	size_t length = 0;
	char *text;

	if (lines->repeat) {
		lines->repeat = false;
		*line = lines->last;
		return 1;
	}
	for (;;) {
		int error;

		length = measure(lines, length);
		text = lines->text.bytes + lines->start;
		if (length > lines->limit)
			return diag_fail(diag, -E2BIG,
					 "take that line out, or check that this is the right file",
					 "%s, line %" PRIu64 ": the line is longer than %zu MiB",
					 lines->name, lines->number + 1, lines->limit >> 20);
		if (text[length] || lines->at_end)
			break;
		error = refill(lines, diag);
		if (error)
			return error;
	}
	if (!length && !text[0])
		return 0;
	lines->terminated = text[length];
	lines->after_cr = text[length] == '\r';
	lines->start += length + lines->terminated;
	lines->number++;
	text[length] = '\0';
	*line = lines->last = (struct slice){ text, length };
	return 1;
}

int lines_fail_at(const struct lines *lines, uint64_t number, int error, struct pmustat_diag *diag)
{
	diag_prefix(diag, "%s, line %" PRIu64, lines->name, number);
	return error;
}
