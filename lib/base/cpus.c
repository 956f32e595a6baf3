#include "base/cpus.h"

#include <stdlib.h>

#include "base/bounds.h"

static void make_room(struct arena *arena, struct cpus *cpus, size_t cpu)
{
	size_t needed = cpu / 64 + 1, count = MAX(needed, cpus->word_count * 2);
	uint64_t *words;

	if (cpus->words && needed <= cpus->word_count)
		return;
	words = arena_array(arena, uint64_t, count);
	if (cpus->words)
		memcpy(words, cpus->words, cpus->word_count * sizeof(*words));
	*cpus = (struct cpus){ words, count };
}

static void add_range(struct arena *arena, struct cpus *cpus, size_t first, size_t last)
{
	make_room(arena, cpus, last);
	for (size_t word = first / 64; word <= last / 64; word++) {
		uint64_t from = word == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX;
		uint64_t to = word == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX;

		cpus->words[word] |= from & to;
	}
}

void cpus_add(struct arena *arena, struct cpus *cpus, int cpu)
{
	add_range(arena, cpus, (size_t)cpu, (size_t)cpu);
}

static int malformed(const char *text, const char *cursor, struct pmustat_diag *diag)
{
	diag_set(diag, "write numbers and rising ranges, as in 0-3,8", "'%.64s' is not a CPU list",
		 text);
	diag_point(diag, text, (size_t)(cursor - text));
	return -EINVAL;
}

static int scan_cpu(const char *text, const char **cursor, size_t *cpu, struct pmustat_diag *diag)
{
	const char *digits = *cursor + strspn(*cursor, " \t");
	size_t length = strspn(digits, "0123456789");

	if (!length)
		return malformed(text, digits, diag);
	*cpu = strtoul(digits, NULL, 10);
	if (*cpu >= CPU_LIMIT)
		return diag_fail(diag, -ERANGE, "lscpu lists this machine's CPUs",
				 "CPU %.*s is out of range: the limit is %d", (int)MIN(length, 32),
				 digits, CPU_LIMIT - 1);
	*cursor = digits + length + strspn(digits + length, " \t\r\n");
	return 0;
}

int cpus_parse(struct arena *arena, const char *text, struct cpus *out, struct pmustat_diag *diag)
{
	struct cpus cpus = { 0 };
	const char *cursor = text;

	do {
		size_t first = 0, last;
		int error = scan_cpu(text, &cursor, &first, diag);

		last = first;
		if (!error && *cursor == '-') {
			cursor++;
			error = scan_cpu(text, &cursor, &last, diag);
		}
		if (error)
			return error;
		if (last < first || (*cursor && *cursor != ','))
			return malformed(text, cursor, diag);
		add_range(arena, &cpus, first, last);
	} while (*cursor++);
	*out = cpus;
	return 0;
}

bool cpus_has(const struct cpus *cpus, int cpu)
{
	return cpu >= 0 && (size_t)cpu / 64 < cpus->word_count &&
	       (cpus->words[cpu / 64] >> cpu % 64 & 1);
}

size_t cpus_count(const struct cpus *cpus)
{
	size_t count = 0;

	for (size_t i = 0; i < cpus->word_count; i++)
		count += (size_t)__builtin_popcountll(cpus->words[i]);
	return count;
}

int cpus_next(const struct cpus *cpus, int after)
{
	int first = after + 1;

	for (size_t word = (size_t)first / 64; word < cpus->word_count; word++) {
		uint64_t bits = cpus->words[word];

		if (word == (size_t)first / 64)
			bits &= UINT64_MAX << first % 64;
		if (bits)
			return (int)word * 64 + __builtin_ctzll(bits);
	}
	return NONE;
}

void cpus_print(const struct cpus *cpus, struct buffer *buffer)
{
	const char *separator = "";

	for (int first = cpus_next(cpus, NONE); first != NONE; separator = ",") {
		int last = first;

		while (cpus_has(cpus, last + 1))
			last++;
		buffer_printf(buffer, "%s%d", separator, first);
		if (last > first)
			buffer_printf(buffer, "-%d", last);
		first = cpus_next(cpus, last);
	}
}
