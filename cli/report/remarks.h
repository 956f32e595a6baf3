/* The notes of a report for people: each is said once, with the rows that it concerns. */
#pragma once

#include "base/names.h"
#include "document/document.h"
#include "eval/topdown.h"

struct remark {
	const char *text;
	struct names rows;    /* the names of the events and metrics that have it */
	string_list subjects; /* the same, with the scope and time where each first had it */
	bool on_whole_run;    /* so it needs no subjects */
	bool alarming;	      /* it is why some row is suspect */
};

/* Empty when zeroed. */
struct remarks {
	VECTOR(struct remark) list;
	struct names by_text;
	bool has_said_multiplexed; /* of all the rows at once */
	bool hides_unnamed_events; /* so the notes of those that are exact have no row to explain */
	size_t details;		   /* those that only an interval or a row of a breakdown has */
};

void remarks_add_notes(struct remarks *remarks, struct arena *arena, const string_list *notes);

/* From an interval it takes only why a row is suspect. Past a limit, such details are dropped. */
void remarks_gather(struct remarks *remarks, struct arena *arena, const struct tree *tree,
		    const struct rows *rows);

/* One note serves all the nodes that the tree leaves out, with the first one's reason. */
void remarks_add_pruned(struct remarks *remarks, struct arena *arena, const struct tree *tree,
			const struct results *results);

/* "cycles, branches and 3 more: the reason". The alarming ones come first. */
void remarks_show(const struct remarks *remarks, struct document *document);
