/* Reads a group's counters without a system call. */
#pragma once

#include "source/perf_event/attempt.h"

#if defined(__x86_64__) || defined(__aarch64__)
#define HAS_USER_READS true
#else
#define HAS_USER_READS false
#endif

/* The kernel's page about one event. It changes whenever the thread loses the CPU. */
typedef const volatile struct perf_event_mmap_page event_page;

/* NULL where the kernel does not let the thread read this event and its times. */
event_page *event_page_map(int fd);
void event_page_unmap(event_page *page);

/* As read(2) on the leader would. Gives false where the group is not on the PMU just now. */
bool user_read_group(event_page *const *pages, size_t count, struct group_values *out);
