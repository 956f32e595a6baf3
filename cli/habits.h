/* What people type out of habit from perf or hyperfine. Each is refused with what to do instead. */
#pragma once

#include "options.h"

extern const struct foreign_option stat_foreign_options[], profile_foreign_options[],
	compare_foreign_options[];

/* For a first argument that is no command. Gives NULL where the word suggests nothing. */
const char *remedy_for_command(struct arena *arena, const char *word);

/* For the first word of a measured command, where no "--" came before it. */
int refuse_subcommand(struct arena *arena, const char *before, const char *word,
		      struct pmustat_diag *diag);
