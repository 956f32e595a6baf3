/*
 * Command lines. An option is one row of a table, which says where its value goes:
 *
 *	OPTION('r', "repeat", "N", "run the command N times",
 *	       SETS(struct stat_options, repeats), .most = INT_MAX),
 *
 * The rows drive both the parser and --help, and the shell completions read --help.
 */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/diag.h"

enum {
	OPTIONS_HELP_SHOWN = 1
};

struct option_spec;

/* One use of an option, as its parser gets it. */
struct option_use {
	const struct option_spec *spec;
	const char *name;  /* for messages, as it was typed: "-r" or "--repeat" */
	const char *value; /* NULL where there is none */
	void *field;
	struct arena *arena;
};
typedef int option_parser(const struct option_use *use, struct pmustat_diag *diag);

struct option_spec { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of a row */
	const char *name;     /* without the dashes */
	char letter;	      /* or 0 */
	const char *argument; /* "FILE"; "[FILE]" if it may be left out; NULL for none */
	const char *help;     /* NULL leaves it out of --help */
	const char *needs;    /* the name of an option without which this one is a mistake */

	option_parser *parse;	  /* NULL for an option that changes nothing */
	size_t offset;		  /* of its field, in the set's values */
	uint64_t least, most;	  /* a number's range; a duration's is in nanoseconds */
	const char *const *names; /* for option_choice */
	int constant;		  /* for a parser that several options share */
};

#define OPTION(its_letter, its_name, its_argument, its_help, ...)                       \
	{                                                                               \
		.letter = (its_letter), .name = (its_name), .argument = (its_argument), \
		.help = (its_help), __VA_ARGS__                                         \
	}

/* The field's type decides: a bool becomes true, a list grows, a text or a number is replaced. */
#define SETS(type, field) \
	PARSES(_Generic(((type *)0)->field, bool: option_true, const char *: option_text,        \
			string_list: option_append, unsigned: option_unsigned, uint64_t: option_u64), \
	       type, field)
#define PARSES(parser, type, field) .parse = (parser), .offset = offsetof(type, field)

option_parser option_true, option_false, option_text, option_append, option_unsigned, option_u64;

/* Nanoseconds, in a uint64_t. A unit may follow the number, as in 500ms, 1.5s or 2m. */
option_parser option_milliseconds, option_seconds;

/*
 * An enum. The argument lists what may be given, as in "text|json". The value is the word's index
 * in `names`, which ends with NULL. With the argument "[a|b]", giving no word means the first.
 */
option_parser option_choice;

/* Gives -EINVAL and "NAME cannot be 'VALUE'". */
int option_refuse(const struct option_use *use, const char *remedy, struct pmustat_diag *diag);

struct option_set {
	const char *title;		 /* NULL leaves the set out of --help */
	const struct option_spec *specs; /* ends with a zeroed row */
	void *values;
	const char *only; /* "event;metrics" takes just those rows; NULL takes all */
};

#define OPTION_SET(its_title, its_specs, its_values) \
	((struct option_set){ .title = (its_title), .specs = (its_specs), .values = (its_values) })

static inline struct option_set option_set_only(struct option_set set, const char *names)
{
	set.only = names;
	return set;
}

/* Options that a command lacks, but that people bring from another command or tool. */
struct foreign_option {
	const char *names; /* "-g;--group", with any letter first */
	const char *owner; /* "perf", "hyperfine", "pmustat report" */
	const char *remedy;
};
#define FOREIGN(its_owner, its_names, its_remedy)                                  \
	{                                                                          \
		.owner = (its_owner), .names = (its_names), .remedy = (its_remedy) \
	}

struct command_line {
	struct arena *arena;
	const char *usage;	       /* "pmustat stat [OPTIONS] [--] COMMAND…" */
	const char *summary;	       /* a sentence */
	const char *examples;	       /* lines, each ending in a line break */
	const struct option_set *sets; /* of two rows with one name, the earlier counts */
	size_t set_count;
	const struct foreign_option *foreign; /* ends with a zeroed row; may be NULL */
	bool stop_at_operand; /* the first operand starts another program's command line */
};

/* Gives 0, OPTIONS_HELP_SHOWN or -errno. The operands are argv[*first_operand] onwards. */
int options_parse(const struct command_line *line, int argc, char **argv, int *first_operand,
		  struct pmustat_diag *diag);
