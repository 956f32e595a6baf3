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

void live_note(struct counting *counting, const char *format, ...)
{
	va_list arguments;
	char *text;

	if (counting->note_count == LIVE_NOTE_LIMIT)
		return;
	text = counting->note_texts[counting->note_count];
	va_start(arguments, format);
	vsnprintf(text, LIVE_NOTE_SIZE, format, arguments);
	va_end(arguments);
	for (size_t i = 0; i < counting->note_count; i++)
		if (text_equal(counting->notes[i], text))
			return;
	counting->notes[counting->note_count++] = text;
}

/* An exiting child takes its copy of a group apart bit by bit, and reads fail meanwhile. */
static inline ssize_t read_patiently(const struct kernel *kernel, int fd, void *into, size_t size)
{
	ssize_t got = kernel->read(kernel->context, fd, into, size);

	for (int try = 0; got == -ECHILD && try < EAGER_RETRIES + PATIENT_RETRIES; try++) {
		if (try >= EAGER_RETRIES)
			nanosleep(&(struct timespec){ .tv_nsec = PATIENT_WAIT_NS }, NULL);
		got = kernel->read(kernel->context, fd, into, size);
	}
	return got;
}

/* When its CPU goes offline, each member of a group stops and becomes a group of its own. */
static __attribute__((cold, noinline)) void gather_split_group(const struct counting *counting,
							       const struct reading *reading,
							       const struct open_group *open_group)
{
	uint64_t words[sizeof(struct group_values) / sizeof(uint64_t) + 1];
	const struct group_values *alone = (const struct group_values *)words;

	for (int i = 1; i < reading->member_count; i++)
		counting->scratch->values[i] = read_patiently(counting->kernel, open_group->fds[i],
							      words, sizeof(words)) > 0
						       ? alone->values[0]
						       : open_group->last->values[i];
}

static bool is_split(const struct reading *reading, ssize_t got)
{
	return got > 0 && got != (ssize_t)values_size(reading);
}

ssize_t group_read(const struct counting *counting, const struct reading *reading,
		   const struct open_group *open_group)
{
	ssize_t got = read_patiently(counting->kernel, open_group->fds[0], counting->scratch,
				     values_size(reading));

	if (is_split(reading, got))
		gather_split_group(counting, reading, open_group);
	return got;
}

static uint64_t advance(uint64_t *last, uint64_t now)
{
	uint64_t gain = now > *last ? now - *last : 0;

	*last += gain;
	return gain;
}

void group_add_gains(const struct counting *counting, struct reading *reading,
		     struct open_group *open_group)
{
	const struct group_values *now = counting->scratch;
	struct group_values *last = open_group->last;

	/* Bound to a CPU, a task's event is enabled wherever the task is, but runs only there. */
	open_group->enabled_ns += advance(&last->enabled_ns, now->enabled_ns);
	reading->enabled_ns = MAX(reading->enabled_ns, open_group->enabled_ns);
	reading->running_ns += advance(&last->running_ns, now->running_ns);
	for (int i = 0; i < reading->member_count; i++) {
		if (reading->has_levels &&
		    measurement_event_of(counting->measurement, reading->first_member + i)
			    ->snapshot)
			reading->raw[i] = now->values[i];
		else
			reading->raw[i] += advance(&last->values[i], now->values[i]);
	}
}

bool reading_reopen(struct counting *counting, struct reading *reading)
{
	struct open_group *open_group = reading->open_groups.items;
	struct attempt failed;

	if (is_open(open_group) && group_read(counting, reading, open_group) > 0)
		group_add_gains(counting, reading, open_group);
	group_close(counting, reading, open_group);
	if (group_open(counting, reading, open_group, &failed))
		return false;
	if (counting->enabled)
		group_switch(counting, open_group, true);
	return true;
}

