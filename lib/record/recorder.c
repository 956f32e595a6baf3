#include "record/recorder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/escape.h"
#include "record/schema.h"

struct recorder {
	char *path;
	int fd;
	int error; /* once a write has failed, more lines would only bury the broken one */
	struct buffer text;
	time_t started;
	bool has_header;
	size_t site_count; /* that the file has */
};

int recorder_open(const char *path, struct recorder **out, struct pmustat_diag *diag)
{
	struct recorder *recorder = heap_alloc(1, sizeof(*recorder));

	recorder->path = heap_strdup(path);
	recorder->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (recorder->fd < 0) {
		int error = errno;

		recorder_close(recorder);
		return diag_fail(diag, -error, "give --record a path that you can write",
				 "cannot create the recording %s: %s", path, strerror(error));
	}
	recorder->started = time(NULL);
	*out = recorder;
	return 0;
}

void recorder_close(struct recorder *recorder)
{
	if (!recorder)
		return;
	if (recorder->fd >= 0)
		close(recorder->fd);
	buffer_release(&recorder->text);
	heap_free(recorder->path);
	heap_free(recorder);
}

static void put_header(struct buffer *text, time_t started, const struct measurement *measurement)
{
	const struct setup setup = { *measurement->selection, *measurement->plan,
				     measurement->literals };
	struct utsname system;

	buffer_printf(text, "{\"format\":\"%s\",\"version\":%d,\"writer\":\"pmustat %s\"",
		      RECORDING_FORMAT, RECORDING_VERSION, PMUSTAT_VERSION);
	/* No report needs these two, but a later erratum or reader may, and cannot add them then.
	 */
	buffer_printf(text, ",\"started\":%lld", (long long)started);
	if (!uname(&system)) {
		buffer_puts(text, ",\"kernel\":");
		escape_json(text, system.release);
	}
	schema_write(text, measurement_fields, measurement);
	buffer_puts(text, RECORDING_SETUP_KEY "{");
	schema_write(text, setup_fields, &setup);
	buffer_puts(text, "}}\n");
}

static void put_sites(struct buffer *text, const struct measurement *measurement, size_t first)
{
	for (size_t i = first; i < measurement->sites.count; i++) {
		buffer_puts(text, i == first ? ",\"new_sites\":[{" : ",{");
		schema_write(text, site_fields, &measurement->sites.items[i]);
		buffer_puts(text, i + 1 == measurement->sites.count ? "}]" : "}");
	}
}

static void put_counts(struct buffer *text, const uint64_t *counts, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		buffer_putc(text, i ? ',' : '[');
		schema_write_count(text, counts[i]);
	}
}

static void put_count_record(struct buffer *text, const struct count *count)
{
	const uint64_t counts[] = { count->member,     count->site,	  count->raw,
				    count->enabled_ns, count->running_ns, count->flags };

	put_counts(text, counts, ARRAY_SIZE(counts) - !count->flags);
	buffer_putc(text, ']');
}

static void put_frame(struct recorder *recorder, const struct measurement *measurement,
		      const struct frame *frame)
{
	size_t core_types = measurement->selection->core_types.count;
	struct buffer *text = &recorder->text;

	buffer_puts(text, "{\"type\":\"frame\"");
	schema_write(text, frame_fields, frame);
	put_sites(text, measurement, recorder->site_count);
	if (frame->core_type_ns && core_types) {
		buffer_puts(text, ",\"core_type_ns\":");
		put_counts(text, frame->core_type_ns, core_types);
		buffer_putc(text, ']');
	}
	buffer_puts(text, ",\"samples\":[");
	for (size_t i = 0; i < frame->length; i++) {
		if (i)
			buffer_putc(text, ',');
		put_count_record(text, &frame->counts[i]);
	}
	buffer_puts(text, "]}\n");
}

static int flush(struct recorder *recorder, struct pmustat_diag *diag)
{
	if (!recorder->error && recorder->text.length > RECORDING_LINE_LIMIT)
		recorder->error = -E2BIG;
	if (!recorder->error)
		recorder->error = buffer_flush(&recorder->text, recorder->fd);
	recorder->text.length = 0;
	if (recorder->error == -E2BIG)
		return diag_fail(diag, -E2BIG, "count fewer events, or on fewer CPUs or threads",
				 "a line of the recording %s would pass %d MiB", recorder->path,
				 RECORDING_LINE_LIMIT >> 20);
	if (recorder->error)
		return diag_fail(
			diag, recorder->error,
			"free some space or record elsewhere; 'pmustat report' still reads "
			"the intervals that were written whole",
			"cannot write the recording %s: %s", recorder->path,
			strerror(-recorder->error));
	return 0;
}

int recorder_add(struct recorder *recorder, const struct measurement *measurement,
		 const struct frame *frame, struct pmustat_diag *diag)
{
	if (!recorder->has_header) {
		put_header(&recorder->text, recorder->started, measurement);
		recorder->site_count = measurement->sites.count;
		recorder->has_header = true;
	}
	put_frame(recorder, measurement, frame);
	recorder->site_count = measurement->sites.count;
	return flush(recorder, diag);
}

int recorder_finish(struct recorder *recorder, int exit_status, struct pmustat_diag *diag)
{
	if (!recorder->has_header)
		return 0;
	buffer_puts(&recorder->text, "{\"type\":\"end\"");
	if (exit_status != NONE)
		buffer_printf(&recorder->text, ",\"exit_status\":%d", exit_status);
	buffer_puts(&recorder->text, "}\n");
	if (!flush(recorder, diag)) {
		/* A network file system may report a full disk only now. */
		if (close(recorder->fd) && errno != EINTR)
			recorder->error = -errno;
		recorder->fd = -1;
	}
	return flush(recorder, diag);
}
