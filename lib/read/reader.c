#include "read/reader.h"

#include <math.h>
#include <stdlib.h>

#include "read/perf_stat/reader.h"
#include "read/recording/recording.h"
#include "record/schema.h"

/* One of the two readers is in use. */
struct reader {
	struct lines lines;
	struct recording *recording;
	struct perf_reader *perf;
};

static int detect_format(struct reader *reader, const struct reader_options *options,
			 struct pmustat_diag *diag)
{
	struct lines *lines = &reader->lines;
	struct slice line;
	int result;

	if (lines_begin_with(lines, "{\"format\":\"" RECORDING_FORMAT))
		lines->limit = RECORDING_LINE_LIMIT;
	while ((result = lines_next(lines, &line, diag)) > 0 && !line.length)
		continue;
	if (result < 0)
		return result;
	if (result)
		lines_repeat(lines);
	if (result && is_recording_header(line.text)) {
		lines->limit = RECORDING_LINE_LIMIT;
		reader->recording = recording_new(lines, options);
	} else {
		reader->perf = perf_reader_new(lines, options);
	}
	return 0;
}

int reader_open(const char *path, const struct reader_options *options, struct reader **out,
		struct pmustat_diag *diag)
{
	CLEANUP(reader_cleanup) struct reader *reader = heap_alloc(1, sizeof(*reader));
	int error;

	error = lines_open(&reader->lines, path, diag);
	if (!error)
		error = detect_format(reader, options, diag);
	if (error)
		return error;
	*out = reader;
	reader = NULL;
	return 0;
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	recording_free(reader->recording);
	perf_reader_free(reader->perf);
	lines_close(&reader->lines);
	heap_free(reader);
}

void reader_cleanup(struct reader **reader)
{
	reader_close(*reader);
}

int reader_next_measurement(struct reader *reader, const struct measurement **measurement,
			    struct pmustat_diag *diag)
{
	return reader->recording ? recording_next_measurement(reader->recording, measurement, diag)
				 : perf_reader_next_measurement(reader->perf, measurement, diag);
}

int reader_next_frame(struct reader *reader, struct frame *frame, struct pmustat_diag *diag)
{
	return reader->recording ? recording_next_frame(reader->recording, frame, diag)
				 : perf_reader_next_frame(reader->perf, frame, diag);
}

bool reader_is_recording(const struct reader *reader)
{
	return reader->recording;
}

bool reader_was_cut_off(const struct reader *reader)
{
	return reader->recording && recording_was_cut_off(reader->recording);
}

double reader_progress(const struct reader *reader)
{
	const struct lines *lines = &reader->lines;

	return lines->size ? fmin(1, (double)lines->consumed / (double)lines->size) : NAN;
}
