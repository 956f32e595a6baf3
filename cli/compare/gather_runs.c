#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "compare/gather.h"
#include "compare/sequential.h"
#include "compare/side_recorder.h"
#include "eval/evaluator.h"
#include "model/profile.h"
#include "session/run.h"
#include "stat/job.h"
#include "symbols/naming.h"
#include "terminal.h"

/* A time budget gives way to these. With no rule to decide, more rounds add nothing. */
enum {
	FEWEST_ROUNDS = 3,
	MOST_ROUNDS = 1000
};

/* One command of the race. */
struct lane {
	struct side *side;
	struct evaluator *evaluator;
	frame_list frames; /* for --record */
	struct simulation simulation;
	struct profile *profile; /* of a simulation's runs together */
	struct profile_totals totals;
};

struct track {
	struct race *race;
	const struct comparison_request *comparing;
	struct lane *lanes;
	struct lane *measured; /* the one that is running; NULL in a warm-up */
	bool has_failure;
	struct run_request request;
	struct pmustat_diag *diag;
	int frame_error;
	unsigned short shuffle_state[3];
};

static bool goes_on(const struct track *track)
{
	return !track->has_failure && !supervisor_should_stop(track->request.supervisor);
}

static bool take_frame(void *context, const struct frame *frame)
{
	struct track *track = context;
	const struct session *session = track->request.session;
	struct frame taken = *frame;

	if (track->race->ignore_failure)
		taken.exit_status = 0;
	if (!track->measured || track->request.supervisor->stop_signal)
		return true;
	if (track->race->record)
		frames_keep(session->arena, &track->measured->frames, &session->measurement,
			    *frame);
	if (track->measured->profile)
		totals_add(session->arena, &track->measured->totals, &session->measurement, frame);
	track->frame_error = evaluator_add(track->measured->evaluator, &taken, track->diag);
	return !track->frame_error;
}

static int run_lane(struct track *track, struct lane *lane, bool is_measured)
{
	struct side *side = lane->side;
	const char *command[] = { "/bin/sh", "-c", side->command, NULL };
	const string_list *pre = &track->race->pre;
	struct measurement *measurement = &track->request.session->measurement;
	struct run_request request = track->request;
	int status = 0;

	request.command = command;
	request.run = side->runs;
	track->measured = is_measured ? lane : NULL;
	measurement->profile = is_measured ? lane->profile : NULL;
	for (; !status && request.pass < measurement->plan->passes; request.pass++) {
		int error = pre->count
				    ? run_hook(request.supervisor, "--pre",
					       pre->items[pre->count > 1 ? lane - track->lanes : 0],
					       track->diag)
				    : 0;

		if (!error && !request.supervisor->stop_signal)
			error = run_once(&request, &status, track->diag);
		lane->simulation = measurement->simulation;

		if (error || track->frame_error || request.supervisor->stop_signal)
			return error ? error : track->frame_error;
		if (track->race->ignore_failure)
			status = 0;
	}
	if (status && !track->comparing->rules.count)
		return diag_fail(track->diag, -ECANCELED,
				 "mend the command, or give --ignore-failure",
				 "'%.200s' exited with status %d", side->label, status);
	track->has_failure = status;
	if (is_measured)
		side_add_run(side, evaluator_results(lane->evaluator, SPAN_RUN), status);
	else if (status)
		side_add_failure(side, status);
	return 0;
}

/* erand48 takes the generator's high bits. Its low ones hardly depend on the seed. */
static void shuffle(struct track *track, size_t *order)
{
	for (size_t i = 0; i < track->comparing->side_count; i++) {
		size_t other = (size_t)(erand48(track->shuffle_state) * (double)(i + 1));

		order[i] = order[other];
		order[other] = i;
	}
}

/*
 * Every second round runs the one before it backwards, so that neither drift nor going first
 * favours a side. By chance alone, one side would go first in five rounds once in 16 times.
 */
static int run_round(struct track *track, size_t *order, uint64_t round, bool is_measured)
{
	const size_t count = track->comparing->side_count;
	const bool is_backwards = round % 2;
	int error = 0;

	if (!is_backwards)
		shuffle(track, order);
	for (size_t i = 0; !error && i < count && goes_on(track); i++)
		error = run_lane(track, &track->lanes[order[is_backwards ? count - 1 - i : i]],
				 is_measured);
	return error;
}

/* From 0 to 1, where the race ends. */
static double share_done(const struct track *track, uint64_t rounds, uint64_t elapsed_ns)
{
	const struct race *race = track->race;
	double most = race->rounds		      ? (double)race->rounds
		      : track->comparing->rules.count ? ROUND_LIMIT
						      : MOST_ROUNDS;
	double by_time = race->budget_ns ? (double)elapsed_ns / (double)race->budget_ns : 0;

	return fmax((double)rounds / most, fmin(by_time, (double)rounds / FEWEST_ROUNDS));
}

