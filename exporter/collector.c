#include "collector.h"

#include <sys/stat.h>

#include "base/text.h"
#include "source/perf_event/places.h"

size_t collector_type_count(const struct collector *collector)
{
	return collector->measurement.selection->core_types.count;
}

static void note_failure(struct collector *collector, const struct pmustat_diag *diag)
{
	collector->failures++;
	if (!text_equal(collector->last_failure.cause, diag->cause))
		collector->warn(diag);
	collector->last_failure = *diag;
}

static void subject_free(struct watched_target *subject)
{
	counting_close(subject->count);
	arena_free(subject->arena);
}

static int subject_start(const struct collector *collector, struct watched_target *subject,
			 struct pmustat_diag *diag)
{
	const struct measured_plan *plan = collector->measurement.plan;
	size_t types = collector_type_count(collector);
	struct arena *arena = subject->arena;
	int error;

	subject->options = collector->options;
	subject->measurement = collector->measurement;
	if (subject->cgroup)
		subject->options.target.cgroups = (string_list){ &subject->cgroup, 1, 1 };
	error = counting_open(arena, &subject->options, &subject->measurement,
			      &(struct counting_run){ 0 }, &subject->count, diag);
	if (error)
		return error;
	subject->totals = arena_array(arena, double, plan->members.count *types);
	subject->times = arena_array(arena, struct group_time, plan->groups.count * types);
	subject->seen = arena_array(arena, bool, plan->groups.count *types);
	subject->owed_ns = arena_array(arena, uint64_t,
				       plan->members.count * subject->measurement.sites.count);
	return counting_enable(subject->count, diag);
}

/* Adds the subject at `link`. */
static int subject_open(const struct collector *collector, const char *cgroup, ino_t inode,
			struct watched_target **link, struct pmustat_diag *diag)
{
	struct arena *arena = arena_new();
	struct watched_target *subject =
		arena ? arena_array(arena, struct watched_target, 1) : NULL;
	const char *name = subject && cgroup ? arena_strdup(arena, cgroup) : NULL;
	int error;

	if (!subject || (cgroup && !name)) {
		arena_free(arena);
		return diag_no_memory(diag);
	}
	*subject = (struct watched_target){ *link, arena, name, inode, .listed = true };
	error = subject_start(collector, subject, diag);
	if (error)
		subject_free(subject);
	else
		*link = subject;
	return error;
}

static size_t type_of_cpu(const struct measured_selection *selection, int cpu)
{
	for (size_t i = 0; i < selection->core_types.count; i++)
		if (cpus_has(&selection->core_types.items[i].cpus, cpu))
			return i;
	return 0;
}

static void add_sample(struct watched_target *subject, size_t types, const struct count *sample)
{
	const struct measurement *measurement = &subject->measurement;
	size_t type =
		type_of_cpu(measurement->selection, measurement->sites.items[sample->site].cpu);
	size_t group = (size_t)measurement->plan->members.items[sample->member].group;
	uint64_t *owed_ns =
		&subject->owed_ns[sample->member * measurement->sites.count + sample->site];
	double scale;

	subject->seen[group * types + type] = true;
	if ((int)sample->member == measurement->plan->groups.items[group].first_member) {
		subject->times[group * types + type].enabled_ns += sample->enabled_ns;
		subject->times[group * types + type].running_ns += sample->running_ns;
	}
	/* Time in which the group never ran is made up for by its next count. */
	*owed_ns += sample->enabled_ns;
	if (!sample->running_ns && !sample->raw)
		return;
	scale = sample->running_ns && sample->running_ns < *owed_ns
			? (double)*owed_ns / (double)sample->running_ns
			: 1;
	subject->totals[sample->member * types + type] += (double)sample->raw * scale;
	*owed_ns = 0;
}

static void subject_read(struct collector *collector, struct watched_target *subject)
{
	struct pmustat_diag diag;
	struct frame frame;

	if (!subject->count)
		return;
	if (counting_read(subject->count, &frame, &diag)) {
		note_failure(collector, &diag);
		return;
	}
	for (size_t i = 0; i < frame.length; i++)
		add_sample(subject, collector_type_count(collector), &frame.counts[i]);
	vector_for_each(note, &frame.notes) {
		diag_set(&diag, NULL, "%s", *note);
		collector->warn(&diag);
	}
}

