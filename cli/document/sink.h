/* Where a report goes: a descriptor, what kind of terminal it is, and the text not yet written. */
#pragma once

#include "base/buffer.h"
#include "base/diag.h"

struct sink {
	struct buffer text;
	int fd;
	const char *name; /* for messages: a path, or "standard output" */
	bool on_terminal, color;
	size_t width;
	int error; /* of the first write that failed. Later text is dropped */
};

/* The caller keeps the descriptor, and closes it. */
struct sink sink_open(int fd, const char *name);
struct sink sink_stdout(void);
void sink_release(struct sink *sink); /* drops what was not flushed */

/* One line for a script to read, with its control characters escaped. */
void sink_put_line(struct sink *sink, const char *text);

void sink_clear_screen(struct sink *sink);

/* Writes the text once there is much of it, so that a long report needs little memory. */
void sink_spill(struct sink *sink);

/* Writes all the text. Gives 0, or the -errno of this or an earlier write. */
int sink_flush(struct sink *sink, struct pmustat_diag *diag);
