#include <math.h>
#include <sys/socket.h>
#include <unistd.h>

#include "document/csv.h"
#include "document/numbers.h"
#include "harness.h"
#include "report/presenter.h"

/* Check forks for each test, so each builds its own case here. */
static struct measured_selection selection;
static struct measured_plan plan = { .passes = 1, .anchor = NONE };
static struct measurement measurement = { &selection, &plan, .rank = NONE, .repeats = 1 };
static struct presenter *presenter;
static struct buffer text;
static int sockets[2];

static void add_site(const char *scope, const char *cgroup)
{
	vector_push(test_arena, &measurement.sites, (struct site){ scope, cgroup, NONE });
}

static struct event *add_event(const char *name)
{
	int index = (int)selection.events.count;

	vector_push(test_arena, &selection.events,
		    (struct event){ name, name, "", .unit = "", .scale = 1, .first_counter = index,
				    .counter_count = 1 });
	vector_push(test_arena, &selection.counters,
		    (struct measured_counter){ index, NONE, "cpu" });
	vector_push(test_arena, &plan.members, (struct measured_member){ index, 0 });
	if (!index)
		vector_push(test_arena, &plan.groups, (struct group){ .pass = NONE });
	return &selection.events.items[index];
}

/* The socket keeps each write apart. */
static void start(struct presentation presentation)
{
	if (!measurement.sites.count)
		add_site("all", NULL);
	ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, sockets), 0);
	presenter = presenter_new(&presentation, sockets[0], "the socket", false);
	presenter_begin(presenter, &measurement);
}

/* The next write, or "" where there was none. */
static const char *next_write(void)
{
	char *bytes = arena_alloc(test_arena, 1, 1 << 16);

	return read(sockets[1], bytes, (1 << 16) - 1) > 0 ? bytes : "";
}

static void feed(uint64_t end_ns, bool partial, const struct count *counts, size_t count)
{
	struct frame frame = { .end_ns = end_ns,
			       .elapsed_ns = 1000,
			       .user_ns = TIME_UNKNOWN,
			       .system_ns = TIME_UNKNOWN,
			       .partial = partial,
			       .counts = counts,
			       .length = count };

	assert_ok(presenter_frame(presenter, &frame, test_diag));
}

static const char *finish(void)
{
	assert_ok(presenter_end(presenter, test_diag));
	assert_ok(presenter_finish(presenter, test_diag));
	presenter_free(presenter);
	return next_write();
}

/* Empties the buffer that the field writers fill. */
static const char *taken(void)
{
	const char *copy = arena_strdup(test_arena, buffer_text(&text));

	buffer_release(&text);
	text = (struct buffer){ 0 };
	return copy;
}

