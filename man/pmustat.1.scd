pmustat(1)

# NAME

pmustat - count CPU performance events, and turn them into metrics

# SYNOPSIS

*pmustat* _COMMAND_ [_OPTIONS_]++
*pmustat* *--help*|*--version*

# DESCRIPTION

pmustat says why a program is slow, where in the code, and whether a change
hurt. It counts the performance events of Arm, POWER and x86 CPUs on Linux, and
also works where there are no counters. It takes the options of *perf stat*.

Names of events, metrics, groups and machines match in any letter case.

# COMMANDS

*stat*
	Count a command, running processes or the whole machine.

*profile*
	Find the functions and lines where the events or the time go.

*list*
	Show the events, metrics, groups, PMUs and machines on offer.

*info*
	Show the cores, counters, errata and permissions, and what is in the way.

*plan*
	Show the counter groups that *stat* would open, and why.

*report*
	Compute metrics from a recording, or from saved *perf stat* output.

*compare*
	Compare recordings, saved outputs or command lines.

*catalog*
	Import, check, list and remove catalogues of events and metrics.

*help* [_COMMAND_]
	Show the commands, or the options of one.

# SHARED OPTIONS

*--machine* _NAME_
	Work offline for that CPU: a name from *pmustat list machines*, or a CPU id
	such as *0x410fd493*. Join the core types of one machine with *+*.

*--sysroot* _DIR_
	Read the machine from a captured _/proc_ and _/sys_, such as
	*pmustat info --capture* writes.

*--catalog* _NAME_|_PATH_
	Search this catalogue first: an imported one, a JSON file or a directory.
	Then comes the built-in one, then the other imported ones.

*--literal* _NAME_=_VALUE_
	Set a formula's *#*_NAME_.

*--format* *text*|*json*|*jsonl*|*csv*|*markdown*|*html*
	Choose the output. Each command's page says which it has.

# TRUST

A value with no mark is exact. Any other is marked *estimated* or *suspect*, and
the notes at the end of the report say why.

# EXIT STATUS

*stat* and *profile* exit as the command did: 128+N after signal N, 126 or 127 where the
command cannot start, and 125 where pmustat itself failed. The other commands
exit 0, 1 for a finding, 2 for an error, and 3 for a gate that cannot decide.

# ENVIRONMENT

*NO_COLOR*
	Turns colour off, as does *TERM=dumb*.

*TMPDIR*
	Where temporary files go. The default is _/tmp_.

*OMPI_COMM_WORLD_RANK*, *PMI_RANK*, *SLURM_PROCID*
	The first that is set gives a recording its rank. The job's size is that
	launcher's *OMPI_COMM_WORLD_SIZE*, *PMI_SIZE*, or *SLURM_STEP_NUM_TASKS* or else
	*SLURM_NTASKS*.

*XDG_DATA_HOME*
	Imported catalogues are in its folder _pmustat_. The default is
	_~/.local/share_.

# FILES

_PREFIX/share/pmustat/_
	Catalogues for every user, such as that of the package *pmustat-data*.

# EXAMPLES

```
pmustat stat -- gzip -k big.log
pmustat stat --topdown -- ./server --selftest
pmustat info
```

# SEE ALSO

*pmustat-stat*(1), *pmustat-profile*(1), *pmustat-list*(1), *pmustat-info*(1), *pmustat-plan*(1),
*pmustat-report*(1), *pmustat-compare*(1), *pmustat-catalog*(1),
*pmustat-exporter*(1), *perf_event_open*(2)
