/*
 * A metric over several runs is its formula on the mean counts, so a long run weighs more than a
 * short one. Its noise is therefore not that of the runs' own values. The jackknife finds it by
 * leaving out each run in turn, and gives pseudo-values that can be tested like plain samples.
 */
#pragma once

#include "compare/side.h"

/* Sets the pseudo-values of the current measurement's runs, so that their mean is `value`. */
void jackknife_metric(struct arena *arena, struct quantity *metric, const struct formula *formula,
		      double value);
