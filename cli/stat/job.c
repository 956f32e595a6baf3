#include "stat/job.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

/* The names of the variables that a launcher sets. */
struct launcher {
	const char *rank, *size, *local_size, *job;
};

/*
 * The first that has set a rank is ours. The resource managers come last: when mpirun starts its
 * daemons through one, the ranks inherit variables that describe those daemons.
 */
static const struct launcher launchers[] = {
	{ .rank = "OMPI_COMM_WORLD_RANK",
	  .size = "OMPI_COMM_WORLD_SIZE",
	  .local_size = "OMPI_COMM_WORLD_LOCAL_SIZE",
	  .job = "PMIX_NAMESPACE" },
	{ .rank = "MV2_COMM_WORLD_RANK",
	  .size = "MV2_COMM_WORLD_SIZE",
	  .local_size = "MV2_COMM_WORLD_LOCAL_SIZE" },
	{ .rank = "PMI_RANK", .size = "PMI_SIZE", .local_size = "MPI_LOCALNRANKS" },
	{ .rank = "PMI_ID", .size = "PMI_SIZE", .local_size = "MPI_LOCALNRANKS" },
	{ .rank = "PALS_RANKID",
	  .size = "PMI_SIZE",
	  .local_size = "PALS_LOCAL_SIZE",
	  .job = "PALS_APID" },
	{ .rank = "FLUX_TASK_RANK", .size = "FLUX_JOB_SIZE", .job = "FLUX_JOB_ID" },
	{ .rank = "PMIX_RANK", .job = "PMIX_NAMESPACE" },
	{ .rank = "SLURM_PROCID" },
};

/* Each is NONE where the launcher does not say. */
struct rank_placement {
	int rank, size, local_size;
	const char *job, *step; /* or NULL */
	bool maybe_alone; /* a batch script is task 0 of its whole allocation, yet runs only once */
};

static int environment_number(const char *name)
{
	const char *text = name ? getenv(name) : NULL;
	uint64_t number;

	return text && text_to_u64(text, &number) && number <= INT_MAX ? (int)number : NONE;
}

/* Whether srun started this very process, whichever variable gave the rank. */
static bool is_slurm_task(const struct launcher *launcher, const struct rank_placement *place)
{
	const char *namespace = getenv("PMIX_NAMESPACE");

	if (environment_number("SLURM_PROCID") != place->rank)
		return false;
	return text_equal(launcher->rank, "SLURM_PROCID") ||
	       (namespace && text_starts_with(namespace, "slurm.")) ||
	       (place->size != NONE && place->local_size == NONE &&
		place->size == environment_number("SLURM_STEP_NUM_TASKS"));
}

static void read_slurm_step(struct rank_placement *place)
{
	int tasks = environment_number("SLURM_STEP_NUM_TASKS");

	place->job = getenv("SLURM_JOB_ID");
	place->step = getenv("SLURM_STEP_ID");
	place->maybe_alone = tasks == NONE && !getenv("SLURM_STEP_ID");
	place->size = tasks == NONE ? environment_number("SLURM_NTASKS") : tasks;
	if (tasks != NONE && tasks == environment_number("SLURM_STEP_NUM_NODES"))
		place->local_size = 1;
}

static struct rank_placement find_placement(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
		struct rank_placement place = {
			.rank = environment_number(launchers[i].rank),
			.size = environment_number(launchers[i].size),
			.local_size = environment_number(launchers[i].local_size),
			.job = launchers[i].job ? getenv(launchers[i].job) : NULL,
		};

		if (place.rank == NONE)
			continue;
		if (is_slurm_task(&launchers[i], &place))
			read_slurm_step(&place);
		if (place.size <= place.rank)
			place.size = NONE;
		return place;
	}
	return (struct rank_placement){ .rank = NONE, .size = NONE, .local_size = NONE };
}

void job_describe(struct arena *arena, struct measurement *measurement)
{
	const struct rank_placement place = find_placement();
	struct utsname system;

	measurement->rank = place.rank;
	measurement->rank_count = place.size;
	if (place.job)
		measurement->job = arena_printf(arena, "%s%s%s", place.job, place.step ? "." : "",
						place.step ? place.step : "");
	measurement->started_s = (uint64_t)time(NULL);
	if (uname(&system))
		return;
	measurement->host = arena_strdup(arena, system.nodename);
	measurement->kernel = arena_strdup(arena, system.release);
}

/* A wrapper script may have put the rank there itself, as in run.$PMI_RANK.jsonl. */
static bool has_number(const char *name, int number)
{
	static const char digits[] = "0123456789";

	for (; *(name += strcspn(name, digits)); name += strspn(name, digits))
		if (strtoull(name, NULL, 10) == (unsigned)number)
			return true;
	return false;
}

/* `fields` has the letters that followed a % in the name. */
static bool is_shared_name(const char *pattern, const char *path, const char *fields)
{
	const struct rank_placement place = find_placement();
	const char *slash = strrchr(pattern, '/'), *name = slash ? slash + 1 : pattern;
	struct stat status;

	if (place.rank <= 0 && (place.maybe_alone || (place.size < 2 && place.local_size < 2)))
		return false;
	if (strpbrk(fields, "rp") || (strchr(fields, 'h') && place.local_size == 1))
		return false;
	if (has_number(name, place.rank) || has_number(name, getpid()))
		return false;
	return stat(path, &status) || S_ISREG(status.st_mode);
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
	CLEANUP(buffer_release) struct buffer fields = { 0 };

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
		buffer_putc(&fields, *++cursor);
	}
	*path = arena_strdup(arena, buffer_text(&expanded));
	if (!is_shared_name(pattern, *path, buffer_text(&fields)))
		return 0;
	return diag_fail(diag, -EINVAL,
			 "put %r in the name for the rank, as in --record run.%r.jsonl",
			 "the ranks of this job would all record to %.1024s", *path);
}
