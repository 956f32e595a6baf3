#include "read/perf_stat/blocks.h"

#include <inttypes.h>
#include <math.h>

#include "base/bounds.h"
#include "base/text.h"

enum {
	ROW_LIMIT = 1 << 20,   /* in one block */
	NAMES_LIMIT = 1 << 20, /* in one file */
	FIRST_LOOK = 1 << 12,  /* the rows after which to look for runs that have already ended */
};

void blocks_release(struct blocks *blocks)
{
	scanner_release(&blocks->scanner);
	buffer_release(&blocks->title);
	buffer_release(&blocks->copy);
	buffer_release(&blocks->figure_name);
}

static int fail_at(const struct blocks *blocks, uint64_t line, int error, struct pmustat_diag *diag)
{
	diag_prefix(diag, "%s, line %" PRIu64, blocks->scanner.lines->name, line);
	return error;
}

static int look_up(struct blocks *blocks, struct slice name, const char **out,
		   struct pmustat_diag *diag)
{
	bool doubled_quotes = blocks->scanner.layout == LAYOUT_CSV;
	struct buffer *copy = &blocks->copy;
	int index;

	if (name.length > NAME_LIMIT)
		return diag_fail(diag, -E2BIG, "shorten it", "a name is longer than %d bytes",
				 NAME_LIMIT);
	copy->length = 0;
	for (size_t i = 0; i < name.length; i++) {
		buffer_putc(copy, name.text[i]);
		i += doubled_quotes && name.text[i] == '"' && name.text[i + 1] == '"';
	}
	blocks->names.exact_case = true;
	index = names_find(&blocks->names, buffer_text(copy));
	if (index != NONE) {
		*out = blocks->texts.items[index];
		return 0;
	}
	if (blocks->texts.count == NAMES_LIMIT)
		return diag_fail(diag, -E2BIG, "split the file", "there are more than %d names",
				 NAMES_LIMIT);
	*out = arena_strdup(blocks->arena, buffer_text(copy));
	names_put(blocks->arena, &blocks->names, *out, (int)blocks->texts.count);
	vector_push(blocks->arena, &blocks->texts, *out);
	return 0;
}

/* *out holds a guess: the name that stood here in the last block. */
static inline int intern(struct blocks *blocks, struct slice name, const char **out,
			 struct pmustat_diag *diag)
{
	if (!name.length) {
		*out = NULL;
		return 0;
	}
	if (*out && !strncmp(*out, name.text, name.length) && !(*out)[name.length])
		return 0;
	return look_up(blocks, name, out, diag);
}

static int add_row(struct blocks *blocks, const struct line *line, struct pmustat_diag *diag)
{
	size_t index = blocks->rows.count;
	struct printed_row *row;
	int error;

	if (index == ROW_LIMIT)
		return diag_fail(diag, -E2BIG, "split the file",
				 "one run or interval has more than %d counts", ROW_LIMIT);
	if (index < blocks->known_rows)
		blocks->rows.count++;
	else
		vector_push_unshared(blocks->arena, &blocks->rows, (struct printed_row){ 0 });
	row = &blocks->rows.items[index];
	row->value = line->value.value;
	row->share = isnan(line->share) ? 1 : line->share;
	row->spread = line->spread;
	row->figure = line->figure;
	row->is_figure = line->is_figure;
	row->run_ns = line->run_ns;
	row->line_number = blocks->scanner.count_line;
	row->status = line->status;
	row->cpu_count = line->cpu_count;
	row->doubt = line->value.doubt;
	row->has_fraction = line->value.has_fraction;
	row->rounded = line->value.rounded;
	error = intern(blocks, line->event, &row->event, diag);
	if (!error)
		error = intern(blocks, line->unit, &row->unit, diag);
	if (!error)
		error = intern(blocks, line->scope, &row->scope, diag);
	return error ? error : intern(blocks, line->cgroup, &row->cgroup, diag);
}

/* Before its count, so that the lines which follow still go on with that. */
static int add_figure_beside(struct blocks *blocks, const struct line *count,
			     struct pmustat_diag *diag)
{
	const char *slash = memchr(count->event.text, '/', count->event.length);
	struct line figure = *count;

	return line_from_figure(&figure,
				slice_between(count->event.text, slash ? slash : count->event.text),
				&blocks->figure_name)
		       ? add_row(blocks, &figure, diag)
		       : 0;
}

static bool belongs(const struct printed_block *block, const struct line *line)
{
	if (line->time_ns != block->time_ns || line->summary != block->summary ||
	    block->elapsed_ns != TIME_UNKNOWN)
		return false;
	return line->scope_kind == block->breakdown || slice_is(line->event, "duration_time");
}

static void take_continuation(struct blocks *blocks, const struct line *line)
{
	struct printed_row *row = &blocks->rows.items[blocks->rows.count - 1];

	/* Newer versions go on with the metrics of events that they hide. */
	if (!isnan(line->share) && row->share == 1)
		row->share = line->share;
	if (isnan(row->spread))
		row->spread = line->spread;
}

