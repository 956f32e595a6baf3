/* This machine's PMUs, and the machines that --machine knows. */
#include <math.h>

#include "base/notes.h"
#include "base/text.h"
#include "list/listing.h"

static const struct {
	const char *name, *description;
} kinds[] = {
	[PMU_SOFTWARE] = { "software", "Kernel events, which need no counter." },
	[PMU_CORE] = { "core", "The counters of a CPU core." },
	[PMU_UNCORE] = { "uncore", "Shared hardware, counted machine-wide." },
	[PMU_OTHER] = { "other", "Counted for a task or a CPU." },
};

/* As the kernel writes it: "config:0-7,32-35". */
static const char *format_text(struct listing *listing, const struct pmu_format *format)
{
	CLEANUP(buffer_release) struct buffer ranges = { 0 };
	uint64_t mask = format->mask;

	cpus_print(&(struct cpus){ &mask, 1 }, &ranges);
	return arena_printf(listing->arena, "%s=config%.0u:%s", format->name, format->word,
			    buffer_text(&ranges));
}

static void put_pmu(struct listing *listing, struct pmu *pmu)
{
	struct fields *fields = &listing->fields;
	bool offline = machine_is_offline(platform_machine(listing->platform));
	string_list formats = { 0 }, caps = { 0 };

	vector_for_each(name, pmu_format_names(pmu)) {
		const struct pmu_format *format = pmu_find_format(pmu, *name);

		if (format)
			vector_push(listing->arena, &formats, format_text(listing, format));
	}
	vector_for_each(name, pmu_cap_names(pmu))
		if (pmu_cap(pmu, *name))
			notes_add(listing->arena, &caps, "%s=%s", *name, pmu_cap(pmu, *name));
	field_text(fields, "kind", kinds[pmu_kind(pmu)].name);
	field_number(fields, "type",
		     offline || pmu_type(pmu) == UINT32_MAX ? NAN : (double)pmu_type(pmu));
	field_cpus(fields, "cpus", pmu_cpus(pmu));
	field_text(fields, "identifier", pmu_identifier(pmu));
	field_sentences(fields, "formats", &formats);
	field_sentences(fields, "caps", &caps);
	field_names(fields, "sysfs_events", pmu_event_names(pmu));
	fields_close(&listing->fields);
}

int list_pmus(struct listing *listing, struct pmustat_diag *diag)
{
	const pmu_list *pmus;
	int error = machine_pmus(platform_machine(listing->platform), &pmus, diag);

	if (error)
		return error;
	listing_add_section(listing, "PMUs");
	vector_for_each(pmu, pmus) {
		struct entry entry = { .name = pmu_name(*pmu),
				       .description = kinds[pmu_kind(*pmu)].description };

		if (listing_matches(listing, entry.name) && entry_begin(listing, &entry))
			put_pmu(listing, *pmu);
	}
	return 0;
}

/* Names for the revisions on each side of an erratum. Any other revision works too. */
static void add_revisions(struct listing *listing, const struct catalog_model *model,
			  struct entry *entry, string_list *errata)
{
	struct catalog_erratum erratum;
	for (size_t i = 0; catalog_erratum_at(model, i, &erratum); i++) {
		const char *fixed = erratum.fixed_revision;

		if (erratum.first_revision)
			notes_add(listing->arena, &entry->variants, "%s-%s", entry->name,
				  erratum.first_revision);
		if (fixed)
			notes_add(listing->arena, &entry->variants, "%s-%s", entry->name, fixed);
		notes_add(listing->arena, errata, "%s%s%s: %s", erratum.name,
			  fixed ? ", before " : "", fixed ? fixed : "",
			  erratum.description ? erratum.description : "");
	}
}

static double known(unsigned number)
{
	return number ? (double)number : NAN;
}

static void put_model(struct listing *listing, const struct catalog_model *model,
		      struct names *seen)
{
	struct entry entry = { .name = path_base(model->name) };
	string_list ids = listing_split(listing, model->cpu_ids), errata = { 0 };
	struct fields *fields = &listing->fields;
	struct catalog_core core = { 0 };

	if ((!catalog_core(model, &core) && !model->cpu_ids) ||
	    !listing_first_sight(listing, seen, entry.name))
		return;
	entry.description = core.description;
	entry.aliases = listing_split(listing, core.aliases);
	add_revisions(listing, model, &entry, &errata);
	if (!listing_matches_entry(listing, &entry) || !entry_begin(listing, &entry))
		return;
	field_names(fields, "revisions", &entry.variants);
	field_text(fields, "arch", model->arch);
	field_names(fields, "cpu_ids", &ids);
	field_number(fields, "counters", known(core.counters));
	field_number(fields, "fixed_counters", known(core.fixed_counters));
	field_number(fields, "slots", known(core.slots));
	field_sentences(fields, "errata", &errata);
	field_text(fields, "catalogue", catalog_name(model->catalog));
	fields_close(&listing->fields);
}

int list_machines(struct listing *listing, struct pmustat_diag *diag)
{
	struct catalog_model model;
	struct catalog *catalog;
	int more;

	for (size_t i = 0; (more = platform_catalog_at(listing->platform, i, &catalog, diag)) > 0;
	     i++) {
		struct names seen = { 0 };
		const char *title = arena_printf(listing->arena, "Machines of the catalogue %s",
						 catalog_name(catalog));

		listing_add_section(listing, catalog_is_builtin(catalog)
						     ? "Machines of the built-in catalogue"
						     : title);
		for (size_t j = 0; catalog_model_at(catalog, j, &model); j++)
			put_model(listing, &model, &seen);
	}
	return more;
}
