/* The parts of a report of counts for people, in text, Markdown or HTML. */
#pragma once

#include "base/names.h"
#include "document/chart.h"
#include "document/document.h"
#include "eval/diagnosis.h"
#include "eval/topdown.h"
#include "stream/view.h"

/* A note, which is said once, with the rows that it concerns. */
struct remark {
	const char *text;
	struct names rows;    /* the names of the events and metrics that have it */
	string_list subjects; /* the same, with the scope and time where each first had it */
	bool on_whole_run;    /* so it needs no subjects */
	bool alarming;	      /* it is why some row is suspect */
};

/* One measurement's share of a document. Set the first four, and zero the rest. */
struct page {
	struct document *document;
	struct arena *arena;
	const struct presentation *options;
	struct tree tree;
	const char *lead;   /* the sentences that opened the report, or NULL */
	bool all_estimated; /* a line has said so of the rows, which then need no mark */
	struct table *intervals;

	VECTOR(struct remark) remarks;
	struct names remarks_by_text;
	size_t detailed_remarks;   /* those that only an interval or a row of a breakdown has */
	bool has_said_multiplexed; /* of all the rows at once */
	bool hides_unnamed_events; /* the tree stands for them */

	VECTOR(struct chart *) charts; /* for each metric, then each event; or NULL */
	size_t charts_left_out;
	double run_start, last_time; /* repeated runs follow one another on a chart's axis */
};

extern const struct writer page_writer;

static inline enum trust page_mark(const struct page *page, enum trust trust)
{
	return page->all_estimated && trust == TRUST_ESTIMATED ? TRUST_EXACT : trust;
}

/* The sentence, the parts of the time, and the next command. */
void page_add_diagnosis(struct page *page, const struct diagnosis *diagnosis);

/* Each top-down tree with its bottleneck. `place` names the total's tree, or is NULL. */
void page_add_trees(struct page *page, const struct results *results, const char *place);

/* The events and metrics of every scope, and the times. `compact` leaves the headings out. */
void page_add_values(struct page *page, const struct results *results, struct rows *room,
		     bool compact);
void page_add_regions(struct page *page, const struct results *results, struct rows *room);
void page_add_interval(struct page *page, const struct results *results, struct rows *room);

void page_chart_interval(struct page *page, const struct results *results);
void page_add_charts(struct page *page);

/* How a metric's value came about: its meaning, formula, inputs and notes. */
field_list explain_metric(struct page *page, const struct rows *rows, size_t metric);
void page_add_explanations(struct page *page, const struct results *results);

/* A note on the whole run. */
void page_remark(struct page *page, const char *text);

/* From an interval it takes only why a row is suspect. Past a limit, such details are dropped. */
void page_gather_remarks(struct page *page, const struct rows *rows);

/* One note serves all the nodes that the tree leaves out, with the first one's reason. */
void page_remark_on_pruned(struct page *page, const struct results *results);

/* "cycles, branches and 3 more: the reason". The alarming ones come first. */
void page_add_remarks(struct page *page);
