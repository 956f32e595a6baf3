/* Where groups open and what reads give, in states that a test cannot bring about on its host. */
#include <sched.h>

#include "scripted_kernel.h"
#include "source/perf_event/snapshot.h"

#define UNCORE "/sys/bus/event_source/devices/fabric"

enum {
	UNCORE_TYPE = 42,
	MS = 1000 * 1000,
};

static struct script script;
static struct kernel kernel;
static struct fixture fixture;
static const char *root;

static void start_on(const char *machine)
{
	kernel = scripted_kernel(&script);
	root = copy_sysroot(machine);
	put_file(root, UNCORE "/type", "42");
	put_file(root, UNCORE "/cpumask", "1");
	put_file(root, UNCORE "/format/event", "config:0-7");
	put_file(root, UNCORE "/events/bytes", "event=1");
	put_file(root, UNCORE "/events/level", "event=2");
	put_file(root, UNCORE "/events/level.snapshot", "1");
	fixture_start(&fixture, &kernel, root);
}

static void end(void)
{
	fixture_end(&fixture);
	remove_sysroot(root);
	for_each_open_event(event, &script)
		ck_abort_msg("an event of type %u was left open", event->attr.type);
}

static void advance(struct scripted_event *event, uint64_t value, uint64_t enabled_ns,
		    uint64_t running_ns)
{
	event->value += value;
	event->enabled_ns += enabled_ns;
	event->running_ns += running_ns;
}

static void advance_all(uint64_t value)
{
	for_each_open_event(event, &script)
		advance(event, value, MS, MS);
}

static uint64_t raw(int event, const char *scope)
{
	return fixture_sum(&fixture, event, scope).raw;
}

static uint32_t flags(const char *scope)
{
	return fixture_sum(&fixture, 0, scope).flags;
}

START_TEST(rows_have_perfs_labels)
{
	static const struct {
		enum scope_kind kind;
		const char *label;
	} rows[] = { { SCOPE_CPU, "CPU2" },
		     { SCOPE_CORE, "S1-D3-C7" },
		     { SCOPE_DIE, "S1-D3" },
		     { SCOPE_SOCKET, "S1" },
		     { SCOPE_NODE, "N0" } };

	start_on("w400");
	put_file(root, "/sys/devices/system/cpu/cpu2/topology/physical_package_id", "1");
	put_file(root, "/sys/devices/system/cpu/cpu2/topology/die_id", "3");
	put_file(root, "/sys/devices/system/cpu/cpu2/topology/core_id", "7");
	fixture.options.target = (struct target){ .all_cpus = true, .breakdown = rows[_i].kind };
	fixture_count(&fixture, "cs");
	ck_assert_uint_eq(fixture.measurement.sites.count, 3);
	ck_assert_str_eq(fixture.measurement.sites.items[2].scope, rows[_i].label);
}
END_TEST

START_TEST(uncore_counts_once_on_its_cpumask_and_a_level_is_not_subtracted)
{
	start_on("w400");
	fixture.options.target.all_cpus = _i;
	assert_ok(fixture_prepare(&fixture, "fabric/bytes/,fabric/level/,cs"));
	assert_ok(fixture_open(&fixture, (struct counting_run){ 77, .start_on_exec = true }));
	assert_ok(counting_enable(fixture.count, test_diag));
	for_each_open_event(event, &script) {
		ck_assert(event->attr.type != UNCORE_TYPE || (event->pid == -1 && event->cpu == 1));
		ck_assert_int_eq(script.events[event->leader].enabled, event->pid == -1);
	}
	for (int tick = 0; tick < 2; tick++) {
		advance_all(10);
		fixture_read(&fixture);
	}
	ck_assert_uint_eq(raw(0, NULL), 10);
	ck_assert_uint_eq(raw(1, NULL), 20);
	ck_assert_uint_eq(raw(2, NULL), _i ? 30 : 10);
}
END_TEST

START_TEST(a_per_package_event_counts_on_one_cpu_of_each_package)
{
	start_on("zen5-vm");
	put_file(root, "/sys/bus/event_source/devices/msr/events/tsc.per-pkg", "1");
	fixture.options.target.all_cpus = true;
	fixture_count(&fixture, _i ? "{msr/tsc/,cs}" : "msr/tsc/,cs");
	advance_all(10);
	fixture_read(&fixture);
	ck_assert_uint_eq(raw(0, NULL), 10);
	ck_assert_uint_eq(raw(1, NULL), 20);
}
END_TEST

