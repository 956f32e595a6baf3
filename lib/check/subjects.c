/* Works out which CPUs a model is to be checked for, and what is known of each. */
#include "base/notes.h"
#include "check/subject.h"
#include "machine/cpu_id.h"
#include "plan/rules/rules.h"
#include "platform/platform_state.h"

bool names_core_type(const char *pmu)
{
	return pmu && name_starts_with(pmu, "cpu_") && is_core_pmu_name(pmu);
}

bool is_core_event(const struct catalog_event *event)
{
	return !event->pmu || names_core_type(event->pmu);
}

bool subject_owns(const struct subject *subject, const char *entry_pmu)
{
	if (!names_core_type(entry_pmu))
		return subject->takes_rest;
	return !subject->cpu.id || name_equal(entry_pmu, subject->cpu.unit);
}

static void add_cpu(struct check *check, cpu_list *cpus, struct cpu cpu)
{
	cpu.id = arena_strdup(check->arena, cpu.id);
	vector_push(check->arena, cpus, cpu);
}

/* Each Arm part, and an example of each expression. */
static void add_cpus_of(struct check *check, const struct catalog_model *model, cpu_list *cpus)
{
	struct list_reader ids = { .rest = model->cpu_ids };
	struct catalog_core core = { 0 };
	char example[128];
	uint32_t midr;

	if (catalog_core(model, &core) && core.example_cpu_id) {
		add_cpu(check, cpus, (struct cpu){ model->arch, core.example_cpu_id, core.unit });
		return;
	}
	while (list_next(&ids))
		if (midr_parse(ids.name, &midr))
			add_cpu(check, cpus, (struct cpu){ model->arch, ids.name });
		else if (catalog_example_id(model, ids.name, example, sizeof(example)))
			add_cpu(check, cpus, (struct cpu){ model->arch, example, core.unit });
}

static bool ask_in(struct check *check, const struct catalog *catalog, const char *name)
{
	size_t before = check->asked.count;
	struct catalog_model model;

	for (size_t i = 0; catalog_find_model(catalog, name, i, &model); i++)
		add_cpus_of(check, &model, &check->asked);
	return check->asked.count > before;
}

static bool ask_for(struct check *check, char *name)
{
	char *hyphen = strrchr(name, '-');
	unsigned revision;

	if (cpu_id_arch(name)) {
		add_cpu(check, &check->asked, (struct cpu){ cpu_id_arch(name), name });
		return true;
	}
	/* Every revision is tried, whichever was named. */
	if (hyphen && revision_parse(hyphen + 1, &revision))
		*hyphen = '\0';
	if (ask_in(check, check->builtin, name) || ask_in(check, check->source, name))
		return true;
	vector_for_each(other, &check->options->others)
		if (ask_in(check, *other, name))
			return true;
	return false;
}

static bool serves(const struct catalog_model *model, const struct cpu *cpu)
{
	struct list_reader ids = { .rest = model->cpu_ids };
	struct catalog_core core;
	uint32_t midr, own;

	if (model->arch && !text_equal(model->arch, cpu->arch))
		return false;
	if (catalog_model_role(model) != CATALOG_CPU)
		return true;
	if (catalog_core(model, &core) && cpu->unit && core.unit &&
	    !text_equal(core.unit, cpu->unit))
		return false;
	while (midr_parse(cpu->id, &midr) && list_next(&ids))
		if (midr_parse(ids.name, &own) && !((midr ^ own) & ~MIDR_REVISION_BITS))
			return true;
	return catalog_model_serves(model, cpu->id);
}

bool is_asked_for(struct check *check, const struct catalog_model *model)
{
	vector_for_each(cpu, &check->asked)
		if (serves(model, cpu))
			return true;
	return !check->asked.count;
}

