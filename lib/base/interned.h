/* A growing array in which no two items have the same key, with a hash table to find them. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct key_index {
	uint32_t *buckets; /* each is an item's index plus one, or 0 */
	size_t size;
};

/* Empty when zeroed. An item's key is its first bytes, which must hold no padding. */
#define INTERNED(type)                                                \
	struct {                                                      \
		type *items; /* NOLINT(bugprone-macro-parentheses) */ \
		size_t count, capacity;                               \
		struct key_index index;                               \
	}

struct interned_shape {
	size_t item_size, key_size;
};

int interned_insert(struct arena *arena, void *items, size_t *count, size_t *capacity,
		    struct key_index *index, struct interned_shape shape, const void *item);

/* The index of the item that has the key of `*item`. If there is none, a copy is added. */
#define intern(arena, array, key_bytes, ...)                                           \
	interned_insert(arena, &(array)->items, &(array)->count, &(array)->capacity,   \
			&(array)->index,                                               \
			(struct interned_shape){ .item_size = sizeof(*(array)->items), \
						 .key_size = (key_bytes) },            \
			1 ? (__VA_ARGS__) : (array)->items)

/* The size of a key that ends with that member. */
#define KEY_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))
