/* Gives a measurement its metrics: those of its CPU, or those on which all that may be it agree. */
#include "base/notes.h"
#include "base/text.h"
#include "read/perf_stat/import.h"
#include "read/perf_stat/known.h"

struct metric_search {
	struct import *import;
	const struct reader_options *options;
	struct request request;
	size_t whole_events; /* those that metrics may use come first */
	struct pmustat_diag *diag;
};

/* Intel's older formulas take other events with SMT than without, so the events tell which it was.
 */
static void assume_smt(struct arena *arena, const struct import *import, literal_list *literals)
{
	literal_list all = { 0 };
	bool on = false, off = false;

	vector_for_each(listing, &import->listings) {
		on |= name_in_list(listing->base,
				   "int_misc.recovery_cycles_any;cpu_clk_unhalted.thread_any;cpu_"
				   "clk_unhalted.one_thread_active",
				   ';');
		off |= name_equal(listing->base, "int_misc.recovery_cycles");
	}
	if (on == off)
		return;
	/* The user's own come later, and so win. */
	vector_push(arena, &all, (struct literal){ "smt_on", on });
	vector_for_each(literal, literals)
		vector_push(arena, &all, *literal);
	*literals = all;
}

static int open_platform(struct arena *arena, const struct metric_search *job, const char *machine,
			 const char *only_unit, struct platform **platform)
{
	struct platform_options *options = arena_array(arena, struct platform_options, 1);

	*options = job->options->platform;
	options->machine = machine;
	options->only_unit = only_unit;
	options->offline = !options->sysroot;
	assume_smt(arena, job->import, &options->literals);
	return platform_open(arena, options, platform, job->diag);
}

static int reopen(const struct metric_search *job, const char *machine, const char *only_unit,
		  const core_type_list **types)
{
	struct import *import = job->import;
	int error;

	platform_close(import->platform);
	import->platform = NULL;
	error = open_platform(import->arena, job, machine, only_unit, &import->platform);
	return error ? error : platform_core_types(import->platform, types, job->diag);
}

/* Gives 1 where each core PMU is that of another of the machine's core types, 0, or -errno. */
static int match_pmus(const struct metric_search *job)
{
	struct import *import = job->import;

	for (size_t i = 0; i < import->core_pmus.count; i++) {
		struct event probe = { arena_printf(import->arena, "%s/cycles/",
						    import->core_pmus.items[i]),
				       .unit = "" };
		int *type = &import->core_types[i];
		int error = resolve_imported_event(import->arena, import->platform, &probe, type,
						   job->diag);

		if (error || *type == NONE)
			return error;
		for (size_t k = 0; k < i; k++)
			if (import->core_types[k] == *type)
				return 0;
	}
	return 1;
}

/* Gives 1 where the machine's core types serve, 0 where the PMUs must stand for them, or -errno. */
static int open_best_platform(const struct metric_search *job, const char *machine)
{
	struct import *import = job->import;
	const core_type_list *types;
	int result = reopen(job, machine, NULL, &types);

	if (!result)
		result = match_pmus(job);
	if (result < 0)
		return result;
	if (!result && import_is_mixed(import)) {
		if (types->count)
			notes_add(
				import->arena, &import->selection.notes,
				"%s and %s are not the PMUs of the machine that was named, so only "
				"the metrics that every CPU has are given",
				import->core_pmus.items[0], import->core_pmus.items[1]);
		return job->options->platform.sysroot ? 0 : reopen(job, NULL, NULL, &types);
	}
	/* The counts of one core type of several. */
	if (result && import->core_pmus.count == 1 && types->count > 1 && machine) {
		const struct core_type *type = &types->items[import->core_types[0]];
		bool by_id = type->cpu_id && (type->revision || !type->model);

		/* The types of an x86 hybrid share an id, which also chooses the vendor's model. */
		if (type->pmu_name && name_in_list(type->pmu_name, "cpu_core;cpu_atom", ';'))
			result = reopen(job, machine, type->pmu_name, &types);
		else
			result = reopen(job, by_id ? type->cpu_id : type->model, NULL, &types);
		if (result)
			return result;
	}
	import->selection.core_types = *types;
	return 1;
}

