#include "profile/changes.h"

#include <math.h>
#include <stdlib.h>

#include "base/names.h"

/* Two runs of one program may differ by this much in speed, on a machine that does other work. */
static const double DRIFT = 0.2;

/* Of the total: less than this is not worth a row. */
static const double SMALLEST_SHARE = 1e-4;

struct profile_digest profile_digest(struct arena *arena, const struct ranking *ranking)
{
	const struct event *event = &ranking->measurement.selection->events.items[ranking->lead];
	size_t members = ranking->measurement.plan->members.count;
	struct profile_digest digest = {
		.event = arena_strdup(arena, event->name),
		.key = arena_printf(arena, "%s:%s", event->key, event->modifiers),
		.unit = arena_strdup(arena, event->unit),
		.kind = ranking->measurement.breakdown,
		.is_sampled = ranking->profile->kind != PROFILE_SIMULATED,
		.is_suspect = ranking->results->rows->events[ranking->lead].trust >= TRUST_SUSPECT,
	};

	vector_for_each(row, &ranking->rows) {
		struct samples sum = { 0 };

		for (size_t i = 0; i < members; i++)
			if (ranking->is_lead_member[i])
				samples_add(&sum,
					    &ranking->samples.items[row->index * members + i]);
		vector_push(arena, &digest.rows,
			    (struct digest_row){ .name = arena_strdup(arena, row->name),
						 .value = row->weight * event->scale,
						 .samples = sum.squares > 0
								    ? sum.weight * sum.weight /
									      sum.squares
								    : 0 });
		digest.total += row->weight * event->scale;
		digest.sample_count += digest.rows.items[digest.rows.count - 1].samples;
	}
	return digest;
}

/* A row with no samples may still have had about one. */
static double variance_of(const struct profile_digest *digest, const struct digest_row *row)
{
	if (!digest->is_sampled || !(digest->sample_count > 0))
		return 0;
	return row->samples > 0 ? row->value * row->value / row->samples
				: pow(digest->total / digest->sample_count, 2);
}

/*
 * A machine that runs faster or slower moves every row alike. So beside its value, a row's share
 * must have changed, unless the value moved by more than such a drift.
 */
static bool has_changed(const struct profile_digest *before, const struct profile_digest *after,
			const struct digest_row *old, const struct digest_row *new, double z)
{
	double change = fabs(new->value - old->value), old_variance = variance_of(before, old),
	       new_variance = variance_of(after, new);
	double noise = z * sqrt(old_variance + new_variance);
	double share_noise = z * sqrt(old_variance / pow(before->total, 2) +
				      new_variance / pow(after->total, 2));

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
	static const struct digest_row absent = { 0 };
	double z = critical_deviate(MAX(before->rows.count, after->rows.count));
	bool *matched = arena_array(arena, bool, after->rows.count);
	struct names later = { .exact_case = true };
	row_change_list changes = { 0 };

	if (!before->key || !text_equal(before->key, after->key) || before->is_suspect ||
	    after->is_suspect || before->is_sampled != after->is_sampled)
		return changes;
	for (size_t i = 0; i < after->rows.count; i++)
		names_put(arena, &later, after->rows.items[i].name, (int)i);
	for (size_t i = 0; i < before->rows.count + after->rows.count; i++) {
		const struct digest_row *old =
			i < before->rows.count ? &before->rows.items[i] : &absent;
		int match =
			old->name ? names_find(&later, old->name) : (int)(i - before->rows.count);
		const struct digest_row *new = match == NONE ? &absent : &after->rows.items[match];
		double change = new->value - old->value,
		       margin = 1.96 * sqrt(variance_of(before, old) + variance_of(after, new));

		if (match != NONE && matched[match])
			continue;
		if (match != NONE)
			matched[match] = true;
		if (has_changed(before, after, old, new, z))
			vector_push(arena, &changes,
				    (struct row_change){ .name = old->name ? old->name : new->name,
							 .before = old->value,
							 .after = new->value,
							 .low = change - margin,
							 .high = change + margin });
	}
	if (changes.count)
		qsort(changes.items, changes.count, sizeof(*changes.items), largest_first);
	return changes;
}
