/* What a job's ranks add up to, how they differ, and which are not there. */
#include <math.h>
#include <stdlib.h>

#include "base/notes.h"
#include "merge/job.h"

/*
 * An outlier is 3.5 robust standard deviations from the median (Iglewicz and Hoaglin's rule). Ranks
 * can be so alike that this is a trifle, so it must also differ by a share of the median.
 */
static const double OUTLIER_DEVIATIONS = 3.5, DEVIATION_PER_MAD = 1.4826, OUTLIER_SHARE = 0.1;

enum {
	FEWEST_FOR_OUTLIERS = 3,
	NAMED_IN_A_NOTE = 20,
};

static int compare_doubles(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

static double median_of(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static int farthest_first(const void *left, const void *right, void *median)
{
	const struct outlier *one = left, *other = right;
	double near = fabs(one->value - *(double *)median);
	double far = fabs(other->value - *(double *)median);

	return near != far ? compare_doubles(&far, &near) : one->rank < other->rank ? -1 : 1;
}

/* `scratch` has room for a value of each rank. */
static void find_variation(struct job *job, const struct cohort *cohort, size_t column,
			   double *scratch, struct variation *out)
{
	size_t width = cohort->values.count / cohort->ranks.count;
	double sum = 0, median, limit;

	*out = (struct variation){ .min = NAN, .max = NAN };
	for (size_t i = 0; i < cohort->ranks.count; i++) {
		double value = cohort->values.items[i * width + column];

		if (isnan(value))
			continue;
		if (!out->count || value < out->min)
			out->min_rank = cohort->ranks.items[i];
		if (!out->count || value > out->max)
			out->max_rank = cohort->ranks.items[i];
		out->min = fmin(out->min, value);
		out->max = fmax(out->max, value);
		sum += scratch[out->count++] = value;
	}
	out->mean = out->count ? sum / (double)out->count : NAN;
	if (out->count < FEWEST_FOR_OUTLIERS)
		return;
	median = median_of(scratch, out->count);
	for (size_t i = 0; i < out->count; i++)
		scratch[i] = fabs(scratch[i] - median);
	limit = fmax(OUTLIER_DEVIATIONS * DEVIATION_PER_MAD * median_of(scratch, out->count),
		     OUTLIER_SHARE * fabs(median));
	for (size_t i = 0; i < cohort->ranks.count; i++) {
		struct outlier rank = { cohort->ranks.items[i],
					cohort->values.items[i * width + column] };

		if (fabs(rank.value - median) > limit)
			vector_push(job->arena, &out->outliers, rank);
	}
	if (out->outliers.count)
		qsort_r(out->outliers.items, out->outliers.count, sizeof(struct outlier),
			farthest_first, &median);
}

static void add_row(struct event_row *sum, const struct event_row *row)
{
	if (row->status != STATUS_COUNTED)
		return;
	if (sum->status != STATUS_COUNTED) {
		*sum = *row;
		return;
	}
	sum->value += row->value;
	sum->raw += row->raw;
	sum->enabled_ns += row->enabled_ns;
	sum->running_ns += row->running_ns;
	sum->has_raw &= row->has_raw;
	sum->partial |= row->partial;
	sum->has_times &= row->has_times;
	sum->running_pct = sum->has_times && sum->enabled_ns
				   ? 100 * (double)sum->running_ns / (double)sum->enabled_ns
				   : fmin(sum->running_pct, row->running_pct);
	sum->trust = row->trust > sum->trust ? row->trust : sum->trust;
	sum->pmu_name = text_equal(sum->pmu_name, row->pmu_name) ? sum->pmu_name : NULL;
	sum->group = sum->group == row->group ? sum->group : NONE;
}

/* `last_cohort` keeps an event that one cohort has twice from being added to itself. */
static void add_to_totals(struct job *job, const struct cohort *cohort, size_t index)
{
	const struct event *event = &cohort->measurement.selection->events.items[index];
	const struct event_row *row = &cohort->results->rows->events[index];
	struct job_event fresh = { event, *row, cohort->events[index].count, cohort };

	if (event->hidden)
		return;
	for (size_t i = 0; cohort != job->cohorts.items[0] && i < job->events.count; i++) {
		struct job_event *total = &job->events.items[i];

		if (total->last_cohort == cohort || !name_equal(total->event->name, event->name) ||
		    !text_equal(total->event->modifiers, event->modifiers) ||
		    !text_equal(total->event->cgroup, event->cgroup) ||
		    !text_equal(total->event->unit, event->unit))
			continue;
		add_row(&total->row, row);
		total->rank_count += fresh.rank_count;
		total->last_cohort = cohort;
		return;
	}
	vector_push(job->arena, &job->events, fresh);
}

/* The cohort's evaluator treats such a rank as it does any stretch in which a group never ran. */
static void note_silent_ranks(struct job *job, const struct cohort *cohort, size_t index)
{
	const struct event *event = &cohort->measurement.selection->events.items[index];
	size_t counted = cohort->events[index].count;

	if (!event->hidden && counted && counted != cohort->ranks.count)
		notes_add(job->arena, &job->notes,
			  "%s has no count on %zu of the ranks on %s: where it was due to count, "
			  "its total is scaled up from the others",
			  event->name, cohort->ranks.count - counted, cohort->name);
}

static void sum_up(struct job *job, struct cohort *cohort)
{
	const struct measured_selection *selection = cohort->measurement.selection;
	size_t events = selection->events.count, rows = events + selection->metrics.count;
	double *scratch = arena_array(job->arena, double, cohort->ranks.count);

	if (job->missing.count || job->empty_files.count)
		evaluator_add(cohort->evaluator,
			      &(struct frame){ .elapsed_ns = TIME_UNKNOWN,
					       .user_ns = TIME_UNKNOWN,
					       .system_ns = TIME_UNKNOWN,
					       .unfinished = true },
			      NULL);
	cohort->results = evaluator_results(cohort->evaluator, SPAN_ALL);
	cohort->events = arena_array(job->arena, struct variation, rows);
	cohort->metrics = cohort->events + events;
	for (size_t i = 0; i < rows; i++) {
		find_variation(job, cohort, i, scratch, &cohort->events[i]);
		if (i < events) {
			add_to_totals(job, cohort, i);
			note_silent_ranks(job, cohort, i);
		}
	}
}

static int by_number(const void *left, const void *right)
{
	const struct rank *one = left, *other = right;

	return (one->number > other->number) - (one->number < other->number);
}

static int find_missing(struct job *job, struct pmustat_diag *diag)
{
	struct rank *sorted = arena_array(job->arena, struct rank, job->ranks.count);
	int64_t next = 0;

	memcpy(sorted, job->ranks.items, job->ranks.count * sizeof(*sorted));
	qsort(sorted, job->ranks.count, sizeof(*sorted), by_number);
	for (size_t i = 0; i <= job->ranks.count; i++) {
		int number = i < job->ranks.count ? sorted[i].number : job->expected_ranks;

		if (i < job->ranks.count && number != NONE && number < next)
			return diag_fail(diag, -EINVAL, "merge the recordings of one job at a time",
					 "%s and %s are both rank %d", sorted[i - 1].file,
					 sorted[i].file, number);
		if (number > next)
			vector_push(job->arena, &job->missing,
				    (struct rank_range){ (int)next, number - 1 });
		next = (int64_t)number + 1;
	}
	return 0;
}

/* Starts an entry of a list in a note. Gives false once the list is long enough. */
static bool put_entry(struct buffer *text, size_t nth)
{
	if (nth <= NAMED_IN_A_NOTE)
		buffer_puts(text, nth == NAMED_IN_A_NOTE ? " and more" : nth ? ", " : "");
	return nth < NAMED_IN_A_NOTE;
}

static void note_list(struct job *job, struct buffer *list, const char *heading)
{
	if (list->length)
		notes_add(job->arena, &job->notes, "%s: %s", heading, buffer_text(list));
	list->length = 0;
}

static void note_gaps(struct job *job)
{
	CLEANUP(buffer_release) struct buffer list = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < job->missing.count && put_entry(&list, i); i++) {
		const struct rank_range *range = &job->missing.items[i];

		if (range->first == range->last)
			buffer_printf(&list, "rank %d", range->first);
		else
			buffer_printf(&list, "ranks %d to %d", range->first, range->last);
	}
	note_list(job, &list, "missing, and so not in the totals");
	for (size_t i = 0; i < job->ranks.count; i++)
		if (job->ranks.items[i].cut_off && put_entry(&list, count++))
			job_put_rank(job, i, &list);
	note_list(job, &list, "cut off, and so counted only in part");
	for (size_t i = 0; i < job->empty_files.count && put_entry(&list, i); i++)
		buffer_puts(&list, job->empty_files.items[i]);
	note_list(job, &list, "empty, or cut off before any readings");
}

static void repeat_rank_notes(struct job *job)
{
	vector_for_each(note, &job->rank_notes) {
		CLEANUP(buffer_release) struct buffer who = { 0 };

		if (note->rank_count != job->ranks.count) {
			job_put_rank(job, note->first_rank, &who);
			if (note->rank_count > 1)
				buffer_printf(&who, " and %zu more", note->rank_count - 1);
			buffer_puts(&who, ": ");
		}
		notes_add(job->arena, &job->notes, "%s%s", buffer_text(&who), note->text);
	}
	if (job->has_more_rank_notes)
		notes_add(job->arena, &job->notes, "the ranks' own reports have more notes");
}

int job_finish(struct job *job, struct pmustat_diag *diag)
{
	int error;

	if (!job->ranks.count)
		return diag_fail(diag, -ENODATA,
				 "give the files that 'pmustat stat --record' wrote for each rank",
				 "none of the files holds any counts");
	error = find_missing(job, diag);
	if (error)
		return error;
	note_gaps(job);
	repeat_rank_notes(job);
	vector_for_each(cohort, &job->cohorts)
		sum_up(job, *cohort);
	return 0;
}
