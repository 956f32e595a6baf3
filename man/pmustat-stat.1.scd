pmustat-stat(1)

# NAME

pmustat-stat - count performance events, and report them with their metrics

# SYNOPSIS

*pmustat stat* [_OPTIONS_] [--] [_COMMAND_ [_ARGUMENT_...]]

# DESCRIPTION

Runs _COMMAND_, counts events from its exec to its exit, children included, and reports on standard
error. It takes the options of *perf stat*; *DIFFERENCES FROM PERF* lists the exceptions.

With *-a*, *-C*, *-p* or *-t* it counts that target instead, for as long as _COMMAND_ runs. With no
command it counts until a signal, *--timeout* or *--interval-count* stops it, or the last task of
*-p* and *-t* ends. With no target it counts every CPU where there is no command, or where every
event is an uncore event.

With no *-e* or *-M* it counts a default set. For a command or *-p* it then also finds where the time
went, and opens its report with the cause. That needs no hardware PMU and no perf event, so it works
even where the kernel refuses them. *-x* and *-j* keep to perf's rows.

# OPTIONS

## What to count

*-e*, *--event* _EVENTS_
	Count these events, in perf's syntax: names, raw codes, _pmu_/_terms_/, tracepoints,
	breakpoints, {groups} and :modifiers, joined by commas. *pmustat list events* has the names.

*-M*, *--metrics* _METRICS_
	Compute these metrics or groups of metrics, and count what they need.

*-d*, *--detailed*
	Add first-level and last-level data cache events. *-dd* adds instruction cache and TLB events,
	and *-ddd* prefetches.

*-n*, *--null*
	Leave the default set out, and only take the time.

*-G*, *--cgroup* _CGROUPS_
	Count the first event in the first cgroup, the second in the second, and so on. An empty name
	means no cgroup. A lone name serves every event before it. Needs *-a* or *-C*.

*--all-user*, *--all-kernel*
	Count every event in user space only, or in the kernel only. An event with its own :u or :k
	keeps that. The kernel runs task-clock and cpu-clock in both modes regardless, and a note says so.

*--no-merge*
	Give an event a row for each PMU that counts it. With *-a* or *-C* and no other breakdown, this
	is *-A*.

*--metric-no-group*
	Let a metric's inputs count in different groups. If these take turns, the metric is *estimated*.

*--metric-no-merge*
	Do not let metrics share a counter.

*--rerun*
	Run the command once for each group, so that nothing is multiplexed. Every run counts
	instructions too, and the counts of runs that differ by over 2% are *suspect*.
	Not with *-I*.

*--simulate*[=all]
	Run the command under Valgrind, and count user mode's instructions. That needs no counters, and
	repeats exactly. With *all*, also model caches and branches. The command runs 20 to 200 times
	slower, and gets only the environment variables that it names or that tell programs how to run.

## Where to count

*-a*, *--all-cpus*
	Count everything on every CPU.

*-C*, *--cpu* _CPUS_
	Count everything on these CPUs, such as 0-3,8.

*-p*, *--pid* _PIDS_
	Count every thread of these running processes, which are never stopped, and the children that
	they start. Where one is born during the attach, pmustat attaches again. Commas or white space
	separate the ids. *-p* and *-t* override *-a* and *-C*, with a note.

*-t*, *--tid* _TIDS_
	Count these running threads.

*--for-each-cgroup* _CGROUPS_
	Count every event in each of these cgroups, which may be regular expressions. Needs *-a* or *-C*. A
	cgroup that is removed and made again is counted again; if work was missed, its counts are *suspect*.

*-i*, *--no-inherit*
	Leave out child processes and new threads.

*-A*, *--no-aggr*
	Give each CPU and each PMU its own row. Needs *-a* or *-C*.

*--per-core*, *--per-die*, *--per-socket*, *--per-node*
	Give each core, die, socket or NUMA node its own row. Needs *-a* or *-C*.

*--per-thread*
	Give each thread its own row. Needs *-p*, *-t* or *-a*. With *-a*, text, *-x* and *-j* leave out
	the threads that counted nothing.

## When to count

*-I*, *--interval-print* _MS_
	Report what was counted every _MS_ milliseconds, from 1 up. Deadlines are multiples of _MS_ from
	the start, so a late interval does not move the next one. Intervals that a stall of more than 50
	ms has swallowed are reported as one.

*--interval-count* _N_
	Stop counting after _N_ intervals. A command runs on to its end.

*--timeout* _MS_
	Stop counting after _MS_ milliseconds, and send the command SIGTERM. SIGKILL follows after 2
	seconds.

*-D*, *--delay* _MS_
	Start counting _MS_ milliseconds after the command. Intervals and *--timeout* run from then.
	With -1, start disabled and wait for *--control*.

*--control* fd:_CTL_[,_ACK_] | fifo:_CTL_[,_ACK_]
	Read the lines *enable*, *disable* and *ping* from the descriptor or FIFO _CTL_. Once each is
	done, write "ack", a line break and a NUL to _ACK_. With *-I*, each switch ends an interval.
	The command inherits descriptors given with fd:, so it can mark its own phases. Standard error
	gets perf's "Events enabled" and "Events disabled", unless a report for programs goes there.
	While counting is off, hardware events hold no counter.

