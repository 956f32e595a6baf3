/* Walks a sample's copy of the stack by the call frame information. The copy is never kept. */
#pragma once

#include "source/sampling/address_space.h"
#include "symbols/helper.h"

enum {
	FRAME_LIMIT = 256,
	STACK_COPY_BYTES = 16384,
};

/* Locations, the innermost first. */
struct call_chain {
	int locations[FRAME_LIMIT];
	size_t count;
	bool is_whole;
};

struct known_rule {
	struct unwind_rule rule;
	bool is_known;
};

/* Set `helper`, and zero the rest. */
struct unwinder {
	struct symbols_helper helper;
	VECTOR(struct known_rule) rules; /* for each location */
};

/* For sample_regs_user; 0 on an architecture that we cannot unwind. */
uint64_t unwind_registers(void);

/* `words` starts at the sample's registers, and `end` is where the record does. */
void unwind(struct unwinder *unwinder, struct address_spaces *spaces,
	    const struct address_space *space, const uint64_t *words, const uint64_t *end,
	    struct call_chain *chain);
