/* The report of `report --merge`. */
#pragma once

#include "merge/job.h"
#include "stream/view.h"

void merge_write_page(const struct job *job, const struct presentation *options, struct sink *sink);
void merge_write_rows(const struct job *job, const struct presentation *options, struct sink *sink);
