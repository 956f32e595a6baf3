/* The notes of a report for people: each is said once, with the rows that it concerns. */
#include "base/notes.h"
#include "report/page.h"

enum {
	SUBJECTS_NAMED = 6,
	DETAIL_LIMIT = 12,
};

/* The row whose notes are being taken. */
struct source_row {
	struct page *page;
	const struct rows *rows;
	const char *name;
};

static bool is_detail(const struct rows *rows)
{
	return !isnan(rows->results->time) || rows->scope->kind > SCOPE_CORE_TYPE;
}

/* NULL where there are too many details already. */
static struct remark *find_or_add(struct page *page, const char *text, bool detail)
{
	int index;

	page->remarks_by_text.exact_case = true;
	index = names_find(&page->remarks_by_text, text);
	if (index == NONE) {
		if (detail && page->detailed_remarks++ >= DETAIL_LIMIT)
			return NULL;
		index = (int)page->remarks.count;
		text = arena_strdup(page->arena, text);
		vector_push(page->arena, &page->remarks, (struct remark){ .text = text });
		names_put(page->arena, &page->remarks_by_text, text, index);
	}
	return &page->remarks.items[index];
}

void page_remark(struct page *page, const char *text)
{
	find_or_add(page, text, false)->on_whole_run = true;
}

static void take_note(void *context, const struct note *note)
{
	const struct source_row *row = context;
	const struct rows *rows = row->rows;
	struct arena *arena = row->page->arena;
	const char *subject = row->name;
	struct remark *remark;

	if (note->code == NOTE_MULTIPLEXED && row->page->has_said_multiplexed)
		return;
	remark = find_or_add(row->page, NOTE_SENTENCE(note), is_detail(rows));
	if (!remark)
		return;
	remark->alarming |= note_is_alarming(note);
	if (names_find(&remark->rows, row->name) != NONE)
		return;
	names_put(arena, &remark->rows, row->name, 0);
	if (rows->scope->kind != SCOPE_TOTAL)
		subject = arena_printf(arena, "%s on %s", subject, rows->scope->name);
	if (!isnan(rows->results->time))
		subject = arena_printf(arena, "%s at %.3f s", subject, rows->results->time);
	vector_push(arena, &remark->subjects, subject);
}

static bool is_wanted(const struct rows *rows, enum trust trust)
{
	return isnan(rows->results->time) ? trust >= TRUST_SUSPECT || !is_detail(rows)
					  : trust == TRUST_SUSPECT;
}

/* A node with no value is on the page only where a drawing has it. */
static bool is_on_page(const struct rows *rows, const struct tree *tree, size_t metric)
{
	return metric_is_worth_showing(rows, metric) &&
	       (rows->metrics[metric].trust != TRUST_UNAVAILABLE || !tree_has(tree, metric) ||
		(!tree->pruned[metric] && tree_is_drawn(tree, rows)));
}

void page_gather_remarks(struct page *page, const struct rows *rows)
{
	const struct measured_selection *selection = rows->selection;
	struct source_row row = { .page = page, .rows = rows };

	for (size_t i = 0; i < selection->events.count; i++) {
		row.name = selection->events.items[i].name;
		if (is_wanted(rows, rows->events[i].trust) && event_is_worth_showing(rows, i) &&
		    !(page->hides_unnamed_events && !selection->events.items[i].is_named &&
		      rows->events[i].trust == TRUST_EXACT))
			event_row_notes(rows, i, take_note, &row);
	}
	for (size_t i = 0; i < selection->metrics.count; i++) {
		row.name = selection->metrics.items[i].name;
		if (is_wanted(rows, rows->metrics[i].trust) && is_on_page(rows, &page->tree, i))
			metric_row_notes(rows, i, take_note, &row);
	}
}

static void add_reason(void *text, const struct note *note)
{
	buffer_printf(text, ": %s", NOTE_SENTENCE(note));
}

void page_remark_on_pruned(struct page *page, const struct results *results)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	const struct tree_node *first = NULL;
	size_t count = 0, scope = 0;

	vector_for_each(node, &page->tree.nodes)
		if (node->pruned && page->tree.pruned[node->metric] && node->about->requested &&
		    !count++)
			first = node;
	if (!first)
		return;
	while (scope + 1 < results->first_of_breakdown &&
	       !results->rows[scope].metrics[first->metric].present)
		scope++;
	buffer_printf(&text, "the tree leaves out %s", first->about->name);
	metric_row_notes(&results->rows[scope], first->metric, add_reason, &text);
	if (count > 1)
		buffer_printf(&text, "; it also leaves out %zu more, and --explain says why",
			      count - 1);
	page_remark(page, buffer_text(&text));
}

void page_add_remarks(struct page *page)
{
	CLEANUP(buffer_release) struct buffer names = { 0 };

	for (int calm = 0; calm < 2; calm++) {
		vector_for_each(remark, &page->remarks) {
			if (remark->alarming == calm)
				continue;
			names.length = 0;
			if (!remark->on_whole_run)
				notes_put_names(&names, &remark->subjects, SUBJECTS_NAMED);
			document_add_note(page->document, calm ? TONE_PLAIN : TONE_BAD, "%s%s%s",
					  buffer_text(&names), names.length ? ": " : "",
					  remark->text);
		}
	}
}
