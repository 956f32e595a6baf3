#include "base/notes.h"
#include "compare/gather.h"
#include "eval/evaluator.h"

/* A run is one sample. Its intervals are not independent, so they are not. */
static int gather_measurement(struct reader *source, const struct measurement *measurement,
			      struct side *side, struct pmustat_diag *diag)
{
	CLEANUP(evaluator_cleanup) struct evaluator *evaluator = NULL;
	int error = evaluator_new(measurement, &evaluator, diag);
	bool in_run = false;
	unsigned run = 0;

	while (!error) {
		struct frame frame;
		int got = reader_next_frame(source, &frame, diag);

		if (got < 0)
			return got;
		if (in_run && (!got || frame.run != run))
			error = side_add_run(side, evaluator_results(evaluator, SPAN_RUN), diag);
		if (error || !got)
			break;
		in_run = true;
		run = frame.run;
		error = evaluator_add(evaluator, &frame, diag);
	}
	return error;
}

int gather_file(const struct reader_options *options, struct side *side, struct pmustat_diag *diag)
{
	CLEANUP(reader_cleanup) struct reader *source = NULL;
	const struct measurement *measurement;
	int result = reader_open(side->label, options, &source, diag);

	while (!result && (result = reader_next_measurement(source, &measurement, diag)) > 0)
		result = gather_measurement(source, measurement, side, diag);
	if (!result && reader_was_cut_off(source))
		notes_add(side->arena, &side->notes, "%s was cut off, so its last run may be short",
			  side->label);
	return result;
}
