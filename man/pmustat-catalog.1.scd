pmustat-catalog(1)

# NAME

pmustat-catalog - import, check, list and remove catalogues of events and metrics

# SYNOPSIS

*pmustat catalog import* _SOURCE_ *--name* _NAME_

*pmustat catalog check* [_SOURCE_]

*pmustat catalog list*

*pmustat catalog remove* _NAME_

# DESCRIPTION

A _SOURCE_ is a file, a folder or a tarball. It holds Linux's
_tools/perf/pmu-events/arch_ (or a source tree around it), Arm's telemetry
specifications, Intel's perfmon data, or JSON in pmustat's own format.

*import*
	Compile _SOURCE_, so that every command finds its events and metrics. Whatever
	cannot be used is left out and reported. An import that is killed or fails
	leaves the old catalogue of that name whole.

*check*
	Print each fault of _SOURCE_ with its file, name, cause and fix: wrong erratum
	gates, needless multiplexing, metrics that can never be scheduled, wrong or
	too wide codes, broken formulas, unknown names, duplicates and misspelt keys.
	_SOURCE_ may also be the name of an imported catalogue. With none, it is the
	first *--catalog*, or else the built-in catalogue.

*list*
	Show the catalogues in the order of search, and verify each.

*remove*
	Delete a catalogue that you imported.

# OPTIONS

*--name* _NAME_
	For *import*: up to 64 letters, digits and the signs . \_ + and -.

*-o*, *--output* _FILE_
	For *import*: write the image there, in place of *--name*.

*--machine* _NAME_
	For *check*: check only for this CPU, at all its revisions. A file that names
	no CPU has its event codes checked only with this.

*--sysroot* _DIR_
	For *check*: take the fields of uncore events from this captured /sys, in
	place of this machine's.

*--catalog* _NAME_|_PATH_
	For *check*: another catalogue in which a user's file may find names.

*--literal* _NAME_=_VALUE_
	For *check*: define or fix a formula's #_NAME_.

*--format* *text*|*json*
	The JSON of *check* has _schema_, _source_, _findings_ and _notes_. A finding
	has _rule_, _file_, _name_, _cause_ and _fix_.

# FILES

_$XDG_DATA_HOME/pmustat/NAME.catalog_
	An imported catalogue.

# EXIT STATUS

0; 1 where *check* has a finding; 2 for an error, such as a damaged catalogue.

# EXAMPLES

```
pmustat catalog import /usr/src/linux-source-6.12.tar.xz --name linux
pmustat catalog check linux/tools/perf/pmu-events/arch/arm64
pmustat catalog check my-metrics.json --machine neoverse-n2
```

# SEE ALSO

*pmustat*(1), *pmustat-list*(1), *pmustat-plan*(1)
