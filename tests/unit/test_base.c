#include <math.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cpus.h"
#include "base/escape.h"
#include "base/names.h"
#include "base/suggest.h"
#include "base/text.h"
#include "harness.h"

START_TEST(cpu_lists_print_back_in_order)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	struct cpus cpus;

	assert_ok(cpus_parse(test_arena, "8, 62-130,0-3,2,65535\n", &cpus, test_diag));
	cpus_print(&cpus, &text);
	ck_assert_str_eq(buffer_text(&text), "0-3,8,62-130,65535");
	ck_assert_uint_eq(cpus_count(&cpus), 4 + 1 + 69 + 1);
}
END_TEST

START_TEST(bad_cpu_lists_are_refused_with_the_place)
{
	struct cpus cpus;

	ck_assert_int_eq(cpus_parse(test_arena, "0-99999999", &cpus, test_diag), -ERANGE);
	assert_contains(test_diag->cause, "CPU 99999999 is out of range");
	ck_assert_int_eq(cpus_parse(test_arena, "0,x", &cpus, test_diag), -EINVAL);
	ck_assert_uint_eq(test_diag->column, 2);
	ck_assert_int_eq(cpus_parse(test_arena, "3-1", &cpus, test_diag), -EINVAL);
	ck_assert_int_eq(cpus_parse(test_arena, "", &cpus, test_diag), -EINVAL);
}
END_TEST

START_TEST(numbers_print_as_printf_does_and_read_back)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	unsigned short seed[3] = { 1, 2, 3 };
	int wrong = 0;

	for (int i = 0; i < 100000; i++) {
		double value = i % 2 ? (erand48(seed) - 0.3) * pow(10, i % 23 - 5)
				     : (double)nrand48(seed) / 8000;
		char expected[64];

		snprintf(expected, sizeof(expected), "%.*f", i % 10, value);
		text.length = 0;
		buffer_put_fixed(&text, value, i % 10);
		wrong += !text_equal(buffer_text(&text), expected);
		text.length = 0;
		snprintf(expected, sizeof(expected), "%*.*f", i % 31, i % 10, value);
		if (buffer_try_fixed(&text, value, i % 10, false, (size_t)i % 31))
			wrong += !text_equal(buffer_text(&text), expected);
		text.length = 0;
		buffer_put_double(&text, value);
		wrong += strtod(buffer_text(&text), NULL) != value;
	}
	ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(hostile_names_stay_text)
{
	static const char name[] = "a\"\x1b[2J<\xc3\xa9\xff\xc2\x9b'";
	CLEANUP(buffer_release) struct buffer text = { 0 };

	escape_json(&text, name);
	ck_assert_str_eq(buffer_text(&text), "\"a\\\"\\u001b[2J<\xc3\xa9\xef\xbf\xbd\\u009b'\"");
	text.length = 0;
	escape_terminal(&text, name);
	ck_assert_str_eq(buffer_text(&text), "a\"\\x1b[2J<\xc3\xa9\\xff\\xc2\\x9b'");
	text.length = 0;
	escape_html(&text, "<b a='&'>");
	ck_assert_str_eq(buffer_text(&text), "&#60;b a=&#39;&#38;&#39;&#62;");
	text.length = 0;
	escape_shell(&text, "it's $x");
	ck_assert_str_eq(buffer_text(&text), "'it'\\''s $x'");
}
END_TEST

START_TEST(names_match_in_any_case_as_the_table_grows)
{
	struct names names = { 0 };

	for (int i = 0; i < 500; i++)
		names_put(test_arena, &names, arena_printf(test_arena, "Ev%d", i), i);
	ck_assert_int_eq(names_find(&names, "eV317"), 317);
	ck_assert_int_eq(names_find(&names, "ev500"), NONE);
}
END_TEST

START_TEST(nearest_names_come_first)
{
	struct suggestions near = { .typed = "cylces" };

	suggest_offer(&near, "instructions");
	suggest_offer(&near, "cycles-t");
	suggest_offer(&near, "cycles");
	diag_set(test_diag, NULL, "unknown");
	suggest_remedy(&near, "see the list", test_diag);
	ck_assert_str_eq(test_diag->remedy, "did you mean cycles or cycles-t? see the list");
}
END_TEST

START_TEST(lent_memory_that_is_freed_serves_again_zeroed)
{
	static alignas(max_align_t) char lent[4096];
	char *kept, *first, *second;

	heap_lend(lent, sizeof(lent));
	kept = memset(heap_alloc(1, 10), 'k', 10);
	first = memset(heap_alloc(1, 100), 'x', 100);
	heap_free(first);
	second = heap_alloc(1, 300);
	ck_assert_ptr_eq(second, first);
	ck_assert_mem_eq(second, (char[300]){ 0 }, 300);
	ck_assert_mem_eq(heap_resize(kept, 1, 200), "kkkkkkkkkk", 10);
	ck_assert_ptr_ne(heap_alloc(1, 10), kept);
	heap_lend(lent, 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, cpu_lists_print_back_in_order);
	tcase_add_test(tests, bad_cpu_lists_are_refused_with_the_place);
	tcase_add_test(tests, numbers_print_as_printf_does_and_read_back);
	tcase_add_test(tests, hostile_names_stay_text);
	tcase_add_test(tests, names_match_in_any_case_as_the_table_grows);
	tcase_add_test(tests, nearest_names_come_first);
	tcase_add_test(tests, lent_memory_that_is_freed_serves_again_zeroed);
}
