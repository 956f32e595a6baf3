/* compare --record: the rounds interleave the sides, so each side's runs are written at the end. */
#pragma once

#include "record/recorder.h"

typedef VECTOR(struct frame) frame_list;

/* Set `arena`, and zero the rest. */
struct side_recorder {
	struct arena *arena;
	VECTOR(struct recorder *) files; /* one for all the sides, or one for each */
};

/* `%s` in the path gives each side its own file, by its letter: A, B and so on. */
int side_recorder_open(struct side_recorder *recorder, struct output_options file,
		       size_t side_count, struct pmustat_diag *diag);
void side_recorder_close(struct side_recorder *recorder);

void frames_keep(struct arena *arena, frame_list *frames, const struct measurement *measurement,
		 struct frame frame);

/* Call it for each side in turn. */
int side_recorder_write(struct side_recorder *recorder, size_t side, bool is_last,
			const struct measurement *measurement, const frame_list *frames,
			struct pmustat_diag *diag);
