#include "symbols/naming.h"

#include "base/notes.h"
#include "symbols/helper.h"
#include "symbols/symbol_list.h"

static const double TRACE_SHARE = 0.005;

enum {
	TRACE_SAMPLES = 10,
	OBJECTS_NAMED = 3
};

typedef VECTOR(int) index_list;

static const struct location *leaf_of(const struct profile *profile,
				      const struct stack_tally *tally)
{
	return &profile->locations.items[profile->stacks.items[tally->stack].location];
}

/* Says for each object whether it has more than a trace of some event. */
static bool *find_weighty(struct arena *arena, const struct profile *profile)
{
	bool *weighty = arena_array(arena, bool, profile->objects.count);
	size_t members = 0, objects = profile->objects.count;
	struct samples *sums, *totals;

	vector_for_each(tally, &profile->tallies)
		members = MAX(members, (size_t)tally->member + 1);
	sums = arena_array(arena, struct samples, members * (objects + 1));
	totals = sums + members * objects;
	vector_for_each(tally, &profile->tallies) {
		samples_add(&sums[(size_t)leaf_of(profile, tally)->object * members +
				  (size_t)tally->member],
			    &tally->samples);
		samples_add(&totals[tally->member], &tally->samples);
	}
	for (size_t i = 0; i < members * objects; i++)
		weighty[i / members] |= sums[i].count >= TRACE_SAMPLES ||
					sums[i].weight > TRACE_SHARE * totals[i % members].weight;
	return weighty;
}

void profile_name(struct profile *profile, const struct naming_options *options)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	CLEANUP(helper_stop)
	struct symbols_helper helper = { .profile = profile,
					 .folders = options->folders,
					 .is_live = options->is_live };
	index_list *locations = arena_array(scratch, index_list, profile->objects.count);
	const bool *weighty = find_weighty(scratch, profile);

	for (size_t i = 0; i < profile->locations.count; i++)
		vector_push(scratch, &locations[profile->locations.items[i].object], (int)i);
	for (size_t i = 0; i < profile->objects.count; i++) {
		const struct object *object = &profile->objects.items[i];
		bool may_improve = options->folders.count && object->kind == OBJECT_FILE &&
				   object->naming != NAMING_LINES;

		if (!locations[i].count || (object->naming != NAMING_NOT_TRIED && !may_improve) ||
		    !(options->is_thorough || profile->stack_method != STACKS_NONE || weighty[i]))
			continue;
		if (object->kind == OBJECT_FILE ||
		    (object->kind == OBJECT_VDSO && options->is_live))
			helper_name(&helper, (int)i, locations[i].items, locations[i].count);
		else if (object->kind != OBJECT_UNKNOWN && options->is_live)
			name_from_list(profile, (int)i, locations[i].items, locations[i].count);
	}
}

static const char *why_unnamed(const struct profile *profile, const struct object *object)
{
	static const char *const by_naming[] = {
		[NAMING_NOT_TRIED] = "pmustat-symbols is not installed here; add --record FILE, "
				     "and run 'pmustat report --symbols DIR FILE' where it is",
		[NAMING_LINES] = "no symbol covers that code",
		[NAMING_FUNCTIONS] = "no symbol covers that code",
		[NAMING_STRIPPED] = "it is stripped, so its functions go by where they start; "
				    "install its debug package (-dbgsym), or give --symbols DIR",
		[NAMING_MISSING] = "the file is not here; give --symbols DIR with a copy of it",
		[NAMING_CHANGED] = "the file has been rebuilt since; give --symbols DIR with the "
				   "build that ran",
		[NAMING_DAMAGED] = "the file is damaged; give --symbols DIR with a sound copy",
		[NAMING_HIDDEN] = "the kernel hides its addresses; run as root, or: sudo sysctl "
				  "kernel.kptr_restrict=0",
	};

	if (object->kind == OBJECT_JIT)
		return "the program made that code as it ran; have it write /tmp/perf-PID.map, as "
		       "'node --perf-basic-prof' does";
	if (object->kind == OBJECT_VDSO)
		return "the kernel's routines for the time of day have few names";
	if (object->kind != OBJECT_UNKNOWN)
		return by_naming[object->naming];
	return profile->kind == PROFILE_SIMULATED
		       ? "Valgrind names no file for the stubs that call libraries, or for code "
			 "made at run time"
		       : "the process ended before its memory map was read";
}

void profile_explain_unnamed(struct arena *arena, const struct profile *profile,
			     const int *event_of_member, int event, string_list *notes)
{
	double *unnamed = arena_array(arena, double, profile->objects.count), total = 0;

	vector_for_each(tally, &profile->tallies) {
		const struct location *leaf = leaf_of(profile, tally);

		if (event_of_member[tally->member] != event)
			continue;
		total += tally->samples.weight;
		if (leaf->place == NONE || place_outermost(profile, leaf->place)->is_unnamed)
			unnamed[leaf->object] += tally->samples.weight;
	}
	for (int said = 0; said < OBJECTS_NAMED && profile->objects.count; said++) {
		size_t most = 0;

		for (size_t i = 1; i < profile->objects.count; i++)
			most = unnamed[i] > unnamed[most] ? i : most;
		if (!(unnamed[most] > 2 * TRACE_SHARE * total))
			return;
		notes_add(arena, notes, "%.0f%% has no function name, in %s: %s",
			  100 * unnamed[most] / total, object_name(&profile->objects.items[most]),
			  why_unnamed(profile, &profile->objects.items[most]));
		unnamed[most] = 0;
	}
}
