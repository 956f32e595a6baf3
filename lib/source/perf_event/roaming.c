/*
 * A region can be shorter than the time between two reads, so a group's running time cannot be held
 * against a clock that was read at another moment. But while a thread stays on one CPU, the taps of
 * the others stand still: they need no reading, and all that a group at home misses is
 * multiplexing. Only after a move does a survey read them all, and ask the clocks where the time
 * went.
 */
#include "source/perf_event/roaming.h"

#include <sched.h>
#include <string.h>

enum {
	SURVEY_TRIES = 8
};

struct roaming_group {
	const struct tap *tap;
	struct group_values *fresh, *known;
	uint64_t due_ns;	      /* its time on its own CPUs */
	uint64_t surveyed_enabled_ns; /* at the last survey */
	bool is_home;		      /* it counts on the thread's CPU */
};

struct roaming {
	const struct counting *counting;
	uint64_t *drift_ns; /* for each reading */
	struct roaming_group *clocks, *groups, *end;
	struct roaming_group *home_clock; /* NULL before the first survey */
	uint64_t survey_ns;		  /* how long the last one took */
	uint64_t clocked_ns;		  /* on all clocks, at that time */
	uint64_t stray_ns;		  /* on CPUs that came online later, and have no taps */
};

struct roaming *roaming_new(const struct counting *counting, const tap_list *taps)
{
	struct roaming *roaming = arena_array(counting->arena, struct roaming, 1);
	struct roaming_group *track =
		arena_array(counting->arena, struct roaming_group, taps->count);
	uint64_t *drift_ns = arena_array(counting->arena, uint64_t, counting->readings.count);

	*roaming = (struct roaming){ counting, drift_ns, track, track, track + taps->count };
	vector_for_each(tap, taps) {
		track->tap = tap;
		track->fresh = arena_alloc(counting->arena, 1, group_values_size(tap->descriptors));
		track->known = arena_alloc(counting->arena, 1, group_values_size(tap->descriptors));
		roaming->groups += is_clock(tap->reading);
		track++;
	}
	return roaming;
}

static bool refresh(const struct roaming *roaming, const struct roaming_group *track)
{
	return tap_read(roaming->counting->kernel, track->tap, track->fresh);
}

static uint64_t enabled_gain(const struct roaming_group *track)
{
	return track->fresh->enabled_ns - track->known->enabled_ns;
}

static uint64_t running_gain(const struct roaming_group *track)
{
	return track->fresh->running_ns - track->known->running_ns;
}

static void accept(struct roaming_group *track, uint64_t due_ns)
{
	struct group_values *spare = track->known;

	track->due_ns += due_ns;
	track->known = track->fresh;
	track->fresh = spare;
}

/* The clock is read last, so that it vouches for the reads before it. */
static bool read_at_home(struct roaming *roaming)
{
	struct roaming_group *clock = roaming->home_clock;

	for (struct roaming_group *group = roaming->groups; group < roaming->end; group++)
		if (group->is_home && !refresh(roaming, group))
			return false;
	if (!refresh(roaming, clock) || enabled_gain(clock) != running_gain(clock))
		return false;
	for (struct roaming_group *group = roaming->groups; group < roaming->end; group++)
		if (group->is_home)
			accept(group, enabled_gain(group));
	accept(clock, running_gain(clock));
	return true;
}

static uint64_t time_away(const struct group_values *clock)
{
	return clock->enabled_ns - clock->running_ns;
}

/* Reads every tap while the thread is on one CPU, and gives that CPU's clock; or else NULL. */
static struct roaming_group *read_all(const struct roaming *roaming, uint64_t *took_ns)
{
	int cpu = sched_getcpu();
	struct roaming_group *clock = roaming->clocks;
	uint64_t away_ns, began_ns;

	while (clock < roaming->groups && clock->tap->cpu != cpu)
		clock++;
	if (clock == roaming->groups || !refresh(roaming, clock))
		return NULL;
	away_ns = time_away(clock->fresh);
	began_ns = clock->fresh->enabled_ns;
	for (const struct roaming_group *after = roaming->end; after > roaming->clocks; after--)
		if (after - 1 != clock && !refresh(roaming, after - 1))
			return NULL;
	if (!refresh(roaming, clock) || time_away(clock->fresh) != away_ns)
		return NULL;
	*took_ns = clock->fresh->enabled_ns - began_ns;
	return clock;
}

