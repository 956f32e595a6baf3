/* Decides where each group opens. */
#include "base/names.h"
#include "base/text.h"
#include "source/perf_event/state.h"
#include "source/perf_event/support.h"
#include "source/perf_event/user_read.h"

struct arrangement {
	struct counting *counting;
	struct arena *measurement_arena;
	struct measurement *measurement;
	struct machine *machine;
	const struct target *target;
	const struct counting_run *run;
	struct pmustat_diag *diag;

	struct names known_sites;
	cgroup_list cgroups; /* of --for-each-cgroup */
	const struct cpus *cpus;
	struct cpus package_speakers; /* the first of `cpus` in each package */
	struct group_facts *groups;
};

struct group_facts {
	bool active; /* in this pass */
	bool on_cpus;
	bool some_per_package, all_per_package;
	const struct cpus *uncore_cpus;
	const struct cpus *only_cpus; /* from the term `cpu` */
	const struct cgroup *cgroup;  /* from -G */
};

static const char *site_key(struct arena *arena, const struct site *site)
{
	return arena_printf(arena, "%d\n%s\n%s", site->cpu, site->scope,
			    site->cgroup ? site->cgroup : "");
}

static void index_sites(struct arrangement *work)
{
	struct arena *arena = work->counting->arena;

	work->known_sites.exact_case = true;
	for (size_t i = 0; i < work->measurement->sites.count; i++) {
		const char *key = site_key(arena, &work->measurement->sites.items[i]);

		names_put(arena, &work->known_sites, key, (int)i);
	}
}

/* The site's index, from an earlier run where it had one. */
static int find_site(struct arrangement *work, struct site site)
{
	int known = work->known_sites.count
			    ? names_find(&work->known_sites, site_key(work->counting->arena, &site))
			    : NONE;

	if (known != NONE)
		return known;
	site.scope = arena_strdup(work->measurement_arena, site.scope);
	if (site.cgroup)
		site.cgroup = arena_strdup(work->measurement_arena, site.cgroup);
	vector_push(work->measurement_arena, &work->measurement->sites, site);
	return (int)work->measurement->sites.count - 1;
}

/* On mixed cores a thread could move, in mid-read, to a CPU where the instruction faults. */
static bool may_read_in_user_space(const struct counting *counting, const struct reading *reading)
{
	const struct measured_selection *selection = counting->measurement->selection;
	const struct counter_supply *supply;

	if (!HAS_USER_READS || !counts_own_thread(&counting->options) ||
	    counting->options.no_user_reads || selection->core_types.count != 1)
		return false;
	supply = &selection->core_types.items[0].supply;
	/* Arm's instruction counter is closed to such reads, and the group may need it to fit. */
	if (text_equal(selection->arch, "arm64") && supply->fixed > 1 &&
	    (unsigned)reading->member_count > supply->general)
		return false;
	for (int i = 0; i < reading->member_count; i++) {
		const struct counter *counter =
			counter_in_member(counting->measurement, reading->first_member + i);

		if (counter->kind != PMU_CORE || needs_slots_leader(selection->arch, counter))
			return false;
	}
	return true;
}

/* Binds to each of `cpus`, or else to `cpu` alone. */
static void add_reading(struct arrangement *work, struct reading reading, const struct cpus *cpus,
			int cpu)
{
	struct counting *counting = work->counting;

	reading.open_group_count = cpus ? cpus_count(cpus) : 1;
	reading.open_groups =
		arena_array(counting->arena, struct open_group, reading.open_group_count);
	for (size_t i = 0; i < reading.open_group_count; i++) {
		if (cpus)
			cpu = cpus_next(cpus, i ? cpu : NONE);
		reading.open_groups[i].cpu = cpu;
	}
	for (int i = 0; i < reading.member_count; i++)
		reading.has_levels |=
			event_in_member(work->measurement, reading.first_member + i)->snapshot;
	for (int i = 0; i < reading.member_count; i++)
		reading.has_fractions |= needs_slots_leader(
			work->measurement->selection->arch,
			counter_in_member(work->measurement, reading.first_member + i));
	reading.in_user_space = may_read_in_user_space(counting, &reading);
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
	const struct measured_plan *plan = work->measurement->plan;
	bool can_lose = false;

	for (size_t i = 0; i < plan->groups.count; i++) {
		const struct counter *leader =
			counter_in_member(work->measurement, plan->groups.items[i].first_member);

		if (!work->groups[i].active || work->groups[i].on_cpus)
			continue;
		if (!leader->encoding.pinned && !work->run->may_pause)
			return false;
		can_lose |= leader->kind != PMU_SOFTWARE;
	}
	/* Mixed cores have their clocks, and a thread that reads itself is told by the kernel. */
	return can_lose && work->measurement->selection->core_types.count < 2 &&
	       !counts_own_thread(&work->counting->options);
}