static void set_counter_types(struct import *import)
{
	vector_for_each(listing, &import->listings) {
		struct counter *counters = import->selection.counters.items;

		if (listing->core_pmu != NONE && listing->total_member != NONE)
			counters[listing->total_member].core_type =
				import->core_types[listing->core_pmu];
	}
}

/* Where the CPU is not known for sure, the report must not name one. */
static void forget_core_types(struct import *import, bool keep_order)
{
	struct selection *selection = &import->selection;
	size_t count = keep_order ? selection->core_types.count : import->core_pmus.count;
	struct core_type *types = arena_array(import->arena, struct core_type, count);

	for (size_t i = 0; import_is_mixed(import) && i < import->core_pmus.count; i++) {
		const char *pmu = import->core_pmus.items[i];

		if (!keep_order)
			import->core_types[i] = (int)i;
		types[import->core_types[i]] = (struct core_type){ pmu, .pmu_name = pmu };
	}
	for (size_t i = 0; i < count; i++)
		if (!types[i].name)
			types[i].name = "other";
	selection->core_types = (core_type_list){ types, count, count };
	set_counter_types(import);
	if (import_is_mixed(import) && keep_order)
		return;
	if (!import_is_mixed(import))
		selection->core_types.count = 0;
	vector_for_each(metric, &selection->metrics)
		vector_for_each(variant, &metric->variants)
			variant->core_type = NONE;
	vector_for_each(identity, &selection->identities)
		identity->core_type = NONE;
}

/* Resolves a copy of the whole events, to which the resolver may add time events. */
static int resolve_copy(struct arena *arena, const struct metric_search *job,
			struct platform *platform, struct selection *copy)
{
	const struct selection *original = &job->import->selection;

	*copy = (struct selection){ .core_types = original->core_types,
				    .counters = original->counters };
	copy->counters.capacity = copy->counters.count;
	for (size_t i = 0; i < job->whole_events; i++) {
		struct event event = original->events.items[i];
		int core_type, error;

		event.notes = (string_list){ 0 };
		error = resolve_imported_event(arena, platform, &event, &core_type, job->diag);
		if (error)
			return error;
		if (event.counter_count || event.source == EVENT_COUNTED)
			event.source = original->events.items[i].source;
		vector_push(arena, &copy->events, event);
	}
	return resolve_imported_metrics(arena, platform, &job->request, copy, job->diag);
}

/* Takes the resolved events and metrics, and puts the parts of totals after them again. */
static int adopt(const struct metric_search *job, struct selection *resolved)
{
	struct import *import = job->import;
	struct selection *selection = &import->selection;

	vector_for_each(listing, &import->listings) {
		struct event event = selection->events.items[listing->event];
		int core_type, error;

		if (!listing->part_only)
			continue;
		error = resolve_imported_event(import->arena, import->platform, &event, &core_type,
					       job->diag);
		if (error)
			return error;
		event.source = selection->events.items[listing->event].source;
		if (import->follows_tasks && listing->core_pmu != NONE && listing->first.share < 1)
			notes_add(import->arena, &event.notes,
				  "as perf printed it, as if the whole run had been on this core "
				  "type: "
				  "do not add it to the others");
		listing->event = (int)resolved->events.count;
		if (listing->member != NONE)
			selection->counters.items[listing->member].event = listing->event;
		vector_push(import->arena, &resolved->events, event);
	}
	selection->events = resolved->events;
	selection->metrics = resolved->metrics;
	selection->identities = resolved->identities;
	selection->catalogs = resolved->catalogs;
	selection->arch = machine_arch(platform_machine(import->platform));
	vector_for_each(note, &resolved->notes)
		notes_add(import->arena, &selection->notes, "%s", *note);
	return 0;
}

