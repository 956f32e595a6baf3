/* The figures that perf works out itself: how they follow from its counts, and what they are
 * called. */

#include "base/text.h"
#include "read/perf_stat/line.h"

#define CYCLES "cycles;cpu-cycles"

/* From util/stat-shadow.c, and from the default metrics that replaced it in Linux 6.19. */
static const struct relation relations[] = {
	{ "K/sec", NULL, BY_CLOCK, 1e-3 },
	{ "M/sec", NULL, BY_CLOCK, 1e-6 },
	{ "/sec", NULL, BY_CLOCK, 1 },
	{ "G/sec", NULL, BY_CLOCK, 1e-9 },
	{ "GHz", CYCLES, BY_CLOCK, 1e-9 },
	{ "CPUs utilized", "task-clock;cpu-clock", BY_ELAPSED, 1 },
	{ "insn per cycle", "instructions", BY_CYCLES, 1 },
	{ "insns per cycle", "instructions", BY_CYCLES, 1 },
	{ "of all branches", "branch-misses", BY_BRANCHES, 100 },
	{ "of all cache refs", "cache-misses", BY_CACHE_REFERENCES, 100 },
	{ "of all L1-dcache accesses", "L1-dcache-load-misses", BY_LOADS, 100 },
	{ "of all L1-dcache hits", "L1-dcache-load-misses", BY_LOADS, 100 },
	{ "frontend cycles idle", "stalled-cycles-frontend", BY_CYCLES, 100 },
	{ "backend cycles idle", "stalled-cycles-backend", BY_CYCLES, 100 },
	{ "CPUs CPUs_utilized", "task-clock;cpu-clock", BY_ELAPSED, 1, true },
	{ "cs/sec cs_per_second", "context-switches", BY_CLOCK, 1, true },
	{ "migrations/sec migrations_per_second", "cpu-migrations", BY_CLOCK, 1, true },
	{ "faults/sec page_faults_per_second", "page-faults", BY_CLOCK, 1, true },
	{ "M/sec branch_frequency", "branches", BY_CLOCK, 1e-6, true },
	{ "GHz cycles_frequency", CYCLES, BY_CLOCK, 1e-9, true },
	{ "instructions insn_per_cycle", "instructions", BY_CYCLES, 1, true },
	{ "branch_miss_rate", "branch-misses", BY_BRANCHES, 100, true },
};

enum divisor divisor_of(const char *event)
{
	static const char *const names[DIVISOR_COUNT] = {
		[BY_CLOCK] = "task-clock;cpu-clock",
		[BY_CYCLES] = CYCLES,
		[BY_BRANCHES] = "branches;branch-instructions",
		[BY_CACHE_REFERENCES] = "cache-references",
		[BY_LOADS] = "L1-dcache-loads",
	};
	enum divisor divisor = 0;

	while (divisor < DIVISOR_COUNT && !name_in_list(event, names[divisor], ';'))
		divisor++;
	return divisor;
}

void line_take_figure(struct line *line, struct slice number, struct slice label)
{
	bool is_negative = slice_skip(&number, "-");
	struct number parsed;
	size_t decimals = 0;

	if (!number_parse_plain(number, &parsed) || parsed.rounded)
		return;
	while (parsed.mark && decimals < number.length &&
	       number.text[number.length - 1 - decimals] != parsed.mark)
		decimals++;
	line->figure = (struct printed_figure){ .value = is_negative ? -parsed.value : parsed.value,
						.step = 1 };
	while (decimals--)
		line->figure.step /= 10;
	line->figure_label = label = slice_trim(label);
	slice_skip(&label, "%");
	label = slice_trim(label);
	for (size_t i = 0; i < ARRAY_SIZE(relations) && !line->figure.relation; i++) {
		struct slice rest = label;

		if (skip_phrase(&rest, relations[i].label) && !rest.length)
			line->figure.relation = &relations[i];
	}
}

bool line_take_group(struct line *line, struct slice text)
{
	struct slice group = next_word(&text), pmu = slice_trim(text);

	if (!is_digit(slice_last(group)) || group.length < 2 ||
	    group.text[group.length - 2] != 'L' ||
	    !(slice_skip(&group, "Topdown") || slice_skip(&group, "Pipeline")) ||
	    (pmu.length && !slice_skip(&pmu, "(")))
		return false;
	line->names_group = true;
	line->group_pmu = (struct slice){ pmu.text, pmu.length - (pmu.length > 0) };
	return true;
}

/* "%  tma_retiring" ends in its name. An older label, such as "frontend bound", is all name. */
static struct slice name_in(struct slice label)
{
	const char *gap = slice_last_of(label, " \t");
	const struct slice word = slice_between(gap ? gap + 1 : label.text, slice_end(label));

	if (slice_last_of(word, "_") || slice_is(word, "retiring"))
		return word;
	slice_skip(&label, "%");
	return slice_trim(label);
}

bool line_from_figure(struct line *line, struct slice pmu, struct buffer *room)
{
	const struct slice name =
		line->figure.step ? name_in(line->figure_label) : (struct slice){ 0 };

	if (!is_event_name(name))
		return false;
	room->length = 0;
	for (size_t i = 0; i < name.length; i++)
		buffer_putc(room, strchr(" \t/[]:@", name.text[i]) ? '_' : name.text[i]);
	if (pmu.length)
		buffer_printf(room, " [%.*s]", (int)pmu.length, pmu.text);
	line->event = (struct slice){ buffer_text(room), room->length };
	line->unit = slice_trim(slice_between(line->figure_label.text, name.text));
	line->value = (struct number){ .value = line->figure.value };
	line->figure = (struct printed_figure){ 0 };
	line->kind = LINE_COUNT;
	line->status = STATUS_COUNTED;
	line->run_ns = TIME_UNKNOWN;
	line->is_figure = line->certain = true;
	return true;
}

bool figure_hides_a_count(const struct line *line)
{
	return slice_last(line->figure_label) == 'e' &&
	       slice_in_list(name_in(line->figure_label),
			     "l1d_miss_rate;l1i_miss_rate;llc_miss_rate;dtlb_miss_rate;"
			     "itlb_miss_rate;l1_prefetch_miss_rate;branch_miss_rate");
}
