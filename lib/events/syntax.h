/* The grammar of -e. It knows no machine: a word may turn out to be an event or a PMU. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/diag.h"
#include "events/modifiers.h"

struct term {
	const char *name;
	const char *value; /* NULL for a bare name */
	uint64_t number;   /* 1 for a bare name */
	bool is_number;
	size_t offset; /* in the source */
};
typedef VECTOR(struct term) term_list;

enum spec_kind {
	SPEC_WORD,	 /* cycles, r11 */
	SPEC_TERMS,	 /* cpu/event=1/, cycles/name=x/ */
	SPEC_TRACEPOINT, /* sched:sched_switch */
	SPEC_BREAKPOINT, /* mem:0x1000/8:w */
};

struct event_spec {
	enum spec_kind kind;
	const char *source; /* the whole -e argument */
	size_t offset;	    /* of this event in it */
	const char *text;   /* this event as written */
	const char *word, *tracepoint;
	term_list terms;
	uint64_t address, length;   /* of a breakpoint; the length is 0 where not given */
	uint32_t access;	    /* HW_BREAKPOINT_R and the rest */
	struct modifiers modifiers; /* with those of its group */
	int group;		    /* or NONE */
};

struct event_specs {
	VECTOR(struct event_spec) list;
	int group_count;
	bool skipped_empty;
};

/* Appends the events of one -e argument. Gives -EINVAL with the place or -E2BIG. */
int syntax_parse_events(struct arena *arena, const char *text, struct event_specs *specs,
			struct pmustat_diag *diag);

/* Parses what sysfs or a catalogue gives for an event: "event=0x3c,umask=?". */
int syntax_parse_terms(struct arena *arena, const char *text, term_list *terms,
		       struct pmustat_diag *diag);

/* Whether the word is `r` and up to 64 bits of hexadecimal. Among terms, r0x… is allowed too. */
bool syntax_raw_code(const char *word, bool among_terms, uint64_t *code);
