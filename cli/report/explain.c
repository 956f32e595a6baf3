/* --explain: each metric's meaning, formula, inputs and notes. */
#include "report/page.h"

struct explanation {
	struct page *page;
	struct buffer text; /* of the line in hand */
	field_list lines;
};

static void add_line(struct explanation *account, const char *label, bool is_code)
{
	struct arena *arena = account->page->arena;

	vector_push(arena, &account->lines,
		    (struct field){ .label = label,
				    .text = arena_strdup(arena, buffer_text(&account->text)),
				    .is_code = is_code });
	account->text.length = 0;
}

static void add_note(void *context, const struct note *note)
{
	struct explanation *account = context;

	buffer_puts(&account->text, NOTE_SENTENCE(note));
	add_line(account, "note", false);
}

static void add_formula(struct explanation *account, const struct formula *formula, double scale)
{
	struct buffer *text = &account->text;
	struct names defined = { 0 };

	if (scale != 1) {
		buffer_put_double(text, scale);
		buffer_puts(text, " * (");
	}
	formula_print(formula, text);
	buffer_repeat(text, ')', scale != 1);
	add_line(account, "formula", true);
	for (size_t i = formula->node_count; i-- > 0;) {
		const struct formula_node *node = &formula->nodes[i];

		if (node->op != FORMULA_REFERENCE || names_find(&defined, node->name) != NONE)
			continue;
		names_put(account->page->arena, &defined, node->name, 0);
		buffer_printf(text, "%s = ", node->name);
		formula_print_node(formula, node->operands[0], text);
		add_line(account, "where", true);
	}
}

static void add_input(struct explanation *account, const char *name, const struct event *event,
		      const struct event_row *row)
{
	struct buffer *text = &account->text;

	buffer_puts(text, name);
	if (!row->present || row->status != STATUS_COUNTED) {
		buffer_puts(text, row->present && row->status == STATUS_NOT_SUPPORTED
					  ? " is not supported"
					  : " was not counted");
	} else {
		buffer_printf(text, " = %s%s%s",
			      document_number(account->page->document, row->value,
					      event_decimals(event->scale)),
			      *event->unit ? " " : "", event->unit);
		if (row->running_pct < 100) {
			buffer_puts(text, ", ran ");
			put_share(text, row->running_pct);
		}
	}
	add_line(account, "input", true);
}

field_list explain_metric(struct page *page, const struct rows *rows, size_t metric)
{
	const struct metric *about = &rows->selection->metrics.items[metric];
	const struct metric_variant *variant = row_variant(rows, metric);
	const struct formula *formula = variant ? variant->formula : NULL;
	struct explanation account = { .page = page };

	if (about->description)
		vector_push(page->arena, &account.lines,
			    (struct field){ .label = "meaning", .text = about->description });
	if (formula)
		add_formula(&account, formula, about->scale);
	for (size_t i = 0; formula && i < variant_input_count(variant); i++) {
		int event = variant->inputs[i];

		if (event != NONE)
			add_input(&account, formula->inputs.items[i],
				  &rows->selection->events.items[event], &rows->events[event]);
	}
	metric_row_notes(rows, metric, add_note, &account);
	buffer_release(&account.text);
	return account.lines;
}

static void add_explanation(struct page *page, const struct rows *rows, size_t index)
{
	CLEANUP(buffer_release) struct buffer title = { 0 };
	const struct metric *metric = &rows->selection->metrics.items[index];
	const struct metric_row *row = &rows->metrics[index];
	field_list lines = explain_metric(page, rows, index);

	buffer_puts(&title, metric->name);
	if (rows->scope->kind != SCOPE_TOTAL)
		buffer_printf(&title, " on %s", rows->scope->name);
	if (row->trust != TRUST_UNAVAILABLE)
		buffer_printf(
			&title, " = %s%s%s",
			document_number(page->document, row->value, metric_decimals(row->value)),
			*metric->unit ? " " : "", metric->unit);
	if (row->trust != TRUST_EXACT)
		buffer_printf(&title, " (%s)", trust_name(row->trust));
	document_add_section(page->document, "%s", buffer_text(&title));
	vector_for_each(line, &lines)
		document_add_field(page->document, line);
}

void page_add_explanations(struct page *page, const struct results *results)
{
	for (size_t i = 0; i < results->measurement->selection->metrics.count; i++)
		for (size_t scope = 0; scope < results->first_of_breakdown; scope++)
			if (metric_is_worth_showing(&results->rows[scope], i))
				add_explanation(page, &results->rows[scope], i);
}
