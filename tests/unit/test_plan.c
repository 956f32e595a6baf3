/* The planner, on selections built by hand. The rules expected here are the kernel drivers'. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "harness.h"
#include "plan/plan.h"

struct bench {
	struct selection selection;
	struct plan_options options;
	struct plan *plan;
};

static const struct counter_supply arm = { "arm", 6, 1 }, amd = { "amd", 6, 0 },
				   intel = { "intel", 8, 4 }, power8 = { "power8", 4, 2 },
				   power9 = { "power9", 4, 2 }, power10 = { "power10", 4, 2 };

static struct bench *bench_new(struct counter_supply supply)
{
	struct bench *bench = arena_array(test_arena, struct bench, 1);

	vector_push(test_arena, &bench->selection.core_types,
		    (struct core_type){ .name = "core", .supply = supply });
	return bench;
}

/* Valid until the next event is added. */
static struct counter *add_event(struct bench *bench, uint64_t code, int user_group)
{
	struct selection *selection = &bench->selection;
	int index = (int)selection->events.count;
	struct event event = { .name = arena_printf(test_arena, "r%llx", (unsigned long long)code),
			       .first_counter = index,
			       .counter_count = 1,
			       .user_group = user_group };
	struct counter counter = { .event = index,
				   .pmu_name = "cpu",
				   .encoding = { .type = PERF_TYPE_RAW, .config = { code } },
				   .kind = PMU_CORE,
				   .code = code,
				   .code_known = true,
				   .as_written = user_group != NONE };

	vector_push(test_arena, &selection->events, event);
	vector_push(test_arena, &selection->counters, counter);
	return &selection->counters.items[index];
}

/* Its inputs are the events whose bits are set. */
static void add_metric(struct bench *bench, uint32_t events, bool requested)
{
	struct formula *formula = arena_array(test_arena, struct formula, 1);
	struct metric metric = { .name = arena_printf(test_arena, "m%x", events),
				 .requested = requested };
	struct metric_variant variant = { .core_type = NONE,
					  .formula = formula,
					  .inputs = arena_array(test_arena, int, 32) };

	for (; events; events &= events - 1)
		variant.inputs[formula->inputs.count++] = __builtin_ctz(events);
	vector_push(test_arena, &metric.variants, variant);
	vector_push(test_arena, &bench->selection.metrics, metric);
}

static int make(struct bench *bench)
{
	return plan_make(test_arena, &bench->selection, &bench->options, &bench->plan, test_diag);
}

static uint32_t members_of(const struct plan *plan, const struct group *group)
{
	uint32_t members = 0;

	for (int i = 0; i < group->member_count; i++)
		members |= 1U << plan->members.items[group->first_member + i].counter;
	return members;
}

static bool together(const struct plan *plan, uint32_t events)
{
	vector_for_each(group, &plan->groups)
		if ((members_of(plan, group) & events) == events)
			return true;
	return false;
}

/* A user's group, as "CODE[:CONFIG1],…" in hexadecimal. */
static int judge(struct counter_supply supply, const char *codes)
{
	struct bench *bench = bench_new(supply);

	for (char *end; *codes && *codes != '\n'; codes = end + (*end == ',')) {
		struct counter *counter = add_event(bench, strtoull(codes, &end, 16), 0);

		if (*end == ':')
			counter->encoding.config[1] = strtoull(end + 1, &end, 16);
	}
	return make(bench);
}

