pmustat-exporter(1)

# NAME

pmustat-exporter - serve CPU performance counts to Prometheus

# SYNOPSIS

*pmustat-exporter* [_options_]++
*pmustat-exporter --rules* [*--machine* _name_] [*--window* _duration_]

# DESCRIPTION

Counts on every CPU all the time, for the machine and for chosen cgroups, and
serves the totals at _/metrics_. With *--rules* it prints the Prometheus recording
rules that turn those totals into metrics, and counts nothing.

Counting on every CPU needs *CAP_PERFMON*, which is all that the systemd unit
holds. Debian's kernels default to *kernel.perf_event_paranoid=3*, at which that is
not enough: set it to 2. The unit takes its options from *ARGS* in
_/etc/default/pmustat-exporter_.

# OPTIONS

*--listen* _address_:_port_
	Where to serve. The address is numeric, with brackets for IPv6. The default is
	127.0.0.1:9747, and port 0 takes a free one. There is no authentication or TLS.

*--cgroup* _path_|_regex_
	Count these cgroups too, as they come and go. It may be repeated, and up to
	1,024 cgroups may match.

*-e*, *--event* _events_; *-M*, *--metrics* _metrics_
	What to count, as for *pmustat-stat*(1), whose default set applies. So are
	*-d* (*--detailed*), *--all-user*, *--all-kernel*, *--metric-no-group* and
	*--metric-no-merge*. Rules do not match counts of user space or the kernel alone.

*--rules*
	Print recording rules for every built-in core, or for that of *--machine* or
	*--sysroot*. A comment names each formula that is left out, and why. They
	cover every metric, whatever *-e* and *-M* say.

*--window* _duration_
	The range of the rules' rates. The default is 5m.

*--version*
	Print the version.

*pmustat*(1) describes *--catalog* and *--literal*.

# EXIT STATUS

0 after SIGINT or SIGTERM, and 2 after an error.

# EXAMPLES

```
pmustat-exporter -M TopdownL1,IPC --cgroup '^system.slice/[^/]*$'
pmustat-exporter --rules >/etc/prometheus/pmustat.rules.yml
```

# SEE ALSO

*pmustat*(1), *pmustat-stat*(1)
