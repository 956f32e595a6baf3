/* Reads from /proc and /sys with one call and no allocation, since polling does so all the time. */
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/macros.h"

/* Fills `text` with the start of the file that `format` names. Gives its length, or 0. */
PRINTF_LIKE(3, 4)
static inline size_t small_file_read(char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	ssize_t length = 0;
	int fd;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = read(fd, text, size - 1);
		close(fd);
	}
	text[MAX(length, 0)] = '\0';
	return (size_t)MAX(length, 0);
}

static inline bool thread_file_read(pid_t thread, const char *name, char *text, size_t size)
{
	return small_file_read(text, size, "/proc/%d/task/%d/%s", (int)thread, (int)thread, name);
}
