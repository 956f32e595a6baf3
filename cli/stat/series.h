/* All the runs of one `stat`: repeats, the passes of --rerun, and the commands around each. */
#pragma once

#include "stat/outputs.h"

/* `request` lacks only its run, pass and callbacks. Failures are printed. Gives the exit status. */
int run_series(const struct stat_options *options, struct run_request *request,
	       struct outputs *outputs);
