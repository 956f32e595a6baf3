/* A file as lines of UTF-8, whatever ends them, in constant memory. */
#pragma once

#include <iconv.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/diag.h"

struct slice {
	const char *text;
	size_t length;
};

struct lines {
	const char *name; /* for messages */
	size_t limit;	  /* on the bytes of a line */
	uint64_t number;  /* of the last line given, from 1 */
	bool terminated;  /* that line had its line break */
	bool repeat;	  /* set it to have the next call give that line again */

	int fd;
	uint64_t size, consumed; /* the size is 0 for a pipe */
	struct buffer text;
	size_t start;
	bool at_end, after_cr;
	struct slice last;
	bool is_utf16;
	iconv_t decoder;
	struct buffer undecoded;
};

/* "-" is standard input. Close it even where this fails. */
int lines_open(struct lines *lines, const char *path, struct pmustat_diag *diag);
void lines_close(struct lines *lines);

/* Whether the start of a file that has just been opened holds this text. */
bool lines_begin_with(const struct lines *lines, const char *text);

/* Gives 1, 0 at the end, or -errno. The line ends in a NUL; the caller may change it in place. */
int lines_next(struct lines *lines, struct slice *line, struct pmustat_diag *diag);

/* Puts the file and a line's number before the cause, and gives `error`. */
int lines_fail_at(const struct lines *lines, uint64_t number, int error, struct pmustat_diag *diag);
