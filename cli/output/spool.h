/* Text that must wait for the end of a document, in constant memory. Empty when zeroed. */
#pragma once

#include "output/writer.h"

struct spool {
	struct buffer text; /* the newest part */
	bool has_file;
	int fd;
};

/* Moves the text to a temporary file, once there is much of it. */
int spool_spill(struct spool *spool, struct pmustat_diag *diag);

/* Appends all of it to the report. */
int spool_replay(struct spool *spool, struct view *view, struct pmustat_diag *diag);
void spool_release(struct spool *spool);
