#include "read/perf_stat/blocks.h"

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
	arena_free(blocks->arena);
}

static const char *look_up(struct blocks *blocks, struct slice name)
{
	char *copy = (char *)slice_copy(&blocks->copy, name).text;
	int index;

	/* -x may have doubled the quotes. */
	for (char *at = copy; blocks->scanner.layout == LAYOUT_CSV && (at = strchr(at, '"')); at++)
		if (at[1] == '"')
			memmove(at, at + 1, strlen(at));
	blocks->names.exact_case = true;
	index = names_find(&blocks->names, copy);
	if (index == NONE) {
		index = (int)blocks->texts.count;
		vector_push(blocks->arena, &blocks->texts, arena_strdup(blocks->arena, copy));
		names_put(blocks->arena, &blocks->names, blocks->texts.items[index], index);
	}
	return blocks->texts.items[index];
}

/* The guess is the name that stood here in the last block. */
static inline const char *shared_name(struct blocks *blocks, struct slice name, const char *guess)
{
	if (!name.length)
		return NULL;
	if (guess && !strncmp(guess, name.text, name.length) && !guess[name.length])
		return guess;
	return look_up(blocks, name);
}

static int add_row(struct blocks *blocks, const struct line *line, struct pmustat_diag *diag)
{
	size_t index = blocks->rows.count;
	struct printed_row *row;

	if (line->event.length > NAME_LIMIT || line->unit.length > NAME_LIMIT ||
	    line->scope.length > NAME_LIMIT || line->cgroup.length > NAME_LIMIT)
		return diag_fail(diag, -E2BIG, "shorten it", "a name is longer than %d bytes",
				 NAME_LIMIT);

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
	row->event = shared_name(blocks, line->event, row->event);
	row->unit = shared_name(blocks, line->unit, row->unit);
	row->scope = shared_name(blocks, line->scope, row->scope);
	row->cgroup = shared_name(blocks, line->cgroup, row->cgroup);
	if (blocks->texts.count > NAMES_LIMIT)
		return diag_fail(diag, -E2BIG, "split the file", "there are more than %d names",
				 NAMES_LIMIT);
	return 0;
}

/* A figure that hides a count comes first, so that the lines which follow go on with the count. */
static inline int add_count(struct blocks *blocks, const struct line *line,
			    struct pmustat_diag *diag)
{
	int error = 0;

	if (!blocks->rows.count) {
		blocks->block.time_ns = line->time_ns;
		blocks->block.summary = line->summary;
		blocks->block.breakdown = line->scope_kind;
	}
	blocks->sure = line->certain || (blocks->rows.count && blocks->sure);
	if (line->figure.step && figure_hides_a_count(line)) {
		const char *name = line->event.text, *slash = memchr(name, '/', line->event.length);
		struct line figure = *line;

		line_from_figure(&figure, slice_between(name, slash ? slash : name),
				 &blocks->scanner.figure_name);
		error = add_row(blocks, &figure, diag);
	}
	return error ? error : add_row(blocks, line, diag);
}

static bool opens_run(const struct line *line)
{
	return line->kind == LINE_TITLE || line->kind == LINE_STARTED;
}

