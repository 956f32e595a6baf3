/* Each metric and event by core type, and by CPU or whatever else the breakdown is. */
#pragma once

#include "output/writer.h"

void parts_put(struct view *view, const struct results *results);
