/* Which rows of two profiles differ by more than the luck of sampling. */
#pragma once

#include "profile/ranking.h"

struct digest_row {
	const char *name, *brief;
	double value, variance;
};

/* The rows of a ranking, by its lead event. It outlasts the ranking. Empty when zeroed. */
struct profile_digest {
	const char *event, *key, *unit; /* NULL where there is no profile */
	enum scope_kind kind;
	bool is_sampled, is_suspect;
	double total;
	double least_variance; /* a row with no samples may still have had about one */
	VECTOR(struct digest_row) rows;
};

struct profile_digest profile_digest(struct arena *arena, const struct ranking *ranking);

struct row_change {
	const char *name;
	double before, after;
	double low, high; /* of the change */
};
typedef VECTOR(struct row_change) row_change_list;

/* The largest first. Empty where the two sampled different events, or one is suspect. */
row_change_list profile_changes(struct arena *arena, const struct profile_digest *before,
				const struct profile_digest *after);
