/* --control: another process switches counting on and off, in perf's protocol. */
#pragma once

#include "base/arena.h"
#include "base/diag.h"

enum control_command {
	CONTROL_NONE, /* no whole line yet */
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_PING,
	CONTROL_ONE_EVENT, /* "enable NAME" or "disable NAME" */
	CONTROL_IDLE,	   /* one that perf stat acknowledges, and that changes no count */
	CONTROL_UNKNOWN,
};

struct control {
	int fd, ack_fd; /* NONE where absent; `fd` also after the other end has closed */
	char line[64];	/* the last command */
	size_t length;
};

/* `text` is fd:CTL[,ACK] or fifo:CTL[,ACK]. The descriptors stay open until we exit. */
int control_open(struct arena *arena, const char *text, struct control *control,
		 struct pmustat_diag *diag);

/* Call it when `fd` is readable. It never waits for the rest of a line. */
enum control_command control_read(struct control *control);
void control_acknowledge(struct control *control);
