#include "output/writer.h"

int view_flush(struct view *view, struct pmustat_diag *diag)
{
	int error;

	error = buffer_flush(&view->out, view->fd);
	if (error)
		return diag_fail(diag, error, NULL, "cannot write to %s: %s", view->destination,
				 strerror(-error));
	return 0;
}

struct label view_take_label(struct view *view)
{
	struct label label = { .length = view->scratch.length };

	label.bytes = arena_strndup(view->arena, buffer_text(&view->scratch), label.length);
	view->scratch.length = 0;
	return label;
}

const struct metric_variant *row_variant(const struct results *results, size_t scope, size_t metric)
{
	const struct metric *definition = &results->measurement->selection->metrics.items[metric];
	int used = results->rows[scope].metrics[metric].variant;
	int core_type = results->scopes[scope].core_type;

	if (used != NONE)
		return &definition->variants.items[used];
	vector_for_each(variant, &definition->variants)
		if (variant->core_type == NONE || core_type == NONE ||
		    variant->core_type == core_type)
			return variant;
	return NULL;
}

const char *metric_own_cgroup(const struct measured_selection *selection,
			      const struct metric *metric)
{
	vector_for_each(variant, &metric->variants) {
		size_t count =
			variant->formula && variant->inputs ? variant->formula->inputs.count : 0;

		for (size_t i = 0; i < count; i++) {
			int input = variant->inputs[i];

			if (input != NONE && selection->events.items[input].cgroup)
				return selection->events.items[input].cgroup;
		}
	}
	return NULL;
}

bool metric_has_formula(const struct metric *metric)
{
	vector_for_each(variant, &metric->variants)
		if (!variant->unavailable)
			return true;
	return false;
}
