#include "source/sampling/sampling.h"

#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <sys/auxv.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/notes.h"
#include "events/generic.h"
#include "source/perf_event/perf_event.h"
#include "source/perf_event/refusal.h"
#include "source/sampling/samplers.h"

#define DRAIN_PERIOD_NS (100 * NS_PER_MS)
#define SHORT_DRAIN_PERIOD_NS (5 * NS_PER_MS)

/* Neither divides a timer's tick. A sample with a piece of the stack is 300 times as large. */
enum {
	DEFAULT_FREQUENCY = 3997,
	UNWINDING_FREQUENCY = 997,
};

struct sampling_run {
	struct collector collector;
	struct samplers samplers;
	uint64_t switched_ns; /* 0 where sampling began with the command */
	bool has_hung_up;
};

static bool has_core_pmu(struct platform *platform)
{
	const core_type_list *types;

	return !platform_core_types(platform, &types, NULL) && types->count &&
	       types->items[0].pmu_name;
}

/* Some hypervisors pass counters through without their interrupts. */
static bool can_sample_cycles(const struct source *source)
{
	const struct counting_options options = perf_event_options(source->options, NULL);
	const struct perf_event_attr terms = { .freq = 1, .sample_freq = 1 };
	const struct attempt attempt = { .encoding = { .type = PERF_TYPE_HARDWARE,
						       .config = { PERF_COUNT_HW_CPU_CYCLES },
						       .exclude_kernel = true,
						       .exclude_hv = true },
					 .cpu = ANY_CPU,
					 .leader_fd = NONE,
					 .sampling = &terms };

	return has_core_pmu(options.platform) && !attempt_test(&options, &attempt);
}

static void choose_events(struct source *source, struct arena *arena, struct request *request)
{
	const struct sampling_options *sampling = source->options->context;

	request->events.capacity = 0; /* the caller's list must not grow in place */
	if (sampling->waiting)
		vector_push(arena, &request->events, "context-switches");
	else if (request_is_empty(request))
		vector_push(arena, &request->events,
			    can_sample_cycles(source) ? "cycles,instructions" : "cpu-clock");
}

static void rule_out_unsampled(struct selection *selection)
{
	vector_for_each(counter, &selection->counters) {
		if (counter->kind == PMU_UNCORE || selection->events.items[counter->event].snapshot)
			counter->unsupported =
				"it is about the whole machine, so no function has a share of it";
		else if (needs_slots_leader(selection->arch, counter))
			counter->unsupported =
				"the CPU can count its top-down fractions, but not sample them; "
				"'pmustat stat --topdown' has them for the whole program";
	}
}

/* The static build must work alone on a board, so it never needs the helper during a run. */
static enum stack_method choose_stack_method(struct arena *arena,
					     const struct sampling_options *sampling)
{
	if (!sampling->with_stacks && !sampling->waiting)
		return STACKS_NONE;
	return unwind_registers() && getauxval(AT_BASE) && helper_find(arena)
		       ? STACKS_UNWOUND
		       : STACKS_FRAME_POINTERS;
}

static void choose_frequency(struct preparation *preparation, struct profile *profile,
			     unsigned wanted)
{
	const char *text;
	uint64_t limit;

	profile->frequency =
		profile->stack_method == STACKS_UNWOUND ? UNWINDING_FREQUENCY : DEFAULT_FREQUENCY;
	if (wanted)
		profile->frequency = wanted;
	if (file_read_attribute(preparation->arena, "/proc/sys/kernel/perf_event_max_sample_rate",
				&text) ||
	    !text_to_u64(text, &limit) || profile->frequency <= limit)
		return;
	/* At the limit itself, the kernel throttles. */
	profile->frequency = (unsigned)(limit - limit / 4);
	if (wanted)
		notes_add(
			preparation->arena, &preparation->selection->notes,
			"-F was lowered to %u, since kernel.perf_event_max_sample_rate is %" PRIu64,
			profile->frequency, limit);
}

