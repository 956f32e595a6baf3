/* Each command takes its own name as argv[0], and gives the exit status. */
#pragma once

enum {
	EXIT_FINDING = 1,
	EXIT_ERROR = 2,
	EXIT_INCONCLUSIVE = 3,
};

int command_stat(int argc, char **argv);
int command_profile(int argc, char **argv);
int command_list(int argc, char **argv);
int command_info(int argc, char **argv);
int command_plan(int argc, char **argv);
int command_report(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_catalog(int argc, char **argv);
