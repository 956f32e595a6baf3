/* Machines and -e. Codes come from Arm's manuals, Amlogic's kernel and the Linux drivers. */
#include <linux/perf_event.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/buffer.h"
#include "resolving.h"

/* `cores` has a 3, a 5 and a 7 where Cortex-A53, A55 and A73 count what the alias says. */
static const struct alias {
	const char *name;
	uint64_t code;
	const char *cores;
} aliases[] = {
	{ "a5x_stall_frontend_cache", 0xe1, "35" },
	{ "a5x_stall_frontend_tlb", 0xe2, "35" },
	{ "a5x_stall_frontend_pderr", 0xe3, "35" },
	{ "a5x_stall_backend_ilock_agu", 0xe5, "35" },
	{ "a5x_stall_backend_ilock_fpu", 0xe6, "35" },
	{ "a5x_stall_backend_ld", 0xe7, "35" },
	{ "a5x_stall_backend_st", 0xe8, "35" },
	{ "a5x_l2d_cache", 0x16, "357" },
	{ "a5x_l2d_cache_refill", 0x17, "357" },
	{ "a55_stall_frontend", 0x23, "5" },
	{ "a55_stall_backend", 0x24, "5" },
	{ "a55_stall_backend_ilock", 0xe4, "5" },
	{ "a55_l1d_cache_refill_inner", 0x44, "5" },
	{ "a55_l1d_cache_refill_outer", 0x45, "5" },
	{ "a55_l1d_cache_refill_prefetch", 0xc2, "35" },
	{ "a55_l2d_cache_refill_prefetch", 0xc1, "5" },
	{ "a55_l3d_cache_refill_prefetch", 0xc0, "5" },
	{ "a55_stall_backend_ld_cache", 0xe9, "5" },
	{ "a55_stall_backend_ld_tlb", 0xea, "5" },
	{ "a55_stall_backend_st_stb", 0xeb, "5" },
	{ "a55_stall_backend_st_tlb", 0xec, "5" },
	{ "a55_l1d_cache_rd", 0x40, "57" },
	{ "a55_l1d_cache_wr", 0x41, "57" },
	{ "a55_l1d_cache_refill_rd", 0x42, "5" },
	{ "a55_l1d_cache_refill_wr", 0x43, "5" },
	{ "a55_l2d_cache_rd", 0x50, "57" },
	{ "a55_l2d_cache_wr", 0x51, "57" },
	{ "a55_l2d_cache_refill_rd", 0x52, "5" },
	{ "a55_l2d_cache_refill_wr", 0x53, "5" },
	{ "a55_l3d_cache_rd", 0xa0, "5" },
	{ "a55_l3d_cache_refill_rd", 0xa2, "5" },
	{ "a53_cache_refill_prefetch", 0xc2, "35" },
	{ "a53_scu_snooped", 0xc8, "3" },
	{ "a53_stall_backend_st_stb", 0xc7, "3" },
	{ "a53_stall_frontend_other", 0xe0, "3" },
};

static const struct board {
	const char *machine, *pmu;
	char core;
} boards[] = {
	{ "/a53", "armv8_pmuv3", '3' },
	{ "/a55", "armv8_pmuv3", '5' },
	{ "/a73", "armv8_pmuv3", '7' },
	{ "/armhf-a53", "armv7_cortex_a15", '3' },
	{ "/armhf-a55", "armv7_cortex_a15", '5' },
	{ "/armhf-a73", "armv7_cortex_a15", '7' },
};

START_TEST(amlogic_aliases_count_only_where_they_mean_what_they_say)
{
	static const char *const forms[][2] = { { "", "" },
						{ "armv8_pmuv3/", "/" },
						{ "armv7_cortex_a15/", "/" } };
	PLATFORM(platform, boards[_i].machine);

	ck_assert_uint_eq(ARRAY_SIZE(aliases), 35);
	for (size_t i = 0; i < ARRAY_SIZE(aliases) * ARRAY_SIZE(forms); i++) {
		const struct alias *alias = &aliases[i / ARRAY_SIZE(forms)];
		const char *const *form = forms[i % ARRAY_SIZE(forms)];
		const struct selection *selection =
			select_events(platform, arena_printf(test_arena, "%s%s%s", form[0],
							     alias->name, form[1]));
		const struct counter *counter = &selection->counters.items[0];

		ck_assert_uint_eq(selection->counters.count, 1);
		ck_assert_str_eq(counter->pmu_name, boards[_i].pmu);
		if (!strchr(alias->cores, boards[_i].core)) {
			assert_contains(counter->unsupported, alias->name);
			continue;
		}
		ck_assert_msg(!counter->unsupported, "%s", counter->unsupported);
		ck_assert_uint_eq(counter->encoding.type, pmu_type(counter->pmu));
		ck_assert_uint_eq(counter->encoding.config[0], alias->code);
	}
}
END_TEST

