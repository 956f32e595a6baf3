#include "session/control.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static const char usage[] = "write fd:CTL[,ACK] or fifo:CTL[,ACK]";

static int take_descriptor(const char *text, int refused_mode, int *fd, struct pmustat_diag *diag)
{
	uint64_t number;
	int flags;

	if (!text_to_u64(text, &number) || number > INT_MAX)
		return diag_fail(diag, -EINVAL, usage, "--control: '%.64s' is not a descriptor",
				 text);
	flags = fcntl((int)number, F_GETFL);
	if (flags < 0 || (flags & O_ACCMODE) == refused_mode)
		return diag_fail(diag, -EBADF, "open it first, as in: exec {fd}<>FIFO",
				 "--control: descriptor %s is not open for %s", text,
				 refused_mode == O_WRONLY ? "reading" : "writing");
	*fd = (int)number;
	return 0;
}

/* Open for both reading and writing, so that the other side may come and go. */
static int open_fifo(const char *path, int *fd, struct pmustat_diag *diag)
{
	static const char remedy[] = "create it with mkfifo";
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode))
		return diag_fail(diag, -EINVAL, remedy, "--control: '%.512s' is not a FIFO", path);
	*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (*fd < 0)
		return diag_fail(diag, -EINVAL, remedy, "--control: cannot open '%.512s': %s", path,
				 strerror(errno));
	return 0;
}

int control_open(struct arena *arena, const char *text, struct control *control,
		 struct pmustat_diag *diag)
{
	bool is_fifo = text_starts_with(text, "fifo:");
	char *first, *second;
	int error;

	*control = (struct control){ .fd = NONE, .ack_fd = NONE };
	if (!is_fifo && !text_starts_with(text, "fd:"))
		return diag_fail(diag, -EINVAL, usage, "--control cannot be '%.64s'", text);
	second = arena_strdup(arena, strchr(text, ':') + 1);
	first = strsep(&second, ",");
	error = is_fifo ? open_fifo(first, &control->fd, diag)
			: take_descriptor(first, O_WRONLY, &control->fd, diag);
	if (error || !second || !*second)
		return error;
	return is_fifo ? open_fifo(second, &control->ack_fd, diag)
		       : take_descriptor(second, O_RDONLY, &control->ack_fd, diag);
}

static enum control_command end_line(struct control *control)
{
	const char *command;

	control->line[control->length] = '\0';
	control->length = 0;
	command = text_trim(control->line);
	if (!*command)
		return CONTROL_NONE;
	if (name_equal(command, "enable"))
		return CONTROL_ENABLE;
	if (name_equal(command, "disable"))
		return CONTROL_DISABLE;
	if (text_starts_with(command, "enable ") || text_starts_with(command, "disable "))
		return CONTROL_ONE_EVENT;
	if (name_equal(command, "stop") || text_starts_with(command, "evlist"))
		return CONTROL_IDLE;
	return name_equal(command, "ping") ? CONTROL_PING : CONTROL_UNKNOWN;
}

static bool is_ready(int fd, short events)
{
	return poll(&(struct pollfd){ .fd = fd, .events = events }, 1, 0) > 0;
}

enum control_command control_read(struct control *control)
{
	do {
		char byte;
		ssize_t got = read(control->fd, &byte, 1);

		if (got < 0 && errno == EAGAIN)
			break;
		if (got <= 0)
			control->fd = NONE;
		if (got <= 0 || byte == '\n' || byte == '\0')
			return end_line(control);
		control->line[control->length++] = byte;
		if (control->length == sizeof(control->line) - 1)
			return end_line(control);
	} while (is_ready(control->fd, POLLIN));
	/* Some programs leave out the line break, and perf takes a pause in its place. */
	control->line[control->length] = '\0';
	return name_in_list(control->line, "enable;disable;ping", ';') ? end_line(control)
								       : CONTROL_NONE;
}

void control_acknowledge(struct control *control)
{
	static const char ack[] = "ack\n"; /* perf sends the NUL too, and programs read 5 bytes */

	/* A listener that has gone, or never reads, must not stop the count. */
	if (control->ack_fd != NONE && is_ready(control->ack_fd, POLLOUT) &&
	    write(control->ack_fd, ack, sizeof(ack)) < 0 && errno != EAGAIN)
		control->ack_fd = NONE;
}
