#include "record/setup_cache.h"

#include <stdlib.h>

#include "base/text.h"

enum {
	CACHED_SETUPS = 16
};

struct cached_setup {
	struct arena *arena;
	struct platform *platform; /* the metrics may point into its catalogues */
	const char *text;
	struct setup setup;
};

struct setup_cache {
	struct cached_setup entries[CACHED_SETUPS];
	size_t oldest;
};

struct setup_cache *setup_cache_new(void)
{
	return calloc(1, sizeof(struct setup_cache));
}

static void clear(struct cached_setup *entry)
{
	platform_close(entry->platform);
	arena_free(entry->arena);
	*entry = (struct cached_setup){ 0 };
}

void setup_cache_free(struct setup_cache *cache)
{
	for (size_t i = 0; cache && i < CACHED_SETUPS; i++)
		clear(&cache->entries[i]);
	free(cache);
}

const struct setup *setup_cache_find(const struct setup_cache *cache, const char *text)
{
	for (size_t i = 0; i < CACHED_SETUPS; i++)
		if (cache->entries[i].text && text_equal(cache->entries[i].text, text))
			return &cache->entries[i].setup;
	return NULL;
}

int setup_cache_add(struct setup_cache *cache, const char *text, const json_t *json,
		    const struct source_options *options, bool core_wide, const struct setup **out,
		    struct pmustat_diag *diag)
{
	struct cached_setup *entry = &cache->entries[cache->oldest++ % CACHED_SETUPS];
	int error;

	clear(entry);
	entry->arena = arena_new();
	if (!entry->arena)
		return diag_no_memory(diag);
	error = schema_read(entry->arena, json, setup_fields, &entry->setup, diag);
	if (!error)
		error = setup_check(&entry->setup, diag);
	if (error) {
		diag_prefix(diag, "the header is damaged");
		diag_remedy(diag, "record it again, or undo any edits");
		return error;
	}
	error = setup_reevaluate(entry->arena, &entry->setup, options, core_wide, &entry->platform,
				 diag);
	if (error)
		return error;
	entry->text = text ? arena_strdup(entry->arena, text) : NULL;
	*out = &entry->setup;
	return 0;
}