static bool counts_on(const struct roaming *roaming, const struct tap *tap, int cpu)
{
	const core_type_list *types = roaming->counting->types;

	return tap->cpu == ANY_CPU ? cpus_has(&types->items[tap->reading->core_type].cpus, cpu)
				   : tap->cpu == cpu;
}

static uint64_t time_on_cpus(const struct roaming *roaming, const struct tap *tap)
{
	uint64_t sum_ns = 0;

	for (const struct roaming_group *clock = roaming->clocks; clock < roaming->groups; clock++)
		if (counts_on(roaming, tap, clock->tap->cpu))
			sum_ns += running_gain(clock);
	return sum_ns;
}

static uint64_t enabled_since_survey(const struct roaming_group *track)
{
	return track->fresh->enabled_ns - track->surveyed_enabled_ns;
}

/* Before Linux 6.2, groups and clocks keep time apart, and drift at each context switch. */
static uint64_t drift_bound(const struct roaming *roaming, const struct roaming_group *group,
			    uint64_t survey_ns)
{
	return distance(enabled_since_survey(group), enabled_since_survey(roaming->clocks)) +
	       roaming->survey_ns + survey_ns;
}

static void find_stray_time(struct roaming *roaming, const struct roaming_group *home)
{
	uint64_t clocked_ns = 0, explained_ns;

	for (const struct roaming_group *clock = roaming->clocks; clock < roaming->groups; clock++)
		clocked_ns += clock->fresh->running_ns;
	explained_ns = clocked_ns - roaming->clocked_ns + roaming->survey_ns;
	if (roaming->home_clock && enabled_since_survey(home) > explained_ns + STRAY_SLACK_NS)
		roaming->stray_ns += enabled_since_survey(home) - explained_ns;
	roaming->clocked_ns = clocked_ns;
}

static bool survey(struct roaming *roaming)
{
	const struct reading *readings = roaming->counting->readings.items;
	struct roaming_group *home = NULL;
	uint64_t took_ns = 0;

	for (int try = 0; !home && try < SURVEY_TRIES; try++)
		home = read_all(roaming, &took_ns);
	if (!home)
		return false;
	find_stray_time(roaming, home);
	for (struct roaming_group *group = roaming->groups; group < roaming->end; group++) {
		uint64_t due_ns = time_on_cpus(roaming, group->tap), missed_ns;

		/* The clock at home went on while the survey read the others. */
		group->is_home = counts_on(roaming, group->tap, home->tap->cpu);
		due_ns -= group->is_home ? took_ns : 0;
		missed_ns = due_ns > running_gain(group) ? due_ns - running_gain(group) : 0;
		if (missed_ns <= drift_bound(roaming, group, took_ns)) {
			roaming->drift_ns[group->tap->reading - readings] += missed_ns;
			due_ns = running_gain(group);
		}
		accept(group, due_ns);
	}
	for (struct roaming_group *clock = roaming->clocks; clock < roaming->groups; clock++)
		accept(clock, running_gain(clock));
	for (struct roaming_group *track = roaming->clocks; track < roaming->end; track++)
		track->surveyed_enabled_ns = track->known->enabled_ns;
	roaming->home_clock = home;
	roaming->survey_ns = took_ns;
	return true;
}

bool roaming_read(struct roaming *roaming, uint64_t *snapshot)
{
	if (!(roaming->home_clock && read_at_home(roaming)) && !survey(roaming))
		return false;
	snapshot[ROAMING_STRAY_WORD] = roaming->stray_ns;
	memcpy(&snapshot[ROAMING_DRIFT_WORDS], roaming->drift_ns,
	       roaming->counting->readings.count * sizeof(*snapshot));
	for (const struct roaming_group *track = roaming->clocks; track < roaming->end; track++) {
		struct group_values *out = tap_values(track->tap, snapshot);

		out->enabled_ns = track->due_ns;
		out->running_ns = track->known->running_ns;
		for (int i = 0; i < track->tap->reading->member_count; i++)
			out->values[i] = track->known->values[i];
	}
	return true;
}
