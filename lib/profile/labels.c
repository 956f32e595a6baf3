#include "profile/labels.h"

#include <limits.h>
#include <stdio.h>

#include "base/text.h"

static const char *unnamed_code(struct profile *profile, int location)
{
	char label[NAME_MAX + sizeof("[]")];

	snprintf(label, sizeof(label), "[%s]", object_name(object_at(profile, location)));
	return profile_text(profile, label);
}

const char *function_at(struct profile *profile, int location)
{
	int place = profile->locations.items[location].place;

	return place == NONE ? unnamed_code(profile, location)
			     : place_outermost(profile, place)->function;
}

struct row_label label_location(struct arena *arena, struct profile *profile, int location,
				enum scope_kind kind)
{
	const struct object *object = object_at(profile, location);
	const struct place *place = place_at(profile, location);
	const char *name = object_name(object), *function, *home = "";

	if (kind == SCOPE_OBJECT)
		return (struct row_label){ .brief = name,
					   .full = object->kind == OBJECT_FILE ? object->path
									       : name };
	if (kind == SCOPE_LINE && place && *place->file && place->line)
		return (struct row_label){
			.brief = arena_printf(arena, "%s:%u", path_base(place->file), place->line),
			.full = arena_printf(arena, "%s:%u", place->file, place->line)
		};
	if (kind == SCOPE_FILE && place && *place->file)
		return (struct row_label){ .brief = path_base(place->file), .full = place->file };
	function = kind == SCOPE_FILE ? unnamed_code(profile, location)
				      : function_at(profile, location);
	if (kind != SCOPE_FILE && place)
		home = path_base(place_outermost(profile, profile->locations.items[location].place)
					 ->defined_in);
	return (struct row_label){ .brief = function,
				   .full = arena_printf(arena, "%s (%s%s%s)", function, home,
							*home ? ", " : "", name) };
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !text_starts_with(text, *prefixes))
		prefixes++;
	return *prefixes;
}

/* A static program has the C library within it, so names tell too. */
static bool is_system_code(const struct profile *profile, int location)
{
	static const char *const libraries[] = { "libc.",  "libc-",	"libpthread",
						 "ld-",	   "libstdc++", "libc++",
						 "libgcc", "libgomp",	NULL };
	static const char *const functions[] = { "__", "pthread_", "std::", "runtime.", NULL };
	const struct object *object = object_at(profile, location);
	int place = profile->locations.items[location].place;
	const char *function = place == NONE ? "" : place_outermost(profile, place)->function;

	return (object->kind != OBJECT_FILE && object->kind != OBJECT_JIT) ||
	       starts_with_any(object_name(object), libraries) ||
	       starts_with_any(function, functions) ||
	       name_in_list(function,
			    "read;write;poll;select;fsync;nanosleep;clock_nanosleep;usleep;sleep;"
			    "wait4;syscall",
			    ';');
}

int first_own_frame(const struct profile *profile, int stack)
{
	int first_of_user = NONE;

	for (int at = stack; at >= 0; at = profile->stacks.items[at].caller) {
		int location = profile->stacks.items[at].location;

		if (!is_system_code(profile, location))
			return at;
		if (first_of_user == NONE && object_at(profile, location)->kind != OBJECT_KERNEL)
			first_of_user = at;
	}
	return first_of_user == NONE ? stack : first_of_user;
}
