pmustat_read(3)

# NAME

pmustat_read, pmustat_results_cpu_outside,
pmustat_results_row, pmustat_results_find, pmustat_results_note,
pmustat_results_free - get the values of every region

# SYNOPSIS

```
#include <pmustat.h>

int pmustat_read(struct pmustat *stat, struct pmustat_results **out,
                 struct pmustat_diag *diag);
const struct pmustat_row *
pmustat_results_row(const struct pmustat_results *results, size_t index);
const struct pmustat_row *
pmustat_results_find(const struct pmustat_results *results,
                     const char *region, const char *name);
const char *
pmustat_results_note(const struct pmustat_results *results, size_t index);
double pmustat_results_cpu_outside(const struct pmustat_results *results);
void pmustat_results_free(struct pmustat_results *results);
```

# DESCRIPTION

*pmustat_read*() evaluates every call of a region that has ended so far, in all
threads, which may go on meanwhile. It resets nothing. The results are a copy:
they do not change, and may outlive the handle.

The results have a row for each event and metric in each region. The total comes
first: it adds up the outermost regions, and its region is "". The others follow
in the order in which they first began.

*pmustat_results_row*() gives the rows in turn, from index 0.

*pmustat_results_find*() gives one row. _region_ is a path such as _solve/step_,
or NULL or "" for the total. _name_ matches in any letter case, and _cycles_ also
finds _cycles:u_ where there is no plain one.

*pmustat_results_note*() gives, in turn, what is true of the whole measurement,
such as a missing PMU or a region that has not ended.

*pmustat_results_free*() frees the results, with their rows and strings.

*pmustat_results_cpu_outside*() gives the seconds of CPU time that the process
has used in no region since *pmustat_open*(3).

# RETURN VALUE

*pmustat_read*() returns 0, or sets _\*out_ to NULL and returns *-EBADF* (_stat_
is NULL), *-ECHILD* (this is a child of the process that opened it) or *-ENOMEM*.
The others return NULL where there is no such entry, or _results_ is NULL.

# SEE ALSO

*libpmustat*(3), *pmustat_row_value*(3)
