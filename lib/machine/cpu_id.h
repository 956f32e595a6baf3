/* CPU ids as perf spells them, and Arm's revisions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MIDR_REVISION_BITS 0x00f0000fU

/* The pmu-events architecture that spells its ids like this, or NULL. */
const char *cpu_id_arch(const char *cpu_id);

/*
 * Whether `cpu_id` matches a mapfile row or an argument of strcmp_cpuid_str. A MIDR matches the
 * same part at that revision or later; any other pattern is a whole-string regular expression.
 */
bool cpu_id_matches(const char *pattern, const char *cpu_id);

bool midr_parse(const char *cpu_id, uint32_t *midr); /* false for another architecture's id */

/* rXpY as the number 0xXY, which orders as revisions do. */
unsigned midr_revision(uint32_t midr);
uint32_t midr_at_revision(uint32_t midr, unsigned revision);
bool revision_parse(const char *text, unsigned *revision); /* "r0p3", in any letter case */
