#include "terminal.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/text.h"
#include "commands.h"

static void put_excerpt(struct buffer *text, const struct pmustat_diag *diag)
{
	char before[sizeof(diag->excerpt)] = "";
	size_t column;

	strncat(before, diag->excerpt, diag->column);
	buffer_puts(text, "    ");
	column = escape_terminal(text, before);
	escape_terminal(text, diag->excerpt + strlen(before));
	buffer_putc(text, '\n');
	buffer_repeat(text, ' ', column + 4);
	buffer_puts(text, "^\n");
}

void print_failure(const struct pmustat_diag *diag)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	buffer_puts(&text, "pmustat: ");
	escape_terminal(&text, diag->cause);
	buffer_putc(&text, '\n');
	if (diag->excerpt[0])
		put_excerpt(&text, diag);
	if (diag->remedy[0]) {
		buffer_puts(&text, "  hint: ");
		escape_terminal(&text, diag->remedy);
		buffer_putc(&text, '\n');
	}
	buffer_flush(&text, STDERR_FILENO);
}

void print_line(const char *text)
{
	CLEANUP(buffer_release) struct buffer line = { 0 };

	escape_terminal(&line, text);
	buffer_putc(&line, '\n');
	buffer_flush(&line, STDERR_FILENO);
}

int print_output(struct buffer *output)
{
	int error = buffer_flush(output, STDOUT_FILENO);
	struct pmustat_diag diag;

	buffer_release(output);
	if (!error)
		return 0;
	diag_set(&diag, NULL, "cannot write to standard output: %s", strerror(-error));
	print_failure(&diag);
	return EXIT_ERROR;
}

bool terminal_has_color(int fd)
{
	const char *no_color = getenv("NO_COLOR");

	return !(no_color && *no_color) && !text_equal(getenv("TERM"), "dumb") && isatty(fd);
}

size_t terminal_width(int fd)
{
	struct winsize size;

	return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col >= 40 ? size.ws_col : 80;
}

/* A `command` stays whole where a line can hold it, so that it can be pasted. */
static size_t word_length(const char *word, size_t room)
{
	size_t length = strcspn(word, " ");
	const char *open = memchr(word, '`', length), *close = open ? strchr(open + 1, '`') : NULL;
	size_t whole = close ? (size_t)(close - word) + strcspn(close, " ") : length;

	return whole <= room ? whole : length;
}

void put_command_help(struct buffer *buffer, const char *name, const char *job)
{
	buffer_printf(buffer, "  %-9s %s\n", name, job);
}

void put_wrapped(struct buffer *buffer, const char *text, size_t column, size_t indent,
		 size_t width)
{
	CLEANUP(buffer_release) struct buffer safe = { 0 };
	bool first = true;

	escape_terminal(&safe, text);
	for (const char *word = buffer_text(&safe); *(word += strspn(word, " ")); first = false) {
		size_t length = word_length(word, width > indent ? width - indent : 0);
		size_t characters = 0;

		for (size_t i = 0; i < length; i++)
			characters += (word[i] & 0xc0) != 0x80;
		if (column + !first + characters > width && column > indent) {
			buffer_putc(buffer, '\n');
			buffer_repeat(buffer, ' ', indent);
			column = indent;
		} else if (!first) {
			buffer_putc(buffer, ' ');
			column++;
		}
		buffer_append(buffer, word, length);
		column += characters;
		word += length;
	}
}

void progress_show(struct progress *progress, double fraction)
{
	enum {
		BAR_WIDTH = 30
	};
	CLEANUP(buffer_release) struct buffer line = { 0 };
	int percent;

	if (!progress->checked)
		progress->on_terminal = isatty(STDERR_FILENO);
	progress->checked = true;
	if (!progress->on_terminal || !(fraction >= 0))
		return;
	percent = fraction < 1 ? (int)(fraction * 100) : 100;
	if (progress->drawn && percent == progress->percent)
		return;
	buffer_printf(&line, "\r%s [", progress->label);
	buffer_repeat(&line, '#', (size_t)(percent * BAR_WIDTH / 100));
	buffer_repeat(&line, '.', (size_t)(BAR_WIDTH - percent * BAR_WIDTH / 100));
	buffer_printf(&line, "] %3d%%", percent);
	buffer_flush(&line, STDERR_FILENO);
	progress->drawn = true;
	progress->percent = percent;
}

void progress_clear(struct progress *progress)
{
	CLEANUP(buffer_release) struct buffer line = { 0 };

	if (!progress->drawn)
		return;
	buffer_puts(&line, "\r\033[K");
	buffer_flush(&line, STDERR_FILENO);
	progress->drawn = false;
}
