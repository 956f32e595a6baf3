#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "compare/gather.h"
#include "eval/evaluator.h"
#include "stat/run.h"
#include "terminal.h"

/* A time budget gives way to these: fewer rounds test nothing, and more add nothing. */
enum {
	FEWEST_ROUNDS = 3,
	MOST_ROUNDS = 1000
};

struct track {
	struct race *race;
	struct run_request request;
	struct evaluator *evaluator;
	struct pmustat_diag *diag;
	int frame_error;
	unsigned short shuffle_state[3];
};

static bool take_frame(void *context, const struct frame *frame)
{
	struct track *track = context;

	track->frame_error = evaluator_add(track->evaluator, frame, track->diag);
	return !track->frame_error;
}

static int run_side(struct track *track, struct side *side, bool keep)
{
	const char *command[] = { "/bin/sh", "-c", side->label, NULL };
	struct run_request request = track->request;
	int status = 0, error = 0;

	request.command = command;
	for (; !error && request.pass < request.measurement->plan->passes; request.pass++) {
		error = run_once(&request, &status, track->diag);
		error = error ? error : track->frame_error;
		if (request.supervisor->stop_signal)
			return error;
		if (!error && status && !track->race->ignore_failure)
			return diag_fail(track->diag, -ECANCELED,
					 "mend the command, or give --ignore-failure",
					 "'%.200s' exited with status %d", side->label, status);
	}
	track->request.run++;
	if (error || !keep)
		return error;
	return side_add_run(side, evaluator_results(track->evaluator, SPAN_RUN), track->diag);
}

/* A fresh order for each round, so that neither drift nor going first favours a side. */
static int run_round(struct track *track, struct side *sides, size_t *order, size_t count,
		     bool keep)
{
	int error = 0;

	for (size_t i = 0; i < count; i++) {
		size_t other = (size_t)nrand48(track->shuffle_state) % (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	for (size_t i = 0; !error && i < count; i++)
		if (!supervisor_should_stop(track->request.supervisor))
			error = run_side(track, &sides[order[i]], keep);
	return error;
}

/* From 0 to 1, where the race ends. */
static double share_done(const struct race *race, uint64_t rounds, uint64_t elapsed_ns)
{
	double by_rounds = (double)rounds / (double)(race->rounds ? race->rounds : MOST_ROUNDS);
	double by_time = race->budget_ns ? (double)elapsed_ns / (double)race->budget_ns : 0;

	return fmax(by_rounds, fmin(by_time, (double)rounds / FEWEST_ROUNDS));
}

static int run_rounds(struct track *track, struct side *sides, size_t count)
{
	const struct race *race = track->race;
	const int *stop_signal = &track->request.supervisor->stop_signal;
	size_t *order = arena_array(track->request.arena, size_t, count);
	struct progress warming = { "Warming up" }, measuring = { "Measuring" };
	int error = 0;
	uint64_t start_ns;
	double done = 0;

	for (uint64_t i = 0; !error && !*stop_signal && i < race->warmups; i++) {
		progress_show(&warming, (double)i / (double)race->warmups);
		error = run_round(track, sides, order, count, false);
	}
	progress_clear(&warming);
	start_ns = monotonic_ns();
	for (uint64_t rounds = 1; !error && !*stop_signal && done < 1; rounds++) {
		progress_show(&measuring, done);
		error = run_round(track, sides, order, count, true);
		for (size_t i = 0; !error && !*stop_signal && rounds == 1 && i < race->gates->count;
		     i++)
			error = gate_check_name(&race->gates->items[i], sides, track->diag);
		done = share_done(race, rounds, monotonic_ns() - start_ns);
	}
	progress_clear(&measuring);
	return error;
}

/* Otherwise the first run would use up our input, and the others would get none. */
static int detach_input(struct pmustat_diag *diag)
{
	close(STDIN_FILENO);
	if (open("/dev/null", O_RDONLY) != STDIN_FILENO)
		return diag_fail(diag, -EIO, NULL, "cannot open /dev/null: %s", strerror(errno));
	return 0;
}

int gather_runs(struct arena *arena, struct race *race, struct side *sides, size_t count,
		struct pmustat_diag *diag)
{
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	CLEANUP(supervisor_close) struct supervisor supervisor;
	struct counting_options counting = { &linux_kernel, NULL, race->what->target,
					     race->what->plan };
	struct measurement measurement = { 0 };
	struct track track = {
		race,
		{ arena, &supervisor, &counting, &measurement, .discard_output = true,
		  .take_frame = take_frame, .context = &track },
		.diag = diag,
		.shuffle_state = { 0x330e, (unsigned short)monotonic_ns() },
	};
	struct selection *selection;
	int error;

	supervisor_prepare(&supervisor);
	error = detach_input(diag);
	error = error ? error : platform_open(arena, race->platform, &platform, diag);
	counting.platform = platform;
	error = error ? error
		      : resolve_request(arena, platform, &race->what->request, &selection, diag);
	error = error ? error : counting_prepare(arena, &counting, selection, &measurement, diag);
	error = error ? error : evaluator_new(&measurement, &track.evaluator, diag);
	error = error ? error : supervisor_open(&supervisor, diag);
	error = error ? error : run_rounds(&track, sides, count);
	evaluator_free(track.evaluator);
	race->stop_signal = supervisor.stop_signal;
	return error;
}
