/* A profile in a recording: its tables in order, as lines of a few thousand rows. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "model/measurement.h"
#include "model/profile.h"

struct profile_cursor {
	size_t table, row;
};

/* Appends the next line. Gives false where there is none. */
bool profile_put_line(struct buffer *text, const struct profile *profile,
		      struct profile_cursor *cursor);

/* Takes a line of the type "profile" into the measurement, and checks every index in it. */
int profile_take_line(struct arena *arena, const json_t *line, struct measurement *measurement,
		      struct pmustat_diag *diag);
