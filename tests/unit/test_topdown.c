/* What a verdict may offer to run next must run, on every built-in core. */
#include "base/bounds.h"
#include "resolving.h"

static const char *const machines[] = {
	"cortex-a53",  "cortex-a55",	 "cortex-a72",	 "cortex-a76",	"neoverse-n1",
	"neoverse-v1", "neoverse-v2",	 "neoverse-n3",	 "neoverse-v3", "neoverse-n2-r0p0",
	"power10",     "amdzen4",	 "amdzen5",	 "skylake",	"icelakex",
	"alderlaken",  "sapphirerapids", "sierraforest", "alderlake",	"meteorlake",
	"lunarlake",   "graniterapids",	 "/armhf-a55",	 "/w400",	"/biglittle",
};

static bool counts_on(const struct selection *selection, int core_type)
{
	vector_for_each(counter, &selection->counters)
		if (!counter->unsupported && (core_type == NONE || counter->core_type == core_type))
			return true;
	return false;
}

START_TEST(every_node_offers_metrics_and_an_event_that_its_core_has)
{
	struct platform_options options = options_for(machines[_i]);
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	const struct selection *tree;
	size_t nodes = 0;

	options.assume_literals = true;
	assert_ok(platform_open(test_arena, &options, &platform, test_diag));
	tree = select_request(platform, (struct request){ .topdown_level = NESTING_LIMIT });
	vector_for_each(metric, &tree->metrics) {
		vector_for_each(variant, &metric->variants) {
			const struct guidance *guidance = &variant->guidance;

			if (!guidance->parent)
				continue;
			nodes++;
			ck_assert_msg(!variant->unavailable && guidance->advice &&
					      guidance->next_groups && guidance->locate,
				      "%s: %s", machines[_i], metric->name);
			ck_assert(counts_on(select_events(platform, guidance->locate),
					    variant->core_type));
			ck_assert(counts_on(
				select_request(platform, request_for(NULL, guidance->next_groups)),
				variant->core_type));
		}
	}
	ck_assert_uint_ge(nodes, 3);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_node_offers_metrics_and_an_event_that_its_core_has, 0,
			    ARRAY_SIZE(machines));
}
