/* Puts retirement latencies into a model's formulas, and reports those that do not parse. */
#include "catalog/compile/builder.h"

#include "base/text.h"
#include "expr/formula.h"
#include "expr/lexer.h"

/* For EVENT:R or PMU@EVENT@R, the mean latency that the catalogue gives the event; else NULL. */
static const char *find_latency(const struct model_builder *model, const struct catalog_row *metric,
				char *name)
{
	const char *pmu = metric->field[ROW_PMU];
	char *event = strchr(name, '@');
	double value;

	if (!text_ends_with(name, event ? "@R" : ":R"))
		return NULL;
	name[strlen(name) - strlen(":R")] = '\0';
	if (event) {
		*event++ = '\0';
		pmu = name;
	}
	vector_for_each(row, &model->tables[TABLE_EVENTS]) {
		const char *const *field = (*row)->field;

		if (field[EVENT_RETIREMENT_LATENCY] &&
		    name_equal(field[ROW_NAME], event ? event : name) &&
		    (!field[ROW_PMU] || name_equal(field[ROW_PMU], pmu)) &&
		    text_to_double(field[EVENT_RETIREMENT_LATENCY], &value))
			return field[EVENT_RETIREMENT_LATENCY];
	}
	return NULL;
}

static void insert_latencies(struct catalog_builder *builder, const struct model_builder *model,
			     struct catalog_row *metric)
{
	const char *rest = metric->field[METRIC_FORMULA];
	struct buffer text = { 0 };

	for (struct token token = token_scan(rest); token.kind != TOKEN_END;
	     token = token_scan(token.start + token.length)) {
		const char *latency =
			token.kind == TOKEN_WORD && token.start[token.length - 1] == 'R'
				? find_latency(model, metric, token_name(builder->arena, &token))
				: NULL;

		if (!latency)
			continue;
		buffer_append(&text, rest, (size_t)(token.start - rest));
		buffer_puts(&text, latency);
		rest = token.start + token.length;
	}
	if (!text.length)
		return;
	buffer_puts(&text, rest);
	metric->field[METRIC_FORMULA] = builder_take(builder, &text);
}

static int take_any_literal(void *context, const char *name, double *value)
{
	(void)context;
	(void)name;
	*value = 1;
	return 0;
}

/* The metric stays, so that asking for it gives the reason, and `catalog check` reports it. */
static void check_syntax(struct catalog_builder *builder, struct model_builder *model,
			 const struct catalog_row *metric)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	const struct formula_env env = { .cpu_id = "", .literal = take_any_literal };
	const struct entry_origin origin = { builder, model, metric->field[ROW_FILE],
					     metric->field[ROW_NAME] };
	struct pmustat_diag diag;
	struct formula *formula;

	if (formula_compile(scratch, metric->field[METRIC_FORMULA], &env, &formula, &diag))
		builder_omit(&origin, "formula", diag.remedy, "%s: the metric will have no value",
			     diag.cause);
}

void prepare_formulas(struct catalog_builder *builder, struct model_builder *model)
{
	vector_for_each(metric, &model->tables[TABLE_METRICS]) {
		insert_latencies(builder, model, *metric);
		check_syntax(builder, model, *metric);
	}
}
