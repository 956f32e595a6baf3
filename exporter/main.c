#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "commands.h"
#include "exposition.h"
#include "rules.h"
#include "server.h"
#include "stat/request_options.h"
#include "terminal.h"

enum {
	TICK_MS = 1000,		 /* scaling short stretches follows a workload's phases */
	FRESH_ENOUGH_MS = 10,	 /* so that a flood of scrapes cannot keep interrupting every CPU */
	GONE_CGROUP_MS = 120000, /* how long its last counts wait for a scrape */
};

struct exporter {
	struct shared_options shared;
	struct request_options what;
	const char *address, *window;
	bool rules, version;
	struct collector collector;
	struct exposition exposition;
	uint64_t now_ns, read_ns;
};

static int set_window(const struct option_use *use, struct pmustat_diag *diag)
{
	const char *value = use->value;
	size_t digits = strspn(value, "0123456789");

	if (!digits || *value == '0' || digits > 6 || strlen(value) != digits + 1 ||
	    !strchr("smhd", value[digits]))
		return option_refuse(use, "give a number and s, m, h or d, as in 5m", diag);
	return option_text(use, diag);
}

static const struct option_spec specs[] = {
	OPTION(0, "listen", "ADDRESS:PORT", "where to serve /metrics; 127.0.0.1:9747 by default",
	       SETS(struct exporter, address)),
	OPTION(0, "cgroup", "PATH|REGEX", "count these cgroups too, as they come and go",
	       SETS(struct exporter, collector.cgroup_patterns)),
	OPTION(0, "rules", NULL, "print recording rules, for every built-in core or for --machine",
	       SETS(struct exporter, rules)),
	OPTION(0, "window", "DURATION", "with --rules: the range of their rates; 5m by default",
	       PARSES(set_window, struct exporter, window)),
	OPTION(0, "version", NULL, "print the version", SETS(struct exporter, version)),
	{ 0 },
};

static int parse(struct exporter *exporter, int argc, char **argv, struct pmustat_diag *diag)
{
	const struct option_set sets[] = {
		OPTION_SET("Serving", specs, exporter),
		option_set_only(request_option_set(&exporter->what),
				"event;metrics;detailed;all-user;all-kernel;metric-no-group;metric-"
				"no-merge"),
		shared_option_set(&exporter->shared),
	};
	const struct command_line line = {
		.arena = exporter->shared.arena,
		.usage = "pmustat-exporter [OPTIONS]",
		.summary = "Counts on every CPU all the time, and serves the counts to Prometheus.",
		.examples = "pmustat-exporter -M TopdownL1,IPC --cgroup '^system.slice/[^/]*$'\n"
			    "pmustat-exporter --rules >pmustat.rules.yml\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
	};
	const struct platform_options *platform = &exporter->shared.platform;
	int first, result = options_parse(&line, argc, argv, &first, diag);

	if (result)
		return result;
	if (first < argc)
		return diag_fail(diag, -EINVAL, "--help lists the options",
				 "'%.64s' is not an option", argv[first]);
	if (!exporter->rules && (platform->machine || platform->sysroot))
		return diag_fail(
			diag, -EINVAL, "add --rules, or leave the option out",
			"counting is on this machine, so it cannot take --machine or --sysroot");
	return request_validate(&exporter->what, false, diag);
}

static void say(const char *text)
{
	struct pmustat_diag line;

	diag_set(&line, NULL, "%s", text);
	print_failure(&line);
}

static void say_what_is_missing(const struct measurement *measurement)
{
	const struct measured_selection *selection = measurement->selection;
	struct pmustat_diag line;

	vector_for_each(note, &selection->notes)
		say(*note);
	vector_for_each(note, &measurement->plan->notes)
		say(*note);
	vector_for_each(counter, &selection->counters) {
		if (!counter->unsupported)
			continue;
		diag_set(&line, NULL, "%s is not counted: %s",
			 selection->events.items[counter->event].name, counter->unsupported);
		print_failure(&line);
	}
}

