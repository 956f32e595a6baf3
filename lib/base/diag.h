/* Why a call failed and what to do about it. Every function here accepts a NULL diagnostic. */
#pragma once

#include <errno.h>
#include <stddef.h>

#include "base/macros.h"

struct pmustat_diag {
	char cause[1536];
	char remedy[768];
	char excerpt[80]; /* the text at fault, or empty */
	size_t column;	  /* the byte of the excerpt where it goes wrong */
};

void diag_set(struct pmustat_diag *diag, const char *remedy, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Sets the cause and the remedy (or NULL), and gives `error`, a negative errno. */
#define diag_fail(diag, error, ...) (diag_set(diag, __VA_ARGS__), (error))
#define diag_no_memory(diag) diag_fail(diag, -ENOMEM, "free some memory", "out of memory")

/* These three refine a diagnostic that diag_fail has filled. */
void diag_remedy(struct pmustat_diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_prefix(struct pmustat_diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_point(struct pmustat_diag *diag, const char *text, size_t offset);
