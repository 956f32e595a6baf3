#include "base/memory.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

struct heap_block {
	struct heap_ring ring;
	alignas(max_align_t) char bytes[];
};

static _Thread_local struct recovery *innermost;

/* A stack of blocks, each after its size. From `untouched` on, it is still all zero. */
static _Thread_local struct {
	char *start, *free, *untouched, *end;
} lent;

enum {
	LENT_STEP = alignof(max_align_t)
};

void heap_lend(void *memory, size_t size)
{
	lent.start = lent.free = lent.untouched = memory;
	lent.end = lent.start + size;
}

static bool is_lent(const void *block)
{
	return (uintptr_t)block - (uintptr_t)lent.start < (size_t)(lent.end - lent.start);
}

static size_t lent_size(const void *block)
{
	size_t bytes;

	memcpy(&bytes, (const char *)block - LENT_STEP, sizeof(bytes));
	return bytes;
}

static void *take_lent(size_t bytes)
{
	char *block;

	bytes = roundup(bytes, LENT_STEP);
	if (LENT_STEP + bytes > (size_t)(lent.end - lent.free))
		return NULL;
	block = (char *)memcpy(lent.free, &bytes, sizeof(bytes)) + LENT_STEP;
	lent.free = block + bytes;
	if (block < lent.untouched)
		memset(block, 0, (size_t)(MIN(lent.free, lent.untouched) - block));
	lent.untouched = MAX(lent.untouched, lent.free);
	return block;
}

static void *reallocate(void *old, size_t bytes)
{
	void *block;

	if (old && !is_lent(old))
		return realloc(old, bytes);
	block = take_lent(bytes);
	if (!block)
		block = malloc(bytes);
	if (!block || !old)
		return block;
	return memcpy(block, old, MIN(lent_size(old), bytes));
}

static void release_block(void *block)
{
	if (!is_lent(block))
		free(block);
	else if ((char *)block + lent_size(block) == lent.free)
		lent.free = (char *)block - LENT_STEP;
}

static void join(struct heap_ring *ring, struct heap_ring *member)
{
	if (!ring->next)
		ring->next = ring->previous = ring;
	*member = (struct heap_ring){ .next = ring->next, .previous = ring };
	ring->next = ring->next->previous = member;
}

static void leave(struct heap_ring *member)
{
	if (!member->next)
		return;
	member->previous->next = member->next;
	member->next->previous = member->previous;
	*member = (struct heap_ring){ 0 };
}

/* Moves every block to `to`, or with NULL to no ring. */
static void move_blocks(struct heap_ring *from, struct heap_ring *to)
{
	while (from->next && from->next != from) {
		struct heap_ring *member = from->next;

		leave(member);
		if (to)
			join(to, member);
	}
}

void recovery_begin(struct recovery *recovery, struct heap_ring *abandoned)
{
	recovery->blocks = (struct heap_ring){ 0 };
	recovery->abandoned = abandoned;
	recovery->outer = innermost;
	recovery->release = NULL;
	innermost = recovery;
}

void recovery_end(struct recovery *recovery)
{
	move_blocks(&recovery->blocks, NULL);
	innermost = recovery->outer;
}

void recovery_hold(void (*release)(void *held), void *held)
{
	if (!innermost)
		return;
	innermost->release = release;
	innermost->held = held;
}

void out_of_memory(void)
{
	if (!innermost)
		__builtin_trap();
	if (innermost->release)
		innermost->release(innermost->held);
	move_blocks(&innermost->blocks, innermost->abandoned);
	longjmp(innermost->point, 1);
}

static struct heap_block *block_of(void *memory)
{
	return (struct heap_block *)((char *)memory - offsetof(struct heap_block, bytes));
}

static size_t block_size(size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
		out_of_memory();
	return sizeof(struct heap_block) + bytes;
}

static void *track(struct heap_block *block)
{
	block->ring = (struct heap_ring){ 0 };
	if (innermost && innermost->abandoned)
		join(&innermost->blocks, &block->ring);
	return block->bytes;
}

void *heap_alloc(size_t count, size_t size)
{
	const size_t bytes = block_size(count, size);
	struct heap_block *block = take_lent(bytes);

	if (!block)
		block = calloc(1, bytes);
	if (!block)
		out_of_memory();
	return track(block);
}

void *heap_resize(void *memory, size_t count, size_t size)
{
	struct heap_block *old = memory ? block_of(memory) : NULL, *block;
	size_t bytes = block_size(count, size);

	if (old)
		leave(&old->ring);
	block = reallocate(old, bytes);
	if (!block && old)
		track(old);
	if (!block)
		out_of_memory();
	return track(block);
}

void heap_free(void *memory)
{
	if (!memory)
		return;
	leave(&block_of(memory)->ring);
	release_block(block_of(memory));
}

void heap_free_abandoned(struct heap_ring *abandoned)
{
	for (struct heap_ring *member = abandoned->next, *next; member && member != abandoned;
	     member = next) {
		next = member->next;
		release_block(member);
	}
	*abandoned = (struct heap_ring){ 0 };
}
