/*
 * The heap, and the one rule for running out of it: no allocation returns NULL. It jumps to the
 * thread's recovery point instead, which each program sets in main and the library sets in each
 * call that allocates. Arenas and buffers take their memory from here.
 */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

void *heap_alloc(size_t count, size_t size); /* zeroed */
#define heap_new(type) ((type *)heap_alloc(1, sizeof(type)))
void *heap_resize(void *memory, size_t count, size_t size); /* as reallocarray */
void heap_free(void *memory);				    /* accepts NULL */

/*
 * Serves this thread's next allocations from zeroed `memory`, which must outlive them. A short run
 * then needs no call to the kernel for memory, and touches fewer pages.
 */
void heap_lend(void *memory, size_t size);

/* Also for another library's allocation that failed. It needs a recovery point. */
_Noreturn void out_of_memory(void);

/* Blocks of the heap in a ring. One that is zeroed is empty. */
struct heap_ring {
	struct heap_ring *next, *previous;
};

/*
 * The jump skips the functions that would have freed what they allocated. So a recovery point keeps
 * the blocks that were allocated under it, and hands those that remain to `abandoned`. Their owner
 * closes what it can still reach, and then frees the rest.
 */
struct recovery {
	jmp_buf point;
	struct heap_ring blocks, *abandoned;
	struct recovery *outer;
	void (*release)(void *held);
	void *held;
};

/* A jump from now on first releases this, such as a file that is being read. NULL ends that. */
void recovery_hold(void (*release)(void *held), void *held);

void recovery_begin(struct recovery *recovery, struct heap_ring *abandoned);
void recovery_end(struct recovery *recovery);
void heap_free_abandoned(struct heap_ring *abandoned);

/* The statement that follows runs if memory runs out before the enclosing block ends. */
#define ON_OUT_OF_MEMORY(abandoned)                                       \
	__attribute__((cleanup(recovery_end))) struct recovery recovery_; \
	recovery_begin(&recovery_, abandoned);                            \
	if (setjmp(recovery_.point))
