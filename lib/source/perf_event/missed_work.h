/*
 * The kernel drops a task's events, without a word, when it runs a program that is set-user-ID, has
 * file capabilities or may not be read. Only the task's CPU time gives that away.
 */
#pragma once

#include "source/source.h"

/* Why `counted_ns` of CPU time falls short of what the run's accounts show; NULL if it does not. */
const char *explain_missed_work(const struct source_run *run, uint64_t counted_ns);
