pmustat_row_value(3)

# NAME

pmustat_row_value, pmustat_row_trust, pmustat_row_note, pmustat_row_region,
pmustat_row_name, pmustat_row_unit, pmustat_row_calls, pmustat_row_threads,
pmustat_row_wall_time, pmustat_row_is_metric, pmustat_trust_name - one event or metric in one region

# SYNOPSIS

```
#include <pmustat.h>

double pmustat_row_value(const struct pmustat_row *row);
enum pmustat_trust pmustat_row_trust(const struct pmustat_row *row);
const char *pmustat_row_note(const struct pmustat_row *row, size_t index);
const char *pmustat_row_region(const struct pmustat_row *row);
const char *pmustat_row_name(const struct pmustat_row *row);
const char *pmustat_row_unit(const struct pmustat_row *row);
uint64_t pmustat_row_calls(const struct pmustat_row *row);
uint64_t pmustat_row_threads(const struct pmustat_row *row);
double pmustat_row_wall_time(const struct pmustat_row *row);
int pmustat_row_is_metric(const struct pmustat_row *row);
const char *pmustat_trust_name(enum pmustat_trust trust);
```

# DESCRIPTION

*pmustat_row_value*() gives the value in the row's unit, scaled where counters
were multiplexed. It is NaN where there is none.

*pmustat_row_trust*() gives one of these, and *pmustat_trust_name*() its name in
lower case, such as "exact":

*PMUSTAT_EXACT*
	It was counted all the time.

*PMUSTAT_ESTIMATED*
	It was scaled up from part of the time.

*PMUSTAT_SUSPECT*
	It is impossible, or built on counts that hardly ran.

*PMUSTAT_UNAVAILABLE*
	There is no value.

*pmustat_row_note*() gives the reasons and the errata that were applied, in turn
from index 0, and NULL after the last.

*pmustat_row_region*() gives the region's path, or "" for the total.
*pmustat_row_threads*() gives the number of threads that have been in the row's
region, and *pmustat_row_wall_time*() the seconds from its begins to its ends,
added over all calls.

*pmustat_row_unit*() gives "" for a plain count. *pmustat_row_calls*() gives the
number of times that the region ended. *pmustat_row_is_metric*() gives 1 for a
metric and 0 for an event.

A NULL _row_ is unavailable, and has empty strings. Strings last until
*pmustat_results_free*(3).

# SEE ALSO

*libpmustat*(3), *pmustat_read*(3)
