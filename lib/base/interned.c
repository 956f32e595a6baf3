#include "base/interned.h"

#include <string.h>

static size_t hash_of(const char *key, size_t size)
{
	uint64_t hash = 0;

	for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, key + at, sizeof(word));
		hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	return (size_t)hash;
}

static uint32_t *bucket_for(const struct key_index *index, const char *items,
			    struct interned_shape shape, const char *key)
{
	for (size_t at = hash_of(key, shape.key_size);; at++) {
		uint32_t *bucket = &index->buckets[at & (index->size - 1)];

		if (!*bucket ||
		    !memcmp(items + (*bucket - 1) * shape.item_size, key, shape.key_size))
			return bucket;
	}
}

int interned_insert(struct arena *arena, void *items, size_t *count, size_t *capacity,
		    struct key_index *index, struct interned_shape shape, const void *item)
{
	uint32_t *bucket;
	char *first;

	memcpy(&first, items, sizeof(first));
	if (*count * 2 >= index->size) {
		/* A reader may have pushed many items past the index. */
		for (index->size = index->size ? index->size : 64; *count * 2 >= index->size;)
			index->size *= 2;
		index->buckets = arena_array(arena, uint32_t, index->size);
		for (size_t i = 0; i < *count; i++)
			*bucket_for(index, first, shape, first + i * shape.item_size) =
				(uint32_t)i + 1;
	}
	bucket = bucket_for(index, first, shape, item);
	if (!*bucket) {
		vector_grow(arena, items, *count, capacity, shape.item_size);
		memcpy(&first, items, sizeof(first));
		memcpy(first + *count * shape.item_size, item, shape.item_size);
		*count += 1;
		*bucket = (uint32_t)*count;
	}
	return (int)*bucket - 1;
}
