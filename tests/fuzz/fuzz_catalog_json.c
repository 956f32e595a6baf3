/* One JSON file, in any format that we import. Whatever compiles must give a sound image. */
#include <stdint.h>
#include <stdlib.h>

#include "catalog/catalog.h"
#include "catalog/compile/compile.h"
#include "catalog/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(catalog_cleanup) struct catalog *builtin = NULL;
	struct catalog catalog = { .arena = arena, .name = "fuzz" };
	struct compilation result;
	struct pmustat_diag diag;

	if (catalog_open_builtin(&builtin, &diag) ||
	    catalog_compile_text(arena, "alderlake_core.json", (const char *)data, size, builtin,
				 &result, &diag))
		return 0;
	catalog.bytes = (const unsigned char *)result.image.bytes;
	catalog.size = result.image.length;
	if (image_attach(&catalog, true, &diag) || catalog_verify(&catalog, &diag))
		abort();
	buffer_release(&result.image);
	return 0;
}
