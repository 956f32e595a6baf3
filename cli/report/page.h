/* The parts of a report of counts for people, in text, Markdown or HTML. */
#pragma once

#include "document/chart.h"
#include "document/document.h"
#include "eval/diagnosis.h"
#include "eval/topdown.h"
#include "report/remarks.h"
#include "stream/view.h"

/* One measurement's share of a document. Set the first four, and zero the rest. */
struct page {
	struct document *document;
	struct arena *arena;
	const struct presentation *options;
	struct tree tree;
	struct remarks remarks;
	const char *lead;   /* the sentences that opened the report, or NULL */
	bool all_estimated; /* a line has said so of the rows, which then need no mark */
	struct table *intervals;
	VECTOR(struct chart *)
	charts; /* for each metric, then each event; NULL where it has none */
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