*-r*, *--repeat* _N_
	Run _N_ times, and give each mean with its standard error. A terminal shows a progress bar. An
	interrupted run, or one in which a task of *-p* or *-t* ends, is the last. It is left out of the
	means, unless it was the first. So are runs that fail, unless all do. With 0, repeat until interrupted: text, *-x*, *-j* and jsonl
	report each run, and the other formats the means.

*--pre* _SCRIPT_, *--post* _SCRIPT_
	Run a shell command, uncounted, before or after each run. If it fails, no more runs follow.

*-S*, *--sync*
	Call *sync*(2) before each run.

## Where the counts go

*-o*, *--output* _FILE_
	Report to _FILE_. Text and *-x* begin with perf's "\# started on" line and an empty one. An
	existing file is replaced only once there is a result. It is refused if it is the command's
	program, its standard input, or a file that the command line names.

*--append*
	Add to the files of *-o*, *--log-fd* and *--record*.

*--log-fd* _FD_
	Report to this open descriptor.

*--record* _FILE_
	Also save the raw counts as they come, for *pmustat report* and *pmustat compare*. In _FILE_, %r
	is the rank that an MPI launcher gave, %h the host name, %p the process id of pmustat, and %% a
	percent sign. A name that several ranks would share is refused. Of ordinary files, it replaces
	only a recording or an empty one. The file has mode 0600, since it holds the command line.

*--no-scale*, *--scale*
	Give multiplexed counts as they were read, or scale them up to the whole time (the default).

*-v*, *--verbose*
	With *--topdown*, also show the events. Show each attribute that is given to *perf_event_open*(2), and the answer, on standard error.

*-q*, *--quiet*
	Write no report. Errors are still shown, and *--record* still records.

## The report

*--format* text|json|jsonl|csv|markdown|html
	Choose one of pmustat's own formats. jsonl gives a document on a line for each interval.

*-x*, *--field-separator* _SEP_
	Write perf 6.12's columns, with _SEP_ between them.

*-j*, *--json-output*
	Write perf 6.12's JSON, an object on each line. Neither layout has room for notes. These go to
	standard error, unless the report goes there and it is no terminal: use *-o* to get both.

*--metric-only*
	Show the metrics without the counts.

*-B*, *--big-num*, *--no-big-num*
	In text, group digits in thousands (the default), or do not.

*--table*
	With *-r*, show the time of each run.

*--summary*
	With *-I* and *-x* or *-j*, follow the intervals with the totals. The other formats always do.

*--no-csv-summary*
	With *-x* and *--summary*, leave out the word "summary" before the totals.

*--interval-clear*
	Clear the terminal before each interval.

*--topdown*
	Draw the top-down tree, and say what limits the program and what to run next.

*--td-level* _N_
	Go _N_ levels down that tree: 2 by default, and all of them with 0.

*--explain*
	Show each metric's meaning, its formula on this core, its inputs and its errata.

## Machine and catalogue

*--catalog* _NAME_|_PATH_
	Search this catalogue first: an imported one, a JSON file or a directory.

*--literal* _NAME_=_VALUE_
	Set a formula's \#_NAME_.

*--sysroot* _DIR_
	Read the PMUs and topology from a captured /proc and /sys, and count on this machine. The report
	says so. An event is not supported where the captured cores, or its PMU, are not this machine's.

*--machine* _NAME_
	Refused here, since another CPU's codes would count something else. *pmustat plan* and
	*pmustat report* take it.

# SIGNALS

SIGINT, SIGTERM, SIGHUP and SIGQUIT are passed on to the command, except where the terminal has
already sent them to it. Counting goes on until the command ends. Then the counts are reported and
recorded, no further run starts, and descendants that the command left get SIGTERM, and SIGKILL
after 2 seconds. A daemon that already has its own session stays. A SIGTERM that comes more than 2
seconds after the first signal kills the command. Where Ctrl-C ended the work, pmustat ends by
SIGINT too, so that a shell leaves its loop.

SIGUSR1, SIGUSR2 and SIGALRM are passed on and change nothing else. With no command they end the
count. While the report's pipe is full, signals and deadlines wait for its reader.

A signal that *kill*(2) sends to the whole process group cannot be told from one sent to pmustat
alone, so the command may get it twice.

A signal that was ignored when pmustat started, as under *nohup*(1), stays ignored. The exception is
*kill -INT* on a script's background job: it stops the count, and reaches a command that ignores it
as SIGTERM.

The command gets the descriptors, signal mask, dispositions, limits and environment that pmustat was
given, less *--log-fd*. If pmustat is killed, the command gets SIGTERM.

# EXIT STATUS