static int refuse_empty_plan(const struct measured_selection *selection, struct pmustat_diag *diag)
{
	const char *reason = NULL;

	vector_for_each(metric, &selection->metrics)
		vector_for_each(variant, &metric->variants)
			reason = reason ? reason : variant->unavailable;
	if (selection->counters.count)
		reason = selection->counters.items[0].unsupported;
	return diag_fail(diag, -ENOTSUP,
			 "leave out -e and -M to sample by time, or use --simulate=all",
			 "none of these events can be sampled%s%s", reason ? ": " : "",
			 reason ? reason : "");
}

static int prepare_sampling(struct source *source, struct preparation *preparation,
			    struct pmustat_diag *diag)
{
	const struct sampling_options *sampling = source->options->context;
	const struct counting_options options = perf_event_options(source->options, NULL);
	struct profile *profile = profile_new(
		preparation->arena, sampling->waiting ? PROFILE_WAITING : PROFILE_SAMPLED);
	struct measurement own = { 0 };
	int error = sampling->waiting ? test_access(&options, ACCESS_KERNEL_MODE, 0, diag) : 0;

	if (error) {
		diag_prefix(diag, "--waiting needs to see the kernel's context switches");
		return error;
	}
	rule_out_unsampled(preparation->resolved);
	error = counting_prepare(preparation->arena, &options, preparation->resolved, &own, diag);
	if (error)
		return error;
	*preparation->selection = *own.selection;
	*preparation->plan = *own.plan;
	if (!own.plan->members.count)
		return refuse_empty_plan(own.selection, diag);
	vector_for_each(event, &preparation->selection->events) {
		event->origin = event->source == EVENT_COUNTED ? ORIGIN_SAMPLED : event->origin;
		if (sampling->waiting) {
			event->name = event->key = "blocked-time";
			event->unit = "msec";
			event->scale = 1e-6;
		}
	}
	profile->stack_method = choose_stack_method(preparation->arena, sampling);
	choose_frequency(preparation, profile, sampling->frequency);
	preparation->measurement->profile = profile;
	preparation->measurement->breakdown = SCOPE_TOTAL;
	return 0;
}

static int start_sampling(struct source *source, struct pmustat_diag *diag)
{
	struct sampling_run *state = source->state;

	state->collector = collector_begin(source->run->measurement->profile);
	state->samplers = (struct samplers){ .source = source,
					     .options = perf_event_options(source->options, NULL),
					     .collector = &state->collector };
	source->due_ns = monotonic_ns() + DRAIN_PERIOD_NS;
	return samplers_open(&state->samplers, diag);
}

static int switch_sampling(struct source *source, bool on, struct pmustat_diag *diag)
{
	struct sampling_run *state = source->state;

	(void)diag;
	if (on && source->run->start_on_exec)
		return 0;
	samplers_switch(&state->samplers, on);
	state->switched_ns = source->run->now_ns;
	source->due_ns = state->switched_ns + SHORT_DRAIN_PERIOD_NS;
	/* After the switch, so that no mapping falls between the two. */
	vector_for_each(process, &source->options->target.processes)
		space_of(&state->collector.spaces, *process);
	return 0;
}

/* Its ring goes on for the threads that live, and is drained by the clock. */
static bool forget_if_hung_up(struct source *source, int fd)
{
	struct pollfd entry = { .fd = fd };

	if (fd == NONE || poll(&entry, 1, 0) <= 0)
		return false;
	vector_for_each(known, &source->descriptors)
		*known = *known == fd ? NONE : *known;
	return true;
}

static int drain(struct source *source, int fd, struct pmustat_diag *diag)
{
	struct sampling_run *state = source->state;
	uint64_t now_ns = monotonic_ns();
	/* Short at first: a process that was running must have its maps read before it ends. */
	uint64_t period_ns =
		MIN(SHORT_DRAIN_PERIOD_NS + (now_ns - state->switched_ns) / 8, DRAIN_PERIOD_NS);

	(void)diag;
	rings_drain(&state->samplers.rings, now_ns, collector_take, &state->collector);
	state->has_hung_up |= forget_if_hung_up(source, fd);
	source->due_ns = now_ns + (state->has_hung_up ? SHORT_DRAIN_PERIOD_NS : period_ns);
	return 0;
}

