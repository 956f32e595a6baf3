#include "collector.h"

#include <sys/stat.h>

#include "base/text.h"
#include "source/perf_event/places.h"

size_t collector_type_count(const struct collector *collector)
{
	return collector->session.measurement.selection->core_types.count;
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
	open_run_close(subject->run);
	arena_free(subject->arena);
}

static int subject_start(const struct collector *collector, struct watched_target *subject,
			 struct pmustat_diag *diag)
{
	const struct measured_plan *plan = collector->session.measurement.plan;
	size_t types = collector_type_count(collector);
	struct arena *arena = subject->arena;
	int error;

	subject->session = collector->session;
	subject->session.arena = arena;
	if (subject->cgroup)
		subject->session.options.target.cgroups =
			(string_list){ .items = &subject->cgroup, .count = 1 };
	error = open_run_counting(&subject->session, &subject->run, diag);
	if (error)
		return error;
	subject->totals = arena_array(arena, double, plan->members.count *types);
	subject->times = arena_array(arena, struct group_time, plan->groups.count * types);
	subject->seen = arena_array(arena, bool, plan->groups.count *types);
	subject->owed_ns = arena_array(
		arena, uint64_t, plan->members.count * subject->session.measurement.sites.count);
	return 0;
}

/* Adds the subject at `link`. */
static int subject_open(const struct collector *collector, const char *cgroup, ino_t inode,
			struct watched_target **link, struct pmustat_diag *diag)
{
	struct arena *arena = arena_new();
	struct watched_target *subject = arena_array(arena, struct watched_target, 1);
	int error;

	*subject = (struct watched_target){
		.next = *link,
		.arena = arena,
		.cgroup = arena_strdup(arena, cgroup),
		.inode = inode,
		.listed = true,
	};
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

static void add_count(struct watched_target *subject, size_t types, const struct count *count)
{
	const struct measurement *measurement = &subject->session.measurement;
	size_t type =
		type_of_cpu(measurement->selection, measurement->sites.items[count->site].cpu);
	size_t group = (size_t)measurement->plan->members.items[count->member].group;
	uint64_t *owed_ns =
		&subject->owed_ns[count->member * measurement->sites.count + count->site];
	double scale;

	subject->seen[group * types + type] = true;
	if ((int)count->member == measurement->plan->groups.items[group].first_member) {
		subject->times[group * types + type].enabled_ns += count->enabled_ns;
		subject->times[group * types + type].running_ns += count->running_ns;
	}
	/* Time in which the group never ran is made up for by its next count. */
	*owed_ns += count->enabled_ns;
	if (!count->running_ns && !count->raw)
		return;
	scale = count->running_ns && count->running_ns < *owed_ns
			? (double)*owed_ns / (double)count->running_ns
			: 1;
	subject->totals[count->member * types + type] += (double)count->raw * scale;
	*owed_ns = 0;
}

static void subject_read(struct collector *collector, struct watched_target *subject)
{
	struct pmustat_diag diag;
	struct frame frame;

	if (!subject->run)
		return;
	if (open_run_read(subject->run, &frame, &diag)) {
		note_failure(collector, &diag);
		return;
	}
	for (size_t i = 0; i < frame.length; i++)
		add_count(subject, collector_type_count(collector), &frame.counts[i]);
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
					   &(string_list){ .items = pattern, .count = 1 }, &found,
					   &cause);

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
		open_run_close(subject->run);
		subject->run = NULL;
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

static int refuse_levels(struct session *session, struct selection *resolved,
			 struct pmustat_diag *diag)
{
	(void)session;
	vector_for_each(event, &resolved->events)
		if (event->snapshot)
			return diag_fail(diag, -EINVAL, "leave it out",
					 "%s is a level, and only counts can be exported",
					 event->name);
	return 0;
}

int collector_start(struct collector *collector, struct pmustat_diag *diag)
{
	struct session *session = &collector->session;
	int error;

	session->review = refuse_levels;
	error = session_prepare(session, diag);
	if (!error && !collector->session.measurement.plan->members.count)
		return diag_fail(diag, -ENOENT, "'pmustat info' says what is in the way",
				 "none of the events can be counted here");
	error = error ? error : subject_open(collector, NULL, 0, &collector->subjects, diag);
	if (error || !collector->cgroup_patterns.count)
		return error;
	error = cgroup_root(session->arena, platform_machine(session->options.platform),
			    &collector->cgroup_root, diag);
	return error ? error : follow_cgroups(collector, diag);
}

void collector_stop(struct collector *collector)
{
	while (collector->subjects)
		unlink_subject(collector, &collector->subjects);
}
