#include "stat/request_options.h"

#include <limits.h>

#include "base/notes.h"
#include "base/text.h"

enum {
	DEEPEST_DETAIL = 3
};

/* Splits at commas, and keeps the empty entries. */
static void add_entries(struct arena *arena, string_list *list, const char *text)
{
	do {
		size_t length = strcspn(text, ",");

		vector_push(arena, list, arena_strndup(arena, text, length));
		text += length;
	} while (*text++);
}

static int add_event_cgroups(const struct option_use *use, struct pmustat_diag *diag)
{
	struct request *request = use->field;

	(void)diag;
	request->cgroup_reach = request->events.count;
	add_entries(use->arena, &request->cgroups, use->value);
	return 0;
}

static int add_detail(const struct option_use *use, struct pmustat_diag *diag)
{
	unsigned *detail = use->field;

	(void)diag;
	*detail += *detail < DEEPEST_DETAIL;
	return 0;
}

struct option_set request_option_set(struct request_options *options)
{
	static const struct option_spec specs[] = {
		OPTION('e', "event", "EVENTS", "count these events; 'pmustat list events' has them",
		       SETS(struct request_options, request.events)),
		OPTION('M', "metrics", "METRICS", "compute these metrics or groups of metrics",
		       SETS(struct request_options, request.metrics)),
		OPTION('d', "detailed", NULL,
		       "add cache events; -dd adds TLB and -ddd prefetch events",
		       PARSES(add_detail, struct request_options, request.detail)),
		OPTION('n', "null", NULL, "count no events, and only take the time",
		       SETS(struct request_options, request.no_defaults)),
		OPTION(0, "all-user", NULL, "count every event in user space only",
		       SETS(struct request_options, request.all_user)),
		OPTION(0, "all-kernel", NULL, "count every event in the kernel only",
		       SETS(struct request_options, request.all_kernel)),
		OPTION(0, "no-merge", NULL, "give each PMU its own row, and with -a or -C each CPU",
		       SETS(struct request_options, request.no_merge)),
		OPTION(0, "metric-no-group", NULL, "let a metric's inputs count apart",
		       SETS(struct request_options, plan.no_group)),
		OPTION(0, "metric-no-merge", NULL, "do not share counters between metrics",
		       SETS(struct request_options, plan.no_merge)),
		OPTION(0, "rerun", NULL,
		       "run the command once for each group, with no multiplexing",
		       SETS(struct request_options, plan.rerun)),
		{ 0 },
	};

	return OPTION_SET("What to count", specs, options);
}

struct option_set simulate_option_set(struct request_options *options)
{
	static const char *const depths[] = { "", "instructions", "all", NULL };
	static const struct option_spec specs[] = {
		OPTION(0, "simulate", "[instructions|all]",
		       "count instructions under Valgrind, which needs no counters and repeats "
		       "exactly; =all adds caches and branches",
		       PARSES(option_choice, struct request_options, simulate), .names = depths),
		{ 0 },
	};

	return OPTION_SET("Without hardware counters", specs, options);
}

/* Spaces and line breaks separate too, since pidof and pgrep print them. */
static int add_tasks(const struct option_use *use, struct pmustat_diag *diag)
{
	static const char separators[] = ", \t\r\n";
	const char *text = use->value + strspn(use->value, separators);
	pid_list *tasks = use->field;

	do {
		size_t length = strcspn(text, separators);
		const char *entry = arena_strndup(use->arena, text, length);
		uint64_t task;

		if (!text_to_u64(entry, &task) || task < 1 || task > INT_MAX)
			return diag_fail(diag, -EINVAL,
					 "give ids as ps or pidof shows them, as in 1234,5678",
					 "%s cannot be '%.64s'", use->name, entry);
		if (!pid_list_has(tasks, (pid_t)task))
			vector_push(use->arena, tasks, (pid_t)task);
		text += length + strspn(text + length, separators);
	} while (*text);
	return 0;
}

static int add_cgroups(const struct option_use *use, struct pmustat_diag *diag)
{
	string_list *cgroups = use->field;

	add_entries(use->arena, cgroups, use->value);
	vector_for_each(name, cgroups)
		if (!**name)
			return diag_fail(diag, -EINVAL, "name the root cgroup as /",
					 "%s '%.64s' has an empty name", use->name, use->value);
	return 0;
}

