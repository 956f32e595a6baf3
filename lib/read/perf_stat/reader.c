/* Reads what perf stat printed, as measurements and their frames. */
#include <inttypes.h>
#include <math.h>

#include "base/notes.h"
#include "read/formats.h"
#include "read/perf_stat/import.h"

/* perf scales a summary as a whole, and its intervals one by one, so the two can differ. */
static const double SUMMARY_TOLERANCE = 0.1;

enum {
	FRAGMENT_NOTE_LIMIT = 5
};

struct perf_reader {
	const struct reader_options *options;
	struct blocks blocks; /* its block has been read ahead, and not yet made into a frame */
	unsigned fragments;

	struct import import;
	uint64_t skipped;  /* the scanner's count at the last frame */
	bool lacks_a_line; /* a line that was left out may belong to the next frame */
	bool placed;	   /* the block ahead is part of this measurement */
	unsigned runs;	   /* of this measurement, so far */
	uint64_t last_time_ns;
	size_t last_row_count;
	bool run_ended;
	bool has_cut;	  /* the last frame's block has a "...", or a fragment after it has */
	bool follows_cut; /* intervals were left out before the block ahead */
};

static void *open_reader(struct lines *lines, const struct reader_options *options)
{
	struct perf_reader *reader = heap_new(struct perf_reader);

	reader->options = options;
	reader->blocks.arena = arena_new();
	reader->blocks.decimal_mark = options->decimal_mark;
	reader->blocks.scanner.lines = lines;
	catalog_open_builtin(&reader->blocks.scanner.known.catalog, NULL);
	return reader;
}

static void close_reader(void *state)
{
	struct perf_reader *reader = state;

	import_release(&reader->import);
	blocks_release(&reader->blocks);
	heap_free(reader);
}

static int refuse_empty(const struct scanner *scanner, struct pmustat_diag *diag)
{
	if (scanner->recording_line)
		return diag_fail(diag, -EINVAL, "remove what was put around it",
				 "%s, line %" PRIu64 ": a recording must start its file",
				 scanner->lines->name, scanner->recording_line);
	diag_set(diag,
		 "give a recording from 'pmustat stat --record', or what 'perf stat' printed, as "
		 "text, -x or -j; perf prints on standard error, so save "
		 "it with -o FILE or 2>FILE",
		 "%s %s", scanner->lines->name,
		 scanner->lines->number ? "holds no counts" : "is empty");
	if (scanner->skipped)
		diag_prefix(diag, "line %" PRIu64 " could not be read", scanner->first_skipped);
	return -ENODATA;
}

static int next_measurement(void *state, const struct measurement **measurement,
			    struct pmustat_diag *diag)
{
	struct perf_reader *reader = state;
	const struct scanner *scanner = &reader->blocks.scanner;
	struct import *import = &reader->import;
	const bool is_first = !import->block;
	int error = is_first ? blocks_next(&reader->blocks, diag) : 0;

	if (error)
		return error;
	if (!reader->blocks.block.row_count)
		return is_first ? refuse_empty(scanner, diag) : 0;
	import_release(import);
	error = import_build(import, &reader->blocks.block, scanner->known.catalog, reader->options,
			     diag);
	if (error) {
		diag_prefix(diag, "%s", scanner->lines->name);
		return error;
	}
	if (!import->measurement.title)
		import->measurement.title = scanner->lines->name;
	reader->placed = reader->run_ended = true;
	reader->runs = 0;
	*measurement = &import->measurement;
	return 1;
}

/* Totals that follow their intervals, where perf does not call them a summary. */
static bool repeats_intervals(const struct import *import, const struct printed_block *block)
{
	for (size_t i = 0; i < block->row_count; i++) {
		int listing = import->places.items[i].listing;
		double expected = import->listings.items[listing].run_sum, sum = 0;

		if (expected < 100)
			continue;
		for (size_t k = i; k < block->row_count; k++)
			if (import->places.items[k].listing == listing)
				sum += block->rows[k].value;
		return fabs(sum - expected) <= SUMMARY_TOLERANCE * expected;
	}
	return true;
}

enum fit {
	FIT_NONE,
	FIT_FRAME,
	FIT_SUMMARY,
	FIT_FRAGMENT
};

/* Anything else may be a before and an after, which must not become one mean. */
static bool is_another_run(const struct perf_reader *reader, const struct printed_block *block)
{
	const struct measurement *measurement = &reader->import.measurement;

	if (block->title && !text_equal(block->title, measurement->title))
		return false;
	return reader->options->joins_runs ||
	       (block->title && block->repeats == 1 && target_is_command(&measurement->target));
}

