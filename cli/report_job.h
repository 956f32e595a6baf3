/* The report of `report --merge`. */
#pragma once

#include "record/job.h"

void job_put_text(const struct job *job, size_t width, bool grouped, struct buffer *out);
void job_put_json(const struct job *job, struct buffer *out);
