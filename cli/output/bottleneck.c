/* Follows a top-down tree to the bottleneck, and says what to run next. */
#include "output/topdown.h"

#include "base/escape.h"
#include "eval/reasons.h"
#include "output/fields.h"

/* A level-1 share with no threshold of its own is no bottleneck below this percentage. */
#define NOTABLE_PERCENT 10.0

/* From this share of useful work on, only less work makes a program much faster. */
#define BUSY_PERCENT 50.0

/* A node that breaks a range or an identity is passed over below this share of the largest one. */
#define NEGLIGIBLE_SHARE 0.25

struct reading {
	const struct tree *tree;
	const struct results *results;
	size_t scope;
};

/* The children of one node, or level 1. */
struct level {
	int worst, largest_useful, suspect, missing; /* nodes, or NONE */
	double worst_loss, sum;
	bool any_loss;
};

static const struct tree_node *node_at(const struct reading *reading, int node)
{
	return &reading->tree->nodes.items[node];
}

static const struct metric *metric_at(const struct reading *reading, int node)
{
	return &reading->results->measurement->selection->metrics
			.items[node_at(reading, node)->metric];
}

static const struct metric_row *row_at(const struct reading *reading, int node)
{
	return results_metric(reading->results, reading->scope, node_at(reading, node)->metric);
}

/* The first of a level's nodes from `node` on that the scope has; past the level, any node. */
static int shown_from(const struct reading *reading, size_t node)
{
	const struct tree *tree = reading->tree;

	while (node < tree->nodes.count &&
	       !tree_shows(tree, reading->results, reading->scope, node))
		node = tree->nodes.items[node].end;
	return (int)node;
}

static int first_child(const struct reading *reading, int parent)
{
	return shown_from(reading, (size_t)parent + 1);
}

static int next_sibling(const struct reading *reading, int node)
{
	return shown_from(reading, node_at(reading, node)->end);
}

/* Level 1 has the parent NONE. */
static bool is_below(const struct reading *reading, int node, int parent)
{
	return (size_t)node <
	       (parent == NONE ? reading->tree->nodes.count : node_at(reading, parent)->end);
}

#define children_for_each(node, reading, parent)                                        \
	for (int(node) = first_child(reading, parent); is_below(reading, node, parent); \
	     (node) = next_sibling(reading, node))

static bool stands_out(const struct reading *reading, int node)
{
	const struct metric_row *row = row_at(reading, node);

	if (node_at(reading, node)->guidance->threshold)
		return row->over_threshold;
	if (!node_at(reading, node)->depth && metric_is_percentage(metric_at(reading, node)))
		return row->value >= NOTABLE_PERCENT;
	return row->value > 0;
}

/* What a node costs, or 0. Useful work costs what a child over its threshold does, as microcode. */
static double loss_of(const struct reading *reading, int node)
{
	double loss = 0;

	if (!metric_at(reading, node)->useful)
		return stands_out(reading, node) ? row_at(reading, node)->value : 0;
	children_for_each(child, reading, node)
		if (!metric_at(reading, child)->useful && row_at(reading, child)->over_threshold &&
		    row_at(reading, child)->trust < TRUST_SUSPECT)
			loss = fmax(loss, row_at(reading, child)->value);
	return loss;
}

/* Noise makes a share near 0 impossible. That does not put a far larger one in doubt. */
static bool is_negligible(const struct reading *reading, int node, double largest)
{
	const struct metric_row *row = row_at(reading, node);
	double children = 0;

	children_for_each(child, reading, node)
		children += fmax(row_at(reading, child)->value, 0);
	return trust_for(row->reasons & ~(uint32_t)REASONS_OF_VALUE) < TRUST_SUSPECT &&
	       fmax(fabs(row->value), children) < NEGLIGIBLE_SHARE * largest;
}

/* An impossible value says more of the cause than those that merely add up with it. */
static bool is_better_witness(const struct reading *reading, int node, int than)
{
	return than == NONE || (row_at(reading, node)->reasons & ~row_at(reading, than)->reasons &
				REASON_OUT_OF_RANGE);
}

static struct level read_level(const struct reading *reading, int parent)
{
	struct level level = { NONE, NONE, NONE, NONE };
	double largest = 0;

