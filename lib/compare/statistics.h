/* Tests for a difference of two means whose variances may differ. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The chance of a false alarm that a whole comparison accepts. */
#define SIGNIFICANCE 0.05

struct summary {
	double count, mean;
	double variance; /* of one value; NaN below two */
};

/* The values that a quantity can take at all. An open end is infinite. */
struct possible_range {
	double low, high;
};

/* What a test cannot give is NaN. An end of an interval that the data leave open is infinite. */
struct difference {
	double change, low, high;      /* Welch's */
	double pct, pct_low, pct_high; /* Fieller's, which allows for noise in the baseline too */
	double p_value;
};

struct summary summarise(const double *values, size_t count);

/* Each interval misses the true change with a chance of `alpha`. */
struct difference difference_of(struct summary baseline, struct summary candidate,
				struct possible_range range, double alpha);

/* Student's t distribution: the chance of a value beyond ±t, and the t where that is `alpha`. */
double student_two_sided(double t, double freedom);
double student_critical(double freedom, double alpha);

/*
 * Holm's method: a p-value at or below the result is significant, and the chance of any false alarm
 * among them all stays within `alpha`. It sorts `p_values`, and gives -1 where none is significant.
 */
double holm_cutoff(double *p_values, size_t count, double alpha);

/* Values far from the median by Iglewicz and Hoaglin's score. */
size_t count_outliers(const double *values, size_t count);