/* Whether the line belongs to the block after this one, which has rows. */
static bool ends_block(const struct printed_block *block, const struct line *line)
{
	if (line->kind != LINE_COUNT)
		return opens_run(line);
	return line->time_ns != block->time_ns || line->summary != block->summary ||
	       block->elapsed_ns != TIME_UNKNOWN ||
	       (line->scope_kind != block->breakdown && !slice_is(line->event, "duration_time"));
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

/* Nothing marks the end of a run in -x and -j output that was appended to one file. */
static bool may_hold_runs(const struct printed_block *block)
{
	return block->time_ns == TIME_UNKNOWN && !block->title && block->elapsed_ns == TIME_UNKNOWN;
}

/* What only looked like counts was the program's output, if perf's own unmistakably follows. */
static void drop_lookalikes(struct blocks *blocks, const struct line *line)
{
	bool unmistakable = opens_run(line) || (line->kind == LINE_COUNT &&
						(line->time_ns != TIME_UNKNOWN ||
						 (line->certain && line->run_ns != TIME_UNKNOWN)));

	if (!unmistakable || !blocks->rows.count || !may_hold_runs(&blocks->block))
		return;
	vector_for_each(row, &blocks->rows)
		scanner_skip(&blocks->scanner, row->line_number);
	blocks->rows.count = 0;
}

/* perf stat --null prints only times, and the elapsed one then stands as the run's one count. */
static int add_elapsed_row(struct blocks *blocks, uint64_t elapsed_ns, struct pmustat_diag *diag)
{
	struct line line;

	line_reset(&line);
	line.event = (struct slice){ "duration_time", strlen("duration_time") };
	line.unit = (struct slice){ "ns", strlen("ns") };
	line.value.value = (double)elapsed_ns;
	line.status = STATUS_COUNTED;
	line.certain = true;
	return add_count(blocks, &line, diag);
}

static int take_line(struct blocks *blocks, const struct line *line, struct pmustat_diag *diag)
{
	struct printed_block *block = &blocks->block;
	const enum line_kind kind = line->kind;
	int error = 0;

	if (kind == LINE_COUNT)
		return add_count(blocks, line, diag);
	if (opens_run(line))
		block->opens_with_cut = false;
	if (kind == LINE_CUT && !blocks->rows.count)
		block->opens_with_cut = block->title || block->starts_run;
	if (kind == LINE_STARTED) {
		block->starts_run = true;
		block->title = NULL;
	}
	if (kind == LINE_TITLE) {
		block->title = slice_copy(&blocks->title, line->event).text;
		block->repeats = line->repeats;
	}
	if (kind == LINE_ELAPSED && !blocks->rows.count && block->title && !blocks->scanner.skipped)
		error = add_elapsed_row(blocks, line->time_ns, diag);
	block->has_cut |=
		kind == LINE_CUT && blocks->rows.count && block->elapsed_ns == TIME_UNKNOWN;
	if (!blocks->rows.count || block->time_ns != TIME_UNKNOWN)
		return error;
	if (kind == LINE_ELAPSED && block->elapsed_ns == TIME_UNKNOWN) {
		block->elapsed_ns = line->time_ns;
		block->elapsed_spread = isnan(line->spread) ? 0 : line->spread;
	}
	if (kind == LINE_USER && block->user_ns == TIME_UNKNOWN)
		block->user_ns = line->time_ns;
	if (kind == LINE_SYSTEM && block->system_ns == TIME_UNKNOWN)
		block->system_ns = line->time_ns;
	return error;
}

/* Gives 1 where it has only paused to look for runs, 0 where no more rows will join, or -errno. */
static int gather(struct blocks *blocks, struct pmustat_diag *diag)
{
	struct scanner *scanner = &blocks->scanner;
	const struct line *line = &scanner->line;
	bool continues = false;
	int result;

	while ((result = scanner_next(scanner, diag)) > 0) {
		size_t count = blocks->rows.count + 1;

		if (line->kind == LINE_CONTINUATION && continues)
			take_continuation(blocks, line);
		else
			continues = line->kind == LINE_COUNT;
		if (!blocks->sure)
			drop_lookalikes(blocks, line);
		scanner->is_held = blocks->rows.count && ends_block(&blocks->block, line);
		if (scanner->is_held)
			return 0;
		result = take_line(blocks, line, diag);
		if (result)
			return lines_fail_at(scanner->lines, scanner->lines->number, result, diag);
		if (line->kind == LINE_COUNT && count >= FIRST_LOOK && !(count & (count - 1)) &&
		    may_hold_runs(&blocks->block))
			return 1;
	}
	return result;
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
		diag_set(diag, "say which with --decimal-mark '.' or --decimal-mark ','",
			 "%d%c%03d %s is ambiguous: it may be %.0f, or just over %d",
			 (int)row->value / 1000, doubt, (int)row->value % 1000, row->event,
			 row->value, (int)row->value / 1000);
		return lines_fail_at(blocks->scanner.lines, row->line_number, -EINVAL, diag);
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
	int result;

	blocks->known_rows = MAX(blocks->known_rows, blocks->rows.count);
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
	do {
		result = gather(blocks, diag);
		if (result < 0)
			return result;
		if (blocks->rows.count && may_hold_runs(&blocks->block))
			find_period(blocks);
	} while (result && !blocks->period);
	blocks->ready = blocks->rows.count - (result ? blocks->rows.count % blocks->period : 0);
	result = 0;
	for (size_t i = 0; !result && i < blocks->ready; i++)
		if (blocks->rows.items[i].doubt)
			result = resolve_doubt(blocks, &blocks->rows.items[i], diag);
	return result;
}

int blocks_next(struct blocks *blocks, struct pmustat_diag *diag)
{
	int error = blocks->given == blocks->ready ? fill(blocks, diag) : 0;
	size_t count = blocks->ready - blocks->given;
	blocks->block.row_count = 0;
	if (error || !count)
		return error;
	blocks->block.rows = blocks->rows.items + blocks->given;
	if (blocks->period)
		count = MIN(count, blocks->period);
	else if (may_hold_runs(&blocks->block))
		count = run_length(blocks->block.rows, count);
	blocks->block.row_count = count;
	blocks->given += count;
	return 0;
}