	children_for_each(node, reading, parent) {
		const struct metric_row *row = row_at(reading, node);

		if (row->trust == TRUST_UNAVAILABLE && level.missing == NONE)
			level.missing = node;
		level.sum += fmax(row->value, 0);
		if (row->trust >= TRUST_SUSPECT)
			continue;
		largest = fmax(largest, row->value);
		if (loss_of(reading, node) > level.worst_loss) {
			level.worst = node;
			level.worst_loss = loss_of(reading, node);
		}
		if (!metric_at(reading, node)->useful)
			level.any_loss |= row->value != 0;
		else if (level.largest_useful == NONE ||
			 row->value > row_at(reading, level.largest_useful)->value)
			level.largest_useful = node;
	}
	children_for_each(node, reading, parent)
		if (row_at(reading, node)->trust == TRUST_SUSPECT &&
		    is_better_witness(reading, node, level.suspect) &&
		    !is_negligible(reading, node, level.worst == NONE ? largest : level.worst_loss))
			level.suspect = node;
	return level;
}

/*
 * A child takes the blame where it is over its threshold with all its siblings known, and otherwise
 * only where it outweighs what the children leave unexplained.
 */
static int worst_child(const struct reading *reading, int node)
{
	struct level level = read_level(reading, node);

	if (level.worst == NONE || metric_at(reading, node)->useful)
		return level.worst;
	if (level.suspect != NONE)
		return NONE;
	if (node_at(reading, level.worst)->guidance->threshold && level.missing == NONE)
		return level.worst;
	return level.worst_loss < row_at(reading, node)->value - level.sum ? NONE : level.worst;
}

static void put_node(struct buffer *text, const struct reading *reading, int node)
{
	const struct metric_row *row = row_at(reading, node);
	const struct metric *metric = metric_at(reading, node);
	const char *unit = metric_is_percentage(metric) ? "%" : metric->unit;

	buffer_printf(text, "%s (", metric->name);
	buffer_put_fixed(text, row->value, metric_decimals(row->value));
	buffer_printf(text, "%s%s%s)", *unit && *unit != '%' ? " " : "", unit,
		      row->trust == TRUST_ESTIMATED ? ", estimated" : "");
}

static void put_word(struct buffer *text, const char *word)
{
	buffer_putc(text, ' ');
	escape_shell(text, word);
}

/* What was measured, as the arguments that measure it again, on `only` unless that is NULL. */
static void put_target(struct buffer *text, const struct measurement *measurement,
		       const struct cpus *only)
{
	bool attached = !target_is_command(&measurement->target);

	target_put_options(&measurement->target, text);
	if (only && measurement->target.all_cpus) {
		buffer_puts(text, " -C ");
		cpus_print(only, text);
	}
	if (measurement->target.command.count || !attached)
		buffer_puts(text, " --");
	if (only && !attached) {
		buffer_puts(text, " taskset -c ");
		cpus_print(only, text);
	}
	if (!measurement->target.command.count && !attached)
		buffer_puts(text, " COMMAND");
	vector_for_each(word, &measurement->target.command)
		put_word(text, *word);
}

static const char *count_command(struct view *view, const char *groups)
{
	buffer_puts(&view->scratch, "pmustat stat");
	vector_for_each(catalog, &view->selection->catalogs) {
		buffer_puts(&view->scratch, " --catalog");
		put_word(&view->scratch, *catalog);
	}
	buffer_puts(&view->scratch, " -M");
	put_word(&view->scratch, groups);
	put_target(&view->scratch, view->measurement, NULL);
	return view_take_label(view).bytes;
}

/* Where one PMU serves several core types, perf would count the code on all of them. */
static const struct cpus *cpus_to_keep_to(const struct reading *reading)
{
	const core_type_list *types = &reading->results->measurement->selection->core_types;
	int index = reading->results->scopes[reading->scope].core_type;

	for (int other = 0; index != NONE && other < (int)types->count; other++)
		if (other != index && cpus_count(&types->items[index].cpus) &&
		    text_equal(types->items[other].pmu_name, types->items[index].pmu_name))
			return &types->items[index].cpus;
	return NULL;
}