static void take_means(struct track *track)
{
	for (struct lane *lane = track->lanes; lane < track->lanes + track->comparing->side_count;
	     lane++)
		if (lane->side->runs)
			side_add_means(lane->side, evaluator_results(lane->evaluator, SPAN_ALL));
}

static bool is_decided(struct track *track, uint64_t rounds)
{
	if (rounds == 1)
		return comparison_lacks_rows(track->comparing);
	if (!track->comparing->rules.count)
		return track->race->what->simulate && !track->race->rounds &&
		       rounds >= FIRST_LOOK_SIMULATED;
	if (!(sequential_look_alpha(track->comparing->first_look, rounds) > 0))
		return false;
	take_means(track);
	return comparison_can_stop(track->comparing);
}

static int run_rounds(struct track *track)
{
	const struct race *race = track->race;
	size_t *order =
		arena_array(track->request.session->arena, size_t, track->comparing->side_count);
	struct progress warming = { .label = "Warming up" }, measuring = { .label = "Measuring" };
	int error = 0;
	uint64_t start_ns;
	double done = 0;

	for (uint64_t i = 0; !error && goes_on(track) && i < race->warmups; i++) {
		progress_show(&warming, (double)i / (double)race->warmups);
		error = run_round(track, order, i, false);
	}
	progress_clear(&warming);
	start_ns = monotonic_ns();
	for (uint64_t rounds = 1; !error && goes_on(track) && done < 1; rounds++) {
		progress_show(&measuring, done);
		error = run_round(track, order, rounds - 1, true);
		done = is_decided(track, rounds)
			       ? 1
			       : share_done(track, rounds, monotonic_ns() - start_ns);
	}
	progress_clear(&measuring);
	take_means(track);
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

/* Gives the side its profile, and records it. */
static int finish_lane(const struct track *track, size_t index, const recorder_list *recorders)
{
	const struct session *session = track->request.session;
	const struct hotspot_options *hotspots = &track->race->hotspots;
	const struct lane *lane = &track->lanes[index];
	const char *words[] = { "sh", "-c", lane->side->command };
	struct measurement measurement = session->measurement;

	measurement.profile = lane->profile;
	if (lane->profile) {
		profile_name(lane->profile, &(struct naming_options){ .folders = hotspots->symbols,
								      .is_live = true,
								      .is_thorough = true });
		side_take_profile(lane->side, &measurement, &lane->totals, hotspot_kind(hotspots));
	}
	if (!recorders->count)
		return 0;
	measurement.side = lane->side->label;
	measurement.title = lane->side->command;
	measurement.target.command = (string_list){ .items = words, .count = ARRAY_SIZE(words) };
	measurement.repeats = MAX(lane->side->runs, 1);
	measurement.simulation = lane->simulation;
	measurement.literals = platform_literals(session->options.platform);
	return recorders_write(recorders, index, index + 1 == track->comparing->side_count,
			       &measurement, &lane->frames, track->diag);
}

int gather_runs(struct arena *arena, struct race *race, struct comparison_request *comparing,
		struct pmustat_diag *diag)
{
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	CLEANUP(supervisor_close) struct supervisor supervisor;
	CLEANUP(recorders_close) recorder_list recorders = { 0 };
	struct session session = request_session(race->what, NULL);
	const uint64_t seed = monotonic_ns();
	struct track track = {
		.race = race,
		.comparing = comparing,
		.lanes = arena_array(arena, struct lane, comparing->side_count),
		.request = { .session = &session,
			     .supervisor = &supervisor,
			     .discard_output = true,
			     .affinity = race->affinity,
			     .take_frame = take_frame,
			     .context = &track },
		.diag = diag,
		.shuffle_state = { (unsigned short)seed, (unsigned short)(seed >> 16),
				   (unsigned short)(seed >> 32) },
	};
	int error;

	supervisor_prepare(&supervisor);
	error = detach_input(diag);
	error = error ? error : platform_open(arena, race->platform, &platform, diag);
	session.options.platform = platform;
	error = error ? error : session_prepare(&session, diag);
	job_describe(arena, &session.measurement);
	for (size_t i = 0; !error && i < comparing->side_count; i++) {
		track.lanes[i].side = &comparing->sides[i];
		track.lanes[i].evaluator = evaluator_new(&session.measurement);
		if (race->what->simulate)
			track.lanes[i].profile = profile_new(arena, PROFILE_SIMULATED);
	}
	if (!error && race->record)
		error = recorders_open(arena, race, comparing->side_count, &recorders, diag);
	error = error ? error : supervisor_open(&supervisor, diag);
	error = error ? error : run_rounds(&track);
	for (size_t i = 0; !error && i < comparing->side_count; i++)
		error = finish_lane(&track, i, &recorders);
	for (size_t i = 0; i < comparing->side_count; i++)
		evaluator_free(track.lanes[i].evaluator);
	race->stop_signal = supervisor.stop_signal;
	return error;
}
