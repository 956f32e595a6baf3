/*
 * A report for people. A command says what the report holds, in order, and a format lays it out:
 * the command never escapes, pads or colours. Texts are copied, and the report is written as it
 * grows, so a table of any length needs little memory. JSON has its own writer, in json.h.
 */
#pragma once

#include "document/format.h"
#include "document/sink.h"
#include "eval/results.h"

struct document;
struct table;
struct chart;

enum tone {
	TONE_PLAIN,
	TONE_STRONG, /* the answer, or a row that matters */
	TONE_MUTED,
	TONE_GOOD,
	TONE_WARNING,
	TONE_BAD,
};

static inline enum tone trust_tone(enum trust trust)
{
	return trust == TRUST_SUSPECT	  ? TONE_BAD
	       : trust == TRUST_ESTIMATED ? TONE_WARNING
					  : TONE_PLAIN;
}

struct document_options {
	enum format format; /* text, Markdown, HTML, or CSV, which keeps only the tables */
	const char *name;   /* for a browser's tab */
	bool no_big_num;    /* no commas between thousands */
};

struct document *document_new(struct sink *sink, const struct document_options *options);
void document_cleanup(struct document **document); /* accepts NULL */

/* Completes the text in the sink, which the caller then flushes. */
void document_end(struct document *document);

/* Whether the format draws charts and folds a row's details away. */
bool document_is_graphic(const struct document *document);

void document_add_title(struct document *document, const char *format, ...) PRINTF_LIKE(2, 3);

/* A section that stays empty is left out, with its heading. */
void document_add_section(struct document *document, const char *format, ...) PRINTF_LIKE(2, 3);
void document_add_subsection(struct document *document, const char *heading);

void document_add_paragraph(struct document *document, enum tone tone, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* An item of a list. TONE_BAD marks it as an alarm. */
void document_add_note(struct document *document, enum tone tone, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* "Next: pmustat profile …". The command stays on one line, to be pasted. NULL adds nothing. */
void document_add_command(struct document *document, const char *purpose, const char *command);

/* A labelled value. Neighbouring fields line up, and a repeated label is shown once. */
struct field {
	const char *label;
	const char *text; /* NULL or empty leaves the field out */
	bool is_code;
	bool unbroken; /* it holds a command, so it stays on one line */
};
typedef VECTOR(struct field) field_list;
void document_add_field(struct document *document, const struct field *field);

/* Values over time: see chart.h. Only a graphic format has them. */
void document_add_chart(struct document *document, const struct chart *chart);

/* A box of a flame graph. Its start and width are shares of the whole, from 0 to 1. */
struct flame_frame {
	const char *name;
	double start, width;
	unsigned depth;
};
typedef VECTOR(struct flame_frame) flame_graph;

/* Only a graphic format has it. */
void document_add_flame(struct document *document, const flame_graph *graph);

/* A number as the tables would spell it, for a sentence. It lasts as long as the document. */
const char *document_number(struct document *document, double value, int decimals);

enum column_kind {
	COLUMN_TEXT,
	COLUMN_NUMBER, /* right-aligned */
	COLUMN_UNIT,   /* close behind a number, and muted */
	COLUMN_PROSE,  /* wraps; it comes last */
	COLUMN_CODE,   /* keeps its spaces, as a line of source does; it comes last */
	COLUMN_BAR,
	COLUMN_RANGE, /* only a graphic format has it */
	COLUMN_MARK,  /* the document adds this one, for each row's trust and remark */
};

struct column {
	const char *title;
	size_t width; /* in text, the least; tables that share it line up */
	enum column_kind kind;
	bool last_in_text; /* as perf prints a name after its count */
};

/* A column whose cells are all empty is left out, except in CSV. */
struct table_options {
	const struct column *columns;
	size_t column_count;
	bool untitled; /* the columns explain themselves, so a format may omit their titles */
	bool is_wide;  /* text lets its rows run past the edge, where wrapping would jumble them */
	const char *caption; /* makes it a small table, which a page sets beside others */
};

/* The options of a table whose columns are in an array. Any others follow. */
#define TABLE_OF(array, ...)      \
	(&(struct table_options){ \
		.columns = (array), .column_count = ARRAY_SIZE(array), __VA_ARGS__ })

struct row {
	enum trust trust; /* `estimated` and `suspect` are marked, alike in every format */
	enum tone tone;
	unsigned depth;	    /* in a tree, whose branches the first column shows; from 0 */
	const char *remark; /* follows the mark: "ran 50.0%"; or NULL */
	field_list details; /* a graphic format has them a click away. They are not copied */
};

/* The table ends at the next document_add call. One that has no row is left out. */
struct table *document_add_table(struct document *document, const struct table_options *options);

/* Starts a row. Its cells follow from left to right, and the last ones may be left out. */
void table_add_row(struct table *table, const struct row *row);

void table_add_text(struct table *table, const char *text); /* NULL for an empty cell */
void table_add_textf(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* NaN is an empty cell. CSV has the full precision. */
void table_add_number(struct table *table, double value, int decimals);
void table_add_count(struct table *table, uint64_t count);

/* `share` runs from 0 to 1; NaN is an empty cell. */
void table_add_bar(struct table *table, double share, enum tone tone);

/*
 * A dot at `value` on a line from `low` to `high`, on an axis from -1 to 1. An arrow stands for
 * what lies past the axis. NaN leaves the dot or the line out.
 */
void table_add_range(struct table *table, double low, double value, double high, enum tone tone);

/* Ends the last table, and drops a heading that is still empty, as when a report is complete. */
void document_close_table(struct document *document);

/* Puts the rows so far in the sink, as after an interval. The table stays open. */
void table_flush(struct table *table);