static void add_task(struct arrangement *work, pid_t pid, const char *label, bool on_exec)
{
	const core_type_list *types = &work->measurement->selection->core_types;
	const struct measured_plan *plan = work->measurement->plan;
	struct reading place = { .site = find_site(work, (struct site){ label, .cpu = NONE }),
				 .pid = pid,
				 .on_exec = on_exec };
	struct reading clock = place;

	clock.descriptors = 1;
	clock.core_type = NONE;
	if (needs_witness(work))
		add_reading(work, clock, NULL, ANY_CPU);
	for (size_t type = 0; types->count > 1 && type < types->count; type++) {
		clock.core_type = (int)type;
		add_reading(work, clock, &types->items[type].cpus, ANY_CPU);
	}
	for (size_t i = 0; i < plan->groups.count; i++) {
		const struct group *group = &plan->groups.items[i];

		struct reading reading = group_reading(group, place);
		const struct cpus *cpus = work->groups[i].only_cpus;

		reading.keeps_to_cpus = cpus;
		if (work->groups[i].active && !work->groups[i].on_cpus)
			add_reading(work, reading,
				    cpus ? cpus : share_of_pmu(types, group->core_type), ANY_CPU);
	}
}

static int add_tasks(struct arrangement *work)
{
	struct counting *counting = work->counting;
	int error;

	if (!target_is_attached(work->target)) {
		add_task(work, work->run->task, "task", work->run->start_on_exec);
		return 0;
	}
	/* All are listed before any opens, or one that has inherited would count twice. */
	error = target_threads(counting->arena, work->machine, &counting->tasks,
			       !counting->attach_try, &counting->threads, work->diag);
	for (size_t i = 0; !error && i < counting->threads.count; i++) {
		pid_t tid = counting->threads.items[i].tid;

		add_task(work, tid,
			 thread_label(counting->arena, work->machine, work->measurement->breakdown,
				      tid),
			 false);
	}
	return error;
}

static bool opens_on(const struct arrangement *work, size_t index, int cpu)
{
	const core_type_list *types = &work->measurement->selection->core_types;
	const struct group_facts *facts = &work->groups[index];
	int core_type = work->measurement->plan->groups.items[index].core_type;

	if (!facts->active || !facts->on_cpus ||
	    (facts->only_cpus && !cpus_has(facts->only_cpus, cpu)))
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
	enum scope_kind breakdown = work->measurement->breakdown;
	struct site site = { .cgroup = cgroup ? cgroup->name : NULL,
			     .cpu = cpu,
			     .nested = cgroup && cgroup->nested };

	site.scope = cgroup && breakdown == SCOPE_CGROUP
			     ? cgroup->name
			     : cpu_label(work->counting->arena, work->machine, breakdown, cpu);
	return find_site(work, site);
}

static void add_cpu(struct arrangement *work, int cpu, const struct cgroup *cgroup)
{
	struct reading place = { .site = NONE, .pid = EVERY_TASK };

	/* A breakdown has its rows even where nothing can be counted. */
	if (!work->measurement->plan->groups.count && cpus_has(work->cpus, cpu))
		cpu_site(work, cpu, cgroup);
	for (size_t i = 0; i < work->measurement->plan->groups.count; i++) {
		const struct group_facts *facts = &work->groups[i];
		struct reading reading;

		if (!opens_on(work, i, cpu))
			continue;
		if (place.site == NONE)
			place.site = cpu_site(work, cpu, cgroup);
		reading = group_reading(&work->measurement->plan->groups.items[i], place);
		reading.cgroup = facts->cgroup ? facts->cgroup : cgroup;
		reading.repeats_package = facts->some_per_package && !facts->uncore_cpus &&
					  !cpus_has(&work->package_speakers, cpu);
		/* A group that falls apart is the only sign that its CPU has been offline. */
		if (reading.descriptors == 1 && !facts->uncore_cpus)
			reading.descriptors++;
		add_reading(work, reading, NULL, cpu);
	}
}

static int need_cgroup_root(struct arrangement *work)
{
	const char **root = &work->counting->cgroup_watch.root;

	return *root ? 0 : cgroup_root(work->counting->arena, work->machine, root, work->diag);
}