START_TEST(one_pmu_over_two_cores_counts_each_only_where_it_can)
{
	PLATFORM(platform, "/w400");
	const struct selection *selection =
		select_events(platform, "a5x_stall_frontend_cache,l1d_cache,re1");
	const struct counter *counters = selection->counters.items;

	ck_assert_uint_eq(selection->counters.count, 6);
	ck_assert_str_eq(selection->core_types.items[1].name, "cortex-a73");
	ck_assert_ptr_null(counters[0].unsupported);
	assert_contains(counters[1].unsupported, "0xe1 counts MMU_PTW_ST1");
	ck_assert(!text_equal(counters[2].definition, counters[3].definition));
	assert_contains(joined(&selection->events.items[2].notes),
			"IC_DEP_STALL on cortex-a53 and MMU_PTW_ST1 on cortex-a73");
}
END_TEST

START_TEST(generic_events_open_by_the_code_of_a_known_arm_core)
{
	PLATFORM(platform, "/armhf-a53");
	const struct selection *selection =
		select_events(platform, "cycles,branch-loads,branches,stalled-cycles-backend");
	const struct counter *counters = selection->counters.items;

	ck_assert_uint_eq(counters[0].encoding.type, PERF_TYPE_HARDWARE);
	ck_assert_uint_eq(counters[0].code, 0x11);
	ck_assert_uint_eq(counters[1].encoding.type, pmu_type(counters[1].pmu));
	ck_assert_uint_eq(counters[1].encoding.config[0], 0x12);
	assert_contains(joined(&selection->events.items[2].notes),
			"BR_PRED stands in for branches");
	assert_contains(counters[3].unsupported, "cortex-a53 has no event");
	selection = select_request(platform, request_for(NULL, "cpi"));
	vector_for_each(counter, &selection->counters)
		ck_assert_int_eq(counter->encoding.type == PERF_TYPE_HARDWARE,
				 counter->code == 0x11);
}
END_TEST

START_TEST(a_pmu_of_its_own_reaches_one_core_type)
{
	PLATFORM(platform, "/biglittle");
	PLATFORM(lone, "/a53");
	const struct selection *both = select_events(platform, "cycles");
	const char *name = arena_printf(test_arena, "%s/cycles/", both->counters.items[1].pmu_name);

	ck_assert_uint_eq(both->counters.count, 2);
	ck_assert_uint_ne(both->counters.items[0].encoding.type,
			  both->counters.items[1].encoding.type);
	ck_assert_uint_eq(both->counters.items[1].encoding.config[0], 0x11);
	ck_assert_uint_eq(select_events(platform, name)->counters.count, 1);
	ck_assert_int_eq(select_events(platform, name)->counters.items[0].core_type, 1);
	ck_assert_ptr_null(
		select_events(lone, "armv8_cortex_a53/cpu_cycles/")->counters.items[0].unsupported);
	ck_assert_ptr_nonnull(
		select_events(lone, "armv8_cortex_a73/cpu_cycles/")->counters.items[0].unsupported);
	ck_assert_ptr_nonnull(
		select_events(lone, "armv8_cortex_a78/cpu_cycles/")->counters.items[0].unsupported);
}
END_TEST

START_TEST(intel_hybrid_uses_extended_types_and_a_slots_leader)
{
	PLATFORM(platform, "GenuineIntel-6-97-2");
	struct request request = request_for("instructions:u", NULL);
	const struct selection *selection = select_request(platform, request);

	ck_assert_uint_eq(selection->counters.count, 2);
	vector_for_each(counter, &selection->counters) {
		ck_assert_uint_eq(counter->encoding.type, PERF_TYPE_HARDWARE);
		ck_assert_uint_eq(counter->encoding.config[0],
				  (uint64_t)pmu_type(counter->pmu) << 32 | 1);
	}
	request.no_merge = true;
	ck_assert_str_eq(select_request(platform, request)->events.items[1].name,
			 "cpu_atom/instructions/u");
	selection = select_events(platform, "cpu_core/topdown-retiring/u");
	ck_assert_uint_eq(selection->counters.count, 2);
	ck_assert_uint_eq(selection->counters.items[1].code, 0x400);
	ck_assert(selection->counters.items[1].encoding.exclude_kernel);
}
END_TEST

