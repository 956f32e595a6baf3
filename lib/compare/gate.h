/* --fail-if: a rule limits the change in one time, event or metric, and a gate is its outcome. */
#pragma once

#include "compare/side.h"

struct gate_rule {
	const char *text, *name;
	bool above; /* it fails above the limit, not below */
	bool in_percent;
	double limit;
};
typedef VECTOR(struct gate_rule) gate_rule_list;

/* The later ones take precedence in the exit status. */
enum gate_outcome {
	GATE_PASS,
	GATE_INCONCLUSIVE,
	GATE_UNTESTED,
	GATE_FAIL,
};

struct change;
struct contrast;

/* One rule, for one side against the baseline. */
struct gate {
	const struct gate_rule *rule;
	const struct contrast *contrast;
	struct change *change;	  /* NULL where a side lacks the row */
	double amount, low, high; /* the change and its interval, in the rule's unit */
	enum gate_outcome outcome;
	enum gate_outcome counts_as; /* the same, unless --if-inconclusive decides it */
	bool is_final;		     /* more runs are not needed, or would not help */
	const char *why_untested;    /* the cause and the remedy */
	double runs_needed;	     /* of each side, where it is inconclusive; may be infinite */
};

int gate_rule_parse(struct arena *arena, const char *text, struct gate_rule *out,
		    struct pmustat_diag *diag);

const char *gate_outcome_name(enum gate_outcome outcome);

/* Finds the rule's row, and marks it as gated. */
struct gate gate_new(const struct gate_rule *rule, const struct contrast *contrast);

/* Gives the gate its outcome, once its row has been tested for significance. */
void gate_decide(struct arena *arena, struct gate *gate);
