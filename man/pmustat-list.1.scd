pmustat-list(1)

# NAME

pmustat-list - show the events, metrics and PMUs that a machine offers

# SYNOPSIS

*pmustat list* [_OPTIONS_] [*events*|*metrics*|*groups*|*pmus*|*machines*] [_PATTERN_]

# DESCRIPTION

With no kind, *list* shows the first events, metrics and groups, and says how to see
the rest. On a machine with mixed
cores, each core type has its own events and metrics.

*events*
	Names for *-e*: software and generic events, each core type's own with their
	aliases, and those of other PMUs. Text shows tracepoints only where _PATTERN_ matches them. An event that this machine
	cannot count is left out, unless _PATTERN_ is its exact name: then the
	reason is given.

*hw*, *cache*, *sw*, *tracepoints*
	As in *perf list*: only the generic hardware events, the generic cache
	events, the software events or the tracepoints. After a kind, these words
	are patterns: *list events cache*.

*metrics*, *groups*
	Names for *-M*.

*pmus*
	The kernel's PMUs.

*machines*
	Names for *--machine*, from every catalogue. An Arm core's name may end in
	any revision, as in *neoverse-n2-r0p1*.

_PATTERN_ is a part of a name or alias, or a glob for all of it, in any letter
case. A group's name also selects its metrics. Where nothing matches, the
nearest names go to standard error.

*list* opens no counter, so the kernel may still refuse an event that it shows.

# OPTIONS

*-v*, *--verbose*
	For an event: its description, aliases and code, how this core defines it,
	and caveats. For a metric: its meaning, its formula for this core
	and revision, its inputs and its errata. For a group: its metrics. For a PMU:
	its formats and capabilities.

*--names*
	Print only the names and aliases, one a line, each once.

*--format* *text*|*json*
	JSON has all that *-v* shows: one document with *schema*, *notes* and an
	array for each kind. Each entry has *name*, *description*, *aliases* and
	*not_supported*, which is the reason or null. Events and metrics have
	*core_type*. The other keys are the labels of *-v*, with underscores for
	spaces.

*--machine* _NAME_, *--sysroot* _DIR_, *--catalog* _NAME_|_PATH_, *--literal* _NAME_=_VALUE_
	See *pmustat*(1).

# EXIT STATUS

0, even where nothing matches; 2 for an error.

# EXAMPLES

```
pmustat list events 'l1d*'
pmustat list -v events L1D_CACHE --machine cortex-a73
pmustat list -v metrics TopdownL1 --machine neoverse-n2-r0p0
```

# SEE ALSO

*pmustat*(1), *pmustat-stat*(1), *pmustat-info*(1), *pmustat-catalog*(1)
