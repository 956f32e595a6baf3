/* What a user is told, and what is counted instead, when the kernel says no. */
#include "scripted_kernel.h"
#include "session/session.h"
#include "source/perf_event/perf_event.h"

#define NO_CAPABILITIES "CapEff:\t0000000000000000\nSeccomp:\t0"
#define PERFMON_ONLY "CapEff:\t0000004000000000\nSeccomp:\t0"
#define ALL_CAPABILITIES "CapEff:\t000001ffffffffff\nSeccomp:\t0"
#define FILTERED "CapEff:\t00000000a80425fb\nSeccomp:\t2"
#define HOST_USERS "0 0 4294967295"
#define OWN_USERS "0 1000 1"
#define TWELVE_EVENTS "r1,r2,r3,r4,r5,r6,r7,r9,ra,rb,rc,rd"

static struct script script;
static struct kernel kernel;
static struct fixture fixture;
static const char *root;
static int scripted_error;

static void start_on(const char *machine)
{
	kernel = scripted_kernel(&script);
	root = copy_sysroot(machine);
	put_file(root, "/proc/sys/kernel/perf_event_paranoid", "2");
	put_file(root, "/proc/self/status", NO_CAPABILITIES);
	fixture_start(&fixture, &kernel, root);
}

static void end(void)
{
	fixture_end(&fixture);
	remove_sysroot(root);
	for_each_open_event(event, &script)
		ck_abort_msg("an event of type %u was left open", event->attr.type);
}

static int diagnose(void)
{
	return counting_diagnose(&kernel, fixture.options.platform, test_diag);
}

static int refuse_all(const struct scripted_event *event)
{
	return event ? scripted_error : 0;
}

static int paranoid_2(const struct scripted_event *event)
{
	return !event->attr.exclude_kernel || event->pid == -1 ? -EACCES : 0;
}

static const struct {
	int error;
	const char *paranoid, *status, *users;
	const char *cause, *remedy, *not_said;
} closed_kernels[] = {
	{ -EACCES, "3", NO_CAPABILITIES, HOST_USERS, "paranoid is 3", "paranoid=2", "seccomp" },
	{ -EACCES, "4", FILTERED, HOST_USERS, "paranoid is 4", "paranoid=2", "seccomp" },
	{ -EACCES, "3", PERFMON_ONLY, HOST_USERS, "CAP_PERFMON is not enough", "=2", "namespace" },
	{ -EACCES, "4", ALL_CAPABILITIES, OWN_USERS, "user namespace", "on the host", "seccomp" },
	{ -EPERM, "-1", FILTERED, HOST_USERS, "seccomp", "--cap-add PERFMON", "paranoid" },
	{ -EPERM, "4", FILTERED, HOST_USERS, "seccomp", "container", "paranoid" },
	{ -EACCES, "2", FILTERED, HOST_USERS, "seccomp", "container", "paranoid" },
	{ -ENOSYS, "2", FILTERED, HOST_USERS, "seccomp", "container", "emulation" },
	{ -ENOSYS, "2", NO_CAPABILITIES, HOST_USERS, "qemu-user", "qemu-system", "paranoid" },
	{ -ENOSYS, "", NO_CAPABILITIES, HOST_USERS, "kernel has no", "CONFIG_PERF_EVENTS", "qemu" },
	{ -EACCES, "3", ALL_CAPABILITIES, HOST_USERS, "security module", "dmesg", "paranoid" },
};

START_TEST(a_closed_kernel_gets_its_one_cause_from_stat_and_info_alike)
{
	struct pmustat_diag from_prepare;

	start_on("a53");
	put_file(root, "/proc/sys/kernel/perf_event_paranoid", closed_kernels[_i].paranoid);
	put_file(root, "/proc/self/status", closed_kernels[_i].status);
	put_file(root, "/proc/self/uid_map", closed_kernels[_i].users);
	scripted_error = closed_kernels[_i].error;
	script.judge = refuse_all;

	ck_assert_int_eq(fixture_prepare(&fixture, "task-clock"), scripted_error);
	from_prepare = *test_diag;
	assert_contains(test_diag->cause, closed_kernels[_i].cause);
	assert_contains(test_diag->remedy, closed_kernels[_i].remedy);
	ck_assert(!text_holds(test_diag->cause, closed_kernels[_i].not_said));
	ck_assert_int_eq(diagnose(), scripted_error);
	ck_assert_str_eq(test_diag->cause, from_prepare.cause);
}
END_TEST

