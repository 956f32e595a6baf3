pmustat-report(1)

# NAME

pmustat-report - compute metrics from a recording, or from what perf stat printed

# SYNOPSIS

*pmustat report* [_OPTIONS_] _FILE_...

*pmustat report --merge* [_OPTIONS_] _RECORDING_...

# DESCRIPTION

Each _FILE_ is a recording from *pmustat stat --record*, or the output of *perf stat* as text, *-x* or
*-j*, however it was pasted or saved. *-* is standard input. The report goes to standard output, with
a measurement for each file.

A recording gives the report that the live run gave. One that was cut off reads up to its last whole
line. For perf's output, the report opens with what the counts show, gives every metric that they
allow, and ends with the *perf stat* command that would tell more. A count that contradicts the figure
beside it is *suspect*. perf's own figures are kept only where it hides their counts.
The CPU is that of *--machine*, or else is told from the names of the PMUs and events, with a note.
The CPU that *report* runs on plays no part.

# OPTIONS

*-M*, *--metrics* _LIST_
	Compute these metrics and groups. One that lacks events names them.

*--machine* _NAME_
	The CPU that the counts came from, such as *neoverse-n2-r0p0*, *power10*,
	*cortex-a53+cortex-a57* or *0x410fd493*.

*--sysroot* _DIR_
	Take the CPU from a captured _/proc_ and _/sys_ instead.

*--catalog* _NAME_|_PATH_
	Search this catalogue first. A recording's metrics are computed again from it.

*--literal* _NAME_=_VALUE_
	Set a formula's #_NAME_.

*--decimal-mark* _MARK_
	*.* or *,* to settle a number such as 1,234 where nothing else in the file does.

*-a*, *--all-cpus*
	perf counted machine-wide, which its *-x*, *-j* and *-I* layouts do not say. This settles how
	the counts of mixed cores add up.

*--no-scale*
	perf ran with *--no-scale*, which its output does not say.

*-v*, *--verbose*
	With *--topdown*, also show the events.

*--by* function|line|file|object|thread, *--top* _N_, *--symbols* _DIR_
	Show a recorded profile, which may also have the formats folded and pprof; see
	*pmustat-profile*(1).

*--merge*
	Add up the recordings of an MPI job's ranks. This gives the job's totals; each metric from the
	summed counts of each CPU model and revision, with its minimum, mean, maximum and outlying
	ranks; and the ranks that are missing or cut off.

*-o*, *--output* _FILE_
	Write the report to _FILE_.

*--format*, *-x*, *-j*, *--metric-only*, *--big-num*, *--no-big-num*, *--table*, *--summary*,
*--no-csv-summary*, *--interval-clear*, *--topdown*, *--td-level* and *--explain* are as in *pmustat-stat*(1).

# EXIT STATUS

0, or 2 after an error. A file that holds no counts is an error, as is a line of perf's output that is
longer than 1 MiB.

# EXAMPLES

```
pmustat report run.jsonl
pmustat report --machine neoverse-n2-r0p0 -M TopdownL1 bug-report.txt
perf stat -x, ./app 2>&1 | pmustat report --format json -
pmustat report --merge run.*.jsonl
```

# SEE ALSO

*pmustat*(1), *pmustat-stat*(1), *pmustat-compare*(1), *perf-stat*(1)
