/* Tarballs, which the tar program unpacks. */
#pragma once

#include <signal.h>

#include "base/arena.h"
#include "base/diag.h"

enum {
	ARCHIVE_MAGIC_SPAN = 512
};

bool archive_has_magic(const char *start, size_t length);

struct unpacked {
	const char *scratch; /* a temporary folder, or NULL */
	const char *folder;  /* where the contents start, below any folder that only wraps them */
	sigset_t old_mask;   /* a signal stops tar at once, and us once `scratch` is removed */
};

/* Unpacks the JSON and CSV files alone. Call archive_remove afterwards, even on failure. */
int archive_unpack(struct arena *arena, const char *path, struct unpacked *out,
		   struct pmustat_diag *diag);
void archive_remove(struct unpacked *unpacked);
