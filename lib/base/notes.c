#include "base/notes.h"

#include "base/text.h"

void notes_add(struct arena *arena, string_list *notes, const char *format, ...)
{
	va_list arguments;
	const char *text;

	va_start(arguments, format);
	text = arena_vprintf(arena, format, arguments);
	va_end(arguments);
	vector_for_each(note, notes)
		if (text_equal(*note, text))
			return;
	vector_push(arena, notes, text);
}

void notes_put_names(struct buffer *text, const string_list *names, size_t limit)
{
	for (size_t i = 0; i < names->count && i < limit; i++)
		buffer_printf(text, "%s%s", i ? ", " : "", names->items[i]);
	if (names->count > limit)
		buffer_printf(text, " and %zu more", names->count - limit);
}
