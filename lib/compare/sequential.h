/*
 * Sampling until the rules are decided. Each look at the data is another chance of a wrong answer,
 * so the looks share SIGNIFICANCE: a little for each early one, and the rest for the last. They
 * come after `first_look` rounds, twice as many, four times as many, and so on.
 */
#pragma once

#include <stdint.h>

enum {
	FIRST_LOOK_TIMED = 5,
	FIRST_LOOK_SIMULATED = 2, /* enough to see that a count repeats */
};

/* The alpha of the early look that is due after this many rounds, or 0 where none is. */
double sequential_look_alpha(unsigned first_look, uint64_t rounds);

/* The alpha of a last look after this many rounds: what the early ones have left. */
double sequential_last_alpha(unsigned first_look, uint64_t rounds);
