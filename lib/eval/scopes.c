#include "eval/scopes.h"

static void add_scope(struct arena *arena, struct scopes *scopes, struct scope scope)
{
	vector_push(arena, &scopes->list, scope);
	vector_push(arena, &scopes->cpus, (struct cpus){ 0 });
	vector_push(arena, &scopes->is_touched, false);
}

static void add_fixed_scopes(struct arena *arena, const struct measured_selection *selection,
			     struct scopes *scopes)
{
	add_scope(
		arena, scopes,
		(struct scope){
			.kind = SCOPE_TOTAL, .name = "total", .core_type = NONE, .parent = NONE });
	for (size_t i = 0; has_mixed_cores(selection) && i < selection->core_types.count; i++) {
		const struct core_type *type = &selection->core_types.items[i];

		add_scope(arena, scopes,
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

static void count_cpu(struct arena *arena, struct scopes *scopes, int index,
		      const struct site *site)
{
	struct scope *scope = &scopes->list.items[index];
	struct cpus *cpus = &scopes->cpus.items[index];

	if (site->cpu_count) {
		scope->cpu_count += site->cpu_count;
		return;
	}
	if (site->cpu == NONE || cpus_has(cpus, site->cpu))
		return;
	scope->cpu_count++;
	cpus_add(arena, cpus, site->cpu);
}

static void find_scope(struct arena *arena, const struct measurement *measurement,
		       struct scopes *scopes, const struct site *site, int *index)
{
	const char *cgroup = site->cgroup ? site->cgroup : "";
	const char *name = measurement->breakdown == SCOPE_CGROUP ? cgroup : site->scope;
	int core_type = core_type_of(measurement->selection, site->cpu);
	const char *key;

	*index = NONE;
	if (measurement->breakdown == SCOPE_TOTAL || !name)
		return;
	key = arena_printf(arena, "%zu:%s%s", strlen(name), name, cgroup);
	*index = names_find(&scopes->index, key);
	if (*index == NONE) {
		*index = (int)scopes->list.count;
		add_scope(arena, scopes,
			  (struct scope){ .kind = measurement->breakdown,
					  .name = name,
					  .cgroup = site->cgroup,
					  .core_type = core_type });
		names_put(arena, &scopes->index, key, *index);
	}
	if (scopes->list.items[*index].core_type != core_type)
		scopes->list.items[*index].core_type = NONE;
	scopes->list.items[*index].parent = scopes->list.items[*index].core_type + 1;
	count_cpu(arena, scopes, *index, site);
}

void scopes_update(struct arena *arena, const struct measurement *measurement,
		   struct scopes *scopes)
{
	if (!scopes->list.count)
		add_fixed_scopes(arena, measurement->selection, scopes);
	while (scopes->of_site.count < measurement->sites.count) {
		const struct site *site = &measurement->sites.items[scopes->of_site.count];
		int index;

		count_cpu(arena, scopes, 0, site);
		find_scope(arena, measurement, scopes, site, &index);
		vector_push(arena, &scopes->of_site, index);
	}
}
