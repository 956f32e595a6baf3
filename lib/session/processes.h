/* What /proc says of other processes. */
#pragma once

#include "model/target.h"

bool task_is_running(pid_t task, bool with_its_threads); /* false for a zombie */
bool task_ignores(pid_t task, int signal);

/* Appends our children, zombies included. Gives false where they cannot be listed. */
bool list_children(struct arena *arena, pid_list *children);