static int cpu_1_is_offline(const struct scripted_event *event)
{
	return event->cpu == 1 ? -ENODEV : 0;
}

START_TEST(an_offline_cpu_keeps_its_counts_and_is_counted_again_when_it_is_back)
{
	int last = _i ? 2 : 0;

	start_on("zen5-vm");
	fixture.options.target = (struct target){ .all_cpus = true, .breakdown = SCOPE_CPU };
	fixture_count(&fixture, _i ? "cs,faults,migrations" : "cs");
	advance_all(10);
	script.judge = cpu_1_is_offline;
	for_each_open_event(event, &script)
		if (event->cpu == 1)
			event->leader = (int)(event - script.events);
	fixture_read(&fixture);
	ck_assert_uint_eq(raw(last, "CPU1"), 10);
	assert_contains(joined(&fixture.frame.notes), "CPU 1 went offline");
	ck_assert_uint_eq(flags(NULL), 0);

	script.judge = NULL;
	advance_all(5);
	fixture_read(&fixture);
	ck_assert(raw(last, "CPU0") == 5 && raw(last, "CPU1") == 0);
	ck_assert(flags("CPU0") == 0 && flags("CPU1") == COUNT_INCOMPLETE);

	for_each_open_event(event, &script)
		ck_assert(script.events[event->leader].enabled);
	advance_all(3);
	fixture_read(&fixture);
	ck_assert_uint_eq(raw(last, "CPU1"), 3);
	ck_assert_uint_eq(flags(NULL), 0);
}
END_TEST

/* The whole machine, and then CPUs that were named. */
START_TEST(a_cpu_that_comes_online_later_leaves_the_counts_incomplete)
{
	start_on("w400");
	fixture.options.target.all_cpus = _i == 0;
	if (_i)
		cpus_add(test_arena, &fixture.options.target.cpus, 1);
	fixture_count(&fixture, "instructions");
	advance_all(10);
	fixture_read(&fixture);
	ck_assert_uint_eq(flags(NULL), 0);

	put_file(root, "/sys/devices/system/cpu/online", "0-3");
	assert_ok(counting_disable(fixture.count, test_diag));
	fixture_read(&fixture);
	ck_assert_uint_eq(flags(NULL), _i == 0 ? COUNT_INCOMPLETE : 0);
	ck_assert_int_eq(text_holds(joined(&fixture.frame.notes), "CPU 3 came online"), _i == 0);
}
END_TEST

static int failing_reads;

static int child_is_exiting(const struct scripted_event *leader)
{
	return leader && failing_reads-- > 0 ? -ECHILD : 1;
}

START_TEST(a_read_waits_for_an_exiting_child)
{
	start_on("a53");
	fixture_count(&fixture, "cs,faults");
	advance_all(10);
	failing_reads = 30;
	script.spoil_read = child_is_exiting;
	fixture_read(&fixture);
	ck_assert_uint_eq(raw(1, NULL), 10);
}
END_TEST

static int fork_during_each_open(const struct scripted_event *event)
{
	put_file(root, "/proc/77/task/79/comm", "newborn");
	if (event->pid == 78)
		return -ESRCH;
	return event->leader != script.opens ? -EINVAL : 0;
}

START_TEST(a_thread_that_forks_too_fast_for_a_group_gets_single_events)
{
	start_on("a53");
	put_file(root, "/proc/77/task/77/comm", "spawner");
	put_file(root, "/proc/77/task/78/comm", "dying");
	vector_push(test_arena, &fixture.options.target.processes, 77);
	assert_ok(fixture_prepare(&fixture, "cs,faults,migrations"));
	script.judge = fork_during_each_open;
	assert_ok(fixture_open(&fixture, (struct counting_run){ 0 }));
	advance_all(10);
	fixture_read(&fixture);
	/* The newborn counts too. */
	ck_assert(raw(0, NULL) == 20 && raw(1, NULL) == 20 && raw(2, NULL) == 20);
	ck_assert_uint_eq(flags(NULL), 0);
}
END_TEST

static int refusals_left;

static int leader_seems_to_have_exited(const struct scripted_event *event)
{
	return event->leader != script.opens && refusals_left-- > 0 ? -ENODEV : 0;
}

START_TEST(a_thread_is_not_given_up_because_its_child_exited_during_the_attach)
{
	start_on("a53");
	put_file(root, "/proc/77/task/77/comm", "spawner");
	put_file(root, "/proc/77/task/78/comm", "worker");
	vector_push(test_arena, &fixture.options.target.processes, 77);
	assert_ok(fixture_prepare(&fixture, "cs,faults"));
	script.judge = leader_seems_to_have_exited;
	refusals_left = 1;
	assert_ok(fixture_open(&fixture, (struct counting_run){ 0 }));
	advance_all(10);
	fixture_read(&fixture);
	ck_assert_uint_eq(raw(1, NULL), 20);
}
END_TEST

