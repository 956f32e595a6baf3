#include "eval/scopes.h"

static void add_fixed_scopes(struct arena *arena, const struct measured_selection *selection,
			     struct scopes *scopes)
{
	vector_push(arena, &scopes->list,
		    (struct scope){ .kind = SCOPE_TOTAL, .name = "total", .core_type = NONE });
	for (size_t i = 0; has_mixed_cores(selection) && i < selection->core_types.count; i++) {
		const struct core_type *type = &selection->core_types.items[i];

		vector_push(arena, &scopes->list,
			    (struct scope){ .kind = SCOPE_CORE_TYPE,
					    .name = type->name,
					    .core_type = (int)i,
					    .cpu_count = (unsigned)cpus_count(&type->cpus) });
	}
	scopes->first_of_breakdown = scopes->list.count;
	scopes->index.exact_case = true;
}

static int core_type_of(const struct measured_selection *selection, int cpu)
{
	for (size_t i = 0; has_mixed_cores(selection) && i < selection->core_types.count; i++)
		if (cpus_has(&selection->core_types.items[i].cpus, cpu))
			return (int)i;
	return NONE;
}

static void count_cpu(struct arena *arena, struct scope *scope, const struct site *site)
{
	scope->cpu_count += site->cpu_count;
	if (!site->cpu_count && site->cpu != NONE && !cpus_has(&scope->cpus, site->cpu)) {
		scope->cpu_count++;
		cpus_add(arena, &scope->cpus, site->cpu);
	}
}

/* Gives the site's scope in the breakdown, which may be new; or NONE. */
static int join_scope(struct arena *arena, const struct measurement *measurement,
		      struct scopes *scopes, const struct site *site)
{
	const char *cgroup = site->cgroup ? site->cgroup : "", *key;
	const struct scope own = { .kind = measurement->breakdown,
				   .name = measurement->breakdown == SCOPE_CGROUP ? cgroup
										  : site->scope,
				   .cgroup = site->cgroup,
				   .core_type = core_type_of(measurement->selection, site->cpu) };
	int index;

	if (own.kind == SCOPE_TOTAL || !own.name)
		return NONE;
	key = arena_printf(arena, "%zu:%s%s", strlen(own.name), own.name, cgroup);
	index = names_find(&scopes->index, key);
	if (index == NONE) {
		index = (int)scopes->list.count;
		vector_push(arena, &scopes->list, own);
		names_put(arena, &scopes->index, key, index);
	}
	if (scopes->list.items[index].core_type != own.core_type)
		scopes->list.items[index].core_type = NONE;
	count_cpu(arena, &scopes->list.items[index], site);
	return index;
}

void scopes_update(struct arena *arena, const struct measurement *measurement,
		   struct scopes *scopes)
{
	if (!scopes->list.count)
		add_fixed_scopes(arena, measurement->selection, scopes);
	while (scopes->of_site.count < measurement->sites.count) {
		const struct site *site = &measurement->sites.items[scopes->of_site.count];
		int index = join_scope(arena, measurement, scopes, site);

		count_cpu(arena, scopes->list.items, site);
		vector_push(arena, &scopes->of_site, index);
	}
}

static void add_region(struct site *sum, const struct site *region, bool with_its_calls)
{
	sum->calls += with_its_calls ? region->calls : 0;
	sum->wall_ns += with_its_calls ? region->wall_ns : 0;
	sum->thread_count = MAX(sum->thread_count, region->thread_count);
}

/* A name with a slash in it can give two regions one path, and so one scope. */
struct site *results_region_sums(struct arena *arena, const struct results *results)
{
	struct site *sums = arena_array(arena, struct site, results->scope_count);
	struct names paths = { .exact_case = true };

	for (size_t scope = results->first_of_breakdown; scope < results->scope_count; scope++) {
		sums[scope].scope = results->scopes[scope].name;
		names_put(arena, &paths, sums[scope].scope, (int)scope);
	}
	vector_for_each(site, &results->measurement->sites) {
		const int scope = site->scope ? names_find(&paths, site->scope) : NONE;

		if (scope != NONE)
			add_region(&sums[scope], site, true);
		add_region(sums, site, !site->nested);
	}
	return sums;
}
