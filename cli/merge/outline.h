/* What a person is told of a job, ready to be laid out in any format. No text is escaped yet. */
#pragma once

#include "merge/job.h"

enum {
	FIGURE_LIMIT = 4
};

struct entry {
	const char *label;
	enum trust trust;
	const char *remark; /* may be NULL */
	const char *figures[FIGURE_LIMIT];
};

/* A table of entries, or a list of sentences. */
struct section {
	const char *heading;
	const char *const *columns;
	size_t column_count;
	VECTOR(struct entry) entries;
	string_list sentences;
};

struct outline {
	const char *title;
	VECTOR(struct section) sections; /* none is empty */
};

/* The outline lives as long as the job. Gives false when memory has run out. */
void outline_job(const struct job *job, bool grouped, struct outline *outline);

/* Whether the verdict should draw the eye. An entry with no value shows that itself. */
static inline bool entry_is_marked(const struct entry *entry)
{
	return entry->trust == TRUST_ESTIMATED || entry->trust == TRUST_SUSPECT;
}
