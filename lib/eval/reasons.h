/* Why a row is less than exact: the bits of its `reasons`. */
#pragma once

#include <math.h>

#include "eval/results.h"

enum reason {
	REASON_DEFINED_DIFFERENTLY = 1 << 0, /* a remark only, as are the next two */
	REASON_OTHER_REVISION_FITS = 1 << 1,
	REASON_MAYBE_AWAY = 1 << 2, /* the time that it missed may be another core type's */

	REASON_MULTIPLEXED = 1 << 3,
	REASON_SEPARATE_GROUPS = 1 << 4,
	REASON_SEPARATE_RUNS = 1 << 5,
	REASON_SCALING_UNDONE = 1 << 6,
	REASON_TIME_SPLIT = 1 << 7,
	REASON_SOME_CORE_TYPES = 1 << 8,
	REASON_ROUNDED = 1 << 9,

	REASON_HARDLY_RAN = 1 << 10,
	REASON_PART_NEVER_RAN = 1 << 11,
	REASON_NOT_SCALED = 1 << 12,
	REASON_RUNS_DIFFER = 1 << 13,
	REASON_SOURCES_UNKNOWN = 1 << 14,
	REASON_DOUBTED = 1 << 15,
	REASON_OUT_OF_RANGE = 1 << 16,
	REASON_BROKEN_IDENTITY = 1 << 17,
	REASON_IMPOSSIBLE_SIBLING = 1 << 18,
	REASON_SUSPECT_WHOLE = 1 << 19,
	REASON_REVISION_IN_DOUBT = 1 << 20,
	REASON_WORK_MISSED = 1 << 21,
	REASON_KERNEL_UNSEEN = 1 << 22,

	REASON_NO_FORMULA = 1 << 23,
	REASON_MISSING_INPUT = 1 << 24,
	REASON_FORMULAS_DIFFER = 1 << 25,
	REASON_UNDEFINED = 1 << 26,
};

/* Those that the values show, however well they were counted. */
#define REASONS_OF_VALUE                                                            \
	(REASON_OUT_OF_RANGE | REASON_BROKEN_IDENTITY | REASON_IMPOSSIBLE_SIBLING | \
	 REASON_SUSPECT_WHOLE)

/* The reasons are listed from the mildest up, so the highest bit decides. */
static inline enum trust trust_for(uint32_t reasons)
{
	return reasons >= REASON_NO_FORMULA    ? TRUST_UNAVAILABLE
	       : reasons >= REASON_HARDLY_RAN  ? TRUST_SUSPECT
	       : reasons >= REASON_MULTIPLEXED ? TRUST_ESTIMATED
					       : TRUST_EXACT;
}

/* A total that covers only some core types cannot be set against the others. */
static inline bool joins_identities(const struct results *results, size_t scope, size_t metric)
{
	const struct metric_row *row = results_metric(results, scope, metric);

	return row->present && !isnan(row->value) &&
	       (results->scopes[scope].core_type != NONE ||
		!(row->reasons & REASON_SOME_CORE_TYPES));
}
