/* Memory that is freed all at once, and arrays that grow in it. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"
#include "base/memory.h"

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *arena); /* accepts NULL */
void arena_cleanup(struct arena **arena);

/* Zeroed. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define arena_array(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

char *arena_strdup(struct arena *arena, const char *text); /* NULL gives NULL */
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* A growing array, empty when zeroed. Growing moves the items: keep indices, not pointers. */
#define VECTOR(type)                                                  \
	struct {                                                      \
		type *items; /* NOLINT(bugprone-macro-parentheses) */ \
		size_t count, capacity;                               \
	}

void vector_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size);

#define vector_push(arena, vector, ...)                                             \
	(vector_grow(arena, &(vector)->items, (vector)->count, &(vector)->capacity, \
		     sizeof(*(vector)->items)),                                     \
	 (vector)->items[(vector)->count] = (__VA_ARGS__), (void)++(vector)->count)

/* Gives back what arena_alloc gave, where that is large enough to matter. Accepts NULL. */
void arena_release(struct arena *arena, void *memory);

/* For a vector that may grow long, and whose items nothing else points to. */
#define vector_push_unshared(arena, vector, ...)         \
	do {                                             \
		void *old_ = (vector)->items;            \
		vector_push(arena, vector, __VA_ARGS__); \
		if (old_ != (vector)->items)             \
			arena_release(arena, old_);      \
	} while (0)

#define vector_for_each(item, vector)                                \
	for (__typeof__(*(vector)->items) *(item) = (vector)->items; \
	     (item) && (item) < (vector)->items + (vector)->count; (item)++)

typedef VECTOR(const char *) string_list;
