/* The vendors' formats and our stored one, on the samples in tests/catalogs. */
#include "base/file.h"
#include "catalog/image.h"
#include "catalog_helpers.h"

static const char *const linux_samples[] = { "linux", "version-1.catalog" };

START_TEST(linux_events_are_read)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = open_sample(linux_samples[_i]);
	struct catalog_model rocket = model_for(catalog, "0x631f0022", NULL), model;
	struct catalog_event event;

	ck_assert_str_eq(rocket.name, "acme/rocket");
	ck_assert_str_eq(event_of(rocket, "CPU_CYCLES").terms, "event=0x11");
	ck_assert_str_eq(event_of(rocket, "CPU_CYCLES").description, "Cycles of the rocket");
	ck_assert_str_eq(event_of(rocket, "BURN").name, "FUEL_BURNT");
	ck_assert(!catalog_find_event(&rocket, "BR_RETIRED", 0, &event));
	ck_assert(catalog_shared_model(catalog, "arm64", 0, &model));
	ck_assert_str_eq(event_of(model, "ddr.reads").terms, "config=0x2a");
	ck_assert_str_eq(event_of(model, "ddr.reads").compat, "acme-1");

	model = model_for(catalog, "GenuineIntel-6-E1-0", "cpu_core");
	ck_assert_str_eq(event_of(model, "ocr.reads").terms,
			 "event=0xb7,cmask=12,umask=1,offcore_rsp=0x10001");
	ck_assert_str_eq(event_of(model, "UNC_C_LOOKUPS").pmu, "uncore_cbox");
	ck_assert_str_eq(event_of(model, "UOPS.DONE").pmu, "cpu_atom");
	ck_assert(catalog_find_event(&model, "UOPS.DONE", 1, &event));
	ck_assert_str_eq(event.pmu, "cpu_core");
}
END_TEST

START_TEST(linux_metrics_and_mapfiles_are_read)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = open_sample(linux_samples[_i]);
	struct catalog_metric metric =
		metric_of(model_for(catalog, "0x630f0010", NULL), "retiring");
	struct catalog_model model = model_for(catalog, "GenuineIntel-6-E0-0", NULL);
	struct catalog_group group;
	unsigned general, fixed;

	ck_assert_str_eq(metric.formula, "INST_RETIRED / (2 * CPU_CYCLES)");
	ck_assert_str_eq(metric.scale_unit, "100%");
	ck_assert(metric.useful);
	metric = metric_of(model, "tma_frontend_bound");
	ck_assert_str_eq(metric.parent, "root");
	ck_assert_str_eq(metric.threshold, "tma_frontend_bound > 0.15");
	ck_assert_str_eq(metric.constraint, "NO_GROUP_EVENTS");
	ck_assert(!metric.useful);
	ck_assert_str_eq(metric_of(model, "tma_fetch").parent, "tma_frontend_bound");
	ck_assert_str_eq(metric_of(model, "tma_fetch").locate, "UOPS.LATE");
	ck_assert_ptr_null(metric_of(model, "tma_info_uops").parent);
	ck_assert(catalog_group_at(&model, 0, &group));
	ck_assert_str_eq(group.description, "The top of the tree");

	ck_assert_str_eq(model_for(catalog, "GenuineIntel-6-E2-4", NULL).name, "anylake");
	model = model_for(catalog, "GenuineIntel-6-E2-3", NULL);
	ck_assert(catalog_counters(&model, NULL, &general, &fixed));
	ck_assert(general == 4 && fixed == 3);
}
END_TEST

static const char *const parts_of_a_tree[] = {
	"linux/arm64",
	"linux/arm64/acme",
	"linux/arm64/acme/rocket/",
	"linux/arm64/acme/rocket/pipeline.json",
};

START_TEST(part_of_a_tree_keeps_its_ids_and_standard_events)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = open_sample(parts_of_a_tree[_i]);
	struct catalog_model model = model_for(catalog, "0x630f0010", NULL);

	ck_assert_str_eq(event_of(model, "INST_RETIRED").description, "Instructions");
	ck_assert(!catalog_model_for_cpu(catalog, NULL, "0x410fd490", NULL, &model));
}
END_TEST

START_TEST(an_arm_specification_has_its_tree)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = open_sample("arm/r0p3.json");
	struct catalog_model model = model_for(catalog, "0x411fd490", NULL);

	ck_assert_str_eq(event_of(model, "STALL_SLOT_FRONTEND").terms, "event=0x3e");
	ck_assert_str_eq(metric_of(model, "starved").parent, "root");
	ck_assert_str_eq(metric_of(model, "starved").scale_unit, "1%");
	ck_assert_str_eq(metric_of(model, "starved").next_groups, "General");
	ck_assert_str_eq(metric_of(model, "wholly_starved").parent, "starved");
	ck_assert_str_eq(metric_of(model, "opc").groups, "General");
	ck_assert(metric_of(model, "retiring").useful);
}
END_TEST

START_TEST(an_arm_specification_stops_at_an_erratum)
{
	CLEANUP(catalog_cleanup) struct catalog *early = open_sample("arm/r0p2.json");
	CLEANUP(catalog_cleanup) struct catalog *late = open_sample("arm/r0p3.json");
	CLEANUP(catalog_cleanup) struct catalog *both = open_sample("arm");
	struct catalog_model model;

	ck_assert(catalog_model_for_cpu(early, NULL, "0x410fd490", NULL, &model));
	ck_assert(!catalog_model_for_cpu(early, NULL, "0x410fd493", NULL, &model));
	ck_assert(!catalog_model_for_cpu(late, NULL, "0x410fd492", NULL, &model));
	ck_assert_str_eq(metric_of(model_for(both, "0x410fd491", NULL), "opc").file, "r0p2.json");
	ck_assert_str_eq(metric_of(model_for(both, "0x410fd493", NULL), "opc").file, "r0p3.json");
}
END_TEST

