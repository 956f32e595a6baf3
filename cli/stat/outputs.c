#include "stat/outputs.h"

#include <unistd.h>

#include "inputs.h"
#include "stat/job.h"
#include "symbols/naming.h"
#include "terminal.h"

static input_file_list list_inputs(struct arena *arena, const struct stat_options *options)
{
	input_file_list inputs = { 0 };

	if (!options->output && !options->record && options->log_fd == NONE)
		return inputs;
	inputs_add_command(arena, &inputs, options->command);
	inputs_add_script(arena, &inputs, options->pre);
	inputs_add_script(arena, &inputs, options->post);
	inputs_add_platform(arena, &inputs, &options->shared.platform);
	return inputs;
}

static int open_report(struct outputs *outputs, struct output_options file,
		       struct pmustat_diag *diag)
{
	const struct stat_options *options = outputs->options;
	int error;

	file.path = options->output;
	file.fd = options->log_fd;
	if (!file.path && file.fd == NONE)
		file = (struct output_options){ .fd = STDERR_FILENO };
	if (file.path)
		outputs->started = time(NULL);
	error = output_file_open(&outputs->report, &file, diag);
	if (!error && !options->is_profile)
		outputs->presenter = presenter_new(&options->presentation, outputs->report.fd,
						   outputs->report.name, false);
	return error;
}

static int open_recording(struct outputs *outputs, struct output_options file,
			  struct pmustat_diag *diag)
{
	int error;

	file.option = "--record";
	file.exclusive = true;
	error = recorder_open(file, &outputs->recorder, diag);
	if (!error && !outputs->options->quiet && output_file_is(&outputs->report, file.path))
		return diag_fail(diag, -EINVAL, "give --record a file of its own",
				 "the report and the recording would both go to %.1024s",
				 file.path);
	return error;
}

int outputs_open(struct arena *arena, const struct stat_options *options,
		 const struct measurement *measurement, struct outputs *outputs,
		 struct pmustat_diag *diag)
{
	struct output_options file = {
		.inputs = list_inputs(arena, options),
		.append = options->append,
		.followed = measurement->has_intervals || !options->repeats,
	};
	int error = 0;

	*outputs =
		(struct outputs){ .options = options, .measurement = measurement, .arena = arena };
	if (options->record)
		error = job_expand_path(arena, measurement, options->record, &file.path, diag);
	if (!error && !options->quiet)
		error = open_report(outputs, file, diag);
	return error || !file.path ? error : open_recording(outputs, file, diag);
}

static void give_up_report(struct outputs *outputs, const struct pmustat_diag *diag)
{
	print_failure(diag);
	presenter_free(outputs->presenter);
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
	error = buffer_flush(&line, outputs->report.fd);
	return error ? output_file_fail(&outputs->report, error, diag) : 0;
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
		presenter_begin(outputs->presenter, outputs->measurement);
	outputs->has_report = outputs->in_measurement = true;
	if (outputs_report_each_run(outputs))
		frame.run = 0;
	if (!error)
		error = presenter_frame(outputs->presenter, &frame, diag);
	return error || !outputs->report.options.followed
		       ? error
		       : output_file_publish(&outputs->report, diag);
}

bool outputs_are_lost(const struct outputs *outputs)
{
	return outputs->failed && !outputs->presenter && !outputs->recorder &&
	       !outputs->options->is_profile;
}

bool outputs_add(struct outputs *outputs, const struct frame *frame)
{
	struct pmustat_diag diag;

	if (outputs->recorder &&
	    recorder_add(outputs->recorder, outputs->measurement, frame, &diag))
		give_up_recording(outputs, &diag);
	outputs->has_recording = true;
	if (outputs->options->is_profile)
		totals_add(outputs->arena, &outputs->totals, outputs->measurement, frame);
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
	struct pmustat_diag diag;

	if (!outputs_report_each_run(outputs))
		return;
	end_measurement(outputs);
	if (outputs->presenter && output_file_publish(&outputs->report, &diag))
		give_up_report(outputs, &diag);
}

static int report_profile(struct outputs *outputs, struct pmustat_diag *diag)
{
	const struct stat_options *options = outputs->options;
	CLEANUP(sink_release)
	struct sink sink = sink_open(outputs->report.fd, outputs->report.name);
	int error = hotspots_write(outputs->measurement, &outputs->totals, &options->hotspots,
				   options->presentation.format, &sink, diag);

	return error ? error : output_file_finish(&outputs->report, diag);
}

bool outputs_close(struct outputs *outputs, int exit_status)
{
	struct pmustat_diag diag;

	if (outputs->measurement->profile && outputs->has_recording)
		profile_name(
			outputs->measurement->profile,
			&(struct naming_options){ .folders = outputs->options->hotspots.symbols,
						  .is_live = true,
						  .is_thorough = outputs->recorder });

	if (outputs->recorder && outputs->has_recording &&
	    recorder_finish(outputs->recorder, outputs->measurement, exit_status, &diag))
		give_up_recording(outputs, &diag);
	recorder_close(outputs->recorder);

	if (outputs->totals.runs && !outputs->options->quiet && report_profile(outputs, &diag))
		give_up_report(outputs, &diag);
	end_measurement(outputs);
	if (outputs->presenter && outputs->has_report &&
	    (presenter_finish(outputs->presenter, &diag) ||
	     output_file_finish(&outputs->report, &diag)))
		give_up_report(outputs, &diag);
	output_file_close(&outputs->report);
	presenter_free(outputs->presenter);
	return !outputs->failed;
}
