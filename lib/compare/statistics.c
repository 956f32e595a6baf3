#include "compare/statistics.h"

#include <stdlib.h>

#include "eval/moments.h"

struct summary summarise(const double *values, size_t count)
{
	struct moments moments = { 0 };

	for (size_t i = 0; i < count; i++)
		moments = moments_with(moments, values[i]);
	return (struct summary){ moments.count, count ? moments.mean : NAN,
				 moments_variance(moments) };
}

static double log_gamma(double x)
{
	return lgamma_r(x, &(int){ 0 }); /* lgamma writes a global */
}

/* The regularised incomplete beta function, by the continued fraction of DLMF 8.17.22. */
static double incomplete_beta(double x, double a, double b)
{
	double fraction = 0;

	if (x <= 0)
		return 0;
	/* The fraction converges quickly only on this side. */
	if (x > (a + 1) / (a + b + 2))
		return 1 - incomplete_beta(1 - x, b, a);
	for (int m = 200; m >= 0; m--) {
		fraction = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) /
			   (1 + fraction);
		if (m)
			fraction =
				m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / (1 + fraction);
	}
	return exp(a * log(x) + b * log1p(-x) + log_gamma(a + b) - log_gamma(a) - log_gamma(b)) /
	       (a * (1 + fraction));
}

double student_two_sided(double t, double freedom)
{
	return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

double student_critical(double freedom)
{
	double t = 1.959; /* below the root, from where Newton's steps rise to it on this convex
			     tail */
	double scale =
		exp(log_gamma((freedom + 1) / 2) - log_gamma(freedom / 2)) / sqrt(freedom * M_PI);

	for (int i = 0; i < 50; i++) {
		double density = scale * pow(1 + t * t / freedom, -(freedom + 1) / 2);
		double step = (student_two_sided(t, freedom) - SIGNIFICANCE) / (2 * density);

		t += step;
		if (fabs(step) < 1e-11)
			break;
	}
	return t;
}

/* The ratios r that the data allow solve (b - r a)² = t² (vb + r² va). */
static void bound_percentage(double a, double va, double b, double vb, double t,
			     struct difference *out)
{
	double leading = a * a - t * t * va, centre, reach;

	if (leading <= 0) /* the baseline may be 0 */
		return;
	centre = 100 * (a * b / leading - 1) * copysign(1, a);
	reach = 100 * t * sqrt(vb * leading + va * b * b) / leading;
	out->pct_low = centre - reach;
	out->pct_high = centre + reach;
}

struct difference difference_of(struct summary baseline, struct summary candidate)
{
	double va = baseline.variance / baseline.count, vb = candidate.variance / candidate.count;
	double change = candidate.mean - baseline.mean, error = sqrt(va + vb), freedom, t = 0;
	struct difference out = { change, NAN, NAN, NAN, NAN, NAN, NAN };

	if (baseline.mean != 0 || change == 0)
		out.pct = change == 0 ? 0 : 100 * change / fabs(baseline.mean);
	if (!isfinite(error) || !isfinite(change))
		return out;
	out.p_value = change == 0;
	if (error > 0) {
		double share = va / (va + vb);

		freedom = 1 / (share * share / (baseline.count - 1) +
			       (1 - share) * (1 - share) / (candidate.count - 1));
		t = student_critical(freedom);
		out.p_value = student_two_sided(change / error, freedom);
	}
	out.low = change - t * error;
	out.high = change + t * error;
	bound_percentage(baseline.mean, va, candidate.mean, vb, t, &out);
	return out;
}

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double holm_cutoff(double *p_values, size_t count)
{
	double cutoff = -1;

	qsort(p_values, count, sizeof(*p_values), ascending);
	for (size_t i = 0; i < count && p_values[i] <= SIGNIFICANCE / (double)(count - i); i++)
		cutoff = p_values[i];
	return cutoff;
}

static double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), ascending);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

size_t count_outliers(double *values, size_t count)
{
	double centre, limit;
	size_t outliers = 0;

	if (count < 5)
		return 0;
	centre = median(values, count);
	for (size_t i = 0; i < count; i++)
		values[i] = fabs(values[i] - centre);
	/* However steady the other runs are, one within 5% of them is not worth a warning. */
	limit = fmax(3.5 / 0.6745 * median(values, count), 0.05 * fabs(centre));
	for (size_t i = 0; i < count; i++)
		outliers += values[i] > limit;
	return outliers;
}
