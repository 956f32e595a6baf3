#include "compare/statistics.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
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

double student_critical(double freedom, double alpha)
{
	double t = 1; /* below the root, from where Newton's steps rise to it on this convex tail */
	double scale =
		exp(log_gamma((freedom + 1) / 2) - log_gamma(freedom / 2)) / sqrt(freedom * M_PI);

	for (int i = 0; i < 100; i++) {
		double density = scale * pow(1 + t * t / freedom, -(freedom + 1) / 2);
		double step = (student_two_sided(t, freedom) - alpha) / (2 * density);

		t += step;
		if (fabs(step) < 1e-9 * t)
			break;
	}
	return t;
}

/* A mean, and half the width of its interval. */
struct mean_margin {
	double mean, margin;
};

/* The ratios r = b/a that the data allow solve (b - r a)² ≤ margin_b² + r² margin_a². */
static void bound_percentage(struct mean_margin a, struct mean_margin b, bool never_negative,
			     struct difference *out)
{
	double leading = (a.mean - a.margin) * (a.mean + a.margin);
	double constant = (b.mean - b.margin) * (b.mean + b.margin);
	double root = sqrt(b.margin * b.margin * leading + a.margin * a.margin * b.mean * b.mean);

	if (leading > 0) {
		double centre = 100 * (a.mean * b.mean - leading) / leading * copysign(1, a.mean);

		out->pct_low = centre - 100 * root / leading;
		out->pct_high = centre + 100 * root / leading;
	} else if (never_negative && a.mean > 0) {
		/* The baseline may be 0, so no ratio is too high. */
		out->pct_low =
			constant > 0 ? 100 * (constant / (a.mean * b.mean + root) - 1) : -100;
		out->pct_high = INFINITY;
	}
}

/* With few runs the intervals are wide enough to hold changes that cannot happen. */
static void keep_within(struct possible_range range, struct mean_margin a, struct difference *out)
{
	double least = fmax(range.low, a.mean - a.margin),
	       most = fmin(range.high, a.mean + a.margin);

	out->low = fmax(out->low, range.low - most);
	out->high = fmin(out->high, range.high - least);
	if (range.low < 0 || isnan(out->pct_low))
		return;
	out->pct_low = fmax(out->pct_low, 100 * (range.low / most - 1));
	out->pct_high = fmin(out->pct_high, 100 * (range.high / least - 1));
}

static bool is_within(struct possible_range range, double value)
{
	return range.low <= value && value <= range.high;
}

struct difference difference_of(struct summary baseline, struct summary candidate,
				struct possible_range range, double alpha)
{
	double va = baseline.variance / baseline.count, vb = candidate.variance / candidate.count;
	double change = candidate.mean - baseline.mean, error = sqrt(va + vb), freedom, t;
	struct difference out = {
		.change = change,
		.low = NAN,
		.high = NAN,
		.pct = NAN,
		.pct_low = NAN,
		.pct_high = NAN,
		.p_value = NAN,
	};
	struct mean_margin a = { .mean = baseline.mean }, b = { .mean = candidate.mean };
	bool in_range = is_within(range, a.mean) && is_within(range, b.mean);

	if (baseline.mean != 0 || change == 0)
		out.pct = change == 0 ? 0 : 100 * change / fabs(baseline.mean);
	if (!isfinite(error) || !isfinite(change))
		return out;
	if (error == 0) {
		out.low = out.high = change;
		out.pct_low = out.pct_high = out.pct;
		out.p_value = change == 0;
		return out;
	}
	freedom = 1 / (pow(va / (va + vb), 2) / fmax(1, baseline.count - 1) +
		       pow(vb / (va + vb), 2) / fmax(1, candidate.count - 1));
	t = student_critical(freedom, alpha);
	out.p_value = student_two_sided(change / error, freedom);
	out.low = change - t * error;
	out.high = change + t * error;
	a.margin = t * sqrt(va);
	b.margin = t * sqrt(vb);
	bound_percentage(a, b, in_range && range.low >= 0, &out);
	if (in_range)
		keep_within(range, a, &out);
	return out;
}

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double holm_cutoff(double *p_values, size_t count, double alpha)
{
	double cutoff = -1;

	qsort(p_values, count, sizeof(*p_values), ascending);
	for (size_t i = 0; i < count && p_values[i] <= alpha / (double)(count - i); i++)
		cutoff = p_values[i];
	return cutoff;
}

static double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), ascending);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

size_t count_outliers(const double *values, size_t count)
{
	double *distances, centre, limit;
	size_t outliers = 0;

	if (count < 5)
		return 0;
	distances = memcpy(heap_alloc(count, sizeof(*values)), values, count * sizeof(*values));
	centre = median(distances, count);
	for (size_t i = 0; i < count; i++)
		distances[i] = fabs(distances[i] - centre);
	/* However steady the other runs are, one within 5% of them is not worth a warning. */
	limit = fmax(3.5 / 0.6745 * median(distances, count), 0.05 * fabs(centre));
	for (size_t i = 0; i < count; i++)
		outliers += distances[i] > limit;
	heap_free(distances);
	return outliers;
}
