/* An image, with its checksums put right so that the damage reaches every look-up. */
#include <stdint.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_model(const struct catalog_model *model)
{
	struct catalog_identity identity;
	struct catalog_erratum erratum;
	struct catalog_defect defect;
	struct catalog_metric metric;
	struct catalog_event event;
	struct catalog_group group;
	struct catalog_core core;
	unsigned general, fixed;

	catalog_core(model, &core);
	catalog_counters(model, NULL, &general, &fixed);
	catalog_erratum_at(model, 0, &erratum);
	catalog_identity_at(model, 0, &identity);
	catalog_group_at(model, 0, &group);
	catalog_defect_at(model, 0, &defect);
	catalog_find_event(model, "burn", 0, &event);
	for (size_t i = 0; catalog_event_at(model, i, &event); i++)
		catalog_find_event(model, event.name, 1, &event);
	for (size_t i = 0; catalog_metric_at(model, i, &metric); i++) {
		catalog_scale(metric.scale_unit, NULL);
		catalog_find_metric(model, metric.name, 0, &metric);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	unsigned char *bytes = malloc(size + !size);
	struct catalog catalog = { .arena = arena, .name = "fuzz", .bytes = bytes, .size = size };
	struct catalog_model model;

	memcpy(bytes, data, size);
	image_seal(bytes, size);
	if (image_attach(&catalog, true, NULL) == 0) {
		for (size_t i = 0; catalog_model_at(&catalog, i, &model); i++)
			read_model(&model);
		catalog_model_for_cpu(&catalog, "arm64", "0x630f0010", NULL, &model);
		catalog_find_model(&catalog, "rocket", 0, &model);
		catalog_shared_model(&catalog, "arm64", 0, &model);
	}
	free(bytes);
	return 0;
}
