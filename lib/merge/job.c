#include "merge/job.h"

#include <math.h>

#include "base/notes.h"
#include "read/recording/setup_cache.h"

enum {
	COHORT_LIMIT = 256,
	RANK_NOTE_LIMIT = 32,
	/* How far apart two ranks of one job may run: on one host, and by two hosts' clocks. */
	LAUNCH_SECONDS = 10,
	CLOCK_SKEW_SECONDS = 300,
};

struct job *job_new(const struct reader_options *options)
{
	struct arena *arena = arena_new();
	struct job *job = arena_array(arena, struct job, 1);

	*job = (struct job){ .expected_ranks = NONE,
			     .longest_elapsed = NAN,
			     .arena = arena,
			     .options = *options,
			     .paths.exact_case = true };
	job->options.cache = setup_cache_new();
	return job;
}

void job_free(struct job *job)
{
	if (!job)
		return;
	vector_for_each(cohort, &job->cohorts)
		evaluator_free((*cohort)->evaluator);
	setup_cache_free(job->options.cache);
	arena_free(job->arena);
}

void job_cleanup(struct job **job)
{
	job_free(*job);
}

static bool same_cpus(const struct measured_selection *one, const struct measured_selection *other)
{
	for (size_t i = 0; i < one->core_types.count && i < other->core_types.count; i++) {
		const struct core_type *left = &one->core_types.items[i];
		const struct core_type *right = &other->core_types.items[i];

		if (!text_equal(left->name, right->name) ||
		    !text_equal(left->cpu_id, right->cpu_id))
			return false;
	}
	return one->core_types.count == other->core_types.count;
}

static bool same_event(const struct event *one, const struct event *other)
{
	return text_equal(one->name, other->name) && text_equal(one->modifiers, other->modifiers) &&
	       text_equal(one->cgroup, other->cgroup) && one->scale == other->scale &&
	       one->counter_count == other->counter_count;
}

static bool same_metric(const struct metric *one, const struct metric *other)
{
	if (!text_equal(one->name, other->name) || one->variants.count != other->variants.count)
		return false;
	for (size_t i = 0; i < one->variants.count; i++) {
		const struct formula *left = one->variants.items[i].formula;
		const struct formula *right = other->variants.items[i].formula;

		if (left && right ? !formula_equal(left, right) : left != right)
			return false;
	}
	return true;
}

/* Whether a member of one stands for the same as that member of the other. */
static bool same_setup(const struct measurement *one, const struct measurement *other)
{
	const struct measured_selection *left = one->selection, *right = other->selection;

	if (one->no_scale != other->no_scale)
		return false;
	if (left == right)
		return true;
	if (!same_cpus(left, right) || left->events.count != right->events.count ||
	    left->metrics.count != right->metrics.count ||
	    one->plan->members.count != other->plan->members.count)
		return false;
	for (size_t i = 0; i < left->events.count; i++)
		if (!same_event(&left->events.items[i], &right->events.items[i]))
			return false;
	for (size_t i = 0; i < one->plan->members.count; i++)
		if (one->plan->members.items[i].counter != other->plan->members.items[i].counter ||
		    one->plan->members.items[i].group != other->plan->members.items[i].group)
			return false;
	for (size_t i = 0; i < left->metrics.count; i++)
		if (!same_metric(&left->metrics.items[i], &right->metrics.items[i]))
			return false;
	return true;
}

/* As --machine spells it. Cohorts that would share a name are numbered. */
static const char *name_cohort(struct job *job, const struct measured_selection *selection)
{
	CLEANUP(buffer_release) struct buffer name = { 0 };
	unsigned alike = 0;
	size_t length;

	vector_for_each(type, &selection->core_types)
		buffer_printf(&name, "%s%s%s%s", name.length ? "+" : "", type->name,
			      type->revision ? "-" : "", type->revision ? type->revision : "");
	if (!name.length)
		buffer_puts(&name, "unknown");
	length = name.length;
	vector_for_each(cohort, &job->cohorts)
		alike += text_starts_with((*cohort)->name, buffer_text(&name)) &&
			 strchr("#", (*cohort)->name[length]);
	if (alike) {
		notes_add(job->arena, &job->notes,
			  "the ranks on %s differ in their CPU ids, events, groups or formulas, "
			  "so their metrics are given in several parts",
			  buffer_text(&name));
		buffer_printf(&name, "#%u", alike + 1);
	}
	return arena_strdup(job->arena, buffer_text(&name));
}

static int find_cohort(struct job *job, const struct measurement *measurement, struct cohort **out,
		       struct pmustat_diag *diag)
{
	struct cohort *cohort;

