#include "source/accounting/accounting.h"
#include "source/perf_event/perf_event.h"
#include "source/sampling/sampling.h"
#include "source/valgrind/valgrind.h"

const struct source_ops *const source_table[] = {
	&perf_event_source, &sampling_source, &valgrind_source,
	&accounting_source, &time_source,     NULL,
};
