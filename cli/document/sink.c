#include "document/sink.h"

#include <unistd.h>

#include "base/escape.h"
#include "terminal.h"

enum {
	SPILL_BYTES = 1 << 16
};

struct sink sink_open(int fd, const char *name)
{
	struct sink sink = { .fd = fd, .name = name, .on_terminal = isatty(fd), .width = 80 };

	if (sink.on_terminal) {
		sink.color = terminal_has_color(fd);
		sink.width = terminal_width(fd);
	}
	return sink;
}

struct sink sink_stdout(void)
{
	return sink_open(STDOUT_FILENO, "standard output");
}

void sink_release(struct sink *sink)
{
	buffer_release(&sink->text);
}

void sink_put_line(struct sink *sink, const char *text)
{
	escape_terminal(&sink->text, text);
	buffer_putc(&sink->text, '\n');
}

void sink_clear_screen(struct sink *sink)
{
	buffer_puts(&sink->text, "\033[H\033[2J");
}

void sink_spill(struct sink *sink)
{
	if (sink->text.length >= SPILL_BYTES)
		sink_flush(sink, NULL);
}

int sink_flush(struct sink *sink, struct pmustat_diag *diag)
{
	if (!sink->error)
		sink->error = buffer_flush(&sink->text, sink->fd);
	sink->text.length = 0;
	if (sink->error)
		return diag_fail(diag, sink->error, "free some space, or write elsewhere",
				 "cannot write to %s: %s", sink->name, strerror(-sink->error));
	return 0;
}
