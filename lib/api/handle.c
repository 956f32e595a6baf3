/* Opens and closes a set of events. */
#include "api/handle.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/recorder.h"
#include "source/accounting/accounting.h"

#define FIRST_OPTIONS_SIZE (offsetof(struct pmustat_options, catalog) + sizeof(const char *))

enum {
	OPTIONS_SIZE_LIMIT = 4096,
	KNOWN_FLAGS = PMUSTAT_NO_USER_READS | PMUSTAT_WHOLE_PROCESS,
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

int handle_recover(struct pmustat *stat, struct pmustat_diag *diag)
{
	if (stat->joining)
		thread_free(stat, stat->joining);
	recorder_close(stat->recorder);
	stat->joining = NULL;
	stat->recorder = NULL;
	return diag_no_memory(diag);
}

void handle_note(struct pmustat *stat, const char *note)
{
	vector_for_each(said, &stat->notes)
		if (text_equal(*said, note))
			return;
	note = arena_strdup(stat->arena, note);
	vector_push(stat->arena, &stat->notes, note);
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
	if (options->flags & ~(size_t)KNOWN_FLAGS)
		return diag_fail(diag, -E2BIG, "install a later libpmustat",
				 "a flag is set that version " PMUSTAT_VERSION " lacks");
	return 0;
}

static void add_copy(struct arena *arena, string_list *list, const char *text)
{
	if (!text || !*text)
		return;
	text = arena_strdup(arena, text);
	vector_push(arena, list, text);
}

static int set_up(struct pmustat *stat, const struct pmustat_options *options,
		  struct pmustat_diag *diag)
{
	HOLD_HANDLE(stat, diag);
	struct session *session = &stat->session;
	struct platform_options platform = { 0 };
	const char *no_user_reads = getenv("PMUSTAT_NO_USER_READS");
	int error;

	session->arena = stat->arena = arena_new();
	session->options.no_user_reads =
		(options->flags & PMUSTAT_NO_USER_READS) ||
		(no_user_reads && *no_user_reads && !text_equal(no_user_reads, "0"));
	add_copy(stat->arena, &session->options.request.events, options->events);
	add_copy(stat->arena, &session->options.request.metrics, options->metrics);
	add_copy(stat->arena, &platform.catalogs, options->catalog);
	stat->covers_process = options->flags & PMUSTAT_WHOLE_PROCESS;
	session->options.target.no_inherit = !stat->covers_process;
	if (stat->covers_process)
		vector_push(stat->arena, &session->options.target.processes, getpid());
	error = platform_open(stat->arena, &platform, &session->options.platform, diag);
	if (!error)
		error = session_prepare(session, diag);
	if (error)
		return error;
	stat->clock = source_find(&session->sources, &accounting_source);
	if (session->measurement.selection->core_types.count > 1)
		stat->mixed_types = session->measurement.selection->core_types.count;
	stat->opened_ns = monotonic_ns();
	stat->opened_cpu_ns = process_cpu_ns();
	if (stat->covers_process)
		return process_open(stat, diag);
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
	stat->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	if (!stat->c_locale)
		return diag_no_memory(diag);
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
	/* It holds the recovery point's memory, so it cannot use it. */
	stat = malloc(sizeof(*stat));
	if (!stat)
		return diag_no_memory(diag);
	*stat = (struct pmustat){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.session.options = { .in_library = true },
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
	open_run_close(stat->process_run);
	platform_close(stat->session.options.platform);
	if (stat->has_key)
		pthread_key_delete(stat->key);
	if (stat->c_locale)
		freelocale(stat->c_locale);
	if (stat->is_own_process)
		munmap((void *)stat->is_own_process, sizeof(bool));
	arena_free(stat->arena);
	heap_free_abandoned(&stat->abandoned);
	free(stat);
}
