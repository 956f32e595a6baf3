/* A session's sources during one run. Each call here makes the same call on all of them. */
#pragma once

#include "session/session.h"

struct open_run {
	struct source_run shared;
	source_list sources;
	uint64_t origin_ns; /* what a frame's end counts from */
};

/* `how` gives the run and pass, the command, and the three flags that follow it. */
struct open_run *open_run_new(struct session *session, const struct source_run *how);
void open_run_close(struct open_run *run); /* accepts NULL */
void open_run_cleanup(struct open_run **run);

/* For a caller with no command: opens a run, and starts to count. */
int open_run_counting(struct session *session, struct open_run **out, struct pmustat_diag *diag);

int open_run_wrap(struct open_run *run, struct pmustat_diag *diag);
int open_run_start(struct open_run *run, struct pmustat_diag *diag);
int open_run_enable(struct open_run *run, bool on, struct pmustat_diag *diag);

/* What was counted since the last read, valid until the next. */
int open_run_read(struct open_run *run, struct frame *frame, struct pmustat_diag *diag);

/* A frame that ends where the last read did, and holds nothing yet. */
struct frame open_run_empty_frame(const struct open_run *run);

int open_run_finish(struct open_run *run, struct frame *last, struct pmustat_diag *diag);
