#include "merge/outline.h"
#include "merge/write.h"
#include "output/html/page.h"

static void put_table(struct buffer *out, const struct section *section)
{
	buffer_puts(out, "<div class=\"card scroll\"><table>\n<tr><th>name</th>");
	for (size_t i = 0; i < section->column_count; i++)
		page_put(out, "<th class=\"number\">", section->columns[i], "</th>");
	buffer_puts(out, "</tr>\n");
	vector_for_each(entry, &section->entries) {
		page_put(out, "<tr><td>", entry->label, "");
		if (entry_is_marked(entry))
			page_put_trust(out, entry->trust);
		if (entry->remark)
			page_put(out, " <span class=\"muted\">", entry->remark, "</span>");
		buffer_puts(out, "</td>");
		for (size_t i = 0; i < section->column_count; i++)
			page_put(out, "<td class=\"number\">", entry->figures[i], "</td>");
		buffer_puts(out, "</tr>\n");
	}
	buffer_puts(out, "</table></div>\n");
}

void job_put_html(const struct job *job, bool grouped, struct buffer *out)
{
	struct outline outline;

	outline_job(job, grouped, &outline);
	page_begin(out, outline.title);
	page_put(out, "<h1>", outline.title, "</h1>\n");
	vector_for_each(section, &outline.sections) {
		page_put(out, "<h2>", section->heading, "</h2>\n");
		if (section->entries.count)
			put_table(out, section);
		else
			page_put_list(out, &section->sentences);
	}
	page_end(out);
}
