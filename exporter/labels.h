/* The names and label values that /metrics and the recording rules must agree on. */
#pragma once

#include "model/selection.h"

#define EVENT_SERIES "pmustat_event_total"
#define ENABLED_SERIES "pmustat_group_enabled_seconds_total"
#define RUNNING_SERIES "pmustat_group_running_seconds_total"

/* name="value", escaped for both the text format and PromQL. */
void put_label(struct buffer *out, const char *name, const char *value);

/* event="…": what it counts, however it was spelt, with its modifiers. */
void put_event_label(struct buffer *out, const struct event *event);

const char *model_label(const struct core_type *type);
