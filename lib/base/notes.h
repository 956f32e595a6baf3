/* Sentences for the user, each said once. They have no full stop and no line break. */
#pragma once

#include "base/arena.h"

/* Gives false when memory has run out. */
bool notes_add(struct arena *arena, string_list *notes, const char *format, ...) PRINTF_LIKE(3, 4);