	vector_for_each(each, &job->cohorts) {
		*out = *each;
		if (same_setup(&(*each)->measurement, measurement))
			return 0;
	}
	if (job->cohorts.count == COHORT_LIMIT)
		return diag_fail(
			diag, -E2BIG, "merge the recordings of one job at a time",
			"the recordings have more than %d different CPUs or sets of events",
			COHORT_LIMIT);
	*out = cohort = arena_array(job->arena, struct cohort, 1);
	cohort->name = name_cohort(job, measurement->selection);
	vector_push(job->arena, &job->cohorts, cohort);
	setup_cache_keep(job->options.cache, measurement->selection);
	cohort->site = (struct site){ .cpu = NONE };
	cohort->measurement = (struct measurement){ measurement->selection,
						    measurement->plan,
						    .sites = { &cohort->site, 1, 1 },
						    .rank = NONE,
						    .rank_count = NONE,
						    .repeats = 1,
						    .no_scale = measurement->no_scale };
	cohort->evaluator = evaluator_new(&cohort->measurement);
	return 0;
}

/* A cohort has one site, and one run that holds the frames of all its ranks. */
static int add_to_cohort(struct job *job, struct cohort *cohort,
			 const struct measurement *measurement, struct frame frame,
			 struct pmustat_diag *diag)
{
	if (frame.run || measurement->plan->passes > 1)
		return diag_fail(diag, -EINVAL, "record the job without -r and --rerun",
				 "it holds several runs, and --merge takes one for each rank");
	job->counts.count = 0;
	for (size_t i = 0; i < frame.length; i++) {
		struct count count = frame.counts[i];
		bool nested = measurement->sites.items[count.site].nested;

		count.site = 0;
		if (!nested)
			vector_push(job->arena, &job->counts, count);
	}
	frame.counts = job->counts.items;
	frame.length = job->counts.count;
	frame.notes = (string_list){ 0 };
	return evaluator_add(cohort->evaluator, &frame, diag);
}

static void keep_values(struct job *job, struct cohort *cohort, const struct results *results)
{
	const struct measured_selection *selection = results->measurement->selection;

	for (size_t i = 0; i < selection->events.count; i++)
		vector_push_unshared(job->arena, &cohort->values, results->rows->events[i].value);
	for (size_t i = 0; i < selection->metrics.count; i++)
		vector_push_unshared(job->arena, &cohort->values, results->rows->metrics[i].value);
	job->longest_elapsed = fmax(job->longest_elapsed, results->elapsed);
	vector_push(job->arena, &cohort->ranks, job->ranks.count);
	cohort->measurement.merged_ranks++;
}

static void keep_note(struct job *job, const char *text)
{

	vector_for_each(note, &job->rank_notes) {
		if (!text_equal(note->text, text))
			continue;
		note->rank_count++;
		return;
	}
	if (job->rank_notes.count == RANK_NOTE_LIMIT)
		job->has_more_rank_notes = true;
	else
		vector_push(job->arena, &job->rank_notes,
			    (struct rank_note){ .text = arena_strdup(job->arena, text),
						.first_rank = job->ranks.count,
						.rank_count = 1 });
}

/* A job that follows a larger one overwrites only some of its recordings. */
static int take_job_size(struct job *job, const char *path, const struct measurement *measurement,
			 struct pmustat_diag *diag)
{
	if (measurement->rank_count == NONE || measurement->rank_count == job->expected_ranks)
		return 0;
	if (job->sized_by)
		return diag_fail(diag, -EINVAL, "leave out the recordings of the earlier job",
				 "it is from a job of %d ranks, and %s from one of %d",
				 measurement->rank_count, job->sized_by, job->expected_ranks);
	job->expected_ranks = measurement->rank_count;
	job->sized_by = path;
	return 0;
}

/* The ranks of one job may run different commands, but only at the same time. */
static const char *why_another_job(const struct rank_origin *one, const struct rank_origin *other)
{
	double gap = fmax(one->start - other->end, other->start - one->end);
	bool overlap = one->is_precise && other->is_precise && gap <= 0;

	if (one->job && other->job && !text_equal(one->job, other->job))
		return "its launcher gave it another job id than";
	if (gap > (text_equal(one->host, other->host) ? LAUNCH_SECONDS : CLOCK_SKEW_SECONDS))
		return "it ran at another time than";
	if ((one->job && other->job) || overlap || !one->title || !other->title ||
	    text_equal(one->title, other->title))
		return NULL;
	if (!one->program || !text_equal(one->program, other->program) ||
	    (one->is_precise && other->is_precise) || gap > 1)
		return "it ran another command, and not together with";
	return NULL;
}

/* Recordings with no rank are whatever the user wants to add up. */
static int check_same_job(struct job *job, const char *path, const struct measurement *measurement,
			  double elapsed, struct pmustat_diag *diag)
{
	const string_list *command = &measurement->target.command;
	struct rank_origin origin = {
		.file = path,
		.job = measurement->job,
		.host = measurement->host,
		.program = command->count ? command->items[0] : NULL,
		.title = target_is_command(&measurement->target) ? measurement->title : NULL,
		.start = measurement->started_ms  ? (double)measurement->started_ms / 1e3
			 : measurement->started_s ? (double)measurement->started_s
						  : NAN,
		.is_precise = measurement->started_ms,
	};
	const char *why;

	origin.end = origin.start + fmax(elapsed, 0);
	if (measurement->rank == NONE)
		return 0;
	if (!job->first.file) {
		job->first = origin;
		job->first.job = arena_strdup(job->arena, origin.job);
		job->first.host = arena_strdup(job->arena, origin.host);
		job->first.program = arena_strdup(job->arena, origin.program);
		job->first.title = arena_strdup(job->arena, origin.title);
	}
	why = why_another_job(&job->first, &origin);
	return why ? diag_fail(diag, -EINVAL, "leave out the recordings of the earlier job",
			       "it is from another job: %s %s", why, job->first.file)
		   : 0;
}

