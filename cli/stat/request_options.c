#include "stat/request_options.h"

#include <limits.h>

#include "base/notes.h"
#include "base/text.h"
#include "stat/processes.h"

enum {
	ALL_USER = OPTION_LONG_ONLY,
	ALL_KERNEL,
	NO_MERGE,
	METRIC_NO_GROUP,
	METRIC_NO_MERGE,
	RERUN,
	FOR_EACH_CGROUP,
	PER_CORE,
	PER_DIE,
	PER_SOCKET,
	PER_NODE,
	PER_THREAD,
};

enum {
	DEEPEST_DETAIL = 3
};

static const struct option_spec request_specs[] = {
	{ 'e', "event", "EVENTS", "count these events; 'pmustat list events' has them" },
	{ 'M', "metrics", "METRICS", "compute these metrics or groups of metrics" },
	{ 'd', "detailed", NULL, "add cache events; -dd adds TLB and -ddd prefetch events" },
	{ 'n', "null", NULL, "count no events, and only take the time" },
	{ 'G', "cgroup", "CGROUPS", "count each event only in its cgroup; needs -a or -C" },
	{ ALL_USER, "all-user", NULL, "count every event in user space only" },
	{ ALL_KERNEL, "all-kernel", NULL, "count every event in the kernel only" },
	{ NO_MERGE, "no-merge", NULL, "give each PMU its own row, and with -a or -C each CPU" },
	{ METRIC_NO_GROUP, "metric-no-group", NULL, "let a metric's inputs count apart" },
	{ METRIC_NO_MERGE, "metric-no-merge", NULL, "do not share counters between metrics" },
	{ RERUN, "rerun", NULL, "run the command once for each group, with no multiplexing" },
	{ 0 },
};

static const struct option_spec target_specs[] = {
	{ 'a', "all-cpus", NULL, "count everything on every CPU" },
	{ 'C', "cpu", "CPUS", "count everything on these CPUs, such as 0-3,8" },
	{ 'p', "pid", "PIDS", "count these running processes" },
	{ 't', "tid", "TIDS", "count these running threads" },
	{ FOR_EACH_CGROUP, "for-each-cgroup", "CGROUPS",
	  "count every event in each of these cgroups, which may be patterns" },
	{ 'i', "no-inherit", NULL, "leave out child processes and new threads" },
	{ 'A', "no-aggr", NULL, "give each CPU and each PMU its own row" },
	{ PER_CORE, "per-core", NULL, "give each core its own row" },
	{ PER_DIE, "per-die", NULL, "give each die its own row" },
	{ PER_SOCKET, "per-socket", NULL, "give each socket its own row" },
	{ PER_NODE, "per-node", NULL, "give each NUMA node its own row" },
	{ PER_THREAD, "per-thread", NULL, "give each thread its own row; needs -p, -t or -a" },
	{ 0 },
};

/* Splits at commas, and keeps the empty entries. */
static int add_entries(struct arena *arena, string_list *list, const char *text)
{
	for (;; text++) {
		size_t length = strcspn(text, ",");
		vector_push(arena, list, arena_strndup(arena, text, length));
		int error = 0;

		text += length;
		if (error || !*text)
			return error;
	}
}

static int take_request(void *context, int id, const char *value,
			struct pmustat_diag *diag __attribute__((unused)))
{
	struct request_options *options = context;
	struct request *request = &options->request;

	switch (id) {
	case 'e':
		vector_push(options->arena, &request->events, value);
		return 0;
	case 'M':
		vector_push(options->arena, &request->metrics, value);
		return 0;
	case 'G':
		request->cgroup_reach = request->events.count;
		return add_entries(options->arena, &request->cgroups, value);
	case 'd':
		request->detail += request->detail < DEEPEST_DETAIL;
		break;
	case 'n':
		request->no_defaults = true;
		break;
	case ALL_USER:
		request->all_user = true;
		break;
	case ALL_KERNEL:
		request->all_kernel = true;
		break;
	case NO_MERGE:
		request->no_merge = true;
		break;
	case METRIC_NO_GROUP:
		options->plan.no_group = true;
		break;
	case METRIC_NO_MERGE:
		options->plan.no_merge = true;
		break;
	default:
		options->plan.rerun = request->anchor = true;
	}
	return 0;
}

struct option_set request_option_set(struct request_options *options)
{
	return (struct option_set){ "What to count", request_specs, take_request, options };
}

/* Spaces and line breaks separate too, since pidof and pgrep print them. */
static int add_tasks(struct arena *arena, pid_list *tasks, const char *option, const char *text,
		     struct pmustat_diag *diag)
{
	static const char separators[] = ", \t\r\n";

	text += strspn(text, separators);
	do {
		size_t length = strcspn(text, separators);
		const char *entry = arena_strndup(arena, text, length);
		uint64_t task;

		if (!text_to_u64(entry, &task) || task < 1 || task > INT_MAX)
			return diag_fail(diag, -EINVAL,
					 "give ids as ps shows them, as in 1234,5678",
					 "%s cannot be '%.64s'", option, entry);
		if (!pid_list_has(tasks, (pid_t)task))
			vector_push(arena, tasks, (pid_t)task);
		text += length + strspn(text + length, separators);
	} while (*text);
	return 0;
}

static int add_cgroups(struct request_options *options, const char *text, struct pmustat_diag *diag)
{
	int error = add_entries(options->arena, &options->target.cgroups, text);

	vector_for_each(name, &options->target.cgroups)
		if (!error && !**name)
			return diag_fail(diag, -EINVAL, "name the root cgroup as /",
					 "--for-each-cgroup '%.64s' has an empty name", text);
	return error;
}

