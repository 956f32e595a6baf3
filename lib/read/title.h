/* The target that a title names, for perf's output and the recordings that have only a title. */
#pragma once

#include "model/target.h"

/* Any title that is not one of perf's for -a, -C, -p or -t, and NULL, gives a zeroed target. */
struct target target_from_title(struct arena *arena, const char *title);

/* perf joins a command's words with spaces. What follows a shell's -c is taken for one word. */
string_list command_from_title(struct arena *arena, const char *title);
