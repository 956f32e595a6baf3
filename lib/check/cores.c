/* Descriptions of a core that can never apply: CPU ids, counter rules and spans of revisions. */
#include "check/subject.h"
#include "machine/cpu_id.h"
#include "machine/pattern.h"
#include "plan/rules/rules.h"

bool could_match_cpu(const char *arch, const char *pattern)
{
	uint32_t midr;

	if (text_equal(arch, "arm64"))
		return midr_parse(pattern, &midr);
	return strpbrk(pattern, "^$.[]()|*+?{}") ? pattern_is_valid(pattern)
						 : cpu_id_arch(pattern) != NULL;
}

static bool lists_id(const struct catalog_model *model, const char *unit, const char *id)
{
	struct list_reader ids = { .rest = model->cpu_ids };
	struct catalog_core core;
	uint32_t midr, other;

	while (list_next(&ids))
		if (name_equal(ids.name, id) ||
		    (midr_parse(id, &midr) && midr_parse(ids.name, &other) && midr == other))
			return text_equal(catalog_core(model, &core) ? core.unit : NULL, unit);
	return false;
}

static void check_id(struct check *check, const struct catalog_model *model,
		     const struct catalog_core *core, const char *id)
{
	struct catalog_model earlier;

	if (!could_match_cpu(model->arch, id))
		check_flag(check, "bad-value", core->file, model->name, CPU_ID_FIX,
			   "no CPU can match the id %s", id);
	for (size_t i = 0; i < model->index && catalog_model_at(model->catalog, i, &earlier); i++)
		if (lists_id(&earlier, core->unit, id))
			check_flag(check, "duplicate", core->file, model->name,
				   "remove or correct one of the two ids",
				   "the CPU id %s selects %s first", id, earlier.name);
}

static void check_revisions(struct check *check, const struct catalog_erratum *erratum)
{
	unsigned first, fixed;

	if (revision_parse(erratum->first_revision, &first) &&
	    revision_parse(erratum->fixed_revision, &fixed) && fixed <= first)
		check_flag(check, "bad-value", erratum->file, erratum->name,
			   "give as FixedRevision the first one without the erratum",
			   "no revision has it: it starts in %s and is fixed in %s",
			   erratum->first_revision, erratum->fixed_revision);
}

void check_core(struct check *check, const struct catalog_model *model)
{
	struct catalog_core core = { .file = "mapfile.csv" };
	struct list_reader ids = { .rest = model->cpu_ids };
	struct catalog_erratum erratum;

	if (catalog_core(model, &core) && core.family && !find_family(core.family))
		check_flag(check, "unknown-name", core.file, core.name,
			   "name a family of pmustat's, or take one with Extends",
			   "Family: there are no counter rules called %s", core.family);
	while (list_next(&ids))
		check_id(check, model, &core, ids.name);
	for (size_t i = 0; catalog_erratum_at(model, i, &erratum); i++)
		check_revisions(check, &erratum);
}
