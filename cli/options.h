/* Command lines: one table for each set of options drives both parsing and --help. */
#pragma once

#include "document/format.h"
#include "platform/platform.h"

enum {
	OPTIONS_HELP_SHOWN = 1
};

struct option_spec {
	int id;		      /* the short option's letter, or from OPTION_LONG_ONLY up */
	const char *name;     /* without the dashes */
	const char *argument; /* "FILE", or "[FILE]" after an optional =; NULL for none */
	const char *help;     /* NULL to leave it out of --help */
};
enum {
	OPTION_LONG_ONLY = 256
};

struct option_set {
	const char *title;
	const struct option_spec *specs; /* ends with a zeroed entry */
	int (*take)(void *context, int id, const char *value, struct pmustat_diag *diag);
	void *context;
};

struct command_line {
	const char *usage;    /* "pmustat stat [OPTIONS] [--] COMMAND…" */
	const char *summary;  /* a sentence */
	const char *examples; /* lines, each ending in a line break */
	const struct option_set *sets;
	size_t set_count;
	bool stop_at_operand; /* the first operand starts another program's command line */
};

/*
 * Gives 0, OPTIONS_HELP_SHOWN or -errno. The operands are argv[*first_operand] onwards. An unknown
 * option is an error that gives the nearest ones.
 */
int options_parse(const struct command_line *line, int argc, char **argv, int *first_operand,
		  struct pmustat_diag *diag);

/* An option's value as a whole number in a range. */
int option_number(const char *option, const char *value, uint64_t low, uint64_t high, uint64_t *out,
		  struct pmustat_diag *diag);

/* The value of --decimal-mark, for saved perf output. */
int option_decimal_mark(const char *value, char *out, struct pmustat_diag *diag);

/* --machine, --sysroot, --catalog, --literal and --format. Set `arena`, and zero the rest. */
struct shared_options {
	struct arena *arena;
	struct platform_options platform;
	enum format format;
};
struct option_set shared_option_set(struct shared_options *options);

/* For a command that writes only some formats: `allowed` has a bit for each. */
int require_format(enum format format, unsigned allowed, struct pmustat_diag *diag);
