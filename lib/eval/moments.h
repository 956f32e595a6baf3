/* A running mean and variance, by Welford's method. */
#pragma once

#include <math.h>

struct moments {
	double count, mean, squares;
};

/* A value that is not finite is left out. */
static inline struct moments moments_with(struct moments moments, double value)
{
	double distance = value - moments.mean;

	if (!isfinite(value))
		return moments;
	moments.count++;
	moments.mean += distance / moments.count;
	moments.squares += distance * (value - moments.mean);
	return moments;
}

/* These are NaN below two values. */
static inline double moments_variance(struct moments moments)
{
	return moments.count > 1 ? moments.squares / (moments.count - 1) : NAN;
}

static inline double moments_standard_error(struct moments moments)
{
	return sqrt(moments_variance(moments) / moments.count);
}
