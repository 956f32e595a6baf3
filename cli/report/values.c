/* The tables of events, metrics and times. Each event is listed with all its scopes. */
#include <stdlib.h>

#include "report/page.h"

enum {
	VALUE_WIDTH = 15, /* of "<not supported>", and of any count below 10^12 */
	CARD_LIMIT = 48,
	PART_LIMIT = 256,
};

/* As much of a row as a table needs, so that all the scopes' rows fit in little memory. */
struct value {
	double value;
	float spread_pct, running_pct, covered_pct;
	uint32_t scope : 26, trust : 2, status : 3, is_shown : 1;
};

/* The rows are the events, and then the metrics. */
struct value_grid {
	struct page *page;
	const struct results *results;
	const struct measured_selection *selection;
	struct value *values; /* of each row, in every scope that may have rows */
	size_t row_count, scope_count;
	struct buffer text;
};

static void grid_release(struct value_grid *grid)
{
	heap_free(grid->values);
	buffer_release(&grid->text);
}

static struct value *values_of(const struct value_grid *grid, size_t row)
{
	return &grid->values[row * grid->scope_count];
}

/* Under --topdown, the tree stands for its nodes, and for the events that nobody named. */
static bool has_line(const struct page *page, const struct rows *rows, size_t row)
{
	const struct presentation *options = page->options;
	const event_list *events = &rows->selection->events;

	if (!any_row_is_worth_showing(rows, row))
		return false;
	if (row >= events->count)
		return !isnan(rows->results->time) ||
		       !tree_stands_for(&page->tree, rows, row - events->count);
	return !options->metric_only && (!options->topdown || options->verbose ||
					 events->items[row].is_named || !page->tree.nodes.count);
}

static struct value_grid gather(struct page *page, const struct results *results, struct rows *room)
{
	struct value_grid grid = { .page = page,
				   .results = results,
				   .selection = room->selection,
				   .row_count = any_row_count(room->selection) };
	size_t place = 0;

	results_for_each_scope(scope, results)
		grid.scope_count++;
	grid.values = heap_alloc(grid.row_count * grid.scope_count + 1, sizeof(struct value));
	results_for_each_scope(scope, results) {
		const struct rows *rows = results_rows(results, scope, room);
		struct value *values = &grid.values[place++];

		if (is_idle_bystander(rows))
			continue;
		for (size_t i = 0; i < grid.row_count; i++) {
			const struct row_value row = any_row_value(rows, i);

			values[i * grid.scope_count] = (struct value){
				.value = row.value,
				.spread_pct = (float)row.spread_pct,
				.running_pct = (float)row.running_pct,
				.covered_pct = (float)row.covered_pct,
				.scope = (uint32_t)scope,
				.trust = (uint8_t)row.trust,
				.status = (uint8_t)row.status,
				.is_shown = has_line(page, rows, i),
			};
		}
		page_gather_remarks(page, rows);
	}
	return grid;
}

static void add_value(struct table *table, const struct row_heading *subject,
		      const struct value *value)
{
	if (value->trust == TRUST_UNAVAILABLE)
		table_add_text(table, absence_mark(value->status));
	else if (subject->metric && text_equal(subject->unit, "bytes"))
		table_add_number(table, value->value, 0);
	else
		table_add_number(table, value->value, heading_decimals(subject, value->value));
}

static const char *scope_name(struct value_grid *grid, size_t scope)
{
	grid->text.length = 0;
	put_scope_name(&grid->text, &grid->results->scopes[scope]);
	return buffer_text(&grid->text);
}

static struct table *open_table(struct page *page, const char *noun)
{
	const struct column columns[] = {
		{ .title = noun, .last_in_text = true },
		{ .title = "time (s)", .kind = COLUMN_NUMBER },
		{ .title = "scope" },
		{ .title = "value", .kind = COLUMN_NUMBER, .width = VALUE_WIDTH },
		{ .title = "unit", .kind = COLUMN_UNIT },
	};

	return document_add_table(page->document, TABLE_OF(columns, .untitled = true));
}

