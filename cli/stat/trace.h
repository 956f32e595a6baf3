#pragma once

#include "source/perf_event/counting.h"

/* For -v: shows one attempt to open an event, on stderr. */
open_tracer trace_open;