static bool counts_whole_cpus(const struct measurement *measurement)
{
	vector_for_each(site, &measurement->sites)
		if (site->cgroup)
			return false;
	vector_for_each(event, &measurement->selection->events)
		if (event->cgroup)
			return false;
	return target_has_cpus(&measurement->target);
}

static bool share_a_cpu(const struct cpus *one, const struct cpus *other)
{
	cpus_for_each(cpu, one)
		if (cpus_has(other, cpu))
			return true;
	return !cpus_count(one) || !cpus_count(other);
}

/* With -a or -C, each rank of a host counts the work of them all. */
static int claim_cpus(struct job *job, const char *path, const struct measurement *measurement,
		      struct pmustat_diag *diag)
{
	const char *host = measurement->host;
	struct cpu_claim claim = { .file = path };

	if (!host || !counts_whole_cpus(measurement))
		return 0;
	claim.earlier = names_find(&job->last_claims, host);
	cpus_for_each(cpu, &measurement->target.cpus)
		cpus_add(job->arena, &claim.cpus, cpu);
	for (int i = claim.earlier; i != NONE; i = job->claims.items[i].earlier)
		if (share_a_cpu(&claim.cpus, &job->claims.items[i].cpus))
			return diag_fail(
				diag, -EINVAL,
				"record without -a and -C, or merge one recording for each host",
				"it counts the same CPUs of %s as %s, so a sum would count work "
				"twice",
				host, job->claims.items[i].file);
	names_put(job->arena, &job->last_claims, arena_strdup(job->arena, host),
		  (int)job->claims.count);
	vector_push(job->arena, &job->claims, claim);
	return 0;
}

static int add_rank(struct job *job, const char *path, struct reader *source,
		    const struct measurement *measurement, struct pmustat_diag *diag)
{
	CLEANUP(evaluator_cleanup) struct evaluator *own = evaluator_new(measurement);
	const struct results *results;
	struct cohort *cohort = NULL;
	struct frame frame;
	int result = reader_is_recording(source)
			     ? find_cohort(job, measurement, &cohort, diag)
			     : diag_fail(diag, -EINVAL,
					 "run each rank under 'pmustat stat --record run.%r.jsonl'",
					 "it is perf's output, and --merge takes recordings");

	result = result ? result : take_job_size(job, path, measurement, diag);
	result = result ? result : claim_cpus(job, path, measurement, diag);
	while (!result) {
		result = reader_next_frame(source, &frame, diag);
		if (result < 0)
			return result; /* it has named the file itself */
		if (!result)
			break;
		/* Its last note says so, but the ranks that were cut off get one list. */
		frame.notes.count -= reader_was_cut_off(source);
		result = evaluator_add(own, &frame, diag);
		if (!result)
			result = add_to_cohort(job, cohort, measurement, frame, diag);
	}
	results = evaluator_results(own, SPAN_ALL);
	result = result ? result : check_same_job(job, path, measurement, results->elapsed, diag);
	if (result) {
		diag_prefix(diag, "%s", path);
		return result;
	}
	keep_values(job, cohort, results);
	vector_for_each(note, &results->notes)
		keep_note(job, *note);
	if (!job->target)
		job->target = arena_strdup(job->arena, measurement->title);
	vector_push_unshared(job->arena, &job->ranks,
			     (struct rank){ .number = measurement->rank,
					    .file = path,
					    .host = arena_strdup(job->arena, measurement->host),
					    .cut_off = reader_was_cut_off(source) });
	return 0;
}

int job_add_file(struct job *job, const char *path, struct pmustat_diag *diag)
{
	CLEANUP(reader_cleanup) struct reader *source = NULL;
	const struct measurement *measurement;
	int result;

	if (names_find(&job->paths, path) != NONE)
		return diag_fail(diag, -EINVAL, "name each recording once", "%s is given twice",
				 path);
	names_put(job->arena, &job->paths, path, 0);
	result = reader_open(path, &job->options, &source, diag);
	while (!result && (result = reader_next_measurement(source, &measurement, diag)) > 0)
		result = add_rank(job, path, source, measurement, diag);
	if (result != -ENODATA)
		return result;
	vector_push(job->arena, &job->empty_files, path);
	return 0;
}

void job_put_rank(const struct job *job, size_t index, struct buffer *text)
{
	const struct rank *rank = &job->ranks.items[index];

	if (rank->number == NONE)
		buffer_puts(text, rank->file);
	else
		buffer_printf(text, "rank %d", rank->number);
	if (rank->host)
		buffer_printf(text, " on %s", rank->host);
}
