/* Finds the catalogue entries that -M and --topdown stand for. */
#include "metrics/metrics.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/suggest.h"
#include "base/text.h"
#include "events/event_resolve.h"
#include "events/generic.h"
#include "expr/lexer.h"
#include "platform/lists.h"

/* One model of one core type. */
struct entry_search {
	struct resolver *resolver;
	struct found_metrics *found_metrics;
	int core_type;
	bool requested;
	struct catalog_model model;
};

void found_metrics_init(struct resolver *resolver, struct found_metrics *found_metrics)
{
	size_t types = resolver->platform->types.count;

	*found_metrics =
		(struct found_metrics){ .by_name.exact_case = true, .width = types ? types : 1 };
}

static struct entry_search search_for(struct resolver *resolver,
				      struct found_metrics *found_metrics, size_t column,
				      bool requested)
{
	return (struct entry_search){ resolver, found_metrics,
				      resolver->platform->types.count ? (int)column : NONE,
				      requested };
}

/* A metric of an uncore PMU that is missing is still found, so that it can say what it lacks. */
static bool applies(struct resolver *resolver, int core_type, const struct catalog_metric *entry)
{
	if (entry->pmu && is_core_pmu_name(entry->pmu))
		return entry_fits_core(resolver->platform, core_type, entry->pmu);
	return !entry->compat ||
	       platform_offers(resolver->platform, core_type, entry->pmu, entry->compat);
}

bool model_find_metric(struct resolver *resolver, const struct catalog_model *model, int core_type,
		       const char *name, struct catalog_metric *out)
{
	struct catalog_metric entry;
	int best = 0;

	for (size_t i = 0; catalog_find_metric(model, name, i, &entry); i++) {
		int fit =
			1 + 2 * applies(resolver, core_type, &entry) + text_equal(entry.name, name);

		if (fit > best && (fit > 2 || entry.compat)) {
			best = fit;
			*out = entry;
		}
	}
	return best;
}

static void compare_scales(struct definition *definitions, size_t count)
{
	const struct definition *first = NULL;
	const char *unit;

	for (struct definition *each = definitions; each < definitions + count; each++) {
		if (!each->present)
			continue;
		first = first ? first : each;
		each->other_scale = catalog_scale(each->entry.scale_unit, &unit) !=
				    catalog_scale(first->entry.scale_unit, &unit);
	}
}

static struct definition *take_entry(const struct entry_search *search,
				     const struct catalog_metric *entry)
{
	struct resolver *resolver = search->resolver;
	struct found_metrics *found_metrics = search->found_metrics;
	int index = names_find(&found_metrics->by_name, entry->name);
	struct definition *definition;

	if (index == NONE) {
		struct found_metric found_metric = { entry->name,
						     arena_array(resolver->arena, struct definition,
								 found_metrics->width),
						     search->requested };

		index = (int)found_metrics->list.count;
		vector_push(resolver->arena, &found_metrics->list, found_metric);
		names_put(resolver->arena, &found_metrics->by_name, entry->name, index);
	}
	found_metrics->list.items[index].requested |= search->requested;
	definition = &found_metrics->list.items[index]
			      .definitions[search->core_type == NONE ? 0 : search->core_type];
	if (definition->present)
		return definition;
	*definition = (struct definition){ true, search->core_type, search->model, *entry };
	compare_scales(found_metrics->list.items[index].definitions, found_metrics->width);
	return definition;
}

/* `-M all` is about the CPU's cores, so it leaves out the parts of the time and the whole machine.
 */
static bool is_member(const struct entry_search *search, const char *group, const char *groups)
{
	return group ? name_in_list(group, groups, ';')
		     : !search->requested || !catalog_is_builtin(search->model.catalog) ||
			       !name_in_list(groups ? groups : "", TIME_GROUP ";Bandwidth;Energy",
					     ';');
}

/* A metric among its relatives, which are indices or NONE. */
struct relative {
	struct catalog_metric entry;
	int child, sibling;
	unsigned level; /* in the top-down tree, or 0 outside it */
	bool placed;
};
typedef VECTOR(struct relative *) relative_list;

static int by_place(const void *left_member, const void *right_member)
{
	const struct catalog_metric *left = &((const struct relative *)left_member)->entry,
				    *right = &((const struct relative *)right_member)->entry;

	if (left->place == right->place)
		return name_compare(left->name, right->name);
	return left->place < right->place ? -1 : 1;
}

