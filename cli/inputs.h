/* Lists the files that a command reads, so that output_file_open can refuse to replace one. */
#pragma once

#include "base/output_file.h"
#include "platform/platform.h"

/* A file that the user named; "-" is standard input. */
void inputs_add_file(struct arena *arena, input_file_list *inputs, const char *path);

/* A catalogue's file or folder, or the name of an imported one. */
void inputs_add_catalog(struct arena *arena, input_file_list *inputs, const char *source);

/* What --catalog and --sysroot name. */
void inputs_add_platform(struct arena *arena, input_file_list *inputs,
			 const struct platform_options *platform);

/* A workload's program, its standard input and the files that its arguments name. NULL is none. */
void inputs_add_command(struct arena *arena, input_file_list *inputs, const char *const *command);

/* The same for a shell command line, or NULL. */
void inputs_add_script(struct arena *arena, input_file_list *inputs, const char *script);
