#include "metrics/erratum_trial.h"

#include <math.h>

#include "platform/lists.h"

enum {
	ROUNDS = 3
};

struct distortion {
	const char *key;
	struct formula *formula;
};

struct bench {
	const struct erratum_trial *trial;
	struct arena *arena;
	VECTOR(struct distortion) distortions;
	unsigned round;
	const char *idle; /* an event whose true count is 0, or NULL */
	bool out_of_memory;
};

static const char *key_of(const struct bench *bench, const char *name)
{
	const struct erratum_trial *trial = bench->trial;

	return trial->event_key ? trial->event_key(trial->context, name) : name;
}

/* Unrelated counts of one magnitude, and others in each round. */
static double true_count(const struct bench *bench, const char *key)
{
	uint32_t mixed = (name_hash(key) + bench->round * 0x9e3779b9U) * 0x85ebca6bU;

	return name_equal(key, bench->idle) ? 0 : 1e6 + (mixed >> 8) % 9000000;
}

static const struct distortion *distortion_of(const struct bench *bench, const char *key)
{
	vector_for_each(distortion, &bench->distortions)
		if (name_equal(distortion->key, key))
			return distortion;
	return NULL;
}

/* The value of each node; the last is the result. NULL when memory has run out. */
static double *node_values(struct bench *bench, const struct formula *formula, bool distorted);

static double evaluate(struct bench *bench, const struct formula *formula, bool distorted)
{
	const double *values = node_values(bench, formula, distorted);

	return values[formula->node_count - 1];
}

static double *node_values(struct bench *bench, const struct formula *formula, bool distorted)
{
	double *inputs = arena_array(bench->arena, double, formula->inputs.count);
	double *values = arena_array(bench->arena, double, formula->node_count);

	for (size_t i = 0; i < formula->inputs.count; i++) {
		const char *key = key_of(bench, formula->inputs.items[i]);
		const struct distortion *distortion = distorted ? distortion_of(bench, key) : NULL;

		inputs[i] = distortion ? evaluate(bench, distortion->formula, false)
				       : true_count(bench, key);
	}
	values[formula->node_count - 1] = formula_evaluate(formula, inputs, NULL, values);
	return values;
}

static bool is_close(double left, double right)
{
	return left == right || (isnan(left) && isnan(right)) ||
	       fabs(left - right) <= 1e-9 * fmax(fabs(left), fabs(right));
}

static bool always_equal(struct bench *bench, const struct formula *over_distorted,
			 const struct formula *over_true)
{
	for (bench->round = 0; bench->round < ROUNDS; bench->round++)
		if (!is_close(evaluate(bench, over_distorted, true),
			      evaluate(bench, over_true, false)))
			return false;
	return true;
}

/* Whether some difference in the formula vanishes just when the event's true count does. */
static bool recovers(struct bench *bench, const struct formula *formula, const char *key)
{
	const double *busy = node_values(bench, formula, true), *idle;

	bench->idle = key;
	idle = node_values(bench, formula, true);
	bench->idle = NULL;
	for (size_t i = 0; busy && idle && i < formula->node_count; i++) {
		enum formula_op op = formula->nodes[i].op;

		if ((op == FORMULA_SUBTRACT || op == FORMULA_ADD) &&
		    fabs(idle[i]) < 1e-9 * fabs(busy[i]))
			return true;
	}
	return false;
}

static bool reads(const struct bench *bench, const struct formula *formula, const char *key)
{
	vector_for_each(input, &formula->inputs)
		if (name_equal(key_of(bench, *input), key))
			return true;
	return false;
}

static int load_distortions(struct bench *bench, struct pmustat_diag *diag)
{
	struct list_reader pairs = { .rest = bench->trial->erratum->distorts };

	while (list_next(&pairs)) {
		struct distortion distortion = { arena_strdup(bench->arena,
							      key_of(bench, pairs.name)) };
		int error = formula_compile(bench->arena, pairs.value, &(struct formula_env){ 0 },
					    &distortion.formula, diag);

		if (error) {
			diag_prefix(diag, "erratum %s", bench->trial->erratum->name);
			return -EINVAL;
		}
		vector_push(bench->arena, &bench->distortions, distortion);
	}
	return 0;
}

int erratum_try(const struct erratum_trial *trial, struct erratum_findings *out,
		struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct bench bench = { .trial = trial, .arena = arena };
	int error = load_distortions(&bench, diag);
	bool sways_affected, sways_sound, recovers_all = true, recovers_any = false;

	if (error)
		return error;
	sways_affected = !always_equal(&bench, trial->affected, trial->affected);
	sways_sound = !always_equal(&bench, trial->sound, trial->sound);
	*out = (struct erratum_findings){
		.matters = sways_affected || sways_sound,
		.agrees = always_equal(&bench, trial->affected, trial->sound),
	};
	vector_for_each(distortion, &bench.distortions) {
		if (reads(&bench, trial->affected, distortion->key))
			recovers_all &= recovers(&bench, trial->affected, distortion->key);
		recovers_any |= recovers(&bench, trial->sound, distortion->key);
	}
	out->corrected = out->matters && (out->agrees || !sways_affected || recovers_all);
	out->misapplied = sways_sound && !out->agrees && recovers_any;
	return 0;
}
