#include "events/resolver.h"

#include "base/text.h"

void resolver_release(struct resolver *resolver)
{
	buffer_release(&resolver->scratch);
}

const char *resolver_lower(struct resolver *resolver, const char *text)
{
	char *lower = arena_strdup(resolver->arena, text);

	for (char *at = lower; *at; at++)
		*at = ascii_lower(*at);
	return lower;
}

void resolver_note(struct resolver *resolver, string_list *notes, const char *note)
{
	if (!note)
		return;
	vector_for_each(old, notes)
		if (text_equal(*old, note))
			return;
	vector_push(resolver->arena, notes, note);
}

const char *resolver_reason(struct resolver *resolver, const struct pmustat_diag *diag)
{
	return arena_printf(resolver->arena, "%s%s%s", diag->cause, *diag->remedy ? "; " : "",
			    diag->remedy);
}