void collector_read(struct collector *collector)
{
	for (struct watched_target *subject = collector->subjects; subject; subject = subject->next)
		subject_read(collector, subject);
}

static void unlink_subject(struct collector *collector, struct watched_target **link)
{
	struct watched_target *subject = *link;

	*link = subject->next;
	collector->cgroup_count -= subject->cgroup != NULL;
	subject_free(subject);
}

static int follow_cgroup(struct collector *collector, const struct cgroup *cgroup,
			 struct pmustat_diag *diag)
{
	struct watched_target **link = &collector->subjects->next;
	const char *below_root = cgroup->path + strlen(collector->cgroup_root);
	const char *name = *below_root ? below_root + 1 : "/";
	struct stat status;
	int error;

	if (stat(cgroup->path, &status))
		return 0;
	while (*link && !text_equal((*link)->cgroup, name))
		link = &(*link)->next;
	if (*link && (*link)->inode == status.st_ino && !(*link)->gone_ns) {
		(*link)->listed = true;
		return 0;
	}
	if (*link)
		unlink_subject(collector, link);
	if (collector->cgroup_count >= CGROUP_LIMIT)
		return diag_fail(diag, -E2BIG, "narrow the --cgroup patterns",
				 "over %d cgroups match, and the others are not counted",
				 CGROUP_LIMIT);
	error = subject_open(collector, name, status.st_ino, link, diag);
	collector->cgroup_count += !error;
	return error == -ENOENT ? 0 : error;
}

/* A pattern that matches nothing yet is no fault. It goes on past a cgroup that fails. */
static int follow_cgroups(struct collector *collector, struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	struct pmustat_diag cause;
	int first_error = 0;

	vector_for_each(pattern, &collector->cgroup_patterns) {
		cgroup_list found = { 0 };
		int error = cgroups_expand(scratch, collector->cgroup_root,
					   &(string_list){ pattern, 1, 1 }, &found, &cause);

		error = error == -ENOENT ? 0 : error;
		for (size_t i = 0; i <= found.count; i++) {
			if (error && !first_error) {
				first_error = error;
				*diag = cause;
			}
			error = i < found.count ? follow_cgroup(collector, &found.items[i], &cause)
						: 0;
		}
	}
	return first_error;
}

void collector_rescan(struct collector *collector, uint64_t now_ns)
{
	struct pmustat_diag diag;
	struct watched_target *subject;

	if (!collector->cgroup_patterns.count)
		return;
	for (subject = collector->subjects->next; subject; subject = subject->next)
		subject->listed = false;
	if (follow_cgroups(collector, &diag))
		note_failure(collector, &diag);
	for (subject = collector->subjects->next; subject; subject = subject->next) {
		if (subject->listed || subject->gone_ns)
			continue;
		subject_read(collector, subject);
		counting_close(subject->count);
		subject->count = NULL;
		subject->gone_ns = now_ns;
	}
}

void collector_drop_gone(struct collector *collector, uint64_t gone_before_ns)
{
	for (struct watched_target **link = &collector->subjects; *link;) {
		if ((*link)->gone_ns && (*link)->gone_ns <= gone_before_ns)
			unlink_subject(collector, link);
		else
			link = &(*link)->next;
	}
}

int collector_start(struct arena *arena, struct collector *collector, struct selection *selection,
		    struct pmustat_diag *diag)
{
	int error;

	vector_for_each(event, &selection->events)
		if (event->snapshot)
			return diag_fail(diag, -EINVAL, "leave it out",
					 "%s is a level, and only counts can be exported",
					 event->name);
	error = counting_prepare(arena, &collector->options, selection, &collector->measurement,
				 diag);
	if (!error && !collector->measurement.plan->members.count)
		return diag_fail(diag, -ENOENT, "'pmustat info' says what is in the way",
				 "none of the events can be counted here");
	error = error ? error : subject_open(collector, NULL, 0, &collector->subjects, diag);
	if (error || !collector->cgroup_patterns.count)
		return error;
	error = cgroup_root(arena, platform_machine(collector->options.platform),
			    &collector->cgroup_root, diag);
	return error ? error : follow_cgroups(collector, diag);
}

void collector_stop(struct collector *collector)
{
	while (collector->subjects)
		unlink_subject(collector, &collector->subjects);
}