static int pinned_lost_its_counter(const struct scripted_event *leader)
{
	return !leader->attr.pinned;
}

START_TEST(a_pinned_event_that_lost_its_counter_did_not_run)
{
	struct count pinned;

	start_on("a53");
	fixture_count(&fixture, "r8:D,cs");
	advance_all(10);
	script.spoil_read = pinned_lost_its_counter;
	fixture_read(&fixture);
	pinned = fixture_sum(&fixture, 0, NULL);
	ck_assert(pinned.raw == 0 && pinned.enabled_ns == MS && pinned.running_ns == 0);
	assert_contains(joined(&fixture.frame.notes), "r8:D could not keep a counter");
}
END_TEST

/* Once its task has ended, the kernel reads it as any other group whose clock stopped. */
START_TEST(a_pinned_event_whose_clock_fell_behind_did_not_run_all_the_time)
{
	uint64_t ran_ns = (uint64_t)(_i % 3) * MS / 2;
	struct count pinned;

	start_on("a53");
	fixture_count(&fixture, _i < 3 ? "r8:D,cs" : "r8:D");
	for_each_open_event(event, &script)
		advance(event, 10, event->attr.pinned ? ran_ns : MS,
			event->attr.pinned ? ran_ns : MS);
	fixture_read(&fixture);
	pinned = fixture_sum(&fixture, 0, NULL);
	ck_assert(pinned.enabled_ns == MS && pinned.running_ns == ran_ns);
	ck_assert_uint_eq(fixture.frame.notes.count, ran_ns < MS);

	advance_all(10);
	fixture_read(&fixture);
	ck_assert_uint_eq(fixture.frame.notes.count, 0);
}
END_TEST

/* The kernel keeps such an event enabled wherever the task is, and runs it only on its CPU. */
START_TEST(an_event_kept_to_one_cpu_does_not_seem_to_miss_the_tasks_time_on_others)
{
	start_on("a53");
	assert_ok(fixture_prepare(&fixture, _i ? "armv8_pmuv3/event=8,cpu=0/D"
					       : "armv8_pmuv3/event=8,cpu=0/"));
	assert_ok(fixture_open(&fixture, (struct counting_run){ .may_pause = !_i }));
	assert_ok(counting_enable(fixture.count, test_diag));
	for_each_open_event(event, &script)
		advance(event, 10, 9 * (uint64_t)MS, event->cpu == 0 ? MS : 9 * MS);
	fixture_read(&fixture);
	ck_assert_str_eq(joined(&fixture.frame.notes), "");
	ck_assert(raw(0, NULL) == 10 && flags(NULL) == 0);
	ck_assert_uint_eq(fixture_sum(&fixture, 0, NULL).enabled_ns, MS);
}
END_TEST

START_TEST(each_pass_of_a_rerun_opens_only_its_own_groups)
{
	bool counted[12] = { 0 };

	start_on("a53");
	fixture.options.plan.rerun = true;
	assert_ok(fixture_prepare(&fixture, "r1,r2,r3,r4,r5,r6,r7,r9,ra,rb,rc,rd"));
	ck_assert_uint_eq(fixture.measurement.plan->passes, 2);
	for (unsigned pass = 0; pass < 2; pass++) {
		assert_ok(fixture_open(&fixture, (struct counting_run){ .pass = pass }));
		fixture_read(&fixture);
		ck_assert(fixture.frame.length == 6 && fixture.frame.pass == pass);
		for (size_t i = 0; i < fixture.frame.length; i++)
			counted[counter_of(&fixture, &fixture.frame.counts[i])->event] = true;
	}
	ck_assert_ptr_null(memchr(counted, false, sizeof(counted)));
}
END_TEST

/* In both layouts the last CPU is the one big core. The task leaves CPU 1 of the w400 alone. */
struct visit {
	uint64_t little_ns, big_ns;
	uint64_t lost_ns; /* of the big core's time, which hardware events spend rotated out */
	uint64_t skew_ns; /* of the big core's time, which only software's clock sees */
	int lead_ns[2];	  /* for each type: how much further hardware is ahead of the clocks */
};