static int set_cpus(const struct option_use *use, struct pmustat_diag *diag)
{
	int error = cpus_parse(use->arena, use->value, use->field, diag);

	if (!error && !cpus_count(use->field))
		return diag_fail(diag, -EINVAL, "write numbers and ranges, as in 0-3,8",
				 "%s names no CPU", use->name);
	return error;
}

static int set_breakdown(const struct option_use *use, struct pmustat_diag *diag)
{
	struct request_options *options = use->field;
	enum scope_kind kind = (enum scope_kind)use->spec->constant;

	if (options->breakdown_option && options->target.breakdown != kind)
		return diag_fail(diag, -EINVAL, "choose one", "%s cannot be used with %s",
				 use->name, options->breakdown_option);
	options->target.breakdown = kind;
	options->breakdown_option = use->name;
	options->request.no_merge |= kind == SCOPE_CPU;
	return 0;
}

struct option_set target_option_set(struct request_options *options)
{
	static const struct option_spec specs[] = {
		OPTION('a', "all-cpus", NULL, "count everything on every CPU",
		       SETS(struct request_options, target.all_cpus)),
		OPTION('C', "cpu", "CPUS", "count everything on these CPUs, such as 0-3,8",
		       PARSES(set_cpus, struct request_options, target.cpus)),
		OPTION('p', "pid", "PIDS", "count these running processes",
		       PARSES(add_tasks, struct request_options, target.processes)),
		OPTION('t', "tid", "TIDS", "count these running threads",
		       PARSES(add_tasks, struct request_options, target.threads)),
		OPTION('G', "cgroup", "CGROUPS",
		       "count each event only in its cgroup; needs -a or -C",
		       PARSES(add_event_cgroups, struct request_options, request)),
		OPTION(0, "for-each-cgroup", "CGROUPS",
		       "count every event in each of these cgroups, which may be patterns",
		       PARSES(add_cgroups, struct request_options, target.cgroups)),
		OPTION('i', "no-inherit", NULL, "leave out child processes and new threads",
		       SETS(struct request_options, target.no_inherit)),
		OPTION('A', "no-aggr", NULL, "give each CPU and each PMU its own row",
		       .parse = set_breakdown, .constant = SCOPE_CPU),
		OPTION(0, "per-core", NULL, "give each core its own row", .parse = set_breakdown,
		       .constant = SCOPE_CORE),
		OPTION(0, "per-die", NULL, "give each die its own row", .parse = set_breakdown,
		       .constant = SCOPE_DIE),
		OPTION(0, "per-socket", NULL, "give each socket its own row",
		       .parse = set_breakdown, .constant = SCOPE_SOCKET),
		OPTION(0, "per-node", NULL, "give each NUMA node its own row",
		       .parse = set_breakdown, .constant = SCOPE_NODE),
		OPTION(0, "per-thread", NULL, "give each thread its own row; needs -p, -t or -a",
		       .parse = set_breakdown, .constant = SCOPE_THREAD),
		{ 0 },
	};

	return OPTION_SET("Where to count", specs, options);
}

static int check_request(const struct request_options *options, struct pmustat_diag *diag)
{
	const struct request *request = &options->request;

	if (request->all_user && request->all_kernel)
		return diag_fail(diag, -EINVAL, "leave both out to count both",
				 "--all-user cannot be used with --all-kernel");
	if (options->simulate && (options->plan.rerun || options->target.no_inherit))
		return diag_fail(diag, -EINVAL, "leave that option out",
				 "--simulate cannot be used with %s",
				 options->plan.rerun ? "--rerun" : "--no-inherit");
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
	options->request.anchor = options->plan.rerun;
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

struct session request_session(struct request_options *options, struct platform *platform)
{
	struct session session = {
		.arena = options->arena,
		.options = { .platform = platform,
			     .request = options->request,
			     .target = options->target,
			     .plan = options->plan },
	};

	if (options->simulate) {
		session.options.main_source = valgrind_source.name;
		session.options.context = &options->simulate;
		session.options.slows_command = true;
	}
	return session;
}
