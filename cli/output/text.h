/* The parts of the text report. */
#pragma once

#include "eval/topdown.h"
#include "output/remarks.h"
#include "output/writer.h"

#define STYLE_BOLD "\033[1m"
#define STYLE_DIM "\033[2m"
#define STYLE_RED "\033[1;31m"
#define STYLE_GREEN "\033[32m"
#define STYLE_YELLOW "\033[33m"
#define STYLE_CYAN "\033[36m"

/* What follows a row's value. */
struct caption {
	struct label unit; /* padded to the block's widest */
	struct label name;
	size_t unit_width, name_width;
	int decimals;	  /* of an event */
	bool has_formula; /* of a metric */
};

/* The events, or the metrics. */
struct block {
	struct caption *captions;
	size_t caption_width; /* the widest that leaves room for a mark */
};

struct text_state {
	struct block events, metrics;
	size_t scope_width, value_width;
	size_t scopes_measured;
	struct tree tree;
	struct remarks remarks;
	bool saw_suspect; /* among the rows written since it was last cleared */
};

/* These do nothing without colour, or for a NULL style. */
void style_on(struct view *view, const char *style);
void style_off(struct view *view, const char *style);
void put_styled(struct view *view, const char *style, const char *text);
const char *trust_style(enum trust trust);

/* An empty line, then the heading. */
void put_heading(struct view *view, const char *heading);

void text_prepare_rows(struct view *view);
void text_put_interval(struct view *view, const struct results *results);
void text_put_totals(struct view *view, const struct results *results);
void text_put_trees(struct view *view, const struct results *results);
void text_put_bottlenecks(struct view *view, const struct results *results);