static const struct {
	const struct counter_supply *supply;
	const char *codes, *conflict;
} verdicts[] = {
	{ &arm, "1,2,3,4,5,6,11", NULL },
	{ &arm, "1,2,3,4,5,6,7", "need 7 counters" },
	{ &arm, "1:1,2:1,3:1,11:1", NULL },
	{ &arm, "1:1,2:1,3:1,4", "need 7 counters" },
	{ &amd, "103,203,403", NULL },
	{ &amd, "103,203,403,c0", "need 7 counters" },
	{ &amd, "100000003,1,2,4,5,6", NULL },
	{ &intel, "c0,3c,300,400,1,2,3,4,5,6,7,8", NULL },
	{ &intel, "10000c0,1,2,3,4,5,6,7,8", "need 9 counters" },
	{ &intel, "300,300", "both need fixed 2" },
	{ &intel, "1b7:1,1b7:2,1b7:1", NULL },
	{ &intel, "1b7:1,1b7:2,1bb:3", "off-core" },
	{ &intel, "1c6:11,1c6:12", "front-end" },
	{ &intel, "400,8000,8100,1,2,3,4,5,6,7,8", NULL },
	{ &intel, "c0,400,8000", "r8000 needs slots" },
	{ &power10, "100f8,20004,30008,4c018,2,1e", NULL },
	{ &power10, "100f8,20004,30008,4c018,400fa", "r4c018 and r400fa both need PMC4" },
	{ &power10, "100f8,20204", "radix_scope" },
	{ &power10, "1010134,20114", "sample_mode" },
	{ &power10, "3534010004:100,3534020004:101", NULL },
	{ &power10, "3534010004:100,3534020004:104", "threshold" },
	{ &power10, "500f0", "PMC5 counts only" },
	{ &power10, "3010134", "reserved" },
	{ &power9, "100f8,20004,30008,4c018,400fa", NULL },
	{ &power9, "46880,16880", NULL },
	{ &power9, "16880,46880", "r16880 needs the PMC4 event" },
	{ &power9, "46880,16882", "disagree" },
};

START_TEST(a_written_group_is_judged_as_the_driver_does)
{
	int error = judge(*verdicts[_i].supply, verdicts[_i].codes);

	ck_assert_msg(error == (verdicts[_i].conflict ? -ENOSPC : 0), "%s", verdicts[_i].codes);
	if (error)
		assert_contains(test_diag->cause, verdicts[_i].conflict);
}
END_TEST

static const struct counter_supply *const power_cores[] = { &power8, &power9, &power10 };

START_TEST(every_verdict_of_the_power_drivers_agrees)
{
	const struct counter_supply *core = power_cores[_i];
	FILE *file = fopen(
		source_path(arena_printf(test_arena, "tests/guest/%s-groups.tsv", core->family)),
		"r");
	char line[1024];
	int rows = 0;

	ck_assert_ptr_nonnull(file);
	while (fgets(line, sizeof(line), file)) {
		if (line[0] == '#')
			continue;
		ck_assert_msg(judge(*core, strrchr(line, '\t') + 1) ==
				      (text_starts_with(line, "accepted") ? 0 : -ENOSPC),
			      "%s", line);
		rows++;
	}
	fclose(file);
	ck_assert_int_eq(rows, 1500);
}
END_TEST

START_TEST(the_divisor_moves_to_pmc5_unless_it_is_as_written)
{
	static const uint64_t codes[] = { 0x100f8, 0x20004, 0x30008, 0x4c018, 0x400fa };
	static const int all[] = { 0, 1, 2, 3, 4 };
	struct bench *bench = bench_new(power10);

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		add_event(bench, codes[i], NONE);
	ck_assert_int_eq(plan_fits(&bench->selection, all, 5, false, NULL), 0);
	ck_assert_int_eq(plan_fits(&bench->selection, all, 5, true, NULL), 1);
	assert_ok(make(bench));
	ck_assert_uint_eq(bench->plan->groups.count, 1);
	ck_assert_uint_eq(bench->plan->members.items[4].encoding.config[0], 0x500fa);
	ck_assert_str_eq(bench->plan->members.items[4].placement, "PMC5");
	bench->selection.counters.items[4].as_written = true;
	assert_ok(make(bench));
	ck_assert_uint_eq(bench->plan->groups.count, 2);
}
END_TEST

static struct bench *loose_events(struct counter_supply supply, unsigned count)
{
	struct bench *bench = bench_new(supply);

	for (unsigned i = 0; i < count; i++)
		add_event(bench, 0x20 + i, NONE);
	return bench;
}

static size_t group_count(struct bench *bench)
{
	assert_ok(make(bench));
	return bench->plan->groups.count;
}

