#include "read/recording/setup_cache.h"

#include "plan/plan.h"

enum {
	PASSING_SETUPS = 16
};

struct cached_setup {
	struct cached_setup *older;
	struct arena *arena;	   /* which holds this too */
	struct platform *platform; /* the metrics may point into its catalogues */
	const char *text;
	struct setup setup;
	bool core_wide; /* on which metrics that were evaluated again may depend */
	bool kept;
};

struct setup_cache {
	struct cached_setup *newest;
};

struct setup_cache *setup_cache_new(void)
{
	return heap_alloc(1, sizeof(struct setup_cache));
}

static void unlink_and_free(struct cached_setup **link)
{
	struct cached_setup *entry = *link;

	*link = entry->older;
	platform_close(entry->platform);
	arena_free(entry->arena);
}

void setup_cache_free(struct setup_cache *cache)
{
	while (cache && cache->newest)
		unlink_and_free(&cache->newest);
	heap_free(cache);
}

const struct setup *setup_cache_find(const struct setup_cache *cache, const char *text,
				     bool core_wide)
{
	for (const struct cached_setup *entry = cache->newest; entry; entry = entry->older)
		if (entry->core_wide == core_wide && text_equal(entry->text, text))
			return &entry->setup;
	return NULL;
}

void setup_cache_keep(struct setup_cache *cache, const struct measured_selection *selection)
{
	for (struct cached_setup *entry = cache->newest; entry; entry = entry->older)
		entry->kept |= &entry->setup.selection == selection;
}

static void make_room(struct setup_cache *cache)
{
	size_t passing = 0;

	for (struct cached_setup **link = &cache->newest; *link;) {
		if (!(*link)->kept && ++passing >= PASSING_SETUPS)
			unlink_and_free(link);
		else
			link = &(*link)->older;
	}
}

int setup_cache_add(struct setup_cache *cache, const char *text, const json_t *json,
		    const struct reader_options *options, bool core_wide, const struct setup **out,
		    struct pmustat_diag *diag)
{
	struct arena *arena = arena_new();
	struct cached_setup *entry = arena_array(arena, struct cached_setup, 1);
	int error;

	make_room(cache);
	*entry = (struct cached_setup){ .older = cache->newest,
					.arena = arena,
					.core_wide = core_wide };
	cache->newest = entry;
	error = json ? schema_read(arena, json, setup_fields, &entry->setup, diag)
		     : diag_fail(diag, -EINVAL, NULL, "it has no setup");
	if (!error)
		error = setup_check(&entry->setup, diag);
	if (error) {
		diag_prefix(diag, "the header is damaged");
		diag_remedy(diag, "record it again, or undo any edits");
		return error;
	}
	mark_kernel_events(&entry->setup.selection);
	error = setup_reevaluate(arena, &entry->setup, options, core_wide, &entry->platform, diag);
	if (error)
		return error;
	entry->text = arena_strdup(arena, text);
	*out = &entry->setup;
	return 0;
}
