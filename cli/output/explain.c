#include "output/explain.h"

#include "base/names.h"
#include "output/fields.h"

struct account {
	struct view *view;
	explanation lines;
};

/* The line's text is in the scratch buffer. */
static void add_line(struct account *account, const char *heading, bool is_code)
{
	struct explanation_line line = { heading, view_take_label(account->view).bytes, is_code };

	vector_push(account->view->arena, &account->lines, line);
}

static void add_note(void *context, const struct note *note)
{
	struct account *account = context;

	buffer_puts(&account->view->scratch, NOTE_SENTENCE(note));
	add_line(account, "note", false);
}

static void add_formula(struct account *account, const struct formula *formula, double scale)
{
	struct view *view = account->view;
	struct names defined = { 0 };

	if (scale != 1) {
		buffer_put_double(&view->scratch, scale);
		buffer_puts(&view->scratch, " * (");
	}
	formula_print(formula, &view->scratch);
	if (scale != 1)
		buffer_putc(&view->scratch, ')');
	add_line(account, "formula", true);
	for (size_t i = formula->node_count; i-- > 0;) {
		const struct formula_node *node = &formula->nodes[i];

		if (node->op != FORMULA_REFERENCE || names_find(&defined, node->name) != NONE)
			continue;
		names_put(view->arena, &defined, node->name, 0);
		buffer_printf(&view->scratch, "%s = ", node->name);
		formula_print_node(formula, node->operands[0], &view->scratch);
		add_line(account, "where", true);
	}
}

static void add_input(struct account *account, const char *name, const struct event *event,
		      const struct event_row *row)
{
	struct buffer *text = &account->view->scratch;

	buffer_puts(text, name);
	if (!row->present || row->status != STATUS_COUNTED) {
		buffer_puts(text, row->present && row->status == STATUS_NOT_SUPPORTED
					  ? " is not supported"
					  : " was not counted");
	} else {
		buffer_puts(text, " = ");
		put_number(text, row->value, event_decimals(event->scale),
			   !account->view->options->no_big_num, 0);
		buffer_printf(text, "%s%s", *event->unit ? " " : "", event->unit);
		if (row->running_pct < 100) {
			buffer_puts(text, ", ran ");
			put_share(text, row->running_pct);
		}
	}
	add_line(account, "input", true);
}

bool metric_is_explained(const struct view *view, const struct results *results, size_t scope,
			 size_t metric)
{
	return results->scopes[scope].kind <= SCOPE_CORE_TYPE &&
	       metric_is_worth_showing(view, results, scope, metric);
}

explanation explain_metric(struct view *view, const struct results *results, size_t scope,
			   size_t metric)
{
	const struct metric_variant *variant = row_variant(results, scope, metric);
	const struct formula *formula = variant ? variant->formula : NULL;
	struct account account = { .view = view };

	if (formula)
		add_formula(&account, formula, view->selection->metrics.items[metric].scale);
	for (size_t i = 0; formula && variant->inputs && i < formula->inputs.count; i++) {
		int event = variant->inputs[i];

		if (event != NONE)
			add_input(&account, formula->inputs.items[i],
				  &view->selection->events.items[event],
				  &results->rows[scope].events[event]);
	}
	metric_row_notes(&results->rows[scope], metric, add_note, &account);
	return account.lines;
}
