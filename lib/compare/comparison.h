/* Compares each later side with the first: what changed, whether that is beyond noise, and why. */
#pragma once

#include "compare/gate.h"

enum significance {
	SIGNIFICANCE_UNTESTED, /* a side has one sample, a failed run or suspect values */
	SIGNIFICANCE_WITHIN_NOISE,
	SIGNIFICANCE_BEYOND_NOISE,
};

struct change {
	const struct quantity *quantity, *match; /* the baseline's, and the other side's */
	struct summary before, after;
	struct difference difference;
	enum significance significance;
	enum trust trust;
	bool is_gated; /* a rule names it */
};

/* One part of the change in cycles. */
struct cause {
	const char *name;
	double cycles;
	double pct; /* of the baseline's cycles */
};

/* One side against the baseline. */
struct contrast {
	const struct side *baseline, *side;
	const char *unlike; /* why their simulated counts are not to be compared; or NULL */
	VECTOR(struct change) changes; /* times, then events, then metrics */

	/* Largest first; they add up to `whole`. Empty where the counts do not allow it. */
	VECTOR(struct cause) causes;
	struct cause whole;

	row_change_list rows; /* of the sides' profiles, where both have one */

	/* Where the elapsed time clearly changed: the part of the time that explains it. */
	const struct change *elapsed; /* else NULL */
	enum time_cause time_cause;
	bool is_new_cause; /* the faster side hardly has that part */
};

struct comparison {
	const struct side *baseline;
	VECTOR(struct contrast) contrasts;
	VECTOR(struct gate) gates; /* for each rule, one for each contrast */
	enum gate_outcome outcome; /* of them all */
	size_t tested;		   /* rows */
	string_list warnings, notes;
};

struct comparison_request {
	struct side *sides;
	size_t side_count;
	gate_rule_list rules;
	enum gate_outcome if_inconclusive;
	unsigned first_look; /* where sampling goes on until the rules are decided; else 0 */
};

/* Sides with nothing in common are -ENODATA, unless there are rules: those are then untested. */
int comparison_make(struct arena *arena, const struct comparison_request *request,
		    struct comparison *out, struct pmustat_diag *diag);

/* Whether an early look is due after the sides' runs so far, and decides every rule. */
bool comparison_can_stop(const struct comparison_request *request);

/* Whether no rule has a row to test, so that more runs would be in vain. */
bool comparison_lacks_rows(const struct comparison_request *request);

/* Parts of comparison_make. */
void contrast_explain(struct arena *arena, struct contrast *contrast);
void contrast_explain_time(struct contrast *contrast);
const char *simulations_differ(struct arena *arena, const struct side *baseline,
			       const struct side *side);
void comparison_warn(struct arena *arena, struct comparison *comparison);
