pmustat-plan(1)

# NAME

pmustat-plan - show the counter groups that stat would open, and why

# SYNOPSIS

*pmustat plan* [_OPTIONS_] [[*--*] _COMMAND_...]

# DESCRIPTION

*plan* finds the fewest groups in which each metric's inputs share one. It shows
each group with its expected share of the time, each event's code and counter, a
proven lower bound on the number of groups, and what cannot be counted.

It opens nothing and does not run _COMMAND_. *stat* also asks the kernel, and
plans again if counters turn out to be held.

# OPTIONS

*-e*, *-M*, *-d*, *--topdown*, *--td-level*, *--metric-no-group*,
*--metric-no-merge*, *--rerun*, *-a* and the other options that choose events and
targets are those of *pmustat-stat*(1). *--machine*, *--sysroot*, *--catalog* and
*--literal* are in *pmustat*(1). Offline, a literal that is not given takes a
usual value, with a note.

*--watchdog*, *--no-watchdog*
	Assume that the NMI watchdog holds a counter, or that it holds none. By
	default it does on an x86 machine whose _kernel.nmi_watchdog_ is set.

*--format* *text*|*json*
	The JSON has _schema_, _lower_bound_, _passes_, _anchor_, _groups_,
	_unsupported_, _unavailable_ and _notes_. A group has _pmu_, _core_type_,
	_expected_pct_, _pass_ (from 0, or null for every run), _reason_ and _events_.
	An event has _name_, _config_ (the PMU's own code where it is known),
	_config1_, _config2_, _counter_ and _cgroup_.

# EXIT STATUS

0, or 2 for an error, such as a group in braces that cannot fit.

# EXAMPLES

```
pmustat plan -M Cache,Branch
pmustat plan --machine power10 -e '{r4c018,r400fa}'
```

# SEE ALSO

*pmustat*(1), *pmustat-stat*(1)
