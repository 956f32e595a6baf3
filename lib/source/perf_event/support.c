#include "source/perf_event/support.h"

#include "base/notes.h"
#include "base/text.h"
#include "source/perf_event/places.h"
#include "source/perf_event/refusal.h"

struct support_check {
	struct arena *arena;
	const struct counting_options *options;
	struct machine *machine;
	struct selection *selection;
	struct pmustat_diag *diag;
	const struct cpus *cpus; /* NULL where the target is tasks */
	bool user_only;
	struct pmustat_diag why_user_only;

	/* x86 sets its hardware up for the first open event and tears it down after the last. */
	int kept_fd;
};

static bool is_countable(const struct counter *counter)
{
	return !counter->unsupported;
}

static bool counts_kernel_mode(const struct counter *counter)
{
	return is_countable(counter) && !counter->encoding.exclude_kernel;
}

static bool any_counter(const struct selection *selection, bool (*test)(const struct counter *))
{
	vector_for_each(counter, &selection->counters)
		if (test(counter))
			return true;
	return false;
}

/* "cycles" gains ":u", but "cycles:p" and "cpu/event=1/" only "u". */
static const char *user_only_name(struct arena *arena, const char *name, bool is_tracepoint)
{
	const char *end = name + strlen(name);
	bool has_modifiers;

	while (end > name && strchr("ukhpPGHSDIWebR", end[-1]))
		end--;
	has_modifiers = end > name && (end[-1] == '/' || end[-1] == ':');
	if (is_tracepoint && strchr(name, ':') == end - 1)
		has_modifiers = false;
	return arena_printf(arena, "%s%s", name, has_modifiers ? "u" : ":u");
}

static int narrow_event(struct support_check *check, struct event *event)
{
	struct counter *counters = &check->selection->counters.items[event->first_counter];
	const char *modifiers = event->modifiers ? event->modifiers : "";

	if (counters->encoding.exclude_kernel || counters->kind == PMU_UNCORE || counters->offered)
		return 0;
	if (counters->encoding.exclude_user || strchr(modifiers, 'k')) {
		diag_set(check->diag, check->why_user_only.remedy, "cannot count %s: %s",
			 event->name, check->why_user_only.cause);
		return -EACCES;
	}
	for (int i = 0; i < event->counter_count; i++)
		counters[i].encoding.exclude_kernel = counters[i].encoding.exclude_hv = true;
	event->name = user_only_name(check->arena, event->name,
				     counters->encoding.type == PERF_TYPE_TRACEPOINT);
	event->modifiers = arena_printf(check->arena, "u%s", modifiers);
	return 0;
}

static int fall_back_to_user_mode(struct support_check *check)
{
	check->user_only = true;
	vector_for_each(event, &check->selection->events) {
		int error = event->counter_count ? narrow_event(check, event) : 0;

		if (error)
			return error;
	}
	notes_add(check->arena, &check->selection->notes,
		  "counting user mode only (:u), so the kernel's own work is left out of most "
		  "counts: %s; %s",
		  check->why_user_only.cause, check->why_user_only.remedy);
	return 0;
}

static int check_access(struct support_check *check)
{
	const struct counting_options *options = check->options;
	int error;

	if (target_is_cpus(&options->target)) {
		error = target_cpus(check->machine, &options->target, &check->cpus, check->diag);
		if (!error)
			error = test_access(options, ACCESS_CPUS, cpus_next(check->cpus, NONE),
					    check->diag);
		if (error)
			return error;
	}
	if (!any_counter(check->selection, counts_kernel_mode))
		return check->cpus ? 0 : test_access(options, ACCESS_USER_MODE, 0, check->diag);
	if (test_access(options, ACCESS_KERNEL_MODE, 0, &check->why_user_only) == 0)
		return 0;
	error = test_access(options, ACCESS_USER_MODE, 0, check->diag);
	return error ? error : fall_back_to_user_mode(check);
}

/* Closing a tracepoint takes tens of milliseconds, and one that tracefs lists always opens. */
static bool always_opens(const struct encoding *encoding)
{
	return encoding->type == PERF_TYPE_TRACEPOINT ||
	       (encoding->type == PERF_TYPE_SOFTWARE && encoding->config[0] <= PERF_COUNT_SW_DUMMY);
}

static struct attempt attempt_for(const struct support_check *check, const struct counter *counter)
{
	struct attempt attempt = { .encoding = counter->encoding,
				   .cpu = ANY_CPU,
				   .leader_fd = NONE };
	const struct cpus *cpus = check->cpus;