static void read_counters(struct exporter *exporter)
{
	collector_read(&exporter->collector);
	exporter->read_ns = exporter->now_ns;
}

static void write_metrics(void *context, struct buffer *out)
{
	struct exporter *exporter = context;

	if (exporter->now_ns - exporter->read_ns >= FRESH_ENOUGH_MS * NS_PER_MS)
		read_counters(exporter);
	exposition_write(&exporter->exposition, &exporter->collector, out);
	collector_drop_gone(&exporter->collector, exporter->now_ns);
}

static void serve_until_signal(struct exporter *exporter, struct server *server, int signal_fd)
{
	struct pollfd waits[] = { { signal_fd, POLLIN }, { server_fd(server), POLLIN } };
	uint64_t tick_ns = 0;

	while (!waits[0].revents) {
		exporter->now_ns = monotonic_ns();
		if (exporter->now_ns >= tick_ns) {
			tick_ns = exporter->now_ns + TICK_MS * NS_PER_MS;
			collector_rescan(&exporter->collector, exporter->now_ns);
			read_counters(exporter);
			if (exporter->now_ns > GONE_CGROUP_MS * NS_PER_MS)
				collector_drop_gone(&exporter->collector,
						    exporter->now_ns - GONE_CGROUP_MS * NS_PER_MS);
		}
		server_run(server, exporter->now_ns);
		poll(waits, ARRAY_SIZE(waits),
		     server_timeout_ms(server,
				       1 + (int)((tick_ns - exporter->now_ns) / NS_PER_MS)));
	}
}

static int open_stop_signals(void)
{
	sigset_t signals;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

static int serve(struct exporter *exporter, struct pmustat_diag *diag)
{
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	CLEANUP(server_cleanup) struct server *server = NULL;
	struct collector *collector = &exporter->collector;
	struct arena *arena = exporter->shared.arena;
	struct server_options serving = { exporter->address, write_metrics, exporter };
	const core_type_list *types;
	int signal_fd = open_stop_signals(), error;

	if (signal_fd < 0)
		return diag_fail(diag, -errno, NULL, "cannot wait for signals: %s",
				 strerror(errno));
	error = platform_open(arena, &exporter->shared.platform, &platform, diag);
	/* Labels name the core types, which software events alone would not load. */
	error = error ? error : platform_core_types(platform, &types, diag);
	collector->session = request_session(&exporter->what, platform);
	collector->warn = print_failure;
	error = error ? error : collector_start(collector, diag);
	error = error ? error : exposition_prepare(arena, collector, &exporter->exposition, diag);
	error = error ? error : server_open(&serving, &server, diag);
	if (!error) {
		say_what_is_missing(&collector->session.measurement);
		diag_set(diag, NULL, "serving %s", server_url(server));
		print_failure(diag);
		serve_until_signal(exporter, server, signal_fd);
	}
	collector_stop(collector);
	close(signal_fd);
	return error;
}

static int run(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(buffer_release) struct buffer out = { 0 };
	struct exporter exporter = { .shared.arena = arena,
				     .what.arena = arena,
				     .address = "127.0.0.1:9747",
				     .window = "5m" };
	struct pmustat_diag diag;
	int result = parse(&exporter, argc, argv, &diag);

	if (result == OPTIONS_HELP_SHOWN)
		return 0;
	if (!result && exporter.version)
		buffer_puts(&out, "pmustat-exporter " PMUSTAT_VERSION "\n");
	else if (!result && exporter.rules)
		result = rules_write(&exporter.shared.platform, exporter.window, &out, &diag);
	else if (!result)
		result = serve(&exporter, &diag);
	if (!result)
		return print_output(&out);
	print_failure(&diag);
	return EXIT_ERROR;
}

int main(int argc, char **argv)
{
	ON_OUT_OF_MEMORY(NULL) {
		fputs("pmustat-exporter: out of memory\n", stderr);
		return EXIT_ERROR;
	}
	return run(argc, argv);
}