/* A title or "# started on". */
static void open_run(struct blocks *blocks, enum line_kind kind, const struct line *line)
{
	struct printed_block *block = &blocks->block;

	block->starts_run |= kind == LINE_STARTED;
	block->title = NULL;
	if (kind == LINE_STARTED)
		return;
	blocks->title.length = 0;
	buffer_append(&blocks->title, line->event.text, line->event.length);
	block->title = buffer_text(&blocks->title);
	block->repeats = line->repeats;
}

/* Nothing marks the end of a run in -x and -j output that was appended to one file. */
static bool may_hold_runs(const struct printed_block *block)
{
	return block->time_ns == TIME_UNKNOWN && !block->title && block->elapsed_ns == TIME_UNKNOWN;
}

/* What only looked like counts was the program's output, if perf's own unmistakably follows. */
static void drop_lookalikes(struct blocks *blocks, enum line_kind kind, const struct line *line)
{
	bool unmistakable =
		kind == LINE_TITLE || kind == LINE_STARTED ||
		(kind == LINE_COUNT && (line->time_ns != TIME_UNKNOWN ||
					(line->certain && line->run_ns != TIME_UNKNOWN)));

	if (!unmistakable || !blocks->rows.count || !may_hold_runs(&blocks->block))
		return;
	vector_for_each(row, &blocks->rows)
		scanner_skip(&blocks->scanner, row->line_number);
	blocks->rows.count = 0;
}

/* perf stat --null prints only times, and the elapsed one then stands as the run's one count. */
static int add_elapsed_row(struct blocks *blocks, const struct line *elapsed,
			   struct pmustat_diag *diag)
{
	static const char event[] = "duration_time", unit[] = "ns";
	struct line line;

	line_reset(&line);
	line.event = (struct slice){ event, sizeof(event) - 1 };
	line.unit = (struct slice){ unit, sizeof(unit) - 1 };
	line.value = (struct number){ .value = (double)elapsed->time_ns };
	line.status = STATUS_COUNTED;
	return add_row(blocks, &line, diag);
}

/* Gives 1 where the line belongs to the next block. */
static int take_line(struct blocks *blocks, enum line_kind kind, const struct line *line,
		     struct pmustat_diag *diag)
{
	struct printed_block *block = &blocks->block;
	bool has_rows = blocks->rows.count;
	int error;

	if (kind == LINE_COUNT) {
		if (has_rows && !belongs(block, line))
			return 1;
		if (!has_rows) {
			block->time_ns = line->time_ns;
			block->summary = line->summary;
			block->breakdown = line->scope_kind;
		}
		blocks->sure = line->certain || (has_rows && blocks->sure);
		error = line->figure.step && figure_hides_a_count(line)
				? add_figure_beside(blocks, line, diag)
				: 0;
		return error ? error : add_row(blocks, line, diag);
	}
	if (kind == LINE_TITLE || kind == LINE_STARTED) {
		if (!has_rows)
			open_run(blocks, kind, line);
		return has_rows;
	}
	if (!has_rows && kind == LINE_ELAPSED && block->title && !blocks->scanner.skipped) {
		error = add_elapsed_row(blocks, line, diag);

		if (error)
			return error;
		has_rows = blocks->sure = true;
	}
	if (!has_rows || block->time_ns != TIME_UNKNOWN)
		return 0;
	if (kind == LINE_ELAPSED && block->elapsed_ns == TIME_UNKNOWN) {
		block->elapsed_ns = line->time_ns;
		block->elapsed_spread = isnan(line->spread) ? 0 : line->spread;
	}
	if (kind == LINE_USER && block->user_ns == TIME_UNKNOWN)
		block->user_ns = line->time_ns;
	if (kind == LINE_SYSTEM && block->system_ns == TIME_UNKNOWN)
		block->system_ns = line->time_ns;
	return 0;
}

static int gather(struct blocks *blocks, struct pmustat_diag *diag)
{
	bool continues = false;

	for (;;) {
		size_t count = blocks->rows.count;
		enum line_kind kind;
		struct line line;
		int result = scanner_next(&blocks->scanner, &kind, &line, diag);

		if (result <= 0) {
			blocks->closed = true;
			return result;
		}
		if (kind == LINE_CONTINUATION && continues)
			take_continuation(blocks, &line);
		continues = kind == LINE_COUNT || (continues && kind == LINE_CONTINUATION);
		if (!blocks->sure)
			drop_lookalikes(blocks, kind, &line);
		result = take_line(blocks, kind, &line, diag);
		if (result < 0)
			return fail_at(blocks, blocks->scanner.lines->number, result, diag);
		if (result) {
			scanner_hold(&blocks->scanner, kind, &line);
			blocks->closed = true;
			return 0;
		}
		if (kind == LINE_COUNT && ++count >= FIRST_LOOK && !(count & (count - 1)) &&
		    may_hold_runs(&blocks->block))
			return 0;
	}
}

static bool same_names(const struct printed_row *left, const struct printed_row *right)
{
	return left->event == right->event && left->scope == right->scope &&
	       left->cgroup == right->cgroup;
}

