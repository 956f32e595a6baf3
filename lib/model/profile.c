#include "model/profile.h"

#include "base/text.h"

const char *const profile_kind_names[] = { "sampled", "waiting", "simulated", NULL };
const char *const stack_method_names[] = { "none", "frame-pointers", "unwound", NULL };
const char *const object_kind_names[] = { "file", "kernel", "vdso", "jit", "unknown", NULL };
const char *const naming_names[] = {
	"not-tried", "lines",	"functions", "stripped", "missing",
	"changed",   "damaged", "hidden",    NULL,
};

struct profile *profile_new(struct arena *arena, enum profile_kind kind)
{
	struct profile *profile = arena_array(arena, struct profile, 1);

	profile->arena = arena;
	profile->kind = kind;
	profile->text_index.exact_case = true;
	return profile;
}

const char *profile_text(struct profile *profile, const char *text)
{
	int index = names_find(&profile->text_index, text ? text : "");

	if (index == NONE) {
		index = (int)profile->texts.count;
		vector_push(profile->arena, &profile->texts,
			    arena_strdup(profile->arena, text ? text : ""));
		names_put(profile->arena, &profile->text_index, profile->texts.items[index], index);
	}
	return profile->texts.items[index];
}

int profile_object(struct profile *profile, struct object object)
{
	object.path = profile_text(profile, object.path);
	object.build_id = profile_text(profile, object.build_id);
	return intern(profile->arena, &profile->objects, KEY_THROUGH(struct object, modified_ns),
		      &object);
}

int profile_place(struct profile *profile, struct place place)
{
	place.function = profile_text(profile, place.function);
	place.defined_in = profile_text(profile, place.defined_in);
	place.file = profile_text(profile, place.file);
	return intern(profile->arena, &profile->places, KEY_THROUGH(struct place, is_unnamed),
		      &place);
}

int profile_location(struct profile *profile, int object, uint64_t address)
{
	return intern(profile->arena, &profile->locations, KEY_THROUGH(struct location, object),
		      &(struct location){ .address = address, .object = object, .place = NONE });
}

int profile_stack(struct profile *profile, int location, int caller)
{
	return intern(profile->arena, &profile->stacks, sizeof(struct stack),
		      &(struct stack){ .location = location, .caller = caller });
}

void profile_add_to_stack(struct profile *profile, const struct stack_tally *more)
{
	struct stack_tally empty = *more;
	int index;

	empty.samples = (struct samples){ 0 };
	index = intern(profile->arena, &profile->tallies, KEY_THROUGH(struct stack_tally, stack),
		       &empty);
	samples_add(&profile->tallies.items[index].samples, &more->samples);
}

void profile_add_to_thread(struct profile *profile, const struct thread_tally *more)
{
	struct thread_tally empty = *more;
	int index;

	empty.samples = (struct samples){ 0 };
	index = intern(profile->arena, &profile->threads, KEY_THROUGH(struct thread_tally, member),
		       &empty);
	samples_add(&profile->threads.items[index].samples, &more->samples);
}

const char *object_name(const struct object *object)
{
	static const char *const names[] = { [OBJECT_KERNEL] = "kernel",
					     [OBJECT_VDSO] = "vdso",
					     [OBJECT_JIT] = "jit",
					     [OBJECT_UNKNOWN] = "unknown" };

	return object->kind == OBJECT_FILE ? path_base(object->path) : names[object->kind];
}

const struct place *place_outermost(const struct profile *profile, int place)
{
	const struct place *found = &profile->places.items[place];

	while (found->inlined_into != NONE)
		found = &profile->places.items[found->inlined_into];
	return found;
}
