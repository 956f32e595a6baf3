#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#if defined(__SANITIZE_ADDRESS__)
#define ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ADDRESS_SANITIZER
#endif
#endif

enum {
	/* Blocks double, so that a run's many small arenas share pages instead of faulting in more.
	 */
	FIRST_BLOCK = 1024,
	LARGEST_BLOCK = 32 * 1024,
#ifdef ADDRESS_SANITIZER
	/* The sanitizer sees an overrun only where each object is an allocation of its own. */
	OWN_BLOCK_FROM = 0,
#else
	OWN_BLOCK_FROM = 4096,
#endif
};

struct arena_block {
	struct arena_block *next;
	bool is_one_object;
	alignas(max_align_t) char bytes[];
};

struct arena {
	struct arena_block *blocks;
	char *free;
	size_t room, block_size;
};

struct arena *arena_new(void)
{
	return heap_new(struct arena);
}

void arena_free(struct arena *arena)
{
	while (arena && arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		heap_free(block);
	}
	heap_free(arena);
}

void arena_cleanup(struct arena **arena)
{
	arena_free(*arena);
}

static char *adopt(struct arena *arena, struct arena_block *block, bool is_one_object)
{
	block->is_one_object = is_one_object;
	block->next = arena->blocks;
	arena->blocks = block;
	return block->bytes;
}

/* It is zeroed piece by piece, so that a short run touches few pages. */
static void start_block(struct arena *arena, size_t needed)
{
	size_t size = MAX(MIN(2 * arena->block_size, LARGEST_BLOCK), FIRST_BLOCK + needed);
	char *memory = adopt(arena, heap_resize(NULL, 1, sizeof(struct arena_block) + size), false);

	arena->free = memory;
	arena->room = arena->block_size = size;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	size_t bytes, padded;
	char *memory;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
		out_of_memory();
	if (bytes >= OWN_BLOCK_FROM)
		return adopt(arena, heap_alloc(1, sizeof(struct arena_block) + bytes), true);

	padded = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (padded >= arena->room)
		start_block(arena, padded);
	memory = arena->free;
	arena->free += padded;
	arena->room -= padded;
	return memset(memory, 0, bytes);
}

void arena_release(struct arena *arena, void *memory)
{
	for (struct arena_block **link = &arena->blocks; *link; link = &(*link)->next) {
		struct arena_block *block = *link;

		if (block->bytes != memory || !block->is_one_object)
			continue;
		*link = block->next;
		heap_free(block);
		return;
	}
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena_alloc(arena, length + 1, 1), text, strnlen(text, length));
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
	char short_text[256];
	va_list again;
	char *text;
	int length;

	va_copy(again, arguments);
	length = vsnprintf(short_text, sizeof(short_text), format, arguments);
	text = arena_alloc(arena, (size_t)MAX(length, 0) + 1, 1);
	if ((size_t)length < sizeof(short_text))
		memcpy(text, short_text, (size_t)length);
	else if (length > 0)
		vsnprintf(text, (size_t)length + 1, format, again);
	va_end(again);
	return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = arena_vprintf(arena, format, arguments);
	va_end(arguments);
	return text;
}

void vector_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
	size_t larger = *capacity ? *capacity * 2 : 4;
	void *old, *new;

	if (count < *capacity)
		return;
	if (larger <= count)
		larger = count * 2;
	new = arena_alloc(arena, larger, size);
	memcpy(&old, items, sizeof(old));
	if (count)
		memcpy(new, old, count * size);
	memcpy(items, &new, sizeof(new));
	*capacity = larger;
}
