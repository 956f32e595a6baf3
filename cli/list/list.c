/* pmustat list: what this machine offers. */
#include "base/text.h"
#include "commands.h"
#include "list/listing.h"
#include "shared_options.h"
#include "terminal.h"

static const struct kind {
	const char *name;
	const char *other_names; /* the singular, and perf's */
	int (*list)(struct listing *listing, struct pmustat_diag *diag);
	bool by_default;
	const char *event_kind; /* for perf's words that ask for a part of the events */
} kinds[] = {
	{ "events", "event", list_events, true },
	{ "metrics", "metric", list_metrics, true },
	{ "groups", "group;metricgroup;metricgroups", list_groups, true },
	{ "pmus", "pmu", list_pmus, false },
	{ "machines", "machine", list_machines, false },
	{ "events", "hw;hardware", list_events, false, "hardware" },
	{ "events", "cache;hwcache", list_events, false, "cache" },
	{ "events", "sw;software", list_events, false, "software" },
	{ "events", "tracepoint;tracepoints", list_events, false, "tracepoint" },
};

static const struct option_spec specs[] = {
	OPTION('v', "verbose", NULL, "show descriptions in full, codes and formulas",
	       SETS(struct listing, verbose)),
	OPTION(0, "names", NULL, "print only the names, one a line",
	       SETS(struct listing, names_only)),
	{ 0 },
};

static const struct kind *find_kind(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (name_equal(name, kinds[i].name) ||
		    name_in_list(name, kinds[i].other_names, ';'))
			return &kinds[i];
	return NULL;
}

static int parse(int argc, char **argv, struct listing *listing, struct shared_options *shared,
		 const struct kind **kind, struct pmustat_diag *diag)
{
	const struct option_set sets[] = { OPTION_SET("Options", specs, listing),
					   text_or_json_option_set(shared),
					   shared_option_set(shared) };
	const struct command_line line = {
		.arena = shared->arena,
		.usage = "pmustat list [OPTIONS] [KIND] [PATTERN]",
		.summary = "Shows what this machine offers. KIND is events, tracepoints, metrics, "
			   "groups, pmus or machines. PATTERN is a part of a name, or a glob.",
		.examples = "pmustat list events 'l1d*'\n"
			    "pmustat list -v metrics TopdownL1 --machine neoverse-n2-r0p0\n"
			    "pmustat list machines\n",
		.sets = sets,
		.set_count = ARRAY_SIZE(sets),
	};
	int next, error = options_parse(&line, argc, argv, &next, diag);

	if (error)
		return error;
	*kind = next < argc ? find_kind(argv[next]) : NULL;
	next += *kind != NULL;
	listing->event_kind = *kind ? (*kind)->event_kind : NULL;
	if (argc - next > 1)
		return diag_fail(
			diag, -EINVAL,
			"give events, metrics, groups, pmus or machines, then one quoted pattern",
			"'%.64s' and '%.64s' are both patterns", argv[next], argv[next + 1]);
	listing->pattern = next < argc && *argv[next] ? argv[next] : NULL;
	listing->near.typed = listing->pattern;
	listing->is_overview = !*kind && !listing->pattern && !listing->names_only &&
			       !listing->verbose && shared->format == FORMAT_TEXT;
	if (listing->names_only && shared->format != FORMAT_TEXT)
		return diag_fail(diag, -EINVAL, "give only one of them",
				 "--names prints no other --format");
	return 0;
}

static void put_notes(struct listing *listing)
{
	vector_for_each(note, platform_notes(listing->platform))
		vector_push(listing->arena, &listing->notes, *note);
	if (!listing->fields.document)
		field_sentences(&listing->fields, "notes", &listing->notes);
	if (!listing->fields.document || listing->names_only ||
	    (listing->pattern && listing->entry_count))
		return;
	listing_add_section(listing, "Notes");
	vector_for_each(note, &listing->notes)
		document_add_note(listing->fields.document, TONE_PLAIN, "%s", *note);
}

static int write_listing(struct listing *listing, const struct kind *only,
			 struct pmustat_diag *diag)
{
	struct fields *fields = &listing->fields;
	int error = only && only->list == list_machines
			    ? 0
			    : platform_core_types(listing->platform, &listing->types, diag);

	for (size_t i = 0; !error && i < ARRAY_SIZE(kinds); i++) {
		if (only ? only != &kinds[i] : !kinds[i].by_default)
			continue;
		fields_open_array(fields, kinds[i].name);
		listing->kind = kinds[i].name;
		error = kinds[i].list(listing, diag);
		listing_end_section(listing);
		fields_close_array(fields);
	}
	if (error)
		return error;
	put_notes(listing);
	if (listing->pattern && !listing->entry_count && !listing->names_only) {
		diag_set(diag, NULL, "nothing matches '%.100s'", listing->pattern);
		suggest_remedy(&listing->near, "a pattern is a part of a name, or a glob", diag);
		print_failure(diag);
	}
	return fields_end(fields, diag);
}

int command_list(int argc, char **argv)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	struct shared_options shared = { .arena = arena, .platform.assume_literals = true };
	struct listing listing = { .arena = arena };
	const struct kind *kind = NULL;
	struct pmustat_diag diag;
	int error = parse(argc, argv, &listing, &shared, &kind, &diag);

	if (error == OPTIONS_HELP_SHOWN)
		return 0;
	if (!error)
		error = platform_open(arena, &shared.platform, &platform, &diag);
	listing.platform = platform;
	if (!error) {
		fields_begin(&listing.fields, arena, shared.format);
		error = write_listing(&listing, kind, &diag);
		fields_release(&listing.fields);
	}
	if (!error)
		return 0;
	print_failure(&diag);
	return EXIT_ERROR;
}