static void advance_by_visit(struct visit visit)
{
	const struct core_type *big = &fixture.selection->core_types.items[1];
	struct pmu *big_pmu =
		machine_find_pmu(platform_machine(fixture.options.platform), big->pmu_name);
	uint64_t whole_ns = visit.little_ns + visit.big_ns;

	for_each_open_event(event, &script) {
		uint32_t pmu =
			event->attr.config >> 32 ? event->attr.config >> 32 : event->attr.type;
		bool on_big = event->cpu < 0 ? pmu == pmu_type(big_pmu)
					     : cpus_has(&big->cpus, event->cpu);
		uint64_t here_ns = on_big ? visit.big_ns : event->cpu > 0 ? 0 : visit.little_ns;

		if (is_hardware(&event->attr)) {
			here_ns -= on_big ? visit.lost_ns : 0;
			here_ns += on_big || event->cpu <= 0 ? visit.lead_ns[on_big] : 0;
			advance(event, here_ns, whole_ns + visit.lead_ns[0] + visit.lead_ns[1],
				here_ns);
		} else {
			advance(event, 0, whole_ns + visit.skew_ns,
				here_ns + (on_big ? visit.skew_ns : 0));
		}
	}
}

static void visit_cores(struct visit visit)
{
	advance_by_visit(visit);
	fixture_read(&fixture);
}

static void assert_times(int core_type, uint64_t enabled_ns, uint64_t running_ns)
{
	for (size_t i = 0; i < fixture.frame.length; i++) {
		const struct count *count = &fixture.frame.counts[i];

		if (counter_of(&fixture, count)->core_type == core_type) {
			ck_assert_uint_eq(count->enabled_ns, enabled_ns);
			ck_assert_uint_eq(count->running_ns, running_ns);
			ck_assert_uint_eq(count->raw, running_ns);
			return;
		}
	}
	ck_abort_msg("core type %d has no sample", core_type);
}

START_TEST(on_mixed_cores_only_real_multiplexing_leaves_a_gap)
{
	start_on(_i ? "w400" : "biglittle");
	fixture_count(&fixture, "instructions");

	visit_cores((struct visit){ 2 * MS, 6 * MS });
	assert_times(0, 2 * MS, 2 * MS);
	assert_times(1, 6 * MS, 6 * MS);
	ck_assert(fixture.frame.core_type_ns[0] == 2 * MS &&
		  fixture.frame.core_type_ns[1] == 6 * MS);

	visit_cores((struct visit){ 0, 6 * MS, .lost_ns = 1000 });
	assert_times(0, 0, 0);
	assert_times(1, 6 * MS, 6 * MS - 1000);

	visit_cores((struct visit){ 2 * MS, MS, .lost_ns = MS });
	assert_times(0, 2 * MS, 2 * MS);
	assert_times(1, MS, 0);

	visit_cores((struct visit){ 2 * MS, 6 * MS, .skew_ns = 3000 });
	assert_times(1, 6 * MS, 6 * MS);

	visit_cores((struct visit){ 2 * MS, 6 * MS, .lost_ns = MS, .skew_ns = 3000 });
	assert_times(1, 6 * MS + 3000, 5 * MS);
}
END_TEST

/* The task runs on while it is read: on the little core the first time, and then on the big one. */
START_TEST(a_task_that_moves_between_two_reads_is_not_taken_for_multiplexed)
{
	start_on(_i ? "w400" : "biglittle");
	fixture_count(&fixture, "instructions");
	visit_cores((struct visit){ MS, MS, .lead_ns = { 100000, 0 } });
	visit_cores((struct visit){ MS, MS, .lead_ns = { -100000, 100000 } });
	assert_times(0, 900000, 900000);
	assert_times(1, 1100000, 1100000);
	visit_cores((struct visit){ MS, MS, .lost_ns = 500000, .lead_ns = { 0, -100000 } });
	assert_times(1, 900000, 400000);
}
END_TEST

/* Takes the place of libc's, for the host's CPUs are not those of the scripted machine. */
int sched_getcpu(void)
{
	return 0;
}

/* Makes the frame of a region that is called once for each visit. */
static void call_region(struct snapshots *snapshots, const struct visit *visits, size_t calls)
{
	size_t words = snapshots->word_count;
	uint64_t *before = arena_array(test_arena, uint64_t, words);
	uint64_t *after = arena_array(test_arena, uint64_t, words);
	uint64_t *sums = arena_array(test_arena, uint64_t, words);

	for (size_t call = 0; call < calls; call++) {
		ck_assert(snapshot_before(snapshots, before));
		advance_by_visit(visits[call]);
		ck_assert(snapshot_after(snapshots, after));
		for (size_t i = 0; i < words; i++)
			sums[i] += after[i] - before[i];
	}
	snapshots_to_frame(snapshots, sums, &fixture.frame);
}

