#include "eval/diagnosis.h"

#include "eval/topdown.h"

/* On mixed cores, the type that did the most work speaks for the run. */
static const struct rows *leading_rows(const struct results *results)
{
	const double *shares = results->core_type_share;
	size_t best = 0;

	if (!shares)
		return results->rows;
	for (size_t type = 1; type + 1 < results->first_of_breakdown; type++)
		best = shares[type] > shares[best] ? type : best;
	return &results->rows[best + 1];
}

struct diagnosis diagnose(struct arena *arena, const struct results *results)
{
	const struct rows *rows = leading_rows(results);
	const struct tree tree = tree_build(arena, rows->selection, 0);
	const struct bottleneck bottleneck = bottleneck_find(&tree, rows);
	struct bottleneck_text words;

	if (bottleneck.kind != BOTTLENECK_FOUND)
		return (struct diagnosis){ 0 };
	words = bottleneck_describe(arena, &bottleneck, rows);
	return (struct diagnosis){
		.cause = rows->selection->metrics.items[bottleneck.path[bottleneck.path_length - 1]]
				 .name,
		.text = words.sentence,
		.next = words.locate_command,
	};
}
