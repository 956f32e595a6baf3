#include "merge/outline.h"
#include "merge/write.h"
#include "output/fields.h"
#include "output/writer.h"

static void put_table(struct buffer *out, const struct section *section)
{
	buffer_puts(out, "| name |");
	for (size_t i = 0; i < section->column_count; i++)
		buffer_printf(out, " %s |", section->columns[i]);
	buffer_puts(out, " trust |\n| --- |");
	for (size_t i = 0; i < section->column_count; i++)
		buffer_puts(out, " ---: |");
	buffer_puts(out, " --- |\n");
	vector_for_each(entry, &section->entries) {
		markdown_put(out, "| ", entry->label, " | ");
		for (size_t i = 0; i < section->column_count; i++)
			markdown_put(out, "", entry->figures[i], " | ");
		buffer_puts(out, markdown_trust(entry->trust));
		if (entry->remark)
			buffer_printf(out, ", %s", entry->remark);
		buffer_puts(out, " |\n");
	}
}

void job_put_markdown(const struct job *job, bool grouped, struct buffer *out)
{
	struct outline outline;

	outline_job(job, grouped, &outline);
	markdown_put(out, "## ", outline.title, "\n");
	vector_for_each(section, &outline.sections) {
		markdown_put(out, "\n### ", section->heading, "\n\n");
		if (section->entries.count)
			put_table(out, section);
		vector_for_each(sentence, &section->sentences)
			markdown_put(out, "- ", *sentence, "\n");
	}
}
