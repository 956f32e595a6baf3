/*
 * Why a value is less than exact, as a code with its facts. Code tests the code; the sentence is
 * made last, by whoever prints it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Best first. */
enum trust {
	TRUST_EXACT,
	TRUST_ESTIMATED,
	TRUST_SUSPECT,
	TRUST_UNAVAILABLE,
};

const char *trust_name(enum trust trust);

/* In four bands, one for each trust that a code leaves a value with. */
enum note_code {
	NOTE_TEXT, /* words from a catalogue or a recording */
	NOTE_DEFINED_DIFFERENTLY,
	NOTE_OTHER_REVISION_FITS,
	NOTE_MAYBE_AWAY, /* the time that it missed may be another core type's */
	NOTE_ONE_MODE,

	NOTE_MULTIPLEXED,
	NOTE_SCALED_BY_PERF,
	NOTE_SEPARATE_GROUPS,
	NOTE_SEPARATE_RUNS,
	NOTE_SCALING_UNDONE,
	NOTE_TIME_SPLIT,
	NOTE_ROUNDED,
	NOTE_SOME_CORE_TYPES,
	NOTE_LAGGING,
	NOTE_POLLED,
	NOTE_LOWER_BOUND,
	NOTE_SAMPLED,
	NOTE_SIMULATED,
	NOTE_PRINTED,

	NOTE_RUNS_DIFFER,
	NOTE_HARDLY_RAN,
	NOTE_HARDLY_RAN_FOR_PERF,
	NOTE_PART_NEVER_RAN,
	NOTE_PART_AWAY,
	NOTE_WORK_MISSED,
	NOTE_UNFINISHED,
	NOTE_DEAD_COUNTER,
	NOTE_IMPOSSIBLE_COUNTS,
	NOTE_CONTRADICTED,
	NOTE_LAST_RUN,
	NOTE_KERNEL_UNSEEN,
	NOTE_NOT_SCALED,
	NOTE_SOURCES_UNKNOWN,
	NOTE_DOUBTED,
	NOTE_OUT_OF_RANGE,
	NOTE_BROKEN_IDENTITY,
	NOTE_IMPOSSIBLE_SIBLING,
	NOTE_SUSPECT_WHOLE,
	NOTE_REVISION_IN_DOUBT,

	NOTE_NO_FORMULA,
	NOTE_MISSING_INPUT,
	NOTE_FORMULAS_DIFFER,
	NOTE_UNDEFINED,
	NOTE_UNSUPPORTED,
	NOTE_NEVER_RAN,
	NOTE_NEVER_THERE,
	NOTE_FEW_SAMPLES,

	NOTE_CODE_COUNT
};

typedef uint64_t note_set;
#define NOTE_BIT(code) ((note_set)1 << (code))
_Static_assert(NOTE_CODE_COUNT <= 64, "a note_set has a bit for each code");

/* The codes which say that a total leaves some of the work out. */
#define NOTES_OF_PARTIAL_TOTAL \
	(NOTE_BIT(NOTE_SOME_CORE_TYPES) | NOTE_BIT(NOTE_WORK_MISSED) | NOTE_BIT(NOTE_UNFINISHED))

/* Those that an event gets from a look at others, and passes on to its metrics. */
#define NOTES_OF_IMPLAUSIBLE_COUNT (NOTE_BIT(NOTE_DEAD_COUNTER) | NOTE_BIT(NOTE_IMPOSSIBLE_COUNTS))

/* Those that the values show, however well they were counted. */
#define NOTES_OF_VALUE                                                  \
	(NOTE_BIT(NOTE_OUT_OF_RANGE) | NOTE_BIT(NOTE_BROKEN_IDENTITY) | \
	 NOTE_BIT(NOTE_IMPOSSIBLE_SIBLING) | NOTE_BIT(NOTE_SUSPECT_WHOLE))

/* The worst trust that any of the codes calls for. */
static inline enum trust trust_for(note_set codes)
{
	return codes >= NOTE_BIT(NOTE_NO_FORMULA)    ? TRUST_UNAVAILABLE
	       : codes >= NOTE_BIT(NOTE_RUNS_DIFFER) ? TRUST_SUSPECT
	       : codes >= NOTE_BIT(NOTE_MULTIPLEXED) ? TRUST_ESTIMATED
						     : TRUST_EXACT;
}

/* Which facts a code has, and what they mean, is in its sentence in notes.c. */
struct note {
	enum note_code code;
	const char *text; /* the whole sentence, where the data brings its own */
	const char *names[3];
	double numbers[2];
};

/* The note lasts only for the call. */
typedef void note_taker(void *context, const struct note *note);

/* Whether the note tells why its row is suspect. */
static inline bool note_is_alarming(const struct note *note)
{
	return trust_for(NOTE_BIT(note->code)) == TRUST_SUSPECT;
}

struct sentence {
	char text[2048];
};

/* It has no full stop and no line break. It is in `room`, or is the note's or the code's own. */
const char *note_sentence(const struct note *note, struct sentence *room);

/* The same, valid until the end of the block. */
#define NOTE_SENTENCE(note) note_sentence(note, &(struct sentence){ 0 })