START_TEST(what_others_hold_is_planned_around)
{
	struct bench *bench = loose_events(amd, 6);
	struct plan_veto veto = { .counters = { (int[]){ 0, 1 }, 2, 2 } };

	ck_assert_uint_eq(group_count(bench), 1);
	bench->options.watchdog = true;
	ck_assert_uint_eq(group_count(bench), 2);
	ck_assert_double_eq(bench->plan->groups.items[0].expected_share, 0.5);
	vector_push(test_arena, &bench->options.limits,
		    (struct plan_limit){ .pmu_name = "cpu", .general = 2 });
	ck_assert_uint_eq(group_count(bench), 3);
	bench->options = (struct plan_options){ .vetoes = { &veto, 1, 1 } };
	ck_assert_uint_eq(group_count(bench), 2);
	ck_assert(!together(bench->plan, 0x3));
}
END_TEST

START_TEST(a_pinned_event_stays_alone_and_takes_a_counter)
{
	struct bench *bench = loose_events(amd, 6);

	add_event(bench, 0xc0, NONE)->encoding.pinned = true;
	ck_assert_uint_eq(group_count(bench), 3);
	ck_assert_uint_eq(members_of(bench->plan, &bench->plan->groups.items[0]), 1U << 6);
	ck_assert_double_eq(bench->plan->groups.items[0].expected_share, 1);
}
END_TEST

START_TEST(a_wish_is_kept_only_where_it_adds_no_group)
{
	struct bench *bench = loose_events(arm, 12);

	add_metric(bench, 0x801, false);
	add_metric(bench, 0x03f, false);
	ck_assert_uint_eq(group_count(bench), 2);
	ck_assert(together(bench->plan, 0x801));
	ck_assert(!together(bench->plan, 0x03f));
}
END_TEST

START_TEST(a_metric_too_big_is_split_and_named)
{
	struct bench *bench = loose_events(arm, 7);

	add_metric(bench, 0x7f, true);
	ck_assert_uint_eq(group_count(bench), 2);
	assert_contains(bench->plan->notes.items[0], "m7f is split");
}
END_TEST

START_TEST(every_pass_counts_the_anchor)
{
	struct bench *bench = loose_events(arm, 12);

	add_event(bench, 0x08, NONE);
	bench->options.rerun = true;
	ck_assert_uint_eq(group_count(bench), 3);
	ck_assert_uint_eq(bench->plan->passes, 3);
	ck_assert_int_eq(bench->plan->anchor, 12);
	for (int i = 0; i < 3; i++) {
		ck_assert_int_eq(bench->plan->groups.items[i].pass, i);
		ck_assert(members_of(bench->plan, &bench->plan->groups.items[i]) >> 12);
	}
}
END_TEST

START_TEST(an_unknown_pmu_groups_only_metrics)
{
	struct bench *bench = loose_events((struct counter_supply){ 0 }, 4);

	add_metric(bench, 0x5, true);
	ck_assert_uint_eq(group_count(bench), 3);
	ck_assert(together(bench->plan, 0x5));
}
END_TEST

START_TEST(the_most_events_allowed_are_planned)
{
	struct bench *bench = loose_events(arm, 16384);

	ck_assert_uint_eq(group_count(bench), (16384 + 5) / 6);
	vector_for_each(counter, &bench->selection.counters)
		counter->kind = PMU_SOFTWARE;
	ck_assert_uint_eq(group_count(bench), 16384 / 64);
}
END_TEST

enum {
	RANDOM_EVENTS = 9
};

/* POWER10's rules for the codes drawn below: a PMC each, four in all, and one cache_sel. */
static bool power10_accepts(const struct selection *selection, uint32_t events)
{
	unsigned pmcs = 0, selectors = 0;

	if (__builtin_popcount(events) > 4)
		return false;
	for (; events; events &= events - 1) {
		uint64_t code = selection->counters.items[__builtin_ctz(events)].code;
		unsigned pmc = 1U << (code >> 16 & 0xf) & ~1U;

		if (pmcs & pmc)
			return false;
		pmcs |= pmc;
		selectors |= 1U << (code >> 20 & 3);
	}
	return __builtin_popcount(selectors) <= 1;
}