START_TEST(user_only_counting_is_said_once_and_shown_on_each_event)
{
	static const char *const names[] = { "cycles:u",     "cs:u", "armv8_pmuv3/event=8/u",
					     "cycles:Du",    "r8:u", "mem:0x1000:w:u",
					     "duration_time" };

	start_on("a53");
	script.judge = paranoid_2;
	fixture_count(&fixture, "cycles,cs,armv8_pmuv3/event=8/,cycles:D,r8:u,mem:0x1000:w,"
				"duration_time");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		ck_assert_str_eq(fixture.selection->events.items[i].name, names[i]);
	ck_assert_str_eq(fixture.selection->events.items[0].modifiers, "u");
	ck_assert_uint_eq(fixture.selection->notes.count, 1);
	assert_contains(joined(&fixture.selection->notes), "user mode only");
	assert_contains(joined(&fixture.selection->notes), "perf_event_paranoid=1");
	ck_assert_int_eq(diagnose(), -EACCES);
	assert_contains(test_diag->remedy, "perf_event_paranoid=1");
}
END_TEST

START_TEST(kernel_mode_that_was_asked_for_is_refused)
{
	start_on("a53");
	script.judge = paranoid_2;
	ck_assert_int_eq(fixture_prepare(&fixture, _i ? "cs,cycles:k" : "cs,cycles:uk"), -EACCES);
	assert_contains(test_diag->cause, "cannot count cycles:");
	assert_contains(test_diag->remedy, "perf_event_paranoid=1");
}
END_TEST

START_TEST(whole_cpus_need_level_0)
{
	start_on("a53");
	script.judge = paranoid_2;
	fixture.options.target.all_cpus = true;
	ck_assert_int_eq(fixture_prepare(&fixture, "cs"), -EACCES);
	assert_contains(test_diag->cause, "CAP_PERFMON");
	assert_contains(test_diag->remedy, "perf_event_paranoid=0");
}
END_TEST

static int refuse_other_tasks(const struct scripted_event *event)
{
	return event->pid > 0 ? -EACCES : 0;
}

START_TEST(another_users_process_is_a_matter_of_ptrace_access)
{
	start_on("a53");
	put_file(root, "/proc/77/task/77/comm", "daemon");
	script.judge = refuse_other_tasks;
	vector_push(test_arena, &fixture.options.target.processes, 77);
	assert_ok(fixture_prepare(&fixture, "cs"));
	ck_assert_int_eq(fixture_open(&fixture, (struct counting_run){ 0 }), -EACCES);
	assert_contains(test_diag->cause, "no ptrace access to process 77");
}
END_TEST

static int refuse_faults(const struct scripted_event *event)
{
	return event->attr.config == PERF_COUNT_SW_PAGE_FAULTS ? -EPERM : 0;
}

START_TEST(sudo_is_offered_only_to_a_user_who_would_gain_by_it)
{
	int error;

	start_on("a53");
	put_file(root, "/proc/self/status", _i ? ALL_CAPABILITIES : NO_CAPABILITIES);
	script.judge = refuse_faults;
	error = fixture_prepare(&fixture, "faults");
	ck_assert_int_eq(error ? error : fixture_open(&fixture, (struct counting_run){ 0 }),
			 -EPERM);
	ck_assert(text_holds(test_diag->remedy, "with sudo") == !_i);
}
END_TEST

START_TEST(an_offline_cpu_is_told_from_one_that_does_not_exist)
{
	start_on("a53");
	put_file(root, "/sys/devices/system/cpu/cpu3/online", "0");
	cpus_add(test_arena, &fixture.options.target.cpus, _i ? 3 : 9);
	ck_assert_int_eq(fixture_prepare(&fixture, "cs"), -ENODEV);
	assert_contains(test_diag->cause, _i ? "CPU 3 is offline" : "no CPU 9");
	assert_contains(test_diag->remedy,
			_i ? "tee /sys/devices/system/cpu/cpu3/online" : "lscpu");
}
END_TEST

static int no_hardware(const struct scripted_event *event)
{
	return is_hardware(&event->attr) ? -ENOENT : 0;
}

START_TEST(with_no_pmu_one_line_says_so_and_gives_no_permission_advice)
{
	start_on("zen5-vm");
	script.judge = no_hardware;
	fixture_count(&fixture, NULL);
	ck_assert_uint_eq(fixture.selection->notes.count, 1);
	assert_contains(fixture.selection->notes.items[0], "virtual machine has no hardware PMU");
	ck_assert_uint_ge(fixture.measurement.plan->members.count, 4);
	script.judge = paranoid_2;
	ck_assert_int_eq(diagnose(), -ENOENT);
	assert_contains(fixture.selection->notes.items[0], test_diag->cause);
	ck_assert(!text_holds(test_diag->remedy, "paranoid"));
}
END_TEST

