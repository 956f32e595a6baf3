#include "source/valgrind/conditions.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "base/file.h"
#include "base/text.h"
#include "symbols/elf_file.h"

enum {
	SEARCHED_SIZE_LIMIT = 256 << 20
};

static bool matches_any(const char *name, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (!fnmatch(*patterns, name, 0))
			return true;
	return false;
}

static bool is_word_letter(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

static bool has_word(const struct buffer *text, const char *word)
{
	const char *start = text->bytes ? text->bytes : "", *end = start + text->length;
	size_t length = strlen(word);

	for (const char *at = start; (at = memmem(at, (size_t)(end - at), word, length)); at++)
		if ((at == start || !is_word_letter(at[-1])) &&
		    (at + length == end || !is_word_letter(at[length])))
			return true;
	return false;
}

static const char *const shells = "sh;ash;bash;dash;ksh;mksh;zsh;csh;tcsh;fish";

/* Appends the programs and scripts that a word names; a shell's command line may name several. */
static void add_named_files(struct arena *arena, const char *word, struct buffer *text)
{
	char *rest = arena_strdup(arena, word);

	for (const char *name; (name = strsep(&rest, " \t\n;|&()<>'\""));) {
		const char *path = *name ? file_find_program(arena, name) : NULL;
		struct stat status;

		/* A shell knows many names that its script has no use for. */
		if (path && name_in_list(path_base(name), shells, ';'))
			continue;
		if (!path && !stat(name, &status) && S_ISREG(status.st_mode) &&
		    status.st_size < 1 << 20)
			path = name;
		if (path)
			file_read(path, SEARCHED_SIZE_LIMIT, text);
		buffer_putc(text, '\n');
	}
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

string_list fixed_environment(struct arena *arena, const char *const *command)
{
	static const char *const always[] = { "PATH",	"HOME",		  "TMPDIR",
					      "TZ",	"LANG",		  "LC_*",
					      "LD_*",	"GLIBC_TUNABLES", "MALLOC_*",
					      "*OMP_*", "*_NUM_THREADS",  "PYTHON*",
					      "PERL5*", "VALGRIND_LIB",	  NULL };
	static const char *const never[] = { "_", "SHLVL", "PWD", "OLDPWD", NULL };
	static const char *const seeds[] = { "PYTHONHASHSEED", "PERL_HASH_SEED" };
	CLEANUP(buffer_release) struct buffer text = { 0 };
	string_list kept = { 0 };

	for (; *command; command++) {
		buffer_printf(&text, "%s\n", *command);
		add_named_files(arena, *command, &text);
	}
	for (char **entry = environ; *entry; entry++) {
		const char *name = arena_strndup(arena, *entry, strcspn(*entry, "="));

		if (*name && !matches_any(name, never) &&
		    (matches_any(name, always) || has_word(&text, name)))
			vector_push(arena, &kept, *entry);
	}
	for (size_t i = 0; i < ARRAY_SIZE(seeds); i++)
		if (!getenv(seeds[i]))
			vector_push(arena, &kept, arena_printf(arena, "%s=0", seeds[i]));
	if (kept.count)
		qsort(kept.items, kept.count, sizeof(*kept.items), by_text);
	return kept;
}

const char *cpu_features(struct arena *arena)
{
#if defined(__x86_64__) || defined(__i386__)
	unsigned a, b, c = 0, d, extended = 0;

	/*
	 * Valgrind shows a program one of a few CPUs, by these. __builtin_cpu_supports would run
	 * cpuid at every start of pmustat, and a hypervisor makes that slow.
	 */
	__get_cpuid_count(7, 0, &a, &extended, &b, &d);
	__get_cpuid(1, &a, &b, &c, &d);
	return arena_printf(arena, "sse2%s%s%s", c & bit_SSE4_2 ? " sse4.2" : "",
			    c & bit_AVX ? " avx" : "", extended & bit_AVX2 ? " avx2" : "");
#else
	return arena_printf(arena, "hwcap %lx %lx", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
#endif
}

const char *describe_library(struct arena *arena, const char *path)
{
	struct elf_file file;

	if (!elf_file_describe(path, &file))
		return NULL;
	return arena_printf(arena, "%s build %.12s", path_base(path), file.build_id);
}
