/* What a profile's stacks and locations are called, by function, line, file or object. */
#pragma once

#include "model/profile.h"
#include "model/target.h"

/* Rows with one `brief` but different `full` labels go by the full one. */
struct row_label {
	const char *brief, *full;
};

struct row_label label_location(struct arena *arena, const struct profile *profile, int location,
				enum scope_kind kind);

/* The function that the compiler made, or "[object]" for code with no name. */
const char *function_at(struct arena *arena, const struct profile *profile, int location);

/* The innermost frame outside the kernel and the system's libraries; `stack` where there is none.
 */
int first_own_frame(const struct profile *profile, int stack);

/* The frames of a stack, the outermost first, each inlined function as a frame of its own. */
void frames_of(struct arena *arena, const struct profile *profile, int stack, string_list *frames);
