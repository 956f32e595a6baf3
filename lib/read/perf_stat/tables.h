/* The tables of --metric-only and of older --topdown: a line of names, and lines of figures. */
#pragma once

#include "read/perf_stat/line.h"

enum {
	COLUMN_LIMIT = 256
};

/* Empty when zeroed. */
struct figure_table {
	struct buffer header;
	char separator; /* of -x, or 0 */
	struct figure_cell {
		struct slice label, figure;
	} cells[COLUMN_LIMIT];
	size_t cell_count, next_cell;
	struct line place; /* the row's time and scope */
};

/* A line that is nothing else of perf's may name the columns of the lines after it. */
void table_take_header(struct figure_table *table, struct slice text, bool is_under_title);

/* Gives LINE_COUNT for a row, LINE_DAMAGED for one that does not fit its header, or LINE_OTHER. */
enum line_kind table_take_row(struct figure_table *table, struct slice text,
			      struct buffer *scratch);

/* Each figure of that row in turn, as line_from_figure gives it. */
bool table_next_figure(struct figure_table *table, struct line *line, struct buffer *room);

/* json.c. Gives false for a broken object. Strings that no count has become the table's cells. */
bool json_take_members(struct slice text, struct buffer *scratch, struct figure_table *table,
		       struct line *line);
