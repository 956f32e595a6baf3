#include "read/reader.h"

#include "read/formats.h"
#include "record/schema.h"
#include <math.h>

struct reader {
	struct lines lines;
	const struct reader_ops *ops;
	void *state;
};

int reader_open(const char *path, const struct reader_options *options, struct reader **out,
		struct pmustat_diag *diag)
{
	CLEANUP(reader_cleanup) struct reader *reader = heap_new(struct reader);
	struct lines *lines = &reader->lines;
	struct slice line;
	int result = lines_open(lines, path, diag);

	if (result)
		return result;
	if (lines_begin_with(lines, "{\"format\":\"" RECORDING_FORMAT))
		lines->limit = RECORDING_LINE_LIMIT;
	while ((result = lines_next(lines, &line, diag)) > 0 && !line.length)
		continue;
	if (result < 0)
		return result;
	lines->repeat = result;
	reader->ops =
		result && is_recording_header(line.text) ? &recording_reader : &perf_stat_reader;
	reader->state = reader->ops->open(lines, options);
	*out = reader;
	reader = NULL;
	return 0;
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	if (reader->state)
		reader->ops->close(reader->state);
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
	struct frame unread;
	int result;

	while ((result = reader_next_frame(reader, &unread, diag)) > 0)
		continue;
	return result ? result : reader->ops->next_measurement(reader->state, measurement, diag);
}

int reader_next_frame(struct reader *reader, struct frame *frame, struct pmustat_diag *diag)
{
	return reader->ops->next_frame(reader->state, frame, diag);
}

bool reader_is_recording(const struct reader *reader)
{
	return reader->ops == &recording_reader;
}

bool reader_was_cut_off(const struct reader *reader)
{
	return reader_is_recording(reader) && recording_was_cut_off(reader->state);
}

double reader_progress(const struct reader *reader)
{
	const struct lines *lines = &reader->lines;

	return lines->size ? fmin(1, (double)lines->consumed / (double)lines->size) : NAN;
}
