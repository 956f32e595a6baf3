/* A kernel that refuses and answers as a test tells it to, on a copy of a captured machine. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "count_fixture.h"

enum {
	SCRIPTED_LIMIT = 4096
};

struct scripted_event {
	struct perf_event_attr attr;
	pid_t pid;
	int cpu, leader;
	bool open, enabled;
	uint64_t value, enabled_ns, running_ns;
};

struct script {
	/* Gives 0 or -errno for an open. May be NULL. */
	int (*judge)(const struct scripted_event *event);

	/* Gives what a read returns in place of its size, or 1 to let it be. May be NULL. */
	int (*spoil_read)(const struct scripted_event *leader);
	int counters; /* a group with more hardware events is refused; 0 for no limit */
	int held;     /* of those, by someone else */

	struct scripted_event events[SCRIPTED_LIMIT];
	int opens, reads;
};

static inline bool is_hardware(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_SOFTWARE;
}

static inline int hardware_members(const struct script *script, int leader)
{
	int members = 0;

	for (int fd = leader; fd < script->opens; fd++)
		members += script->events[fd].open && script->events[fd].leader == leader &&
			   is_hardware(&script->events[fd].attr);
	return members;
}

static inline int scripted_open(void *context, struct perf_event_attr *attr, pid_t pid, int cpu,
				int group_fd, unsigned long flags)
{
	struct script *script = context;
	struct scripted_event event = { *attr, pid, cpu, group_fd < 0 ? script->opens : group_fd,
					.open = true };
	int error = script->judge ? script->judge(&event) : 0;

	if (error)
		return error;
	if (!(flags & PERF_FLAG_FD_CLOEXEC) || script->opens == SCRIPTED_LIMIT)
		ck_abort_msg("a descriptor would leak into the workload, or there are too many");
	if (script->counters && group_fd >= 0 && is_hardware(attr) &&
	    hardware_members(script, group_fd) == script->counters)
		return -EINVAL;
	script->events[script->opens] = event;
	return script->opens++;
}

static inline ssize_t scripted_read(void *context, int fd, void *buffer, size_t size)
{
	struct script *script = context;
	const struct scripted_event *leader = &script->events[fd];
	int spoilt = script->spoil_read ? script->spoil_read(leader) : 1;
	uint64_t *words = buffer;
	size_t length = 3;

	script->reads++;
	if (spoilt <= 0)
		return spoilt;
	for (int member = fd; member < script->opens; member++) {
		if (!script->events[member].open || script->events[member].leader != fd)
			continue;
		if ((length + 1) * sizeof(*words) > size)
			return -ENOSPC;
		words[length++] = script->events[member].value;
	}
	words[0] = length - 3;
	words[1] = leader->enabled_ns;
	words[2] = leader->running_ns;
	return (ssize_t)(length * sizeof(*words));
}

/* Only a probe sees time pass by itself: its leader waits for an exec that never comes. */
static inline int scripted_ioctl(void *context, int fd, unsigned long request,
				 unsigned long argument)
{
	struct script *script = context;
	struct scripted_event *leader = &script->events[fd];

	leader->enabled = request == PERF_EVENT_IOC_ENABLE && !argument;
	if (leader->attr.enable_on_exec) {
		leader->enabled_ns = 1;
		leader->running_ns = !script->held || hardware_members(script, fd) + script->held <=
							      script->counters;
	}
	return 0;
}

static inline void scripted_close(void *context, int fd)
{
	((struct script *)context)->events[fd].open = false;
}

static inline int scripted_run_on_cpu(void *context, int cpu, int (*work)(void *argument),
				      void *argument)
{
	return context && cpu >= 0 ? work(argument) : -EINVAL;
}

static inline struct kernel scripted_kernel(struct script *script)
{
	return (struct kernel){ script,		scripted_open,	scripted_read,
				scripted_ioctl, scripted_close, scripted_run_on_cpu };
}

#define for_each_open_event(event, script)                            \
	for (struct scripted_event * (event) = (script)->events;      \
	     (event) < (script)->events + (script)->opens; (event)++) \
		if ((event)->open)

static inline void run_shell(const char *command)
{
	ck_assert_msg(system(command) == 0, "%s", command);
}

/* Gives the path of a copy of tests/machines/NAME, which remove_sysroot takes away. */
static inline const char *copy_sysroot(const char *name)
{
	char *root = arena_strdup(test_arena, P_tmpdir "/pmustat-sysroot-XXXXXX");

	ck_assert_ptr_nonnull(mkdtemp(root));
	run_shell(arena_printf(test_arena, "cp -R '%s/%s/.' %s", source_path("tests/machines"),
			       name, root));
	return root;
}

static inline void remove_sysroot(const char *root)
{
	run_shell(arena_printf(test_arena, "rm -r %s", root));
}

static inline void put_file(const char *root, const char *path, const char *text)
{
	char *full = arena_printf(test_arena, "%s%s", root, path);
	FILE *file;

	for (char *slash = full; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(full, 0755);
	}
	file = fopen(full, "w");
	ck_assert_ptr_nonnull(file);
	fprintf(file, "%s\n", text);
	ck_assert_int_eq(fclose(file), 0);
}
