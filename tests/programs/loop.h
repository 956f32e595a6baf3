/* A loop of two instructions a turn. */
#pragma once

#include <err.h>

static inline void loop(unsigned long turns)
{
	if (!turns)
		return;
#if defined(__x86_64__)
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#elif defined(__aarch64__) || defined(__arm__)
	__asm__ volatile("1: subs %0, %0, #1; bne 1b" : "+r"(turns) : : "cc");
#elif defined(__powerpc64__)
	__asm__ volatile("1: addic. %0, %0, -1; bne 1b" : "+r"(turns) : : "cr0", "xer");
#else
	errx(2, "there is no counted loop for this architecture");
#endif
}