/* Whether rows that repeat are rather several groups of one run: {a,b},{a,b}. */
static bool are_groups(const struct printed_row *rows, size_t period)
{
	bool same_work = true, one_share = rows[0].share < 1;

	for (size_t i = 0; i < period; i++) {
		const struct printed_row *again = &rows[i + period];

		same_work &= rows[i].run_ns == again->run_ns &&
			     fabs(rows[i].value - again->value) <= 1e-5 * again->value;
		one_share &= rows[i].share == rows[0].share || rows[i].scope != rows[0].scope;
	}
	return same_work || one_share;
}

/* The length of the rows' shortest period, by the borders of Knuth, Morris and Pratt. */
static void find_period(struct blocks *blocks)
{
	const struct printed_row *rows = blocks->rows.items;
	size_t count = blocks->rows.count, period;
	uint32_t border = 0;

	blocks->borders.count = 0;
	for (size_t i = 0; i < count; i++) {
		while (border && !same_names(&rows[i], &rows[border]))
			border = blocks->borders.items[border - 1];
		border += i && same_names(&rows[i], &rows[border]);
		vector_push_unshared(blocks->arena, &blocks->borders, border);
	}
	period = count - border;
	if (2 * period <= count && !(count < FIRST_LOOK && are_groups(rows, period)))
		blocks->period = period;
}

/* An event that ran all the time twice, for two different times, ran in two runs. */
static size_t run_length(const struct printed_row *rows, size_t count)
{
	for (size_t i = 1; i < count && rows->share == 1 && rows->run_ns != TIME_UNKNOWN; i++)
		if (same_names(&rows[i], rows) && rows[i].share == 1 && rows[i].run_ns &&
		    fabs((double)rows[i].run_ns - (double)rows->run_ns) >
			    0.02 * (double)rows->run_ns)
			return i;
	return count;
}

/* perf prints a plain count as a whole number, so only a figure with a unit can be in doubt. */
static int resolve_doubt(const struct blocks *blocks, struct printed_row *row,
			 struct pmustat_diag *diag)
{
	char mark = blocks->decimal_mark, doubt = row->doubt;
	bool is_whole = !row->unit || text_equal(row->unit, "ns");

	if (!mark && is_whole && (row->unit || !strstr(row->event, "-clock")))
		return 0;
	if (!mark)
		mark = blocks->scanner.mark;
	if (!mark) {
		diag_set(diag, NULL, "%d%c%03d %s is ambiguous: it may be %.0f, or just over %d",
			 (int)row->value / 1000, doubt, (int)row->value % 1000, row->event,
			 row->value, (int)row->value / 1000);
		diag_remedy(diag, "say which with --decimal-mark '.' or --decimal-mark ','");
		return fail_at(blocks, row->line_number, -EINVAL, diag);
	}
	row->doubt = 0;
	row->has_fraction = mark == doubt;
	if (row->has_fraction)
		row->value /= 1000;
	return 0;
}

/* Reads on until some rows are known to make whole blocks. */
static int fill(struct blocks *blocks, struct pmustat_diag *diag)
{
	size_t left = blocks->rows.count - blocks->given;
	int error;

	if (blocks->rows.count > blocks->known_rows)
		blocks->known_rows = blocks->rows.count;
	if (left)
		memmove(blocks->rows.items, blocks->rows.items + blocks->given,
			left * sizeof(struct printed_row));
	else
		blocks->block = (struct printed_block){ .time_ns = TIME_UNKNOWN,
							.elapsed_ns = TIME_UNKNOWN,
							.user_ns = TIME_UNKNOWN,
							.system_ns = TIME_UNKNOWN,
							.repeats = 1 };
	blocks->rows.count = left;
	blocks->given = blocks->period = 0;
	blocks->closed = false;
	do {
		error = gather(blocks, diag);
		if (!error && blocks->rows.count && may_hold_runs(&blocks->block))
			find_period(blocks);
	} while (!error && !blocks->closed && !blocks->period);
	blocks->ready = blocks->rows.count;
	if (!blocks->closed && blocks->period)
		blocks->ready -= blocks->ready % blocks->period;
	for (size_t i = 0; !error && i < blocks->ready; i++)
		if (blocks->rows.items[i].doubt)
			error = resolve_doubt(blocks, &blocks->rows.items[i], diag);
	return error;
}

int blocks_next(struct blocks *blocks, const struct printed_block **block,
		struct pmustat_diag *diag)
{
	int error = blocks->given == blocks->ready ? fill(blocks, diag) : 0;
	size_t count = blocks->ready - blocks->given;
	const struct printed_row *rows;

	if (error || !count)
		return error;
	rows = blocks->rows.items + blocks->given;
	if (blocks->period)
		count = count < blocks->period ? count : blocks->period;
	else if (may_hold_runs(&blocks->block))
		count = run_length(rows, count);
	blocks->block.rows = rows;
	blocks->block.row_count = count;
	blocks->given += count;
	*block = &blocks->block;
	return 1;
}
