/* Plans, tries the plan on the kernel, and plans again around what does not run. */
#include "base/notes.h"
#include "base/text.h"
#include "count/places.h"
#include "count/probe.h"
#include "count/refusal.h"
#include "count/support.h"

enum {
	ROUND_LIMIT = 32
};

struct settling {
	struct arena *arena;
	const struct count_options *options;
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
	int verdict;
};

static struct counter *suspect(const struct settling *settling, const struct suspects *suspects,
			       size_t nth)
{
	return &settling->selection->counters.items[suspects->counters[nth]];
}

static const struct event *event_of(const struct settling *settling, const struct counter *counter)
{
	return &settling->selection->events.items[counter->event];
}

static void gather(const struct settling *settling, const struct group *group,
		   struct suspects *suspects)
{
	suspects->group = group;
	suspects->count = 0;
	for (int i = 0; i < group->slot_count && suspects->count < PROBE_MEMBER_LIMIT; i++) {
		const struct slot *slot = &settling->plan->slots.items[group->first_slot + i];

		if (settling->selection->counters.items[slot->counter].kind == PMU_SOFTWARE)
			continue;
		suspects->encodings[suspects->count] = slot->encoding;
		suspects->counters[suspects->count++] = slot->counter;
	}
}

static int first_shared_cpu(const struct cpus *cpus, const struct cpus *others)
{
	cpus_for_each(cpu, cpus)
		if (!others || cpus_has(others, cpu))
			return cpu;
	return NONE;
}

/* Gives 1, 0 where the group will open nowhere, or -errno. */
static int place_probe(const struct settling *settling, struct suspects *suspects)
{
	const core_type_list *types = &settling->selection->core_types;
	const struct counter *first = suspect(settling, suspects, 0);
	int core_type = suspects->group->core_type;
	const struct cpus *own = NULL, *cpus = NULL;

	if (types->count > 1 && core_type != NONE)
		own = &types->items[core_type].cpus;
	suspects->probe = (struct probe){ settling->options, ANY_CPU, own };
	if (first->kind == PMU_UNCORE && first->pmu) {
		cpus = pmu_cpus(first->pmu);
	} else if (target_is_cpus(&settling->options->target)) {
		int error = target_cpus(settling->machine, &settling->options->target, &cpus,
					settling->diag);

		if (error)
			return error;
	}
	if (cpus)
		suspects->probe = (struct probe){ settling->options, first_shared_cpu(cpus, own) };
	return !cpus || suspects->probe.cpu != NONE;
}

static void explain_starvation(const struct settling *settling, const struct suspects *suspects,
			       struct pmustat_diag *why)
{
	int core_type = suspects->group->core_type;
	struct free_counters spare = { 0 };

	if (core_type != NONE)
		probe_free_counters(&suspects->probe, &settling->selection->core_types, core_type,
				    suspects->encodings, &spare);
	explain_held_counters(settling->machine, core_type != NONE && !spare.several_held, why);
}

static int refuse_user_group(const struct settling *settling, const struct suspects *suspects)
{
	CLEANUP(buffer_release) struct buffer names = { 0 };
	struct pmustat_diag why = { .cause = "the kernel's driver cannot count these together" };

	for (size_t i = 0; i < suspects->count; i++)
		buffer_printf(&names, "%s%s", i ? "," : "",
			      event_of(settling, suspect(settling, suspects, i))->name);
	if (suspects->verdict == GROUP_STARVED)
		explain_starvation(settling, suspects, &why);
	diag_set(settling->diag, NULL, "the group {%s} can never run: %s", buffer_text(&names),
		 why.cause);
	diag_remedy(settling->diag, "%s%smake the group smaller, or drop its braces", why.remedy,
		    *why.remedy ? "; or " : "");
	return -ENOSPC;
}

