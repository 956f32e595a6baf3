/* The collector's totals in Prometheus's text format. */
#pragma once

#include "collector.h"

/* The labels that never change, written once. */
struct exposition {
	const char **member_labels; /* NULL for a member that repeats another of its group */
	const char **group_labels;  /* for each core type of each group */
	const char *constant_series;
};

int exposition_prepare(struct arena *arena, const struct collector *collector,
		       struct exposition *out, struct pmustat_diag *diag);
void exposition_write(const struct exposition *exposition, const struct collector *collector,
		      struct buffer *out);
