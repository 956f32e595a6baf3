/* The members of JSON rows and documents that `report --merge` shares with other reports. */
#pragma once

#include "document/json.h"
#include "eval/topdown.h"

/* From "pmu" to "partial". */
void json_event_values(struct json *json, const struct event *event, const struct event_row *row);
void json_metric_values(struct json *json, const struct metric *metric,
			const struct metric_row *row);

/* Adds a note to the open array. */
note_taker json_take_note;

/* Adds each tree's bottleneck to the open array. `scope` renames the total, unless it is NULL. */
void json_bottlenecks(struct json *json, struct arena *arena, const struct results *results,
		      unsigned levels, const char *scope);
void json_diagnosis(struct json *json, struct arena *arena, const struct results *results);
