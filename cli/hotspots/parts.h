/* The parts of a profile's report. For this folder alone. */
#pragma once

#include "document/document.h"
#include "hotspots/hotspots.h"

struct hotspots {
	struct arena *arena;
	const struct measurement *measurement;
	const struct profile_totals *totals;
	const struct ranking *ranking;
	size_t row_count; /* to show */
	struct estimated_rows *room;
	string_list notes;
	struct sink *sink;
};

void hotspots_write_json(const struct hotspots *hotspots, bool one_line);
void hotspots_write_csv(const struct hotspots *hotspots);
void hotspots_write_folded(const struct hotspots *hotspots);
void hotspots_write_pprof(const struct hotspots *hotspots);
void hotspots_write_page(const struct hotspots *hotspots, enum format format);

void hotspots_add_flame(const struct hotspots *hotspots, struct document *document);
void hotspots_add_source(const struct hotspots *hotspots, struct document *document);

static inline double lead_total(const struct ranking *ranking)
{
	return ranking->results->rows->events[ranking->lead].value / lead_event(ranking)->scale;
}
