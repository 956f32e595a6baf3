#include "habits.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"

const struct foreign_option stat_foreign_options[] = {
	FOREIGN("perf", "-g;--group", "put the events in braces, as in -e '{cycles,instructions}'"),
	FOREIGN("perf", "-T;--transaction",
		"name the transaction events with -e, or their metrics with -M"),
	FOREIGN("perf", "--bpf-attr-map;--bpf-counters",
		"leave it out: the counts are the same without BPF"),
	FOREIGN("perf", "--hide-zero-events",
		"leave it out, and filter the rows of --format csv or json"),
	FOREIGN("perf", "--no-affinity", "leave it out: the counts are the same"),
	FOREIGN("perf", "--tpebs-mode",
		"leave it out: formulas take the mean latency that their catalogue gives"),
	FOREIGN("perf", "--cputype;--pmu-filter",
		"each core type has its own rows; PMU/EVENT/ counts on one type only"),
	FOREIGN("perf", "--hybrid-merge",
		"leave it out: the total over all core types is always shown"),
	FOREIGN("perf", "--iostat", "name the uncore_iio events with -e"),
	FOREIGN("perf", "--metric-no-threshold", "leave it out: a threshold never costs a counter"),
	FOREIGN("perf", "--per-cache;--per-cluster",
		"use --per-core or --per-die, or choose the CPUs with -C"),
	FOREIGN("perf", "--percore-show-thread", "use --per-core or -A"),
	FOREIGN("perf", "--pfm-events", "name the events with -e; 'pmustat list events' has them"),
	FOREIGN("perf", "--smi-cost", "count msr/smi/, msr/aperf/ and cycles with -e"),
	FOREIGN("perf", "-b;--bpf-prog;--filter;--record-tpebs",
		"use perf for this; 'man pmustat-stat' lists the differences"),
	FOREIGN("hyperfine", "-m;--runs;--min-runs;--max-runs", "give the number of runs with -r"),
	FOREIGN("hyperfine", "--prepare;--setup;--cleanup", "use --pre and --post"),
	FOREIGN("hyperfine", "--export-json;--export-csv;--export-markdown",
		"use --format with -o FILE"),
	FOREIGN("'pmustat compare --run'", "-w;--warmup",
		"run the command once beforehand, or give it to --pre"),
	FOREIGN("'pmustat plan' and 'pmustat report'", "--machine",
		"leave it out: stat counts on this machine, where the event codes of another could "
		"mean something else"),
	{ 0 },
};

const struct foreign_option profile_foreign_options[] = {
	FOREIGN("perf", "-c;--count", "give the samples a second with -F"),
	FOREIGN("perf", "-s;--sort", "use --by function, line, file, object or thread"),
	FOREIGN("perf", "--off-cpu", "use --waiting"),
	FOREIGN("perf", "--stdio", "leave it out: the report is text"),
	{ 0 },
};

const struct foreign_option compare_foreign_options[] = {
	FOREIGN("hyperfine", "-m;--runs;--min-runs;--max-runs",
		"use --run with -r N or --time-budget SECONDS"),
	FOREIGN("hyperfine", "-w", "use --run with --warmup N"),
	FOREIGN("hyperfine", "-p;--prepare;--setup", "use --run with --pre COMMAND"),
	FOREIGN("hyperfine", "-i", "use --ignore-failure"),
	FOREIGN("hyperfine", "--command-name", "use --name"),
	FOREIGN("hyperfine", "--export-json;--export-csv;--export-markdown",
		"use --format with -o FILE"),
	FOREIGN("hyperfine", "-N;--shell",
		"leave it out: every side runs in sh, which costs them all the same"),
	FOREIGN("hyperfine", "-P;--parameter-scan", "give each value a command of its own"),
	FOREIGN("hyperfine", "-L;--parameter-list", "give each value a command of its own"),
	{ 0 },
};

const char *remedy_for_command(struct arena *arena, const char *word)
{
	static const struct {
		const char *words, *remedy;
	} habits[] = {
		{ "record", "'pmustat profile -- COMMAND' takes samples, and 'pmustat stat "
			    "--record FILE -- COMMAND' saves counts" },
		{ "top", "use 'pmustat profile -a -- sleep 10'" },
		{ "annotate", "use 'pmustat profile --by line -- COMMAND'" },
		{ "script;flamegraph",
		  "use 'pmustat profile -g --format html -o FILE -- COMMAND', or --format folded" },
		{ "diff", "use 'pmustat compare A B'" },
		{ "bench;benchmark;gate", "use 'pmustat compare --run ./old ./new'" },
		{ "run;time;count", "use 'pmustat stat -- COMMAND'" },
		{ "topdown", "use 'pmustat stat --topdown -- COMMAND'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(habits); i++)
		if (name_in_list(word, habits[i].words, ';'))
			return habits[i].remedy;
	if (name_in_list(word, "import;check;remove", ';'))
		return arena_printf(arena, "use 'pmustat catalog %s'", word);
	if (name_in_list(word, "events;metrics;groups;pmus;machines;tracepoints", ';'))
		return arena_printf(arena, "use 'pmustat list %s'", word);
	if (*word == '-')
		return "options come after the command, as in 'pmustat stat -e cycles -- ./app'";
	if (file_find_program(arena, word))
		return arena_printf(arena, "to measure that program, use 'pmustat stat -- %.200s'",
				    word);
	return NULL;
}

int refuse_subcommand(struct arena *arena, const char *before, const char *word,
		      struct pmustat_diag *diag)
{
	/* perf takes their first three letters or more. */
	bool is_record = text_starts_with("record", word);

	if (text_equal(before, "--call-graph") &&
	    (name_in_list(word, "fp;dwarf;lbr", ';') || text_starts_with(word, "dwarf,")))
		return diag_fail(diag, -EINVAL, "write -g alone: it needs no frame pointers",
				 "--call-graph takes no method");
	if (name_in_list(word, "profile;compare;list;plan;catalog", ';') &&
	    !file_find_program(arena, word))
		return diag_fail(diag, -EINVAL,
				 arena_printf(arena, "put it first: 'pmustat %s'", word),
				 "'%s' is a command of pmustat, not a program to run", word);
	if (strlen(word) < 3 || !(is_record || text_starts_with("report", word)))
		return 0;
	diag_set(diag, NULL, "perf's subcommand 'stat %s' is not supported",
		 is_record ? "record" : "report");
	diag_remedy(diag, "use '%s FILE'; to run a program called %s, put -- before it",
		    is_record ? "pmustat stat --record" : "pmustat report", word);
	return -ENOTSUP;
}
