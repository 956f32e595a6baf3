#include "machine/cpu_id.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "machine/pattern.h"

bool midr_parse(const char *cpu_id, uint32_t *midr)
{
	uint64_t value;

	/* A MIDR has an implementer in its top byte and 0xf as its architecture; a PVR has neither.
	 */
	if (!cpu_id || !name_starts_with(cpu_id, "0x") || !text_to_u64(cpu_id, &value) ||
	    value > UINT32_MAX || !(value >> 24) || (value >> 16 & 0xf) != 0xf)
		return false;
	*midr = (uint32_t)value;
	return true;
}

unsigned midr_revision(uint32_t midr)
{
	return (midr >> 16 & 0xf0) | (midr & 0xf);
}

uint32_t midr_at_revision(uint32_t midr, unsigned revision)
{
	return (midr & ~MIDR_REVISION_BITS) | (revision & 0xf0) << 16 | (revision & 0xf);
}

static bool scan_revision_field(const char **cursor, char letter, unsigned *value)
{
	const char *digit = *cursor + 1;

	if (ascii_lower(**cursor) != letter)
		return false;
	for (*value = 0; *digit >= '0' && *digit <= '9' && *value < 16; digit++)
		*value = *value * 10 + (unsigned)(*digit - '0');
	if (digit == *cursor + 1 || *value > 15)
		return false;
	*cursor = digit;
	return true;
}

bool revision_parse(const char *text, unsigned *revision)
{
	unsigned variant, patch;

	if (!text || !scan_revision_field(&text, 'r', &variant) ||
	    !scan_revision_field(&text, 'p', &patch) || *text)
		return false;
	*revision = variant << 4 | patch;
	return true;
}

static size_t count_hyphens(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '-';
	return count;
}

const char *cpu_id_arch(const char *cpu_id)
{
	uint32_t midr;
	uint64_t pvr;

	if (midr_parse(cpu_id, &midr))
		return "arm64";
	if (name_starts_with(cpu_id, "0x") && text_to_u64(cpu_id, &pvr))
		return pvr <= 0x00ffffff ? "powerpc" : NULL;
	if (name_starts_with(cpu_id, "IBM,"))
		return "s390";
	if (name_starts_with(cpu_id, "0x"))
		return count_hyphens(cpu_id) == 2 ? "riscv" : NULL;
	if (name_starts_with(cpu_id, "GenuineIntel-") ||
	    name_starts_with(cpu_id, "AuthenticAMD-") ||
	    name_starts_with(cpu_id, "HygonGenuine-") || name_starts_with(cpu_id, "CentaurHauls-"))
		return "x86";
	return NULL;
}

bool cpu_id_matches(const char *pattern, const char *cpu_id)
{
	uint32_t midr, wanted;
	char id[128];

	if (!pattern || !cpu_id)
		return false;
	if (midr_parse(cpu_id, &midr))
		return midr_parse(pattern, &wanted) && !((midr ^ wanted) & ~MIDR_REVISION_BITS) &&
		       midr_revision(midr) >= midr_revision(wanted);
	snprintf(id, sizeof(id), "%s", cpu_id);
	/* An x86 row with fewer than three hyphens says nothing of the stepping. */
	if (text_equal(cpu_id_arch(id), "x86") && count_hyphens(id) == 3) {
		if (count_hyphens(pattern) >= 3 && pattern_matches(pattern, id))
			return true;
		*strrchr(id, '-') = '\0';
	}
	return pattern_matches(pattern, id);
}
