pmustat-compare(1)

# NAME

pmustat-compare - tell a real change from noise, and say why it came

# SYNOPSIS

*pmustat compare* [_options_] _file_ _file_...++
*pmustat compare --run* [_options_] _command_ _command_...

# DESCRIPTION

Compares each later side with the first. A side is a recording, saved *perf stat*
output, or with *--run* a shell command.

For each time, event and metric it prints the means, the change and its 95%
confidence interval, and marks the changes that are beyond noise, allowing for
the number of rows. With one sample on a side it claims nothing. Where cycles
were counted, it splits their change into instructions and top-down categories.

# OPTIONS

*--fail-if* _test_
	Exit 1 if a change is past a limit and beyond noise. The test is a name, *>*
	or *<*, and a change, in percent or in the row's unit: *'task-clock > +5%'*.
	Times are *elapsed*, *user* and *sys*. It may be repeated.

*--topdown*
	Compare level 1 of the top-down tree too.

*-a*, *--all-cpus*
	perf counted machine-wide; see *pmustat-report*(1).

*--decimal-mark* *.*|*,*
	Settle how the numbers in perf's output are written.

*--run*
	Measure the operands. Each runs under *sh -c*, with _/dev/null_ as its input
	and output. After the warm-up, every round runs each of them once, in a
	random order.

*-r*, *--repeat* _n_
	Measure _n_ rounds.

*--time-budget* _seconds_
	Start no round after this long, once three are done. The default is 10, unless
	*-r* is given. Without *-r* there are at most 1,000 rounds.

*--warmup* _n_
	Run _n_ unmeasured rounds first. The default is 1.

*--ignore-failure*
	Accept any exit status from the commands.

*--format* *text*|*json*|*markdown*|*html*
	The report goes to standard output.

*-M* chooses metrics, and with *--run* so do *-e*, *-d* and the other options of
*pmustat-stat*(1) that say what to count. *pmustat*(1) describes *--machine*,
*--sysroot*, *--catalog* and *--literal*.

# EXIT STATUS

0, 1 where a *--fail-if* test holds, or 2 after an error or an interruption.

# EXAMPLES

```
pmustat compare before.jsonl after.jsonl
pmustat compare --run --topdown -r 20 './old input' './new input'
```

# SEE ALSO

*pmustat*(1), *pmustat-report*(1), *pmustat-stat*(1)