static int add_cpus(struct arrangement *work)
{
	struct counting *counting = work->counting;
	const struct cpus *online = machine_online_cpus(work->machine);
	int error = 0;

	if (work->target->cgroups.count) {
		error = need_cgroup_root(work);
		if (!error)
			error = cgroups_expand(counting->arena, counting->cgroup_watch.root,
					       &work->target->cgroups, &work->cgroups, work->diag);
	}
	for (size_t i = 0; !error && (i == 0 || i < work->cgroups.count); i++)
		cpus_for_each(cpu, online)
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

/* Whether one of `cpus` below `limit` is in the same package as `cpu`. */
static bool package_has(struct machine *machine, int cpu, const struct cpus *cpus, int limit)
{
	struct cpu_place place = machine_cpu_place(machine, cpu);

	for (int other = cpus_next(cpus, NONE); other != NONE && other < limit;
	     other = cpus_next(cpus, other)) {
		struct cpu_place there = machine_cpu_place(machine, other);

		if (there.socket == place.socket && there.die == place.die)
			return true;
	}
	return false;
}

static void find_package_speakers(struct arrangement *work)
{
	if (cpus_count(&work->package_speakers))
		return;
	cpus_for_each(cpu, work->cpus)
		if (!package_has(work->machine, cpu, &work->package_speakers, cpu))
			cpus_add(work->counting->arena, &work->package_speakers, cpu);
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
		int entry = machine_nearest_cpu(work->machine, cpu, cpumask);

		if (entry != NONE)
			cpus_add(arena, entries, entry);
	}
	return entries;
}

static int find_event_cgroup(struct arrangement *work, const char *name, struct group_facts *facts)
{
	struct cgroup *cgroup = arena_array(work->counting->arena, struct cgroup, 1);
	int error = need_cgroup_root(work);

	facts->cgroup = cgroup;
	return error ? error
		     : cgroup_find(work->counting->arena, work->counting->cgroup_watch.root, name,
				   cgroup, work->diag);
}

static int study_group(struct arrangement *work, const struct group *group,
		       struct group_facts *facts)
{
	const char *cgroup = event_in_member(work->measurement, group->first_member)->cgroup;
	const struct cpus *cpumask = NULL;
	int error = 0;

	facts->active = group->pass == NONE || (unsigned)group->pass == work->run->pass;
	facts->all_per_package = true;
	for (int i = 0; i < group->member_count; i++) {
		const struct counter *counter =
			counter_in_member(work->measurement, group->first_member + i);

		if (counter->kind == PMU_UNCORE && counter->pmu)
			cpumask = pmu_cpus(counter->pmu);
		facts->some_per_package |= counter->per_package;
		facts->all_per_package &= counter->per_package;
		facts->only_cpus = counter->only_cpus ? counter->only_cpus : facts->only_cpus;
	}
	if (cgroup && *cgroup)
		error = find_event_cgroup(work, cgroup, facts);
	facts->on_cpus = cpumask || facts->cgroup || target_is_cpus(work->target);
	if (!error && facts->on_cpus && !work->cpus)
		error = target_cpus(work->machine, work->target, &work->cpus, work->diag);
	if (error)
		return error;
	if (cpumask) {
		facts->uncore_cpus = entries_for_target(work, cpumask);
		return 0;
	}
	if (facts->on_cpus && facts->some_per_package)
		find_package_speakers(work);
	return 0;
}

int arrange_readings(struct counting *counting, struct arena *arena,
		     struct measurement *measurement, struct pmustat_diag *diag)
{
	size_t group_count = measurement->plan->groups.count;
	struct arrangement work = {
		.counting = counting,
		.measurement_arena = arena,
		.measurement = measurement,
		.machine = platform_machine(counting->options.platform),
		.target = &counting->options.target,
		.run = &counting->run,
		.diag = diag,
		.groups = arena_array(counting->arena, struct group_facts, group_count),
	};
	int error = 0;

	index_sites(&work);
	for (size_t i = 0; !error && i < group_count; i++)
		error = study_group(&work, &measurement->plan->groups.items[i], &work.groups[i]);
	if (!error && !group_count && target_is_cpus(work.target))
		error = target_cpus(work.machine, work.target, &work.cpus, diag);
	if (!error && !target_is_cpus(work.target))
		error = add_tasks(&work);
	if (!error && work.cpus)
		error = add_cpus(&work);
	counting->arrangement = arena_array(counting->arena, struct arrangement, 1);
	*counting->arrangement = work;
	return error;
}
