/* Compiled setups, kept by their text. */
#pragma once

#include "read/reader.h"
#include "record/schema.h"

const struct setup *setup_cache_find(const struct setup_cache *cache, const char *text,
				     bool core_wide);

/* Reads and checks a setup, and evaluates it again where the options ask. `text` may be NULL. */
int setup_cache_add(struct setup_cache *cache, const char *text, const json_t *json,
		    const struct reader_options *options, bool core_wide, const struct setup **out,
		    struct pmustat_diag *diag);

/* Keeps the setup of this selection until the cache is freed. Others give way to newer ones. */
void setup_cache_keep(struct setup_cache *cache, const struct measured_selection *selection);

/* Replaces the metrics as -M, --topdown, --machine, --catalog and --literal ask, if they do. */
int setup_reevaluate(struct arena *arena, struct setup *setup, const struct reader_options *options,
		     bool core_wide, struct platform **platform, struct pmustat_diag *diag);
