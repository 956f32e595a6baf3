/*
 * A source of counts: perf_event_open, the kernel's accounts of a process, a simulator. Each is a
 * folder here and an entry in table.c. lib/session calls the operations, in the order of struct
 * source_ops; any of them may be NULL.
 *
 * A session has one main source, which the caller names, and every further one that `joins` it.
 */
#pragma once

#include <sys/resource.h>

#include "events/request.h"
#include "plan/plan.h"
#include "platform/platform.h"

#define NO_DEADLINE UINT64_MAX

/* What a caller asks of a session. */
struct source_options {
	struct platform *platform;
	struct request request;
	struct target target;
	struct plan_options plan;
	bool in_library;    /* the counts are for regions of the calling program */
	bool no_user_reads; /* there, counters are read with system calls alone */

	bool slows_command;	 /* the main source does, so the command's times mean nothing */
	const char *main_source; /* its name; NULL for "perf_event" */
	void *context;		 /* that source's own options and results, as its header says */
};

/* The measurement while sources may still add to it. Its memory is `arena`'s. */
struct preparation {
	struct arena *arena;
	struct selection *resolved; /* the same events, with their encodings */
	struct measured_selection *selection;
	struct measured_plan *plan;
	struct measurement *measurement;
	bool has_other_answers; /* nobody named an event, and the time is broken down in any case */
};

struct command_end {
	int exit_status;     /* as a shell gives it */
	int killed_by;	     /* a signal, or 0 */
	struct rusage usage; /* of the command, and all its descendants that ended before it */
	bool was_outlived;   /* by a descendant that may still have work to do */
};

/* One run, as all of its sources see it. */
struct source_run {
	struct measurement *measurement; /* has the target; a source may add sites */
	struct arena *measurement_arena;
	unsigned run, pass;
	const char *const *command; /* ends with NULL; NULL for none */
	bool start_on_exec;	    /* counting starts at the command's exec, not at `enable` */
	bool may_pause;		    /* counting starts late, or is switched, while the tasks run */
	bool has_event_loop;	    /* `wake` will be called */

	/* The session fills these in as the run goes. */
	struct arena *arena;	       /* freed with the run */
	string_list environment;       /* NAME=VALUE, for the command */
	bool replaces_environment;     /* the command gets no other variable */
	pid_t task;		       /* the command; 0 where there is none */
	uint64_t now_ns;	       /* when this read or switch began */
	bool was_paused;	       /* by a delay or --control */
	bool stopped_early;	       /* no more frames were wanted, and the command went on */
	const struct command_end *end; /* NULL until the command has been waited for */
	const struct rusage *usage; /* the kernel's accounts of the target, for `finish`; or NULL */
	VECTOR(struct count) counts; /* of the frame in hand, once a source has appended to it */
};

struct source {
	const struct source_ops *ops;
	const struct source_options *options;
	void *prepared;			/* for `prepare` to set; every run gets it */
	int first_member, member_count; /* the group of the events that it offered or took */

	/* In a run. */
	struct source_run *run;
	void *state; /* `state_size` zeroed bytes */

	/* `wake` is called when one of these is readable, or at that time. Change them at will. */
	VECTOR(int) descriptors; /* NONE is passed over */
	uint64_t due_ns;	 /* on the monotonic clock; NO_DEADLINE at first and in `wake` */
};

/* Those that give an int give 0, or -errno with the diagnostic, which ends the run. */
struct source_ops {
	const char *name;
	size_t state_size;

	/* Whether it runs beside the main source. NULL for one that is a main source itself. */
	bool (*joins)(const struct source_options *options);

	/* Adds its events to request->offers, and may add to what is requested. */
	void (*offer)(struct source *source, struct arena *arena, struct request *request);

	/*
	 * Once, after the request is resolved. The counters of its offers have its name as their
	 * pmu_name. Those that it does not mark `unsupported` then become its group.
	 */
	int (*prepare)(struct source *source, struct preparation *preparation,
		       struct pmustat_diag *diag);

	/* Before the fork: it may replace run->command, and add to run->environment. */
	int (*wrap)(struct source *source, struct pmustat_diag *diag);

	/* The command exists, and is held before its exec. */
	int (*start)(struct source *source, struct pmustat_diag *diag);
	int (*enable)(struct source *source, bool on, struct pmustat_diag *diag);

	/* `fd` is NONE where `due_ns` has come. Take out one that has hung up: it stays ready. */
	int (*wake)(struct source *source, int fd, struct pmustat_diag *diag);

	/* The command or an orphan of it has ended, and stays in /proc until this returns. */
	void (*child_ended)(struct source *source, pid_t child);

	/* Adds what it counted since the last read: at each interval, and when counting ends. */
	int (*read)(struct source *source, struct frame *frame, struct pmustat_diag *diag);

	/* Adds to the run's last frame, once the command has ended. */
	int (*finish)(struct source *source, struct frame *frame, struct pmustat_diag *diag);

	/* Also where an earlier step failed, or never came. */
	void (*close)(struct source *source);
};

/* The main sources come first, so that the others find their counts in a frame. Ends with NULL. */
extern const struct source_ops *const source_table[];

/* In `prepare`: gives the source's group an event that has no counter, such as duration_time. */
struct measured_counter *source_take_event(const struct source *source,
					   struct preparation *preparation, struct event *event);

/* A site for counts of the whole target, in a measurement with no breakdown. */
uint32_t source_whole_site(struct source_run *run);

/* Adds `count` to the frame for each event of the source's group that has this key. */
void source_add_count(const struct source *source, struct frame *frame, const char *key,
		      struct count count);

void source_append_count(struct source_run *run, struct frame *frame, struct count count);
