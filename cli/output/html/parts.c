#include "output/html/parts.h"

#include <stdlib.h>

#include "output/fields.h"
#include "output/html/page.h"

enum {
	CARD_LIMIT = 48,
	PART_LIMIT = 256,
};

struct part {
	size_t scope;
	double value;
	enum trust trust;
};

/* The scopes of one kind. */
struct section {
	struct view *view;
	const struct results *results;
	size_t first, end;
	struct part *parts; /* room for each scope */
	size_t cards;
};

/* What a reader must not miss comes first: the suspect, then the large. */
static int compare_interest(const void *left_part, const void *right_part)
{
	const struct part *left = left_part, *right = right_part;
	int suspicion = (right->trust == TRUST_SUSPECT) - (left->trust == TRUST_SUSPECT);

	if (suspicion)
		return suspicion;
	if (left->value != right->value)
		return left->value < right->value ? 1 : -1;
	return left->scope < right->scope ? -1 : 1;
}

static void put_part(const struct section *section, const struct part *part, double whole,
		     int decimals)
{
	const struct scope *scope = &section->results->scopes[part->scope];
	struct buffer *out = &section->view->out;

	page_put(out, "<span>", scope->name, "");
	if (scope->cgroup && scope->kind != SCOPE_CGROUP)
		page_put(out, " in ", scope->cgroup, "");
	buffer_printf(out, "</span><span class=\"%s\">",
		      part->trust == TRUST_SUSPECT ? "bad" : "accent");
	page_put_bar(out, 100 * part->value / whole);
	buffer_puts(out, "</span><span class=\"number\">");
	put_number(out, part->value, decimals == NONE ? metric_decimals(part->value) : decimals,
		   !section->view->options->no_big_num, 0);
	page_put_trust(out, part->trust);
	buffer_puts(out, "</span>\n");
}

/* `decimals` is NONE for a metric. */
static void put_card(struct section *section, const char *name, const char *unit, int decimals,
		     size_t count)
{
	struct buffer *out = &section->view->out;
	double whole = 0;

	if (!count || section->cards++ >= CARD_LIMIT)
		return;
	for (size_t i = 0; i < count; i++)
		whole = fmax(whole, section->parts[i].value);
	if (count > PART_LIMIT)
		qsort(section->parts, count, sizeof(*section->parts), compare_interest);
	page_put(out, "<div class=\"card\"><h3>", name, "");
	page_put(out, " <span class=\"muted\">", unit, "</span></h3><div class=\"parts\">\n");
	for (size_t i = 0; i < count && i < PART_LIMIT; i++)
		put_part(section, &section->parts[i], whole, decimals);
	buffer_puts(out, "</div>");
	if (count > PART_LIMIT)
		buffer_printf(out, "<p class=\"muted\">The suspect and the largest: %d of %zu.</p>",
			      PART_LIMIT, count);
	buffer_puts(out, "</div>\n");
}

static void put_shares(struct section *section)
{
	size_t count = 0;

	for (size_t scope = section->first; scope < section->end; scope++) {
		int type = section->results->scopes[scope].core_type;
		double share = section->results->core_type_share[type];

		if (!isnan(share))
			section->parts[count++] = (struct part){ scope, 100 * share, TRUST_EXACT };
	}
	put_card(section, "share of the time", "%", 2, count);
}

static void put_metric(struct section *section, size_t index)
{
	const struct metric *metric = &section->view->selection->metrics.items[index];
	size_t count = 0;

	for (size_t scope = section->first; scope < section->end; scope++) {
		const struct metric_row *row = &section->results->rows[scope].metrics[index];

		if (row->present && isfinite(row->value))
			section->parts[count++] = (struct part){ scope, row->value, row->trust };
	}
	put_card(section, metric->name, metric->unit, NONE, count);
}

static void put_event(struct section *section, size_t index)
{
	const struct event *event = &section->view->selection->events.items[index];
	size_t count = 0;

	for (size_t scope = section->first; scope < section->end; scope++) {
		const struct event_row *row = &section->results->rows[scope].events[index];

		if (event_is_listed(section->view, section->results, scope, index) &&
		    isfinite(row->value))
			section->parts[count++] = (struct part){ scope, row->value, row->trust };
	}
	put_card(section, event->name, event->unit, event_decimals(event->scale), count);
}

static void put_section(struct section *section)
{
	struct view *view = section->view;
	enum scope_kind kind = section->results->scopes[section->first].kind;

	buffer_printf(&view->out, "<h2>By %s</h2>\n<div class=\"cards\">\n",
		      kind == SCOPE_CORE_TYPE ? "core type"
		      : kind == SCOPE_CPU     ? "CPU"
					      : scope_kind_name(kind));
	if (kind == SCOPE_CORE_TYPE && section->results->core_type_share)
		put_shares(section);
	for (size_t i = 0; i < view->selection->metrics.count; i++)
		put_metric(section, i);
	for (size_t i = 0; !view->options->metric_only && i < view->selection->events.count; i++)
		put_event(section, i);
	buffer_puts(&view->out, "</div>\n");
	if (section->cards > CARD_LIMIT)
		buffer_printf(
			&view->out,
			"<p class=\"muted\">%zu more rows are not drawn: choose fewer with -M "
			"or -e.</p>\n",
			section->cards - CARD_LIMIT);
}

void parts_put(struct view *view, const struct results *results)
{
	struct part *parts = arena_array(view->arena, struct part, results->scope_count);

	for (size_t first = 1, end; parts && first < results->scope_count; first = end) {
		end = first;
		while (end < results->scope_count &&
		       results->scopes[end].kind == results->scopes[first].kind)
			end++;
		put_section(&(struct section){ view, results, first, end, parts, 0 });
	}
}
