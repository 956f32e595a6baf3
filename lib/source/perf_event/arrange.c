/* Decides where each group opens. */
#include "base/names.h"
#include "base/text.h"
#include "source/perf_event/state.h"

/* A group that counts in this pass. */
struct group_facts {
	const struct group *group;
	bool on_cpus;
	bool some_per_package, all_per_package;
	const struct cpus *uncore_cpus;
	const struct cpus *only_cpus; /* from the term `cpu` */
	const struct cgroup *cgroup;  /* from -G */
};

struct arrangement {
	struct counting *counting;
	const struct target *target;
	struct names known_sites; /* those of earlier runs */
	cgroup_list cgroups;	  /* of --for-each-cgroup */
	const struct cpus *cpus;
	struct cpus package_speakers; /* the first of `cpus` in each package */
	VECTOR(struct group_facts) groups;
};

static const char *site_key(struct arena *arena, const struct site *site)
{
	return arena_printf(arena, "%d\n%s\n%s", site->cpu, site->scope,
			    site->cgroup ? site->cgroup : "");
}

/* The site's index, from an earlier run where it had one. */
static int find_site(struct arrangement *work, struct site site)
{
	struct counting *counting = work->counting;
	int known = work->known_sites.count
			    ? names_find(&work->known_sites, site_key(counting->arena, &site))
			    : NONE;

	if (known != NONE)
		return known;
	site.scope = arena_strdup(counting->measurement_arena, site.scope);
	if (site.cgroup)
		site.cgroup = arena_strdup(counting->measurement_arena, site.cgroup);
	vector_push(counting->measurement_arena, &counting->measurement->sites, site);
	return (int)counting->measurement->sites.count - 1;
}

static void add_reading(struct counting *counting, struct reading reading)
{
	reading_set_up(counting, &reading);
	vector_push(counting->arena, &counting->readings, reading);
}

static struct reading group_reading(const struct group *group, struct reading place)
{
	place.first_member = group->first_member;
	place.member_count = place.descriptors = group->member_count;
	place.core_type = group->core_type;
	return place;
}

/* The CPUs of a core type whose PMU serves another type too; else NULL. */
static const struct cpus *share_of_pmu(const core_type_list *types, int index)
{
	for (size_t other = 0; index != NONE && other < types->count; other++)
		if ((int)other != index &&
		    text_equal(types->items[other].pmu_name, types->items[index].pmu_name))
			return &types->items[index].cpus;
	return NULL;
}

/*
 * The time of a pinned group stops when it loses its counters, as does that of a group that missed
 * its switch. Only another's time can show the loss.
 */
static bool needs_witness(const struct arrangement *work)
{
	const struct counting *counting = work->counting;
	bool can_lose = false;

	vector_for_each(facts, &work->groups) {
		const struct counter *leader = member_counter(counting, facts->group->first_member);

		if (facts->on_cpus)
			continue;
		if (!leader->encoding.pinned && !counting->run.may_pause)
			return false;
		can_lose |= leader->kind != PMU_SOFTWARE;
	}
	/* Mixed cores have their clocks, and a thread that reads itself is told by the kernel. */
	return can_lose && counting->types->count < 2 && !counts_own_thread(&counting->options);
}

static void add_task(struct arrangement *work, struct thread task, const char *label, bool on_exec)
{
	const core_type_list *types = work->counting->types;
	const struct reading place = { .descriptors = 1,
				       .site = find_site(work, (struct site){ label, .cpu = NONE }),
				       .core_type = NONE,
				       .pid = task.tid,
				       .asked_for = task.asked_for,
				       .cpu = ANY_CPU,
				       .on_exec = on_exec };
	struct reading clock = place;

	if (needs_witness(work))
		add_reading(work->counting, clock);
	for (size_t type = 0; types->count > 1 && type < types->count; type++) {
		clock.core_type = (int)type;
		clock.cpus = &types->items[type].cpus;
		add_reading(work->counting, clock);
	}
	vector_for_each(facts, &work->groups) {
		struct reading reading = group_reading(facts->group, place);

		reading.keeps_to_cpus = facts->only_cpus;
		reading.cpus = facts->only_cpus ? facts->only_cpus
						: share_of_pmu(types, reading.core_type);
		if (!facts->on_cpus)
			add_reading(work->counting, reading);
	}
}

