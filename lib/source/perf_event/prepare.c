/* Plans, tries the plan on the kernel, and plans again around what does not run. */
#include "base/notes.h"
#include "base/text.h"
#include "source/perf_event/places.h"
#include "source/perf_event/probe.h"
#include "source/perf_event/refusal.h"
#include "source/perf_event/support.h"

enum {
	ROUND_LIMIT = 32
};

struct replanning {
	struct arena *arena;
	const struct counting_options *options;
	struct machine *machine;
	struct selection *selection;
	struct pmustat_diag *diag;
	struct plan_options rules;
	struct plan *plan;
	string_list notes;
	bool *measured; /* for each core type: its free counters have been counted */
	bool *limited;	/* for each core type: this round has found a limit */
	bool changed;	/* this round has learnt something */
};

/* The members of a planned group that need a counter, less any that are not to blame. */
struct suspects {
	struct probe probe;
	const struct group *group;
	struct encoding encodings[PROBE_MEMBER_LIMIT];
	int counters[PROBE_MEMBER_LIMIT];
	size_t count;
	int fate;
};

static struct counter *suspect(const struct replanning *replanning, const struct suspects *suspects,
			       size_t nth)
{
	return &replanning->selection->counters.items[suspects->counters[nth]];
}

static const struct event *event_of(const struct replanning *replanning,
				    const struct counter *counter)
{
	return &replanning->selection->events.items[counter->event];
}

static void gather(const struct replanning *replanning, const struct group *group,
		   struct suspects *suspects)
{
	suspects->group = group;
	suspects->count = 0;
	for (int i = 0; i < group->member_count && suspects->count < PROBE_MEMBER_LIMIT; i++) {
		const struct member *member =
			&replanning->plan->members.items[group->first_member + i];

		if (replanning->selection->counters.items[member->counter].kind == PMU_SOFTWARE)
			continue;
		suspects->encodings[suspects->count] = member->encoding;
		suspects->counters[suspects->count++] = member->counter;
	}
}

static int first_shared_cpu(const struct cpus *cpus, const struct cpus *others)
{
	cpus_for_each(cpu, cpus)
		if (!others || cpus_has(others, cpu))
			return cpu;
	return NONE;
}

/* Gives false where the group will open nowhere. */
static bool place_probe(const struct replanning *replanning, struct suspects *suspects)
{
	const core_type_list *types = &replanning->selection->core_types;
	const struct counter *first = suspect(replanning, suspects, 0);
	int core_type = suspects->group->core_type;
	const struct cpus *own = NULL, *cpus = NULL;

	if (types->count > 1 && core_type != NONE)
		own = &types->items[core_type].cpus;
	suspects->probe = (struct probe){ replanning->options, ANY_CPU, own };
	if (first->kind == PMU_UNCORE && first->pmu)
		cpus = pmu_cpus(first->pmu);
	else if (target_is_cpus(&replanning->options->target))
		target_cpus(replanning->machine, &replanning->options->target, &cpus, NULL);
	if (cpus)
		suspects->probe =
			(struct probe){ replanning->options, first_shared_cpu(cpus, own) };
	return !cpus || suspects->probe.cpu != NONE;
}

/* The watchdog never takes the counter that Intel's top-down events need. */
static bool is_slots_counter_held(const struct replanning *replanning,
				  const struct suspects *suspects)
{
	return text_equal(replanning->selection->arch, "x86") &&
	       suspects->encodings[0].config[0] == INTEL_SLOTS &&
	       probe_group(&suspects->probe, suspects->encodings, 1) == GROUP_STARVED;
}

static void explain_starvation(const struct replanning *replanning, const struct suspects *suspects,
			       struct pmustat_diag *why)
{
	int core_type = suspects->group->core_type;
	struct free_counters spare = { 0 };

	if (core_type != NONE)
		probe_free_counters(&suspects->probe, &replanning->selection->core_types, core_type,
				    suspects->encodings, &spare);
	explain_held_counters(replanning->machine,
			      core_type != NONE && !spare.several_held &&
				      !is_slots_counter_held(replanning, suspects),
			      why);
}