START_TEST(spellings_of_one_event_share_a_key_live_and_saved)
{
	PLATFORM(platform, "/n2-r0p3");
	PLATFORM(offline, "neoverse-n2");
	const struct selection *selection = select_events(
		platform, "CYCLES,r11,armv8_pmuv3/cpu_cycles/u,cpu/event=17/,CPU_CYCLES:k");

	vector_for_each(live, &selection->events) {
		struct event saved = { .name = live->name, .unit = "" };
		int core_type;

		assert_ok(
			resolve_imported_event(test_arena, offline, &saved, &core_type, test_diag));
		ck_assert_str_eq(live->key, "cycles");
		ck_assert_str_eq(saved.key, "cycles");
		ck_assert_str_eq(saved.modifiers, live->modifiers);
	}
}
END_TEST

START_TEST(power_codes_bring_their_alternatives)
{
	PLATFORM(platform, "/power10");
	const struct selection *selection =
		select_events(platform, "r400fa,PM_RUN_INST_CMPL,cpu/pmc=1,event=0xf8/");
	const struct counter *counters = selection->counters.items;

	ck_assert(counters[0].as_written && !counters[1].as_written);
	ck_assert_uint_eq(counters[0].alternatives.items[0], 0x500fa);
	ck_assert_str_eq(selection->events.items[0].key, "instructions");
	ck_assert_uint_eq(counters[2].encoding.config[0], 0x100f8);
}
END_TEST

START_TEST(without_a_pmu_hardware_events_share_one_reason)
{
	PLATFORM(platform, "/zen5-vm");
	const struct selection *selection =
		select_request(platform, (struct request){ .detail = 1 });
	const struct counter *counters = selection->counters.items;

	ck_assert_uint_eq(selection->events.items[12].source, EVENT_DURATION_TIME);
	ck_assert(selection->events.items[12].hidden && selection->events.items[0].optional);
	ck_assert_ptr_null(counters[3].unsupported);
	for (size_t i = 4; i < 12; i++)
		ck_assert_str_eq(counters[i].unsupported, counters[4].unsupported);
	ck_assert_ptr_null(find_metric(selection, "ipc"));
	ck_assert_ptr_nonnull(
		select_events(platform, "cpu/event=0x76,edge/")->counters.items[0].unsupported);
}
END_TEST

START_TEST(software_events_leave_the_cores_unread)
{
	PLATFORM(platform, "/biglittle");
	const struct selection *selection = select_events(platform, "task-clock,,page-faults");

	ck_assert_uint_eq(selection->core_types.count, 0);
	ck_assert_ptr_nonnull(find_metric(selection, "cpus_utilized"));
	assert_contains(joined(&selection->notes), "empty entry");
}
END_TEST

START_TEST(groups_and_breakpoints_take_their_modifiers)
{
	PLATFORM(platform, "/a55");
	const struct selection *selection =
		select_events(platform, "{cycles:k,instructions}:uDW,mem:0x1000/2:w/name=watch/");
	const struct counter *counters = selection->counters.items;

	ck_assert_str_eq(selection->events.items[0].modifiers, "uk");
	ck_assert_str_eq(selection->events.items[1].modifiers, "u");
	ck_assert(counters[0].encoding.pinned && !counters[1].encoding.pinned &&
		  selection->events.items[1].weak);
	ck_assert_int_eq(selection->events.items[2].user_group, NONE);
	ck_assert_str_eq(selection->events.items[2].name, "watch");
	ck_assert_uint_eq(counters[2].encoding.config[1], 0x1000);
	ck_assert_uint_eq(counters[2].encoding.config[2], 2);
}
END_TEST

static const struct mistake {
	const char *events;
	size_t column;
	const char *cause, *remedy;
} mistakes[] = {
	{ "cycles,instrutions", 7, "unknown event 'instrutions'", "did you mean instructions" },
	{ "armv8_pmuv3/a55_l1d_cache_rt/", 12, "for the PMU armv8_pmuv3", "a55_l1d_cache_rd" },
	{ "armv8_pmuv3/evnet=1/", 12, "no term 'evnet'", "did you mean event" },
	{ "armv8_pmuv3/event=0x10000/", 12, "too wide", "0xffff" },
	{ "armv8_pmuv3/event=1", 19, "no closing '/'", "" },
	{ "sofware/config=1/", 0, "unknown PMU", "did you mean software" },
	{ "{cycles,instructions", 20, "no closing '}'", "" },
	{ "cycles:ux", 8, "modifier 'x'", "" },
	{ "cycles:uu", 8, "repeated", "" },
	{ "cs/event=1/", 3, "no such term", "" },
	{ "mem:0x10:q", 9, "modifier", "" },
	{ ",", 1, "no event", "" },
};