/* All are listed before any opens, or one that has inherited would count twice. */
static int add_threads(struct arrangement *work, struct pmustat_diag *diag)
{
	struct counting *counting = work->counting;
	enum scope_kind breakdown = counting->measurement->breakdown;
	int error = target_threads(counting->arena, counting->machine, &counting->tasks,
				   !counting->attach_try, &counting->threads, diag);

	if (error)
		return error;
	vector_for_each(thread, &counting->threads)
		add_task(work, *thread,
			 thread_label(counting->arena, counting->machine, breakdown, thread->tid),
			 false);
	return 0;
}

static bool opens_on(const struct arrangement *work, const struct group_facts *facts, int cpu)
{
	const core_type_list *types = work->counting->types;
	int core_type = facts->group->core_type;

	if (!facts->on_cpus || (facts->only_cpus && !cpus_has(facts->only_cpus, cpu)))
		return false;
	if (facts->uncore_cpus)
		return cpus_has(facts->uncore_cpus, cpu);
	if (facts->all_per_package && !cpus_has(&work->package_speakers, cpu))
		return false;
	return cpus_has(work->cpus, cpu) && (core_type == NONE || types->count < 2 ||
					     cpus_has(&types->items[core_type].cpus, cpu));
}

static int cpu_site(struct arrangement *work, int cpu, const struct cgroup *cgroup)
{
	const struct counting *counting = work->counting;
	enum scope_kind breakdown = counting->measurement->breakdown;
	struct site site = { .cgroup = cgroup ? cgroup->name : NULL,
			     .cpu = cpu,
			     .nested = cgroup && cgroup->nested };

	site.scope = cgroup && breakdown == SCOPE_CGROUP
			     ? cgroup->name
			     : cpu_label(counting->arena, counting->machine, breakdown, cpu);
	return find_site(work, site);
}

static void add_cpu(struct arrangement *work, int cpu, const struct cgroup *cgroup)
{
	struct reading place = { .site = NONE, .pid = EVERY_TASK, .cpu = cpu };

	/* A breakdown has its rows even where nothing can be counted. */
	if (!work->groups.count && cpus_has(work->cpus, cpu))
		cpu_site(work, cpu, cgroup);
	vector_for_each(facts, &work->groups) {
		struct reading reading;

		if (!opens_on(work, facts, cpu))
			continue;
		if (place.site == NONE)
			place.site = cpu_site(work, cpu, cgroup);
		reading = group_reading(facts->group, place);
		reading.cgroup = facts->cgroup ? facts->cgroup : cgroup;
		reading.repeats_package = facts->some_per_package && !facts->uncore_cpus &&
					  !cpus_has(&work->package_speakers, cpu);
		/* A group that falls apart is the only sign that its CPU has been offline. */
		if (reading.descriptors == 1 && !facts->uncore_cpus)
			reading.descriptors++;
		add_reading(work->counting, reading);
	}
}

static int need_cgroup_root(struct counting *counting, struct pmustat_diag *diag)
{
	const char **root = &counting->cgroup_watch.root;

	return *root ? 0 : cgroup_root(counting->arena, counting->machine, root, diag);
}

static int add_cpus(struct arrangement *work, struct pmustat_diag *diag)
{
	struct counting *counting = work->counting;
	int error = 0;

	if (work->target->cgroups.count) {
		error = need_cgroup_root(counting, diag);
		if (!error)
			error = cgroups_expand(counting->arena, counting->cgroup_watch.root,
					       &work->target->cgroups, &work->cgroups, diag);
	}
	for (size_t i = 0; !error && (i == 0 || i < work->cgroups.count); i++)
		cpus_for_each(cpu, machine_online_cpus(counting->machine))
			add_cpu(work, cpu, work->cgroups.count ? &work->cgroups.items[i] : NULL);
	return error;
}

void arrange_late_cpu(struct counting *counting, int cpu)
{
	struct arrangement *work = counting->arrangement;

	work->cpus = &counting->cpu_watch.known;
	for (size_t i = 0; i == 0 || i < work->cgroups.count; i++)
		add_cpu(work, cpu, work->cgroups.count ? &work->cgroups.items[i] : NULL);
}

