#include "source/perf_event/attempt.h"

#include <sys/resource.h>

static void describe(const struct attempt *attempt, union wide_attr *wide)
{
	const struct encoding *encoding = &attempt->encoding;
	struct perf_event_attr *attr = &wide->attr;
	bool leads = attempt->leader_fd == NONE;

	memset(wide, 0, sizeof(*wide));
	if (attempt->sampling)
		*attr = *attempt->sampling;
	attr->size = sizeof(wide->words);
	attr->type = encoding->type;
	attr->config = encoding->config[0];
	attr->config1 = encoding->config[1];
	attr->config2 = encoding->config[2];
	wide->words[CONFIG3_WORD] = encoding->config[3];
	attr->bp_type = encoding->bp_type;
	attr->precise_ip = encoding->precise_ip;
	attr->exclude_user = encoding->exclude_user;
	attr->exclude_kernel = encoding->exclude_kernel;
	attr->exclude_hv = encoding->exclude_hv;
	attr->exclude_idle = encoding->exclude_idle;
	attr->exclude_host = encoding->exclude_host;
	attr->exclude_guest = encoding->exclude_guest;
	if (!attempt->sampling)
		attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				    PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->inherit = attempt->inherit;
	attr->disabled = leads;
	attr->enable_on_exec = leads && attempt->on_exec;
	attr->pinned = leads && encoding->pinned;
	attr->exclusive = leads && encoding->exclusive;
}

static int open_once(const struct counting_options *options, const struct attempt *attempt)
{
	const struct kernel *kernel = options->kernel;
	unsigned long flags =
		PERF_FLAG_FD_CLOEXEC | (attempt->in_cgroup ? PERF_FLAG_PID_CGROUP : 0);
	union wide_attr wide;
	int fd;

	describe(attempt, &wide);
	fd = kernel->open(kernel->context, &wide.attr, attempt->pid, attempt->cpu,
			  attempt->leader_fd, flags);
	if (options->trace && attempt->name)
		options->trace(attempt->name, &wide, attempt->pid, attempt->cpu, fd);
	return fd;
}

int attempt_open(const struct counting_options *options, const struct attempt *attempt)
{
	int fd = open_once(options, attempt);

	if (fd == -EMFILE && raise_descriptor_limit(options, UINT64_MAX))
		fd = open_once(options, attempt);
	return fd;
}

int attempt_test(const struct counting_options *options, const struct attempt *attempt)
{
	int fd = attempt_open(options, attempt);

	if (fd < 0)
		return fd;
	options->kernel->close(options->kernel->context, fd);
	return 0;
}

struct encoding user_clock_encoding(void)
{
	return (struct encoding){ .type = PERF_TYPE_SOFTWARE,
				  .config = { PERF_COUNT_SW_TASK_CLOCK },
				  .exclude_kernel = true,
				  .exclude_hv = true };
}

bool raise_descriptor_limit(const struct counting_options *options, uint64_t wanted)
{
	struct rlimit limit;

	if (options->in_library || getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur > wanted ||
	    limit.rlim_cur == limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}
