#include "compare/sequential.h"

#include "compare/statistics.h"

/* What the early looks have spent in this many rounds. It stays below 40% of the whole. */
static double alpha_spent(unsigned first_look, uint64_t rounds)
{
	double looks = 0;

	for (uint64_t due = first_look; first_look && due <= rounds; due *= 2)
		looks++;
	return 0.4 * SIGNIFICANCE * looks / (looks + 4);
}

double sequential_look_alpha(unsigned first_look, uint64_t rounds)
{
	return rounds ? alpha_spent(first_look, rounds) - alpha_spent(first_look, rounds - 1) : 0;
}

double sequential_last_alpha(unsigned first_look, uint64_t rounds)
{
	return SIGNIFICANCE - alpha_spent(first_look, rounds);
}
