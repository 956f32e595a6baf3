pmustat-profile(1)

# NAME

pmustat-profile - find the functions and lines where events or time go

# SYNOPSIS

*pmustat profile* [_OPTIONS_] [--] [_COMMAND_ [_ARGUMENT_...]]

# DESCRIPTION

Samples _COMMAND_, its threads and its children, and reports each function's share of the events, with
its metrics and their 95% intervals. It samples cycles and instructions, or the CPU clock where there is
no hardware PMU. It reports on standard error, and exits as *pmustat-stat*(1) does.

# OPTIONS

*-F*, *--freq* _HZ_
	Take this many samples a second, of each event on each busy CPU. The default is 3997, or 997
	with *-g*.

*-g*, *--call-graph*
	Keep call stacks. They are unwound during the run, so the program needs no frame pointers and no
	byte of its stack is stored. The static build follows frame pointers only.

*--waiting*
	Show where threads block, weighed by how long they stay blocked. It needs root, or
	*kernel.perf_event_paranoid* at 1 or below.

*--simulate*[=all]
	Count every instruction under Valgrind, in place of sampling. It needs no perf event, and the
	counts repeat. With *all*, also model caches and branches.

*--by* function|line|file|object|thread
	Choose what a row stands for. The default is function.

*--top* _N_
	Show _N_ rows. By default a table has up to 20, and json and csv have all.

*--symbols* _DIR_
	Take names from any program or debug file under _DIR_ whose build id matches.

*--format* text|json|jsonl|csv|markdown|html|folded|pprof
	html is one page with a flame graph and the hot source lines. folded is for flamegraph.pl, and
	pprof for *go tool pprof*.

*--record* _FILE_
	Also save the profile, for *pmustat report* and *pmustat compare*.

*-G*, *--cgroup* _CGROUPS_, *--for-each-cgroup* _CGROUPS_
	Sample everything in these cgroups. They are added together.

These work as in *pmustat-stat*(1): *-e* (*--event*), *-M* (*--metrics*), *--topdown*, *--td-level*,
*--all-user*, *--all-kernel*, *-p* (*--pid*), *-t* (*--tid*), *-a* (*--all-cpus*), *-C* (*--cpu*),
*-i* (*--no-inherit*), *-D* (*--delay*), *--timeout*, *-o* (*--output*), *-q* (*--quiet*), *--catalog*
and *--literal*.

# FILES

_pmustat-symbols_
	The program that reads names and unwinding tables. It must be beside pmustat, or in PATH.

_/tmp/perf-PID.map_
	The names of code that a JIT compiler made.

# EXAMPLES

```
pmustat profile --by line -- ./solver
pmustat profile -g --format html -o profile.html -- ./solver
```

# SEE ALSO

*pmustat*(1), *pmustat-stat*(1), *pmustat-report*(1), *pmustat-compare*(1)
