/* Undoes what mail, terminals, logs and web pages do to the lines that pass through them. */
#pragma once

#include "read/perf_stat/number.h"

/* Empty when zeroed. */
struct paste {
	struct buffer joined;
	char margin[128]; /* what stood before the last title, such as a log's time stamp */
};

/* Changes `line` in place, and reads on where it was broken in two. Gives 0 or -errno. */
int paste_restore(struct paste *paste, struct lines *lines, struct slice *line,
		  struct pmustat_diag *diag);

/* Later lines that start like this lose that start. Any digit stands for any other. */
void paste_set_margin(struct paste *paste, struct slice margin);
