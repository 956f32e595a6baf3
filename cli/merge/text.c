#include "base/escape.h"
#include "merge/outline.h"
#include "merge/write.h"
#include "terminal.h"

enum {
	TOTAL_WIDTH = 20,
	FIGURE_WIDTH = 10,
};

static void put_line(struct buffer *out, const char *lead, const char *text, size_t width)
{
	buffer_puts(out, lead);
	put_wrapped(out, text, strlen(lead), strlen(lead), width);
	buffer_putc(out, '\n');
}

static void put_figures(struct buffer *out, const char *const *figures, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_printf(out, " %*s", count == 1 ? TOTAL_WIDTH : FIGURE_WIDTH, figures[i]);
}

static void put_section(struct buffer *out, const struct section *section, size_t width)
{
	buffer_putc(out, '\n');
	put_line(out, " ", section->heading, width);
	if (section->column_count > 1) {
		put_figures(out, section->columns, section->column_count);
		buffer_putc(out, '\n');
	}
	vector_for_each(entry, &section->entries) {
		put_figures(out, entry->figures, section->column_count);
		buffer_puts(out, "  ");
		escape_terminal(out, entry->label);
		if (entry_is_marked(entry))
			buffer_printf(out, " [%s]", trust_name(entry->trust));
		if (entry->remark)
			buffer_printf(out, " %s", entry->remark);
		buffer_putc(out, '\n');
	}
	vector_for_each(sentence, &section->sentences)
		put_line(out, "  - ", *sentence, width);
}

void job_put_text(const struct job *job, size_t width, bool grouped, struct buffer *out)
{
	struct outline outline;

	outline_job(job, grouped, &outline);
	buffer_putc(out, '\n');
	put_line(out, " ", outline.title, width);
	vector_for_each(section, &outline.sections)
		put_section(out, section, width);
	buffer_putc(out, '\n');
}
