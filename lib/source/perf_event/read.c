#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"
#include "source/perf_event/state.h"

enum {
	EAGER_RETRIES = 16,
	PATIENT_RETRIES = 5000,
	PATIENT_WAIT_NS = 100 * 1000,
	SWITCHED_SKEW_DIVISOR = 20, /* where ioctls, not the exec, start the groups one by one */
};

static void drop_delivered_notes(struct counting *counting)
{
	if (counting->notes_delivered)
		counting->notes.count = counting->live_note_count = 0;
	counting->notes_delivered = false;
}

void live_note(struct counting *counting, const char *format, ...)
{
	va_list arguments;
	char *text;

	drop_delivered_notes(counting);

	if (counting->live_note_count == LIVE_NOTE_LIMIT)
		return;
	text = counting->live_notes[counting->live_note_count];
	va_start(arguments, format);
	vsnprintf(text, LIVE_NOTE_SIZE, format, arguments);
	va_end(arguments);
	vector_for_each(said, &counting->notes)
		if (text_equal(*said, text))
			return;
	counting->live_note_count++;
	counting->notes.items[counting->notes.count++] = text;
}

/* An exiting child takes its copy of a group apart bit by bit, and reads fail meanwhile. */
ssize_t read_group(const struct counting *counting, int fd, void *into, int descriptors)
{
	const struct kernel *kernel = counting->options.kernel;
	size_t size = group_values_size((size_t)descriptors);
	ssize_t got = kernel->read(kernel->context, fd, into, size);

	for (int try = 0; got == -ECHILD && try < EAGER_RETRIES + PATIENT_RETRIES; try++) {
		if (try >= EAGER_RETRIES)
			nanosleep(&(struct timespec){ .tv_nsec = PATIENT_WAIT_NS }, NULL);
		got = kernel->read(kernel->context, fd, into, size);
	}
	return got;
}

static uint64_t advance(uint64_t *last, uint64_t now)
{
	uint64_t gain = now > *last ? now - *last : 0;

	*last += gain;
	return gain;
}

static void add_gains(const struct counting *counting, struct reading *reading,
		      struct open_group *open_group)
{
	const struct group_values *now = reading->paused ? open_group->at_pause : counting->scratch;
	struct group_values *last = open_group->last;
	uint64_t enabled_ns = advance(&last->enabled_ns, now->enabled_ns);

	/* Bound to a CPU, a task's event is enabled wherever the task is, but runs only there. */
	reading->enabled_ns = MAX(reading->enabled_ns, enabled_ns);
	reading->running_ns += advance(&last->running_ns, now->running_ns);
	for (int i = 0; i < reading->member_count; i++) {
		bool is_level =
			reading->has_levels &&
			event_in_member(counting->measurement, reading->first_member + i)->snapshot;

		reading->counts[i].raw +=
			is_level ? now->values[i] : advance(&last->values[i], now->values[i]);
	}
}

/* When its CPU goes offline, each member of a group stops and becomes a group of its own. */
static void gather_split_group(const struct counting *counting, const struct reading *reading,
			       const struct open_group *open_group)
{
	uint64_t words[sizeof(struct group_values) / sizeof(uint64_t) + 1];
	const struct group_values *alone = (const struct group_values *)words;

	for (int i = 1; i < reading->member_count; i++)
		counting->scratch->values[i] =
			read_group(counting, open_group->fds[i], words, 1) > 0
				? alone->values[0]
				: open_group->last->values[i];
}

static bool is_whole(const struct reading *reading, ssize_t got)
{
	return got == (ssize_t)group_values_size((size_t)reading->descriptors);
}

static void carry_unread(struct counting *counting, const struct reading *reading,
			 struct open_group *open_group)
{
	ssize_t got =
		read_group(counting, open_group->fds[0], counting->scratch, reading->descriptors);
	const struct group_values *now = counting->scratch;
	struct group_values *last = open_group->last, *carried;

