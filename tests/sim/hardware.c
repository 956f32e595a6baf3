#include "sim/hardware.h"

enum {
	ARM_CYCLES = 0x11,
	PMC5_INSTRUCTIONS = 0x500fa,
	PMC6_CYCLES = 0x600f4
};

uint64_t hardware_code(enum sim_family family, uint32_t type, uint64_t config)
{
	/* In the order of enum perf_hw_id. */
	static const uint64_t generic[][6] = {
		[SIM_ARM] = { ARM_CYCLES, 0x08, 0x04, 0x03, 0x21, 0x10 },
		[SIM_POWER10] = { PMC6_CYCLES, PMC5_INSTRUCTIONS, 0x100fc, 0x400f0, 0x2f04a,
				  0x3e098 },
	};

	if (type == PERF_TYPE_HW_CACHE)
		return SIM_UNMAPPED;
	if (type != PERF_TYPE_HARDWARE)
		return config;
	return config <= PERF_COUNT_HW_BRANCH_MISSES ? generic[family][config] : SIM_UNMAPPED;
}

uint64_t hardware_cycles(enum sim_family family)
{
	return family == SIM_ARM ? ARM_CYCLES : PMC6_CYCLES;
}

uint64_t sim_meaning(enum sim_family family, uint32_t type, uint64_t config)
{
	uint64_t code = hardware_code(family, type, config);

	if (family == SIM_ARM)
		return code;
	if (code == 0x2 || code == 0x400fa || code == 0x100fe)
		return PMC5_INSTRUCTIONS;
	if (code == 0x1e || code == 0x100f0)
		return PMC6_CYCLES;
	return code == 0x10068 ? 0x2f04a : code;
}

static bool arm_fits(unsigned general_counters, const uint64_t *codes, size_t count)
{
	bool has_cycles = false;

	for (size_t i = 0; i < count; i++)
		has_cycles |= codes[i] == ARM_CYCLES;
	return count - has_cycles <= general_counters;
}

static bool agrees(int *field, int value)
{
	if (*field < 0)
		*field = value;
	return *field == value;
}

static bool power10_fits(const uint64_t *codes, size_t count)
{
	unsigned named = 0, programmable = 0;
	int cache_select = -1, l2l3_select = -1;

	for (size_t i = 0; i < count; i++) {
		uint64_t code = codes[i];
		unsigned pmc = code >> 16 & 0xf, unit = code >> 12 & 0xf;

		/* The driver moves these two off a taken PMC5 or PMC6. */
		if (pmc > 4 && (named & 1U << pmc))
			code = pmc = unit = 0;
		if (pmc && (named & 1U << pmc))
			return false;
		named |= 1U << pmc;
		if (pmc > 4)
			continue;
		if (++programmable > 4)
			return false;
		if ((unit < 6 || unit > 9) && !agrees(&cache_select, (int)(code >> 20 & 3)))
			return false;
		if (unit == 6 && !agrees(&l2l3_select, (int)(code >> 40 & 0x1f)))
			return false;
	}
	return true;
}

bool hardware_fits(const struct sim_board *board, const uint64_t *codes, size_t count)
{
	return board->family == SIM_ARM ? arm_fits(board->general_counters, codes, count)
					: power10_fits(codes, count);
}
