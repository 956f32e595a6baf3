/* A simulated PMU that samples three functions with known IPCs, each event for itself. */
#include <math.h>
#include <stdlib.h>

#include "harness.h"
#include "metrics/resolve.h"
#include "plan/plan.h"
#include "profile/changes.h"
#include "source/sampling/collector.h"
#include "source/sampling/ring.h"

static const double CYCLE_SHARES[] = { 0.5, 0.3, 0.2 }, IPCS[] = { 3, 1, 0.25 };
static const double CYCLES = 1e9;

enum {
	FUNCTIONS = 3,
	TRIALS = 1000
};

static struct measurement measure_ipc(struct arena *arena)
{
	struct request request = { 0 };
	struct platform *platform;
	struct selection *selection;
	struct plan *plan;

	vector_push(test_arena, &request.events, "cycles,instructions");
	assert_ok(platform_open(arena, &(struct platform_options){ .machine = "neoverse-n2-r0p3" },
				&platform, test_diag));
	assert_ok(resolve_request(arena, platform, &request, &selection, test_diag));
	assert_ok(plan_make(arena, selection, &(struct plan_options){ 0 }, &plan, test_diag));
	platform_close(platform);
	vector_for_each(event, &selection->events)
		event->origin = ORIGIN_SAMPLED;
	return (struct measurement){ .selection = selection_measured(arena, selection),
				     .plan = plan_measured(arena, plan) };
}

/* In frequency mode the periods vary, and a sample lands where its last event happened. */
static uint64_t overflow(struct collector *collector, int member, const double *events,
			 unsigned samples, unsigned short *seed)
{
	double total = events[0] + events[1] + events[2];

	collector_expect(collector, 100 + (uint64_t)member, member);
	for (unsigned i = 0; i < samples; i++) {
		double spot = erand48(seed) * total;
		const struct sample_record sample = {
			.header = { .type = PERF_RECORD_SAMPLE,
				    .misc = PERF_RECORD_MISC_KERNEL,
				    .size = sizeof(sample) },
			.id = 100 + (uint64_t)member,
			.ip = spot < events[0]		     ? 0
			      : spot < events[0] + events[1] ? 1
							     : 2,
			.period = (uint64_t)(total / samples * (0.5 + erand48(seed))),
		};

		collector_take(collector, &sample.header);
	}
	return (uint64_t)total;
}

static struct ranking *sample_run(struct arena *arena, struct measurement measurement,
				  unsigned samples, double slowdown, unsigned short *seed)
{
	struct profile *profile = measurement.profile = profile_new(arena, PROFILE_SAMPLED);
	struct collector collector = collector_begin(profile);
	struct profile_totals totals = { 0 };
	struct count counts[2];

	for (int member = 0; member < 2; member++) {
		bool is_cycles =
			text_equal(measurement_event_of(&measurement, member)->name, "cycles");
		double events[FUNCTIONS];

		for (int i = 0; i < FUNCTIONS; i++)
			events[i] = CYCLES * CYCLE_SHARES[i] * (is_cycles ? slowdown : IPCS[i]);
		counts[member] =
			(struct count){ .member = (uint32_t)member,
					.raw = overflow(&collector, member, events, samples, seed),
					.enabled_ns = 1,
					.running_ns = 1 };
	}
	collector_release(&collector);
	vector_for_each(location, &profile->locations)
		location->place = profile_place(
			profile, (struct place){ .function = arena_printf(arena, "%d",
									  (int)location->address),
						 .inlined_into = NONE });
	totals_add(arena, &totals, &measurement, &(struct frame){ .counts = counts, .length = 2 });
	return ranking_new(&measurement, &totals, SCOPE_FUNCTION);
}

static bool covers(const struct estimate *estimate, double truth)
{
	return estimate->low <= truth && truth <= estimate->high;
}

