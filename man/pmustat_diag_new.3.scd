pmustat_diag_new(3)

# NAME

pmustat_diag_new, pmustat_diag_cause, pmustat_diag_remedy, pmustat_diag_free -
why a call failed

# SYNOPSIS

```
#include <pmustat.h>

int pmustat_diag_new(struct pmustat_diag **out);
const char *pmustat_diag_cause(const struct pmustat_diag *diag);
const char *pmustat_diag_remedy(const struct pmustat_diag *diag);
void pmustat_diag_free(struct pmustat_diag *diag);
```

# DESCRIPTION

A call that takes a diagnostic fills it when it fails. The diagnostic may be
NULL, and one thread may use it at a time.

*pmustat_diag_cause*() says what went wrong, and *pmustat_diag_remedy*() what to
do about it, or gives "". Each is one sentence with no full stop, and lasts until
the diagnostic is next used. The wording may change between versions.

# RETURN VALUE

*pmustat_diag_new*() returns 0, or sets _\*out_ to NULL and returns *-ENOMEM*.

# SEE ALSO

*libpmustat*(3), *pmustat_open*(3)
