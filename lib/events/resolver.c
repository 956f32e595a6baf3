#include "events/resolver.h"

#include "base/text.h"

void resolver_release(struct resolver *resolver)
{
	buffer_release(&resolver->scratch);
}

int resolver_finish(const struct resolver *resolver, int error)
{
	return resolver->out_of_memory || resolver->scratch.failed ? diag_no_memory(resolver->diag)
								   : error;
}

const char *resolver_text(struct resolver *resolver, const char *format, ...)
{
	va_list arguments;
	const char *text;

	va_start(arguments, format);
	text = arena_vprintf(resolver->arena, format, arguments);
	va_end(arguments);
	resolver->out_of_memory |= !text;
	return text ? text : "";
}

const char *resolver_lower(struct resolver *resolver, const char *text)
{
	char *lower = arena_strdup(resolver->arena, text);

	resolver->out_of_memory |= !lower;
	for (char *at = lower; at && *at; at++)
		*at = ascii_lower(*at);
	return lower ? lower : "";
}

void resolver_note(struct resolver *resolver, string_list *notes, const char *note)
{
	if (!note)
		return;
	vector_for_each(old, notes)
		if (text_equal(*old, note))
			return;
	resolver_push(resolver, notes, note);
}

const char *resolver_reason(struct resolver *resolver, const struct pmustat_diag *diag)
{
	return resolver_text(resolver, "%s%s%s", diag->cause, *diag->remedy ? "; " : "",
			     diag->remedy);
}
