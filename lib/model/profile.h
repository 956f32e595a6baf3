/*
 * Where in the code a measurement's counts fell. Samples are added up as they arrive, so a profile
 * grows with its distinct addresses and stacks, and not with the length of the run.
 *
 * A tally belongs to a stack, a stack is a chain of locations, and a location is an address in an
 * object. Naming (lib/symbols) then gives each location its place in the source.
 */
#pragma once

#include "base/interned.h"
#include "base/names.h"

enum profile_kind {
	PROFILE_SAMPLED,   /* a sample weighs its period */
	PROFILE_WAITING,   /* a sample is one wait, and weighs its nanoseconds */
	PROFILE_SIMULATED, /* the weights are whole counts, and there are no samples */
};

enum stack_method {
	STACKS_NONE,
	STACKS_FRAME_POINTERS,
	STACKS_UNWOUND, /* by the objects' call frame information */
};

enum object_kind {
	OBJECT_FILE,
	OBJECT_KERNEL,
	OBJECT_VDSO,
	OBJECT_JIT,	/* code in memory that no file backs; its path is the /tmp/perf-PID.map */
	OBJECT_UNKNOWN, /* an address that no known mapping held */
};

/* How far naming got with an object. */
enum naming {
	NAMING_NOT_TRIED,
	NAMING_LINES,
	NAMING_FUNCTIONS, /* it has symbols, and no debug information */
	NAMING_STRIPPED,
	NAMING_MISSING, /* the file, or the JIT's map, could not be read */
	NAMING_CHANGED, /* the file is no longer the one that ran */
	NAMING_DAMAGED,
	NAMING_HIDDEN, /* the kernel does not show this user its addresses */
};

/* Each ends with NULL. */
extern const char *const profile_kind_names[], *const stack_method_names[];
extern const char *const object_kind_names[], *const naming_names[];

struct object {
	const char *path;
	const char *build_id;	    /* in hexadecimal; "" for none */
	uint64_t size, modified_ns; /* these tell files without a build id apart */

	enum object_kind kind;
	enum naming naming;
	bool by_offset; /* the file could not be read, so addresses are offsets in it */
	int held_fd;	/* keeps a file that may be gone before it is named; 0 for none */
};

/* A line of a function. Its texts come from profile_text, and are "" where not known. */
struct place {
	const char *function;
	const char *defined_in; /* tells static functions of one name apart */
	const char *file;
	unsigned line;
	int inlined_into; /* the place of the call, or NONE */
	int is_unnamed;	  /* `function` only says where a stripped function starts */
};

struct location {
	uint64_t address; /* as the object's own symbols have it; within the call, for a caller */
	int object;

	int place; /* the innermost; NONE until it is named */
};

/* A location, and the stack that called it. */
struct stack {
	int location;
	int caller; /* STACK_WHOLE or STACK_CUT at the outermost frame */
};

enum {
	STACK_WHOLE = -1, /* the thread began here */
	STACK_CUT = -2,	  /* the callers are not known */
};

struct samples {
	uint64_t count;
	double weight, squares; /* the sum of the weights, and of their squares */
};

static inline void samples_add(struct samples *sum, const struct samples *more)
{
	sum->count += more->count;
	sum->weight += more->weight;
	sum->squares += more->squares;
}

struct stack_tally {
	const char *program; /* the name of the process */
	int member;	     /* of the measurement's plan */
	int stack;

	struct samples samples;
};

struct thread_tally {
	const char *name;
	int tid;
	int member;

	struct samples samples;
};

struct profile {
	struct arena *arena;
	enum profile_kind kind;
	enum stack_method stack_method;
	unsigned frequency; /* samples a second, for each event */
	uint64_t lost, throttles;

	INTERNED(struct object) objects;
	INTERNED(struct place) places;
	INTERNED(struct location) locations;
	INTERNED(struct stack) stacks;
	INTERNED(struct stack_tally) tallies;
	INTERNED(struct thread_tally) threads;

	string_list texts;
	struct names text_index;
};

struct profile *profile_new(struct arena *arena, enum profile_kind kind);

/* The profile's one copy of a text, so that equal texts have equal addresses. NULL gives "". */
const char *profile_text(struct profile *profile, const char *text);

/* Each of these gives the index of its item, which it adds if it is new. Texts are copied. */
int profile_object(struct profile *profile, struct object object);
int profile_place(struct profile *profile, struct place place);
int profile_location(struct profile *profile, int object, uint64_t address);
int profile_stack(struct profile *profile, int location, int caller);

/* Here the texts must come from profile_text. */
void profile_add_to_stack(struct profile *profile, const struct stack_tally *more);
void profile_add_to_thread(struct profile *profile, const struct thread_tally *more);

/* Without its folder: "libc.so.6", "kernel". */
const char *object_name(const struct object *object);

/* The function that the compiler made, into which `place` may have been inlined. */
const struct place *place_outermost(const struct profile *profile, int place);
