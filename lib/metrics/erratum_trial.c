#include "metrics/erratum_trial.h"

#include <errno.h>
#include <math.h>

#include "platform/lists.h"

/* One set of true counts. */
struct trial_point {
	const struct erratum_trial *trial;
	unsigned round;
	const char *fixed; /* an event whose count is `its_count`, or NULL */
	double its_count;
};

/* From 1e6 to 1e9, evenly in the exponent, so that some rounds have each count above another. */
static double true_count(struct trial_point point, const char *key)
{
	uint32_t mixed = (name_hash(key) + point.round * 0x9e3779b9U) * 0x85ebca6bU;

	mixed = (mixed ^ mixed >> 15) * 0xc2b2ae35U;
	return name_equal(key, point.fixed) ? point.its_count : exp2(20 + 10 * (mixed / 0x1p32));
}

/* On the heap: the value of each node, of which the last is the result. */
static double *node_values(struct trial_point point, const struct formula *formula,
			   uint64_t errata);

static double evaluate(struct trial_point point, const struct formula *formula, uint64_t errata)
{
	double *values = node_values(point, formula, errata),
	       result = values[formula->node_count - 1];

	heap_free(values);
	return result;
}

/* Several errata of one event add up. */
static double reported_count(struct trial_point point, const char *key, uint64_t errata)
{
	point.its_count = true_count(point, key);
	point.fixed = key;
	for (; errata; errata &= errata - 1)
		vector_for_each(distortion,
				&point.trial->errata.items[__builtin_ctzll(errata)].distortions)
			if (name_equal(distortion->key, key))
				point.its_count = evaluate(point, distortion->formula, 0);
	return point.its_count;
}

static double *node_values(struct trial_point point, const struct formula *formula, uint64_t errata)
{
	const struct erratum_trial *trial = point.trial;
	double *values = heap_alloc(formula->node_count + formula->inputs.count, sizeof(*values));
	double *inputs = values + formula->node_count;

	for (size_t i = 0; i < formula->inputs.count; i++)
		inputs[i] = reported_count(
			point, trial->event_key(trial->context, formula->inputs.items[i]), errata);
	values[formula->node_count - 1] = formula_evaluate(formula, inputs, NULL, values);
	return values;
}

int trial_add_erratum(struct erratum_trial *trial, const struct catalog_erratum *erratum,
		      struct pmustat_diag *diag)
{
	struct list_reader pairs = { .rest = erratum->distorts };
	struct tried_erratum tried = { .entry = *erratum };

	while (list_next(&pairs)) {
		struct distortion distortion = {
			.key = arena_strdup(trial->arena,
					    trial->event_key(trial->context, pairs.name))
		};

		if (formula_compile(trial->arena, pairs.value, &(struct formula_env){ 0 },
				    &distortion.formula, diag)) {
			diag_prefix(diag, "erratum %s", erratum->name);
			return -EINVAL;
		}
		vector_push(trial->arena, &tried.distortions, distortion);
	}
	vector_push(trial->arena, &trial->errata, tried);
	return 0;
}

static bool reads(const struct erratum_trial *trial, const struct formula *formula, const char *key)
{
	vector_for_each(input, &formula->inputs)
		if (name_equal(trial->event_key(trial->context, *input), key))
			return true;
	return false;
}

bool trial_touches(const struct erratum_trial *trial, size_t erratum, const struct formula *formula)
{
	vector_for_each(distortion, &trial->errata.items[erratum].distortions)
		if (reads(trial, formula, distortion->key))
			return true;
	return false;
}

bool trial_differs(const struct erratum_trial *trial, const struct formula *left,
		   uint64_t left_errata, const struct formula *right, uint64_t right_errata)
{
	for (struct trial_point point = { .trial = trial }; point.round < trial->rounds;
	     point.round++) {
		double one = evaluate(point, left, left_errata),
		       other = evaluate(point, right, right_errata);

		if (one != other && !(isnan(one) && isnan(other)) &&
		    !(fabs(one - other) <= 1e-7 * fmax(fabs(one), fabs(other))))
			return true;
	}
	return false;
}

/* Whether some difference in the formula vanishes just when the event's true count does. */
static bool recovers(const struct erratum_trial *trial, uint64_t errata,
		     const struct formula *formula, const char *key)
{
	double *busy = node_values((struct trial_point){ .trial = trial }, formula, errata);
	double *idle =
		node_values((struct trial_point){ .trial = trial, .fixed = key }, formula, errata);
	bool found = false;

	for (size_t i = 0; i < formula->node_count; i++)
		found |= (formula->nodes[i].op == FORMULA_SUBTRACT ||
			  formula->nodes[i].op == FORMULA_ADD) &&
			 fabs(idle[i]) < 1e-9 * fabs(busy[i]);
	heap_free(busy);
	heap_free(idle);
	return found;
}

struct erratum_findings trial_judge(const struct erratum_trial *trial, size_t erratum,
				    const struct formula *affected, const struct formula *sound)
{
	uint64_t alone = UINT64_C(1) << erratum;
	bool sways_affected = trial_differs(trial, affected, alone, affected, 0);
	bool sways_sound = trial_differs(trial, sound, alone, sound, 0);
	struct erratum_findings found = { .matters = sways_affected || sways_sound,
					  .agrees = !trial_differs(trial, affected, alone, sound,
								   0) };
	bool recovers_all = true, recovers_any = false;

	vector_for_each(distortion, &trial->errata.items[erratum].distortions) {
		if (reads(trial, affected, distortion->key))
			recovers_all &= recovers(trial, alone, affected, distortion->key);
		recovers_any |= recovers(trial, alone, sound, distortion->key);
	}
	found.corrected = found.matters && (found.agrees || !sways_affected || recovers_all);
	found.misapplied = sways_sound && !found.agrees && recovers_any;
	return found;
}
