/* Talking to the person at the terminal. */
#pragma once

#include "base/buffer.h"
#include "base/diag.h"

/* Prints the cause, the place and the remedy on stderr. */
void print_failure(const struct pmustat_diag *diag);

/* Prints one line on stderr, whatever characters the text holds. */
void print_line(const char *text);

/* Writes and releases a command's whole output. Gives the exit status: 0, or 2 after a message. */
int print_output(struct buffer *output);

bool terminal_has_color(int fd); /* honours NO_COLOR */
size_t terminal_width(int fd);	 /* 80 where it is no terminal */

/* Appends escaped text, broken at spaces. It starts at `column`, and later lines at `indent`. */
void put_wrapped(struct buffer *buffer, const char *text, size_t column, size_t indent,
		 size_t width);

/* A line of a help text's list of commands or actions. */
void put_command_help(struct buffer *buffer, const char *name, const char *job);

/* A bar on stderr, drawn only on a terminal. Set `label`, and zero the rest. */
struct progress {
	const char *label;
	bool checked, on_terminal, drawn;
	int percent;
};
void progress_show(struct progress *progress, double fraction);
void progress_clear(struct progress *progress);