START_TEST(numbers_are_grouped_and_aligned)
{
	static const struct {
		double value;
		int decimals;
		size_t width;
		const char *expected;
	} cases[] = {
		{ 0, 0, 3, "  0" },
		{ 999, 0, 0, "999" },
		{ 999.999, 2, 0, "1,000.00" },
		{ -123456.5, 1, 11, " -123,456.5" },
		{ 1234567, 0, 4, "1,234,567" },
		{ 1e19, 0, 0, "10,000,000,000,000,000,000" },
		{ -1e300, 2, 0, "-1.000e+300" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		put_number(&text, cases[i].value, cases[i].decimals, true, cases[i].width);
		ck_assert_str_eq(taken(), cases[i].expected);
	}
}
END_TEST

START_TEST(rounding_never_hides_a_small_value_or_a_short_run)
{
	put_number(&text, 0.00042, metric_decimals(0.00042), true, 0);
	ck_assert_str_eq(taken(), "0.00042");
	put_share(&text, 99.99);
	ck_assert_str_eq(taken(), "99.9%");
	put_share(&text, 0.001);
	ck_assert_str_eq(taken(), "<0.1%");
}
END_TEST

START_TEST(fields_are_quoted_as_in_rfc_4180)
{
	static const char *const cases[][3] = {
		{ "a,b", ";", "a,b" },
		{ "a,b", ",", "\"a,b\"" },
		{ "a::b", "::", "\"a::b\"" },
		{ "say \"hi\"", ",", "\"say \"\"hi\"\"\"" },
		{ "two\nlines", ",", "\"two\nlines\"" },
		{ "\033[2J\xff", ",", "\\x1b[2J\\xff" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		csv_put_text(&text, cases[i][0], cases[i][1], false);
		ck_assert_str_eq(taken(), cases[i][2]);
	}
	csv_put_text(&text, "two\nlines", ",", true);
	ck_assert_str_eq(taken(), "\"two\\x0alines\"");
}
END_TEST

START_TEST(names_cannot_become_formulas)
{
	static const char *const cases[][2] = {
		{ "=1+1", "'=1+1" }, { " @SUM(A1)", "' @SUM(A1)" }, { "-2", "'-2" },
		{ "+2", "'+2" },     { "a;=1", "\"a;=1\"" },	    { "task-clock", "task-clock" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		csv_put_text(&text, cases[i][0], ",", false);
		ck_assert_str_eq(taken(), cases[i][1]);
	}
}
END_TEST

START_TEST(each_tick_is_one_write)
{
	static const enum format formats[] = { FORMAT_TEXT,	FORMAT_JSON,	 FORMAT_JSONL,
					       FORMAT_CSV,	FORMAT_MARKDOWN, FORMAT_PERF_CSV,
					       FORMAT_PERF_JSON };
	const struct count counts[] = { { 0, 0, 417, 9, 9 }, { 1, 0, 583, 9, 9 } };

	add_event("first");
	add_event("second");
	measurement.has_intervals = true;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		start((struct presentation){ formats[i], "," });
		ck_assert_str_eq(next_write(), "");
		for (uint64_t tick = 1; tick <= 3; tick++) {
			const char *written;

			feed(tick * 1000, false, counts, 2);
			written = next_write();
			assert_contains(written, "417");
			assert_contains(written, "583");
			ck_assert_str_eq(next_write(), "");
		}
		finish();
	}
}
END_TEST

START_TEST(a_partial_frame_adds_to_the_totals_only)
{
	add_event("work");
	measurement.has_intervals = true;
	start((struct presentation){ FORMAT_PERF_CSV, ",", .summary = true });
	feed(1000000000, false, &(struct count){ 0, 0, 5, 10, 10 }, 1);
	ck_assert_str_eq(next_write(), "1.000000000,5,,work,10,100.00,,\n");
	feed(1500000000, true, &(struct count){ 0, 0, 2, 10, 10 }, 1);
	ck_assert_str_eq(next_write(), "");
	ck_assert_str_eq(finish(), "summary,7,,work,20,100.00,,\n");
}
END_TEST

START_TEST(a_count_past_53_bits_stays_exact)
{
	add_event("work");
	start((struct presentation){ FORMAT_JSONL });
	feed(1000, false, &(struct count){ 0, 0, UINT64_C(9007199254740993), 9, 9 }, 1);
	const char *line = finish();

	assert_contains(line, "\"value\": 9007199254740993,");
	assert_contains(line, "\"raw\": 9007199254740993,");
}
END_TEST

START_TEST(a_hidden_event_is_in_no_format)
{
	const struct count counts[] = { { 0, 0, 1, 9, 9 }, { 1, 0, 1, 9, 9 } };

	add_event("listed");
	add_event("input-only")->hidden = true;
	for (enum format format = FORMAT_TEXT; format <= FORMAT_PERF_JSON; format++) {
		if (format == FORMAT_FOLDED || format == FORMAT_PPROF)
			continue;
		start((struct presentation){ format, "," });
		feed(1000, false, counts, 2);
		const char *report = finish();

		assert_contains(report, "listed");
		ck_assert(!text_holds(report, "input-only"));
	}
}
END_TEST

START_TEST(the_cgroup_column_follows_the_event)
{
	const struct count counts[] = { { 0, 0, 3, 9, 9 }, { 0, 1, 4, 9, 9 } };

	add_event("work");
	add_site("a", "a");
	add_site("b,c", "b,c");
	measurement.breakdown = SCOPE_CGROUP;
	start((struct presentation){ FORMAT_PERF_CSV, "," });
	feed(1000, false, counts, 2);
	ck_assert_str_eq(finish(), "3,,work,a,9,100.00,,\n4,,work,\"b,c\",9,100.00,,\n");
}
END_TEST

START_TEST(a_number_that_holds_the_separator_is_quoted)
{
	add_event("work");
	start((struct presentation){ FORMAT_PERF_CSV, "." });
	feed(1000, false, &(struct count){ 0, 0, 3, 9, 9 }, 1);
	ck_assert_str_eq(finish(), "3..work.9.\"100.00\"..\n");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, numbers_are_grouped_and_aligned);
	tcase_add_test(tests, rounding_never_hides_a_small_value_or_a_short_run);
	tcase_add_test(tests, fields_are_quoted_as_in_rfc_4180);
	tcase_add_test(tests, names_cannot_become_formulas);
	tcase_add_test(tests, each_tick_is_one_write);
	tcase_add_test(tests, a_partial_frame_adds_to_the_totals_only);
	tcase_add_test(tests, a_count_past_53_bits_stays_exact);
	tcase_add_test(tests, a_hidden_event_is_in_no_format);
	tcase_add_test(tests, the_cgroup_column_follows_the_event);
	tcase_add_test(tests, a_number_that_holds_the_separator_is_quoted);
}
