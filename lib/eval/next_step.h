/* The command that leads on from a diagnosis, to the place in the code. */
#pragma once

#include "eval/time_use.h"

/* Quoted for a shell, and within what the kernel allowed the measurement. NULL for none. */
const char *next_step(struct arena *arena, const struct results *results, enum time_cause cause);

/* What was measured, as the arguments that measure it again, on `only` unless that is NULL. */
void put_target_arguments(struct buffer *text, const struct measurement *measurement,
			  const struct cpus *only);
