#include "events/modifiers.h"

#include <string.h>

bool modifiers_add(struct modifiers *modifiers, char letter)
{
	static const char letters[] = MODIFIER_LETTERS;
	const char *found = letter ? strchr(letters, letter) : NULL;
	unsigned flag;

	if (letter == 'p')
		return ++modifiers->precise <= 3;
	if (!found)
		return false;
	flag = 1U << (found - letters);
	if (modifiers->flags & flag)
		return false;
	modifiers->flags |= flag;
	return true;
}

const char *modifiers_text(struct arena *arena, struct modifiers modifiers)
{
	unsigned flags = modifiers.flags;
	char text[sizeof(MODIFIER_LETTERS)];
	size_t length = 0;

	if ((flags & MODIFIER_LEVELS) == MODIFIER_LEVELS)
		flags &= ~(unsigned)MODIFIER_LEVELS;
	for (unsigned bit = 0; 1U << bit <= MODIFIER_HOST; bit++)
		if (flags & 1U << bit)
			text[length++] = MODIFIER_LETTERS[bit];
	return length ? arena_strndup(arena, text, length) : "";
}

void modifiers_apply(struct modifiers modifiers, struct encoding *encoding)
{
	unsigned flags = modifiers.flags;
	bool by_level = flags & MODIFIER_LEVELS;

	encoding->exclude_user = by_level && !(flags & MODIFIER_USER);
	encoding->exclude_kernel = by_level && !(flags & MODIFIER_KERNEL);
	encoding->exclude_hv = by_level && !(flags & MODIFIER_HYPERVISOR);
	encoding->exclude_idle = flags & MODIFIER_NOT_IDLE;
	encoding->exclude_guest = !(flags & MODIFIER_GUEST);
	encoding->exclude_host = flags & MODIFIER_GUEST && !(flags & MODIFIER_HOST);
	encoding->pinned = flags & MODIFIER_PINNED;
	encoding->exclusive = flags & MODIFIER_EXCLUSIVE;
	encoding->precise_ip = (uint8_t)modifiers.precise;
}