	if (counter->pmu && (cpus || counter->kind == PMU_UNCORE) && pmu_cpus(counter->pmu))
		cpus = pmu_cpus(counter->pmu);
	if (cpus && cpus_count(cpus)) {
		attempt.pid = EVERY_TASK;
		attempt.cpu = cpus_next(cpus, NONE);
	}
	return attempt;
}

static int open_alone(struct support_check *check, const struct counter *counter)
{
	const struct kernel *kernel = check->options->kernel;
	struct attempt attempt = attempt_for(check, counter);
	int fd;

	if (needs_slots_leader(check->selection->arch, counter)) {
		struct attempt leader = attempt;

		leader.encoding.config[0] = INTEL_SLOTS;
		attempt.leader_fd = attempt_open(check->options, &leader);
		if (attempt.leader_fd < 0)
			return attempt.leader_fd;
	}
	fd = attempt_open(check->options, &attempt);
	if (attempt.leader_fd != NONE)
		kernel->close(kernel->context, attempt.leader_fd);
	if (fd < 0)
		return fd;
	if (counter->kind == PMU_CORE && check->kept_fd == NONE && attempt.leader_fd == NONE)
		check->kept_fd = fd;
	else
		kernel->close(kernel->context, fd);
	return 0;
}

/*
 * Before Linux 6.6 a generic event cannot name an Arm PMU, and the driver maps only some of the
 * events that a core has. Any raw code opens, so it is tried only where the catalogue vouches.
 */
static bool use_own_code(const struct support_check *check, struct counter *counter)
{
	struct encoding *encoding = &counter->encoding;
	bool names_pmu = encoding->config[0] >> 32;

	if ((encoding->type != PERF_TYPE_HARDWARE && encoding->type != PERF_TYPE_HW_CACHE) ||
	    !counter->code_known || !counter->pmu || !text_equal(check->selection->arch, "arm64"))
		return false;
	if (!names_pmu && platform_lacks_model(check->options->platform, counter->core_type))
		return false;
	encoding->type = pmu_type(counter->pmu);
	encoding->config[0] = counter->code;
	return true;
}

/* Some PMUs refuse every exclude bit, and Apple's cores insist on exclude_guest. */
static bool flip_exclude_guest(const struct support_check *check, struct counter *counter,
			       int error)
{
	const char *modifiers = check->selection->events.items[counter->event].modifiers;
	struct encoding *encoding = &counter->encoding;

	if ((modifiers && strpbrk(modifiers, "GH")) ||
	    error != (encoding->exclude_guest ? -EINVAL : -EOPNOTSUPP))
		return false;
	encoding->exclude_guest = !encoding->exclude_guest;
	return true;
}

/* Keeps the first form of the counter that opens, or gives the error of the form asked for. */
static int find_form(struct support_check *check, struct counter *counter)
{
	struct counter form = *counter;
	int first_error = open_alone(check, &form), error = first_error;

	if (error == -ENOENT && use_own_code(check, &form))
		error = open_alone(check, &form);
	if (error && flip_exclude_guest(check, &form, error))
		error = open_alone(check, &form);
	if (!error)
		*counter = form;
	return error ? first_error : 0;
}

/* The modifier p is about where counts land, so a PMU without it gives the same count. */
static bool opens_without_precision(struct support_check *check, struct counter *counter)
{
	struct counter form = *counter;

	form.encoding.precise_ip = 0;
	if (!counter->encoding.precise_ip || find_form(check, &form))
		return false;
	*counter = form;
	return true;
}

static const char *why_invalid(struct support_check *check, const struct counter *counter)
{
	const struct encoding *encoding = &counter->encoding;
	bool filters_modes = counter->kind == PMU_CORE || counter->kind == PMU_SOFTWARE;

	if (encoding->type == PERF_TYPE_BREAKPOINT)
		return "this CPU has no breakpoint of that length, alignment and kind of access";
	if (!filters_modes && check->user_only)
		return arena_printf(check->arena, "%s cannot count user mode alone, and %s; %s",
				    counter->pmu_name, check->why_user_only.cause,
				    check->why_user_only.remedy);
	if (!filters_modes && (encoding->exclude_user || encoding->exclude_kernel))
		return arena_printf(check->arena,
				    "%s cannot tell user from kernel mode: drop the modifier",
				    counter->pmu_name);
	if (encoding->exclude_idle)
		return "the PMU cannot leave out idle time: drop the modifier I";
	if (counter->kind == PMU_OTHER && !check->cpus)
		return "the kernel will not count it for a task; it may with -a";
	return "the kernel's driver rejects it on this CPU";
}

