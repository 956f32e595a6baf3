#include "report/remarks.h"

#include <math.h>

#include "base/notes.h"
#include "stream/view.h"

enum {
	SUBJECTS_NAMED = 6,
	DETAIL_LIMIT = 12,
};

/* The row whose notes are being taken. */
struct source_row {
	struct remarks *remarks;
	struct arena *arena;
	const struct rows *rows;
	const char *name;
};

static bool is_detail(const struct rows *rows)
{
	return !isnan(rows->results->time) || rows->scope->kind > SCOPE_CORE_TYPE;
}

/* NULL where there are too many details already. */
static struct remark *find_or_add(struct remarks *remarks, struct arena *arena, const char *text,
				  bool detail)
{
	int index;

	remarks->by_text.exact_case = true;
	index = names_find(&remarks->by_text, text);
	if (index == NONE) {
		if (detail && remarks->details++ >= DETAIL_LIMIT)
			return NULL;
		index = (int)remarks->list.count;
		vector_push(arena, &remarks->list,
			    (struct remark){ .text = arena_strdup(arena, text) });
		names_put(arena, &remarks->by_text, remarks->list.items[index].text, index);
	}
	return &remarks->list.items[index];
}

void remarks_add_notes(struct remarks *remarks, struct arena *arena, const string_list *notes)
{
	vector_for_each(note, notes)
		find_or_add(remarks, arena, *note, false)->on_whole_run = true;
}

static void take_note(void *context, const struct note *note)
{
	const struct source_row *row = context;
	const struct rows *rows = row->rows;
	const char *subject = row->name;
	struct remark *remark;

	if (note->code == NOTE_MULTIPLEXED && row->remarks->has_said_multiplexed)
		return;
	remark = find_or_add(row->remarks, row->arena, NOTE_SENTENCE(note), is_detail(rows));

	if (!remark)
		return;
	remark->alarming |= note_is_alarming(note);
	if (names_find(&remark->rows, row->name) != NONE)
		return;
	names_put(row->arena, &remark->rows, row->name, 0);
	if (rows->scope->kind != SCOPE_TOTAL)
		subject = arena_printf(row->arena, "%s on %s", subject, rows->scope->name);
	if (!isnan(rows->results->time))
		subject = arena_printf(row->arena, "%s at %.3f s", subject, rows->results->time);
	vector_push(row->arena, &remark->subjects, subject);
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

void remarks_gather(struct remarks *remarks, struct arena *arena, const struct tree *tree,
		    const struct rows *rows)
{
	const struct measured_selection *selection = rows->selection;
	struct source_row row = { .remarks = remarks, .arena = arena, .rows = rows };

	for (size_t i = 0; i < selection->events.count; i++) {
		row.name = selection->events.items[i].name;
		if (is_wanted(rows, rows->events[i].trust) && event_is_worth_showing(rows, i) &&
		    !(remarks->hides_unnamed_events && !selection->events.items[i].is_named &&
		      rows->events[i].trust == TRUST_EXACT))
			event_row_notes(rows, i, take_note, &row);
	}
	for (size_t i = 0; i < selection->metrics.count; i++) {
		row.name = selection->metrics.items[i].name;
		if (is_wanted(rows, rows->metrics[i].trust) && is_on_page(rows, tree, i))
			metric_row_notes(rows, i, take_note, &row);
	}
}

static void add_reason(void *text, const struct note *note)
{
	buffer_printf(text, ": %s", NOTE_SENTENCE(note));
}

void remarks_add_pruned(struct remarks *remarks, struct arena *arena, const struct tree *tree,
			const struct results *results)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	const struct metric *metrics = results->measurement->selection->metrics.items;
	size_t count = 0, first = 0, scope = 0;

	vector_for_each(node, &tree->nodes)
		if (node->pruned && tree->pruned[node->metric] && node->about->requested &&
		    !count++)
			first = node->metric;
	if (!count)
		return;
	while (scope + 1 < results->first_of_breakdown &&
	       !results->rows[scope].metrics[first].present)
		scope++;
	buffer_printf(&text, "the tree leaves out %s", metrics[first].name);
	metric_row_notes(&results->rows[scope], first, add_reason, &text);
	if (count > 1)
		buffer_printf(&text, "; it also leaves out %zu more, and --explain says why",
			      count - 1);
	find_or_add(remarks, arena, buffer_text(&text), false)->on_whole_run = true;
}

void remarks_show(const struct remarks *remarks, struct document *document)
{
	CLEANUP(buffer_release) struct buffer names = { 0 };

	for (int calm = 0; calm < 2; calm++) {
		vector_for_each(remark, &remarks->list) {
			if (remark->alarming == calm)
				continue;
			names.length = 0;
			if (!remark->on_whole_run)
				notes_put_names(&names, &remark->subjects, SUBJECTS_NAMED);
			document_add_note(document, calm ? TONE_PLAIN : TONE_BAD, "%s%s%s",
					  buffer_text(&names), names.length ? ": " : "",
					  remark->text);
		}
	}
}
