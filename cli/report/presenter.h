/* Turns frames into a report. `stat` and `report` both go through it, so they print the same. */
#pragma once

#include "model/measurement.h"
#include "stream/presentation.h"

struct presenter;

/*
 * `destination` names `fd` in messages. Nothing is written before the first frame. Each interval
 * goes out at once, in one write, unless they are `batched`, as saved counts are.
 */
struct presenter *presenter_new(const struct presentation *presentation, int fd,
				const char *destination, bool batched);
void presenter_free(struct presenter *presenter); /* accepts NULL */
void presenter_cleanup(struct presenter **presenter);

/* A report holds one or more measurements: begin, frames, end for each; then finish. */
void presenter_begin(struct presenter *presenter, const struct measurement *measurement);
int presenter_frame(struct presenter *presenter, const struct frame *frame,
		    struct pmustat_diag *diag);
int presenter_end(struct presenter *presenter, struct pmustat_diag *diag);
int presenter_finish(struct presenter *presenter, struct pmustat_diag *diag);
