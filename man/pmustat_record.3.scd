pmustat_record(3)

# NAME

pmustat_record - write the counts of every region to a recording

# SYNOPSIS

```
#include <pmustat.h>

int pmustat_record(struct pmustat *stat, const char *path,
                   struct pmustat_diag *diag);
```

# DESCRIPTION

*pmustat_record*() creates or replaces _path_ with a recording of what
*pmustat_read*(3) would give now: the machine, the formulas, and each region's
raw counts. *pmustat report* and *pmustat compare* open it on any machine. It
may be called again, and other threads may go on meanwhile.

The file has mode 0600. An ordinary file that is neither a recording nor empty
is not replaced. A call that fails leaves the old file as it was.

# RETURN VALUE

It returns 0, or a negative errno with the cause in _diag_: -EEXIST for a file
that it will not replace, that of a failed *open*(2) or *write*(2), or one that *pmustat_read*(3) gives.

# SEE ALSO

*libpmustat*(3), *pmustat-report*(1)
