/* The command line of `pmustat stat`. */
#pragma once

#include "report/presenter.h"
#include "session/run.h"
#include "stat/request_options.h"

struct stat_options {
	struct shared_options shared;
	struct request_options what;
	struct presentation presentation;
	struct schedule schedule;
	const char *const *command; /* NULL for none */
	unsigned repeats;	    /* 0 for no end */
	const char *pre, *post, *control;
	const char *output, *record;
	int log_fd; /* or NONE */
	bool append, sync, no_scale, verbose, quiet;
};

/* Gives 0, OPTIONS_HELP_SHOWN or -errno. */
int stat_options_parse(struct arena *arena, int argc, char **argv, struct stat_options *options,
		       struct pmustat_diag *diag);
