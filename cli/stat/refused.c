#include "stat/refused.h"

#include <string.h>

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
	FOREIGN("'pmustat plan' and 'pmustat report'", "--machine",
		"leave it out: stat counts on this machine, where the event codes of another could "
		"mean something else"),
	{ 0 },
};

int refuse_subcommand(const char *word, struct pmustat_diag *diag)
{
	/* perf takes their first three letters or more. */
	bool is_record = text_starts_with("record", word);

	if (strlen(word) < 3 || !(is_record || text_starts_with("report", word)))
		return 0;
	diag_set(diag, NULL, "perf's subcommand 'stat %s' is not supported",
		 is_record ? "record" : "report");
	diag_remedy(diag, "use '%s FILE'; to run a program called %s, put -- before it",
		    is_record ? "pmustat stat --record" : "pmustat report", word);
	return -ENOTSUP;
}