/* The drift is 3% of the first call's time on the big core, and 0.05% of both calls'. */
START_TEST(drift_is_excused_only_where_it_is_a_small_part_of_the_whole_region)
{
	struct visit visits[] = { { MS, 100000, .skew_ns = 3000 }, { MS, 6 * MS } };
	struct snapshots *snapshots;

	start_on(_i ? "w400" : "biglittle");
	fixture_count(&fixture, "instructions");
	snapshots_open(fixture.count, &snapshots);

	call_region(snapshots, visits, 2);
	assert_times(0, 2 * MS, 2 * MS);
	assert_times(1, 6100000, 6100000);

	call_region(snapshots, visits, 1);
	assert_times(0, MS, MS);
	assert_times(1, 103000, 100000);

	visits[1].lost_ns = 1000;
	call_region(snapshots, visits, 2);
	assert_times(1, 6100000, 6099000);
	snapshots_close(snapshots);
}
END_TEST

START_TEST(time_that_no_clock_saw_leaves_that_interval_incomplete)
{
	start_on(_i ? "w400" : "biglittle");
	fixture_count(&fixture, "instructions");
	for_each_open_event(event, &script)
		advance(event, 0, 2 * (uint64_t)MS, 0);
	visit_cores((struct visit){ 2 * MS, 6 * MS });
	ck_assert_uint_eq(flags(NULL), COUNT_INCOMPLETE);
	assert_contains(joined(&fixture.frame.notes), "came online");

	visit_cores((struct visit){ 2 * MS, 6 * MS });
	ck_assert_uint_eq(flags(NULL), 0);
}
END_TEST

START_TEST(an_event_of_one_core_type_opens_only_on_its_cpus)
{
	int opened = 0;

	start_on("w400");
	fixture.options.target.all_cpus = _i;
	fixture_count(&fixture, "prefetch_linefill_drop,cs");
	for_each_open_event(event, &script) {
		if (is_hardware(&event->attr)) {
			ck_assert_int_eq(event->cpu, opened++);
			ck_assert_int_eq(event->pid, -_i);
		}
	}
	ck_assert_int_eq(opened, 2);
	advance_all(1);
	fixture_read(&fixture);
	ck_assert(fixture.frame.core_type_ns[0] == 2 * MS && fixture.frame.core_type_ns[1] == MS);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, end);
	tcase_add_loop_test(tests, rows_have_perfs_labels, 0, 5);
	tcase_add_loop_test(tests, uncore_counts_once_on_its_cpumask_and_a_level_is_not_subtracted,
			    0, 2);
	tcase_add_loop_test(tests, a_per_package_event_counts_on_one_cpu_of_each_package, 0, 2);
	tcase_add_loop_test(
		tests, an_offline_cpu_keeps_its_counts_and_is_counted_again_when_it_is_back, 0, 2);
	tcase_add_loop_test(tests, a_cpu_that_comes_online_later_leaves_the_counts_incomplete, 0,
			    2);
	tcase_add_loop_test(tests, a_task_that_moves_between_two_reads_is_not_taken_for_multiplexed,
			    0, 2);
	tcase_add_loop_test(
		tests, drift_is_excused_only_where_it_is_a_small_part_of_the_whole_region, 0, 2);
	tcase_add_loop_test(tests, time_that_no_clock_saw_leaves_that_interval_incomplete, 0, 2);
	tcase_add_test(tests, a_read_waits_for_an_exiting_child);
	tcase_add_test(tests, a_thread_that_forks_too_fast_for_a_group_gets_single_events);
	tcase_add_test(tests, a_thread_is_not_given_up_because_its_child_exited_during_the_attach);
	tcase_add_test(tests, a_pinned_event_that_lost_its_counter_did_not_run);
	tcase_add_loop_test(tests, a_pinned_event_whose_clock_fell_behind_did_not_run_all_the_time,
			    0, 6);
	tcase_add_loop_test(tests,
			    an_event_kept_to_one_cpu_does_not_seem_to_miss_the_tasks_time_on_others,
			    0, 2);
	tcase_add_test(tests, each_pass_of_a_rerun_opens_only_its_own_groups);
	tcase_add_loop_test(tests, on_mixed_cores_only_real_multiplexing_leaves_a_gap, 0, 2);
	tcase_add_loop_test(tests, an_event_of_one_core_type_opens_only_on_its_cpus, 0, 2);
}
