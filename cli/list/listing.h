/* What the parts of `pmustat list` share: the filter, and the writing of each entry. */
#pragma once

#include "base/names.h"
#include "base/suggest.h"
#include "fields.h"
#include "metrics/resolve.h"

struct listing {
	struct arena *arena;
	struct platform *platform;
	const core_type_list *types;
	const char *pattern;	/* or NULL */
	const char *event_kind; /* "hardware", "cache", "software" or "tracepoint"; NULL for all */
	bool verbose, names_only;
	bool is_overview; /* nothing was asked for, so each section shows only its start */
	const char *kind; /* the one in hand, as the command line names it */
	size_t section_rows;

	struct fields fields;
	struct table *table;  /* of the section in hand, from its first summary on */
	struct names printed; /* with `names_only` */
	size_t entry_count;
	struct suggestions near; /* to the pattern */
	string_list notes;
};

struct entry {
	const char *name;
	string_list aliases;
	const char *description; /* or NULL */
	const char *obstacle;	 /* why it cannot be counted here, or NULL */
	string_list variants;	 /* names for particular revisions of it */
};

/* Whether an entry shows more than its name and a summary. */
static inline bool listing_is_detailed(const struct listing *listing)
{
	return !listing->names_only && (listing->verbose || !listing->fields.document);
}

bool listing_matches(struct listing *listing, const char *name);
bool listing_matches_entry(struct listing *listing, const struct entry *entry);

/* The heading of the entries that follow. */
void listing_add_section(struct listing *listing, const char *heading);

void listing_end_section(struct listing *listing);

/* Where this gives true, write the entry's other fields and then call fields_close. */
bool entry_begin(struct listing *listing, const struct entry *entry);

/* Splits a catalogue's list, such as "Cache;TLB" or NULL. */
string_list listing_split(struct listing *listing, const char *list);
bool listing_first_sight(struct listing *listing, struct names *seen, const char *name);

/* Each writes the entries of one kind, and gives 0 or -errno. */
int list_events(struct listing *listing, struct pmustat_diag *diag);
int list_metrics(struct listing *listing, struct pmustat_diag *diag);
int list_groups(struct listing *listing, struct pmustat_diag *diag);
int list_pmus(struct listing *listing, struct pmustat_diag *diag);
int list_machines(struct listing *listing, struct pmustat_diag *diag);