static void add_row(struct value_grid *grid, struct table *table, size_t row,
		    const struct value *value)
{
	const struct row_heading subject = any_row_heading(grid->selection, row);
	const struct results *results = grid->results;
	struct row marks = { .trust = page_mark(grid->page, value->trust) };

	grid->text.length = 0;
	if (value->trust != TRUST_UNAVAILABLE)
		put_shares(&grid->text, value->spread_pct, value->running_pct, value->covered_pct);
	marks.remark = buffer_text(&grid->text);
	if (subject.metric && document_is_graphic(grid->page->document))
		marks.details = explain_metric(grid->page, &results->rows[value->scope],
					       row - grid->selection->events.count);
	table_add_row(table, &marks);
	table_add_text(table, heading_title(grid->page->arena, &subject));
	table_add_number(table, results->time, 3);
	table_add_text(table, results->scope_count > 1 ? scope_name(grid, value->scope) : NULL);
	add_value(table, &subject, value);
	table_add_text(table, subject.unit);
}

/* On mixed cores, a total that one core type makes up alone would only repeat it. */
static void hide_repeated_total(const struct value_grid *grid, size_t row)
{
	const struct results *results = grid->results;
	struct value *values = values_of(grid, row);
	size_t alike = 0, parts = 0;
	bool is_in_tree = row >= grid->selection->events.count &&
			  tree_has(&grid->page->tree, row - grid->selection->events.count);

	for (size_t type = 1; type < results->first_of_breakdown; type++) {
		bool has_value = (values[type].is_shown || is_in_tree) &&
				 values[type].trust != TRUST_UNAVAILABLE &&
				 results->core_type_share[type - 1] != 0;

		parts += has_value;
		alike += has_value && values[type].value == values->value;
	}
	values->is_shown &= !(parts == 1 && alike == 1);
}

/* The total reads best after its parts. A graphic format draws the breakdown as cards instead. */
static void add_rows(struct value_grid *grid, struct table *table, size_t first, size_t end)
{
	size_t scopes = document_is_graphic(grid->page->document)
				? grid->results->first_of_breakdown
				: grid->scope_count;

	for (size_t row = first; row < end && grid->results->core_type_share; row++)
		hide_repeated_total(grid, row);
	for (size_t row = first; row < end; row++)
		for (size_t i = 1; i <= scopes; i++)
			if (values_of(grid, row)[i % scopes].is_shown)
				add_row(grid, table, row, &values_of(grid, row)[i % scopes]);
}

void page_add_interval(struct page *page, const struct results *results, struct rows *room)
{
	CLEANUP(grid_release) struct value_grid grid = gather(page, results, room);

	if (!page->intervals)
		page->intervals = open_table(page, "name");
	add_rows(&grid, page->intervals, 0, grid.row_count);
	table_flush(page->intervals);
}

/* What a reader must not miss comes first: the suspect, then the large. */
static int by_interest(const void *left_value, const void *right_value)
{
	const struct value *left = left_value, *right = right_value;
	int suspicion = (right->trust == TRUST_SUSPECT) - (left->trust == TRUST_SUSPECT);

	if (suspicion)
		return suspicion;
	if (left->value != right->value)
		return left->value < right->value ? 1 : -1;
	return left->scope < right->scope ? -1 : 1;
}

/* Gives false, and adds none, where every part is 0. It reorders the row's values. */
static bool add_card(struct value_grid *grid, size_t row)
{
	static const struct column columns[] = { { .title = "" },
						 { .title = "", .kind = COLUMN_BAR },
						 { .title = "", .kind = COLUMN_NUMBER } };
	struct value *parts = values_of(grid, row) + grid->results->first_of_breakdown;
	size_t count = 0, scopes = grid->scope_count - grid->results->first_of_breakdown;
	const struct row_heading subject = any_row_heading(grid->selection, row);
	struct table *table;
	double largest = 0;

	for (size_t i = 0; i < scopes; i++) {
		if (!parts[i].is_shown || !isfinite(parts[i].value))
			continue;
		largest = fmax(largest, fabs(parts[i].value));
		parts[count++] = parts[i];
	}
	if (largest == 0)
		return false;
	grid->text.length = 0;
	buffer_printf(&grid->text, *subject.unit ? "%s (%s)" : "%s%s", subject.name, subject.unit);
	if (count > PART_LIMIT) {
		qsort(parts, count, sizeof(*parts), by_interest);
		buffer_printf(&grid->text, ": the suspect and the largest, %d of %zu", PART_LIMIT,
			      count);
	}
	table = document_add_table(
		grid->page->document,
		TABLE_OF(columns, .untitled = true, .caption = buffer_text(&grid->text)));
	for (const struct value *part = parts; part < parts + MIN(count, PART_LIMIT); part++) {
		table_add_row(table, &(struct row){ .trust = part->trust });
		table_add_text(table, scope_name(grid, part->scope));
		table_add_bar(table, part->value / largest,
			      part->trust == TRUST_SUSPECT ? TONE_BAD : TONE_PLAIN);
		add_value(table, &subject, part);
	}
	return true;
}

