pmustat_begin(3)

# NAME

pmustat_begin, pmustat_end - count a named region of the calling thread

# SYNOPSIS

```
#include <pmustat.h>

int pmustat_begin(struct pmustat *stat, const char *region);
int pmustat_end(struct pmustat *stat, const char *region);
```

# DESCRIPTION

What the calling thread does between *pmustat_begin*() and *pmustat_end*() is
added to the region. Threads and processes that it starts are not included.

Regions nest, and end in the reverse order, in the thread where they began. A
region is known by its path: _step_ begun inside _solve_ is _solve/step_. Its
counts include those of the regions inside it, and are summed over all calls and
threads. The name is copied, and its letter case matters.

Pair each *pmustat_begin*() with a *pmustat_end*(), whatever it returned.

A thread's first call opens its counters, and its first call for each path
allocates memory. Later calls take no lock and allocate nothing. They read each
group of counters once: in user space where the kernel allows, and otherwise
with *read*(2).

# RETURN VALUE

Both return 0 or a negative errno. They may be ignored: the results have a note
for each kind of failure.

*-EBADF*
	_stat_ is NULL.

*-ECHILD*
	The handle was opened before a *fork*(2), and this is the child.

*-EINVAL*
	The name does not have 1 to 1,024 bytes, or *pmustat_end*() does not name
	the innermost region.

*-E2BIG*
	Regions are nested more than 256 deep, or have more than 65,536 paths.

*-ENOMEM*
	Memory has run out.

*-ECANCELED*
	This region, or one around it, was refused for one of the last three
	reasons.

*-EIO*
	The thread's counters could not be opened or read. The region is scaled up
	from its other calls, and is no longer exact.

# SEE ALSO

*libpmustat*(3), *pmustat_read*(3), *pmustat_record*(3)
