#include "source/sampling/unwind.h"

#include <linux/perf_event.h>
#include <string.h>

#define BIT(number) (UINT64_C(1) << (number))

/* A sample has the registers in the order of their numbers in <asm/perf_regs.h>. */
#if defined(__x86_64__)
#define REGISTERS (BIT(6) | BIT(7) | BIT(8))
enum {
	FRAME_POINTER,
	STACK_POINTER,
	PROGRAM_COUNTER,
	REGISTER_COUNT,
	LINK_REGISTER = PROGRAM_COUNTER
};
#elif defined(__aarch64__)
#define REGISTERS (BIT(29) | BIT(30) | BIT(31) | BIT(32))
enum {
	FRAME_POINTER,
	LINK_REGISTER,
	STACK_POINTER,
	PROGRAM_COUNTER,
	REGISTER_COUNT
};
#else
#if defined(__powerpc64__)
#define REGISTERS (BIT(1) | BIT(31) | BIT(32) | BIT(36))
#else
#define REGISTERS 0
#endif
enum {
	STACK_POINTER,
	FRAME_POINTER,
	PROGRAM_COUNTER,
	LINK_REGISTER,
	REGISTER_COUNT
};
#endif

/* Arm signs a return address in the bits above these. */
#define ADDRESS_BITS (BIT(48) - 1)

struct unwinding {
	const char *stack;
	uint64_t stack_start, stack_size;
	uint64_t bases[UNWIND_FRAME_ADDRESS + 1];
	uint64_t address;
	bool has_link; /* only an interrupted frame's link register is known */
};

uint64_t unwind_registers(void)
{
	return REGISTERS;
}

static struct unwind_rule rule_at(struct unwinder *unwinder, int location)
{
	/* Code with no rules, such as a JIT's, most often keeps frame pointers. */
	static const struct unwind_rule by_frame_pointer = {
		.frame_address = { .base = UNWIND_FRAME_POINTER, .offset = 16 },
		.return_address = { .base = UNWIND_FRAME_POINTER, .offset = 8, .load = true },
		.frame_pointer = { .base = UNWIND_FRAME_POINTER, .load = true },
	};
	struct known_rule *known;

	while (unwinder->rules.count <= (size_t)location)
		vector_push(unwinder->helper.profile->arena, &unwinder->rules,
			    (struct known_rule){ 0 });
	known = &unwinder->rules.items[location];
	if (!known->is_known)
		*known = (struct known_rule){
			.rule = helper_unwind_rule(&unwinder->helper, location), .is_known = true
		};
	return known->rule.frame_address.base == UNWIND_UNKNOWN ? by_frame_pointer : known->rule;
}

static bool find_value(const struct unwinding *walk, struct unwind_value value, uint64_t *out)
{
	uint64_t offset;

	if (value.base < UNWIND_STACK_POINTER || value.base > UNWIND_FRAME_ADDRESS ||
	    (value.base == UNWIND_LINK_REGISTER && !walk->has_link))
		return false;
	*out = walk->bases[value.base] + (uint64_t)(int64_t)value.offset;
	if (!value.load)
		return true;
	offset = *out - walk->stack_start;
	if (offset > walk->stack_size || walk->stack_size - offset < sizeof(*out))
		return false;
	memcpy(out, walk->stack + offset, sizeof(*out));
	return true;
}

/* Moves to the caller. Gives false where it cannot. */
static bool step(struct unwinding *walk, const struct unwind_rule *rule)
{
	uint64_t frame, frame_pointer, old_address = walk->address;

	if (!find_value(walk, rule->frame_address, &frame))
		return false;
	walk->bases[UNWIND_FRAME_ADDRESS] = frame;
	if (!find_value(walk, rule->return_address, &walk->address))
		return false;
	/* After an epilogue's pop, the rule may still point below the stack. */
	if (find_value(walk, rule->frame_pointer, &frame_pointer))
		walk->bases[UNWIND_FRAME_POINTER] = frame_pointer;
	walk->address &= ADDRESS_BITS;
	if (!rule->is_signal_frame &&
	    (frame < walk->bases[UNWIND_STACK_POINTER] ||
	     (frame == walk->bases[UNWIND_STACK_POINTER] && walk->address == old_address)))
		return false;
	walk->bases[UNWIND_STACK_POINTER] = frame;
	walk->has_link = false;
	return true;
}

void unwind(struct unwinder *unwinder, struct address_spaces *spaces,
	    const struct address_space *space, const uint64_t *words, const uint64_t *end,
	    struct call_chain *chain)
{
	const uint64_t *registers = words + 1, *stack = registers + REGISTER_COUNT + 1;
	struct unwinding walk;
	bool was_interrupted = true;

	if (stack > end || *words == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	walk = (struct unwinding){
		.stack = (const char *)stack,
		.stack_start = registers[STACK_POINTER],
		/* How much the kernel could copy comes last. */
		.stack_size = stack[-1] && *words == PERF_SAMPLE_REGS_ABI_64
				      ? MIN(end[-1], (uint64_t)(end - stack) * sizeof(*end))
				      : 0,
		.bases = { [UNWIND_STACK_POINTER] = registers[STACK_POINTER],
			   [UNWIND_FRAME_POINTER] = registers[FRAME_POINTER],
			   [UNWIND_LINK_REGISTER] = registers[LINK_REGISTER] },
		.address = registers[PROGRAM_COUNTER],
		.has_link = true,
	};
	while (!chain->is_whole && chain->count < FRAME_LIMIT) {
		/* A return address may lie past the end of the function that made the call. */
		int location = space_locate(spaces, space, walk.address - !was_interrupted);
		struct unwind_rule rule;

		if (!was_interrupted && location_is_unmapped(spaces->profile, location))
			return;
		rule = rule_at(unwinder, location);
		chain->locations[chain->count++] = location;
		if (rule.return_address.base != UNWIND_NOTHING && !step(&walk, &rule))
			return;
		chain->is_whole = rule.return_address.base == UNWIND_NOTHING || !walk.address;
		was_interrupted = rule.is_signal_frame;
	}
}
