#include "base/memory.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct heap_block {
	struct heap_ring ring;
	alignas(max_align_t) char bytes[];
};

static _Thread_local struct recovery *innermost;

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
	struct heap_block *block = calloc(1, block_size(count, size));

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
	block = realloc(old, bytes);
	if (!block && old)
		track(old);
	if (!block)
		out_of_memory();
	return track(block);
}

char *heap_strdup(const char *text)
{
	size_t size = strlen(text) + 1;

	return memcpy(heap_resize(NULL, size, 1), text, size);
}

void heap_free(void *memory)
{
	if (!memory)
		return;
	leave(&block_of(memory)->ring);
	free(block_of(memory));
}

void heap_free_abandoned(struct heap_ring *abandoned)
{
	for (struct heap_ring *member = abandoned->next, *next; member && member != abandoned;
	     member = next) {
		next = member->next;
		free(member);
	}
	*abandoned = (struct heap_ring){ 0 };
}
