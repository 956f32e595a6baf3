#include "record/source.h"

#include <math.h>
#include <stdlib.h>

#include "record/perf/reader.h"
#include "record/recording.h"
#include "record/schema.h"

/* One of the two readers is in use. */
struct source {
	struct lines lines;
	struct recording *recording;
	struct perf_reader *perf;
};

static int choose_reader(struct source *source, const struct source_options *options,
			 struct pmustat_diag *diag)
{
	struct lines *lines = &source->lines;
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
		source->recording = recording_new(lines, options);
	} else {
		source->perf = perf_reader_new(lines, options);
	}
	return source->recording || source->perf ? 0 : diag_no_memory(diag);
}

int source_open(const char *path, const struct source_options *options, struct source **out,
		struct pmustat_diag *diag)
{
	CLEANUP(source_cleanup) struct source *source = calloc(1, sizeof(*source));
	int error;

	if (!source)
		return diag_no_memory(diag);
	error = lines_open(&source->lines, path, diag);
	if (!error)
		error = choose_reader(source, options, diag);
	if (error)
		return error;
	*out = source;
	source = NULL;
	return 0;
}

void source_close(struct source *source)
{
	if (!source)
		return;
	recording_free(source->recording);
	perf_reader_free(source->perf);
	lines_close(&source->lines);
	free(source);
}

void source_cleanup(struct source **source)
{
	source_close(*source);
}

int source_next_layout(struct source *source, const struct layout **layout,
		       struct pmustat_diag *diag)
{
	return source->recording ? recording_next_layout(source->recording, layout, diag)
				 : perf_reader_next_layout(source->perf, layout, diag);
}

int source_next_frame(struct source *source, struct frame *frame, struct pmustat_diag *diag)
{
	return source->recording ? recording_next_frame(source->recording, frame, diag)
				 : perf_reader_next_frame(source->perf, frame, diag);
}

bool source_is_recording(const struct source *source)
{
	return source->recording;
}

bool source_was_cut_off(const struct source *source)
{
	return source->recording && recording_was_cut_off(source->recording);
}

double source_progress(const struct source *source)
{
	const struct lines *lines = &source->lines;

	return lines->size ? fmin(1, (double)lines->consumed / (double)lines->size) : NAN;
}
