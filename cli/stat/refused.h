/* What perf stat has and we lack. Each is refused by name, with what to do instead. */
#pragma once

#include "options.h"

extern const struct foreign_option stat_foreign_options[];

/* For the first word of the command, where no "--" came before it. */
int refuse_subcommand(const char *word, struct pmustat_diag *diag);
