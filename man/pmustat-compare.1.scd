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
confidence interval, and marks the changes that are significant, allowing for
the number of rows. With one sample on a side it claims nothing. Where cycles
were counted, it splits their change into instructions and top-down categories.

# OPTIONS

*--fail-if* _rule_
	Limit a change. The rule is a name, one of *>*, *>=*, *<* and *<=*, and a
	change, in percent or in the row's unit: *'task-clock > +5%'*. Times are
	*elapsed*, *user* and *sys*, and the unit of these three is seconds.
	It may be repeated. Each rule's outcome opens the report; see *EXIT STATUS*.

*--if-inconclusive* *pass*|*fail*
	Exit 0 or 1 where noise hides a rule's answer, in place of 3.

*--ignore-failure*
	Accept any exit status from the commands, in recordings too. Also accept
	runs that *--timeout* or *--interval-count* cut short.

*--by* function|line|file|object|thread, *--symbols* _dir_
	For two profiles, list the rows that changed; see *pmustat-profile*(1).

*--topdown*
	Compare level 1 of the top-down tree too.

*-a*, *--all-cpus*
	perf counted machine-wide; see *pmustat-report*(1).

*--no-scale*
	perf ran with *--no-scale*.

*--decimal-mark* *.*|*,*
	Say how the numbers in perf's output are written.

*--run*
	Measure the operands. Each runs under *sh -c*, with _/dev/null_ as its input
	and output. After the warm-up, every round runs each of them once. A round in a
	random order is followed by one in the reverse order.

*-r*, *--repeat* _n_
	Measure _n_ rounds.

*--time-budget* _seconds_
	Start no round after this long, once three are done. The default is 10, unless
	*-r* is given. Without *-r*, the rounds end as soon as every rule is decided,
	or after 1,000 if there is no rule.

*--warmup* _n_
	Run _n_ unmeasured rounds first. The default is 1.

*--simulate*[=all]
	Count instructions under Valgrind; see *pmustat-stat*(1). A count that repeats
	decides a rule in two rounds, and there is no warm-up.

*--pre* _command_
	Run a shell command before each run. Give it once, or once for each side.

*--pin* _cpus_
	Keep the commands on these CPUs.

*--record* _file_
	Save the runs of every side, so that *pmustat compare* _file_ gives the
	comparison again in any format. With %s in _file_, each side gets a file, in
	which %s becomes A, B and so on. With one command, only record it.

*--name* _name_
	Call a side this in the report. Give it once for each side, in order.

*-o*, *--output* _file_
	Report to _file_.

*--format* *text*|*json*|*markdown*|*html*
	The report goes to standard output, unless *-o* is given.

*-M* chooses metrics, and with *--run* so do *-e*, *-d* and the other options of
*pmustat-stat*(1) that say what to count. *pmustat*(1) describes *--machine*,
*--sysroot*, *--catalog* and *--literal*.

# EXIT STATUS

*0*
	Every rule passed: its interval lies within the limit.

*1*
	A rule failed: the change is past the limit, and significant.

*2*
	An error or an interruption, or a rule is untested: a side has one sample, a
	run failed, or the row is missing or suspect.

*3*
	A rule is inconclusive. The report says about how many runs would decide it.

With several rules, 1 comes before 2, and 2 before 3.

# EXAMPLES

```
pmustat compare before.jsonl after.jsonl
pmustat compare --run --topdown -r 20 './old input' './new input'
```

# SEE ALSO

*pmustat*(1), *pmustat-report*(1), *pmustat-stat*(1)