static int set_cpus(struct request_options *options, const char *text, struct pmustat_diag *diag)
{
	int error = cpus_parse(options->arena, text, &options->target.cpus, diag);

	if (!error && !cpus_count(&options->target.cpus))
		return diag_fail(diag, -EINVAL, "write numbers and ranges, as in 0-3,8",
				 "-C names no CPU");
	return error;
}

static int set_breakdown(struct request_options *options, enum scope_kind kind, const char *option,
			 struct pmustat_diag *diag)
{
	if (options->breakdown_option && options->target.breakdown != kind)
		return diag_fail(diag, -EINVAL, "choose one", "%s cannot be used with %s", option,
				 options->breakdown_option);
	options->target.breakdown = kind;
	options->breakdown_option = option;
	return 0;
}

static int take_target(void *context, int id, const char *value, struct pmustat_diag *diag)
{
	struct request_options *options = context;
	struct target *target = &options->target;

	switch (id) {
	case 'a':
		target->all_cpus = true;
		return 0;
	case 'i':
		target->no_inherit = true;
		return 0;
	case 'C':
		return set_cpus(options, value, diag);
	case 'p':
		return add_tasks(options->arena, &target->processes, "-p", value, diag);
	case 't':
		return add_tasks(options->arena, &target->threads, "-t", value, diag);
	case FOR_EACH_CGROUP:
		return add_cgroups(options, value, diag);
	case 'A':
		options->request.no_merge = true;
		return set_breakdown(options, SCOPE_CPU, "-A", diag);
	case PER_CORE:
		return set_breakdown(options, SCOPE_CORE, "--per-core", diag);
	case PER_DIE:
		return set_breakdown(options, SCOPE_DIE, "--per-die", diag);
	case PER_SOCKET:
		return set_breakdown(options, SCOPE_SOCKET, "--per-socket", diag);
	case PER_NODE:
		return set_breakdown(options, SCOPE_NODE, "--per-node", diag);
	default:
		return set_breakdown(options, SCOPE_THREAD, "--per-thread", diag);
	}
}

struct option_set target_option_set(struct request_options *options)
{
	return (struct option_set){ "Where to count", target_specs, take_target, options };
}

static int check_request(const struct request_options *options, struct pmustat_diag *diag)
{
	const struct request *request = &options->request;

	if (request->all_user && request->all_kernel)
		return diag_fail(diag, -EINVAL, "leave both out to count both",
				 "--all-user cannot be used with --all-kernel");
	if (request->cgroups.count && options->target.cgroups.count)
		return diag_fail(diag, -EINVAL, "choose one",
				 "-G cannot be used with --for-each-cgroup");
	if (request->cgroups.count && !request->events.count && !request->metrics.count)
		return diag_fail(diag, -EINVAL, "name them with -e, or use --for-each-cgroup",
				 "-G needs events to put in its cgroups");
	return 0;
}

static int check_target(const struct request_options *options, struct pmustat_diag *diag)
{
	const struct target *target = &options->target;
	bool in_cgroups = options->request.cgroups.count || target->cgroups.count;

	if (in_cgroups && !target_has_cpus(target))
		return diag_fail(diag, -EINVAL, "add -a or -C",
				 "%s works only where whole CPUs are counted",
				 target->cgroups.count ? "--for-each-cgroup" : "-G");
	if (target->breakdown == SCOPE_THREAD) {
		if (in_cgroups || !(target_has_tasks(target) || target->all_cpus))
			return diag_fail(diag, -EINVAL, "use it with -p, -t or -a, and no cgroup",
					 "--per-thread works only on threads that already run");
	} else if (target->breakdown != SCOPE_TOTAL && !target_has_cpus(target)) {
		return diag_fail(diag, -EINVAL, "add -a or -C",
				 "%s works only where whole CPUs are counted",
				 options->breakdown_option);
	}
	return 0;
}

int request_validate(struct request_options *options, bool has_command, struct pmustat_diag *diag)
{
	struct target *target = &options->target;
	int error = check_request(options, diag);

	if (error)
		return error;
	if (target_has_tasks(target) && target_has_cpus(target)) {
		notes_add(options->arena, &options->notes,
			  "%s overrides %s, as in perf: the tasks are counted on every CPU",
			  target->processes.count ? "-p" : "-t", target->all_cpus ? "-a" : "-C");
		target->all_cpus = false;
		target->cpus = (struct cpus){ 0 };
	}
	if (cpus_count(&target->cpus))
		target->all_cpus = false; /* perf's manual asks for -a beside -C */
	else if (!has_command && !target_has_tasks(target))
		target->all_cpus = true;
	if (options->request.no_merge && target->breakdown == SCOPE_TOTAL &&
	    target_has_cpus(target))
		target->breakdown = SCOPE_CPU;
	options->request.counts_cpus = target_has_cpus(target);
	options->request.core_wide = target->all_cpus && target->breakdown != SCOPE_THREAD;
	return options->awaits_events ? 0 : check_target(options, diag);
}

static bool counts_only_uncore(const struct selection *selection)
{
	vector_for_each(event, &selection->events)
		if (event->source == EVENT_USER_TIME || event->source == EVENT_SYSTEM_TIME)
			return false;
	vector_for_each(counter, &selection->counters)
		if (counter->kind != PMU_UNCORE)
			return false;
	return selection->counters.count;
}

int request_complete_target(struct request_options *options, const struct selection *selection,
			    struct pmustat_diag *diag)
{
	struct target *target = &options->target;

	options->awaits_events = false;
	if (!target_has_tasks(target) && !target_has_cpus(target))
		target->all_cpus = counts_only_uncore(selection);
	return request_validate(options, true, diag);
}
