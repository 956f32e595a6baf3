/* The figures that perf derives beside an event: a rate, GHz, insn per cycle, a miss ratio. */
#pragma once

#include "stream/view.h"

enum {
	FIGURES_PER_EVENT = 2
};

/* How one figure of an event is computed. */
struct figure_recipe {
	const struct figure_rule *rule; /* NULL for none */
	int partner, other_partner;	/* events, or NONE */
};

struct figure {
	double value; /* NaN where the counts do not give it */
	int decimals;
	const char *unit;
	enum trust trust;
};

/* These layouts have no column for trust, so a 0 that only means "unseen" is not a count. */
static inline bool has_count(const struct event_row *row)
{
	return row->status == STATUS_COUNTED && !(row->reasons & NOTE_BIT(NOTE_KERNEL_UNSEEN));
}

/* FIGURES_PER_EVENT for each event, in the view's arena. */
struct figure_recipe *figure_recipes(struct view *view);

/* Rates and CPUs utilized have no column under --metric-only. NULL for those. */
const char *figure_column(const struct figure_recipe *recipe);

struct figure figure_compute(const struct figure_recipe *recipe, const struct rows *rows,
			     size_t event);
