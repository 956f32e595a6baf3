/* The command line of `pmustat stat`. */
#pragma once

#include "hotspots/hotspots.h"
#include "report/presenter.h"
#include "session/run.h"
#include "stat/request_options.h"

struct stat_options {
	struct shared_options shared;
	struct request_options what;
	struct presentation presentation;
	struct hotspot_options hotspots;
	bool is_profile;
	struct schedule schedule;
	const char *const *command; /* NULL for none */
	unsigned repeats;	    /* 0 for no end */
	const char *pre, *post, *control;
	const char *output, *record;
	int log_fd; /* or NONE */
	bool append, sync, no_scale, quiet;
};

/* Gives 0, OPTIONS_HELP_SHOWN or -errno. */
int stat_options_parse(struct arena *arena, int argc, char **argv, struct stat_options *options,
		       struct pmustat_diag *diag);

/* For a command that takes some of these options. It then calls request_validate. */
struct option_set stat_time_option_set(struct stat_options *options);
struct option_set stat_output_option_set(struct stat_options *options);
int stat_options_read(const struct command_line *line, int argc, char **argv,
		      struct stat_options *options, struct pmustat_diag *diag);
