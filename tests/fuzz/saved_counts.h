/* What the fuzzers of both readers share: any file is reported or refused, in any format. */
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hotspots/hotspots.h"
#include "read/reader.h"
#include "report/presenter.h"
#include "symbols/naming.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline int present_profile(struct reader *source, const struct measurement *measurement,
				  enum format format, int output, struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(sink_release) struct sink sink = sink_open(output, "nowhere");
	const struct hotspot_options options = { .by = format % 2 ? SCOPE_LINE : SCOPE_FUNCTION };
	struct profile_totals totals = { 0 };
	struct frame frame;
	int result;

	while ((result = reader_next_frame(source, &frame, diag)) > 0)
		totals_add(arena, &totals, measurement, &frame);
	if (result || !measurement->profile || !totals.runs || reader_was_cut_off(source))
		return result;
	profile_name(measurement->profile, &(struct naming_options){ 0 });
	return hotspots_write(measurement, &totals, &options, format, &sink, diag);
}

static inline int present_all(struct reader *source, struct presenter *presenter,
			      enum format profile_format, int output, struct pmustat_diag *diag)
{
	const struct measurement *measurement;
	struct frame frame;
	int result = 0;

	while (!result && (result = reader_next_measurement(source, &measurement, diag)) > 0) {
		if (measurement->is_profile) {
			result = present_profile(source, measurement, profile_format, output, diag);
			continue;
		}
		presenter_begin(presenter, measurement);
		result = 0;
		while (!result && (result = reader_next_frame(source, &frame, diag)) > 0)
			if (presenter_frame(presenter, &frame, diag))
				abort(); /* a reader let through a count that fits no layout */
			else
				result = 0;
		if (!result)
			result = presenter_end(presenter, diag);
	}
	return result ? result : presenter_finish(presenter, diag);
}

static inline void report_bytes(const uint8_t *data, size_t size,
				const struct reader_options *options)
{
	static const enum format formats[] = { FORMAT_TEXT,	FORMAT_JSON,	 FORMAT_JSONL,
					       FORMAT_CSV,	FORMAT_MARKDOWN, FORMAT_HTML,
					       FORMAT_PERF_CSV, FORMAT_PERF_JSON };
	/* The size picks the writer and its options, so that the fuzzer reaches them all. */
	const size_t options_index = size / ARRAY_SIZE(formats);
	const struct presentation presentation = { .format = formats[size % ARRAY_SIZE(formats)],
						   .separator = ",",
						   .topdown = options_index % 2,
						   .explain = options_index % 3 == 0,
						   .metric_only = options_index % 5 == 0,
						   .table = options_index % 7 == 0,
						   .summary = true };
	int input = memfd_create("counts", 0), output = open("/dev/null", O_WRONLY);
	struct pmustat_diag diag = { "" };
	struct presenter *presenter = presenter_new(&presentation, output, "nowhere", true);
	struct reader *source = NULL;
	char path[32];

	if (write(input, data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", input);
	if ((reader_open(path, options, &source, &diag) ||
	     present_all(source, presenter, (enum format)(size % (FORMAT_PPROF + 1)), output,
			 &diag)) &&
	    !diag.cause[0])
		abort();
	presenter_free(presenter);
	reader_close(source);
	close(input);
	close(output);
}
