/* Puts a bottleneck into words, with the commands that lead on from it. */
#include "base/escape.h"
#include "eval/next_step.h"
#include "eval/topdown.h"

static void put_node(struct buffer *text, const char *lead, const struct rows *rows, size_t index)
{
	const struct metric_row *row = &rows->metrics[index];
	const struct metric *metric = &rows->selection->metrics.items[index];
	const char *unit = metric_is_percentage(metric) ? "%" : metric->unit;

	buffer_printf(text, "%s%s (%.*f%s%s%s)", lead, metric->name, metric_decimals(row->value),
		      row->value, *unit && *unit != '%' ? " " : "", unit,
		      row->trust == TRUST_ESTIMATED ? ", estimated" : "");
}

static void put_path(struct buffer *text, const struct bottleneck *bottleneck,
		     const struct rows *rows)
{
	static const char *const links[] = { "limited by ", ", above all by ", ", then " };
	const char *advice = bottleneck->advice;
	size_t link = 0;

	if (bottleneck->useful != NONE)
		put_node(text, "The largest share is useful work, ", rows,
			 (size_t)bottleneck->useful);
	buffer_puts(text, bottleneck->useful != NONE ? ". Beyond that, the program is "
						     : "The program is ");
	for (size_t i = 0; i < bottleneck->path_length; i++) {
		if (rows->selection->metrics.items[bottleneck->path[i]].useful)
			continue;
		put_node(text, links[link], rows, bottleneck->path[i]);
		link += link + 1 < ARRAY_SIZE(links);
	}
	buffer_putc(text, '.');
	if (advice)
		buffer_printf(text, " %s%s", advice, text_ends_with(advice, ".") ? "" : ".");
}

static void put_sentence(struct buffer *text, const struct bottleneck *bottleneck,
			 const struct rows *rows)
{
	switch (bottleneck->kind) {
	case BOTTLENECK_FOUND:
		put_path(text, bottleneck, rows);
		break;
	case BOTTLENECK_NONE:
	case BOTTLENECK_BUSY:
		buffer_puts(text, "No bottleneck stands out");
		if (bottleneck->useful != NONE)
			put_node(text, " beside useful work, ", rows, (size_t)bottleneck->useful);
		buffer_putc(text, '.');
		if (bottleneck->kind == BOTTLENECK_BUSY)
			buffer_puts(text,
				    " To go faster, the program must run fewer instructions.");
		break;
	case BOTTLENECK_SUSPECT:
	case BOTTLENECK_MISSING:
		buffer_printf(text, "No verdict: %s %s.",
			      rows->selection->metrics.items[bottleneck->obstacle].name,
			      bottleneck->kind == BOTTLENECK_SUSPECT
				      ? "is suspect; the notes say why"
				      : "has no value");
		break;
	case BOTTLENECK_PARTIAL:
		buffer_puts(text, "No verdict: the first level of the tree is incomplete, and the "
				  "bottleneck may lie in the rest.");
		break;
	case BOTTLENECK_NO_STALLS:
		buffer_puts(text,
			    "No verdict: not one stall was counted, which no real core gives. "
			    "An emulator or a hypervisor may be hiding these events.");
		break;
	}
}

static const char *count_command(struct arena *arena, const struct rows *rows, const char *groups)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	buffer_puts(&text, "pmustat stat");
	vector_for_each(catalog, &rows->selection->catalogs) {
		buffer_puts(&text, " --catalog ");
		escape_shell(&text, *catalog);
	}
	buffer_puts(&text, " -M ");
	escape_shell(&text, groups);
	put_target_arguments(&text, rows->results->measurement, NULL);
	return arena_strdup(arena, buffer_text(&text));
}

/* Where one PMU serves several core types, it would sample the code on all of them. */
static const struct cpus *cpus_to_keep_to(const struct rows *rows)
{
	const core_type_list *types = &rows->selection->core_types;
	int index = rows->scope->core_type;

	for (int other = 0; index != NONE && other < (int)types->count; other++)
		if (other != index && cpus_count(&types->items[index].cpus) &&
		    text_equal(types->items[other].pmu_name, types->items[index].pmu_name))
			return &types->items[index].cpus;
	return NULL;
}

static const char *locate_command(struct arena *arena, const struct rows *rows, const char *event)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	buffer_puts(&text, "pmustat profile -e ");
	escape_shell(&text, event);
	put_target_arguments(&text, rows->results->measurement, cpus_to_keep_to(rows));
	return arena_strdup(arena, buffer_text(&text));
}

struct bottleneck_text bottleneck_describe(struct arena *arena, const struct bottleneck *bottleneck,
					   const struct rows *rows)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	put_sentence(&text, bottleneck, rows);
	return (struct bottleneck_text){
		.sentence = arena_strdup(arena, buffer_text(&text)),
		.count_command = bottleneck->next_groups
					 ? count_command(arena, rows, bottleneck->next_groups)
					 : NULL,
		.locate_command =
			bottleneck->locate ? locate_command(arena, rows, bottleneck->locate) : NULL,
	};
}
