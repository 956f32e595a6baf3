/*
 * Follows a cgroup that is removed and made again, as in a service's restart. An event belongs to
 * the old cgroup, not to its path, and would go on reading as if all were well.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "source/perf_event/state.h"

/* The folders above it may be made again too. */
static void watch_ancestors(const struct cgroup_watch *watch, struct watched_cgroup *watched)
{
	const char *path = watched->cgroup->path;
	char folder[PATH_MAX];

	for (const char *slash = path + strlen(watch->root); slash && *slash && watch->fd != NONE;
	     slash = strchr(slash + 1, '/')) {
		snprintf(folder, sizeof(folder), "%.*s", (int)(slash - path), path);
		watched->parent_watch =
			inotify_add_watch(watch->fd, folder, IN_CREATE | IN_ONLYDIR);
	}
}

static ino_t inode_of(const struct cgroup *cgroup)
{
	struct stat status;

	return stat(cgroup->path, &status) ? 0 : status.st_ino;
}

static bool is_watched(const struct cgroup_watch *watch, const struct cgroup *cgroup)
{
	for (size_t i = watch->list.count; i-- > 0;)
		if (watch->list.items[i].cgroup == cgroup)
			return true;
	return false;
}

void watch_cgroups(struct counting *counting)
{
	struct cgroup_watch *watch = &counting->cgroup_watch;

	if (watch->root && counting->run.has_event_loop)
		watch->fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	vector_for_each(reading, &counting->readings) {
		struct watched_cgroup watched = { .cgroup = reading->cgroup };

		if (!reading->cgroup || is_watched(watch, reading->cgroup))
			continue;
		watch_ancestors(watch, &watched);
		watched.inode = inode_of(reading->cgroup);
		vector_push(counting->arena, &watch->list, watched);
	}
}

/* Gives whether any cgroup was made. */
static bool take_creations(struct counting *counting)
{
	_Alignas(struct inotify_event) char events[4096];
	struct cgroup_watch *watch = &counting->cgroup_watch;
	const struct inotify_event *event;
	bool any = false;

	for (ssize_t length; (length = read(watch->fd, events, sizeof(events))) > 0; any = true) {
		for (const char *at = events; at < events + length;
		     at += sizeof(*event) + event->len) {
			event = (const void *)at;
			vector_for_each(watched, &watch->list)
				watched->unfollowed +=
					event->len && event->wd == watched->parent_watch &&
					text_equal(event->name,
						   strrchr(watched->cgroup->path, '/') + 1);
		}
	}
	return any;
}

/* The number after `key` in one of the cgroup's files, or NONE. */
static long long read_key(const struct cgroup *cgroup, const char *file, const char *key)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	char path[PATH_MAX];
	const char *line;

	snprintf(path, sizeof(path), "%s/%s", cgroup->path, file);
	line = file_read(path, LINE_LIMIT, &text) ? NULL : strstr(buffer_text(&text), key);
	return line ? strtoll(line + strlen(key), NULL, 10) : NONE;
}

/* A task that is running has not yet been charged for its last moments. */
static uint64_t work_so_far_ns(const struct cgroup *cgroup)
{
	long long usage_us = read_key(cgroup, "cpu.stat", "usage_usec");

	if (usage_us == NONE)
		return UINT64_MAX;
	return (uint64_t)usage_us * 1000 +
	       (read_key(cgroup, "cgroup.events", "populated") ? NS_PER_MS : 0);
}

static void open_again(struct counting *counting, struct watched_cgroup *watched)
{
	bool all_open = true;

	vector_for_each(reading, &counting->readings)
		if (reading->cgroup == watched->cgroup && is_open(reading->open_groups.items))
			all_open &= reading_reopen(counting, reading);
	if (counting->was_enabled)
		watched->missed_ns = MAX(watched->missed_ns,
					 all_open ? work_so_far_ns(watched->cgroup) : UINT64_MAX);
}

void follow_cgroups(struct counting *counting)
{
	struct cgroup_watch *watch = &counting->cgroup_watch;

	if (watch->fd != NONE && !take_creations(counting))
		return;
	vector_for_each(watched, &watch->list) {
		ino_t inode;

		watch_ancestors(watch, watched);
		inode = inode_of(watched->cgroup);
		if (inode && inode != watched->inode) {
			watched->inode = inode;
			watched->unfollowed--;
			open_again(counting, watched);
		}
		if (watched->unfollowed > 0 && counting->was_enabled)
			watched->missed_ns = UINT64_MAX;
		watched->unfollowed = MIN(watched->unfollowed, 0);
	}
}

void check_remade_cgroups(struct counting *counting)
{
	follow_cgroups(counting);
	vector_for_each(watched, &counting->cgroup_watch.list) {
		uint64_t missed_ns = watched->missed_ns;
		long long usage_us =
			missed_ns ? read_key(watched->cgroup, "cpu.stat", "usage_usec") : 0;

		watched->missed_ns = 0;
		if (missed_ns <= (uint64_t)MAX(usage_us, 0) * 1000 / SKEW_DIVISOR)
			continue;
		live_note(counting,
			  "the cgroup %.100s was made again, and began its work before it could be "
			  "counted",
			  watched->cgroup->name);
		vector_for_each(reading, &counting->readings)
			reading->incomplete |= reading->cgroup == watched->cgroup;
	}
}
