pmustat-info(1)

# NAME

pmustat-info - describe a machine, capture it, or test its counters

# SYNOPSIS

*pmustat info* [_OPTIONS_]++
*pmustat info* *--capture* _DIR_++
*pmustat info* *--self-test*

# DESCRIPTION

*info* shows each core type with its CPU id, revision, PMU, counters, slots,
errata and catalogues, and the kernel's permission settings. It then tries to
count, and names the one thing that is in the way, with the command that fixes
it. Where no catalogue knows a CPU, it gives the command that imports Linux's.

The numbers of counters are the catalogue's; a hypervisor may offer fewer.

With *--sysroot* or *--machine* it opens no counter. A captured machine is
judged from its files, for a user without privileges.

# OPTIONS

*--capture* _DIR_
	Save what *--sysroot* reads into _DIR_, which must be new or empty, so that a
	bug report can bring its machine along. It holds CPU ids and models, the
	topology, the PMUs, the permission settings and the kernel's version number.
	It holds no host name, serial number, kernel build string, process or
	tracepoint.

*--self-test*
	Run the checks below on each core type.

*--format* *text*|*json*
	JSON is one document with *schema*, *machine*, *core_types*, *permissions*,
	*counting* and *notes*. *counting* has *cause*, *remedy* and *status*, which is
	*ok*, *hindered* or *not-tried*. With *--self-test* it has *checks*, each with
	*name*, *core_type*, *result* and *detail*, and the totals *passed*, *failed*
	and *skipped*.

*--machine* _NAME_, *--sysroot* _DIR_, *--catalog* _NAME_|_PATH_, *--literal* _NAME_=_VALUE_
	See *pmustat*(1).

# SELF-TEST

Each check counts, in user mode, a small program of known behaviour. Its result
is *pass*, *fail*, or *skipped* where the machine lacks the event or refuses to
count it.

*instructions*
	4 million turns of a loop of two instructions give 8 million, within 2%.

*cycles*
	A turn of that loop takes 0.1 to 10 cycles.

*cache-misses*
	A pointer chase in random order over 16 MiB has 0.5 to 5 L1 misses a load,
	and one over 2 KiB at most 0.05.

*branch-misses*
	A branch that goes either way by chance has 0.3 to 1 misses, and a regular
	one at most 0.05.

*topdown-memory*
	In the long chase, the back end is the largest part of top-down level 1.

*topdown-branches*
	Random branches raise bad speculation by at least a fifth. Where the tree has
	no such node, the front end stands in for it.

A top-down check also fails where its value is *suspect*.

The bounds follow from how caches and predictors work.
QEMU counts only instructions and cycles, so there the other checks
fail or are skipped. With a report of a failure, send a capture.

# EXIT STATUS

0, even where counting is unavailable or checks are skipped; 1 where a check
failed; 2 for an error.

# SEE ALSO

*pmustat*(1), *pmustat-list*(1), *pmustat-catalog*(1)
