#include "events/generic.h"

#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"

#define HARDWARE(id, name, alias, description)                                                 \
	{                                                                                      \
		{ name, alias, description, PMU_CORE }, PERF_COUNT_HW_##id, PERF_TYPE_HARDWARE \
	}
#define SOFTWARE(config, name, alias, description)                                     \
	{                                                                              \
		{ name, alias, description, PMU_SOFTWARE }, config, PERF_TYPE_SOFTWARE \
	}
#define TOOL(source, name, description)                                                  \
	{                                                                                \
		{ name, NULL, description, PMU_SOFTWARE }, 0, PERF_TYPE_SOFTWARE, source \
	}
#define CACHE_EVENT(cache, operation, result, name, description)                                \
	{                                                                                       \
		{ name, NULL, description, PMU_CORE },                                          \
			PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
				PERF_COUNT_HW_CACHE_RESULT_##result << 16,                      \
			PERF_TYPE_HW_CACHE                                                      \
	}
#define CACHE_PAIR(cache, operation, accesses, misses, what)       \
	CACHE_EVENT(cache, operation, ACCESS, accesses, what "."), \
		CACHE_EVENT(cache, operation, MISS, misses, what " that missed.")
#define LOADS(cache, name, place) \
	CACHE_PAIR(cache, READ, name "-loads", name "-load-misses", "Reads of " place)
#define STORES(cache, name, place) \
	CACHE_PAIR(cache, WRITE, name "-stores", name "-store-misses", "Writes to " place)
#define PREFETCHES(cache, name, place)                                           \
	CACHE_PAIR(cache, PREFETCH, name "-prefetches", name "-prefetch-misses", \
		   "Prefetches into " place)

static const struct generic generics[] = {
	HARDWARE(CPU_CYCLES, "cycles", "cpu-cycles", "Core clock cycles."),
	HARDWARE(INSTRUCTIONS, "instructions", NULL, "Instructions completed."),
	HARDWARE(BRANCH_INSTRUCTIONS, "branches", "branch-instructions", "Branches executed."),
	HARDWARE(BRANCH_MISSES, "branch-misses", NULL, "Branches guessed wrongly."),
	HARDWARE(CACHE_REFERENCES, "cache-references", NULL,
		 "Cache look-ups, at a level that the CPU chooses."),
	HARDWARE(CACHE_MISSES, "cache-misses", NULL,
		 "Cache misses, at a level that the CPU chooses."),
	HARDWARE(BUS_CYCLES, "bus-cycles", NULL, "Cycles of the bus clock."),
	HARDWARE(REF_CPU_CYCLES, "ref-cycles", NULL,
		 "Cycles at a fixed rate, whatever the core's frequency."),
	HARDWARE(STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend", "idle-cycles-frontend",
		 "Cycles with no instruction ready."),
	HARDWARE(STALLED_CYCLES_BACKEND, "stalled-cycles-backend", "idle-cycles-backend",
		 "Cycles in which ready instructions could not proceed."),
	SOFTWARE(PERF_COUNT_SW_TASK_CLOCK, "task-clock", NULL,
		 "Time that the task spent on a CPU."),
	SOFTWARE(PERF_COUNT_SW_CPU_CLOCK, "cpu-clock", NULL,
		 "Time that passed on the CPUs counted."),
	SOFTWARE(PERF_COUNT_SW_CONTEXT_SWITCHES, "context-switches", "cs",
		 "Times that a task left its CPU."),
	SOFTWARE(PERF_COUNT_SW_CPU_MIGRATIONS, "cpu-migrations", "migrations",
		 "Times that a task moved to another CPU."),
	SOFTWARE(PERF_COUNT_SW_PAGE_FAULTS, "page-faults", "faults",
		 "Accesses to pages that were not mapped in."),
	SOFTWARE(PERF_COUNT_SW_PAGE_FAULTS_MIN, "minor-faults", NULL,
		 "Page faults served from memory."),
	SOFTWARE(PERF_COUNT_SW_PAGE_FAULTS_MAJ, "major-faults", NULL,
		 "Page faults that waited for storage."),
	SOFTWARE(PERF_COUNT_SW_ALIGNMENT_FAULTS, "alignment-faults", NULL,
		 "Unaligned accesses that the kernel fixed up."),
	SOFTWARE(PERF_COUNT_SW_EMULATION_FAULTS, "emulation-faults", NULL,
		 "Instructions that the kernel emulated."),
	SOFTWARE(PERF_COUNT_SW_CGROUP_SWITCHES, "cgroup-switches", NULL,
		 "Switches to a task of another cgroup."),
	SOFTWARE(PERF_COUNT_SW_DUMMY, "dummy", NULL, "A placeholder that counts nothing."),
	SOFTWARE(PERF_COUNT_SW_BPF_OUTPUT, "bpf-output", NULL,
		 "A channel for the output of BPF programs."),
	TOOL(EVENT_DURATION_TIME, "duration_time", "Time elapsed."),
	TOOL(EVENT_USER_TIME, "user_time", "CPU time in user space."),
	TOOL(EVENT_SYSTEM_TIME, "system_time", "CPU time in the kernel."),
	LOADS(L1D, "L1-dcache", "the L1 data cache"),
	STORES(L1D, "L1-dcache", "the L1 data cache"),
	PREFETCHES(L1D, "L1-dcache", "the L1 data cache"),
	LOADS(L1I, "L1-icache", "the L1 instruction cache"),
	PREFETCHES(L1I, "L1-icache", "the L1 instruction cache"),
	LOADS(LL, "LLC", "the last-level cache"),
	STORES(LL, "LLC", "the last-level cache"),
	PREFETCHES(LL, "LLC", "the last-level cache"),
	LOADS(DTLB, "dTLB", "the data TLB"),
	STORES(DTLB, "dTLB", "the data TLB"),
	PREFETCHES(DTLB, "dTLB", "the data TLB"),
	LOADS(ITLB, "iTLB", "the instruction TLB"),
	LOADS(BPU, "branch", "the branch predictor"),
	LOADS(NODE, "node", "this node's memory"),
	STORES(NODE, "node", "this node's memory"),
	PREFETCHES(NODE, "node", "this node's memory"),
};

