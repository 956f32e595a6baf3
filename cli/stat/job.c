#include "stat/job.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"

/* Slurm is last: under mpirun in a Slurm job, its variables describe the launcher's daemons. */
static const struct launcher {
	const char *rank, *size;
} launchers[] = {
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
	{ "PMI_RANK", "PMI_SIZE" },
	{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS" },
	{ "SLURM_PROCID", "SLURM_NTASKS" },
};

static int environment_number(const char *name)
{
	const char *text = getenv(name);
	uint64_t number;

	return text && text_to_u64(text, &number) && number <= INT_MAX ? (int)number : NONE;
}

int job_describe(struct arena *arena, struct measurement *measurement,
		 struct pmustat_diag *diag __attribute__((unused)))
{
	const char *source = NULL;
	struct utsname system;

	measurement->rank = measurement->rank_count = NONE;
	for (size_t i = 0; i < ARRAY_SIZE(launchers) && measurement->rank_count == NONE; i++) {
		int rank = environment_number(launchers[i].rank);
		int size = environment_number(launchers[i].size);

		if (rank == NONE || (source && !text_equal(source, launchers[i].rank)))
			continue;
		source = launchers[i].rank;
		measurement->rank = rank;
		measurement->rank_count = size > rank ? size : NONE;
	}
	measurement->host = arena_strdup(arena, uname(&system) ? "unknown" : system.nodename);
	return 0;
}

static int put_field(struct buffer *path, const struct measurement *measurement, char field,
		     struct pmustat_diag *diag)
{
	switch (field) {
	case 'r':
		if (measurement->rank == NONE)
			return diag_fail(
				diag, -EINVAL,
				"start pmustat with mpirun or srun, or use %h and %p",
				"--record has %%r, but no launcher has given this process a rank");
		buffer_put_u64(path, (uint64_t)measurement->rank);
		return 0;
	case 'h':
		for (const char *letter = measurement->host; *letter; letter++)
			buffer_putc(path, *letter == '/' ? '_' : *letter);
		return 0;
	case 'p':
		buffer_put_u64(path, (uint64_t)getpid());
		return 0;
	case '%':
		buffer_putc(path, '%');
		return 0;
	default:
		return diag_fail(
			diag, -EINVAL,
			"write %r for the rank, %h for the host, %p for the process or %% for %",
			"--record has a %% that means nothing");
	}
}

int job_expand_path(struct arena *arena, const struct measurement *measurement, const char *pattern,
		    const char **path, struct pmustat_diag *diag)
{
	CLEANUP(buffer_release) struct buffer expanded = { 0 };

	for (const char *cursor = pattern; *cursor; cursor++) {
		int error;

		if (*cursor != '%') {
			buffer_putc(&expanded, *cursor);
			continue;
		}
		error = put_field(&expanded, measurement, cursor[1], diag);
		if (error) {
			diag_point(diag, pattern, (size_t)(cursor - pattern));
			return error;
		}
		cursor++;
	}
	*path = arena_strdup(arena, buffer_text(&expanded));
	return 0;
}
