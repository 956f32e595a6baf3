/* The steps of `pmustat stat`, for it and for any command that counts as it does. */
#pragma once

#include "stat/stat_options.h"

struct stat_command {
	struct arena *arena;
	struct stat_options options; /* fill these after stat_command_init */
	struct platform *platform;
	struct supervisor supervisor;
	struct session session;
	struct run_request request; /* lacks only its run, pass and callbacks */
};

void stat_command_init(struct stat_command *stat);
void stat_command_release(struct stat_command *stat);

/* Prepares the session, with `main_source` and `context` as in struct source_options. */
int stat_command_prepare(struct stat_command *stat, const char *main_source, void *context,
			 struct pmustat_diag *diag);

/*
 * Opens the report and the recording, makes every run, and prints any failure. Gives the exit
 * status. A command with a report of its own calls supervisor_open and run_once instead.
 */
int stat_command_run(struct stat_command *stat);
