#include "read/perf_stat/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/notes.h"
#include "base/text.h"
#include "read/perf_stat/import.h"
#include "read/title.h"

/* perf scales a summary as a whole, and its intervals one by one, so the two can differ. */
static const double SUMMARY_TOLERANCE = 0.1;

enum {
	FRAGMENT_NOTE_LIMIT = 5
};

struct perf_reader {
	const struct reader_options *options;
	struct catalog *catalog;
	struct blocks blocks;
	const struct printed_block *ahead; /* read, and not yet made into a frame */
	bool has_read;
	unsigned fragments;

	struct import import;
	bool has_frames;
	bool placed; /* the block ahead is part of this measurement */
	unsigned run;
	uint64_t last_time_ns;
	size_t last_row_count;
	bool run_ended;
};

struct perf_reader *perf_reader_new(struct lines *lines, const struct reader_options *options)
{
	struct perf_reader *reader = heap_alloc(1, sizeof(*reader));

	reader->options = options;
	reader->blocks.arena = arena_new();
	reader->blocks.decimal_mark = options->decimal_mark;
	reader->blocks.scanner.lines = lines;
	catalog_open_builtin(&reader->catalog, NULL);
	reader->blocks.scanner.catalog = reader->catalog;
	return reader;
}

static void release(struct import *import)
{
	platform_close(import->platform);
	arena_free(import->arena);
	*import = (struct import){ 0 };
}

void perf_reader_free(struct perf_reader *reader)
{
	if (!reader)
		return;
	release(&reader->import);
	blocks_release(&reader->blocks);
	arena_free(reader->blocks.arena);
	catalog_close(reader->catalog);
	heap_free(reader);
}

static int read_ahead(struct perf_reader *reader, struct pmustat_diag *diag)
{
	int result = blocks_next(&reader->blocks, &reader->ahead, diag);

	if (result <= 0)
		reader->ahead = NULL;
	return result < 0 ? result : 0;
}

static int refuse_empty(const struct scanner *scanner, struct pmustat_diag *diag)
{
	if (scanner->recording_line)
		return diag_fail(diag, -EINVAL, "remove what was put around it",
				 "%s, line %" PRIu64 ": a recording must start its file",
				 scanner->lines->name, scanner->recording_line);
	diag_set(diag,
		 "give a recording from 'pmustat stat --record', or what 'perf stat' printed, as "
		 "text, -x or -j and without --metric-only; perf prints on standard error, so save "
		 "it with -o FILE or 2>FILE",
		 "%s %s", scanner->lines->name,
		 scanner->lines->number ? "holds no counts" : "is empty");
	if (scanner->skipped)
		diag_prefix(diag, "line %" PRIu64 " could not be read", scanner->first_skipped);
	return -ENODATA;
}

static int begin_measurement(struct perf_reader *reader, struct pmustat_diag *diag)
{
	struct import *import = &reader->import;
	const struct printed_block *block = reader->ahead;
	struct measurement *measurement = &import->measurement;
	const char *target = block->title ? block->title : reader->blocks.scanner.lines->name;
	int error;

	release(import);
	import->arena = arena_new();
	*measurement = (struct measurement){
		.target = target_from_title(import->arena, block->title),
		.title = arena_strdup(import->arena, target),
		.rank = NONE,
		.rank_count = NONE,
		.has_intervals = block->time_ns != TIME_UNKNOWN,
		.repeats = block->repeats,
		.holds_means = true,
		.elapsed_spread_pct = block->elapsed_spread,
	};
	measurement->core_wide =
		measurement->target.all_cpus || label_has_cpu_count(block->breakdown);
	import->catalog = reader->catalog;
	import->has_elapsed = measurement->has_intervals || block->elapsed_ns != TIME_UNKNOWN;
	error = import_list(import, block, diag);
	if (!error)
		error = import_make_events(import, diag);
	if (!error) {
		import_infer_target(import, block, reader->options->machine_wide);
		import_check_means(import, block);
		import_check_ending(import, block);
	}
	if (!error)
		error = import_make_metrics(import, reader->options, diag);
	if (error)
		return error;
	import_make_plan(import);
	import_place(import, block);
	measurement->selection = selection_measured(import->arena, &import->selection);
	measurement->plan = plan_measured(import->arena, &import->plan);
	return 0;
}

int perf_reader_next_measurement(struct perf_reader *reader, const struct measurement **measurement,
				 struct pmustat_diag *diag)
{
	struct frame unread;
	int result;