START_TEST(software_events_cost_one_test_open)
{
	start_on("a53");
	fixture_count(&fixture, "task-clock,faults,cs");
	fixture_read(&fixture);
	ck_assert_int_eq(script.opens, 1 + 3);
	ck_assert_int_eq(script.reads, 1);
}
END_TEST

static int lack_code_5(const struct scripted_event *event)
{
	return is_hardware(&event->attr) && event->attr.config == 5 ? scripted_error : 0;
}

START_TEST(an_event_that_the_kernel_lacks_is_left_out_with_a_reason)
{
	static const int errors[] = { -ENOENT, -EOPNOTSUPP, -EINVAL, -ENXIO };

	start_on("a53");
	scripted_error = errors[_i];
	script.judge = lack_code_5;
	fixture_count(&fixture, "r4,r5");
	ck_assert_ptr_null(fixture.selection->counters.items[0].unsupported);
	ck_assert_ptr_nonnull(fixture.selection->counters.items[1].unsupported);
	ck_assert_uint_eq(fixture.measurement.plan->members.count, 1);
}
END_TEST

static int msr_takes_no_exclude_bit(const struct scripted_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return is_hardware(attr) && (attr->exclude_guest || attr->exclude_kernel) ? -EINVAL : 0;
}

START_TEST(a_pmu_that_cannot_filter_counts_in_full_or_not_at_all)
{
	start_on("zen5-vm");
	script.judge = msr_takes_no_exclude_bit;
	fixture_count(&fixture, "msr/tsc/,msr/tsc/u");
	ck_assert_ptr_null(fixture.selection->counters.items[0].unsupported);
	assert_contains(fixture.selection->counters.items[1].unsupported, "drop the modifier");
}
END_TEST

static int insist_on_exclude_guest(const struct scripted_event *event)
{
	return is_hardware(&event->attr) && !event->attr.exclude_guest ? -EOPNOTSUPP : 0;
}

START_TEST(a_pmu_that_cannot_count_guests_gets_exclude_guest)
{
	start_on("a53");
	script.judge = insist_on_exclude_guest;
	fixture_count(&fixture, "r8,r8:G");
	ck_assert_ptr_null(fixture.selection->counters.items[0].unsupported);
	ck_assert_ptr_nonnull(fixture.selection->counters.items[1].unsupported);
}
END_TEST

static int no_extended_types(const struct scripted_event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE && event->attr.config >> 32 ? -ENOENT : 0;
}

START_TEST(without_extended_types_each_arm_pmu_gets_the_events_own_code)
{
	uint32_t types[2];
	size_t found = 0;

	start_on("biglittle");
	script.judge = no_extended_types;
	fixture_count(&fixture, "instructions");
	for_each_open_event(event, &script) {
		if (is_hardware(&event->attr) && found < 2) {
			ck_assert_uint_eq(event->attr.config, 0x08);
			types[found++] = event->attr.type;
		}
	}
	ck_assert(found == 2 && types[0] != types[1] && types[0] >= PERF_TYPE_MAX);
}
END_TEST

static int largest_group(void)
{
	int largest = 0;

	vector_for_each(group, &fixture.measurement.plan->groups)
		largest = group->member_count > largest ? group->member_count : largest;
	return largest;
}

static const struct {
	int counters, held;
	const char *watchdog, *note;
} shortages[] = {
	{ 6, 1, "1", "the NMI watchdog holds a counter" },
	{ 6, 1, "0", "another user of the PMU" },
	{ 6, 2, "1", "another user of the PMU" },
	{ 3, 0, "1", "the kernel offers fewer counters" },
	{ 6, 0, "1", NULL },
};

START_TEST(the_plan_uses_the_counters_that_are_really_free)
{
	int spare = shortages[_i].counters - shortages[_i].held;
	const char *notes;

	start_on("a53");
	put_file(root, "/proc/sys/kernel/nmi_watchdog", shortages[_i].watchdog);
	script.counters = shortages[_i].counters;
	script.held = shortages[_i].held;
	fixture.options.plan.watchdog = true;
	assert_ok(fixture_prepare(&fixture, TWELVE_EVENTS));
	notes = joined(&fixture.measurement.plan->notes);
	ck_assert_int_le(largest_group(), spare);
	ck_assert_int_eq(fixture.measurement.plan->groups.count, (12 + spare - 1) / spare);
	if (shortages[_i].note) {
		assert_contains(notes, shortages[_i].note);
		assert_contains(notes, arena_printf(test_arena, "the %d general counters", spare));
	} else {
		ck_assert_str_eq(notes, "");
	}
	ck_assert_int_eq(diagnose(), shortages[_i].held ? -EBUSY : 0);
}
END_TEST

