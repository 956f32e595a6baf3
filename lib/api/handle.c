/* Opens and closes a set of events. */
#include "api/handle.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "metrics/resolve.h"

#define FIRST_OPTIONS_SIZE (offsetof(struct pmustat_options, catalog) + sizeof(const char *))

enum {
	OPTIONS_SIZE_LIMIT = 4096
};

struct visit handle_enter(struct pmustat *stat)
{
	struct visit visit = { stat, .saved_errno = errno };

	visit.locale = uselocale(stat->c_locale);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit.cancel_state);
	pthread_mutex_lock(&stat->lock);
	return visit;
}

void handle_leave(const struct visit *visit)
{
	pthread_mutex_unlock(&visit->stat->lock);
	pthread_setcancelstate(visit->cancel_state, NULL);
	uselocale(visit->locale);
	errno = visit->saved_errno;
}

int handle_check(const struct pmustat *stat, struct pmustat_diag *diag)
{
	if (!stat)
		return diag_fail(diag, -EBADF, "the diagnostic of pmustat_open says why",
				 "nothing was counted, because pmustat_open failed");
	if (!*stat->is_own_process)
		return diag_fail(diag, -ECHILD, "call pmustat_open after the fork",
				 "these counters belong to the parent process");
	return 0;
}

/* A program built against a later header works here, unless it uses what this version lacks. */
static int take_options(const struct pmustat_options *given, struct pmustat_options *options,
			struct pmustat_diag *diag)
{
	if (!given)
		return 0;
	if (given->size < FIRST_OPTIONS_SIZE || given->size > OPTIONS_SIZE_LIMIT)
		return diag_fail(diag, -EINVAL, "set it to sizeof(struct pmustat_options)",
				 "the options have a size of %zu", given->size);
	for (size_t i = sizeof(*options); i < given->size; i++)
		if (((const char *)given)[i])
			return diag_fail(diag, -E2BIG, "install a later libpmustat",
					 "an option is set that version " PMUSTAT_VERSION " lacks");
	memcpy(options, given, MIN(given->size, sizeof(*options)));
	return 0;
}

static void add_copy(struct arena *arena, string_list *list, const char *text)
{
	if (!text || !*text)
		return;
	text = arena_strdup(arena, text);
	vector_push(arena, list, text);
}

static void rule_out_machine_wide_events(struct selection *selection)
{
	vector_for_each(counter, &selection->counters)
		if (counter->kind == PMU_UNCORE || selection->events.items[counter->event].snapshot)
			counter->unsupported = "it is about the whole machine, not one thread's "
					       "region; `pmustat stat` can count it";
}

/* A program that asked for these by their plain names would take their constant 0 for a count. */
static void rule_out_unseen_switches(struct measured_selection *selection,
				     const struct measured_plan *plan)
{
	vector_for_each(member, &plan->members) {
		const struct encoding *encoding = &member->planned->encoding;
		uint64_t config = encoding->config[0];

		if (encoding->type == PERF_TYPE_SOFTWARE && encoding->exclude_kernel &&
		    (config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		     config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		     config == PERF_COUNT_SW_CGROUP_SWITCHES))
			selection->counters.items[member->counter].unsupported =
				"it happens only in the kernel, and only user mode is counted";
	}
}

/* Without a counter of their own, these would be unavailable and not say why. */
static void rule_out_command_times(struct arena *arena, struct measured_selection *selection)
{
	struct measured_counter counter = {
		.core_type = NONE,
		.pmu_name = "tool",
		.unsupported = "it is known only for a whole command; task-clock "
			       "gives a region's CPU time"
	};

	vector_for_each(event, &selection->events) {
		if (event->source != EVENT_USER_TIME && event->source != EVENT_SYSTEM_TIME)
			continue;
		counter.event = (int)(event - selection->events.items);
		event->source = EVENT_COUNTED;
		event->first_counter = (int)selection->counters.count;
		event->counter_count = 1;
		vector_push(arena, &selection->counters, counter);
	}
}

static int select_events(struct pmustat *stat, const struct pmustat_options *options,
			 struct selection **selection, struct pmustat_diag *diag)
{
	struct platform_options platform = { 0 };
	struct request request = { 0 };
	int error;

	add_copy(stat->arena, &request.events, options->events);
	add_copy(stat->arena, &request.metrics, options->metrics);
	add_copy(stat->arena, &platform.catalogs, options->catalog);
	error = platform_open(stat->arena, &platform, &stat->options.platform, diag);
	if (!error)
		error = resolve_request(stat->arena, stat->options.platform, &request, selection,
					diag);
	if (!error)
		rule_out_machine_wide_events(*selection);
	return error;
}

