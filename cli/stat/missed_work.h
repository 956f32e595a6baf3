/*
 * The kernel drops a task's counters, without a word, when it runs a program that is set-user-ID,
 * has file capabilities or may not be read. Only the task's CPU time gives that away.
 */
#pragma once

#include "eval/readings.h"

/* The CPU time that the frame's counters were there for. */
uint64_t frame_counted_ns(const struct layout *layout, const struct frame *frame);

/* Compares that, summed over a command's whole life, with the times that wait4 gave. */
bool work_was_missed(uint64_t counted_ns, uint64_t user_ns, uint64_t system_ns);

/* Gives the frame a copy of its samples that says so; false when memory has run out. */
bool frame_mark_incomplete(struct arena *arena, struct frame *frame);
