#include "output/remarks.h"

#include "base/text.h"

enum {
	SUBJECTS_NAMED = 6,
	DETAIL_LIMIT = 12,
};

/* The row whose notes are being taken. */
struct source_row {
	struct view *view;
	struct remarks *remarks;
	const struct results *results;
	size_t scope;
	const char *name; /* NULL for a note on the whole run */
	enum trust trust;
};

static bool is_detail(const struct source_row *row)
{
	return !isnan(row->results->time) ||
	       row->results->scopes[row->scope].kind > SCOPE_CORE_TYPE;
}

static struct remark *find_or_add(const struct source_row *row, const char *text)
{
	struct remarks *remarks = row->remarks;
	struct arena *arena = row->view->arena;
	int index = names_find(&remarks->by_text, text);
	struct remark remark = { 0 };

	if (index != NONE)
		return &remarks->list.items[index];
	if (is_detail(row) && remarks->details++ >= DETAIL_LIMIT)
		return NULL;
	remark.text = arena_strdup(arena, text);
	vector_push(arena, &remarks->list, remark);
	names_put(arena, &remarks->by_text, remark.text, (int)remarks->list.count - 1);
	return &remarks->list.items[remarks->list.count - 1];
}

static const char *subject_of(const struct source_row *row)
{
	struct buffer *text = &row->view->scratch;

	buffer_puts(text, row->name);
	if (row->scope)
		buffer_printf(text, " on %s", row->results->scopes[row->scope].name);
	if (!isnan(row->results->time))
		buffer_printf(text, " at %.3f s", row->results->time);
	return view_take_label(row->view).bytes;
}

static bool is_named(const struct remark *remark, const char *name)
{
	vector_for_each(subject, &remark->subjects)
		if (text_equal(*subject, name))
			return true;
	return remark->last_subject == name;
}

static void take_note(void *context, const char *text)
{
	const struct source_row *row = context;
	struct remark *remark = find_or_add(row, text);

	if (!remark)
		return;
	remark->on_whole_run |= !row->name;
	if (!row->name || remark->on_whole_run)
		return;
	if (is_named(remark, row->name))
		return;
	remark->last_subject = row->name;
	if (remark->subject_count++ < SUBJECTS_NAMED)
		vector_push(row->view->arena, &remark->subjects, subject_of(row));
}

static void take_row_note(void *context, const struct note *note)
{
	const struct source_row *row = context;
	const char *text = NOTE_SENTENCE(note);
	int index;

	take_note(context, text);
	index = names_find(&row->remarks->by_text, text);
	if (index != NONE && note_is_alarming(note))
		row->remarks->list.items[index].alarming = true;
}

static void add_reason(void *context, const struct note *note)
{
	buffer_printf(context, ": %s", NOTE_SENTENCE(note));
}

/* One note serves all the nodes that the tree leaves out, with the first one's reason. */
static void note_pruned(struct source_row *row, const struct tree *tree)
{
	struct view *view = row->view;
	size_t count = 0, first = 0, scope = 0;

	vector_for_each(node, &tree->nodes)
		if (tree->pruned[node->metric] &&
		    view->selection->metrics.items[node->metric].requested && !count++)
			first = node->metric;
	if (!count)
		return;
	while (scope + 1 < row->results->scope_count &&
	       !row->results->rows[scope].metrics[first].present)
		scope++;
	buffer_printf(&view->scratch, "the tree leaves out %s",
		      view->selection->metrics.items[first].name);
	metric_row_notes(&row->results->rows[scope], first, add_reason, &view->scratch);
	if (count > 1)
		buffer_printf(&view->scratch,
			      "; it also leaves out %zu more, and --explain says why", count - 1);
	row->name = NULL;
	row->scope = 0;
	take_note(row, view_take_label(view).bytes);
}

/* A node with no value is on the page only where a drawing has it. */
static bool is_on_page(const struct source_row *row, const struct tree *tree, size_t metric)
{
	if (!metric_is_worth_showing(row->view, row->results, row->scope, metric))
		return false;
	return row->trust != TRUST_UNAVAILABLE || !tree->has_metric || !tree->has_metric[metric] ||
	       (!tree->pruned[metric] && tree_is_drawn(tree, &row->results->rows[row->scope]));
}

static bool is_wanted(const struct source_row *row)
{
	if (!isnan(row->results->time))
		return row->trust == TRUST_SUSPECT;
	return !is_detail(row) || row->trust >= TRUST_SUSPECT;
}

void remarks_gather(struct view *view, struct remarks *remarks, const struct tree *tree,
		    const struct results *results)
{
	const struct measured_selection *selection = view->selection;
	struct source_row row = { view, remarks, results, 0, NULL, TRUST_EXACT };

	remarks->by_text.exact_case = true;
	if (isnan(results->time))
		vector_for_each(note, &results->notes)
			take_note(&row, *note);
	for (size_t i = 0; i < selection->events.count; i++) {
		row.name = selection->events.items[i].name;
		for (row.scope = 0; row.scope < results->scope_count; row.scope++) {
			row.trust = results->rows[row.scope].events[i].trust;
			if (!is_wanted(&row) ||
			    !event_is_worth_showing(view, results, row.scope, i))
				continue;
			event_row_notes(&results->rows[row.scope], i, take_row_note, &row);
		}
	}
	for (size_t i = 0; i < selection->metrics.count; i++) {
		row.name = selection->metrics.items[i].name;
		for (row.scope = 0; row.scope < results->scope_count; row.scope++) {
			row.trust = results->rows[row.scope].metrics[i].trust;
			if (!is_wanted(&row) || !is_on_page(&row, tree, i))
				continue;
			metric_row_notes(&results->rows[row.scope], i, take_row_note, &row);
		}
	}
	if (isnan(results->time))
		note_pruned(&row, tree);
}

const char *remark_sentence(struct view *view, const struct remark *remark)
{
	struct buffer *text = &view->scratch;

	for (size_t i = 0; i < remark->subjects.count; i++)
		buffer_printf(text, "%s%s", i ? ", " : "", remark->subjects.items[i]);
	if (remark->subject_count > remark->subjects.count)
		buffer_printf(text, " and %zu more",
			      remark->subject_count - remark->subjects.count);
	buffer_printf(text, "%s%s", remark->subject_count ? ": " : "", remark->text);
	return view_take_label(view).bytes;
}

const char *machine_title(struct view *view)
{
	struct buffer *text = &view->scratch;

	vector_for_each(type, &view->selection->core_types) {
		if (!type->model && !type->cpu_id)
			continue;
		buffer_printf(text, "%s%s", text->length ? " + " : "", type->name);
		if (type->revision && !strstr(type->name, type->revision))
			buffer_printf(text, " %s", type->revision);
	}
	return view_take_label(view).bytes;
}
