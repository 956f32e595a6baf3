/* A build tool: compiles data/ into a C source that holds the built-in image. */
#include <stdio.h>

#include "catalog/catalog.h"
#include "catalog/compile/compile.h"
#include "catalog/image.h"

enum {
	BYTES_PER_LINE = 64
};

static void print_defects(struct compilation *result)
{
	struct catalog catalog = { .name = "built-in",
				   .bytes = (unsigned char *)result->image.bytes,
				   .size = result->image.length };
	struct catalog_defect defect;
	struct catalog_model model;

	if (image_attach(&catalog, false, NULL))
		return;
	for (size_t i = 0; catalog_model_at(&catalog, i, &model); i++)
		for (size_t nth = 0; catalog_defect_at(&model, nth, &defect); nth++)
			fprintf(stderr, "data/%s: %s: %s: %s\n", defect.file, defect.name,
				defect.cause, defect.fix);
}

static void write_source(FILE *file, const struct compilation *result)
{
	fputs("#include <stddef.h>\nconst char catalog_builtin_image[] =\n\"", file);
	for (size_t i = 0; i < result->image.length; i++)
		fprintf(file, "%s\\%o", i % BYTES_PER_LINE ? "" : "\"\n\"",
			(unsigned char)result->image.bytes[i]);
	fprintf(file, "\";\nconst size_t catalog_builtin_size = %zu;\n", result->image.length);
}

/* The folders are among the inputs, so adding or removing a file is seen too. */
static void write_dependencies(FILE *file, const struct compilation *result)
{
	vector_for_each(input, &result->inputs) {
		fputc(' ', file);
		for (const char *byte = *input; *byte; byte++) {
			if (strchr(" #$", *byte))
				fputc(*byte == '$' ? '$' : '\\', file);
			fputc(*byte, file);
		}
	}
	fputc('\n', file);
}

static bool write_file(const char *path, const char *target,
		       void (*write)(FILE *, const struct compilation *),
		       const struct compilation *result)
{
	FILE *file = fopen(path, "w");
	bool written = false;

	if (file) {
		if (target)
			fprintf(file, "%s:", target);
		write(file, result);
		written = !ferror(file);
		written &= fclose(file) == 0;
	}
	if (!written)
		perror(path);
	return written;
}

int main(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	struct compilation result;
	struct pmustat_diag diag;
	bool done;

	if (argc != 4) {
		fputs("usage: embed-catalog DATA OUTPUT.c DEPFILE\n", stderr);
		return 2;
	}
	if (catalog_compile(arena, argv[1], NULL, &result, &diag)) {
		fprintf(stderr, "%s: %s\n", diag.cause, diag.remedy);
		return 1;
	}
	print_defects(&result);
	done = !result.defect_count && write_file(argv[2], NULL, write_source, &result) &&
	       write_file(argv[3], argv[2], write_dependencies, &result);
	buffer_release(&result.image);
	return done ? 0 : 1;
}