bool reading_revive(struct counting *counting, struct reading *reading)
{
	const struct open_group *open_group = reading->open_groups.items;

	if (is_open(open_group) &&
	    group_read(counting, reading, open_group) == (ssize_t)values_size(reading))
		return true;
	if (!reading_reopen(counting, reading))
		return false;
	reading->incomplete |= counting->was_enabled;
	if (counting->was_enabled && !reading->cgroup)
		live_note(counting,
			  "CPU %d came online, and its first moments could not be counted",
			  reading->cpu);
	return true;
}

static void lose_pinned(struct counting *counting, struct reading *reading)
{
	live_note(counting, "the pinned event %s could not keep a counter: drop its modifier D",
		  measurement_event_of(counting->measurement, reading->first_member)->name);
	reading->lost = true;
}

/* A pinned group that lost its counters stays off until it is enabled, and its clock stops too. */
static void restart_pinned(struct counting *counting, struct reading *reading,
			   struct open_group *open_group)
{
	lose_pinned(counting, reading);
	if (counting->enabled && group_switch(counting, open_group, true) == 0 &&
	    group_read(counting, reading, open_group) > 0)
		memcpy(open_group->last, counting->scratch, values_size(reading));
}

static int read_open_group(struct counting *counting, struct reading *reading,
			   struct open_group *open_group, struct pmustat_diag *diag)
{
	ssize_t got = group_read(counting, reading, open_group);

