#include "compare/gather.h"
#include "eval/evaluator.h"
#include "symbols/naming.h"

/* A run is one sample. Its intervals are not independent, so they are not. */
static int gather_measurement(struct reader *reader, const struct measurement *measurement,
			      const struct race *race, struct side *side, struct pmustat_diag *diag)
{
	struct profile_totals totals = { 0 };
	CLEANUP(evaluator_cleanup) struct evaluator *evaluator = evaluator_new(measurement);
	int error = 0, status = 0;
	bool in_run = false;
	unsigned run = 0;

	while (!error) {
		struct frame frame;
		int got = reader_next_frame(reader, &frame, diag);

		if (got < 0)
			return got;
		if (in_run && (!got || frame.run != run)) {
			side_add_run(side, evaluator_results(evaluator, SPAN_RUN), status);
			status = 0;
		}
		if (!got)
			break;
		if (race->ignore_failure)
			frame.exit_status = 0;
		side->was_cut_short |= frame.cut_short && !race->ignore_failure;
		if (frame.exit_status > 0)
			status = frame.exit_status;
		in_run = true;
		run = frame.run;
		error = evaluator_add(evaluator, &frame, diag);
		if (!error && (measurement->is_profile || measurement->simulation.tool))
			totals_add(side->arena, &totals, measurement, &frame);
	}
	if (!error && measurement->profile && !reader_was_cut_off(reader)) {
		profile_name(measurement->profile,
			     &(struct naming_options){ .folders = race->hotspots.symbols,
						       .is_thorough = true });
		side_take_profile(side, measurement, &totals, hotspot_kind(&race->hotspots));
	}
	if (!error && in_run)
		side_add_means(side, evaluator_results(evaluator, SPAN_ALL));
	side_end_measurement(side);
	return error;
}

int gather_file(struct arena *arena, const char *path, const struct reader_options *options,
		const struct race *race, side_list *sides, struct pmustat_diag *diag)
{
	CLEANUP(reader_cleanup) struct reader *reader = NULL;
	const struct measurement *measurement;
	size_t first = sides->count;
	int result = reader_open(path, options, &reader, diag);

	while (!result && (result = reader_next_measurement(reader, &measurement, diag)) > 0) {
		const char *label =
			measurement->side ? arena_strdup(arena, measurement->side) : path;

		if (measurement->side || sides->count == first)
			vector_push(arena, sides, (struct side){ .arena = arena, .label = label });
		result = gather_measurement(reader, measurement, race,
					    &sides->items[sides->count - 1], diag);
	}
	if (sides->count == first)
		vector_push(arena, sides, (struct side){ .arena = arena, .label = path });
	/* A baseline and its successor often come from one command. */
	if (sides->count == first + 1)
		sides->items[first].label = path;
	sides->items[sides->count - 1].was_cut_off = !result && reader_was_cut_off(reader);
	return result;
}