/* Removes the metrics whose name has been set to NULL, and the identities that had them. */
static void drop_unnamed_metrics(struct arena *arena, struct selection *selection)
{
	int *moved = arena_array(arena, int, selection->metrics.count);
	size_t kept = 0;

	for (size_t i = 0; i < selection->metrics.count; i++) {
		moved[i] = selection->metrics.items[i].name ? (int)kept : NONE;
		if (moved[i] != NONE)
			selection->metrics.items[kept++] = selection->metrics.items[i];
	}
	selection->metrics.count = kept;
	kept = 0;
	vector_for_each(identity, &selection->identities) {
		bool whole = identity->whole == NONE || moved[identity->whole] != NONE;

		if (identity->whole != NONE)
			identity->whole = moved[identity->whole];
		vector_for_each(part, &identity->parts) {
			*part = moved[*part];
			whole &= *part != NONE;
		}
		if (whole)
			selection->identities.items[kept++] = *identity;
	}
	selection->identities.count = kept;
}

/* -x and -j have no elapsed time, and nobody asked for the metrics that need one. */
static void drop_timeless_metrics(struct selection *selection)
{
	vector_for_each(metric, &selection->metrics)
		vector_for_each(variant, &metric->variants)
			for (size_t i = 0;
			     !variant->unavailable && i < variant->formula->inputs.count; i++)
				if (!metric->requested &&
				    selection->events.items[variant->inputs[i]].hidden)
					metric->name = NULL;
}

/* A count of slots is there for other formulas to divide by, and says nothing by itself. */
static void drop_divisor_metrics(struct selection *selection)
{
	vector_for_each(metric, &selection->metrics)
		if (!metric->requested && text_equal(metric->unit, "slots"))
			metric->name = NULL;
}

static bool same_inputs(const struct selection *ours, const struct metric_variant *one,
			const struct selection *theirs, const struct metric_variant *other)
{
	for (size_t i = 0; i < one->formula->inputs.count; i++)
		if (!text_equal(ours->events.items[one->inputs[i]].name,
				theirs->events.items[other->inputs[i]].name))
			return false;
	return true;
}

static bool agree(const struct selection *ours, const struct metric *one,
		  const struct selection *theirs, const struct metric *other)
{
	if (one->scale != other->scale || one->variants.count != other->variants.count)
		return false;
	for (size_t i = 0; i < one->variants.count; i++) {
		const struct metric_variant *left = &one->variants.items[i];
		const struct metric_variant *right = &other->variants.items[i];

		if (left->unavailable || right->unavailable) {
			if (!text_equal(left->unavailable, right->unavailable))
				return false;
		} else if (!formula_equal(left->formula, right->formula) ||
			   !same_inputs(ours, left, theirs, right) ||
			   !left->doubt != !right->doubt) {
			return false;
		}
	}
	return true;
}

static void keep_shared_notes(struct metric *one, const struct metric *other)
{
	for (size_t i = 0; i < one->variants.count; i++) {
		struct metric_variant *variant = &one->variants.items[i];
		size_t kept = 0;

		vector_for_each(note, &variant->notes) {
			bool shared = false;

			vector_for_each(theirs, &other->variants.items[i].notes)
				shared |= text_equal(*note, *theirs);
			if (shared)
				variant->notes.items[kept++] = *note;
		}
		variant->notes.count = kept;
		variant->other_formula = NULL;
	}
}

/* A command that only one of the machines takes would not run as printed. */
static void keep_shared_guidance(struct metric *one, const struct metric *other)
{
	for (size_t i = 0; i < one->variants.count; i++) {
		struct guidance *guidance = &one->variants.items[i].guidance;

		if (!text_equal(guidance->next_groups,
				other->variants.items[i].guidance.next_groups))
			guidance->next_groups = NULL;
		if (!text_equal(guidance->locate, other->variants.items[i].guidance.locate))
			guidance->locate = NULL;
	}
}

static void keep_agreed(struct selection *ours, const struct selection *theirs)
{
	vector_for_each(metric, &ours->metrics) {
		const struct metric *other = NULL;

		vector_for_each(each, &theirs->metrics)
			if (name_equal(each->name, metric->name))
				other = each;
		if (other && agree(ours, metric, theirs, other)) {
			keep_shared_notes(metric, other);
			keep_shared_guidance(metric, other);
		} else if (metric->variants.count) {
			metric->variants.count = 1;
			metric->variants.items[0] = (struct metric_variant){ NONE, ambiguous_cpu };
			/* One note asks for the CPU, in place of a row for each. */
			metric->requested = false;
		}
	}
}

