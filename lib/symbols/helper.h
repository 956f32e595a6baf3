/* pmustat's side of the talk with pmustat-symbols, which starts when it is first needed. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "model/profile.h"
#include "symbols/protocol.h"

/* Set `profile` and `folders`, and zero the rest. */
struct symbols_helper {
	struct profile *profile;
	string_list folders; /* --symbols */
	bool is_live;	     /* the profile was taken on this machine, just now */

	pid_t process;
	FILE *answers;	     /* the socket; NULL while it is not running */
	VECTOR(bool) opened; /* for each object */
};

/* Its path, beside ours or in PATH; or NULL. */
const char *helper_find(struct arena *arena);
void helper_stop(struct symbols_helper *helper);

/* Gives each of these locations, which lie in one object, its place. Sets the object's `naming`. */
void helper_name(struct symbols_helper *helper, int object, const int *locations, size_t count);

/* Zeroed where there is none. */
struct unwind_rule helper_unwind_rule(struct symbols_helper *helper, int location);
