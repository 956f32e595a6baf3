/* The cores, catalogues and permissions of a machine, and what is in the way of counting. */
#include <math.h>

#include "base/notes.h"
#include "base/text.h"
#include "info/info.h"
#include "source/perf_event/counting.h"

struct machine_report {
	struct arena *arena;
	struct platform *platform;
	struct machine *machine;
	struct fields *fields;
};

#define ADD(description, list, ...) notes_add((description)->arena, list, __VA_ARGS__)

static double literal(const struct machine_report *description, int core_type, const char *name)
{
	double value;
	int error = core_type == NONE
			    ? machine_literal(description->machine, name, &value)
			    : platform_literal(description->platform, core_type, name, &value);

	return error ? NAN : value;
}

static void put_machine(const struct machine_report *description)
{
	struct machine *machine = description->machine;
	struct fields *fields = description->fields;
	bool offline = machine_is_offline(machine);
	double smt = literal(description, NONE, "smt_on");

	fields_open(fields, "machine", "Machine");
	field_text(fields, "source",
		   offline		      ? "offline"
		   : machine_is_live(machine) ? "live"
					      : "sysroot");
	field_text(fields, "arch", machine_arch(machine));
	field_text(fields, "kernel", machine_read(machine, "/proc/sys/kernel/osrelease"));
	field_number(fields, "kernel_bits", offline ? NAN : machine_is_32_bit(machine) ? 32 : 64);
	field_number(fields, "cpus_online", literal(description, NONE, "num_cpus_online"));
	field_number(fields, "cores", literal(description, NONE, "num_cores"));
	field_number(fields, "packages", literal(description, NONE, "num_packages"));
	field_text(fields, "smt", isnan(smt) ? NULL : smt > 0 ? "on" : "off");
	fields_close(fields);
}

/* Where no revision was given, any of the core's errata may apply. */
static bool erratum_at(const struct machine_report *description, int core_type, bool has_revision,
		       size_t nth, struct catalog_erratum *out)
{
	struct catalog_model model;
	struct catalog_core core;

	if (has_revision)
		return platform_erratum_at(description->platform, core_type, nth, out);
	return platform_core(description->platform, core_type, &model, &core) &&
	       catalog_erratum_at(&model, nth, out);
}

static void put_errata(const struct machine_report *description, int core_type, bool has_revision)
{
	struct fields *fields = description->fields;
	struct catalog_erratum erratum;
	string_list lines = { 0 };

	fields_open_array(fields, "errata");
	for (size_t i = 0; erratum_at(description, core_type, has_revision, i, &erratum); i++) {
		if (fields->document) {
			ADD(description, &lines, "%s: %s%s%s", erratum.name,
			    erratum.description ? erratum.description : "",
			    erratum.fixed_revision ? "; fixed in " : "",
			    erratum.fixed_revision ? erratum.fixed_revision : "");
			continue;
		}
		fields_open(fields, NULL, NULL);
		field_text(fields, "name", erratum.name);
		field_text(fields, "description", erratum.description);
		field_text(fields, "first_revision", erratum.first_revision);
		field_text(fields, "fixed_revision", erratum.fixed_revision);
		fields_close(fields);
	}
	fields_close_array(fields);
	if (fields->document)
		field_sentences(fields, "errata", &lines);
}

/* The models that describe this very CPU, in search order. */
static int put_catalogs(const struct machine_report *description, int core_type,
			struct pmustat_diag *diag)
{
	struct catalog_model model;
	struct catalog_core core;
	string_list models = { 0 };
	int more;

	for (size_t i = 0;
	     (more = platform_model_at(description->platform, core_type, i, &model, diag)) > 0; i++)
		if (model.cpu_ids || catalog_core(&model, &core))
			ADD(description, &models, "%s: %s", catalog_name(model.catalog),
			    model.name);
		else if (!model.arch && !catalog_is_builtin(model.catalog))
			ADD(description, &models, "%s", catalog_name(model.catalog));
	field_sentences(description->fields, "catalogues", &models);
	return more;
}

static int put_core_type(const struct machine_report *description, int index,
			 const struct core_type *type, struct pmustat_diag *diag)
{
	bool unknown = platform_lacks_model(description->platform, index) && type->cpu_id;
	struct fields *fields = description->fields;
	struct catalog_core core = { 0 };
	struct catalog_model model;
	double slots = literal(description, index, "slots");
	bool has_counters = type->pmu_name && type->supply.general;
	int error;

	platform_core(description->platform, index, &model, &core);
	fields_open(fields, NULL, "Core type");
	field_text(fields, "name", type->name);
	field_text(fields, "description", core.description);
	field_text(fields, "cpu_id", type->cpu_id);
	field_text(fields, "revision", type->revision);
	field_cpus(fields, "cpus", &type->cpus);
	field_text(fields, "pmu", type->pmu_name || !fields->document ? type->pmu_name : "none");
	field_number(fields, "counters", has_counters ? (double)type->supply.general : NAN);
	field_number(fields, "fixed_counters", has_counters ? (double)type->supply.fixed : NAN);
	field_number(fields, "slots", slots > 0 ? slots : NAN);
	put_errata(description, index, type->revision != NULL);
	error = put_catalogs(description, index, diag);
	field_command(fields, "import",
		      unknown ? platform_import_command(description->platform) : NULL);
	fields_close(fields);
	return error;
}

static void put_settings(const struct machine_report *description)
{
	static const char *const settings[] = {
		"/proc/sys/kernel/perf_event_paranoid",
		"/proc/sys/kernel/nmi_watchdog",
		"/proc/sys/kernel/perf_user_access",
	};
	struct fields *fields = description->fields;

	fields_open(fields, "permissions", "Permissions");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const char *name = strrchr(settings[i], '/') + 1;
		long value;
		bool known = machine_read_long(description->machine, settings[i], &value);

		/* A setting keeps its underscores, so that it can be searched for. */
		if (!fields->document)
			field_number(fields, name, known ? (double)value : NAN);
		else if (known)
			document_add_field(fields->document,
					   &(struct field){ .label = name,
							    .text = arena_printf(fields->arena,
										 "%ld", value) });
	}
	fields_close(fields);
}

static void put_diagnosis(const struct machine_report *description)
{
	bool live = machine_is_live(description->machine);
	bool offline = machine_is_offline(description->machine);
	struct fields *fields = description->fields;
	struct pmustat_diag why;
	int error = offline ? 0
		    : live  ? counting_diagnose(&linux_kernel, description->platform, &why)
			    : counting_diagnose_capture(description->platform, &why);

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

int info_describe(struct arena *arena, struct platform *platform, struct fields *fields,
		  struct pmustat_diag *diag)
{
	const struct machine_report description = { arena, platform, platform_machine(platform),
						    fields };
	const core_type_list *types;
	int error = platform_core_types(platform, &types, diag);

	if (error)
		return error;
	put_machine(&description);
	fields_open_array(fields, "core_types");
	for (size_t i = 0; !error && i < types->count; i++)
		error = put_core_type(&description, (int)i, &types->items[i], diag);
	fields_close_array(fields);
	if (error)
		return error;
	put_settings(&description);
	put_diagnosis(&description);
	if (fields->document)
		document_add_section(fields->document, "Catalogues");
	field_sentences(fields, "notes", platform_notes(platform));
	return 0;
}
