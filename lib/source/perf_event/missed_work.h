/*
 * The kernel drops a task's counters, without a word, when it runs a program that is set-user-ID,
 * has file capabilities or may not be read. Only the task's CPU time gives that away.
 */
#pragma once

#include "source/source.h"

/*
 * Adds the CPU time that the frame's counters were there for to `counted_ns`. Once the command has
 * ended, it marks the frame's counts as incomplete where that falls short of its rusage.
 */
void check_for_missed_work(const struct source *source, struct frame *frame, uint64_t *counted_ns);
