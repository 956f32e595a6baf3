#include "base/names.h"

#include "base/text.h"

struct name_entry {
	const char *name;
	uint32_t hash;
	int index;
};

static struct name_entry *place_for(const struct names *names, const char *name, uint32_t hash)
{
	for (size_t at = hash;; at++) {
		struct name_entry *entry = &names->entries[at & (names->capacity - 1)];

		if (!entry->name)
			return entry;
		if (entry->hash == hash &&
		    (names->exact_case ? text_equal : name_equal)(entry->name, name))
			return entry;
	}
}

int names_find(const struct names *names, const char *name)
{
	const struct name_entry *entry;

	if (!names->count)
		return NONE;
	entry = place_for(names, name, name_hash(name));
	return entry->name ? entry->index : NONE;
}

static void enlarge(struct arena *arena, struct names *names)
{
	struct names larger = *names;

	larger.capacity = names->capacity ? names->capacity * 2 : 16;
	larger.entries = arena_array(arena, struct name_entry, larger.capacity);
	for (size_t i = 0; i < names->capacity; i++) {
		const struct name_entry *entry = &names->entries[i];

		if (entry->name)
			*place_for(&larger, entry->name, entry->hash) = *entry;
	}
	*names = larger;
}

void names_put(struct arena *arena, struct names *names, const char *name, int index)
{
	uint32_t hash = name_hash(name);
	struct name_entry *entry;

	if (names->count * 2 >= names->capacity)
		enlarge(arena, names);
	entry = place_for(names, name, hash);
	names->count += !entry->name;
	*entry = (struct name_entry){ name, hash, index };
}