int find_asked_cpus(struct check *check, struct pmustat_diag *diag)
{
	const char *machine = check->options->machine;
	char *rest = arena_strdup(check->arena, machine);
	struct catalog_model model;

	if (!rest)
		return 0;
	while (rest) {
		char *name = text_trim(strsep(&rest, "+"));

		if (!ask_for(check, name))
			return diag_fail(diag, -ENOENT,
					 "'pmustat list machines' has the names; a CPU id such as "
					 "0x410fd493 works too",
					 "unknown machine '%.100s'", name);
	}
	for (size_t i = 0; catalog_model_at(check->source, i, &model); i++)
		if (catalog_model_role(&model) != CATALOG_STANDARD && is_asked_for(check, &model))
			return 0;
	return diag_fail(diag, -ENOENT, "leave --machine out", "%.200s has nothing for %.100s",
			 catalog_name(check->source), machine);
}

static void load_pmu(struct subject *subject)
{
	const struct catalog_core *core = &subject->core;
	struct list_reader formats = { .rest = core->pmu_formats };
	struct pmustat_diag diag;

	if (!core->pmu_formats)
		return;
	machine_add_pmu(subject->machine, core->pmu_name ? core->pmu_name : "cpu", PMU_CORE,
			&subject->pmu, NULL);
	while (subject->pmu && list_next(&formats))
		if (pmu_add_format(subject->pmu, formats.name, formats.value, &diag)) {
			flag_entry(subject, "bad-value", core, diag.remedy, "%s", diag.cause);
			subject->pmu = NULL;
		}
}

static unsigned counters_listed(const struct subject *subject)
{
	struct catalog_event event;
	uint64_t places = 0;

	for (size_t i = 0; catalog_event_at(&subject->model, i, &event); i++)
		if (event.pmu ? name_equal(event.pmu, subject->cpu.unit) : subject->takes_rest)
			places |= listed_places(event.counters);
	return places ? 64 - (unsigned)__builtin_clzll(places) : 0;
}

/* A generic core only guesses at the counters, and a guess must not lead to a finding. */
static void find_counter_supply(struct subject *subject)
{
	const struct catalog_core *core = &subject->core;
	struct counter_supply *supply = &subject->supply;
	unsigned listed;

	*supply = (struct counter_supply){ core->family, core->counters, core->fixed_counters,
					   .limits = core->counter_limits };
	if (!core->generic ||
	    catalog_counters(&subject->model, subject->cpu.unit, &supply->general, &supply->fixed))
		return;
	listed = counters_listed(subject);
	if (listed || !(name_equal(core->family, "amd") || name_equal(core->family, "power8")))
		supply->general = listed;
}

static void identify(struct subject *subject)
{
	const struct cpu *cpu = &subject->cpu;
	struct catalog_core own;
	struct coded coded;

	if (cpu->id && catalog_model_for_cpu(subject->check->builtin, cpu->arch, cpu->id, cpu->unit,
					     &subject->builtin))
		subject->is_known =
			catalog_core(&subject->builtin, &subject->core) && !subject->core.generic;
	subject->is_complete = subject->is_known && subject->core.complete_events;
	subject->label = subject->is_known ? subject->core.name : model_short_name(&subject->model);
	if (catalog_core(&subject->model, &own) && (own.pmu_formats || own.family))
		subject->core = own;
	load_pmu(subject);
	find_counter_supply(subject);
	for (size_t i = 0; subject->is_known && subject->pmu &&
			   catalog_event_at(&subject->builtin, i, &coded.entry);
	     i++)
		if (!coded.entry.pmu && !encode_event(subject, subject->pmu, &coded).cause)
			vector_push(subject->arena, &subject->builtin_events, coded);
}

static void widen_scope(struct subject *subject, const struct catalog *catalog, bool with_core)
{
	const struct cpu *cpu = &subject->cpu;
	bool anywhere = !cpu->id && catalog_model_role(&subject->model) != CATALOG_CPU;
	const char *arch = anywhere && catalog_model_role(&subject->model) == CATALOG_SHARED
				   ? NULL
				   : cpu->arch;
	struct catalog_model model;

	if (with_core && cpu->id &&
	    catalog_model_for_cpu(catalog, cpu->arch, cpu->id, cpu->unit, &model))
		vector_push(subject->arena, &subject->scope, model);
	for (size_t i = 0; catalog_model_at(catalog, i, &model); i++)
		if ((anywhere || catalog_model_role(&model) == CATALOG_SHARED) &&
		    (!model.arch || !arch || text_equal(model.arch, arch)))
			vector_push(subject->arena, &subject->scope, model);
}