static void place_branch(struct arena *arena, struct relative *members, int index, unsigned depth,
			 bool in_tree, relative_list *ordered)
{
	struct relative *member = &members[index];

	member->placed = true;
	member->level = in_tree ? depth : 0;
	vector_push(arena, ordered, member);
	for (int i = member->child; depth < NESTING_LIMIT && i != NONE; i = members[i].sibling)
		place_branch(arena, members, i, depth + 1, in_tree, ordered);
}

static relative_list order_by_descent(struct arena *arena, struct relative *members, int count)
{
	relative_list ordered = { 0 };
	struct names places = { 0 };
	int first_root = NONE;

	for (int i = 0; i < count; i++)
		names_put(arena, &places, members[i].entry.name, i);
	for (int i = count - 1; i >= 0; i--) {
		int parent = members[i].entry.parent ? names_find(&places, members[i].entry.parent)
						     : NONE;
		int *first = parent == NONE ? &first_root : &members[parent].child;

		members[i].sibling = *first;
		*first = i;
	}
	for (int i = first_root; i != NONE; i = members[i].sibling)
		place_branch(arena, members, i, 1, name_equal(members[i].entry.parent, "root"),
			     &ordered);
	/* Entries whose parents form a ring are below no root. */
	for (int i = 0; i < count; i++)
		if (!members[i].placed)
			vector_push(arena, &ordered, &members[i]);
	return ordered;
}

/* The model's metrics in a group, or all for NULL: each before its children, else as written. */
static relative_list collect(const struct entry_search *search, const char *group)
{
	struct arena *arena = search->resolver->arena;
	struct relative member = { .child = NONE };
	VECTOR(struct relative) members = { 0 };

	for (size_t i = 0, count = catalog_metric_count(&search->model); i < count; i++)
		if (is_member(search, group, catalog_metric_groups(&search->model, i)) &&
		    catalog_metric_at(&search->model, i, &member.entry) &&
		    applies(search->resolver, search->core_type, &member.entry))
			vector_push(arena, &members, member);
	if (members.count)
		qsort(members.items, members.count, sizeof(member), by_place);
	return order_by_descent(arena, members.items, (int)members.count);
}

static bool find_group_members(const struct entry_search *search, const char *group)
{
	const relative_list members = collect(search, group);

	vector_for_each(member, &members)
		take_entry(search, &(*member)->entry);
	return members.count;
}

static bool is_first_model(const struct entry_search *search, size_t nth)
{
	struct catalog_model model;

	return platform_first_model_at(search->resolver->platform, search->core_type, nth, &model);
}

static int next_model(struct entry_search *search, size_t nth)
{
	return platform_model_at(search->resolver->platform, search->core_type, nth, &search->model,
				 search->resolver->diag);
}

/* The imported catalogues that were not asked for are searched only `afar`. */
static int find_by_name(struct entry_search *search, const char *name, bool afar)
{
	bool has_metric = false, has_group = false;
	struct catalog_metric entry;
	int more = 0;

	for (size_t i = 0; (is_first_model(search, i) || (afar && !has_metric && !has_group)) &&
			   (more = next_model(search, i)) > 0;
	     i++) {
		if (!has_metric && model_find_metric(search->resolver, &search->model,
						     search->core_type, name, &entry)) {
			take_entry(search, &entry)->is_named = true;
			has_metric = true;
		}
		if (!has_group)
			has_group =
				find_group_members(search, name_equal(name, "all") ? NULL : name);
	}
	return more < 0 ? more : has_metric || has_group;
}

static const char *advice_for_machine(struct resolver *resolver, const char *otherwise)
{
	const char *import = platform_import_advice(resolver->platform);

	if (!resolver->platform->types.count)
		return "the CPU is not known; name it with --machine";
	return import ? import : otherwise;
}

static int refuse_metric(struct resolver *resolver, struct found_metrics *found_metrics,
			 const char *list, size_t offset, const char *name)
{
	struct suggestions suggestions = { .typed = name };
	struct catalog_metric entry;
	struct list_reader groups;

	for (size_t column = 0; column < found_metrics->width; column++) {
		struct entry_search search = search_for(resolver, found_metrics, column, false);

		for (size_t i = 0; next_model(&search, i) > 0; i++) {
			for (size_t j = 0; catalog_metric_at(&search.model, j, &entry); j++) {
				suggest_offer(&suggestions, entry.name);
				for (groups.rest = entry.groups; list_next(&groups);)
					suggest_offer(&suggestions,
						      arena_strdup(resolver->arena, groups.name));
			}
		}
	}
	diag_set(resolver->diag, NULL, "unknown metric or group '%.100s'", name);
	suggest_remedy(
		&suggestions,
		advice_for_machine(
			resolver, "'pmustat list metrics' and 'pmustat list groups' show them all"),
		resolver->diag);
	if (names_an_event(resolver->platform, name))
		diag_remedy(resolver->diag, "that is an event: count it with -e %.100s", name);
	diag_point(resolver->diag, list, offset);
	return -ENOENT;
}

