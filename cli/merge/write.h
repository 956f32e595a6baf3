/* The report of `report --merge`, in each format. Running out of memory fails `out`. */
#pragma once

#include "merge/job.h"

void job_put_json(const struct job *job, bool on_one_line, struct buffer *out);
void job_put_csv(const struct job *job, bool on_terminal, struct buffer *out);

/* `grouped` puts commas between thousands. */
void job_put_text(const struct job *job, size_t width, bool grouped, struct buffer *out);
void job_put_markdown(const struct job *job, bool grouped, struct buffer *out);
void job_put_html(const struct job *job, bool grouped, struct buffer *out);