	if (got > 0) {
		group_add_gains(counting, reading, open_group);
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
	if (is_split(reading, got) && !follows_task(reading)) {
		live_note(counting, "CPU %d went offline: its counts up to then are kept",
			  reading->cpu);
		group_close(counting, reading, open_group);
	}
	return 0;
}

static int take_reading(struct counting *counting, struct reading *reading,
			struct pmustat_diag *diag)
{
	vector_for_each(open_group, &reading->open_groups) {
		int error = is_open(open_group) && !reading->paused
				    ? read_open_group(counting, reading, open_group, diag)
				    : 0;

		if (error)
			return error;
		if (!is_open(open_group))
			reading_revive(counting, reading);
		open_group->enabled_ns = 0;
	}
	/* Beside others' events, a cgroup's group can start a moment after its clock does. */
	if (reading->cgroup && reading->running_ns && !reading->needs_counter)
		reading->enabled_ns = MIN(reading->enabled_ns, reading->running_ns);
	/* The total is held against the task's clock, which runs on every CPU. */
	reading->total_enabled_ns += reading->enabled_ns;
	if (reading->keeps_to_cpus)
		reading->enabled_ns = reading->running_ns;
	reading->has_lagged = reading->has_fractions && fractions_lag(counting, reading);
	return 0;
}

/* A reading that was lost has no times of its own: it was due for as long as its neighbours. */
static void time_lost_readings(const reading_list *site)
{
	uint64_t longest_ns = 1;

	vector_for_each(reading, site)
		longest_ns = MAX(longest_ns, reading->enabled_ns);
	vector_for_each(reading, site)
		if (reading->lost)
			reading->enabled_ns = longest_ns;
}

static uint32_t flags_of(const struct counting *counting, const struct reading *reading)
{
	if (!counting->was_enabled && !reading->enabled_ns)
		return COUNT_DISABLED;
	if (counting->misses_work || counting->missed_work || reading->incomplete ||
	    (counting->misses_core_events && reading->core_type != NONE))
		return COUNT_INCOMPLETE;
	return 0;
}

void reading_publish(struct counting *counting, struct reading *reading)
{
	uint32_t flags = flags_of(counting, reading);

	for (int i = 0; i < reading->member_count; i++) {
		int member = reading->first_member + i;
		bool lags = reading->has_lagged && !flags &&
			    needs_slots_leader("x86", member_counter(counting, member));

		if (!reading->repeats_package || !member_counter(counting, member)->per_package)
			counting->counts[counting->length++] = (struct count){
				.member = (uint32_t)member,
				.site = (uint32_t)reading->site,
				.raw = reading->raw[i],
				.enabled_ns = reading->enabled_ns,
				.running_ns = reading->running_ns,
				.flags = lags ? COUNT_LAGGING : flags,
			};
		reading->raw[i] = 0;
	}
	reading->enabled_ns = reading->running_ns = 0;
	reading->lost = reading->incomplete = false;
}

/*
 * A read hides that a pinned group lost its counters in a child, or in a task that has since ended.
 * Only its clock tells: it is behind those of the groups that were read before it.
 */
static int take_pinned_readings(struct counting *counting, const reading_list *site,
				uint64_t due_ns, struct pmustat_diag *diag)
{
	vector_for_each(reading, site) {
		uint64_t skew_ns =
			due_ns / (reading->on_exec ? SKEW_DIVISOR : SWITCHED_SKEW_DIVISOR);
		int error;

		if (!reading->is_pinned_to_task)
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
static void find_missed_switches(struct counting *counting, const reading_list *site)
{
	uint64_t due_ns = site->items->total_enabled_ns;

	vector_for_each(group, site) {
		if (group->total_enabled_ns + due_ns / SWITCHED_SKEW_DIVISOR + NS_PER_MS >= due_ns)
			continue;
		live_note(counting,
			  "a task that was forked while counting was switched on is not counted");
		group->incomplete = true;
	}
}

static int read_site(struct counting *counting, const reading_list *site, struct pmustat_diag *diag)
{
	uint64_t longest_ns = 0;
	bool lost = false, has_pinned = false;
	int error = 0;

	for (size_t i = 0; !error && i < site->count; i++) {
		struct reading *reading = &site->items[i];

		has_pinned |= reading->is_pinned_to_task;
		if (reading->is_pinned_to_task)
			continue;
		error = take_reading(counting, reading, diag);
		longest_ns = MAX(longest_ns, reading->total_enabled_ns);
		lost |= reading->lost;
	}
	if (!error && has_pinned)
		error = take_pinned_readings(counting, site, longest_ns, diag);
	if (error)
		return error;
	if (lost || has_pinned)
		time_lost_readings(site);
	else if (counting->run.may_pause && is_clock(site->items))
		find_missed_switches(counting, site);
	if (counting->core_type_ns)
		split_time_by_core_type(counting, site);
	vector_for_each(reading, site)
		reading_publish(counting, reading);
	return 0;
}

void frame_make_room(struct counting *counting)
{
	size_t member_count = 0;

	vector_for_each(reading, &counting->readings)
		member_count += (size_t)reading->member_count;
	counting->counts = arena_array(counting->arena, struct count, member_count);
}

void frame_begin(struct counting *counting)
{
	counting->length = 0;
	if (counting->core_type_ns)
		memset(counting->core_type_ns, 0, counting->types->count * sizeof(uint64_t));
	follow_cpus(counting, false);
}

int counting_read(struct counting *counting, struct frame *frame, struct pmustat_diag *diag)
{
	const reading_list *all = &counting->readings;

	frame_begin(counting);
	check_remade_cgroups(counting);
	if (counting->missed_work)
		live_note(counting, "a CPU came online and went again before it could be counted");
	for (size_t next = 0; next < all->count;) {
		reading_list site = { .items = &all->items[next] };
		int error;

		for (; next < all->count && all->items[next].site == site.items->site; next++)
			site.count++;
		error = read_site(counting, &site, diag);
		if (error)
			return error;
	}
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
		.notes = { .items = counting->notes, .count = counting->note_count },
	};
	counting->note_count = 0;
	counting->missed_work = false;
	counting->was_enabled = counting->enabled || counting->awaits_exec;
	return 0;
}

uint64_t counted_task_ns(const struct counting *counting)
{
	uint64_t sum_ns = 0, site_ns = 0;
	int site = NONE;

	vector_for_each(reading, &counting->readings) {
		const struct open_group *open_group = reading->open_groups.items;
		const struct group_values *values = open_group->last;

		if (!follows_task(reading))
			continue;
		if (reading->site != site) {
			sum_ns += site_ns;
			site_ns = 0;
			site = reading->site;
		}
		if (reading->paused && group_read(counting, reading, open_group) > 0)
			values = counting->scratch;
		site_ns = MAX(site_ns, values->enabled_ns);
	}
	return sum_ns + site_ns;
}
