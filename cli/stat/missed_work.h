/*
 * The kernel drops a task's counters, without a word, when it runs a program that is set-user-ID,
 * has file capabilities or may not be read. Only the task's CPU time gives that away.
 */
#pragma once

#include "model/measurement.h"
#include "stat/workload.h"

bool frame_follows_task(const struct measurement *measurement, const struct frame *frame);

/* The CPU time that the frame's counters were there for. */
uint64_t frame_counted_ns(const struct measurement *measurement, const struct frame *frame);

/* Holds that, summed over an ended command's life, against its CPU times. Gives a note, or NULL. */
const char *explain_missed_work(const struct workload *workload, uint64_t counted_ns,
				bool counts_children);

/* Gives the frame a copy of its counts that says so; false when memory has run out. */
void frame_mark_incomplete(struct arena *arena, const struct measurement *measurement,
			   struct frame *frame);