static void add_cards(struct value_grid *grid)
{
	enum scope_kind kind = grid->results->measurement->breakdown;
	size_t cards = 0, row = 0;

	document_add_section(grid->page->document, "By %s",
			     kind == SCOPE_CPU ? "CPU" : scope_kind_name(kind));
	for (; row < grid->row_count && cards < CARD_LIMIT; row++) /* the metrics first */
		cards += add_card(grid, (row + grid->selection->events.count) % grid->row_count);
	if (row < grid->row_count)
		document_add_paragraph(grid->page->document, TONE_MUTED,
				       "%zu more rows are not drawn: choose fewer with -M or -e.",
				       grid->row_count - row);
}

static void add_figure(struct table *table, double value, int decimals, const char *name,
		       const char *remark)
{
	if (isnan(value))
		return;
	table_add_row(table, &(struct row){ .remark = remark });
	table_add_text(table, name);
	table_add_text(table, NULL);
	table_add_text(table, NULL);
	table_add_number(table, value, decimals);
}

static void add_times(struct value_grid *grid, struct table *table)
{
	const struct results *results = grid->results;

	grid->text.length = 0;
	put_shares(&grid->text,
		   results->elapsed > 0 ? 100 * results->elapsed_error / results->elapsed : NAN,
		   NAN, NAN);
	add_figure(table, results->elapsed, 6, "seconds time elapsed", buffer_text(&grid->text));
	add_figure(table, results->user, 6, "seconds user", NULL);
	add_figure(table, results->system, 6, "seconds sys", NULL);
	for (size_t i = 0; results->core_type_share && i < grid->selection->core_types.count; i++)
		add_figure(table, 100 * results->core_type_share[i], 2,
			   arena_printf(grid->page->arena, "%% of the time on %s",
					grid->selection->core_types.items[i].name),
			   NULL);
}

static void add_runs(struct page *page, const struct results *results)
{
	static const struct column columns[] = {
		{ .title = "run", .kind = COLUMN_NUMBER },
		{ .title = "elapsed (s)", .kind = COLUMN_NUMBER },
		{ .title = "from the mean", .kind = COLUMN_NUMBER },
		{ .title = "", .kind = COLUMN_BAR },
	};
	struct table *table;
	double longest = 0;

	for (unsigned run = 0; run < results->runs; run++)
		longest = fmax(longest, results->run_elapsed[run]);
	document_add_section(page->document, "Runs");
	table = document_add_table(page->document, TABLE_OF(columns, .untitled = false));
	for (unsigned run = 0; run < results->runs; run++) {
		double elapsed = results->run_elapsed[run];

		if (isnan(elapsed))
			continue;
		table_add_row(table, &(struct row){ 0 });
		table_add_count(table, run + 1);
		table_add_number(table, elapsed, 6);
		table_add_textf(table, "%+.6f", elapsed - results->elapsed);
		table_add_bar(table, elapsed / longest, TONE_PLAIN);
	}
}

static struct table *open_section(struct page *page, const char *heading, const char *noun)
{
	document_add_section(page->document, "%s", heading);
	return open_table(page, noun);
}

void page_add_values(struct page *page, const struct results *results, struct rows *room,
		     bool compact)
{
	CLEANUP(grid_release) struct value_grid grid = gather(page, results, room);
	struct table *only = compact ? open_table(page, "name") : NULL;
	size_t events = grid.selection->events.count;

	add_rows(&grid, only ? only : open_section(page, "Events", "event"), 0, events);
	add_rows(&grid, only ? only : open_section(page, "Metrics", "metric"), events,
		 grid.row_count);
	if (document_is_graphic(page->document))
		add_cards(&grid);
	add_times(&grid, only ? only : open_section(page, "Time", "time"));
	if (page->options->table && results->runs > 1)
		add_runs(page, results);
}
