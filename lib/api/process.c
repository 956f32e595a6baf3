/* Regions that count the whole process: one set of counters, which new threads inherit. */
#include "api/handle.h"

/* A snapshot has these for each member, and then the time on each core type. */
enum {
	MEMBER_RAW,
	MEMBER_ENABLED,
	MEMBER_RUNNING,
	MEMBER_INCOMPLETE, /* the reads that missed some work */
	MEMBER_WORDS
};

static size_t member_count(const struct pmustat *stat)
{
	return stat->session.measurement.plan->members.count - (size_t)stat->clock->member_count;
}

uint64_t process_cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

int process_open(struct pmustat *stat, struct pmustat_diag *diag)
{
	size_t words = member_count(stat) * MEMBER_WORDS + stat->mixed_types;

	stat->word_count = WORD_SNAPSHOT + words;
	stat->process_words = arena_array(stat->arena, uint64_t, words);
	return open_run_counting(&stat->session, &stat->process_run, diag);
}

int process_snapshot(struct pmustat *stat, uint64_t *words)
{
	HOLD_HANDLE(stat, NULL);
	uint64_t *sums = stat->process_words, *type_sums = sums + member_count(stat) * MEMBER_WORDS;
	struct frame frame;
	int error = open_run_read(stat->process_run, &frame, NULL);

	if (error)
		return error;
	for (size_t i = 0; i < frame.length; i++) {
		const struct count *count = &frame.counts[i];
		uint64_t *sum = sums + (size_t)count->member * MEMBER_WORDS;

		sum[MEMBER_RAW] += count->raw;
		sum[MEMBER_ENABLED] += count->enabled_ns;
		sum[MEMBER_RUNNING] += count->running_ns;
		sum[MEMBER_INCOMPLETE] += (count->flags & COUNT_INCOMPLETE) != 0;
	}
	for (size_t i = 0; i < stat->mixed_types; i++)
		type_sums[i] += frame.core_type_ns[i];
	vector_for_each(note, &frame.notes)
		handle_note(stat, *note);
	memcpy(words, sums, (stat->word_count - WORD_SNAPSHOT) * sizeof(*words));
	return 0;
}

struct frame process_frame(struct arena *arena, const struct pmustat *stat, const uint64_t *words)
{
	size_t length = member_count(stat);
	struct count *counts = arena_array(arena, struct count, length);

	for (size_t i = 0; i < length; i++, words += MEMBER_WORDS)
		counts[i] =
			(struct count){ .member = (uint32_t)i,
					.raw = words[MEMBER_RAW],
					.enabled_ns = words[MEMBER_ENABLED],
					.running_ns = words[MEMBER_RUNNING],
					.flags = words[MEMBER_INCOMPLETE] ? COUNT_INCOMPLETE : 0 };
	return (struct frame){ .counts = counts, .length = length, .core_type_ns = words };
}
