#include "record/recorder.h"

#include <sys/utsname.h>
#include <time.h>

#include "record/profile_lines.h"
#include "record/schema.h"

struct recorder {
	struct output_file file;
	int error; /* once a write has failed, more lines would only bury the broken one */
	struct buffer text;
	struct timespec started;
	bool has_header, has_frames;
	size_t site_count; /* that the file has */
};

int recorder_open(struct output_options options, struct recorder **out, struct pmustat_diag *diag)
{
	struct recorder *recorder = *out = heap_new(struct recorder);
	int error;

	options.signature = "{\"format\":\"" RECORDING_FORMAT "\"";
	options.kind = "a recording";
	options.private = true; /* it holds the command line, which may hold a password */
	error = output_file_open(&recorder->file, &options, diag);
	if (error) {
		recorder_close(recorder);
		*out = NULL;
		return error;
	}
	clock_gettime(CLOCK_REALTIME, &recorder->started);
	return 0;
}

void recorder_close(struct recorder *recorder)
{
	if (!recorder)
		return;
	output_file_close(&recorder->file);
	buffer_release(&recorder->text);
	heap_free(recorder);
}

static void put_header(struct buffer *text, struct timespec started,
		       const struct measurement *measurement)
{
	const struct setup setup = { *measurement->selection, *measurement->plan,
				     measurement->literals };
	struct measurement dated = *measurement;
	struct utsname system;

	buffer_printf(text, "{\"format\":\"%s\",\"version\":%d,\"writer\":\"pmustat %s\"",
		      RECORDING_FORMAT, RECORDING_VERSION, PMUSTAT_VERSION);
	dated.started_s = (uint64_t)started.tv_sec;
	dated.started_ms = dated.started_s * 1000 + (uint64_t)started.tv_nsec / 1000000;
	dated.kernel = uname(&system) ? NULL : system.release;
	schema_write(text, measurement_fields, &dated);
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
	}
	buffer_puts(text, ",\"samples\":[");
	for (size_t i = 0; i < frame->length; i++) {
		const struct count *count = &frame->counts[i];
		const uint64_t record[] = { count->member,     count->site,	  count->raw,
					    count->enabled_ns, count->running_ns, count->flags };

		if (i)
			buffer_putc(text, ',');
		put_counts(text, record, ARRAY_SIZE(record) - !count->flags);
	}
	buffer_puts(text, "]}\n");
}

static int flush(struct recorder *recorder, struct pmustat_diag *diag)
{
	if (!recorder->error && recorder->text.length > RECORDING_LINE_LIMIT)
		recorder->error = -E2BIG;
	if (!recorder->error)
		recorder->error = buffer_flush(&recorder->text, recorder->file.fd);
	recorder->text.length = 0;
	if (recorder->error == -E2BIG)
		return diag_fail(diag, -E2BIG, "count fewer events, or on fewer CPUs or threads",
				 "a line of the recording %s would pass %d MiB",
				 recorder->file.name, RECORDING_LINE_LIMIT >> 20);
	if (!recorder->error)
		return recorder->error = output_file_publish(&recorder->file, diag);
	output_file_fail(&recorder->file, recorder->error, diag);
	if (!recorder->file.is_pending)
		diag_remedy(diag, "make room, or record elsewhere; 'pmustat report' still reads "
				  "the intervals that were written whole");
	return recorder->error;
}

int recorder_add(struct recorder *recorder, const struct measurement *measurement,
		 const struct frame *frame, struct pmustat_diag *diag)
{
	if (!recorder->has_header) {
		put_header(&recorder->text, recorder->started, measurement);
		recorder->site_count = measurement->sites.count;
		recorder->has_header = recorder->has_frames = true;
	}
	put_frame(recorder, measurement, frame);
	recorder->site_count = measurement->sites.count;
	return flush(recorder, diag);
}

int recorder_end_measurement(struct recorder *recorder, const struct measurement *measurement,
			     int exit_status, struct pmustat_diag *diag)
{
	if (!recorder->has_header)
		return 0;
	recorder->has_header = false;
	for (struct profile_cursor cursor = { 0 };
	     measurement->profile &&
	     profile_put_line(&recorder->text, measurement->profile, &cursor);)
		if (flush(recorder, diag))
			return recorder->error;
	buffer_puts(&recorder->text, "{\"type\":\"end\"");
	if (exit_status != NONE)
		buffer_printf(&recorder->text, ",\"exit_status\":%d", exit_status);
	buffer_puts(&recorder->text, "}\n");
	return flush(recorder, diag);
}

int recorder_finish(struct recorder *recorder, const struct measurement *measurement,
		    int exit_status, struct pmustat_diag *diag)
{
	int error = recorder_end_measurement(recorder, measurement, exit_status, diag);

	return error || !recorder->has_frames ? error : output_file_finish(&recorder->file, diag);
}