[[ *Status*
:< *Meaning*
|  the command's
:  It ran. Over several runs, the first status that was not 0.
|  128+_N_
:  Signal _N_ ended the command, or a count that had none, or the runs before the last.
|  125
:  pmustat failed: a usage error, a refusal by the kernel of events that you asked for, a failed *--pre* or *--post*, or a report or recording that could not be written.
|  126
:  The command could not be run.
|  127
:  The command was not found.

Where the report or the recording cannot be written, the other is still completed and the command
runs to its end.

# PERMISSIONS

When the kernel refuses, the message names the cause and the command that fixes it, and
*pmustat info* gives the same diagnosis. Where only user space may be counted, pmustat does that,
says so once, and marks each event with :u. It raises its own soft descriptor limit as needed.

The kernel stops counting a task that runs a set-user-ID program such as *sudo*, one with file
capabilities, or one that you may not read. pmustat compares its counts with the kernel's own
accounts of the command or the processes, and where work is missing the counts are *suspect*. With
*-t* there are no such accounts.

# CPU HOTPLUG

A CPU that goes offline keeps its counts. One that comes online is counted from a moment later, so
with *-a* the counts are then *suspect*. On mixed cores they are also *suspect* where the task ran on a
core type that was offline at the start.

# LIMITS

A request may have 16,384 events, names of 1,024 bytes, formulas nested 256 deep, and CPU numbers up
to 65,535. Anything larger is refused before the command starts.

# DIFFERENCES FROM PERF

This table compares with perf 6.12. A refused option is an error that names it.

[[ *perf stat*
:< *pmustat stat*
|  *record*, *report*
:  Refused. Use *--record* and *pmustat report*.
|  *-b*, *--bpf-prog*, *--bpf-counters*, *--bpf-attr-map*
:  Refused. There is no BPF.
|  *-T*, *--transaction*, *--smi-cost*, *--iostat*, *--pfm-events*
:  Refused. Name the events with *-e*.
|  *--per-cache*, *--per-cluster*, *--percore-show-thread*
:  Refused. Use *--per-core*, *--per-die*, *-A* or *-C*.
|  *--cputype*, *--pmu-filter*, *--hybrid-merge*
:  Refused. Each core type and the true total are always shown.
|  *--metric-no-threshold*
:  Refused. A threshold never costs a counter.
|  *-g*, *--group* (older perf)
:  Refused. Put the events in {braces}.
|  *--filter*, *--record-tpebs*, *--tpebs-mode*, *--no-affinity*, *--hide-zero-events*
:  Refused.
|  *--no-*_OPTION_, to undo any option
:  Refused, except for those listed above.
|  perf config
:  Not read.
|  Exit status
:  Always as above. perf may give 0 after a failure, a crash, *--timeout* or a lost report.
|  SIGTERM, SIGHUP
:  Reach the command, and the counts are kept.
|  SIGUSR1, SIGUSR2, SIGALRM
:  Reach the command, and the count goes on.
|  Text report
:  Has its own layout, with the metrics and their trust in a block.
|  *-x*
:  Quotes a field that holds the separator, a quote or a line break, as RFC 4180 does.
|  *-x* with *-j*, or an empty separator
:  Refused.
|  Figures in *-x* and *-j*
:  One that is not exact says so, after its unit or under the key "trust".
|  *-A*
:  Adds no " [software]" to an event's name.
|  user_time, system_time
:  Are the whole command's, even with *-a*, *-D* or *--control*. Not counted with *-p* or *-t*, or for one interval.
|  *--all-user*, *--all-kernel*
:  Do not override an event's own :u or :k.
|  Locale
:  Never changes the output.
|  Mixed cores
:  A core type's count is not scaled up to the whole run.
|  Event codes
:  A name whose code means something else on this core is not supported, not counted.
|  *-e*
:  An empty entry is skipped with a note. A repeated term is not ORed with the first.
|  Formulas
:  A stray character is an error, and <= is never read as <.
|  *-I*
:  Does not drift, and may be used with *--timeout*.
|  A task that slept throughout
:  Counts 0, where perf prints <not counted>.
|  *--control*
:  The elapsed time leaves out the time spent disabled. A command that names an event gives status 125.
|  *--post*
:  Runs after a failed command too.
|  *-r*
:  Stops at a signal or when a target ends, and may be used with *--metric-only*.
|  *--per-*\*
:  Two different breakdowns are an error.
|  *--no-merge*
:  Works on a command too.
|  *--log-fd*
:  Is closed for the command.

# EXAMPLES

Cache and branch metrics, as the mean of five runs:

	pmustat stat -M Cache,Branch -r 5 -- ./solver

What limits a running server:

	pmustat stat --topdown -p "$(pidof server)" -- sleep 10

The whole machine each second, in perf's columns:

	pmustat stat -a -I 1000 -x, -o counts.csv -e cycles,instructions

A recording for each rank of an MPI job:

	mpirun pmustat stat -q --record 'run.%r.jsonl' -- ./app

# SEE ALSO

*pmustat-list*(1), *pmustat-info*(1), *pmustat-plan*(1), *pmustat-report*(1), *perf-stat*(1),
*perf_event_open*(2)