static int refuse_user_group(const struct replanning *replanning, const struct suspects *suspects)
{
	CLEANUP(buffer_release) struct buffer names = { 0 };
	struct pmustat_diag why = { .cause = "the kernel's driver cannot count these together" };

	for (size_t i = 0; i < suspects->count; i++)
		buffer_printf(&names, "%s%s", i ? "," : "",
			      event_of(replanning, suspect(replanning, suspects, i))->name);
	if (suspects->fate == GROUP_STARVED)
		explain_starvation(replanning, suspects, &why);
	diag_set(replanning->diag, NULL, "the group {%s} can never run: %s", buffer_text(&names),
		 why.cause);
	diag_remedy(replanning->diag, "%s%smake the group smaller, or drop its braces", why.remedy,
		    *why.remedy ? "; or " : "");
	return -ENOSPC;
}

static void note_limit(struct replanning *replanning, const struct core_type *type,
		       const struct free_counters *spare)
{
	struct pmustat_diag why;

	if (spare->held_by_others)
		explain_held_counters(replanning->machine, !spare->several_held, &why);
	else
		diag_set(&why, "in a virtual machine, a larger or bare-metal instance has more",
			 "the kernel offers fewer counters than planned for");
	notes_add(replanning->arena, &replanning->notes,
		  "%s, so the plan uses the %u general counter%s free on %s%s; %s", why.cause,
		  spare->general, spare->general == 1 ? " that is" : "s that are", type->name,
		  spare->cycle_counter_held ? " and not the cycle counter" : "", why.remedy);
}

/* Gives whether the core type has fewer counters than the plan assumed. */
static bool find_limit(struct replanning *replanning, const struct suspects *suspects)
{
	const core_type_list *types = &replanning->selection->core_types;
	int index = suspects->group->core_type;
	const struct core_type *type;
	struct free_counters spare;

	if (index == NONE || replanning->measured[index])
		return false;
	replanning->measured[index] = true;
	type = &types->items[index];
	if (!probe_free_counters(&suspects->probe, types, index, suspects->encodings, &spare) ||
	    !spare.general)
		return false;
	if (type->supply.general && spare.general >= type->supply.general &&
	    !spare.cycle_counter_held)
		return false;
	note_limit(replanning, type, &spare);
	vector_push(replanning->arena, &replanning->rules.limits,
		    (struct plan_limit){ suspects->group->pmu_name, index, spare.general,
					 spare.cycle_counter_held });
	replanning->limited[index] = replanning->changed = true;
	return true;
}

static void drop_suspect(struct suspects *suspects, size_t nth)
{
	suspects->count--;
	for (size_t i = nth; i < suspects->count; i++) {
		suspects->encodings[i] = suspects->encodings[i + 1];
		suspects->counters[i] = suspects->counters[i + 1];
	}
}

/* Leaves a set that fails, but runs without any one of its members. */
static void narrow(const struct replanning *replanning, struct suspects *suspects)
{
	size_t kept_leaders = 0;

	for (size_t i = 0; i < suspects->count; i++)
		if (needs_slots_leader(replanning->selection->arch,
				       suspect(replanning, suspects, i)))
			kept_leaders = 1;
	for (size_t nth = suspects->count; nth-- > kept_leaders && suspects->count > 1;) {
		struct suspects fewer = *suspects;

		drop_suspect(&fewer, nth);
		fewer.fate = probe_group(&fewer.probe, fewer.encodings, fewer.count);
		if (fewer.fate > GROUP_RUNS)
			*suspects = fewer;
	}
}

/* No grouping helps one counter that does not run, but another of its codes may. */
static void handle_lone_suspect(struct replanning *replanning, const struct suspects *suspects)
{
	struct counter *counter = suspect(replanning, suspects, 0);
	uint64_t tried = suspects->encodings[0].config[0];
	struct pmustat_diag why;

	vector_for_each(code, &counter->alternatives) {
		if (*code == tried) {
			*code = counter->alternatives.items[--counter->alternatives.count];
			replanning->changed = true;
			return;
		}
	}
	if (suspects->fate == GROUP_REFUSED) {
		counter->unsupported = "the kernel's driver has no counter for it";
		replanning->changed = true;
		return;
	}
	explain_starvation(replanning, suspects, &why);
	notes_add(replanning->arena, &replanning->notes,
		  "some events may never get a counter: %s; %s", why.cause, why.remedy);
}

static void add_veto(struct replanning *replanning, const struct suspects *suspects)
{
	struct pmustat_diag why;
	struct plan_veto veto = { 0 };

	for (size_t i = 0; i < suspects->count; i++)
		vector_push(replanning->arena, &veto.counters, suspects->counters[i]);
	replanning->changed = true;
	vector_push(replanning->arena, &replanning->rules.vetoes, veto);
	if (suspects->fate == GROUP_REFUSED) {
		notes_add(replanning->arena, &replanning->notes,
			  "the kernel refused a group on %s, so it was planned again",
			  suspects->group->pmu_name);
		return;
	}
	explain_starvation(replanning, suspects, &why);
	notes_add(replanning->arena, &replanning->notes,
		  "%s, so a group on %s was planned again; %s", why.cause,
		  suspects->group->pmu_name, why.remedy);
}

