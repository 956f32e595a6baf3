#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "harness.h"
#include "read/perf_stat/number.h"
#include "read/reader.h"
#include "record/recorder.h"

static const struct spelling {
	const char *text;
	double value; /* NaN where it is no number */
	char mark, doubt;
	bool rounded;
} spellings[] = {
	{ "0", 0 },
	{ "18446744073709551615", 18446744073709551615.0 },
	{ "12.50", 12.5, '.' },
	{ "12,5", 12.5, ',' },
	{ "0.123", 0.123, '.' },
	{ "1234,567", 1234.567, ',' },
	{ "251.508810", 251.50881, '.' },
	{ "1,234", 1234, 0, ',' },
	{ "1.234", 1234, 0, '.' },
	{ "1 234", 1234 },
	{ "1,234,567", 1234567, '.' },
	{ "1.234.567,25", 1234567.25, ',' },
	{ "12,34,567.25", 1234567.25, '.' },
	{ "1,2345,6789", 123456789, '.' },
	{ "1'234.567", 1234.567, '.' },
	{ "1\u202f234,5", 1234.5, ',' },
	{ "1\u066c234\u066b5", 1234.5, ',' },
	{ "1,23E+09", 1.23e9, ',', 0, true },
	{ "1.234E+03", 1234, '.' },
	{ "5e-3", 0.005 },
	{ "", NAN },
	{ "1.", NAN },
	{ "1,23,4", NAN },
	{ "1.2.3", NAN },
	{ "1,234,56", NAN },
	{ "192.168.1.10", NAN },
	{ "1,234.567.890", NAN },
	{ "12 34", NAN },
	{ "1e999", NAN },
	{ "0x10", NAN },
};

START_TEST(numbers_are_read_in_any_spelling)
{
	const struct spelling *expected = &spellings[_i];
	struct number number;
	bool read = number_parse((struct slice){ expected->text, strlen(expected->text) }, &number);

	ck_assert_int_eq(read, !isnan(expected->value));
	if (!read)
		return;
	ck_assert_double_eq(number.value, expected->value);
	ck_assert_int_eq(number.mark, expected->mark);
	ck_assert_int_eq(number.doubt, expected->doubt);
	ck_assert_int_eq(number.rounded, expected->rounded);
}
END_TEST

START_TEST(short_decimals_agree_with_strtod)
{
	unsigned seed = 1;

	for (int i = 0; i < 20000; i++) {
		struct number number;
		char text[32];
		int length = snprintf(text, sizeof(text), "%d.%0*d", rand_r(&seed), 1 + i % 9,
				      rand_r(&seed) % 10000);

		ck_assert(number_parse_plain((struct slice){ text, (size_t)length }, &number));
		ck_assert_double_eq(number.value, strtod(text, NULL));
	}
}
END_TEST

static void copy_recording(const char *from, const char *to)
{
	const struct reader_options options = { 0 };
	const struct measurement *measurement;
	struct recorder *recorder;
	struct reader *source;
	struct frame frame;

	assert_ok(reader_open(from, &options, &source, test_diag));
	assert_ok(recorder_open((struct output_options){ .path = to }, &recorder, test_diag));
	ck_assert_int_eq(reader_next_measurement(source, &measurement, test_diag), 1);
	while (reader_next_frame(source, &frame, test_diag) > 0)
		assert_ok(recorder_add(recorder, measurement, &frame, test_diag));
	ck_assert(!reader_was_cut_off(source));
	assert_ok(recorder_finish(recorder, &(struct measurement){ 0 }, 0, test_diag));
	recorder_close(recorder);
	reader_close(source);
}

/* Cuts out each stretch that begins with `start` and ends with the next `end` after that. */
static const char *without(const char *text, const char *start, char end)
{
	char *copy = arena_strdup(test_arena, text);

	for (char *at; (at = strstr(copy, start));) {
		const char *rest = strchr(at + strlen(start), end) + 1;

		memmove(at, rest, strlen(rest) + 1);
	}
	return copy;
}

/*
 * A reader has no use for encodings, and the first release wrote no origins. The sample has a count
 * near 2^64, a site that comes late, and a metric built on another.
 */
START_TEST(the_recorder_writes_version_1_as_the_sample_has_it)
{
	const char *count = source_path("tests/recordings/version-1.jsonl");
	CLEANUP(buffer_release) struct buffer expected = { 0 };
	CLEANUP(buffer_release) struct buffer written = { 0 };
	char path[] = "/tmp/pmustat-record-XXXXXX";

	ck_assert_int_eq(close(mkstemp(path)), 0);
	copy_recording(count, path);
	assert_ok(file_read(count, 1 << 20, &expected));
	assert_ok(file_read(path, 1 << 20, &written));
	unlink(path);
	ck_assert_str_eq(
		without(strstr(buffer_text(&written), "\"target\""), ",\"origin\":\"", '"'),
		without(strstr(buffer_text(&expected), "\"target\""), ",\"encoding\":", '}'));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, numbers_are_read_in_any_spelling, 0, ARRAY_SIZE(spellings));
	tcase_add_test(tests, short_decimals_agree_with_strtod);
	tcase_add_test(tests, the_recorder_writes_version_1_as_the_sample_has_it);
}
