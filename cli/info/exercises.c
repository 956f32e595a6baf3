#include "info/exercises.h"

#include <stdint.h>

#if defined(__x86_64__) || defined(__i386__)
#define TWO_INSTRUCTION_LOOP "1: dec %0\n jnz 1b"
#elif defined(__aarch64__) || defined(__arm__)
#define TWO_INSTRUCTION_LOOP "1: subs %0, %0, #1\n bne 1b"
#elif defined(__powerpc__)
#define TWO_INSTRUCTION_LOOP "1: addic. %0, %0, -1\n bne 1b"
#elif defined(__riscv)
#define TWO_INSTRUCTION_LOOP "1: addi %0, %0, -1\n bnez %0, 1b"
#endif

enum {
	LINE_BYTES = 128, /* the longest of any supported core */
	NEAR_LINES = 16,
	FAR_LINES = 1 << 17,
};

struct cache_line {
	struct cache_line *next;
	char padding[LINE_BYTES - sizeof(void *)];
};

static uint32_t xorshift(uint32_t state)
{
	state ^= state << 13;
	state ^= state >> 17;
	return state ^ state << 5;
}

/* Sattolo's shuffle makes one cycle through every line, in an order that no prefetcher guesses. */
static struct cache_line *make_ring(struct arena *arena, uint32_t count)
{
	struct cache_line *lines = arena_array(arena, struct cache_line, count);
	uint32_t random = 1;

	for (uint32_t i = 0; i < count; i++)
		lines[i].next = &lines[i];
	for (uint32_t i = count - 1; i > 0; i--) {
		struct cache_line *other, *next = lines[i].next;

		random = xorshift(random);
		other = &lines[random % i];
		lines[i].next = other->next;
		other->next = next;
	}
	return lines;
}

void exercises_prepare(struct arena *arena, struct exercises *out)
{
	*out = (struct exercises){ make_ring(arena, NEAR_LINES), make_ring(arena, FAR_LINES) };
}

static void counted_loop(void)
{
#ifdef TWO_INSTRUCTION_LOOP
	unsigned long turns = STEPS;

#ifdef __powerpc__
	__asm__ volatile(TWO_INSTRUCTION_LOOP : "+r"(turns) : : "cc", "xer");
#else
	__asm__ volatile(TWO_INSTRUCTION_LOOP : "+r"(turns) : : "cc");
#endif
#endif
}

bool exercise_exists(enum exercise exercise)
{
#ifdef TWO_INSTRUCTION_LOOP
	(void)exercise;
	return true;
#else
	return exercise != COUNTED_LOOP;
#endif
}

static void chase(const volatile struct cache_line *line)
{
	for (unsigned step = 0; step < LOADS; step++)
		line = line->next;
}

/* The empty statements keep the compiler from knowing the mask, or from removing the branch. */
static void branch(uint32_t mask)
{
	uint32_t random = 1;

	__asm__ volatile("" : "+r"(mask));
	for (unsigned step = 0; step < STEPS; step++) {
		random = xorshift(random);
		if (random & mask)
			__asm__ volatile("nop");
	}
}

void exercise_run(const struct exercises *exercises, enum exercise exercise)
{
	if (exercise == COUNTED_LOOP)
		counted_loop();
	else if (exercise == NEAR_CHASE || exercise == FAR_CHASE)
		chase(exercise == NEAR_CHASE ? exercises->near_ring : exercises->far_ring);
	else
		branch(exercise == RANDOM_BRANCHES ? 1U << 16 : 0);
}
