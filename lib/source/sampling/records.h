/* The layouts of the records that we ask the kernel for: see perf_event_open(2). */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

#define SAMPLE_FIELDS                                                                   \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_PERIOD)

/* With stacks, a call chain follows; to unwind, then the registers and a piece of the stack. */
struct sample_record {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time_ns, period;
	uint64_t rest[];
};

/* Ends every other record. */
struct record_trailer {
	uint32_t pid, tid;
	uint64_t time_ns, id;
};

struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		} device;
		struct {
			uint8_t size, reserved[3], bytes[20];
		} build_id;
	};
	uint32_t protection, flags;
	char path[];
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char name[];
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent_pid, tid, parent_tid;
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, lost;
};

static inline size_t record_time_offset(const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_SAMPLE
		       ? offsetof(struct sample_record, time_ns)
		       : record->size - sizeof(struct record_trailer) +
				 offsetof(struct record_trailer, time_ns);
}
