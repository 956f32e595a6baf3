#include "source/perf_event/user_read.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)

#define LAST_INDEX UINT32_MAX

static uint64_t read_counter(uint32_t number)
{
	return __builtin_ia32_rdpmc((int)number);
}

static uint64_t read_timer(void)
{
	return __builtin_ia32_rdtsc();
}

#elif defined(__aarch64__)

#define LAST_INDEX 32 /* the cycle counter */

/* A register's name is part of the instruction, so each counter needs its own. */
#define COUNTER(number)                                                            \
	case number:                                                               \
		__asm__ volatile("mrs %0, pmevcntr" #number "_el0" : "=r"(value)); \
		break

static uint64_t read_counter(uint32_t number)
{
	uint64_t value;

	/* clang-format off */
	switch (number) {
	COUNTER(0); COUNTER(1); COUNTER(2); COUNTER(3); COUNTER(4); COUNTER(5); COUNTER(6);
	COUNTER(7); COUNTER(8); COUNTER(9); COUNTER(10); COUNTER(11); COUNTER(12); COUNTER(13);
	COUNTER(14); COUNTER(15); COUNTER(16); COUNTER(17); COUNTER(18); COUNTER(19); COUNTER(20);
	COUNTER(21); COUNTER(22); COUNTER(23); COUNTER(24); COUNTER(25); COUNTER(26); COUNTER(27);
	COUNTER(28); COUNTER(29); COUNTER(30);
	default:
		__asm__ volatile("mrs %0, pmccntr_el0" : "=r"(value));
	}
	/* clang-format on */
	return value;
}

/* The barrier also keeps the counters from being read ahead of the code that they measure. */
static uint64_t read_timer(void)
{
	uint64_t value;

	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(value) : : "memory");
	return value;
}

#else /* no page is ever mapped */

#define LAST_INDEX 1

static uint64_t read_counter(uint32_t number)
{
	return number;
}

static uint64_t read_timer(void)
{
	return 0;
}

#endif

event_page *event_page_map(int fd)
{
	event_page *page = mmap(NULL, (size_t)sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		return NULL;
	if (page->cap_user_rdpmc && page->cap_user_time)
		return page;
	event_page_unmap(page);
	return NULL;
}

void event_page_unmap(event_page *page)
{
	munmap((void *)page, (size_t)sysconf(_SC_PAGESIZE));
}

static uint64_t ns_since_update(event_page *page)
{
	uint64_t ticks = read_timer(), factor = page->time_mult;
	unsigned shift = page->time_shift;

	if (page->cap_user_time_short)
		ticks = page->time_cycles + ((ticks - page->time_cycles) & page->time_mask);
	return page->time_offset + (ticks >> shift) * factor +
	       ((ticks & ((UINT64_C(1) << shift) - 1)) * factor >> shift);
}

static bool read_event(event_page *page, uint64_t *value)
{
	uint32_t version;

	do {
		uint32_t index;
		unsigned unused_bits;

		version = page->lock;
		index = page->index;
		if (index - 1 >= LAST_INDEX || !page->cap_user_rdpmc) /* 0: not on a counter */
			return false;
		unused_bits = 64 - page->pmc_width;
		atomic_signal_fence(memory_order_seq_cst);
		*value = (uint64_t)page->offset +
			 (uint64_t)((int64_t)(read_counter(index - 1) << unused_bits) >>
				    unused_bits);
		atomic_signal_fence(memory_order_seq_cst);
	} while (page->lock != version);
	return true;
}

bool user_read_group(event_page *const *pages, size_t count, struct group_values *out)
{
	event_page *leader = pages[0];
	uint32_t version;

	/* A group is scheduled as one, so its leader's version covers the members too. */
	do {
		uint64_t since_ns;

		version = leader->lock;
		if (!leader->cap_user_time)
			return false;
		since_ns = ns_since_update(leader);
		out->enabled_ns = leader->time_enabled + since_ns;
		out->running_ns = leader->time_running + since_ns;
		for (size_t i = 0; i < count; i++)
			if (!read_event(pages[i], &out->values[i]))
				return false;
	} while (leader->lock != version);
	out->count = count;
	return true;
}
