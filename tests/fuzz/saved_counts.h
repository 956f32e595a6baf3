/* What the fuzzers of both readers share: any file is reported or refused, in any format. */
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "output/presenter.h"
#include "read/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline int present_all(struct reader *source, struct presenter *presenter,
			      struct pmustat_diag *diag)
{
	const struct measurement *measurement;
	struct frame frame;
	int result = 0;

	while (!result && (result = reader_next_measurement(source, &measurement, diag)) > 0) {
		result = presenter_begin(presenter, measurement, diag);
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
	static const enum format formats[] = { FORMAT_TEXT, FORMAT_JSONL, FORMAT_TEXT,
					       FORMAT_MARKDOWN };
	const struct presentation presentation = { formats[size % ARRAY_SIZE(formats)], ",",
						   .topdown = size % 8 == 0,
						   .explain = size % 3 == 0 };
	int input = memfd_create("counts", 0), output = open("/dev/null", O_WRONLY);
	struct pmustat_diag diag = { "" };
	struct presenter *presenter = NULL;
	struct reader *source = NULL;
	char path[32];

	if (write(input, data, size) != (ssize_t)size ||
	    presenter_new(&presentation, output, "nowhere", &presenter, &diag))
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", input);
	if ((reader_open(path, options, &source, &diag) || present_all(source, presenter, &diag)) &&
	    !diag.cause[0])
		abort();
	presenter_free(presenter);
	reader_close(source);
	close(input);
	close(output);
}
