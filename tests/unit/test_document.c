#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "document/document.h"
#include "document/json.h"
#include "harness.h"

static struct sink sink;
static struct document *document;

static const struct column columns[] = {
	{ .title = "name" },
	{ .title = "value", .kind = COLUMN_NUMBER },
	{ .title = "unit", .kind = COLUMN_UNIT },
	{ .title = "", .kind = COLUMN_BAR },
};

static void start(enum format format)
{
	FILE *file = tmpfile();

	ck_assert_ptr_nonnull(file);
	sink = sink_open(dup(fileno(file)), "a file");
	fclose(file);
	document = document_new(&sink, &(struct document_options){ .format = format });
}

static struct table *add_table(void)
{
	return document_add_table(document, &(struct table_options){
						    .columns = columns,
						    .column_count = ARRAY_SIZE(columns),
					    });
}

static void add_row(struct table *table, const char *name, double value, struct row row)
{
	table_add_row(table, &row);
	table_add_text(table, name);
	table_add_number(table, value, 1);
}

static const char *finish(void)
{
	size_t size;
	char *text;

	document_end(document);
	document_cleanup(&document);
	assert_ok(sink_flush(&sink, test_diag));
	size = (size_t)lseek(sink.fd, 0, SEEK_CUR);
	text = arena_alloc(test_arena, size + 1, 1);
	ck_assert_int_eq(pread(sink.fd, text, size, 0), size);
	close(sink.fd);
	sink_release(&sink);
	return text;
}

static const char *sample(enum format format)
{
	struct table *table;

	start(format);
	document_add_title(document, "Title");
	document_add_section(document, "Empty");
	add_table();
	document_add_section(document, "Tree");
	table = add_table();
	add_row(table, "root", 1234.56, (struct row){ 0 });
	table_add_text(table, NULL);
	table_add_bar(table, 0.125, TONE_PLAIN);
	add_row(table, "=a|b", -2,
		(struct row){ .depth = 1, .trust = TRUST_ESTIMATED, .remark = "ran 5%" });
	add_row(table, "leaf", 3, (struct row){ .depth = 2, .trust = TRUST_SUSPECT });
	add_row(table, "last", NAN, (struct row){ .depth = 1, .trust = TRUST_UNAVAILABLE });
	document_add_note(document, TONE_PLAIN, "- a note");
	document_add_command(document, "Next:", "echo `id`");
	return finish();
}

START_TEST(text_aligns_a_tree_and_leaves_out_what_is_empty)
{
	ck_assert_str_eq(sample(FORMAT_TEXT),
			 "Title\n\nTree\n"
			 "  name          value\n"
			 "  root        1,234.6  ██▌\n"
			 "  ├─ =a|b        -2.0                        estimated, ran 5%\n"
			 "  │  └─ leaf      3.0                        suspect\n"
			 "  └─ last\n\n"
			 "  - - a note\n\n"
			 "Next: echo `id`\n");
}
END_TEST

START_TEST(markdown_has_the_same_marks_and_keeps_text_as_text)
{
	ck_assert_str_eq(sample(FORMAT_MARKDOWN),
			 "## Title\n\n### Tree\n\n"
			 "| name | value |  | trust |\n| --- | ---: | --- | --- |\n"
			 "| root | 1,234.6 | ███ |  |\n"
			 "| &emsp;=a\\|b | -2.0 |  | estimated, ran 5% |\n"
			 "| &emsp;&emsp;leaf | 3.0 |  | **suspect** |\n"
			 "| &emsp;last |  |  |  |\n\n"
			 "- \\- a note\n\n"
			 "Next: `` echo `id` ``\n");
}
END_TEST

START_TEST(csv_has_every_column_at_full_precision_and_no_formula)
{
	ck_assert_str_eq(sample(FORMAT_CSV),
			 "name,value,unit\nroot,1234.56,\n'=a|b,-2,\nleaf,3,\nlast,,\n");
}
END_TEST

START_TEST(a_long_table_keeps_a_column_that_only_its_last_row_fills)
{
	for (enum format format = FORMAT_TEXT; format <= FORMAT_HTML; format++) {
		struct table *table;
		const char *text;
		size_t rows = 0;

		if (format == FORMAT_JSON || format == FORMAT_JSONL)
			continue;
		start(format);
		table = add_table();
		for (int i = 0; i < 9000; i++)
			add_row(table, "@@", i, (struct row){ 0 });
		table_add_text(table, "furlongs");
		ck_assert_uint_lt(sink.text.length, 1 << 16);
		text = finish();
		assert_contains(text, "furlongs");
		for (const char *at = format == FORMAT_HTML ? strstr(text, "<main>") : text; *at;
		     at++)
			rows += *at == '@';
		ck_assert_uint_eq(rows, 18000);
	}
}
END_TEST

START_TEST(json_starts_a_line_for_each_key_and_row)
{
	static const char *const expected[] = {
		"{\"schema\": 1,\n \"rows\": [\n  {\"a\": null, \"b\": [\"\\\"\", true]},\n  {}],\n"
		" \"n\": 18446744073709551615}\n",
		"{\"schema\": 1, \"rows\": [{\"a\": null, \"b\": [\"\\\"\", true]}, {}],"
		" \"n\": 18446744073709551615}\n",
	};

	for (int one_line = 0; one_line < 2; one_line++) {
		CLEANUP(buffer_release) struct buffer out = { 0 };
		struct json json = json_begin(&out, one_line);

		json_open_array(&json, "rows");
		json_open_object(&json, NULL);
		json_number(&json, "a", INFINITY);
		json_open_array(&json, "b");
		json_text(&json, NULL, "\"");
		json_bool(&json, NULL, true);
		json_close_array(&json);
		json_close_object(&json);
		json_open_object(&json, NULL);
		json_close_object(&json);
		json_close_array(&json);
		json_count(&json, "n", true, UINT64_MAX);
		json_end(&json);
		ck_assert_str_eq(buffer_text(&out), expected[one_line]);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, text_aligns_a_tree_and_leaves_out_what_is_empty);
	tcase_add_test(tests, markdown_has_the_same_marks_and_keeps_text_as_text);
	tcase_add_test(tests, csv_has_every_column_at_full_precision_and_no_formula);
	tcase_add_test(tests, a_long_table_keeps_a_column_that_only_its_last_row_fills);
	tcase_add_test(tests, json_starts_a_line_for_each_key_and_row);
}