/* NULL where the error is about something else than the event. */
static const char *why_unsupported(struct support_check *check, const struct counter *counter,
				   int error)
{
	switch (-error) {
	case ENOENT:
	case ENODEV:
		return "the kernel has no such event for this CPU";
	case ENXIO:
		return "it needs a register that this machine, or its hypervisor, does not offer";
	case E2BIG:
		return "it needs config3, which came with Linux 6.3";
	case EINVAL:
	case EOPNOTSUPP:
	case ENODATA:
		return why_invalid(check, counter);
	default:
		return NULL;
	}
}

/* Intel's `any` counts the core's other thread too. NULL for any other refusal. */
static const char *why_refused(struct support_check *check, const struct counter *counter)
{
	const struct pmu_format *any = counter->kind == PMU_CORE && counter->pmu
					       ? pmu_find_format(counter->pmu, "any")
					       : NULL;
	struct pmustat_diag why;

	if (!any || !(counter->encoding.config[any->word] & any->mask) ||
	    !test_access(check->options, ACCESS_CPUS,
			 cpus_next(machine_online_cpus(check->machine), NONE), &why))
		return NULL;
	return arena_printf(check->arena, "it counts both threads of a core: %s; %s", why.cause,
			    why.remedy);
}

static int explain_counter(struct support_check *check, const struct counter *counter, int error)
{
	struct attempt attempt = attempt_for(check, counter);

	attempt.name = check->selection->events.items[counter->event].name;
	if (is_refusal(error) && attempt.pid == EVERY_TASK &&
	    test_access(check->options, ACCESS_CPUS, attempt.cpu, check->diag)) {
		diag_prefix(check->diag, "cannot count %s", attempt.name);
		return error;
	}
	return explain_failed_open(check->machine, &attempt, error, check->diag);
}

static int check_counter(struct support_check *check, struct counter *counter)
{
	const struct event *event = &check->selection->events.items[counter->event];
	int error;

	if (counter->unsupported || always_opens(&counter->encoding))
		return 0;
	if (counter->kind == PMU_UNCORE &&
	    (event->cgroup || check->options->target.cgroups.count)) {
		counter->unsupported = "an uncore PMU counts the whole machine, not a cgroup";
		return 0;
	}
	error = find_form(check, counter);
	if (!error || opens_without_precision(check, counter))
		return 0;
	counter->unsupported = is_refusal(error) ? why_refused(check, counter)
						 : why_unsupported(check, counter, error);
	return counter->unsupported ? 0 : explain_counter(check, counter, error);
}

static bool is_missing_core_event(const struct counter *counter)
{
	return counter->unsupported && counter->kind == PMU_CORE;
}

static void note_missing_pmu(struct support_check *check)
{
	struct selection *selection = check->selection;
	bool matters = any_counter(selection, is_missing_core_event);
	struct pmustat_diag why;
	const char *note;

	vector_for_each(type, &selection->core_types)
		if (type->pmu_name)
			return;
	vector_for_each(metric, &selection->metrics)
		vector_for_each(variant, &metric->variants)
			matters |= metric->requested && variant->needs_core_pmu;
	if (!matters)
		return;
	explain_no_pmu(check->machine, &why);
	note = arena_printf(check->arena, "%s; %s", why.cause, why.remedy);
	notes_add(check->arena, &selection->notes, "%s", note);
	/* In the same words, so that a report says it once. */
	vector_for_each(counter, &selection->counters)
		if (is_missing_core_event(counter))
			counter->unsupported = note;
	vector_for_each(metric, &selection->metrics)
		vector_for_each(variant, &metric->variants)
			if (variant->needs_core_pmu)
				variant->unavailable = note;
}

int check_support(struct arena *arena, const struct counting_options *options,
		  struct selection *selection, struct pmustat_diag *diag)
{
	struct support_check check = { arena,	  options, platform_machine(options->platform),
				       selection, diag,	   .kept_fd = NONE };
	int error = any_counter(selection, is_countable) ? check_access(&check) : 0;

	for (size_t i = 0; !error && i < selection->counters.count; i++)
		error = check_counter(&check, &selection->counters.items[i]);
	if (check.kept_fd != NONE)
		options->kernel->close(options->kernel->context, check.kept_fd);
	if (!error)
		note_missing_pmu(&check);
	return error;
}
