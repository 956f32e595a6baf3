/* What a profile's stacks and locations are called, by function, line, file or object. */
#pragma once

#include "model/profile.h"
#include "model/target.h"

static inline const struct object *object_at(const struct profile *profile, int location)
{
	return &profile->objects.items[profile->locations.items[location].object];
}

/* The innermost; NULL where the location has not been named. */
static inline const struct place *place_at(const struct profile *profile, int location)
{
	int place = profile->locations.items[location].place;

	return place == NONE ? NULL : &profile->places.items[place];
}

/* The place of the call that was inlined, or NULL. */
static inline const struct place *place_above(const struct profile *profile,
					      const struct place *place)
{
	return place->inlined_into == NONE ? NULL : &profile->places.items[place->inlined_into];
}

/* Rows with one `brief` but different `full` labels go by the full one. */
struct row_label {
	const char *brief, *full;
};

struct row_label label_location(struct arena *arena, struct profile *profile, int location,
				enum scope_kind kind);

/* The function that the compiler made, or "[object]" for code with no name; from profile_text. */
const char *function_at(struct profile *profile, int location);

/* The innermost frame outside the kernel and the system's libraries, or else `stack`. */
int first_own_frame(const struct profile *profile, int stack);
