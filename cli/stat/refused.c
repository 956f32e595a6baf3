#include "stat/refused.h"

#include <string.h>

#include "base/text.h"

enum {
	BPF_ATTR_MAP = OPTION_LONG_ONLY,
	BPF_COUNTERS,
	CPUTYPE,
	FILTER,
	HYBRID_MERGE,
	IOSTAT,
	METRIC_NO_THRESHOLD,
	PER_CACHE,
	PER_CLUSTER,
	PERCORE_SHOW_THREAD,
	PFM_EVENTS,
	RECORD_TPEBS,
	SMI_COST,
};

static const struct option_spec specs[] = {
	{ 'b', "bpf-prog", "[ID]" },
	{ 'g', "group" },
	{ 'T', "transaction" },
	{ BPF_ATTR_MAP, "bpf-attr-map", "[PATH]" },
	{ BPF_COUNTERS, "bpf-counters" },
	{ CPUTYPE, "cputype", "[TYPE]" },
	{ FILTER, "filter", "[FILTER]" },
	{ HYBRID_MERGE, "hybrid-merge" },
	{ IOSTAT, "iostat", "[PORTS]" },
	{ METRIC_NO_THRESHOLD, "metric-no-threshold" },
	{ PER_CACHE, "per-cache", "[LEVEL]" },
	{ PER_CLUSTER, "per-cluster" },
	{ PERCORE_SHOW_THREAD, "percore-show-thread" },
	{ PFM_EVENTS, "pfm-events", "[EVENTS]" },
	{ RECORD_TPEBS, "record-tpebs" },
	{ SMI_COST, "smi-cost" },
	{ 0 },
};

static const char *remedy_for(int id)
{
	switch (id) {
	case 'g':
		return "put the events in braces, as in -e '{cycles,instructions}'";
	case 'T':
		return "name the transaction events with -e, or their metrics with -M";
	case BPF_ATTR_MAP:
	case BPF_COUNTERS:
		return "leave it out: the counts are the same without BPF";
	case CPUTYPE:
		return "each core type has its own rows; PMU/EVENT/ counts on one type only";
	case HYBRID_MERGE:
		return "leave it out: the total over all core types is always shown";
	case IOSTAT:
		return "name the uncore_iio events with -e";
	case METRIC_NO_THRESHOLD:
		return "leave it out: a threshold never costs a counter";
	case PER_CACHE:
	case PER_CLUSTER:
		return "use --per-core or --per-die, or choose the CPUs with -C";
	case PERCORE_SHOW_THREAD:
		return "use --per-core or -A";
	case PFM_EVENTS:
		return "name the events with -e; 'pmustat list events' has them";
	case SMI_COST:
		return "count msr/smi/, msr/aperf/ and cycles with -e";
	default:
		return "use perf for this; 'man pmustat-stat' lists the differences";
	}
}

static int take(void *context, int id, const char *value, struct pmustat_diag *diag)
{
	const struct option_spec *spec = specs;

	(void)context;
	(void)value;
	while (spec->id != id)
		spec++;
	if (id < OPTION_LONG_ONLY)
		return diag_fail(diag, -ENOTSUP, remedy_for(id),
				 "perf's option -%c (--%s) is not supported", id, spec->name);
	return diag_fail(diag, -ENOTSUP, remedy_for(id), "perf's option --%s is not supported",
			 spec->name);
}

struct option_set refused_option_set(void)
{
	return (struct option_set){ NULL, specs, take, NULL };
}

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
