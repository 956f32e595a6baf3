pmustat_open(3)

# NAME

pmustat_open, pmustat_close - open and close a set of events and metrics

# SYNOPSIS

```
#include <pmustat.h>

struct pmustat_options {
    size_t size;
    const char *events;
    const char *metrics;
    const char *catalog;
    size_t flags;
};

int pmustat_open(const struct pmustat_options *options,
                 struct pmustat **out, struct pmustat_diag *diag);
void pmustat_close(struct pmustat *stat);
```

# DESCRIPTION

*pmustat_open*() resolves the names, plans the counters, and opens them for the
calling thread. Other threads get their own when they first begin a region. On
failure it sets _\*out_ to NULL, which the other calls accept.

_options_ may be NULL. Its strings are copied, and each may be NULL.

_size_
	*sizeof(struct pmustat_options)*. Later versions add members at the end,
	for which zero means the default.

_events_, _metrics_
	As for *-e* and *-M* of *pmustat-stat*(1). With neither, the default set
	is counted.

_catalog_
	As for *--catalog*: a catalogue to search first.

_flags_
	*PMUSTAT_NO_USER_READS* reads counters with system calls alone. That is
	slower, but safe where *kernel.perf_user_access* or *rdpmc* may be turned
	off while the program runs, which would otherwise kill it. Setting the
	environment variable of that name to 1 does the same.

	*PMUSTAT_WHOLE_PROCESS* makes each region count every thread of the
	process, and the children that it starts, as is right around a parallel
	block. Begin and end then take a lock, and read each thread that existed
	at *pmustat_open*(). Begin such regions from one thread at a time.

An event that this machine cannot count is not an error: its rows are
unavailable, and say why. Where only user mode may be counted, events gain the
modifier *:u*, the results have a note, and context switches and migrations,
which happen in the kernel, are unavailable. On a machine with mixed cores, the
calling thread visits each core type, and then gets its CPU affinity back.

*pmustat_close*() frees the handle and every thread's counters. No other thread
may be using it. After *fork*(2), the child may only close it, or open its own.

# RETURN VALUE

*pmustat_open*() returns 0, or a negative errno with the cause in _diag_. Among
them are:

*-EACCES*, *-EPERM*, *-ENOSYS*
	The kernel does not let this process count.

*-EINVAL*, *-ENOENT*
	A name is malformed or unknown, or _size_ is wrong.

*-E2BIG*
	An option is set that this version of the library lacks.

*-ENOSPC*
	A *{group}* can never run, or the breakpoint slots are used up.

# SEE ALSO

*libpmustat*(3), *pmustat_begin*(3), *pmustat_diag_new*(3)
