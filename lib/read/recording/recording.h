/* Reads a recording of ours, or several that were joined into one file. */
#pragma once

#include "read/lines.h"
#include "read/reader.h"

/* How the note on the last frame of such a file begins. */

struct recording;

bool is_recording_header(const char *line);

struct recording *recording_new(struct lines *lines, const struct reader_options *options);
void recording_free(struct recording *recording); /* accepts NULL */

/* As source_next_layout and reader_next_frame. */
int recording_next_measurement(struct recording *recording, const struct measurement **measurement,
			       struct pmustat_diag *diag);
int recording_next_frame(struct recording *recording, struct frame *frame,
			 struct pmustat_diag *diag);
bool recording_was_cut_off(const struct recording *recording);
