/* The bounds are wide: they catch a counter that is dead or counts the wrong thing. */
#include "info/checks.h"

#include <math.h>
#include <stdio.h>

void outcome_set(struct outcome *outcome, enum check_result result, const char *format, ...)
{
	va_list arguments;

	outcome->result = result;
	va_start(arguments, format);
	vsnprintf(outcome->detail, sizeof(outcome->detail), format, arguments);
	va_end(arguments);
}

static void judge_instructions(const struct observation *seen, const struct observation *control,
			       struct outcome *outcome)
{
	const double expected = (double)STEPS * INSTRUCTIONS_PER_TURN;

	(void)control;
	outcome_set(outcome, fabs(seen->value / expected - 1) <= 0.02 ? PASS : FAIL,
		    "%.0f %s in a counted loop; expected %.0f, within 2%%", seen->value, seen->name,
		    expected);
}

static void judge_cycles(const struct observation *seen, const struct observation *control,
			 struct outcome *outcome)
{
	double each = seen->value / STEPS;

	(void)control;
	outcome_set(outcome, each >= 0.1 && each <= 10 ? PASS : FAIL,
		    "%.2f %s for each turn of that loop; expected 0.1 to 10", each, seen->name);
}

static void judge_cache(const struct observation *seen, const struct observation *control,
			struct outcome *outcome)
{
	double far = seen->value / LOADS, near = control->value / LOADS;

	outcome_set(outcome, far >= 0.5 && far <= 5 && near <= 0.05 ? PASS : FAIL,
		    "%.2f %s for each load of a pointer chase over 16 MiB, and %.2f over 2 KiB; "
		    "expected 0.5 to 5, and at most 0.05",
		    far, seen->name, near);
}

static void judge_branches(const struct observation *seen, const struct observation *control,
			   struct outcome *outcome)
{
	double random = seen->value / STEPS, regular = control->value / STEPS;

	outcome_set(outcome, random >= 0.3 && random <= 1 && regular <= 0.05 ? PASS : FAIL,
		    "%.2f %s for each random branch, and %.2f for each regular one; "
		    "expected 0.3 to 1, and at most 0.05",
		    random, seen->name, regular);
}

static void judge_memory_bound(const struct observation *seen, const struct observation *control,
			       struct outcome *outcome)
{
	(void)control;
	outcome_set(
		outcome, seen->is_largest && seen->value > 0 ? PASS : FAIL,
		"%s is %.2f in the pointer chase, and %s the largest part; expected the largest",
		seen->name, seen->value, seen->is_largest && seen->value > 0 ? "is" : "is not");
}

static void judge_branch_bound(const struct observation *seen, const struct observation *control,
			       struct outcome *outcome)
{
	outcome_set(outcome,
		    seen->value > 0 && seen->value > 1.2 * fabs(control->value) ? PASS : FAIL,
		    "%s is %.2f with random branches, and %.2f with regular ones; "
		    "expected at least a fifth more",
		    seen->name, seen->value, control->value);
}

static const struct self_check checks[] = {
	{ "instructions", judge_instructions, COUNTED_LOOP, .event = "instructions" },
	{ "cycles", judge_cycles, COUNTED_LOOP, .event = "cycles" },
	{ "cache-misses", judge_cache, FAR_CHASE, .control = NEAR_CHASE,
	  .event = "L1-dcache-load-misses" },
	{ "branch-misses", judge_branches, RANDOM_BRANCHES, .control = REGULAR_BRANCHES,
	  .event = "branch-misses" },
	{ "topdown-memory", judge_memory_bound, FAR_CHASE,
	  .nodes = { "backend_bound", "backend_stalls", "EXECUTION_STALL_CPI", "stall_cpi",
		     "stalled_slots" } },
	{ "topdown-branches", judge_branch_bound, RANDOM_BRANCHES, .control = REGULAR_BRANCHES,
	  .nodes = { "bad_speculation", "frontend_stalls", "DISPATCH_STALL_CPI",
		     "nothing_dispatched_cpi" } },
};

const struct self_check *check_at(size_t index)
{
	return index < ARRAY_SIZE(checks) ? &checks[index] : NULL;
}
