/* Choosing among the models of a catalogue. */
#include <stdio.h>

#include "base/bounds.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/image.h"
#include "machine/cpu_id.h"

static const char *field(const struct catalog *catalog, size_t model, unsigned column)
{
	return image_field(catalog, catalog->models, model, column);
}

static bool has_role(const struct catalog *catalog, size_t model, const char *role)
{
	return text_equal(field(catalog, model, MODEL_ROLE), role);
}

bool catalog_model_at(const struct catalog *catalog, size_t index, struct catalog_model *out)
{
	const char *name = field(catalog, index, ROW_NAME);

	if (index >= catalog->models.count)
		return false;
	*out = (struct catalog_model){
		.catalog = catalog,
		.index = (unsigned)index,
		.name = name ? name : "",
		.arch = field(catalog, index, MODEL_ARCH),
		.cpu_ids = field(catalog, index, MODEL_CPU_IDS),
	};
	return true;
}

enum catalog_role catalog_model_role(const struct catalog_model *model)
{
	if (has_role(model->catalog, model->index, ROLE_STANDARD))
		return CATALOG_STANDARD;
	return has_role(model->catalog, model->index, ROLE_SHARED) ? CATALOG_SHARED : CATALOG_CPU;
}

int catalog_model_verify(const struct catalog_model *model, struct pmustat_diag *diag)
{
	const struct catalog *catalog = model->catalog;

	if (image_model_is_intact(catalog, model->index))
		return 0;
	return diag_fail(diag, -EBADMSG, "import it again with 'pmustat catalog import'",
			 "catalogue %s is damaged: the checksum of %s is wrong",
			 catalog->path ? catalog->path : catalog->name, model->name);
}

int catalog_verify(const struct catalog *catalog, struct pmustat_diag *diag)
{
	struct catalog_model model;
	int error = 0;

	for (size_t i = 0; !error && catalog_model_at(catalog, i, &model); i++)
		error = catalog_model_verify(&model, diag);
	return error;
}

bool catalog_standard_model(const struct catalog *catalog, const char *arch,
			    struct catalog_model *out)
{
	for (size_t i = 0; i < catalog->models.count; i++)
		if (has_role(catalog, i, ROLE_STANDARD) &&
		    text_equal(field(catalog, i, MODEL_ARCH), arch))
			return catalog_model_at(catalog, i, out);
	return false;
}

static bool any_id_matches(const char *ids, const char *cpu_id)
{
	char pattern[NAME_LIMIT];

	while (ids && *ids) {
		size_t length = strcspn(ids, ";");

		if (length < sizeof(pattern)) {
			memcpy(pattern, ids, length);
			pattern[length] = '\0';
			if (cpu_id_matches(pattern, cpu_id))
				return true;
		}
		ids += length + (ids[length] == ';');
	}
	return false;
}

static bool serves_cpu(const struct catalog *catalog, size_t model, const char *cpu_id)
{
	const char *ids = field(catalog, model, MODEL_CPU_IDS);
	unsigned end;
	uint32_t midr;

	if (!ids && field(catalog, model, MODEL_GENERIC))
		return true;
	if (revision_parse(field(catalog, model, MODEL_END_REVISION), &end) &&
	    midr_parse(cpu_id, &midr) && midr_revision(midr) >= end)
		return false;
	return any_id_matches(ids, cpu_id) ||
	       any_id_matches(field(catalog, model, MODEL_CPU_ID_ALIASES), cpu_id);
}

bool catalog_model_serves(const struct catalog_model *model, const char *cpu_id)
{
	return serves_cpu(model->catalog, model->index, cpu_id);
}

enum {
	RANK_WITHOUT_UNIT = 1,
	RANK_WITHOUT_IDS = 2,
	RANK_GENERIC = 4,
	RANK_COUNT = 8,
};

static unsigned rank_of(const struct catalog *catalog, size_t model)
{
	return (field(catalog, model, ROW_PMU) ? 0 : RANK_WITHOUT_UNIT) |
	       (field(catalog, model, MODEL_CPU_IDS) ? 0 : RANK_WITHOUT_IDS) |
	       (field(catalog, model, MODEL_GENERIC) ? RANK_GENERIC : 0);
}

bool catalog_model_for_cpu(const struct catalog *catalog, const char *arch, const char *cpu_id,
			   const char *unit, struct catalog_model *out)
{
	if (!arch && cpu_id)
		arch = cpu_id_arch(cpu_id);
	/* Best rank first, so that no id is matched in vain: that may cost a regcomp. */
	for (unsigned rank = 0; arch && rank < RANK_COUNT; rank++)
		for (size_t i = 0; i < catalog->models.count; i++) {
			const char *own_unit = field(catalog, i, ROW_PMU);

			if (rank_of(catalog, i) == rank && has_role(catalog, i, ROLE_CPU) &&
			    text_equal(field(catalog, i, MODEL_ARCH), arch) &&
			    (!own_unit || text_equal(own_unit, unit)) &&
			    serves_cpu(catalog, i, cpu_id))
				return catalog_model_at(catalog, i, out);
		}
	return false;
}

static bool selects(const struct catalog_model *model, const char *pattern, const char *cpu_id)
{
	struct catalog_model first;

	return cpu_id_matches(pattern, cpu_id) &&
	       catalog_model_for_cpu(model->catalog, model->arch, cpu_id, NULL, &first) &&
	       first.index == model->index;
}

bool catalog_example_id(const struct catalog_model *model, const char *pattern, char *id,
			size_t size)
{
	const char *vendor_end = strchr(pattern, '-');
	const char *family_end = vendor_end ? strchr(vendor_end + 1, '-') : NULL;

	for (unsigned attempt = 0; attempt < 0x200; attempt++) {
		if (text_equal(model->arch, "powerpc"))
			snprintf(id, size, "0x%04x0100", attempt);
		else if (text_equal(model->arch, "x86") && family_end)
			snprintf(id, size, "%.*s-%X-%X", (int)(family_end - pattern), pattern,
				 attempt & 0xff, attempt > 0xff ? 0xf : 0);
		else
			return false;
		if (selects(model, pattern, id))
			return true;
	}
	return false;
}

bool catalog_shared_model(const struct catalog *catalog, const char *arch, size_t nth,
			  struct catalog_model *out)
{
	for (size_t i = 0; i < catalog->models.count; i++) {
		const char *own_arch = field(catalog, i, MODEL_ARCH);

		if (has_role(catalog, i, ROLE_SHARED) &&
		    (!own_arch || text_equal(own_arch, arch)) && nth-- == 0)
			return catalog_model_at(catalog, i, out);
	}
	return false;
}

static bool is_called(const struct catalog *catalog, size_t model, const char *name)
{
	const char *own = field(catalog, model, ROW_NAME);
	const char *slash = own ? strrchr(own, '/') : NULL;

	/* A shared model with no architecture is a user's file: its name means no machine. */
	if (has_role(catalog, model, ROLE_STANDARD) ||
	    (has_role(catalog, model, ROLE_SHARED) && !slash))
		return false;
	return name_equal(own, name) || (slash && name_equal(slash + 1, name)) ||
	       name_in_list(name, field(catalog, model, MODEL_ALIASES), ';');
}

bool catalog_find_model(const struct catalog *catalog, const char *name, size_t nth,
			struct catalog_model *out)
{
	for (size_t i = 0; i < catalog->models.count; i++)
		if (is_called(catalog, i, name) && nth-- == 0)
			return catalog_model_at(catalog, i, out);
	return false;
}