/* A vendor's folder must be whole, as perf has nothing else to draw on. */
static bool stands_alone(const struct catalog_model *model)
{
	struct catalog_core core;

	return catalog_model_role(model) == CATALOG_CPU && !catalog_core(model, &core) &&
	       catalog_event_count(model);
}

static void fill_scope(struct subject *subject)
{
	struct check *check = subject->check;

	vector_push(subject->arena, &subject->scope, subject->model);
	widen_scope(subject, check->source, catalog_model_role(&subject->model) != CATALOG_CPU);
	if (check->options->folder)
		widen_scope(subject, check->options->folder, true);
	if (stands_alone(&subject->model))
		return;
	widen_scope(subject, check->builtin, true);
	vector_for_each(other, &check->options->others)
		if (!subject->general && !catalog_is_builtin(check->source))
			widen_scope(subject, *other, true);
}

static void visit_known_cores(const struct subject *general);

static void visit(struct subject subject)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();

	subject.arena = arena;
	subject.input_names.exact_case = true;
	subject.machine = machine_new_offline(arena, subject.cpu.arch);
	identify(&subject);
	fill_scope(&subject);
	examine_subject(&subject);
	if (!subject.cpu.id && subject.metrics.count &&
	    catalog_model_role(&subject.model) == CATALOG_SHARED)
		visit_known_cores(&subject);
}

static void visit_known_cores(const struct subject *general)
{
	struct check *check = general->check;
	struct catalog_model known;
	struct catalog_core core;
	cpu_list cpus = { 0 };

	for (size_t i = 0; catalog_model_at(check->builtin, i, &known); i++)
		if (catalog_core(&known, &core) && !core.generic)
			add_cpus_of(check, &known, &cpus);
	vector_for_each(cpu, &cpus)
		if (serves(&general->model, cpu))
			visit((struct subject){ check, .model = general->model, .cpu = *cpu,
						.takes_rest = true, .general = general });
}

static bool has_core_type(const struct catalog_model *model, const char *unit)
{
	struct catalog_metric metric;
	struct catalog_event event;

	for (size_t i = 0; catalog_event_at(model, i, &event); i++)
		if (name_equal(event.pmu, unit))
			return true;
	for (size_t i = 0; catalog_metric_at(model, i, &metric); i++)
		if (name_equal(metric.pmu, unit))
			return true;
	return false;
}

static void visit_core_types(struct check *check, const struct catalog_model *model, struct cpu cpu)
{
	struct subject subject = { check, .model = *model, .cpu = cpu, .takes_rest = true };
	struct list_reader units = { .rest = "cpu_core;cpu_atom;cpu_lowpower" };
	bool any_type = cpu.id && !cpu.unit && text_equal(cpu.arch, "x86");

	while (any_type && list_next(&units))
		if (has_core_type(model, units.name)) {
			subject.cpu.unit = units.name;
			visit(subject);
			subject.takes_rest = false;
		}
	if (subject.takes_rest)
		visit(subject);
}

static bool has_core_events(const struct catalog_model *model)
{
	struct catalog_event event;

	for (size_t i = 0; catalog_event_at(model, i, &event); i++)
		if (is_core_event(&event))
			return true;
	return false;
}

void examine_for_each_cpu(struct check *check, const struct catalog_model *model)
{
	enum catalog_role role = catalog_model_role(model);
	cpu_list cpus = role == CATALOG_STANDARD ? (cpu_list){ 0 } : check->asked;

	if (role == CATALOG_CPU && !cpus.count)
		add_cpus_of(check, model, &cpus);
	if (!cpus.count)
		visit_core_types(check, model, (struct cpu){ model->arch });
	if (!cpus.count && role == CATALOG_SHARED && has_core_events(model))
		notes_add(check->arena, &check->without_cpu, "%s", model->name);
	vector_for_each(cpu, &cpus)
		if (serves(model, cpu))
			visit_core_types(check, model, *cpu);
}
