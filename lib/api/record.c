#include "api/handle.h"
#include "record/recorder.h"

static int write_recording(const char *path, const struct region_summary *summary,
			   struct pmustat_diag *diag)
{
	const struct output_options file = { .path = path, .option = "pmustat_record" };
	struct recorder *recorder = NULL;
	int error = recorder_open(file, &recorder, diag);

	if (!error)
		error = recorder_add(recorder, &summary->measurement, &summary->frame, diag);
	if (!error)
		error = recorder_finish(recorder, NONE, diag);
	recorder_close(recorder);
	return error;
}

static int record(struct pmustat *stat, const char *path, struct pmustat_diag *diag)
{
	HOLD_HANDLE(stat);
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct region_summary summary;
	int error = summarise_regions(arena, stat, &summary, diag);

	if (!error && !stat->literals.count)
		error = platform_literals(stat->session.options.platform, &stat->literals, diag);
	if (error)
		return error;
	summary.measurement.literals = stat->literals;
	return write_recording(path, &summary, diag);
}

int pmustat_record(struct pmustat *stat, const char *path, struct pmustat_diag *diag)
{
	int error = handle_check(stat, diag);

	if (!error && !path)
		error = diag_fail(diag, -EINVAL, NULL, "pmustat_record was given no path");
	return error ? error : record(stat, path, diag);
}