START_TEST(a_mistake_is_shown_in_its_place)
{
	PLATFORM(platform, "/a55");
	struct request request = request_for(mistakes[_i].events, NULL);
	struct selection *selection;

	ck_assert_int_lt(resolve_request(test_arena, platform, &request, &selection, test_diag), 0);
	assert_contains(test_diag->cause, mistakes[_i].cause);
	assert_contains(test_diag->remedy, mistakes[_i].remedy);
	ck_assert_str_eq(test_diag->excerpt, mistakes[_i].events);
	ck_assert_uint_eq(test_diag->column, mistakes[_i].column);
}
END_TEST

START_TEST(limits_are_kept)
{
	PLATFORM(platform, "/a55");
	CLEANUP(buffer_release) struct buffer text = { 0 };
	struct selection *selection;
	struct request request;

	for (unsigned i = 0; i < EVENT_LIMIT; i++)
		buffer_printf(&text, "%sr%x", i ? "," : "", i + 0x1000);
	ck_assert_uint_eq(select_events(platform, buffer_text(&text))->events.count, EVENT_LIMIT);
	buffer_puts(&text, ",cs");
	request = request_for(buffer_text(&text), NULL);
	ck_assert_int_eq(resolve_request(test_arena, platform, &request, &selection, test_diag),
			 -E2BIG);
	text.length = 0;
	buffer_repeat(&text, 'x', NAME_LIMIT + 1);
	request = request_for(buffer_text(&text), NULL);
	ck_assert_int_eq(resolve_request(test_arena, platform, &request, &selection, test_diag),
			 -E2BIG);
}
END_TEST

static const char *const machine_names[][2] = {
	{ "Neoverse-N2-R0P3", "neoverse-n2 " },
	{ "0x000000006d0fd490", "neoverse-n2 " },
	{ "0x00820200", "power10 " },
	{ "zen4", "amdzen4 " },
	{ "cortex-a53+cortex-a73", "cortex-a53 cortex-a73 " },
	{ "cortex-a55-r1p0+cortex-a55-r2p0", "cortex-a55 cortex-a55-r2p0 " },
	{ "0x410fdff0", "0x410fdff0 " },
};

START_TEST(a_machine_is_named_in_many_ways)
{
	PLATFORM(platform, machine_names[_i][0]);
	const core_type_list *types;
	const char *names = "";

	assert_ok(platform_core_types(platform, &types, test_diag));
	vector_for_each(type, types)
		names = arena_printf(test_arena, "%s%s ", names, type->name);
	ck_assert_str_eq(names, machine_names[_i][1]);
}
END_TEST

START_TEST(an_unknown_core_is_named_and_still_counts)
{
	PLATFORM(platform, "0x410fdff0");
	const struct selection *selection = select_events(platform, "cycles,inst_retired");
	struct platform_options options = options_for("neoverse-m2");
	struct platform *other;

	ck_assert(platform_lacks_model(platform, 0));
	ck_assert_ptr_nonnull(find_metric(selection, "ipc"));
	assert_contains(joined(&selection->notes), "0x410fdff0");
	ck_assert(!text_holds(joined(&selection->notes), "catalog import"));
	ck_assert_int_eq(platform_open(test_arena, &options, &other, test_diag), -ENOENT);
	assert_contains(test_diag->remedy, "neoverse-n2");
}
END_TEST

void add_tests(TCase *tests)
{
	setenv("XDG_DATA_HOME", source_path("tests/machines"), 1); /* it holds no catalogue */
	tcase_add_loop_test(tests, amlogic_aliases_count_only_where_they_mean_what_they_say, 0,
			    ARRAY_SIZE(boards));
	tcase_add_test(tests, one_pmu_over_two_cores_counts_each_only_where_it_can);
	tcase_add_test(tests, generic_events_open_by_the_code_of_a_known_arm_core);
	tcase_add_test(tests, a_pmu_of_its_own_reaches_one_core_type);
	tcase_add_test(tests, intel_hybrid_uses_extended_types_and_a_slots_leader);
	tcase_add_test(tests, spellings_of_one_event_share_a_key_live_and_saved);
	tcase_add_test(tests, power_codes_bring_their_alternatives);
	tcase_add_test(tests, without_a_pmu_hardware_events_share_one_reason);
	tcase_add_test(tests, software_events_leave_the_cores_unread);
	tcase_add_test(tests, groups_and_breakpoints_take_their_modifiers);
	tcase_add_loop_test(tests, a_mistake_is_shown_in_its_place, 0, ARRAY_SIZE(mistakes));
	tcase_add_test(tests, limits_are_kept);
	tcase_add_loop_test(tests, a_machine_is_named_in_many_ways, 0, ARRAY_SIZE(machine_names));
	tcase_add_test(tests, an_unknown_core_is_named_and_still_counts);
}
