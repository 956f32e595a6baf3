/* A web page is kept and passed on, so it says when and where its counts were taken. */
#pragma once

#include "document/document.h"

/* Adds nothing to other formats, or where `started_s` is 0. The texts may be NULL. */
void add_circumstances(struct document *document, uint64_t started_s, const char *host,
		       const char *kernel);