static int find_on_all_types(struct resolver *resolver, struct found_metrics *found_metrics,
			     const char *name)
{
	bool found = false;

	for (int afar = 0; afar < 2 && !found; afar++) {
		for (size_t column = 0; column < found_metrics->width; column++) {
			struct entry_search search =
				search_for(resolver, found_metrics, column, true);
			int result = find_by_name(&search, name, afar);

			if (result < 0)
				return result;
			found |= result;
		}
	}
	return found;
}

static int find_listed(struct resolver *resolver, struct found_metrics *found_metrics,
		       const char *list, struct names *seen)
{
	char *copy = arena_strdup(resolver->arena, list), *rest = copy;
	bool any = false;

	while (rest) {
		const char *name = text_trim(strsep(&rest, ","));
		int found;

		if (strlen(name) > NAME_LIMIT)
			return diag_fail(resolver->diag, -E2BIG, "join the names with commas",
					 "-M has a name of more than %d bytes", NAME_LIMIT);
		any |= *name;
		if (!*name)
			resolver_note(resolver, &resolver->selection->notes,
				      "skipped an empty entry in the list of metrics");
		if (!*name || names_find(seen, name) != NONE)
			continue;
		found = find_on_all_types(resolver, found_metrics, name);
		if (found <= 0)
			return found ? found
				     : refuse_metric(resolver, found_metrics, list,
						     (size_t)(name - copy), name);
		names_put(resolver->arena, seen, name, 0);
	}
	return any ? 0
		   : diag_fail(resolver->diag, -EINVAL, "'pmustat list groups' shows them all",
			       "-M names no metric");
}

/* The levels of the model's top-down tree, up to `limit`. Saved counts must give its level 1. */
static int tree_depth(const struct entry_search *search, unsigned limit, bool must_bind)
{
	const relative_list members = collect(search, NULL);
	unsigned deepest = 0;

	vector_for_each(member, &members) {
		const struct definition node = { true, search->core_type, search->model,
						 (*member)->entry };
		int possible = must_bind && (*member)->level == 1
				       ? metric_inputs_exist(search->resolver, &node)
				       : 1;

		if (possible <= 0)
			return possible;
		deepest = MAX(deepest, (*member)->level);
	}
	return (int)MIN(deepest, limit);
}

/*
 * The first model with a tree has its way, except that a built-in tree yields to an imported one
 * that reaches more of the levels asked for. Gives 1, 0 where there is none, or -errno.
 */
static int find_tree(struct entry_search *search, unsigned depth)
{
	struct catalog_model best = { 0 };
	int more, best_depth = 0;

	for (size_t i = 0; (more = next_model(search, i)) > 0; i++) {
		int found = tree_depth(search, depth, best_depth && search->resolver->imported);

		if (found < 0)
			return found;
		if (found <= best_depth)
			continue;
		best = search->model;
		best_depth = found;
		if (found == (int)depth || !catalog_is_builtin(best.catalog))
			break;
	}
	search->model = best;
	return more < 0 ? more : best_depth > 0;
}

/* Level 1 may be parts of a figure outside the tree, as stalls are of the CPI, and is held to it.
 */
static void find_wholes(struct entry_search search)
{
	struct catalog_metric part, whole;
	struct catalog_identity identity;

	search.requested = false;
	for (size_t i = 0; catalog_identity_at(&search.model, i, &identity); i++) {
		struct list_reader parts = { .rest = identity.parts };

		if (identity.whole && list_next(&parts) &&
		    catalog_find_metric(&search.model, parts.name, 0, &part) &&
		    name_equal(part.parent, "root") &&
		    catalog_find_metric(&search.model, identity.whole, 0, &whole))
			take_entry(&search, &whole);
	}
}

/* The level that a vendor's groups give a metric; 2 where they give it none; 0 outside the tree. */
static uint64_t stated_level(const struct catalog_metric *entry)
{
	struct list_reader groups = { .rest = entry->groups };
	uint64_t level, guess = entry->parent ? 2 : 0;

	while (list_next(&groups)) {
		if (text_starts_with(groups.name, "TopdownL") &&
		    text_to_u64(groups.name + strlen("TopdownL"), &level))
			return level;
		if (text_starts_with(groups.name, "Topdown_"))
			guess = 2;
	}
	return guess;
}