/* Gives 1 after weighing another machine, 0 where it lacks what -M asks for, or -errno. */
static int consult(const struct metric_search *job, const char *machine, struct selection *resolved)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	struct selection theirs;
	int error = open_platform(arena, job, machine, NULL, &platform);

	if (!error)
		error = resolve_copy(arena, job, platform, &theirs);
	if (error)
		return error == -ENOENT ? 0 : error;
	keep_agreed(resolved, &theirs);
	return 1;
}

/* Gives what open_best_platform does. */
static int resolve_for(const struct metric_search *job, const char *machine,
		       struct selection *resolved)
{
	struct import *import = job->import;
	int typed = open_best_platform(job, machine), error;

	if (typed < 0)
		return typed;
	if (typed)
		set_counter_types(import);
	error = resolve_copy(import->arena, job, import->platform, resolved);
	return error ? error : typed;
}

/* Leaves in `machines` those that have what -M asks for. Gives what open_best_platform does. */
static int resolve_for_all(const struct metric_search *job, string_list *machines,
			   struct selection *resolved)
{
	size_t next = 0, kept = 0;
	int typed = -ENOENT;

	if (!machines->count)
		return resolve_for(job, job->options->platform.machine, resolved);
	while (typed == -ENOENT && next < machines->count)
		typed = resolve_for(job, machines->items[next++], resolved);
	machines->items[kept++] = machines->items[next - 1];
	for (; typed >= 0 && next < machines->count; next++) {
		int fits = consult(job, machines->items[next], resolved);

		if (fits < 0)
			return fits;
		if (fits)
			machines->items[kept++] = machines->items[next];
	}
	machines->count = kept;
	return typed;
}

static bool may_be_of_one_type(const struct import *import, const struct printed_event *listing)
{
	if (!listing->pmu)
		return import->selection.core_types.count > 1;
	return listing->core_pmu != NONE || name_is_core_type_pmu(listing->pmu);
}

static void finish(const struct metric_search *job, const string_list *machines, bool typed)
{
	struct import *import = job->import;
	struct selection *selection = &import->selection;

	vector_for_each(listing, &import->listings)
		listing->may_be_away = import->follows_tasks && may_be_of_one_type(import, listing);
	if (!import->has_elapsed)
		drop_timeless_metrics(selection);
	drop_divisor_metrics(selection);
	drop_unnamed_metrics(import->arena, selection);
	if (!typed || machines->count > 1)
		forget_core_types(import, typed);
	vector_for_each(note, platform_notes(import->platform))
		notes_add(import->arena, &selection->notes, "%s", *note);
	import->core_type_ns = arena_array(import->arena, uint64_t, selection->core_types.count);
}

int import_make_metrics(struct import *import, const struct reader_options *options,
			struct pmustat_diag *diag)
{
	struct metric_search job = { import, options, options->request, .diag = diag };
	size_t pmus = import->core_pmus.count;
	string_list machines = { 0 };
	struct selection resolved;
	int error = 0, typed;

	job.request.core_wide = import->measurement.core_wide;
	if (import_has_printed_tree(import))
		job.request.topdown_level = 0;
	job.whole_events = import->selection.events.count;
	vector_for_each(listing, &import->listings)
		job.whole_events -= listing->part_only;
	import->core_types = arena_array(import->arena, int, pmus);
	import->type_shares = arena_array(import->arena, double, pmus);
	if (!options->platform.machine && !options->platform.sysroot)
		import_guess_machines(import, &machines);
	typed = resolve_for_all(&job, &machines, &resolved);
	if (typed < 0)
		return typed;
	if (options->advise && !job.request.metrics.count && !job.request.topdown_level &&
	    machines.count < 2)
		note_missing_events(import->arena, import->platform, &resolved);
	import_note_cpu(import, &machines, &resolved);
	import->machines = machines;
	vector_for_each(metric, &resolved.metrics)
		vector_for_each(variant, &metric->variants)
			import->waits_for_cpu |=
				variant->unavailable && name_equal(metric->parent, "root");
	error = adopt(&job, &resolved);
	if (!error)
		finish(&job, &machines, typed);
	return error;
}