/* How the block ahead relates to this measurement. */
static enum fit fit(struct perf_reader *reader)
{
	struct import *import = &reader->import;
	const struct measurement *measurement = &import->measurement;
	const struct printed_block *block = import->block;
	bool timed = block->time_ns != TIME_UNKNOWN, whole;
	bool goes_on = measurement->has_intervals && !reader->run_ended && !block->starts_run;

	if (!block->row_count ||
	    block->breakdown != (measurement->breakdown == SCOPE_CGROUP ? SCOPE_TOTAL
									: measurement->breakdown) ||
	    !import_place(import))
		return FIT_NONE;
	whole = import->has_every_listing;
	if (goes_on && timed && !reader->blocks.scanner.is_held)
		whole &= block->row_count >= reader->last_row_count;
	if (goes_on && !timed)
		return block->summary || repeats_intervals(import, block) ? FIT_SUMMARY : FIT_NONE;
	/* perf leaves out the rows of idle threads. Any other short interval was cut. */
	if (goes_on && block->time_ns > reader->last_time_ns)
		return whole || measurement->breakdown == SCOPE_THREAD ? FIT_FRAME : FIT_FRAGMENT;
	reader->run_ended = true;
	return whole && timed == measurement->has_intervals &&
			       block->repeats == measurement->repeats &&
			       is_another_run(reader, block)
		       ? FIT_FRAME
		       : FIT_NONE;
}

static void note_skipped_lines(struct perf_reader *reader, struct frame *frame)
{
	const struct printed_block *ahead = &reader->blocks.block;
	struct scanner *scanner = &reader->blocks.scanner;
	uint64_t count = scanner->skipped;

	scanner->skipped = reader->skipped = 0;
	/* The intervals that have the lost event go on as another measurement. */
	reader->lacks_a_line = count && ahead->row_count && !ahead->starts_run &&
			       ahead->time_ns != TIME_UNKNOWN &&
			       ahead->time_ns > reader->last_time_ns;
	/* A total lacks whatever part of it that line held. */
	frame->unfinished |= count && (reader->import.measurement.has_intervals ||
				       reader->import.measurement.breakdown != SCOPE_TOTAL);
	if (count)
		notes_add(reader->import.arena, &frame->notes,
			  "line %" PRIu64 " of %s looks like a count, but not as perf prints one, "
			  "and was left out%s",
			  scanner->first_skipped, scanner->lines->name,
			  count > 1 ? ", as were others after it" : "");
}

/* Reads on to the next frame of this measurement, if there is one. */
static int find_next(struct perf_reader *reader, struct frame *frame, struct pmustat_diag *diag)
{
	const struct printed_block *ahead = &reader->blocks.block;
	bool has_gap = false;
	enum fit found;

	do {
		int error = blocks_next(&reader->blocks, diag);

		if (error)
			return error;
		found = fit(reader);
		reader->run_ended |= found == FIT_SUMMARY;
		if (found != FIT_FRAGMENT)
			continue;
		reader->last_time_ns = ahead->time_ns;
		reader->has_cut |= ahead->has_cut;
		if (!has_gap && reader->fragments++ < FRAGMENT_NOTE_LIMIT)
			notes_add(reader->import.arena, &frame->notes,
				  "the interval at line %" PRIu64
				  " lacks some events, and was left out",
				  ahead->rows[0].line_number);
		has_gap = true;
	} while (found == FIT_SUMMARY || found == FIT_FRAGMENT);
	reader->placed = found == FIT_FRAME;
	frame->unfinished |= reader->placed && has_gap;
	if (!reader->placed)
		note_skipped_lines(reader, frame);
	return 0;
}

/* The length of a block's time by perf's own "CPUs utilized", roughly; or NaN. */
static double implied_length_ns(const struct printed_block *block)
{
	for (const struct printed_row *row = block->rows; row < block->rows + block->row_count;
	     row++)
		if (row->figure.relation && row->figure.relation->divisor == BY_ELAPSED)
			return row->figure.value > 2 * row->figure.step
				       ? row_clock_ns(row) / row->figure.value
				       : NAN;
	return NAN;
}

/*
 * A paste may begin at any interval, and then its first did not begin at 0. perf's figure or the
 * next two intervals show how long it was; the last of a run can be shorter.
 */
static void time_first_interval(const struct perf_reader *reader, double implied_ns,
				struct frame *frame)
{
	const struct scanner *scanner = &reader->blocks.scanner;
	const uint64_t second_end_ns = reader->blocks.block.time_ns;
	double first = (double)frame->end_ns, second = 0, third = 0;

