/* The notes of a report for people: each is said once, with the rows that it concerns. */
#pragma once

#include "base/names.h"
#include "eval/topdown.h"
#include "output/writer.h"

struct remark {
	const char *text;
	string_list subjects; /* the first few */
	size_t subject_count;
	const void *last_subject;
	bool on_whole_run; /* so it needs no subjects */
	bool alarming;	   /* it is why some row is suspect */
};

/* Empty when zeroed. */
struct remarks {
	VECTOR(struct remark) list;
	struct names by_text;
	size_t details; /* those that only an interval or a row of a breakdown has */
};

/* From an interval it takes only why a row is suspect. Past a limit, such details are dropped. */
void remarks_gather(struct view *view, struct remarks *remarks, const struct tree *tree,
		    const struct results *results);

/* "cycles, branches and 3 more: the reason", not yet escaped. */
const char *remark_sentence(struct view *view, const struct remark *remark);

/* "neoverse-n2 r0p3", or core types joined by " + "; empty where nothing is known. */
const char *machine_title(struct view *view);
