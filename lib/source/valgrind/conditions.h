/* What changes a simulated count although the program has not changed: fixed here, or recorded. */
#pragma once

#include "base/arena.h"

/*
 * Each variable costs the loader some hundreds of instructions. So the command gets only those that
 * tell programs how to run, and those that it names itself, as NAME=VALUE in a fixed order.
 */
string_list fixed_environment(struct arena *arena, const char *const *command);

/* Those by which the C library chooses its routines. */
const char *cpu_features(struct arena *arena);

/* "libc.so.6 build 93ac61ec", or NULL. */
const char *describe_library(struct arena *arena, const char *path);
