#include "labels.h"

#include "base/escape.h"

static void put_value(struct buffer *out, const char *value)
{
	CLEANUP(buffer_release) struct buffer printable = { 0 };

	escape_terminal(&printable, value ? value : "");
	for (const char *at = buffer_text(&printable); *at; at++) {
		if (*at == '\\' || *at == '"')
			buffer_putc(out, '\\');
		buffer_putc(out, *at);
	}
}

void put_label(struct buffer *out, const char *name, const char *value)
{
	buffer_printf(out, "%s=\"", name);
	put_value(out, value);
	buffer_putc(out, '"');
}

void put_event_label(struct buffer *out, const struct event *event)
{
	buffer_puts(out, "event=\"");
	put_value(out, event->key);
	if (*event->modifiers)
		buffer_printf(out, ":%s", event->modifiers);
	buffer_putc(out, '"');
}

const char *model_label(const struct core_type *type)
{
	return type->model ? type->model : type->name;
}
