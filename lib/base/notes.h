/* Sentences for the user, each said once. They have no full stop and no line break. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

void notes_add(struct arena *arena, string_list *notes, const char *format, ...) PRINTF_LIKE(3, 4);

/* "a, b and 3 more", where `limit` is 2. */
void notes_put_names(struct buffer *text, const string_list *names, size_t limit);