/* Tries every way to share the sets out among groups. */
static size_t fewest_groups(const struct selection *selection, const uint32_t *sets, size_t count,
			    uint32_t *groups, size_t used)
{
	size_t fewest = SIZE_MAX;

	if (!count)
		return used;
	for (size_t i = 0; i <= used; i++) {
		uint32_t before = i < used ? groups[i] : 0;
		size_t found;

		if (!power10_accepts(selection, before | *sets))
			continue;
		groups[i] = before | *sets;
		found = fewest_groups(selection, sets + 1, count - 1, groups, used + (i == used));
		groups[i] = before;
		if (found < fewest)
			fewest = found;
	}
	return fewest;
}

static unsigned draw(uint32_t *seed, unsigned limit)
{
	*seed = *seed * 1664525 + 1013904223;
	return (*seed >> 16) % limit;
}

static size_t draw_request(struct bench *bench, uint32_t *seed, uint32_t *sets)
{
	uint32_t covered = 0;
	size_t count = 0;

	for (unsigned i = 0; i < RANDOM_EVENTS; i++) {
		unsigned pmc = draw(seed, 8), selector = !draw(seed, 8);

		add_event(bench, (0x40 + 2 * i) | (pmc > 4 ? 0 : pmc) << 16 | selector << 20, NONE);
	}
	for (unsigned i = 0; i < 8; i++) {
		uint32_t events = 0;

		for (unsigned size = 2 + draw(seed, 2); size; size--)
			events |= 1U << draw(seed, RANDOM_EVENTS);
		add_metric(bench, events, true);
		if (power10_accepts(&bench->selection, events))
			covered |= sets[count++] = events;
	}
	for (unsigned i = 0; i < RANDOM_EVENTS; i++)
		if (!(covered >> i & 1))
			sets[count++] = 1U << i;
	return count;
}

START_TEST(small_requests_match_brute_force_and_repeat)
{
	uint32_t seed = 1, sets[32], groups[32];

	for (int round = 0; round < 400; round++) {
		struct bench *bench = bench_new(power10);
		size_t count = draw_request(bench, &seed, sets);
		size_t fewest = fewest_groups(&bench->selection, sets, count, groups, 0);
		const struct plan *first;

		ck_assert_uint_eq(group_count(bench), fewest);
		first = bench->plan;
		ck_assert_uint_eq(first->lower_bound, fewest);
		for (size_t i = 0; i < count; i++)
			ck_assert(together(first, sets[i]));
		ck_assert_uint_eq(group_count(bench), fewest);
		for (size_t i = 0; i < fewest; i++) {
			uint32_t members = members_of(first, &first->groups.items[i]);

			ck_assert(power10_accepts(&bench->selection, members));
			ck_assert_uint_eq(members,
					  members_of(bench->plan, &bench->plan->groups.items[i]));
		}
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_written_group_is_judged_as_the_driver_does, 0,
			    ARRAY_SIZE(verdicts));
	tcase_add_loop_test(tests, every_verdict_of_the_power_drivers_agrees, 0,
			    ARRAY_SIZE(power_cores));
	tcase_add_test(tests, the_divisor_moves_to_pmc5_unless_it_is_as_written);
	tcase_add_test(tests, what_others_hold_is_planned_around);
	tcase_add_test(tests, a_pinned_event_stays_alone_and_takes_a_counter);
	tcase_add_test(tests, a_wish_is_kept_only_where_it_adds_no_group);
	tcase_add_test(tests, a_metric_too_big_is_split_and_named);
	tcase_add_test(tests, every_pass_counts_the_anchor);
	tcase_add_test(tests, an_unknown_pmu_groups_only_metrics);
	tcase_add_test(tests, the_most_events_allowed_are_planned);
	tcase_add_test(tests, small_requests_match_brute_force_and_repeat);
}