	while ((result = perf_reader_next_frame(reader, &unread, diag)) > 0)
		continue;
	if (!result && !reader->has_read) {
		reader->has_read = true;
		result = read_ahead(reader, diag);
		if (!result && !reader->ahead)
			result = refuse_empty(&reader->blocks.scanner, diag);
	}
	if (result || !reader->ahead)
		return result;
	result = begin_measurement(reader, diag);
	if (result) {
		diag_prefix(diag, "%s", reader->blocks.scanner.lines->name);
		return result;
	}
	reader->placed = reader->run_ended = true;
	reader->has_frames = false;
	*measurement = &reader->import.measurement;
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

/* How the block ahead relates to this measurement. Gives an enum fit, or -errno. */
static int fit(struct perf_reader *reader)
{
	struct import *import = &reader->import;
	const struct measurement *measurement = &import->measurement;
	const struct printed_block *block = reader->ahead;
	bool timed = block->time_ns != TIME_UNKNOWN, whole;
	bool goes_on = measurement->has_intervals && !reader->run_ended && !block->starts_run;

	if (block->breakdown !=
	    (measurement->breakdown == SCOPE_CGROUP ? SCOPE_TOTAL : measurement->breakdown))
		return FIT_NONE;
	if (!import_place(import, block))
		return FIT_NONE;
	whole = import->listings_placed == import->listings.count;
	if (goes_on && timed && reader->blocks.scanner.held_kind == LINE_OTHER)
		whole &= block->row_count >= reader->last_row_count;
	if (goes_on && !timed)
		return block->summary || repeats_intervals(import, block) ? FIT_SUMMARY : FIT_NONE;
	/* perf leaves out the rows of idle threads. Any other short interval was cut. */
	if (goes_on && block->time_ns > reader->last_time_ns)
		return whole || measurement->breakdown == SCOPE_THREAD ? FIT_FRAME : FIT_FRAGMENT;
	reader->run_ended = true;
	return whole && timed == measurement->has_intervals &&
			       block->repeats == measurement->repeats &&
			       (!block->title || text_equal(block->title, measurement->title))
		       ? FIT_FRAME
		       : FIT_NONE;
}

static void note_skipped_lines(struct perf_reader *reader, struct frame *frame)
{
	struct scanner *scanner = &reader->blocks.scanner;
	uint64_t count = scanner->skipped;

	scanner->skipped = 0;
	if (count)
		notes_add(
			reader->import.arena, &frame->notes,
			"line %" PRIu64
			" of %s looks like a count, but not as perf prints one, and was left out%s",
			scanner->first_skipped, scanner->lines->name,
			count > 1 ? ", as were others after it" : "");
}

/* Reads on to the next frame of this measurement, if there is one. */
static int find_next(struct perf_reader *reader, struct frame *frame, struct pmustat_diag *diag)
{
	bool noted = false;

	for (;;) {
		int result = read_ahead(reader, diag);

		if (!result && reader->ahead)
			result = fit(reader);
		if (result < 0)
			return result;
		reader->placed = result == FIT_FRAME;
		if (result == FIT_NONE) {
			note_skipped_lines(reader, frame);
			return 0;
		}
		if (result == FIT_FRAME)
			return 0;
		if (result == FIT_SUMMARY) {
			reader->run_ended = true;
			continue;
		}
		reader->last_time_ns = reader->ahead->time_ns;
		if (!noted && reader->fragments++ < FRAGMENT_NOTE_LIMIT)
			notes_add(reader->import.arena, &frame->notes,
				  "the interval at line %" PRIu64
				  " lacks some events, and was left out",
				  reader->ahead->rows[0].line_number);
		noted = true;
	}
}

/*
 * A paste may begin at any interval, and then its first did not begin at 0. The next two show how
 * long an interval is; the last of a run can be shorter.
 */
static void time_first_interval(const struct perf_reader *reader, struct frame *frame)
{
	const struct scanner *scanner = &reader->blocks.scanner;
	double first = (double)frame->end_ns, second = 0, third = 0;

	if (reader->placed && !reader->run_ended)
		second = (double)(reader->ahead->time_ns - frame->end_ns);
	if (second && scanner->held_kind == LINE_COUNT && scanner->held.time_ns != TIME_UNKNOWN)
		third = (double)scanner->held.time_ns - (double)reader->ahead->time_ns;
	if (first < 1.5 * second)
		return;
	if (third <= 0 || third > 1.1 * second) {
		notes_add(reader->import.arena, &frame->notes,
			  "the first interval is taken to begin at 0; if earlier ones were left "
			  "out, rates per second are too low");
		return;
	}
	frame->elapsed_ns = (uint64_t)second;
	notes_add(reader->import.arena, &frame->notes,
		  "the intervals begin in mid-run, so the first is taken to be as long as "
		  "the second");
}

static void begin_run(struct perf_reader *reader)
{
	reader->run = reader->has_frames ? reader->run + 1 : 0;
	reader->has_frames = true;
	reader->run_ended = false;
	reader->last_time_ns = 0;
	vector_for_each(listing, &reader->import.listings)
		listing->run_sum = 0;
}

int perf_reader_next_frame(struct perf_reader *reader, struct frame *frame,
			   struct pmustat_diag *diag)
{
	const struct printed_block *block = reader->ahead;
	bool start_in_doubt;
	int error;

	if (!reader->placed)
		return 0;
	reader->placed = false;
	start_in_doubt = reader->run_ended && block->time_ns != TIME_UNKNOWN && !block->starts_run;
	if (reader->run_ended)
		begin_run(reader);
	*frame = (struct frame){ .run = reader->run,
				 .end_ns = block->time_ns,
				 .elapsed_ns = block->elapsed_ns,
				 .user_ns = block->user_ns,
				 .system_ns = block->system_ns };
	if (block->time_ns != TIME_UNKNOWN)
		frame->elapsed_ns = block->time_ns - reader->last_time_ns;
	reader->last_time_ns = block->time_ns;
	reader->last_row_count = block->row_count;
	import_counts(&reader->import, block, frame);
	start_in_doubt &= frame->elapsed_ns == frame->end_ns; /* else duration_time has given it */
	error = find_next(reader, frame, diag);
	if (error)
		return error;
	if (start_in_doubt)
		time_first_interval(reader, frame);
	if (frame->end_ns == TIME_UNKNOWN)
		frame->end_ns = frame->elapsed_ns;
	return 1;
}
