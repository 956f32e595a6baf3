/* A profile's report, the same from `profile` and from `report`. */
#pragma once

#include "document/format.h"
#include "document/sink.h"
#include "options.h"
#include "profile/ranking.h"

struct hotspot_options {
	enum scope_kind by; /* SCOPE_TOTAL where it was not given */
	unsigned top;	    /* 0 where it was not given */
	string_list symbols;
};

struct option_set hotspot_option_set(struct hotspot_options *options);

static inline enum scope_kind hotspot_kind(const struct hotspot_options *options)
{
	return options->by == SCOPE_TOTAL ? SCOPE_FUNCTION : options->by;
}

/* The measurement's profile must have been named. It flushes the sink. */
int hotspots_write(const struct measurement *measurement, const struct profile_totals *totals,
		   const struct hotspot_options *options, enum format format, struct sink *sink,
		   struct pmustat_diag *diag);
