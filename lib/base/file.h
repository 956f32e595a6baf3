/* Small files and directories. Each call returns 0 or -errno. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

/* Appends a whole file. Past `limit` bytes it gives -EFBIG. */
int file_read(const char *path, size_t limit, struct buffer *contents);

/* A sysfs or proc attribute, without the white space around it. */
int file_read_attribute(struct arena *arena, const char *path, const char **text);

/* The names in a directory, sorted with numbers in numeric order, less those that start with a dot.
 */
int file_list(struct arena *arena, const char *path, string_list *names);

/* Where a shell would find the program: in PATH, unless its name has a slash. NULL for nowhere. */
const char *file_find_program(struct arena *arena, const char *name);

/* As far as it can: where a failure matters, making the file itself fails too. */
void file_make_parents(char *path);

/* Makes a private folder under $TMPDIR. Its path is set even where that fails. */
int file_make_scratch(struct arena *arena, const char **path);

/* Removes a folder and all that it holds, as far as it can. It follows no symbolic link. */
void file_remove_tree(const char *path);
