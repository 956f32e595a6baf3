/* The letters after an event, such as :u or :kD. */
#pragma once

#include "events/selection.h"

/* In the order of MODIFIER_LETTERS. */
enum modifier {
	MODIFIER_USER = 1 << 0,
	MODIFIER_KERNEL = 1 << 1,
	MODIFIER_HYPERVISOR = 1 << 2,
	MODIFIER_NOT_IDLE = 1 << 3,
	MODIFIER_GUEST = 1 << 4,
	MODIFIER_HOST = 1 << 5,
	MODIFIER_PINNED = 1 << 6,
	MODIFIER_EXCLUSIVE = 1 << 7,
	MODIFIER_WEAK = 1 << 8,
	MODIFIER_RETIRE_LATENCY = 1 << 9,
	MODIFIER_LEVELS = MODIFIER_USER | MODIFIER_KERNEL | MODIFIER_HYPERVISOR,
	MODIFIER_NARROWING = MODIFIER_LEVELS | MODIFIER_NOT_IDLE | MODIFIER_GUEST | MODIFIER_HOST,
};
#define MODIFIER_LETTERS "ukhIGHDeWRPSbp"
#define MODIFIER_ADVICE "the modifiers are u, k, h, I, G, H, p, P, S, D, e, b and, on a group, W"

struct modifiers {
	unsigned flags, precise;
};

/* Gives false for an unknown or repeated letter, or a fourth p. */
bool modifiers_add(struct modifiers *modifiers, char letter);

/* As struct event's `modifiers`. */
const char *modifiers_text(struct arena *arena, struct modifiers modifiers);

void modifiers_apply(struct modifiers modifiers, struct encoding *encoding);