START_TEST(a_users_group_that_can_never_run_is_refused_with_the_cause)
{
	start_on("a53");
	script.counters = 6;
	script.held = 1;
	ck_assert_int_eq(fixture_prepare(&fixture, "{r1,r2,r3,r4,r5,r6}"), -ENOSPC);
	assert_contains(test_diag->cause, "{r1,r2,r3,r4,r5,r6} can never run: the NMI watchdog");
	assert_contains(test_diag->remedy, "kernel.nmi_watchdog=0");
}
END_TEST

START_TEST(a_weak_group_is_broken_up_instead)
{
	start_on("a53");
	script.counters = 6;
	script.held = 1;
	assert_ok(fixture_prepare(&fixture, "{r1,r2,r3,r4,r5,r6}:W"));
	ck_assert_int_le(largest_group(), 5);
	ck_assert_uint_eq(fixture.measurement.plan->members.count, 6);
}
END_TEST

static int keep_2_from_4(const struct scripted_event *event)
{
	uint64_t code = event->attr.config;

	for_each_open_event(other, &script)
		if (other->leader == event->leader && is_hardware(&other->attr) &&
		    (code == 2 || code == 4) && other->attr.config == 6 - code)
			return -EINVAL;
	return 0;
}

START_TEST(a_conflict_that_the_rules_do_not_know_is_planned_around)
{
	start_on("a53");
	script.counters = 7;
	script.judge = keep_2_from_4;
	fixture_count(&fixture, "r1,r2,r3,r4");
	ck_assert_uint_eq(fixture.measurement.plan->groups.count, 2);
	assert_contains(joined(&fixture.measurement.plan->notes), "planned again");
}
END_TEST

static int add_a_note(struct session *session, struct selection *resolved,
		      struct pmustat_diag *diag)
{
	(void)diag;
	vector_push(session->arena, &resolved->notes, "reviewed");
	return 0;
}

/* Arm's level 1 for the V2 has seven events, and six without its small term. */
START_TEST(what_a_caller_made_of_the_events_holds_for_the_short_formulas_too)
{
	struct perf_event_context context = { &kernel };
	struct session session = { test_arena, .review = add_a_note };

	start_on("n2-r0p3");
	put_file(root, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1",
		 "0x00000000410fd4f0");
	script.counters = 7;
	script.held = _i;
	session.options = (struct source_options){ fixture.options.platform, .context = &context };
	vector_push(test_arena, &session.options.request.metrics, "TopdownL1");
	assert_ok(session_prepare(&session, test_diag));
	ck_assert_int_eq(session.measurement.plan->groups.items[0].member_count, 7 - _i);
	assert_contains(joined(&session.measurement.selection->notes), "reviewed");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, end);
	tcase_add_loop_test(tests, a_closed_kernel_gets_its_one_cause_from_stat_and_info_alike, 0,
			    ARRAY_SIZE(closed_kernels));
	tcase_add_test(tests, user_only_counting_is_said_once_and_shown_on_each_event);
	tcase_add_loop_test(tests, kernel_mode_that_was_asked_for_is_refused, 0, 2);
	tcase_add_test(tests, whole_cpus_need_level_0);
	tcase_add_test(tests, another_users_process_is_a_matter_of_ptrace_access);
	tcase_add_loop_test(tests, sudo_is_offered_only_to_a_user_who_would_gain_by_it, 0, 2);
	tcase_add_loop_test(tests, an_offline_cpu_is_told_from_one_that_does_not_exist, 0, 2);
	tcase_add_test(tests, with_no_pmu_one_line_says_so_and_gives_no_permission_advice);
	tcase_add_test(tests, software_events_cost_one_test_open);
	tcase_add_loop_test(tests, an_event_that_the_kernel_lacks_is_left_out_with_a_reason, 0, 4);
	tcase_add_test(tests, a_pmu_that_cannot_filter_counts_in_full_or_not_at_all);
	tcase_add_test(tests, a_pmu_that_cannot_count_guests_gets_exclude_guest);
	tcase_add_test(tests, without_extended_types_each_arm_pmu_gets_the_events_own_code);
	tcase_add_loop_test(tests, the_plan_uses_the_counters_that_are_really_free, 0,
			    ARRAY_SIZE(shortages));
	tcase_add_test(tests, a_users_group_that_can_never_run_is_refused_with_the_cause);
	tcase_add_test(tests, a_weak_group_is_broken_up_instead);
	tcase_add_loop_test(
		tests, what_a_caller_made_of_the_events_holds_for_the_short_formulas_too, 0, 2);
	tcase_add_test(tests, a_conflict_that_the_rules_do_not_know_is_planned_around);
}