START_TEST(ipcs_read_true_and_intervals_cover_them)
{
	const struct measurement measurement = measure_ipc(test_arena);
	unsigned ipcs_covered[FUNCTIONS] = { 0 }, cycles_covered[FUNCTIONS] = { 0 };
	double sums[FUNCTIONS] = { 0 };
	unsigned short seed[3] = { 1, 2, 3 };

	ck_assert_str_eq(measurement.selection->metrics.items[0].name, "ipc");
	for (int trial = 0; trial < TRIALS; trial++) {
		CLEANUP(arena_cleanup) struct arena *arena = arena_new();
		CLEANUP(ranking_cleanup)
		struct ranking *ranking = sample_run(arena, measurement, 2500, 1, seed);
		struct estimated_rows *room = estimated_rows_new(arena, ranking);

		vector_for_each(row, &ranking->rows) {
			int function = *row->name - '0';

			ranking_estimate(ranking, row, room);
			ck_assert_int_eq(room->rows.metrics[0].trust, TRUST_ESTIMATED);
			sums[function] += room->rows.metrics[0].value;
			ipcs_covered[function] += covers(&room->metrics[0], IPCS[function]);
			cycles_covered[function] +=
				covers(&room->events[0], CYCLES * CYCLE_SHARES[function]);
		}
	}
	for (int i = 0; i < FUNCTIONS; i++) {
		ck_assert_double_eq_tol(sums[i] / TRIALS / IPCS[i], 1, 0.015);
		ck_assert_uint_ge(ipcs_covered[i], 930);
		ck_assert_uint_le(ipcs_covered[i], 980);
		ck_assert_uint_ge(cycles_covered[i], 930);
	}
}
END_TEST

START_TEST(a_ratio_on_few_samples_is_withheld)
{
	unsigned short seed[3] = { 4, 5, 6 };
	CLEANUP(ranking_cleanup)
	struct ranking *ranking = sample_run(test_arena, measure_ipc(test_arena), 200, 1, seed);
	struct estimated_rows *room = estimated_rows_new(test_arena, ranking);

	ranking_estimate(ranking, &ranking->rows.items[0], room);
	ck_assert_int_eq(room->rows.metrics[0].trust, TRUST_ESTIMATED);
	ranking_estimate(ranking, &ranking->rows.items[2], room);
	ck_assert_int_eq(room->rows.metrics[0].trust, TRUST_UNAVAILABLE);
	ck_assert(isnan(room->rows.metrics[0].value));
}
END_TEST

START_TEST(a_machine_that_drifts_changes_no_function)
{
	const struct measurement measurement = measure_ipc(test_arena);
	unsigned short seed[3] = { 7, 8, 9 };
	unsigned alarms = 0;

	for (int trial = 0; trial < 200; trial++) {
		CLEANUP(arena_cleanup) struct arena *arena = arena_new();
		CLEANUP(ranking_cleanup)
		struct ranking *before = sample_run(arena, measurement, 2000, 1, seed);
		CLEANUP(ranking_cleanup)
		struct ranking *after = sample_run(arena, measurement, 2000, 1.15, seed);
		const struct profile_digest one = profile_digest(arena, before),
					    other = profile_digest(arena, after);

		alarms += profile_changes(arena, &one, &other).count > 0;
	}
	ck_assert_uint_le(alarms, 10);
}
END_TEST

static void keep_time(void *times, const struct perf_event_header *record)
{
	const struct sample_record *sample = (const void *)record;

	ck_assert_uint_eq(sample->period, sample->time_ns);
	*(uint64_t *)times = *(uint64_t *)times * 10 + sample->time_ns;
}

START_TEST(rings_merge_by_time_and_wrap_around)
{
	enum {
		SIZE = 128,
		START = SIZE - 16
	};
	ring_list rings = { 0 };
	uint64_t times = 0;

	for (uint64_t cpu = 0; cpu < 2; cpu++) {
		struct perf_event_mmap_page *page =
			arena_alloc(test_arena, 1, sizeof(*page) + SIZE);

		page->data_offset = sizeof(*page);
		page->data_head = START;
		for (uint64_t time = 1 + cpu; time < 5; time += 2) {
			const struct sample_record sample = {
				.header = { .type = PERF_RECORD_SAMPLE, .size = sizeof(sample) },
				.time_ns = time,
				.period = time
			};

			char bytes[sizeof(sample)];

			memcpy(bytes, &sample, sizeof(sample));
			for (size_t i = 0; i < sizeof(sample); i++)
				((char *)(page + 1))[page->data_head++ % SIZE] = bytes[i];
		}
		vector_push(test_arena, &rings,
			    (struct ring){ .page = page, .size = SIZE, .tail = START });
	}
	rings_drain(&rings, 4, keep_time, &times);
	ck_assert_uint_eq(times, 123);
	rings_drain(&rings, UINT64_MAX, keep_time, &times);
	ck_assert_uint_eq(times, 1234);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, ipcs_read_true_and_intervals_cover_them);
	tcase_add_test(tests, a_ratio_on_few_samples_is_withheld);
	tcase_add_test(tests, a_machine_that_drifts_changes_no_function);
	tcase_add_test(tests, rings_merge_by_time_and_wrap_around);
}
