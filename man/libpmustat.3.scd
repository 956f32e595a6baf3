libpmustat(3)

# NAME

libpmustat - count CPU events in regions of a program

# SYNOPSIS

```
#include <pmustat.h>

cc program.c $(pkg-config --cflags --libs pmustat)
```

# DESCRIPTION

A program opens a set of events and metrics by name, marks regions of its code,
and reads a value for each, with how far it can be trusted. The names, the
counter plan and the marks of trust are those of *pmustat-stat*(1).

*pmustat_open*(3)
	Open and close a set of events and metrics.

*pmustat_begin*(3)
	Begin and end named regions, nested, in any thread.

*pmustat_read*(3), *pmustat_row_value*(3)
	Get values, trust and notes.

*pmustat_record*(3)
	Write a recording for *pmustat report* and *pmustat compare*.

*pmustat_diag_new*(3)
	Learn the cause of a failure, and its remedy.

A call that can fail returns 0 or a negative errno. Every call accepts NULL for
its object, so a program that cannot count runs on unchanged.

The library does not print or exit, and has no global state. It leaves the
program's locale, signal handlers and resource limits alone. Its calls are
thread-safe, but not async-signal-safe.

# EXAMPLE

```
struct pmustat *stat;

pmustat_open(NULL, &stat, NULL);
pmustat_begin(stat, "solve");
solve();
pmustat_end(stat, "solve");
pmustat_record(stat, "solve.rec", NULL);
pmustat_close(stat);
```

# SEE ALSO

*pmustat-stat*(1), *pmustat-report*(1), *perf_event_open*(2)
