/* The system calls that counting makes. Tests put a simulated kernel behind this table. */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* config3 came with Linux 6.3, so the build's headers may lack it. */
enum {
	CONFIG3_WORD = 16
};

union wide_attr {
	uint64_t words[CONFIG3_WORD + 1];
	struct perf_event_attr attr;
};

/* Each returns -errno on failure. */
struct kernel {
	void *context;
	int (*open)(void *context, struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
		    unsigned long flags);
	ssize_t (*read)(void *context, int fd, void *buffer, size_t size);
	int (*ioctl)(void *context, int fd, unsigned long request, unsigned long argument);
	void (*close)(void *context, int fd);

	/* Runs `work` while the calling thread is on `cpu`, to probe one core type's PMU. */
	int (*run_on_cpu)(void *context, int cpu, int (*work)(void *argument), void *argument);
};

extern const struct kernel linux_kernel;
