#include "api/handle.h"
#include "record/recorder.h"

static int record(struct pmustat *stat, const char *path, struct pmustat_diag *diag)
{
	HOLD_HANDLE(stat, diag);
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	const struct output_options file = { .path = path, .option = "pmustat_record" };
	struct region_summary summary;
	int error;

	summarise_regions(arena, stat, &summary);
	if (!stat->literals.count)
		stat->literals = platform_literals(stat->session.options.platform);
	summary.measurement.literals = stat->literals;
	error = recorder_open(file, &stat->recorder, diag);
	if (!error)
		error = recorder_add(stat->recorder, &summary.measurement, &summary.frame, diag);
	if (!error)
		error = recorder_finish(stat->recorder, &summary.measurement, NONE, diag);
	recorder_close(stat->recorder);
	stat->recorder = NULL;
	return error;
}

int pmustat_record(struct pmustat *stat, const char *path, struct pmustat_diag *diag)
{
	int error = handle_check(stat, diag);

	if (!error && !path)
		error = diag_fail(diag, -EINVAL, NULL, "pmustat_record was given no path");
	return error ? error : record(stat, path, diag);
}
