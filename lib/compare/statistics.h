/* Tests for a difference of two means whose variances may differ. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SIGNIFICANCE 0.05

struct summary {
	double count, mean;
	double variance; /* of one value; NaN below two */
};

/* What a test cannot give is NaN. The intervals are at 95%. */
struct difference {
	double change, low, high;      /* Welch's */
	double pct, pct_low, pct_high; /* Fieller's, which allows for noise in the baseline too */
	double p_value;
};

struct summary summarise(const double *values, size_t count);
struct difference difference_of(struct summary baseline, struct summary candidate);

/* Student's t distribution: the chance of a value beyond ±t, and the t where that is 5%. */
double student_two_sided(double t, double freedom);
double student_critical(double freedom);

/*
 * Holm's method: a p-value at or below the result is significant, and the chance of any false alarm
 * among them all stays within 5%. It sorts `p_values`, and gives -1 where none is significant.
 */
double holm_cutoff(double *p_values, size_t count);

/* Values far from the median by Iglewicz and Hoaglin's score. It overwrites `values`. */
size_t count_outliers(double *values, size_t count);