/*
 * A frame has one duration, but each region needs its own. So duration_time becomes an ordinary
 * event, in a group that no thread opens.
 */
static void add_wall_member(struct pmustat *stat, struct measured_selection *selection)
{
	struct measured_plan *plan = stat->plan;
	int group = (int)plan->groups.count;

	for (size_t i = 0; i < selection->events.count; i++) {
		struct event *event = &selection->events.items[i];

		if (event->source != EVENT_DURATION_TIME)
			continue;
		if (stat->wall_member == NONE)
			stat->wall_member = (int)plan->members.count;
		event->source = EVENT_COUNTED;
		event->first_counter = (int)selection->counters.count;
		event->counter_count = 1;
		vector_push(stat->arena, &selection->counters,
			    (struct measured_counter){ (int)i, NONE, "tool" });
		vector_push(stat->arena, &plan->members,
			    (struct measured_member){ event->first_counter, group });
	}
	if (stat->wall_member != NONE)
		vector_push(stat->arena, &plan->groups,
			    (struct group){ stat->wall_member,
					    (int)plan->members.count - stat->wall_member, "tool",
					    NONE, NONE, 1, "the time on the wall clock" });
}

static int set_up(struct pmustat *stat, const struct pmustat_options *options,
		  struct pmustat_diag *diag)
{
	HOLD_HANDLE(stat);
	struct measured_selection *measured;
	struct selection *selection;
	int error = select_events(stat, options, &selection, diag);

	if (!error)
		error = counting_prepare(stat->arena, &stat->options, selection, &stat->counting,
					 diag);
	if (error)
		return error;
	stat->plan = arena_array(stat->arena, struct measured_plan, 1);
	*stat->plan = *stat->counting.plan;
	stat->counting.selection = measured = selection_measured(stat->arena, selection);
	rule_out_unseen_switches(measured, stat->plan);
	add_wall_member(stat, measured);
	rule_out_command_times(stat->arena, measured);
	stat->opened_ns = monotonic_ns();
	stat->opener = thread_add(stat, &error, diag);
	return error;
}

static int create(struct pmustat *stat, struct pmustat_diag *diag)
{
	void *page = mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	if (page == MAP_FAILED)
		return diag_no_memory(diag);
	stat->is_own_process = page;
	*stat->is_own_process = true;
	if (madvise(page, sizeof(bool), MADV_WIPEONFORK))
		return diag_fail(diag, -ENOSYS, "use a later kernel, or `pmustat stat`",
				 "libpmustat needs Linux 4.14 or later");
	stat->arena = arena_new();
	stat->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	/* It has no destructor, which could run while the handle is closed, or after dlclose. */
	stat->has_key = pthread_key_create(&stat->key, NULL) == 0;
	if (!stat->has_key)
		return diag_fail(diag, -EAGAIN, "close the handles that are no longer needed",
				 "the process has no key for thread-specific data left");
	return 0;
}

int pmustat_open(const struct pmustat_options *options, struct pmustat **out,
		 struct pmustat_diag *diag)
{
	struct pmustat_options known = { 0 };
	struct pmustat *stat;
	int error;

	if (!out)
		return diag_fail(diag, -EINVAL, NULL, "pmustat_open has nowhere to put its result");
	*out = NULL;
	error = take_options(options, &known, diag);
	if (error)
		return error;
	stat = heap_new(struct pmustat);
	*stat = (struct pmustat){
		.wall_member = NONE,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.options = { &linux_kernel, .target.no_inherit = true, .in_library = true },
		.outermost.exact_case = true,
	};
	error = create(stat, diag);
	if (!error)
		error = set_up(stat, &known, diag);
	if (error)
		pmustat_close(stat);
	else
		*out = stat;
	return error;
}

void pmustat_close(struct pmustat *stat)
{
	if (!stat)
		return;
	while (stat->threads) {
		struct thread_state *thread = stat->threads;

		stat->threads = thread->next;
		thread_free(stat, thread);
	}
	platform_close(stat->options.platform);
	if (stat->has_key)
		pthread_key_delete(stat->key);
	if (stat->c_locale)
		freelocale(stat->c_locale);
	if (stat->is_own_process)
		munmap((void *)stat->is_own_process, sizeof(bool));
	arena_free(stat->arena);
	heap_free(stat);
}