	if (got <= 0)
		return;
	if (!is_whole(reading, got))
		gather_split_group(counting, reading, open_group);
	if (!open_group->carried)
		open_group->carried = arena_alloc(counting->arena, 1,
						  group_values_size((size_t)reading->descriptors));
	carried = open_group->carried;
	carried->enabled_ns += advance(&last->enabled_ns, now->enabled_ns);
	carried->running_ns += advance(&last->running_ns, now->running_ns);
	for (int i = 0; i < reading->member_count && !reading->has_levels; i++)
		carried->values[i] += advance(&last->values[i], now->values[i]);
}

static void add_carried(struct reading *reading, struct group_values *carried)
{
	reading->enabled_ns += carried->enabled_ns;
	reading->running_ns += carried->running_ns;
	for (int i = 0; i < reading->member_count; i++)
		reading->counts[i].raw += carried->values[i];
	memset(carried, 0, group_values_size((size_t)reading->descriptors));
}

bool group_reopen(struct counting *counting, struct reading *reading, struct open_group *open_group)
{
	const struct kernel *kernel = counting->options.kernel;
	struct attempt failed;

	if (is_open(open_group))
		carry_unread(counting, reading, open_group);
	group_close(counting, reading, open_group);
	if (group_open(counting, reading, open_group, &failed))
		return false;
	if (counting->enabled)
		kernel->ioctl(kernel->context, open_group->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	return true;
}

bool group_revive(struct counting *counting, struct reading *reading, struct open_group *open_group)
{
	if (is_open(open_group) &&
	    is_whole(reading, read_group(counting, open_group->fds[0], counting->scratch,
					 reading->descriptors)))
		return true;
	if (!group_reopen(counting, reading, open_group))
		return false;
	reading->incomplete |= counting->was_enabled;
	if (counting->was_enabled && !reading->cgroup)
		live_note(counting,
			  "CPU %d came online, and its first moments could not be counted",
			  open_group->cpu);
	return true;
}

static void lose_pinned(struct counting *counting, struct reading *reading)
{
	live_note(counting, "the pinned event %s could not keep a counter: drop its modifier D",
		  event_in_member(counting->measurement, reading->first_member)->name);
	reading->lost = true;
}

/* A pinned group that lost its counters stays off until it is enabled, and its clock stops too. */
static void restart_pinned(struct counting *counting, struct reading *reading,
			   struct open_group *open_group)
{
	const struct kernel *kernel = counting->options.kernel;

	lose_pinned(counting, reading);
	if (counting->enabled &&
	    kernel->ioctl(kernel->context, open_group->fds[0], PERF_EVENT_IOC_ENABLE, 0) == 0 &&
	    read_group(counting, open_group->fds[0], counting->scratch, reading->descriptors) > 0)
		memcpy(open_group->last, counting->scratch,
		       group_values_size((size_t)reading->descriptors));
}

static int read_open_group(struct counting *counting, struct reading *reading,
			   struct open_group *open_group, struct pmustat_diag *diag)
{
	ssize_t got;

	if (!is_open(open_group)) {
		group_revive(counting, reading, open_group);
		return 0;
	}
	if (reading->paused) {
		add_gains(counting, reading, open_group);
		return 0;
	}
	got = read_group(counting, open_group->fds[0], counting->scratch, reading->descriptors);
	if (is_whole(reading, got)) {
		add_gains(counting, reading, open_group);
	} else if (got > 0) {
		gather_split_group(counting, reading, open_group);
		add_gains(counting, reading, open_group);
		if (reading->pid == EVERY_TASK) {
			live_note(counting, "CPU %d went offline: its counts up to then are kept",
				  open_group->cpu);
			group_close(counting, reading, open_group);
			group_revive(counting, reading, open_group);
		}
	} else if (got == 0 && !is_clock(reading)) {
		restart_pinned(counting, reading, open_group);
	} else if (got == -ECHILD) {
		live_note(counting,
			  "a group could not be read, because a child task holds only part of it");
		reading->lost = true;
	} else {
		return diag_fail(diag, got ? (int)got : -EIO, NULL, "cannot read the counters: %s",
				 strerror(got ? (int)-got : EIO));
	}
	return 0;
}

void reading_clear(struct reading *reading, struct count *counts)
{
	reading->counts = counts;
	reading->enabled_ns = reading->running_ns = 0;
	reading->lost = false;
	for (int i = 0; i < reading->member_count; i++)
		counts[i] = (struct count){ .member = (uint32_t)(reading->first_member + i),
					    .site = (uint32_t)reading->site };
}

static int take_reading(struct counting *counting, struct reading *reading,
			struct pmustat_diag *diag)
{
	int error = 0;

	for (size_t i = 0; !error && i < reading->open_group_count; i++)
		error = read_open_group(counting, reading, &reading->open_groups[i], diag);
	if (reading->open_groups->carried)
		add_carried(reading, reading->open_groups->carried);
	/* Beside others' events, a cgroup's group can start a moment after its clock does. */
	if (reading->cgroup && reading->running_ns && reading->running_ns < reading->enabled_ns &&
	    needs_no_counter(counting, reading))
		reading->enabled_ns = reading->running_ns;
	if (reading->keeps_to_cpus)
		reading->enabled_ns = reading->running_ns;
	reading->has_lagged = reading->has_fractions && fractions_lag(counting, reading);
	reading->total_enabled_ns += reading->enabled_ns;
	return error;
}

/* A reading that was lost has no times of its own: it was due for as long as its neighbours. */
static void time_lost_readings(struct reading *readings, size_t reading_count)
{
	uint64_t longest_ns = 1;

	for (size_t i = 0; i < reading_count; i++)
		longest_ns = MAX(longest_ns, readings[i].enabled_ns);
	for (size_t i = 0; i < reading_count; i++)
		if (readings[i].lost)
			readings[i].enabled_ns = longest_ns;
}

void reading_publish(struct counting *counting, const struct reading *reading)
{
	for (int i = 0; i < reading->member_count; i++) {
		struct count *count = &counting->counts[counting->length];

		if (reading->repeats_package &&
		    counter_in_member(counting->measurement, reading->first_member + i)
			    ->per_package)
			continue;
		if (count != &reading->counts[i])
			*count = reading->counts[i];
		count->enabled_ns = reading->enabled_ns;
		count->running_ns = reading->running_ns;
		if (!counting->was_enabled && !reading->enabled_ns)
			count->flags = COUNT_DISABLED;
		else if (counting->misses_work || counting->missed_work || reading->incomplete ||
			 (counting->misses_core_events && reading->core_type != NONE))
			count->flags = COUNT_INCOMPLETE;
		else if (reading->has_lagged &&
			 needs_slots_leader("x86", counter_in_member(counting->measurement,
								     reading->first_member + i)))
			count->flags = COUNT_LAGGING;
		counting->length++;
	}
}

static bool is_pinned_to_task(const struct counting *counting, const struct reading *reading)
{
	return reading->pid != EVERY_TASK && !is_clock(reading) &&
	       counter_in_member(counting->measurement, reading->first_member)->encoding.pinned;
}

/*
 * A read hides that a pinned group lost its counters in a child, or in a task that has since ended.
 * Only its clock tells: it is behind those of the groups that were read before it.
 */
static int take_pinned_readings(struct counting *counting, struct reading *readings,
				size_t reading_count, uint64_t due_ns, struct pmustat_diag *diag)
{
	for (struct reading *reading = readings; reading < readings + reading_count; reading++) {
		uint64_t skew_ns =
			due_ns / (reading->on_exec ? SKEW_DIVISOR : SWITCHED_SKEW_DIVISOR);
		int error;

		if (!is_pinned_to_task(counting, reading))
			continue;
		error = take_reading(counting, reading, diag);
		if (error)
			return error;
		if (reading->total_enabled_ns + skew_ns < due_ns)
			lose_pinned(counting, reading);
		due_ns = MAX(due_ns, reading->total_enabled_ns);
		if (reading->lost)
			reading->total_enabled_ns = due_ns;
	}
	return 0;
}

/* The site's clock never stops. A group that is behind it was not switched on in some child. */
static void find_missed_switches(struct counting *counting, struct reading *readings,
				 size_t reading_count)
{
	uint64_t due_ns = readings->total_enabled_ns;

	for (struct reading *group = readings; group < readings + reading_count; group++) {
		if (group->total_enabled_ns + due_ns / SWITCHED_SKEW_DIVISOR + NS_PER_MS >= due_ns)
			continue;
		live_note(counting,
			  "a task that was forked while counting was switched on is not counted");
		group->incomplete = true;
	}
}

static int read_site(struct counting *counting, struct reading *readings, size_t reading_count,
		     struct pmustat_diag *diag)
{
	struct count *counts = &counting->counts[counting->length];
	uint64_t longest_ns = 0;
	bool lost = false, has_pinned = false;
	int error = 0;

	for (size_t i = 0; !error && i < reading_count; i++) {
		reading_clear(&readings[i], counts);
		counts += readings[i].member_count;
		if (is_pinned_to_task(counting, &readings[i])) {
			has_pinned = true;
			continue;
		}
		error = take_reading(counting, &readings[i], diag);
		longest_ns = MAX(longest_ns, readings[i].total_enabled_ns);
		lost |= readings[i].lost;
	}
	if (!error && has_pinned)
		error = take_pinned_readings(counting, readings, reading_count, longest_ns, diag);
	if (error)
		return error;
	if (lost || has_pinned)
		time_lost_readings(readings, reading_count);
	if (counting->run.may_pause && is_clock(readings) && !lost && !has_pinned)
		find_missed_switches(counting, readings, reading_count);
	if (counting->core_type_ns && !split_time_by_core_type(counting, readings, reading_count))
		live_note(counting, STRAY_NOTE);
	for (size_t i = 0; i < reading_count; i++) {
		reading_publish(counting, &readings[i]);
		readings[i].incomplete = false;
	}
	return 0;
}

void frame_begin(struct counting *counting)
{
	drop_delivered_notes(counting);
	counting->length = 0;
	if (counting->core_type_ns)
		memset(counting->core_type_ns, 0,
		       counting->measurement->selection->core_types.count * sizeof(uint64_t));
}

int counting_read(struct counting *counting, struct frame *frame, struct pmustat_diag *diag)
{
	struct reading *readings;

	frame_begin(counting);
	follow_cpus(counting, false);
	check_remade_cgroups(counting);
	readings = counting->readings.items;
	if (counting->missed_work)
		live_note(counting, "a CPU came online and went again before it could be counted");
	for (size_t first = 0, end = 0; first < counting->readings.count; first = end) {
		int error;

		while (end < counting->readings.count && readings[end].site == readings[first].site)
			end++;
		error = read_site(counting, &readings[first], end - first, diag);
		if (error)
			return error;
	}
	counting->notes_delivered = true;
	counting->missed_work = false;
	counting->was_enabled = counting->enabled || counting->awaits_exec;
	*frame = (struct frame){
		.run = counting->run.run,
		.pass = counting->run.pass,
		.end_ns = TIME_UNKNOWN,
		.elapsed_ns = TIME_UNKNOWN,
		.user_ns = TIME_UNKNOWN,
		.system_ns = TIME_UNKNOWN,
		.counts = counting->counts,
		.length = counting->length,
		.core_type_ns = counting->core_type_ns,
		.notes = counting->notes,
	};
	return 0;
}

uint64_t counting_task_ns(struct counting *counting)
{
	uint64_t sum_ns = 0, site_ns = 0;
	int site = NONE;

	vector_for_each(reading, &counting->readings) {
		const struct group_values *values = reading->open_groups->last;

		if (!follows_task(reading))
			continue;
		if (reading->site != site) {
			sum_ns += site_ns;
			site_ns = 0;
			site = reading->site;
		}
		if (reading->paused && read_group(counting, reading->open_groups->fds[0],
						  counting->scratch, reading->descriptors) > 0)
			values = counting->scratch;
		site_ns = MAX(site_ns, values->enabled_ns);
	}
	return sum_ns + site_ns;
}
