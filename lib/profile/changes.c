#include "profile/changes.h"

#include <math.h>
#include <stdlib.h>

#include "base/names.h"

/* Two runs of one program may differ by this much in speed, on a machine that does other work. */
static const double DRIFT = 0.2;

/* Of the total: less than this is not worth a row. */
static const double SMALLEST_SHARE = 1e-4;

/* What goes by one name in the two profiles. */
struct row_pair {
	const char *name;
	struct digest_row old, new;
};

struct pairing {
	struct row_pair *pairs;
	struct names index; /* its count is theirs */
};

struct profile_digest profile_digest(struct arena *arena, const struct ranking *ranking)
{
	const struct event *event = lead_event(ranking);
	struct profile_digest digest = {
		.event = arena_strdup(arena, event->name),
		.key = arena_printf(arena, "%s:%s", event->key, event->modifiers),
		.unit = arena_strdup(arena, event->unit),
		.kind = ranking->measurement.breakdown,
		.is_sampled = ranking->profile->kind != PROFILE_SIMULATED,
		.is_suspect = ranking->results->rows->events[ranking->lead].trust >= TRUST_SUSPECT,
	};
	double all_samples = 0;

	vector_for_each(row, &ranking->rows) {
		double samples = effective_count(ranking_samples(ranking, row, ranking->lead));
		double value = row->weight * event->scale;

		vector_push(arena, &digest.rows,
			    (struct digest_row){ .name = arena_strdup(arena, row->name),
						 .brief = arena_strdup(arena, row->label.brief),
						 .value = value,
						 .variance = samples > 0 ? value * value / samples
									 : 0 });
		digest.total += value;
		all_samples += samples;
	}
	digest.least_variance = all_samples > 0 ? pow(digest.total / all_samples, 2) : 0;
	return digest;
}

/*
 * A name may hold a thread's id, or a program's own name, or only tell namesakes apart that the
 * other profile lacks. Rows whose name is not in both profiles therefore go by their brief one.
 */
static void pair_rows(struct arena *arena, struct pairing *pairing,
		      const struct profile_digest *own, const struct profile_digest *other,
		      bool is_old)
{
	struct names others = { .exact_case = true };

	vector_for_each(row, &other->rows)
		names_put(arena, &others, row->name, 0);
	vector_for_each(row, &own->rows) {
		const char *name = names_find(&others, row->name) == NONE ? row->brief : row->name;
		int index = names_find(&pairing->index, name);
		struct digest_row *sum;

		if (index == NONE) {
			index = (int)pairing->index.count;
			names_put(arena, &pairing->index, name, index);
			pairing->pairs[index].name = name;
		}
		sum = is_old ? &pairing->pairs[index].old : &pairing->pairs[index].new;
		sum->value += row->value;
		sum->variance += row->variance;
	}
}

/*
 * A machine that runs faster or slower moves every row alike. So beside its value, a row's share
 * must have changed, unless the value moved by more than such a drift.
 */
static bool has_changed(const struct profile_digest *before, const struct profile_digest *after,
			const struct digest_row *old, const struct digest_row *new, double z)
{
	double change = fabs(new->value - old->value),
	       noise = z * sqrt(old->variance + new->variance);
	double share_noise = z * sqrt(old->variance / pow(before->total, 2) +
				      new->variance / pow(after->total, 2));

	if (change <= fmax(noise, SMALLEST_SHARE * before->total))
		return false;
	return !before->is_sampled ||
	       fabs(new->value / after->total - old->value / before->total) > share_noise ||
	       change > noise + DRIFT * fmax(old->value, new->value);
}

/* The normal deviate that `rows` tests together pass by chance 5% of the time. */
static double critical_deviate(size_t rows)
{
	double z = 1.96;

	while (erfc(z / sqrt(2)) * (double)rows > 0.05)
		z += 0.01;
	return z;
}

static int largest_first(const void *left, const void *right)
{
	const struct row_change *first = left, *second = right;
	double one = fabs(first->after - first->before),
	       other = fabs(second->after - second->before);

	return (one < other) - (one > other);
}

row_change_list profile_changes(struct arena *arena, const struct profile_digest *before,
				const struct profile_digest *after)
{
	double z = critical_deviate(MAX(before->rows.count, after->rows.count));
	struct pairing pairing = { .pairs = arena_array(arena, struct row_pair,
							before->rows.count + after->rows.count),
				   .index.exact_case = true };
	row_change_list changes = { 0 };

	if (!before->key || !text_equal(before->key, after->key) || before->is_suspect ||
	    after->is_suspect || before->is_sampled != after->is_sampled)
		return changes;
	pair_rows(arena, &pairing, before, after, true);
	pair_rows(arena, &pairing, after, before, false);
	for (struct row_pair *pair = pairing.pairs; pair < pairing.pairs + pairing.index.count;
	     pair++) {
		struct digest_row *old = &pair->old, *new = &pair->new;
		double change = new->value - old->value, margin;

		old->variance = old->variance > 0 ? old->variance : before->least_variance;
		new->variance = new->variance > 0 ? new->variance : after->least_variance;
		margin = 1.96 * sqrt(old->variance + new->variance);
		if (has_changed(before, after, old, new, z))
			vector_push(arena, &changes,
				    (struct row_change){ .name = pair->name,
							 .before = old->value,
							 .after = new->value,
							 .low = change - margin,
							 .high = change + margin });
	}
	if (changes.count)
		qsort(changes.items, changes.count, sizeof(*changes.items), largest_first);
	return changes;
}
