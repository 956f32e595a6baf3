/*
 * What pmustat and pmustat-symbols say to each other, over a socket that is the latter's standard
 * input and output. Names come from a program of their own so that `stat` loads no library for
 * them, and so that a damaged file can only bring that program down.
 *
 * A request is a struct symbols_request and `length` more bytes. The whole of it is read before any
 * of the answer is written.
 */
#pragma once

#include <stdint.h>

/* Run as: pmustat-symbols SYMBOLS_PROTOCOL [DIR…], with the folders of --symbols. */
#define SYMBOLS_PROTOCOL "--protocol=1"

enum symbols_request_kind {
	/*
	 * The bytes are two texts: the object's path and its build id, either of which may be
	 * empty. Its descriptor comes with the request, if we have the file. There is no answer.
	 */
	SYMBOLS_OPEN,
	/*
	 * The bytes are 64-bit addresses. The answer is a byte, an enum naming. Unless that is
	 * NAMING_MISSING or NAMING_DAMAGED, each address then gets its places, outermost first: a
	 * struct symbols_place and three texts (function, defined_in, file) for each.
	 */
	SYMBOLS_NAME,
	/* The bytes are one address. The answer is a struct unwind_rule. */
	SYMBOLS_UNWIND,
};

struct symbols_request {
	uint32_t kind;
	uint32_t object; /* a number that SYMBOLS_OPEN gave it */
	uint32_t length;
	uint32_t by_offset; /* the addresses are offsets in the file */
};

struct symbols_place {
	uint64_t entry; /* where a function without a name starts; else 0 */
	uint32_t line;
	uint32_t more; /* another place follows, which was inlined here */
};

enum unwind_base {
	UNWIND_UNKNOWN, /* there is no rule that we can follow */
	UNWIND_NOTHING, /* for a return address: this is the thread's first frame */
	UNWIND_STACK_POINTER,
	UNWIND_FRAME_POINTER,
	UNWIND_LINK_REGISTER,
	UNWIND_FRAME_ADDRESS, /* the canonical frame address */
};

/* The base plus the offset or, with `load`, the word that is stored there. */
struct unwind_value {
	int32_t offset;
	uint8_t base, load;
};

/* How to get the caller's registers at one address. Its stack pointer is the frame address. */
struct unwind_rule {
	struct unwind_value frame_address, return_address, frame_pointer;
	uint32_t is_signal_frame; /* the caller was interrupted, and made no call */
};
