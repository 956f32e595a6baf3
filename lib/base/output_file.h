/*
 * Opens every file that pmustat writes. What goes to an ordinary file first collects in an unnamed
 * one, so that a failure before there is a result leaves the old contents as they were. Pipes,
 * devices and descriptors that we inherited are written directly.
 *
 *	output_file_open, write to `fd`, output_file_finish; then output_file_close in any case
 */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/diag.h"

/* A file that the command reads, and that no output may replace under any name. */
struct input_file {
	const char *path; /* NULL for standard input */
	const char *role; /* for the message: "the program that is measured" */
	/* Of a folder, the files that are read: ".json;.csv", or "" for all. NULL for none. */
	const char *extensions;
};
typedef VECTOR(struct input_file) input_file_list;

struct output_options {
	const char *path;   /* NULL for `fd` */
	int fd;		    /* an inherited descriptor, which stays open */
	const char *option; /* what named the file, for messages: "-o" */
	input_file_list inputs;

	/* Unless NULL, only an empty file or one that starts like this is replaced or added to. */
	const char *signature;
	const char *kind; /* what the signature stands for: "a recording" */

	bool append;
	bool private;	/* mode 0600 */
	bool exclusive; /* refuse a file that another exclusive writer has open */
	bool followed;	/* keep the inode, for tail -f */
	bool atomic;	/* only ever renamed into place: programs may have the old file mapped */
};

struct output_file {
	int fd;		  /* keeps its number until the end */
	const char *name; /* for messages: the path, "standard output", "descriptor 3" */

	struct output_options options;
	bool owns_fd, is_pending, is_placeholder;
	int old_fd;	       /* the file that is to be replaced, or NONE */
	char target[PATH_MAX]; /* that file's path, without symbolic links */
	char label[32];
};

/* The options' strings must outlive the file. No child process inherits a file that this opens. */
int output_file_open(struct output_file *file, const struct output_options *options,
		     struct pmustat_diag *diag);

/*
 * For a result that comes in parts, such as intervals. If anything has been written, it takes the
 * place of the old contents now, and later writes go straight to the file and survive a kill.
 */
int output_file_publish(struct output_file *file, struct pmustat_diag *diag);

/* Publishes the whole result, and reports a failure that only closing the file reveals. */
int output_file_finish(struct output_file *file, struct pmustat_diag *diag);

/* Drops what has not been published. It accepts a file that is zeroed, or that failed to open. */
void output_file_close(struct output_file *file);

/* Describes a failed write to `fd`, and gives `error`. */
int output_file_fail(const struct output_file *file, int error, struct pmustat_diag *diag);

/* Whether this output goes to the ordinary file at `path`. */
bool output_file_is(const struct output_file *file, const char *path);

/* The whole sequence, for contents that are in memory. */
int output_file_save(const struct output_options *options, const void *bytes, size_t size,
		     struct pmustat_diag *diag);
