#include "compare/amounts.h"
#include "compare/show.h"

enum {
	ROW_LIMIT = 20
};

void show_profile_changes(struct document *document, const struct contrast *contrast,
			  const char *letter)
{
	const struct profile_digest *before = &contrast->baseline->profile,
				    *after = &contrast->side->profile;
	const char *noun = scope_kind_name(before->kind);
	const struct column columns[] = {
		{ .title = noun },
		{ .title = "A", .kind = COLUMN_NUMBER },
		{ .title = letter, .kind = COLUMN_NUMBER },
		{ .title = "change", .kind = COLUMN_NUMBER },
		{ .title = "95% interval", .kind = COLUMN_NUMBER },
	};
	struct table *table;

	if (!before->event || !after->event)
		return;
	document_add_section(document, "%s by %s%s%s%s", before->event, noun,
			     *before->unit ? " (" : "", before->unit, *before->unit ? ")" : "");
	if (!text_equal(before->key, after->key) || before->is_suspect || after->is_suspect ||
	    before->is_sampled != after->is_sampled)
		document_add_paragraph(document, TONE_WARNING,
				       "The profiles cannot be compared: they are of different "
				       "events, or one is suspect.");
	else if (!contrast->rows.count)
		document_add_paragraph(document, TONE_PLAIN, "No %s changed beyond noise.", noun);
	table = document_add_table(
		document,
		&(struct table_options){ .columns = columns, .column_count = ARRAY_SIZE(columns) });
	for (size_t i = 0; i < MIN(contrast->rows.count, ROW_LIMIT); i++) {
		const struct row_change *row = &contrast->rows.items[i];

		table_add_row(table, &(struct row){ 0 });
		table_add_text(table, row->name);
		table_add_text(table, amount_text(row->before).text);
		table_add_text(table, amount_text(row->after).text);
		table_add_text(table, change_text(row->after - row->before, false).text);
		table_add_text(table, before->is_sampled
					      ? interval_text(row->low, row->high, false).text
					      : NULL);
	}
	if (contrast->rows.count > ROW_LIMIT)
		document_add_paragraph(document, TONE_MUTED,
				       "%zu smaller changes are in --format json.",
				       contrast->rows.count - ROW_LIMIT);
}