START_TEST(perfmon_events_get_the_kernels_terms)
{
	CLEANUP(catalog_cleanup) struct catalog *catalog = open_sample("perfmon");
	struct catalog_model model = model_for(catalog, "GenuineIntel-6-E0-1", NULL);

	ck_assert_str_eq(model.name, "twinlake");
	ck_assert_str_eq(event_of(model, "UOPS.LATE").terms, "event=0x9c,umask=0x201");
	ck_assert_str_eq(event_of(model, "UOPS.LATE").pmu, "cpu_core");
	ck_assert_str_eq(event_of(model, "OFFCORE_RESPONSE.READ.ANY").terms,
			 "event=0xb7,umask=1,offcore_rsp=0x10001");
	ck_assert_str_eq(event_of(model, "UNC_CHA_MISSES").terms,
			 "event=0x35,umask=0x21,config1=0x4043300000000");
	/* As intel_skt_event_constraints has it. */
	ck_assert_str_eq(event_of(model, "TOPDOWN_FE_BOUND.ALL").terms, "event=0,umask=6");
	ck_assert_str_eq(event_of(model, "UNC_U_CLOCKTICKS").terms, "event=0xff");
	ck_assert_ptr_null(
		event_of(model_for(catalog, "GenuineIntel-6-E1-1", NULL), "UOPS.LATE").pmu);
	ck_assert_uint_eq(catalog_omissions(catalog)->count, 2);
	assert_contains(catalog_omissions(catalog)->items[0], "uncore.json: UNC_MC_FREERUN");
	assert_contains(catalog_omissions(catalog)->items[1], "metrics.json: first_slice");
}
END_TEST

START_TEST(perfmon_metrics_become_perfs_formulas)
{
	CLEANUP(catalog_cleanup)
	struct catalog *catalog = open_sample("perfmon/TWL/metrics/twinlake_metrics.json");
	struct catalog_model model = model_for(catalog, "GenuineIntel-6-E0-1", NULL);
	struct catalog_metric metric = metric_of(model, "tma_frontend_bound");

	ck_assert_str_eq(metric.formula, "100 * ( topdown\\-fe\\-bound / TOPDOWN.SLOTS )");
	ck_assert_str_eq(metric.threshold, "(Frontend_Bound / 100) >0.20");
	ck_assert_str_eq(metric.parent, "root");
	metric = metric_of(model, "Fetch");
	ck_assert_str_eq(metric.formula,
			 "cpu_core@UOPS.LATE\\,cmask\\=1\\,edge\\=1@ / 2 if #smt_on else "
			 "( UOPS.LATE:k * NaN if ( 0 ) else UOPS.LATE:k * 9 )");
	ck_assert_str_eq(metric.threshold, "( Fetch > 10 ) & ( Frontend_Bound > 15 )");
	ck_assert_str_eq(metric.parent, "Frontend_Bound");
	ck_assert_str_eq(metric.locate, "UOPS.LATE");
	metric = metric_of(model, "Late_Fetch");
	ck_assert_str_eq(metric.formula, "UOPS.LATE * UOPS.LATE:R");
	ck_assert_str_eq(metric.parent, "Fetch");
	metric = metric_of(model, "Info_Misses");
	ck_assert_str_eq(metric.formula,
			 "uncore_cha@UNC_CHA_MISSES\\,config1\\=0x3300000000@ / 1e3 "
			 "/ duration_time");
	ck_assert_ptr_null(metric.parent);
}
END_TEST

static int verify_bytes(const struct buffer *image, size_t size)
{
	struct catalog catalog = { .arena = test_arena,
				   .name = "sample",
				   .bytes = (const unsigned char *)image->bytes,
				   .size = size };
	int error = image_attach(&catalog, true, test_diag);

	return error ? error : catalog_verify(&catalog, test_diag);
}

START_TEST(any_damage_to_an_image_is_an_error)
{
	CLEANUP(buffer_release) struct buffer image = { 0 };

	assert_ok(file_read(source_path("tests/catalogs/version-1.catalog"), 1 << 20, &image));
	assert_ok(verify_bytes(&image, image.length));
	/* The empty string, which stands for none, is the one byte that is never read. */
	for (size_t i = 0, unnoticed = 0; i < image.length; i++) {
		image.bytes[i] ^= (char)(1 << i % 8);
		unnoticed += verify_bytes(&image, image.length) != -EBADMSG;
		image.bytes[i] ^= (char)(1 << i % 8);
		ck_assert_msg(unnoticed <= 1, "damage at byte %zu went unnoticed", i);
		ck_assert_int_eq(verify_bytes(&image, i), -EBADMSG);
	}
	image.bytes[HEADER_VERSION * WORD_SIZE] = 2;
	ck_assert_int_eq(verify_bytes(&image, image.length), -EBADMSG);
	assert_contains(test_diag->cause, "format version 2");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, linux_events_are_read, 0, ARRAY_SIZE(linux_samples));
	tcase_add_loop_test(tests, linux_metrics_and_mapfiles_are_read, 0,
			    ARRAY_SIZE(linux_samples));
	tcase_add_loop_test(tests, part_of_a_tree_keeps_its_ids_and_standard_events, 0,
			    ARRAY_SIZE(parts_of_a_tree));
	tcase_add_test(tests, an_arm_specification_has_its_tree);
	tcase_add_test(tests, an_arm_specification_stops_at_an_erratum);
	tcase_add_test(tests, perfmon_events_get_the_kernels_terms);
	tcase_add_test(tests, perfmon_metrics_become_perfs_formulas);
	tcase_add_test(tests, any_damage_to_an_image_is_an_error);
}