	if (reader->placed && !reader->run_ended)
		second = (double)(second_end_ns - frame->end_ns);
	if (second && scanner->is_held && scanner->line.kind == LINE_COUNT &&
	    scanner->line.time_ns != TIME_UNKNOWN)
		third = (double)scanner->line.time_ns - (double)second_end_ns;
	/* Across a "...", the second's length holds only where a whole third bears it out. */
	if (reader->has_cut && reader->blocks.block.has_cut)
		third = 0;
	if (reader->has_cut && second > 1.5 * third) {
		second = third;
		third = 0;
	}
	if (first < 1.5 * second || first < 1.5 * implied_ns)
		return;
	if (third <= 0 || third > 1.1 * second) {
		frame->elapsed_ns = TIME_UNKNOWN;
		notes_add(reader->import.arena, &frame->notes,
			  "nothing shows when the first interval began, so it has no rates per "
			  "second; paste three intervals or more");
		return;
	}
	frame->elapsed_ns = (uint64_t)second;
	notes_add(reader->import.arena, &frame->notes,
		  "the intervals begin in mid-run, so the first is taken to be as long as the "
		  "second");
}

/* perf leaves out the rows of idle threads, so only a line that could not be read shows a gap. */
static bool may_lack_a_line(struct perf_reader *reader)
{
	const bool lacked = reader->lacks_a_line;

	reader->lacks_a_line = reader->import.measurement.breakdown == SCOPE_THREAD &&
			       reader->blocks.scanner.skipped > reader->skipped;
	reader->skipped = reader->blocks.scanner.skipped;
	return lacked || reader->lacks_a_line;
}

/* A "..." may stand for rows of a breakdown, or for intervals where the next one comes late. */
static void take_cut(struct perf_reader *reader, bool opens_with_cut, struct frame *frame)
{
	const bool is_late = reader->placed && !reader->run_ended &&
			     frame->end_ns != TIME_UNKNOWN &&
			     (frame->elapsed_ns == TIME_UNKNOWN ||
			      reader->blocks.block.time_ns - frame->end_ns >
				      frame->elapsed_ns + frame->elapsed_ns / 2);
	const bool may_lack_rows = (reader->has_cut || opens_with_cut) &&
				   reader->import.measurement.breakdown != SCOPE_TOTAL;

	reader->follows_cut = reader->has_cut && is_late;
	if (!reader->follows_cut && !may_lack_rows)
		return;
	frame->unfinished = true;
	notes_add(
		reader->import.arena, &frame->notes,
		"the paste leaves out lines where it has '...', so the totals cover only the rest");
}

static void begin_run(struct perf_reader *reader)
{
	reader->runs++;
	reader->run_ended = false;
	reader->last_time_ns = 0;
	reader->import.intervals = 0;
	vector_for_each(listing, &reader->import.listings)
		listing->run_sum = 0;
}

static int next_frame(void *state, struct frame *frame, struct pmustat_diag *diag)
{
	struct perf_reader *reader = state;
	const struct printed_block *block = &reader->blocks.block;
	const bool opens_with_cut = block->opens_with_cut;
	bool start_in_doubt;
	double implied_ns;
	int error;

	if (!reader->placed)
		return 0;
	reader->placed = false;
	start_in_doubt = reader->run_ended && block->time_ns != TIME_UNKNOWN &&
			 (!block->starts_run || opens_with_cut);
	if (reader->run_ended)
		begin_run(reader);
	/* What held on every CPU was worked out from the first block alone. */
	if (reader->runs > 1 || reader->import.intervals)
		reader->import.measurement.printed.cause =
			reader->import.measurement.printed.finding = NULL;
	*frame = (struct frame){ .run = reader->runs - 1,
				 .end_ns = block->time_ns,
				 .elapsed_ns = block->elapsed_ns,
				 .user_ns = block->user_ns,
				 .system_ns = block->system_ns,
				 .unfinished = may_lack_a_line(reader) };
	if (block->time_ns != TIME_UNKNOWN && !reader->follows_cut)
		frame->elapsed_ns = block->time_ns - reader->last_time_ns;
	reader->last_time_ns = block->time_ns;
	reader->last_row_count = block->row_count;
	reader->has_cut = block->has_cut;
	import_counts(&reader->import, frame);
	for (size_t i = 0;
	     frame->unfinished && block->breakdown == SCOPE_THREAD && i < frame->length; i++)
		reader->import.counts[i].flags |= COUNT_INCOMPLETE;
	reader->import.intervals += block->time_ns != TIME_UNKNOWN;
	implied_ns = start_in_doubt ? implied_length_ns(block) : NAN;
	start_in_doubt &= frame->elapsed_ns == frame->end_ns; /* else duration_time has given it */
	error = find_next(reader, frame, diag);
	if (error)
		return error;
	if (start_in_doubt)
		time_first_interval(reader, implied_ns, frame);
	take_cut(reader, opens_with_cut, frame);
	if (frame->end_ns == TIME_UNKNOWN)
		frame->end_ns = frame->elapsed_ns;
	return 1;
}

const struct reader_ops perf_stat_reader = { .open = open_reader,
					     .close = close_reader,
					     .next_measurement = next_measurement,
					     .next_frame = next_frame };
