/* A CPU list must print as a list of as many CPUs. */
#include <stdlib.h>

#include "base/cpus.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(buffer_release) struct buffer printed = { 0 };
	struct pmustat_diag diag;
	struct cpus first, second;

	if (cpus_parse(arena, arena_strndup(arena, (const char *)data, size), &first, &diag))
		return 0;
	cpus_print(&first, &printed);
	if (cpus_parse(arena, buffer_text(&printed), &second, &diag) ||
	    cpus_count(&first) != cpus_count(&second))
		abort();
	return 0;
}