/* A catalogue may give a node a parent that it lacks, or none. A note names those. */
static void take_tree(const struct entry_search *search, unsigned depth)
{
	const relative_list members = collect(search, NULL);
	struct resolver *resolver = search->resolver;
	const char *names = NULL;

	vector_for_each(member, &members) {
		const struct catalog_metric *entry = &(*member)->entry;
		uint64_t level = (*member)->level ? (*member)->level : stated_level(entry);

		if (!level || level > depth)
			continue;
		if ((*member)->level)
			take_entry(search, entry);
		else
			names = names ? arena_printf(resolver->arena, "%s,%s", names, entry->name)
				      : entry->name;
	}
	if (names)
		resolver_note(resolver, &resolver->selection->notes,
			      arena_printf(resolver->arena,
					   "the tree leaves out what its catalogue links to no "
					   "level-1 share; add -M %s",
					   names));
}

static int find_tree_on_all_types(struct resolver *resolver, struct found_metrics *found_metrics,
				  unsigned depth)
{
	bool found = false;

	for (size_t column = 0; column < found_metrics->width; column++) {
		struct entry_search search = search_for(resolver, found_metrics, column, true);
		int more = find_tree(&search, depth);

		if (more < 0)
			return more;
		if (more) {
			take_tree(&search, depth);
			find_wholes(search);
		}
		if (!more && found_metrics->width > 1)
			resolver_note(resolver, &resolver->selection->notes,
				      arena_printf(resolver->arena, "%s has no top-down tree",
						   resolver_type_name(resolver, search.core_type)));
		found |= more;
	}
	if (found)
		return 0;
	return diag_fail(
		resolver->diag, -ENOENT,
		resolver->platform->types.count
			? "'pmustat list groups' shows what -M offers instead"
			: "the CPU is not known; name it with --machine",
		"no catalogue has a top-down tree for %s",
		resolver_type_name(resolver, resolver->platform->types.count == 1 ? 0 : NONE));
}

int metrics_find_requested(struct resolver *resolver, struct found_metrics *found_metrics)
{
	const struct request *request = resolver->request;
	int error = request->topdown_level ? find_tree_on_all_types(resolver, found_metrics,
								    request->topdown_level)
					   : 0;
	struct names seen = { 0 };

	if (request->implied_topdown)
		error = find_tree_on_all_types(resolver, found_metrics, 1);
	if (!error && request->implied_metrics)
		error = find_listed(resolver, found_metrics, request->implied_metrics, &seen);
	for (size_t i = 0; !error && i < request->metrics.count; i++)
		error = find_listed(resolver, found_metrics, request->metrics.items[i], &seen);
	return error;
}

/* For the built-in formulas that are no one core's: they have no branch that could do without. */
static bool names_hardware_event(struct resolver *resolver, const char *formula)
{
	for (struct token token = token_scan(formula); token.kind != TOKEN_END;
	     token = token_scan(token.start + token.length)) {
		const char *name =
			token.kind == TOKEN_WORD ? token_name(resolver->arena, &token) : NULL;
		struct generic generic;

		if (name && generic_find(name, &generic) && generic.about.kind == PMU_CORE &&
		    !(resolver->request &&
		      request_find_offer(resolver->request, generic.about.name)))
			return true;
	}
	return false;
}

/* With no core event counted, compiling the rest in vain would be most of our start-up. */
static void find_basic_without_cores(const struct entry_search *search)
{
	struct catalog_metric entry;

	for (size_t i = 0, count = catalog_metric_count(&search->model); i < count; i++)
		if (is_member(search, "Basic", catalog_metric_groups(&search->model, i)) &&
		    catalog_metric_at(&search->model, i, &entry) &&
		    !names_hardware_event(search->resolver, entry.formula))
			take_entry(search, &entry);
}

void metrics_find_basic(struct resolver *resolver, struct found_metrics *found_metrics)
{
	for (size_t column = 0; column < found_metrics->width; column++) {
		struct entry_search search = search_for(resolver, found_metrics, column, false);

		for (size_t i = 0; platform_first_model_at(resolver->platform, search.core_type, i,
							   &search.model);
		     i++)
			if (resolver->without_cores && catalog_is_builtin(search.model.catalog))
				find_basic_without_cores(&search);
			else
				find_group_members(&search, "Basic");
	}
}

int metrics_find_all(struct resolver *resolver, struct found_metrics *found_metrics)
{
	int more = 0;

	for (size_t column = 0; more >= 0 && column < found_metrics->width; column++) {
		struct entry_search search = search_for(resolver, found_metrics, column, false);

		for (size_t i = 0; (more = next_model(&search, i)) > 0; i++)
			find_group_members(&search, NULL);
	}
	return more;
}