enum {
	MOST_SPELLINGS = 4
};
typedef const char *const spellings[MOST_SPELLINGS];

/* Each table is indexed by the kernel's number for that part of a cache event. */
static spellings caches[] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
};
static spellings operations[] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};
static spellings results[] = {
	{ "refs", "reference", "ops", "access" },
	{ "misses", "miss" },
};

/* Every word of every formula is looked up here, and its first letter rules out most names. */
static inline bool may_start(const char *text, const char *spelling)
{
	return spelling && ((*text ^ *spelling) & ~('a' - 'A')) == 0;
}

/* Steps over one part and the hyphen after it, and gives its number or NONE. */
static int scan_part(const char **cursor, spellings *table, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < MOST_SPELLINGS && table[i][j]; j++) {
			const char *end;

			if (!may_start(*cursor, table[i][j]) ||
			    !name_starts_with(*cursor, table[i][j]))
				continue;
			end = *cursor + strlen(table[i][j]);
			if (*end && (*end != '-' || !end[1]))
				continue;
			*cursor = end + (*end == '-');
			return (int)i;
		}
	}
	return NONE;
}

static bool find_config(uint32_t type, uint64_t config, struct generic *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(generics); i++) {
		if (generics[i].type == type && generics[i].config == config &&
		    !generics[i].source) {
			*out = generics[i];
			return true;
		}
	}
	return false;
}

static bool find_cache_event(const char *name, struct generic *out)
{
	int cache = scan_part(&name, caches, ARRAY_SIZE(caches));
	int operation, result;
	uint64_t config;

	if (cache == NONE)
		return false;
	operation = scan_part(&name, operations, ARRAY_SIZE(operations));
	result = scan_part(&name, results, ARRAY_SIZE(results));
	if (operation == NONE)
		operation = scan_part(&name, operations, ARRAY_SIZE(operations));
	config = (uint64_t)cache;
	config |= operation == NONE ? 0 : (uint64_t)operation << 8;
	config |= result == NONE ? 0 : (uint64_t)result << 16;
	return !*name && find_config(PERF_TYPE_HW_CACHE, config, out);
}

bool generic_find(const char *name, struct generic *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(generics) && generics[i].type != PERF_TYPE_HW_CACHE;
	     i++) {
		const struct generic_event *about = &generics[i].about;

		if ((may_start(name, about->name) && name_equal(name, about->name)) ||
		    (may_start(name, about->alias) && name_equal(name, about->alias))) {
			*out = generics[i];
			return true;
		}
	}
	return find_cache_event(name, out);
}

bool generic_is_software(const char *name)
{
	struct generic generic;

	return name && generic_find(name, &generic) && generic.about.kind == PMU_SOFTWARE;
}

bool generic_exists(const char *name)
{
	struct generic generic;

	return generic_find(name, &generic);
}

bool generic_find_software(uint64_t config, struct generic *out)
{
	return find_config(PERF_TYPE_SOFTWARE, config, out);
}

bool generic_is_cache(const char *name)
{
	struct generic generic;

	return generic_find(name, &generic) && generic.type == PERF_TYPE_HW_CACHE;
}

bool generic_is_clock(const char *key)
{
	return text_equal(key, "task-clock") || text_equal(key, "cpu-clock");
}

bool generic_event_at(size_t index, struct generic_event *out)
{
	if (index >= ARRAY_SIZE(generics))
		return false;
	*out = generics[index].about;
	return true;
}
