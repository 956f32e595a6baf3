/* Which events the simulated counters can hold at once. */
#pragma once

#include <stddef.h>

#include "sim/kernel.h"

/* The code that a driver programs for a hardware, cache or raw event; or SIM_UNMAPPED. */
uint64_t hardware_code(enum sim_family family, uint32_t type, uint64_t config);
uint64_t hardware_cycles(enum sim_family family);
bool hardware_fits(const struct sim_board *board, const uint64_t *codes, size_t count);
