/* Prometheus recording rules, made from the catalogue's formulas. */
#pragma once

#include "platform/platform.h"

/* For the cores of `options->machine`, or else for every built-in one. */
int rules_write(const struct platform_options *options, const char *window, struct buffer *out,
		struct pmustat_diag *diag);
