/* Small programs whose behaviour is known. */
#pragma once

#include "base/arena.h"

enum {
	STEPS = 4000000, /* of the loop, and of the branches */
	LOADS = 1000000, /* of a chase */
	INSTRUCTIONS_PER_TURN = 2,
};

enum exercise {
	NO_EXERCISE,
	COUNTED_LOOP,
	NEAR_CHASE, /* dependent loads within a few cache lines */
	FAR_CHASE,  /* the same, in random order over more than any L1 cache holds */
	REGULAR_BRANCHES,
	RANDOM_BRANCHES, /* the same code, with a branch that goes either way by chance */
};

struct exercises {
	void *near_ring, *far_ring;
};

void exercises_prepare(struct arena *arena, struct exercises *out);
bool exercise_exists(enum exercise exercise); /* the counted loop needs assembly language */
void exercise_run(const struct exercises *exercises, enum exercise exercise);
