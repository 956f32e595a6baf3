#include "session/open_run.h"

#include "base/clock.h"

/* Stops at the first source that fails. */
#define CALL_SOURCES(open_run, operation, ...)                                                    \
	vector_for_each(source, &(open_run)->sources) {                                           \
		int failure =                                                                     \
			source->ops->operation ? source->ops->operation(source, __VA_ARGS__) : 0; \
                                                                                                  \
		if (failure)                                                                      \
			return failure;                                                           \
	}

struct open_run *open_run_new(struct session *session, const struct source_run *how)
{
	struct arena *arena = arena_new();
	struct open_run *run = arena_array(arena, struct open_run, 1);

	run->shared = *how;
	run->shared.arena = arena;
	run->shared.measurement = &session->measurement;
	run->shared.measurement_arena = session->arena;
	run->origin_ns = monotonic_ns();
	vector_for_each(prepared, &session->sources) {
		struct source source = *prepared;

		source.options = &session->options;
		source.run = &run->shared;
		source.state = arena_alloc(arena, 1, source.ops->state_size);
		source.due_ns = NO_DEADLINE;
		vector_push(arena, &run->sources, source);
	}
	return run;
}

void open_run_close(struct open_run *run)
{
	if (!run)
		return;
	vector_for_each(source, &run->sources)
		if (source->ops->close)
			source->ops->close(source);
	arena_free(run->shared.arena);
}

void open_run_cleanup(struct open_run **run)
{
	open_run_close(*run);
}

int open_run_counting(struct session *session, struct open_run **out, struct pmustat_diag *diag)
{
	int error;

	*out = open_run_new(session, &(struct source_run){ 0 });
	error = open_run_start(*out, diag);
	if (!error)
		error = open_run_enable(*out, true, diag);
	if (error) {
		open_run_close(*out);
		*out = NULL;
	}
	return error;
}

int open_run_wrap(struct open_run *run, struct pmustat_diag *diag)
{
	CALL_SOURCES(run, wrap, diag);
	return 0;
}

int open_run_start(struct open_run *run, struct pmustat_diag *diag)
{
	CALL_SOURCES(run, start, diag);
	return 0;
}

int open_run_enable(struct open_run *run, bool on, struct pmustat_diag *diag)
{
	run->shared.now_ns = monotonic_ns();
	CALL_SOURCES(run, enable, on, diag);
	return 0;
}

struct frame open_run_empty_frame(const struct open_run *run)
{
	return (struct frame){
		.run = run->shared.run,
		.pass = run->shared.pass,
		.end_ns = run->shared.now_ns - run->origin_ns,
		.user_ns = TIME_UNKNOWN,
		.system_ns = TIME_UNKNOWN,
		.exit_status = NONE,
	};
}

int open_run_read(struct open_run *run, struct frame *frame, struct pmustat_diag *diag)
{
	run->shared.now_ns = monotonic_ns();
	*frame = open_run_empty_frame(run);
	CALL_SOURCES(run, read, frame, diag);
	return 0;
}

int open_run_finish(struct open_run *run, struct frame *last, struct pmustat_diag *diag)
{
	CALL_SOURCES(run, finish, last, diag);
	return 0;
}
