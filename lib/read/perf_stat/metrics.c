/* Gives a measurement its metrics: those of its CPU, or those on which all that may be it agree. */
#include "base/notes.h"
#include "read/perf_stat/import.h"

/* Intel's older formulas take other events with SMT than without, so the events tell of it. */
static void assume_smt(struct arena *arena, const struct import *import, literal_list *literals)
{
	literal_list all = { 0 };
	bool on = false, off = false;

	vector_for_each(listing, &import->listings) {
		on |= name_in_list(listing->parts.base,
				   "int_misc.recovery_cycles_any;cpu_clk_unhalted.thread_any;"
				   "cpu_clk_unhalted.one_thread_active",
				   ';');
		off |= name_equal(listing->parts.base, "int_misc.recovery_cycles");
	}
	if (on == off)
		return;
	/* The user's own come later, and so win. */
	vector_push(arena, &all, (struct literal){ "smt_on", on });
	vector_for_each(literal, literals)
		vector_push(arena, &all, *literal);
	*literals = all;
}

static int open_platform(struct arena *arena, const struct import *import, const char *machine,
			 const char *only_unit, struct platform **platform,
			 struct pmustat_diag *diag)
{
	struct platform_options *options = arena_array(arena, struct platform_options, 1);

	*options = import->options->platform;
	options->machine = machine;
	options->only_unit = only_unit;
	options->offline = !options->sysroot;
	assume_smt(arena, import, &options->literals);
	return platform_open(arena, options, platform, diag);
}

static int reopen(struct import *import, const char *machine, const char *only_unit,
		  const core_type_list **types, struct pmustat_diag *diag)
{
	int error;

	platform_close(import->platform);
	import->platform = NULL;
	error = open_platform(import->arena, import, machine, only_unit, &import->platform, diag);
	return error ? error : platform_core_types(import->platform, types, diag);
}

/* Gives 1 where each core PMU is that of another of the machine's core types, 0, or -errno. */
static int match_pmus(struct import *import, struct pmustat_diag *diag)
{

	for (size_t i = 0; i < import->core_pmus.count; i++) {
		const char *pmu = import->core_pmus.items[i];
		struct event probe = { .name = arena_printf(import->arena, "%s/cycles/", pmu) };
		int *type = &import->core_types[i];
		int error =
			resolve_imported_event(import->arena, import->platform, &probe, type, diag);

		if (error || *type == NONE)
			return error;
		for (size_t k = 0; k < i; k++)
			if (import->core_types[k] == *type)
				return 0;
	}
	return 1;
}

static void set_counter_types(struct import *import)
{
	struct counter *counters = import->selection.counters.items;

	vector_for_each(listing, &import->listings)
		if (listing->core_pmu != NONE && listing->total_member != NONE)
			counters[listing->total_member].core_type =
				import->core_types[listing->core_pmu];
}

