#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>
#include <time.h>

#include "base/text.h"
#include "count/state.h"

enum {
	EAGER_RETRIES = 16,
	PATIENT_RETRIES = 5000,
	PATIENT_WAIT_NS = 100 * 1000,
	SWITCHED_SKEW_DIVISOR = 20, /* where ioctls, not the exec, start the groups one by one */
};

void live_note(struct count *count, const char *format, ...)
{
	va_list arguments;
	char *text;

	if (count->live_note_count == LIVE_NOTE_LIMIT)
		return;
	text = count->live_notes[count->live_note_count];
	va_start(arguments, format);
	vsnprintf(text, LIVE_NOTE_SIZE, format, arguments);
	va_end(arguments);
	vector_for_each(said, &count->notes)
		if (text_equal(*said, text))
			return;
	count->live_note_count++;
	count->notes.items[count->notes.count++] = text;
}

/* An exiting child takes its copy of a group apart bit by bit, and reads fail meanwhile. */
ssize_t read_group(const struct count *count, int fd, void *into, int members)
{
	const struct kernel *kernel = count->options.kernel;
	size_t size = group_values_size((size_t)members);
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

static void add_gains(const struct count *count, struct reading *reading, struct binding *binding)
{
	const struct group_values *now = reading->paused ? binding->at_pause : count->scratch;
	struct group_values *last = binding->last;
	uint64_t enabled_ns = advance(&last->enabled_ns, now->enabled_ns);

	/* Bound to a CPU, a task's event is enabled wherever the task is, but runs only there. */
	reading->enabled_ns = MAX(reading->enabled_ns, enabled_ns);
	reading->running_ns += advance(&last->running_ns, now->running_ns);
	for (int i = 0; i < reading->slot_count; i++) {
		bool is_level = reading->has_levels &&
				event_in_slot(count->layout, reading->first_slot + i)->snapshot;

		reading->samples[i].raw +=
			is_level ? now->values[i] : advance(&last->values[i], now->values[i]);
	}
}

/* When its CPU goes offline, each member of a group stops and becomes a group of its own. */
static void gather_split_group(const struct count *count, const struct reading *reading,
			       const struct binding *binding)
{
	uint64_t words[sizeof(struct group_values) / sizeof(uint64_t) + 1];
	const struct group_values *alone = (const struct group_values *)words;

	for (int i = 1; i < reading->slot_count; i++)
		count->scratch->values[i] = read_group(count, binding->fds[i], words, 1) > 0
						    ? alone->values[0]
						    : binding->last->values[i];
}

static void reopen(struct count *count, struct reading *reading, struct binding *binding)
{
	const struct kernel *kernel = count->options.kernel;
	struct attempt failed;

	if (binding_open(count, reading, binding, &failed))
		return;
	reading->incomplete = count->was_enabled;
	if (count->enabled)
		kernel->ioctl(kernel->context, binding->fds[0], PERF_EVENT_IOC_ENABLE, 0);
}

static void lose_pinned(struct count *count, struct reading *reading)
{
	live_note(count, "the pinned event %s could not keep a counter: drop its modifier D",
		  event_in_slot(count->layout, reading->first_slot)->name);
	reading->lost = true;
}

/* A pinned group that lost its counters stays off until it is enabled, and its clock stops too. */
static void restart_pinned(struct count *count, struct reading *reading, struct binding *binding)
{
	const struct kernel *kernel = count->options.kernel;

	lose_pinned(count, reading);
	if (count->enabled &&
	    kernel->ioctl(kernel->context, binding->fds[0], PERF_EVENT_IOC_ENABLE, 0) == 0 &&
	    read_group(count, binding->fds[0], count->scratch, reading->members) > 0)
		memcpy(binding->last, count->scratch, group_values_size((size_t)reading->members));
}

static int read_binding(struct count *count, struct reading *reading, struct binding *binding,
			struct pmustat_diag *diag)
{
	ssize_t got;

	if (!is_open(binding)) {
		reopen(count, reading, binding);
		return 0;
	}
	if (reading->paused) {
		add_gains(count, reading, binding);
		return 0;
	}
	got = read_group(count, binding->fds[0], count->scratch, reading->members);
	if (got == (ssize_t)group_values_size((size_t)reading->members)) {
		add_gains(count, reading, binding);
	} else if (got > 0) {
		gather_split_group(count, reading, binding);
		add_gains(count, reading, binding);
		if (reading->pid == EVERY_TASK) {
			live_note(count,
				  "CPU %d went offline: its counts up to then are kept, and it is "
				  "counted "
				  "again from the first interval that finds it online",
				  binding->cpu);
			binding_close(count, reading, binding);
			reopen(count, reading, binding);
		}
	} else if (got == 0 && !is_clock(reading)) {
		restart_pinned(count, reading, binding);
	} else if (got == -ECHILD) {
		live_note(count,
			  "a group could not be read, because a child task holds only part of it");
		reading->lost = true;
	} else {
		return diag_fail(diag, got ? (int)got : -EIO, NULL, "cannot read the counters: %s",
				 strerror(got ? (int)-got : EIO));
	}
	return 0;
}

void reading_clear(struct reading *reading, struct sample *samples)
{
	reading->samples = samples;
	reading->enabled_ns = reading->running_ns = 0;
	reading->lost = reading->incomplete = false;
	for (int i = 0; i < reading->slot_count; i++)
		samples[i] = (struct sample){ .slot = (uint32_t)(reading->first_slot + i),
					      .site = (uint32_t)reading->site };
}

static bool needs_no_counter(const struct count *count, const struct reading *reading)
{
	for (int i = 0; i < reading->slot_count; i++)
		if (counter_in_slot(count->layout, reading->first_slot + i)->kind != PMU_SOFTWARE)
			return false;
	return true;
}

static int take_reading(struct count *count, struct reading *reading, struct pmustat_diag *diag)
{
	int error = 0;

	for (size_t i = 0; !error && i < reading->binding_count; i++)
		error = read_binding(count, reading, &reading->bindings[i], diag);
	/* Beside others' events, a cgroup's group can start a moment after its clock does. */
	if (reading->cgroup && reading->running_ns && reading->running_ns < reading->enabled_ns &&
	    needs_no_counter(count, reading))
		reading->enabled_ns = reading->running_ns;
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

void reading_publish(struct count *count, const struct reading *reading)
{
	for (int i = 0; i < reading->slot_count; i++) {
		struct sample *sample = &count->samples[count->sample_count];

		if (reading->repeats_package &&
		    counter_in_slot(count->layout, reading->first_slot + i)->per_package)
			continue;
		if (sample != &reading->samples[i])
			*sample = reading->samples[i];
		sample->enabled_ns = reading->enabled_ns;
		sample->running_ns = reading->running_ns;
		if (!count->was_enabled && !reading->enabled_ns)
			sample->flags = SAMPLE_DISABLED;
		else if (count->misses_work || reading->incomplete)
			sample->flags = SAMPLE_INCOMPLETE;
		count->sample_count++;
	}
}

static bool is_pinned_to_task(const struct count *count, const struct reading *reading)
{
	return reading->pid != EVERY_TASK && !is_clock(reading) &&
	       counter_in_slot(count->layout, reading->first_slot)->encoding.pinned;
}

/*
 * A read hides that a pinned group lost its counters in a child, or in a task that has since ended.
 * Only its clock tells: it is behind those of the groups that were read before it.
 */
static int take_pinned_readings(struct count *count, struct reading *readings, size_t reading_count,
				uint64_t due_ns, struct pmustat_diag *diag)
{
	for (struct reading *reading = readings; reading < readings + reading_count; reading++) {
		uint64_t skew_ns =
			due_ns / (reading->on_exec ? SKEW_DIVISOR : SWITCHED_SKEW_DIVISOR);
		int error;

		if (!is_pinned_to_task(count, reading))
			continue;
		error = take_reading(count, reading, diag);
		if (error)
			return error;
		if (reading->total_enabled_ns + skew_ns < due_ns)
			lose_pinned(count, reading);
		due_ns = MAX(due_ns, reading->total_enabled_ns);
		if (reading->lost)
			reading->total_enabled_ns = due_ns;
	}
	return 0;
}

static int read_site(struct count *count, struct reading *readings, size_t reading_count,
		     struct pmustat_diag *diag)
{
	struct sample *samples = &count->samples[count->sample_count];
	uint64_t longest_ns = 0;
	bool lost = false, has_pinned = false;
	int error = 0;

	for (size_t i = 0; !error && i < reading_count; i++) {
		reading_clear(&readings[i], samples);
		samples += readings[i].slot_count;
		if (is_pinned_to_task(count, &readings[i])) {
			has_pinned = true;
			continue;
		}
		error = take_reading(count, &readings[i], diag);
		longest_ns = MAX(longest_ns, readings[i].total_enabled_ns);
		lost |= readings[i].lost;
	}
	if (!error && has_pinned)
		error = take_pinned_readings(count, readings, reading_count, longest_ns, diag);
	if (error)
		return error;
	if (lost || has_pinned)
		time_lost_readings(readings, reading_count);
	if (count->core_type_ns && !settle_core_times(count, readings, reading_count))
		live_note(count, STRAY_NOTE);
	for (size_t i = 0; i < reading_count; i++)
		reading_publish(count, &readings[i]);
	return 0;
}

void frame_begin(struct count *count)
{
	if (count->notes_delivered)
		count->notes.count = count->live_note_count = 0;
	count->sample_count = 0;
	if (count->core_type_ns)
		memset(count->core_type_ns, 0,
		       count->layout->selection->core_types.count * sizeof(uint64_t));
}

int count_read(struct count *count, struct frame *frame, struct pmustat_diag *diag)
{
	struct reading *readings = count->readings.items;
	int new_cpu = count->misses_work ? NONE : find_new_cpu(count);

	frame_begin(count);
	if (new_cpu != NONE) {
		live_note(
			count,
			"CPU %d came online after counting began, and is not counted: start again",
			new_cpu);
		count->misses_work = true;
	}
	for (size_t first = 0, end = 0; first < count->readings.count; first = end) {
		int error;

		while (end < count->readings.count && readings[end].site == readings[first].site)
			end++;
		error = read_site(count, &readings[first], end - first, diag);
		if (error)
			return error;
	}
	count->notes_delivered = true;
	count->was_enabled = count->enabled || count->awaits_exec;
	*frame = (struct frame){
		.run = count->run.run,
		.pass = count->run.pass,
		.end_ns = TIME_UNKNOWN,
		.elapsed_ns = TIME_UNKNOWN,
		.user_ns = TIME_UNKNOWN,
		.system_ns = TIME_UNKNOWN,
		.samples = count->samples,
		.sample_count = count->sample_count,
		.core_type_ns = count->core_type_ns,
		.notes = count->notes,
	};
	return 0;
}
