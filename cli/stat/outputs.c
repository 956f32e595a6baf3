#include "stat/outputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stat/job.h"
#include "terminal.h"

static int open_report(struct arena *arena, struct outputs *outputs, struct pmustat_diag *diag)
{
	const struct stat_options *options = outputs->options;

	if (options->output) {
		outputs->destination = options->output;
		outputs->started = time(NULL);
		outputs->fd = open(options->output,
				   O_WRONLY | O_CREAT | O_CLOEXEC |
					   (options->append ? O_APPEND : O_TRUNC),
				   0666);
		if (outputs->fd < 0)
			return diag_fail(diag, -EIO, "check the folder and its permissions",
					 "cannot create '%.1024s': %s", options->output,
					 strerror(errno));
	} else if (options->log_fd != NONE) {
		outputs->fd = options->log_fd;
		outputs->destination = arena_printf(arena, "descriptor %d", outputs->fd);
		if (options->append)
			fcntl(outputs->fd, F_SETFL, fcntl(outputs->fd, F_GETFL) | O_APPEND);
		if (outputs->fd > STDERR_FILENO)
			fcntl(outputs->fd, F_SETFD, FD_CLOEXEC);
	}
	return presenter_new(&options->presentation, outputs->fd, outputs->destination,
			     &outputs->presenter, diag);
}

static bool is_report(const struct outputs *outputs, const char *path)
{
	struct stat named, report;

	return outputs->presenter && stat(path, &named) == 0 && S_ISREG(named.st_mode) &&
	       fstat(outputs->fd, &report) == 0 && named.st_dev == report.st_dev &&
	       named.st_ino == report.st_ino;
}

int outputs_open(struct arena *arena, const struct stat_options *options,
		 const struct measurement *measurement, struct outputs *outputs,
		 struct pmustat_diag *diag)
{
	const char *path = NULL;
	int error = 0;

	*outputs = (struct outputs){ options, measurement, .fd = STDERR_FILENO,
				     .destination = "standard error" };
	if (options->record)
		error = job_expand_path(arena, measurement, options->record, &path, diag);
	if (!error && !options->quiet)
		error = open_report(arena, outputs, diag);
	if (error || !path)
		return error;
	if (is_report(outputs, path))
		return diag_fail(diag, -EINVAL, "give --record a file of its own",
				 "the report and the recording would both go to '%.1024s'", path);
	return recorder_open(path, &outputs->recorder, diag);
}

static void give_up_report(struct outputs *outputs, const struct pmustat_diag *diag)
{
	print_failure(diag);
	presenter_cleanup(&outputs->presenter);
	outputs->presenter = NULL;
	outputs->failed = true;
}

static void give_up_recording(struct outputs *outputs, const struct pmustat_diag *diag)
{
	print_failure(diag);
	recorder_close(outputs->recorder);
	outputs->recorder = NULL;
	outputs->failed = true;
}

static int refuse_write(const struct outputs *outputs, int error, struct pmustat_diag *diag)
{
	return diag_fail(diag, error, NULL, "cannot write to %.1024s: %s", outputs->destination,
			 strerror(-error));
}

/* Scripts that read perf's files skip these two lines. */
static int write_start_time(const struct outputs *outputs, struct pmustat_diag *diag)
{
	enum format format = outputs->options->presentation.format;
	CLEANUP(buffer_release) struct buffer line = { 0 };
	char date[32];
	int error;

	if (!outputs->options->output || (format != FORMAT_TEXT && format != FORMAT_PERF_CSV) ||
	    !ctime_r(&outputs->started, date))
		return 0;
	buffer_printf(&line, "# started on %s\n", date);
	error = buffer_flush(&line, outputs->fd);
	return error ? refuse_write(outputs, error, diag) : 0;
}

bool outputs_report_each_run(const struct outputs *outputs)
{
	enum format format = outputs->options->presentation.format;

	return outputs->options->repeats == 0 &&
	       (format == FORMAT_TEXT || format == FORMAT_JSONL || format == FORMAT_PERF_CSV ||
		format == FORMAT_PERF_JSON);
}

static int present(struct outputs *outputs, struct frame frame, struct pmustat_diag *diag)
{
	int error = outputs->has_report ? 0 : write_start_time(outputs, diag);

	if (!error && !outputs->in_measurement)
		error = presenter_begin(outputs->presenter, outputs->measurement, diag);
	outputs->has_report = outputs->in_measurement = true;
	if (outputs_report_each_run(outputs))
		frame.run = 0;
	return error ? error : presenter_frame(outputs->presenter, &frame, diag);
}

bool outputs_are_lost(const struct outputs *outputs)
{
	return outputs->failed && !outputs->presenter && !outputs->recorder;
}

bool outputs_add(struct outputs *outputs, const struct frame *frame)
{
	struct pmustat_diag diag;

	if (outputs->recorder &&
	    recorder_add(outputs->recorder, outputs->measurement, frame, &diag))
		give_up_recording(outputs, &diag);
	outputs->has_recording = true;
	if (outputs->presenter && present(outputs, *frame, &diag))
		give_up_report(outputs, &diag);
	return !outputs_are_lost(outputs);
}

static void end_measurement(struct outputs *outputs)
{
	struct pmustat_diag diag;

	if (outputs->presenter && outputs->in_measurement &&
	    presenter_end(outputs->presenter, &diag))
		give_up_report(outputs, &diag);
	outputs->in_measurement = false;
}

void outputs_end_run(struct outputs *outputs)
{
	if (outputs_report_each_run(outputs))
		end_measurement(outputs);
}

bool outputs_close(struct outputs *outputs, int exit_status)
{
	struct pmustat_diag diag;

	if (outputs->recorder && outputs->has_recording &&
	    recorder_finish(outputs->recorder, exit_status, &diag))
		give_up_recording(outputs, &diag);
	recorder_close(outputs->recorder);

	end_measurement(outputs);
	if (outputs->presenter && outputs->has_report &&
	    presenter_finish(outputs->presenter, &diag))
		give_up_report(outputs, &diag);
	/* A network file system may tell of a full disk only now. */
	if (outputs->presenter && outputs->options->output && close(outputs->fd)) {
		refuse_write(outputs, -errno, &diag);
		give_up_report(outputs, &diag);
	}
	presenter_free(outputs->presenter);
	return !outputs->failed;
}
