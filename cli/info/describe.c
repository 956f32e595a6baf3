/* The cores, catalogues and permissions of a machine, and what is in the way of counting. */
#include <math.h>

#include "base/notes.h"
#include "base/text.h"
#include "info/info.h"
#include "source/perf_event/counting.h"

static double literal(struct machine *machine, const char *name)
{
	double value;

	return machine_literal(machine, name, &value) ? NAN : value;
}

static void put_machine(struct fields *fields, struct machine *machine)
{
	bool offline = machine_is_offline(machine);
	double smt = literal(machine, "smt_on");

	fields_open(fields, "machine", "Machine");
	field_text(fields, "source",
		   offline		      ? "offline"
		   : machine_is_live(machine) ? "live"
					      : "sysroot");
	field_text(fields, "arch", machine_arch(machine));
	field_text(fields, "kernel", machine_read(machine, "/proc/sys/kernel/osrelease"));
	field_number(fields, "kernel_bits", offline ? NAN : machine_is_32_bit(machine) ? 32 : 64);
	field_number(fields, "cpus_online", literal(machine, "num_cpus_online"));
	field_number(fields, "cores", literal(machine, "num_cores"));
	field_number(fields, "packages", literal(machine, "num_packages"));
	field_text(fields, "smt", isnan(smt) ? NULL : smt > 0 ? "on" : "off");
	fields_close(fields);
}

static void put_erratum(struct fields *fields, const struct catalog_erratum *erratum)
{
	const char *fixed = erratum->fixed_revision;

	if (fields->document) {
		field_text(fields, "errata",
			   arena_printf(fields->arena, "%s: %s%s%s", erratum->name,
					erratum->description ? erratum->description : "",
					fixed ? "; fixed in " : "", fixed ? fixed : ""));
		return;
	}
	fields_open(fields, NULL, NULL);
	field_text(fields, "name", erratum->name);
	field_text(fields, "description", erratum->description);
	field_text(fields, "first_revision", erratum->first_revision);
	field_text(fields, "fixed_revision", fixed);
	fields_close(fields);
}

/* The models that describe this very CPU, in search order. */
static int put_catalogs(struct fields *fields, struct platform *platform, int core_type,
			struct pmustat_diag *diag)
{
	struct catalog_model model;
	struct catalog_core core;
	string_list models = { 0 };
	int more;

	for (size_t i = 0; (more = platform_model_at(platform, core_type, i, &model, diag)) > 0;
	     i++) {
		const char *catalog = catalog_name(model.catalog);

		if (model.cpu_ids || catalog_core(&model, &core))
			notes_add(fields->arena, &models, "%s: %s", catalog, model.name);
		else if (!model.arch && !catalog_is_builtin(model.catalog))
			notes_add(fields->arena, &models, "%s", catalog);
	}
	field_sentences(fields, "catalogues", &models);
	return more;
}

static int put_core_type(struct fields *fields, struct platform *platform, int index,
			 const struct core_type *type, struct pmustat_diag *diag)
{
	bool unknown = platform_lacks_model(platform, index) && type->cpu_id;
	bool has_counters = type->pmu_name && type->supply.general;
	struct catalog_erratum erratum;
	struct catalog_core core = { 0 };
	struct catalog_model model;
	bool has_core = platform_core(platform, index, &model, &core);
	double slots;
	int error;

	if (platform_literal(platform, index, "slots", &slots) || slots <= 0)
		slots = NAN;
	fields_open(fields, NULL, "Core type");
	field_text(fields, "name", type->name);
	field_text(fields, "description", core.description);
	field_text(fields, "cpu_id", type->cpu_id);
	field_text(fields, "revision", type->revision);
	field_cpus(fields, "cpus", &type->cpus);
	field_text(fields, "pmu", type->pmu_name || !fields->document ? type->pmu_name : "none");
	field_number(fields, "counters", has_counters ? (double)type->supply.general : NAN);
	field_number(fields, "fixed_counters", has_counters ? (double)type->supply.fixed : NAN);
	field_number(fields, "slots", slots);
	fields_open_array(fields, "errata");
	for (size_t i = 0; type->revision && platform_erratum_at(platform, index, i, &erratum); i++)
		put_erratum(fields, &erratum);
	/* Where no revision was given, any of the core's errata may apply. */
	for (size_t i = 0; !type->revision && has_core && catalog_erratum_at(&model, i, &erratum);
	     i++)
		put_erratum(fields, &erratum);
	fields_close_array(fields);
	error = put_catalogs(fields, platform, index, diag);
	field_command(fields, "import", unknown ? platform_import_command(platform) : NULL);
	fields_close(fields);
	return error;
}

static void put_settings(struct fields *fields, struct machine *machine)
{
	static const char *const settings[] = {
		"/proc/sys/kernel/perf_event_paranoid",
		"/proc/sys/kernel/nmi_watchdog",
		"/proc/sys/kernel/perf_user_access",
	};

	fields_open(fields, "permissions", "Permissions");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		struct field field = { .label = path_base(settings[i]) };
		long value;
		bool known = machine_read_long(machine, settings[i], &value);

		field.text = known ? arena_printf(fields->arena, "%ld", value) : NULL;
		/* A setting keeps its underscores, so that it can be searched for. */
		if (fields->document)
			document_add_field(fields->document, &field);
		else
			field_number(fields, field.label, known ? (double)value : NAN);
	}
	fields_close(fields);
}

static void put_diagnosis(struct fields *fields, struct platform *platform)
{
	bool live = machine_is_live(platform_machine(platform));
	bool offline = machine_is_offline(platform_machine(platform));
	struct pmustat_diag why;
	int error = offline ? 0
		    : live  ? counting_diagnose(&linux_kernel, platform, &why)
			    : counting_diagnose_capture(platform, &why);

	fields_open(fields, "counting",
		    live ? "Hardware counting"
			 : "Hardware counting, for an ordinary user of that machine");
	if (!offline || !fields->document)
		field_text(fields, "status",
			   error  ? (fields->document ? "unavailable" : "hindered")
			   : live ? "ok"
				  : "not-tried");
	field_text(fields, "cause", error ? why.cause : NULL);
	field_command(fields, "remedy", error && why.remedy[0] ? why.remedy : NULL);
	fields_close(fields);
}

int info_describe(struct platform *platform, struct fields *fields, struct pmustat_diag *diag)
{
	const core_type_list *types;
	int error = platform_core_types(platform, &types, diag);

	if (error)
		return error;
	put_machine(fields, platform_machine(platform));
	fields_open_array(fields, "core_types");
	for (size_t i = 0; !error && i < types->count; i++)
		error = put_core_type(fields, platform, (int)i, &types->items[i], diag);
	fields_close_array(fields);
	if (error)
		return error;
	put_settings(fields, platform_machine(platform));
	put_diagnosis(fields, platform);
	if (fields->document)
		document_add_section(fields->document, "Catalogues");
	field_sentences(fields, "notes", platform_notes(platform));
	return 0;
}
