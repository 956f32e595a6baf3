/* Text that must wait for the end of a document, in constant memory. Empty when zeroed. */
#pragma once

#include "document/sink.h"

struct spool {
	struct buffer text; /* the newest part */
	bool has_file;
	int fd;
};

/* Moves the text to a temporary file, once there is much of it. A failure stays in the sink. */
void spool_spill(struct spool *spool, struct sink *sink);

/* Moves all of it to the sink. */
void spool_replay(struct spool *spool, struct sink *sink);
void spool_release(struct spool *spool);