/* Makes a member's total the one that its samples divide. Gives false where they cannot. */
static bool settle_total(const struct source *source, const struct samples *samples,
			 struct count *count, string_list *notes)
{
	const struct measurement *measurement = source->run->measurement;
	const struct event *event = measurement_event_of(measurement, (int)count->member);
	bool is_user_only =
		measurement->plan->members.items[count->member].planned->encoding.exclude_kernel;
	double expected = (double)count->running_ns / 1e9 * measurement->profile->frequency;
	bool is_clock = generic_is_clock(event->key);

	/* The tracker and the event are switched a moment apart. */
	if ((double)count->running_ns > 0.995 * (double)count->enabled_ns)
		count->enabled_ns = count->running_ns;
	/* A clock also runs in the kernel and while idle, where it may take no samples. */
	if (measurement->profile->kind == PROFILE_WAITING ||
	    (is_clock && (is_user_only || target_has_cpus(&measurement->target)))) {
		if (is_clock && is_user_only && samples->weight < 0.9 * (double)count->raw &&
		    expected > 100 && !target_has_cpus(&measurement->target))
			notes_add(source->run->arena, notes,
				  "about %.0f%% of the CPU time was in the kernel, which was not "
				  "sampled",
				  100 - 100 * samples->weight / (double)count->raw);
		count->raw = (uint64_t)samples->weight;
		return true;
	}
	if (samples->weight >= 0.5 * (double)count->raw || fmin(expected, (double)count->raw) < 100)
		return true;
	notes_add(source->run->arena, notes,
		  "the samples of %s stand for only %.0f%% of its count: its tasks were very "
		  "short, or the PMU's interrupts went missing; -e cpu-clock needs none",
		  event->name, 100 * samples->weight / (double)count->raw);
	return false;
}

static int read_totals(struct source *source, struct frame *frame, struct pmustat_diag *diag)
{
	struct sampling_run *state = source->state;
	struct source_run *run = source->run;
	struct profile *profile = run->measurement->profile;
	size_t members = run->measurement->plan->members.count,
	       types = run->measurement->selection->core_types.count;
	struct count *counts = arena_array(run->arena, struct count, members);
	struct samples *sums = arena_array(run->arena, struct samples, members);
	uint64_t *type_ns = arena_array(run->arena, uint64_t, types), lost;

	(void)diag;
	samplers_switch(&state->samplers, false);
	rings_drain(&state->samplers.rings, UINT64_MAX, collector_take, &state->collector);
	collector_end(&state->collector, run->now_ns);
	lost = samplers_read(&state->samplers, counts, type_ns);
	profile->lost = MAX(profile->lost, lost);
	if (profile->lost)
		notes_add(run->arena, &frame->notes,
			  "%" PRIu64 " samples were lost, since they came faster than they could "
			  "be read; lower -F",
			  profile->lost);
	if (profile->throttles)
		notes_add(run->arena, &frame->notes,
			  "the kernel throttled the sampling, so busy stretches have too few "
			  "samples; lower -F");
	vector_for_each(tally, &profile->threads)
		samples_add(&sums[tally->member], &tally->samples);
	for (size_t i = 0; i < members; i++) {
		counts[i].member = (uint32_t)i;
		counts[i].site = source_whole_site(run);
		if (!settle_total(source, &sums[i], &counts[i], &frame->notes) || profile->lost ||
		    profile->throttles)
			counts[i].flags = COUNT_INCOMPLETE;
		source_append_count(run, frame, counts[i]);
	}
	frame->core_type_ns = types > 1 ? type_ns : NULL;
	return 0;
}

static void stop_sampling(struct source *source)
{
	struct sampling_run *state = source->state;

	samplers_close(&state->samplers);
	collector_release(&state->collector);
}

const struct source_ops sampling_source = {
	.name = "sampling",
	.state_size = sizeof(struct sampling_run),
	.offer = choose_events,
	.prepare = prepare_sampling,
	.start = start_sampling,
	.enable = switch_sampling,
	.wake = drain,
	.read = read_totals,
	.close = stop_sampling,
};
