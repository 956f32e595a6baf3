/* The options that several commands share. */
#pragma once

#include "document/format.h"
#include "options.h"
#include "platform/platform.h"
#include "read/reader.h"

/* Set `arena`, and zero the rest. */
struct shared_options {
	struct arena *arena;
	struct platform_options platform;
	enum format format;
};

/* --machine, --sysroot, --catalog and --literal. */
struct option_set shared_option_set(struct shared_options *options);

/* --format, for a command that writes only these two. */
struct option_set text_or_json_option_set(struct shared_options *options);

/* What perf's saved output does not say about itself. */
struct option_set reader_option_set(struct reader_options *options);

/* The row for --format, with the formats that this command writes: "text|json". */
#define FORMAT_OPTION(type, field, formats)                                                 \
	OPTION(0, "format", formats, "text by default", PARSES(option_choice, type, field), \
	       .names = format_names)

extern const char *const format_names[];
