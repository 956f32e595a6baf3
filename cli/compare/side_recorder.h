/* compare --record: the rounds interleave the sides, so each side's runs are written at the end. */
#pragma once

#include "compare/gather.h"
#include "record/recorder.h"

typedef VECTOR(struct frame) frame_list;
typedef VECTOR(struct recorder *) recorder_list; /* one for all the sides, or one for each */

/* `%s` in the path gives each side its own file, by its letter: A, B and so on. */
int recorders_open(struct arena *arena, const struct race *race, size_t side_count,
		   recorder_list *recorders, struct pmustat_diag *diag);
void recorders_close(recorder_list *recorders);

void frames_keep(struct arena *arena, frame_list *frames, const struct measurement *measurement,
		 struct frame frame);

/* Call it for each side in turn. */
int recorders_write(const recorder_list *recorders, size_t side, bool is_last,
		    const struct measurement *measurement, const frame_list *frames,
		    struct pmustat_diag *diag);