static const char *record_command(struct view *view, const struct reading *reading,
				  const char *event)
{
	buffer_puts(&view->scratch, "perf record -e");
	put_word(&view->scratch, event);
	put_target(&view->scratch, view->measurement, cpus_to_keep_to(reading));
	return view_take_label(view).bytes;
}

static void name_bottleneck(struct view *view, const struct reading *reading,
			    const struct level *top, struct bottleneck *bottleneck)
{
	static const char *const links[] = { "limited by ", ", above all by ", ", then " };
	const char *advice = NULL, *description = NULL, *locate = "cycles";
	struct buffer *text = &view->scratch;
	size_t link = 0;

	if (top->largest_useful != NONE && top->largest_useful != top->worst &&
	    row_at(reading, top->largest_useful)->value > top->worst_loss) {
		buffer_puts(text, "The largest share is useful work, ");
		put_node(text, reading, top->largest_useful);
		buffer_puts(text, ". Beyond that, the program is ");
	} else {
		buffer_puts(text, "The program is ");
	}
	for (int node = top->worst; node != NONE; node = worst_child(reading, node)) {
		const struct guidance *guidance = node_at(reading, node)->guidance;

		bottleneck->path[bottleneck->path_length++] = node_at(reading, node)->metric;
		if (metric_at(reading, node)->useful)
			continue;
		buffer_puts(text, links[link]);
		link += link + 1 < ARRAY_SIZE(links);
		put_node(text, reading, node);
		description = metric_at(reading, node)->description;
		advice = guidance->advice ? guidance->advice : advice;
		locate = guidance->locate ? guidance->locate : locate;
		if (guidance->next_groups)
			bottleneck->next_groups = guidance->next_groups;
	}
	buffer_putc(text, '.');
	advice = advice ? advice : description;
	if (advice)
		buffer_printf(text, " %s%s", advice, text_ends_with(advice, ".") ? "" : ".");
	bottleneck->sentence = view_take_label(view).bytes;
	if (bottleneck->next_groups)
		bottleneck->count_command = count_command(view, bottleneck->next_groups);
	bottleneck->record_command = record_command(view, reading, locate);
}

static void name_no_bottleneck(struct view *view, const struct reading *reading, int useful,
			       struct bottleneck *bottleneck)
{
	bool busy = useful != NONE && row_at(reading, useful)->value >= BUSY_PERCENT;
	struct buffer *text = &view->scratch;

	buffer_puts(text, "No bottleneck stands out");
	if (useful != NONE) {
		buffer_puts(text, " beside useful work, ");
		put_node(text, reading, useful);
		bottleneck->next_groups = node_at(reading, useful)->guidance->next_groups;
	}
	buffer_puts(text, busy ? ". To go faster, the program must run fewer instructions." : ".");
	bottleneck->sentence = view_take_label(view).bytes;
	if (bottleneck->next_groups)
		bottleneck->count_command = count_command(view, bottleneck->next_groups);
	bottleneck->record_command =
		record_command(view, reading, busy ? "instructions" : "cycles");
}

void bottleneck_find(struct view *view, const struct tree *tree, const struct results *results,
		     size_t scope, struct bottleneck *bottleneck)
{
	const struct reading reading = { tree, results, scope };
	const struct level top = read_level(&reading, NONE);
	struct buffer *text = &view->scratch;

	*bottleneck = (struct bottleneck){ 0 };
	if (top.suspect != NONE)
		buffer_printf(text, "No verdict: %s is suspect; the notes say why.",
			      metric_at(&reading, top.suspect)->name);
	else if (top.missing != NONE)
		buffer_printf(text, "No verdict: %s has no value.",
			      metric_at(&reading, top.missing)->name);
	else if (top.worst != NONE)
		name_bottleneck(view, &reading, &top, bottleneck);
	else if (top.any_loss)
		name_no_bottleneck(view, &reading, top.largest_useful, bottleneck);
	else
		buffer_puts(text,
			    "No verdict: not one stall was counted, which no real core gives. "
			    "An emulator or a hypervisor may be hiding these events.");
	if (!bottleneck->sentence)
		bottleneck->sentence = view_take_label(view).bytes;
}

bool bottleneck_passes_through(const struct bottleneck *bottleneck, const struct tree_node *node)
{
	return node->depth < bottleneck->path_length &&
	       bottleneck->path[node->depth] == node->metric;
}