/* Gives 1 where the machine's core types serve, 0 where the PMUs must stand for them, or -errno. */
static int open_best_platform(struct import *import, const char *machine, struct pmustat_diag *diag)
{
	const core_type_list *types;
	int result = reopen(import, machine, NULL, &types, diag);

	if (!result)
		result = match_pmus(import, diag);
	if (result < 0)
		return result;
	if (!result && import_is_mixed(import)) {
		if (types->count)
			notes_add(import->arena, &import->selection.notes,
				  "%s and %s are not the PMUs of the machine that was named, so "
				  "only the metrics that every CPU has are given",
				  import->core_pmus.items[0], import->core_pmus.items[1]);
		return import->options->platform.sysroot ? 0
							 : reopen(import, NULL, NULL, &types, diag);
	}
	/* The counts of one core type of several. */
	if (result && import->core_pmus.count == 1 && types->count > 1 && machine) {
		const struct core_type *type = &types->items[import->core_types[0]];
		bool by_id = type->cpu_id && (type->revision || !type->model);

		/* The types of an x86 hybrid share an id, which also chooses the vendor's model. */
		if (type->pmu_name && name_in_list(type->pmu_name, "cpu_core;cpu_atom", ';'))
			result = reopen(import, machine, type->pmu_name, &types, diag);
		else
			result = reopen(import, by_id ? type->cpu_id : type->model, NULL, &types,
					diag);
		if (result)
			return result;
	}
	import->selection.core_types = *types;
	set_counter_types(import);
	return 1;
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

/* Appends an event with its key. perf's own name has settled whether it is a time. */
static int add_resolved(struct arena *arena, struct platform *platform, struct event event,
			event_list *events, struct pmustat_diag *diag)
{
	const enum event_source source = event.source;
	int core_type, error = resolve_imported_event(arena, platform, &event, &core_type, diag);

	event.source = source;
	vector_push(arena, events, event);
	return error;
}

/* Resolves a copy of the whole events, to which the resolver may add time events. */
static int resolve_copy(struct arena *arena, const struct import *import, struct platform *platform,
			struct selection *copy, struct pmustat_diag *diag)
{
	const struct selection *original = &import->selection;
	struct request request = import->options->request;
	int error = 0;

	request.core_wide = import->measurement.core_wide;
	if (import_has_printed_tree(import))
		request.topdown_level = 0;
	*copy = (struct selection){ .core_types = original->core_types,
				    .counters = original->counters };
	copy->counters.capacity = copy->counters.count;
	for (size_t i = 0; !error && i < import->whole_events; i++)
		error = add_resolved(arena, platform, original->events.items[i], &copy->events,
				     diag);
	return error ? error : resolve_imported_metrics(arena, platform, &request, copy, diag);
}

/* Takes the resolved events and metrics, and puts the parts of totals after them again. */
static int adopt(struct import *import, struct selection *resolved, struct pmustat_diag *diag)
{
	struct selection *selection = &import->selection;

	vector_for_each(listing, &import->listings) {
		int error;

		if (!listing->part_only)
			continue;
		error = add_resolved(import->arena, import->platform,
				     selection->events.items[listing->event], &resolved->events,
				     diag);
		if (error)
			return error;
		listing->event = (int)resolved->events.count - 1;
		if (listing->member != NONE)
			selection->counters.items[listing->member].event = listing->event;
		if (import->follows_tasks && listing->core_pmu != NONE && listing->first.share < 1)
			notes_add(import->arena, &resolved->events.items[listing->event].notes,
				  "as perf printed it, as if the whole run had been on this core "
				  "type: do not add it to the others");
	}
	selection->events = resolved->events;
	selection->metrics = resolved->metrics;
	selection->identities = resolved->identities;
	selection->catalogs = resolved->catalogs;
	selection->arch = machine_arch(platform_machine(import->platform));
	vector_for_each(note, &resolved->notes)
		notes_add(import->arena, &selection->notes, "%s", *note);
	vector_for_each(note, platform_notes(import->platform))
		notes_add(import->arena, &selection->notes, "%s", *note);
	return 0;
}

static bool is_unwanted(const struct import *import, const struct metric *metric)
{
	if (metric->requested)
		return false;
	/* -x and -j have no elapsed time. */
	vector_for_each(variant, &metric->variants)
		for (size_t i = 0; !variant->unavailable && i < variant->formula->inputs.count; i++)
			if (!import->has_elapsed &&
			    import->selection.events.items[variant->inputs[i]].hidden)
				return true;
	/* A count of slots is there for other formulas to divide by, and says nothing by itself. */
	return text_equal(metric->unit, "slots");
}

/* The identities that had them go too. */
static void drop_unwanted_metrics(struct import *import)
{
	struct selection *selection = &import->selection;
	int *moved = arena_array(import->arena, int, selection->metrics.count);
	size_t kept = 0;

	for (size_t i = 0; i < selection->metrics.count; i++) {
		moved[i] = is_unwanted(import, &selection->metrics.items[i]) ? NONE : (int)kept;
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

static void keep_shared_advice(struct metric_variant *ours, const struct metric_variant *theirs)
{
	size_t kept = 0;

	vector_for_each(note, &ours->notes) {
		bool shared = false;

		vector_for_each(other, &theirs->notes)
			shared |= text_equal(*note, *other);
		if (shared)
			ours->notes.items[kept++] = *note;
	}
	ours->notes.count = kept;
	ours->other_formula = NULL;
	/* A command that only one of the machines takes would not run as printed. */
	if (!text_equal(ours->guidance.next_groups, theirs->guidance.next_groups))
		ours->guidance.next_groups = NULL;
	if (!text_equal(ours->guidance.locate, theirs->guidance.locate))
		ours->guidance.locate = NULL;
}

static void keep_agreed(struct selection *ours, const struct selection *theirs)
{
	vector_for_each(metric, &ours->metrics) {
		const struct metric *other = NULL;

		vector_for_each(each, &theirs->metrics)
			if (name_equal(each->name, metric->name))
				other = each;
		if (other && agree(ours, metric, theirs, other)) {
			for (size_t i = 0; i < metric->variants.count; i++)
				keep_shared_advice(&metric->variants.items[i],
						   &other->variants.items[i]);
		} else if (metric->variants.count) {
			metric->variants.count = 1;
			metric->variants.items[0] = (struct metric_variant){ NONE, ambiguous_cpu };
			/* One note asks for the CPU, in place of a row for each. */
			metric->requested = false;
		}
	}
}

/* Weighs another machine. Gives -ENOENT where that lacks what -M asks for. */
static int consult(const struct import *import, const char *machine, struct selection *resolved,
		   struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	struct selection theirs;
	int error = open_platform(arena, import, machine, NULL, &platform, diag);

	if (!error)
		error = resolve_copy(arena, import, platform, &theirs, diag);
	if (!error)
		keep_agreed(resolved, &theirs);
	return error;
}

/* Gives what open_best_platform does. */
static int resolve_for(struct import *import, const char *machine, struct selection *resolved,
		       struct pmustat_diag *diag)
{
	int typed = open_best_platform(import, machine, diag);
	int error = typed < 0
			    ? typed
			    : resolve_copy(import->arena, import, import->platform, resolved, diag);

	return error ? error : typed;
}

/* Leaves in `machines` those that have what -M asks for. Gives what open_best_platform does. */
static int resolve_for_all(struct import *import, struct selection *resolved,
			   struct pmustat_diag *diag)
{
	const string_list candidates = import->machines;
	int typed = -ENOENT;

	if (!candidates.count)
		return resolve_for(import, import->options->platform.machine, resolved, diag);
	import->machines = (string_list){ 0 };
	vector_for_each(machine, &candidates) {
		int result;

		if (typed < 0)
			result = typed = resolve_for(import, *machine, resolved, diag);
		else
			result = consult(import, *machine, resolved, diag);

		if (result >= 0)
			vector_push(import->arena, &import->machines, *machine);
		else if (result != -ENOENT)
			return result;
	}
	return typed;
}

static bool may_be_of_one_type(const struct import *import, const struct printed_event *listing)
{
	if (!listing->parts.pmu)
		return import->selection.core_types.count > 1;
	return listing->core_pmu != NONE || name_is_core_type_pmu(listing->parts.pmu);
}

int import_make_metrics(struct import *import, struct pmustat_diag *diag)
{
	const struct reader_options *options = import->options;
	struct selection resolved;
	int error, typed;

	import->core_types = arena_array(import->arena, int, import->core_pmus.count);
	import->type_shares = arena_array(import->arena, double, import->core_pmus.count);
	if (!options->platform.machine && !options->platform.sysroot)
		import_guess_machines(import);
	typed = resolve_for_all(import, &resolved, diag);
	if (typed < 0)
		return typed;
	if (options->advise && !options->request.metrics.count && import->machines.count < 2 &&
	    (!options->request.topdown_level || import_has_printed_tree(import)))
		import_note_missing(import, &resolved);
	if (options->advise)
		import_try_machines(import, &resolved);
	import_note_cpu(import, &resolved);
	error = adopt(import, &resolved, diag);
	if (error)
		return error;
	vector_for_each(listing, &import->listings)
		listing->may_be_away = import->follows_tasks && may_be_of_one_type(import, listing);
	drop_unwanted_metrics(import);
	if (!typed || import->machines.count > 1)
		forget_core_types(import, typed);
	import->core_type_ns =
		arena_array(import->arena, uint64_t, import->selection.core_types.count);
	return 0;
}
