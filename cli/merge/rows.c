#include "merge/rows.h"

#include "base/text.h"
#include "output/writer.h"

static struct job_row event_row_of(const struct event *event, const struct event_row *counted)
{
	return (struct job_row){ event->name,		event->unit,	 event->cgroup,
				 counted->value,	counted->trust,	 counted,
				 .scope_kind = "total", .scope = "total" };
}

static struct job_row metric_row_of(const struct measured_selection *selection,
				    const struct metric *metric)
{
	return (struct job_row){ metric->name,
				 metric->unit,
				 metric_own_cgroup(selection, metric),
				 NAN,
				 TRUST_UNAVAILABLE,
				 .scope_kind = "total",
				 .scope = "total" };
}

/* A lone cohort is the whole job. */
static void place_in_cohort(struct job_row *row, const struct job *job, const struct cohort *cohort,
			    size_t index)
{
	row->cohort = cohort;
	row->index = index;
	row->variation = row->counted ? &cohort->events[index] : &cohort->metrics[index];
	row->rank_count = row->variation->count;
	if (job->cohorts.count > 1) {
		row->scope_kind = "cpu-model";
		row->scope = cohort->name;
	}
}

void job_event_rows(const struct job *job, row_taker *take, void *context)
{
	for (size_t i = 0; job->cohorts.count > 1 && i < job->events.count; i++) {
		const struct job_event *total = &job->events.items[i];
		struct job_row row = event_row_of(total->event, &total->row);

		row.rank_count = total->rank_count;
		take(context, &row);
	}
	vector_for_each(cohort, &job->cohorts) {
		const struct measured_selection *selection = (*cohort)->measurement.selection;

		for (size_t i = 0; i < selection->events.count; i++) {
			struct job_row row = event_row_of(&selection->events.items[i],
							  &(*cohort)->results->rows->events[i]);

			place_in_cohort(&row, job, *cohort, i);
			if (!selection->events.items[i].hidden)
				take(context, &row);
		}
	}
}

static bool earlier_cohort_has(const struct job *job, size_t cohort, const char *name)
{
	while (cohort--)
		vector_for_each(metric, &job->cohorts.items[cohort]->measurement.selection->metrics)
			if (name_equal(metric->name, name))
				return true;
	return false;
}

void job_metric_rows(const struct job *job, row_taker *take, void *context)
{
	for (size_t i = 0; job->cohorts.count > 1 && i < job->cohorts.count; i++) {
		const struct measured_selection *selection =
			job->cohorts.items[i]->measurement.selection;

		vector_for_each(metric, &selection->metrics) {
			struct job_row row = metric_row_of(selection, metric);

			if (!earlier_cohort_has(job, i, metric->name))
				take(context, &row);
		}
	}
	vector_for_each(cohort, &job->cohorts) {
		const struct measured_selection *selection = (*cohort)->measurement.selection;

		for (size_t i = 0; i < selection->metrics.count; i++) {
			const struct metric_row *result = &(*cohort)->results->rows->metrics[i];
			struct job_row row = metric_row_of(selection, &selection->metrics.items[i]);

			row.value = result->value;
			row.trust = result->trust;
			place_in_cohort(&row, job, *cohort, i);
			take(context, &row);
		}
	}
}

void job_row_notes(const struct job_row *row, note_taker *take, void *context)
{
	if (row->cohort)
		(row->counted ? event_row_notes : metric_row_notes)(row->cohort->results->rows,
								    row->index, take, context);
	else if (!row->counted)
		take(context, &(struct note){ .code = NOTE_FORMULAS_DIFFER,
					      .text = "the ranks ran on different CPUs, so it has "
						      "a value only for each "
						      "model and revision" });
}

int lowest_rank(const struct job *job, const struct variation *variation)
{
	return variation->count ? job->ranks.items[variation->min_rank].number : NONE;
}

int highest_rank(const struct job *job, const struct variation *variation)
{
	return variation->count ? job->ranks.items[variation->max_rank].number : NONE;
}