static int learn_from(struct replanning *replanning, struct suspects *suspects)
{
	const struct event *event = event_of(replanning, suspect(replanning, suspects, 0));

	if (event->user_group != NONE && !event->weak && suspects->count > 1)
		return refuse_user_group(replanning, suspects);
	if (is_slots_counter_held(replanning, suspects))
		suspects->count = 1;
	else if (find_limit(replanning, suspects))
		return 0;
	narrow(replanning, suspects);
	if (suspects->count == 1)
		handle_lone_suspect(replanning, suspects);
	else
		add_veto(replanning, suspects);
	return 0;
}

static int try_group(struct replanning *replanning, const struct group *group)
{
	struct suspects suspects;

	gather(replanning, group, &suspects);
	if (group->core_type == NONE ? suspects.count < 2
				     : !suspects.count || replanning->limited[group->core_type])
		return 0;
	if (!place_probe(replanning, &suspects))
		return 0;
	suspects.fate = probe_group(&suspects.probe, suspects.encodings, suspects.count);
	/* Any other failure comes back when the group is opened, where it can be explained. */
	return suspects.fate > GROUP_RUNS ? learn_from(replanning, &suspects) : 0;
}

static int plan_and_try(struct replanning *replanning)
{
	struct plan *plan;
	int error = plan_make(replanning->arena, replanning->selection, &replanning->rules, &plan,
			      replanning->diag);

	if (error && replanning->notes.count)
		diag_prefix(replanning->diag, "%s", replanning->notes.items[0]);
	if (error)
		return error;
	replanning->plan = plan;
	replanning->changed = false;
	memset(replanning->limited, 0, replanning->selection->core_types.count * sizeof(bool));
	for (size_t i = 0; !error && i < plan->groups.count; i++)
		error = try_group(replanning, &plan->groups.items[i]);
	return error;
}

static bool smt_matters(const struct replanning *replanning)
{
	double on;

	vector_for_each(counter, &replanning->selection->counters)
		if (counter->kind == PMU_CORE && !counter->unsupported)
			return text_equal(replanning->selection->arch, "x86") &&
			       machine_literal(replanning->machine, "smt_on", &on) == 0 && on > 0;
	return false;
}

static int replan_until_schedulable(struct replanning *replanning)
{
	int error;

	/* The setting can read 1 while every counter is free, so only a probe is believed. */
	replanning->rules.watchdog = false;
	replanning->rules.smt |= smt_matters(replanning);
	/* The caller's lists must not grow in place. */
	replanning->rules.limits.capacity = replanning->rules.vetoes.capacity = 0;
	error = plan_and_try(replanning);
	for (int round = 1; !error && replanning->changed && round < ROUND_LIMIT; round++)
		error = plan_and_try(replanning);
	if (error)
		return error;
	if (replanning->changed)
		notes_add(replanning->arena, &replanning->notes,
			  "no plan was found that the kernel runs in full; --metric-no-group may "
			  "help");
	vector_for_each(note, &replanning->notes)
		notes_add(replanning->arena, &replanning->plan->notes, "%s", *note);
	return 0;
}

int counting_prepare(struct arena *arena, const struct counting_options *options,
		     struct selection *selection, struct measurement *measurement,
		     struct pmustat_diag *diag)
{
	const struct target *target = &options->target;
	struct replanning replanning = {
		.arena = arena,
		.options = options,
		.machine = platform_machine(options->platform),
		.selection = selection,
		.diag = diag,
		.rules = options->plan,
		.measured = arena_array(arena, bool, selection->core_types.count),
		.limited = arena_array(arena, bool, selection->core_types.count),
	};
	int error = check_support(arena, options, selection, diag);

	if (!error)
		error = replan_until_schedulable(&replanning);
	if (error)
		return error;
	measurement->selection = selection_measured(arena, selection);
	measurement->plan = plan_measured(arena, replanning.plan);
	measurement->breakdown = target->breakdown == SCOPE_TOTAL && target->cgroups.count
					 ? SCOPE_CGROUP
					 : target->breakdown;
	return 0;
}
