/* Scales, adds up and judges frames. It allocates only where a frame brings new sites or notes. */
#pragma once

#include "eval/results.h"

struct evaluator;

enum span {
	SPAN_FRAME, /* the last frame alone */
	SPAN_RUN,   /* the last run so far */
	SPAN_ALL,   /* the mean of the runs, less those that failed unless all did. It comes last */
};

/* The measurement must outlive the evaluator. */
struct evaluator *evaluator_new(const struct measurement *measurement);
void evaluator_free(struct evaluator *evaluator); /* accepts NULL */
void evaluator_cleanup(struct evaluator **evaluator);

/* A count outside the measurement is -EINVAL. */
int evaluator_add(struct evaluator *evaluator, const struct frame *frame,
		  struct pmustat_diag *diag);

/* Valid until the next call on this evaluator. */
const struct results *evaluator_results(struct evaluator *evaluator, enum span span);