/* Whether one of `cpus` is in the same package as `cpu`. */
static bool package_has(struct machine *machine, int cpu, const struct cpus *cpus)
{
	struct cpu_place place = machine_cpu_place(machine, cpu);

	cpus_for_each(other, cpus) {
		struct cpu_place there = machine_cpu_place(machine, other);

		if (there.socket == place.socket && there.die == place.die)
			return true;
	}
	return false;
}

/* Each entry of a cpumask stands for a core, a cache or a socket. -C takes those of its CPUs. */
static const struct cpus *entries_for_target(struct arrangement *work, const struct cpus *cpumask)
{
	struct arena *arena = work->counting->arena;
	struct cpus *entries;

	if (!cpus_count(&work->target->cpus))
		return cpumask;
	entries = arena_array(arena, struct cpus, 1);
	cpus_for_each(cpu, &work->target->cpus) {
		int entry = machine_nearest_cpu(work->counting->machine, cpu, cpumask);

		if (entry != NONE)
			cpus_add(arena, entries, entry);
	}
	return entries;
}

static int find_event_cgroup(struct counting *counting, const char *name, struct group_facts *facts,
			     struct pmustat_diag *diag)
{
	struct cgroup *cgroup = arena_array(counting->arena, struct cgroup, 1);
	int error = need_cgroup_root(counting, diag);

	facts->cgroup = cgroup;
	return error ? error
		     : cgroup_find(counting->arena, counting->cgroup_watch.root, name, cgroup,
				   diag);
}

static int study_group(struct arrangement *work, const struct group *group,
		       struct pmustat_diag *diag)
{
	struct counting *counting = work->counting;
	const char *cgroup =
		measurement_event_of(counting->measurement, group->first_member)->cgroup;
	struct group_facts facts = { group, .all_per_package = true };
	const struct cpus *cpumask = NULL;
	int error = cgroup && *cgroup ? find_event_cgroup(counting, cgroup, &facts, diag) : 0;

	if (error || (group->pass != NONE && (unsigned)group->pass != counting->run.pass))
		return error;
	for (int i = 0; i < group->member_count; i++) {
		const struct counter *counter = member_counter(counting, group->first_member + i);

		if (counter->kind == PMU_UNCORE && counter->pmu)
			cpumask = pmu_cpus(counter->pmu);
		facts.some_per_package |= counter->per_package;
		facts.all_per_package &= counter->per_package;
		facts.only_cpus = counter->only_cpus ? counter->only_cpus : facts.only_cpus;
	}
	facts.on_cpus = cpumask || facts.cgroup || target_is_cpus(work->target);
	if (facts.on_cpus && !work->cpus)
		work->cpus = machine_online_cpus(counting->machine);
	if (cpumask)
		facts.uncore_cpus = entries_for_target(work, cpumask);
	else if (facts.on_cpus && facts.some_per_package && !cpus_count(&work->package_speakers))
		cpus_for_each(cpu, work->cpus)
			if (!package_has(counting->machine, cpu, &work->package_speakers))
				cpus_add(counting->arena, &work->package_speakers, cpu);
	vector_push(counting->arena, &work->groups, facts);
	return 0;
}

int arrange_readings(struct counting *counting, struct pmustat_diag *diag)
{
	const struct measurement *measurement = counting->measurement;
	const struct target *target = &counting->options.target;
	struct arena *arena = counting->arena;
	struct arrangement *work = counting->arrangement =
		arena_array(arena, struct arrangement, 1);
	int error = 0;

	*work = (struct arrangement){ counting, target, .known_sites.exact_case = true };
	for (size_t i = 0; i < measurement->sites.count; i++)
		names_put(arena, &work->known_sites, site_key(arena, &measurement->sites.items[i]),
			  (int)i);
	if (target_is_cpus(target))
		error = target_cpus(counting->machine, target, &work->cpus, diag);
	/* The groups of other sources did not come from the planner. */
	vector_for_each(group, &measurement->plan->groups)
		if (!error && measurement->plan->members.items[group->first_member].planned)
			error = study_group(work, group, diag);
	if (!error && target_is_attached(target))
		error = add_threads(work, diag);
	else if (!error && !target_is_cpus(target))
		add_task(work, (struct thread){ counting->run.task }, "task",
			 counting->run.start_on_exec);
	return error || !work->cpus ? error : add_cpus(work, diag);
}
