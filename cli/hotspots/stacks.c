/* The lead event by call stack: as folded text, and as a flame graph. */
#include <math.h>
#include <stdlib.h>

#include "base/escape.h"
#include "events/generic.h"
#include "hotspots/parts.h"

/* Of the whole: a narrower frame would not be one pixel wide. */
static const double NARROWEST_FRAME = 0.0005;

struct call_node {
	const char *name; /* from profile_text */
	int parent;
	double own, all; /* counts of the lead event; `all` includes the callees' */
	uint64_t samples;
};

/* A node comes after its parent. The roots are programs. */
typedef INTERNED(struct call_node) call_tree;

/* The innermost first, with each inlined function as a frame of its own. */
static void list_frames(const struct ranking *ranking, const struct stack_tally *tally,
			string_list *frames)
{
	struct profile *profile = ranking->profile;

	for (int at = tally->stack; at >= 0; at = profile->stacks.items[at].caller) {
		int location = profile->stacks.items[at].location;
		const struct place *place = place_at(profile, location);

		if (!place)
			vector_push(ranking->arena, frames, function_at(profile, location));
		for (; place; place = place_above(profile, place))
			vector_push(ranking->arena, frames, place->function);
	}
	if (*tally->program)
		vector_push(ranking->arena, frames, tally->program);
}

static call_tree build_tree(const struct ranking *ranking)
{
	call_tree tree = { 0 };
	string_list frames = { 0 };

	vector_for_each(tally, &ranking->profile->tallies) {
		int node = NONE;

		if (!is_lead_member(ranking, tally->member))
			continue;
		list_frames(ranking, tally, &frames);
		while (frames.count)
			node = intern(ranking->arena, &tree, KEY_THROUGH(struct call_node, parent),
				      &(struct call_node){ .name = frames.items[--frames.count],
							   .parent = node });
		if (node == NONE)
			continue;
		tree.items[node].own +=
			tally->samples.weight * ranking->member_scale[tally->member];
		tree.items[node].samples += tally->samples.count;
	}
	for (size_t i = tree.count; i-- > 0;) {
		struct call_node *node = &tree.items[i];

		node->all += node->own;
		if (node->parent != NONE)
			tree.items[node->parent].all += node->all;
	}
	return tree;
}

static void put_path(struct buffer *out, const call_tree *tree, int index)
{
	const struct call_node *node = &tree->items[index];
	size_t start;

	if (node->parent != NONE) {
		put_path(out, tree, node->parent);
		buffer_putc(out, ';');
	}
	start = out->length;
	escape_terminal(out, node->name);
	for (size_t i = start; i < out->length; i++)
		if (out->bytes[i] == ';')
			out->bytes[i] = ':';
}

/* A clock's samples all weigh the same, so they are the number. Waits are in microseconds. */
void hotspots_write_folded(const struct hotspots *hotspots)
{
	const call_tree tree = build_tree(hotspots->ranking);
	bool is_clock = generic_is_clock(lead_event(hotspots->ranking)->key);
	double scale = hotspots->ranking->profile->kind == PROFILE_WAITING ? 1e-3 : 1;

	for (size_t i = 0; i < tree.count; i++) {
		double amount =
			is_clock ? (double)tree.items[i].samples : round(scale * tree.items[i].own);

		if (!(amount > 0))
			continue;
		put_path(&hotspots->sink->text, &tree, (int)i);
		buffer_printf(&hotspots->sink->text, " %.0f\n", amount);
		sink_spill(hotspots->sink);
	}
}

void hotspots_add_flame(const struct hotspots *hotspots, struct document *document)
{
	const call_tree tree = build_tree(hotspots->ranking);
	struct flame_frame *placed = arena_array(hotspots->arena, struct flame_frame, tree.count);
	double *next_start = arena_array(hotspots->arena, double, tree.count), total = 0,
	       next_root = 0;
	flame_graph graph = { 0 };

	vector_for_each(node, &tree)
		total += node->own;
	for (size_t i = 0; i < tree.count; i++) {
		const struct call_node *node = &tree.items[i];
		double *start = node->parent == NONE ? &next_root : &next_start[node->parent];

		if (!(node->all / total >= NARROWEST_FRAME))
			continue;
		placed[i] = (struct flame_frame){
			.name = node->name,
			.start = *start,
			.width = node->all / total,
			.depth = node->parent == NONE ? 0 : placed[node->parent].depth + 1
		};
		next_start[i] = *start;
		*start += placed[i].width;
		vector_push(hotspots->arena, &graph, placed[i]);
	}
	if (!graph.count)
		return;
	document_add_section(document, "Flame graph");
	document_add_paragraph(document, TONE_MUTED,
			       "A box is as wide as its share, and what it calls lies below it. "
			       "Click one to zoom in.%s",
			       hotspots->ranking->profile->stack_method == STACKS_NONE &&
					       hotspots->ranking->profile->kind == PROFILE_SAMPLED
				       ? " Profile with -g to see the callers."
				       : "");
	document_add_flame(document, &graph);
}