static bool note_limit(struct settling *settling, const struct core_type *type,
		       const struct free_counters *spare)
{
	struct pmustat_diag why;

	if (spare->held_by_others)
		explain_held_counters(settling->machine, !spare->several_held, &why);
	else
		diag_set(&why, "in a virtual machine, a larger or bare-metal instance has more",
			 "the kernel offers fewer counters than planned for");
	return notes_add(settling->arena, &settling->notes,
			 "%s, so the plan uses the %u general counter%s free on %s%s; %s",
			 why.cause, spare->general, spare->general == 1 ? " that is" : "s that are",
			 type->name, spare->cycle_counter_held ? " and not the cycle counter" : "",
			 why.remedy);
}

/* Gives 1 where the core type has fewer counters than the plan assumed, 0, or -errno. */
static int find_limit(struct settling *settling, const struct suspects *suspects)
{
	const core_type_list *types = &settling->selection->core_types;
	int index = suspects->group->core_type;
	const struct core_type *type;
	struct free_counters spare;

	if (index == NONE || settling->measured[index])
		return 0;
	settling->measured[index] = true;
	type = &types->items[index];
	if (!probe_free_counters(&suspects->probe, types, index, suspects->encodings, &spare) ||
	    !spare.general)
		return 0;
	if (type->supply.general && spare.general >= type->supply.general &&
	    !spare.cycle_counter_held)
		return 0;
	if (!note_limit(settling, type, &spare) ||
	    !vector_push(settling->arena, &settling->rules.limits,
			 (struct plan_limit){ suspects->group->pmu_name, index, spare.general,
					      spare.cycle_counter_held }))
		return diag_no_memory(settling->diag);
	settling->limited[index] = settling->changed = true;
	return 1;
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
static void narrow(const struct settling *settling, struct suspects *suspects)
{
	size_t kept_leaders = 0;

	for (size_t i = 0; i < suspects->count; i++)
		if (needs_slots_leader(settling->selection, suspect(settling, suspects, i)))
			kept_leaders = 1;
	for (size_t nth = suspects->count; nth-- > kept_leaders && suspects->count > 1;) {
		struct suspects fewer = *suspects;

		drop_suspect(&fewer, nth);
		fewer.verdict = probe_group(&fewer.probe, fewer.encodings, fewer.count);
		if (fewer.verdict > GROUP_RUNS)
			*suspects = fewer;
	}
}

/* No grouping helps one counter that does not run, but another of its codes may. */
static bool handle_lone_suspect(struct settling *settling, const struct suspects *suspects)
{
	struct counter *counter = suspect(settling, suspects, 0);
	uint64_t tried = suspects->encodings[0].config[0];
	struct pmustat_diag why;

	vector_for_each(code, &counter->alternatives) {
		if (*code == tried) {
			*code = counter->alternatives.items[--counter->alternatives.count];
			settling->changed = true;
			return true;
		}
	}
	if (suspects->verdict == GROUP_REFUSED) {
		counter->unsupported = "the kernel's driver has no counter for it";
		settling->changed = true;
		return true;
	}
	explain_starvation(settling, suspects, &why);
	return notes_add(settling->arena, &settling->notes,
			 "some events may never get a counter: %s; %s", why.cause, why.remedy);
}

static bool add_veto(struct settling *settling, const struct suspects *suspects)
{
	struct pmustat_diag why;
	struct plan_veto veto = { 0 };

	for (size_t i = 0; i < suspects->count; i++)
		if (!vector_push(settling->arena, &veto.counters, suspects->counters[i]))
			return false;
	settling->changed = true;
	if (!vector_push(settling->arena, &settling->rules.vetoes, veto))
		return false;
	if (suspects->verdict == GROUP_REFUSED)
		return notes_add(settling->arena, &settling->notes,
				 "the kernel refused a group on %s, so it was planned again",
				 suspects->group->pmu_name);
	explain_starvation(settling, suspects, &why);
	return notes_add(settling->arena, &settling->notes,
			 "%s, so a group on %s was planned again; %s", why.cause,
			 suspects->group->pmu_name, why.remedy);
}

static int learn_from(struct settling *settling, struct suspects *suspects)
{
	const struct event *event = event_of(settling, suspect(settling, suspects, 0));
	int found;

	if (event->user_group != NONE && !event->weak && suspects->count > 1)
		return refuse_user_group(settling, suspects);
	found = find_limit(settling, suspects);
	if (found)
		return found < 0 ? found : 0;
	narrow(settling, suspects);
	if (suspects->count == 1 ? handle_lone_suspect(settling, suspects)
				 : add_veto(settling, suspects))
		return 0;
	return diag_no_memory(settling->diag);
}

static int try_group(struct settling *settling, const struct group *group)
{
	struct suspects suspects;
	int placed;

	gather(settling, group, &suspects);
	if (group->core_type == NONE ? suspects.count < 2
				     : !suspects.count || settling->limited[group->core_type])
		return 0;
	placed = place_probe(settling, &suspects);
	if (placed <= 0)
		return placed;
	suspects.verdict = probe_group(&suspects.probe, suspects.encodings, suspects.count);
	/* Any other failure comes back when the group is opened, where it can be explained. */
	return suspects.verdict > GROUP_RUNS ? learn_from(settling, &suspects) : 0;
}

static int plan_and_try(struct settling *settling)
{
	struct plan *plan;
	int error = plan_make(settling->arena, settling->selection, &settling->rules, &plan,
			      settling->diag);

	if (error && settling->notes.count)
		diag_prefix(settling->diag, "%s", settling->notes.items[0]);
	if (error)
		return error;
	settling->plan = plan;
	settling->changed = false;
	memset(settling->limited, 0, settling->selection->core_types.count * sizeof(bool));
	for (size_t i = 0; !error && i < plan->groups.count; i++)
		error = try_group(settling, &plan->groups.items[i]);
	return error;
}

static bool smt_matters(const struct settling *settling)
{
	double on;

	vector_for_each(counter, &settling->selection->counters)
		if (counter->kind == PMU_CORE && !counter->unsupported)
			return text_equal(settling->selection->arch, "x86") &&
			       machine_literal(settling->machine, "smt_on", &on) == 0 && on > 0;
	return false;
}

static int settle(struct settling *settling)
{
	int error;

	/* The setting can read 1 while every counter is free, so only a probe is believed. */
	settling->rules.watchdog = false;
	settling->rules.smt |= smt_matters(settling);
	/* The caller's lists must not grow in place. */
	settling->rules.limits.capacity = settling->rules.vetoes.capacity = 0;
	error = plan_and_try(settling);
	for (int round = 1; !error && settling->changed && round < ROUND_LIMIT; round++)
		error = plan_and_try(settling);
	if (error)
		return error;
	if (settling->changed &&
	    !notes_add(
		    settling->arena, &settling->notes,
		    "no plan was found that the kernel runs in full; --metric-no-group may help"))
		return diag_no_memory(settling->diag);
	vector_for_each(note, &settling->notes)
		if (!notes_add(settling->arena, &settling->plan->notes, "%s", *note))
			return diag_no_memory(settling->diag);
	return 0;
}

int count_prepare(struct arena *arena, const struct count_options *options,
		  struct selection *selection, struct layout *layout, struct pmustat_diag *diag)
{
	const struct target *target = &options->target;
	struct settling settling = {
		.arena = arena,
		.options = options,
		.machine = platform_machine(options->platform),
		.selection = selection,
		.diag = diag,
		.rules = options->plan,
		.measured = arena_array(arena, bool, selection->core_types.count),
		.limited = arena_array(arena, bool, selection->core_types.count),
	};
	int error;

	if (!settling.measured || !settling.limited)
		return diag_no_memory(diag);
	error = check_support(arena, options, selection, diag);
	if (!error)
		error = settle(&settling);
	if (error)
		return error;
	layout->selection = selection;
	layout->plan = settling.plan;
	layout->breakdown = target->breakdown == SCOPE_TOTAL && target->cgroups.count
				    ? SCOPE_CGROUP
				    : target->breakdown;
	return 0;
}
