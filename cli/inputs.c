#include "inputs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "catalog/store.h"

static const char argument_role[] = "a file that the command names";

static void add(struct arena *arena, input_file_list *inputs, const char *path, const char *role,
		const char *extensions)
{
	vector_push(arena, inputs,
		    (struct input_file){ .path = path, .role = role, .extensions = extensions });
}

void inputs_add_file(struct arena *arena, input_file_list *inputs, const char *path)
{
	add(arena, inputs, text_equal(path, "-") ? NULL : path, "an input", NULL);
}

void inputs_add_catalog(struct arena *arena, input_file_list *inputs, const char *source)
{
	add(arena, inputs, source, "the source of a catalogue", ".json;.csv");
}

void inputs_add_platform(struct arena *arena, input_file_list *inputs,
			 const struct platform_options *platform)
{
	static const char *const captured[] = { "proc", "sys" };

	vector_for_each(source, &platform->catalogs) {
		const char *imported = store_find(arena, *source);

		inputs_add_catalog(arena, inputs, imported ? imported : *source);
	}
	if (!platform->sysroot || text_equal(platform->sysroot, "/"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(captured); i++)
		add(arena, inputs, arena_printf(arena, "%s/%s", platform->sysroot, captured[i]),
		    "a file of --sysroot", "");
}

/* Finds it as execvp does. */
static void add_program(struct arena *arena, input_file_list *inputs, const char *name)
{
	const char *path = strchr(name, '/') ? name : file_find_program(arena, name);

	if (path)
		add(arena, inputs, path, "the program that is to run", NULL);
}

/* A name may stand within a word: --input=FILE, -fFILE, @FILE, or sh -c 'sort <FILE'. */
static void add_parts(struct arena *arena, input_file_list *inputs, const char *word,
		      const char *separators)
{
	while (*(word += strspn(word, separators))) {
		size_t length = strcspn(word, separators);
		const char *part = arena_strndup(arena, word, length);

		add(arena, inputs, part, argument_role, NULL);
		if (length > 2 && part[0] == '-' && part[1] != '-')
			add(arena, inputs, part + 2, argument_role, NULL);
		word += length;
	}
}

static void add_argument(struct arena *arena, input_file_list *inputs, const char *word)
{
	add(arena, inputs, word, argument_role, NULL);
	/* The first pass keeps the names that have spaces, and the second those that have commas.
	 */
	add_parts(arena, inputs, word, "'\"=");
	if (strpbrk(word, " \t\n;&|<>()`"))
		add_parts(arena, inputs, word, " \t\n;&|<>()`'\"=");
	if (strpbrk(word, "@,:"))
		add_parts(arena, inputs, word, " \t\n;&|<>()`'\"=@,:");
}

void inputs_add_command(struct arena *arena, input_file_list *inputs, const char *const *command)
{
	if (!command)
		return;
	add_program(arena, inputs, command[0]);
	add(arena, inputs, NULL, "the command's standard input", NULL);
	while (*++command)
		add_argument(arena, inputs, *command);
}

void inputs_add_script(struct arena *arena, input_file_list *inputs, const char *script)
{
	if (!script)
		return;
	script += strspn(script, " \t");
	add_program(arena, inputs, arena_strndup(arena, script, strcspn(script, " \t\n;&|<>")));
	add_argument(arena, inputs, script);
}
