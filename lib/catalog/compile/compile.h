/* From a vendor's or a user's files to an image. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "catalog/entries.h"

struct compilation {
	struct buffer image; /* the caller releases it */
	string_list omissions;
	string_list inputs; /* the files and folders that were read */
	size_t defect_count;
};

/* `base` supplies the standard events and cores that the source names but lacks. It may be NULL. */
int catalog_compile(struct arena *arena, const char *path, const struct catalog *base,
		    struct compilation *out, struct pmustat_diag *diag);

/* The same for the contents of one JSON file. */
int catalog_compile_text(struct arena *arena, const char *file, const char *text, size_t length,
			 const struct catalog *base, struct compilation *out,
			 struct pmustat_diag *diag);
