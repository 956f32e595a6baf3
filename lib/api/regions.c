/* Begins and ends regions. Once a thread has been in a region, neither locks or allocates. */
#include "api/handle.h"
#include "base/notes.h"

#define SELDOM __attribute__((cold, noinline))

enum {
	REGION_LIMIT = 65536
};

static SELDOM int join(struct pmustat *stat, struct thread_state **out)
{
	HOLD_HANDLE(stat, NULL);
	struct pmustat_diag why;
	int error;

	*out = thread_add(stat, &error, &why);
	if (error)
		notes_add(stat->arena, &stat->notes, "a thread could not count: %s; %s", why.cause,
			  why.remedy);
	return 0;
}

static SELDOM int complain(struct pmustat *stat, int error, const char *note)
{
	HOLD_HANDLE(stat, NULL);

	handle_note(stat, note);
	return error;
}

static struct names *children_of(struct pmustat *stat, int parent)
{
	return parent == NONE ? &stat->outermost : &stat->regions.items[parent].children;
}

/* Gives its index, or -errno. */
static int find_region(struct pmustat *stat, int parent, const char *name)
{
	struct region region = { .parent = parent, .children.exact_case = true };
	int index = names_find(children_of(stat, parent), name);

	if (index != NONE)
		return index;
	if (stat->regions.count == REGION_LIMIT)
		return -E2BIG;
	index = (int)stat->regions.count;
	region.name = arena_strdup(stat->arena, name);
	region.path = parent == NONE ? region.name
				     : arena_printf(stat->arena, "%s/%s",
						    stat->regions.items[parent].path, name);
	region.ended_totals = arena_array(stat->arena, uint64_t, stat->word_count);
	vector_push(stat->arena, &stat->regions, region);
	names_put(stat->arena, children_of(stat, parent), region.name, index);
	return index;
}

/* Gives its index among the thread's nodes, or -errno. */
static SELDOM int add_node(struct pmustat *stat, struct thread_state *thread, const char *name)
{
	HOLD_HANDLE(stat, NULL);
	int region = find_region(stat, thread->current->region, name);
	int index = (int)thread->nodes.count;
	struct node *node;

	if (region < 0)
		return region;
	node = arena_alloc(thread->arena, 1,
			   sizeof(*node) + stat->word_count * sizeof(*node->totals));
	node->name = stat->regions.items[region].name;
	node->region = region;
	stat->regions.items[region].thread_count++;
	node->parent = thread->current;
	node->start = arena_array(thread->arena, uint64_t, stat->word_count);
	thread->current->children.exact_case = true;
	vector_push(thread->arena, &thread->nodes, node);
	names_put(thread->arena, &thread->current->children, node->name, index);
	return index;
}

static SELDOM int refuse_begin(struct pmustat *stat, struct thread_state *thread, int error)
{
	thread->refused_begins++;
	return complain(stat, error,
			error == -ENOMEM ? "some regions were left out, for lack of memory"
			: error == -E2BIG
				? "some regions were left out: they may nest 256 deep, and have "
				  "65,536 different paths"
				: "some regions were left out: a name must have 1 to 1,024 bytes");
}

/* Makes `name` the last child of the current region. */
static int find_child(struct pmustat *stat, struct thread_state *thread, const char *name)
{
	struct node *parent = thread->current;
	int index = name ? names_find(&parent->children, name) : NONE;

	if (index == NONE) {
		if (!name || !*name || strnlen(name, NAME_LIMIT + 1) > NAME_LIMIT)
			return -EINVAL;
		if (atomic_load_explicit(&thread->depth, memory_order_relaxed) == NESTING_LIMIT)
			return -E2BIG;
		index = add_node(stat, thread, name);
		if (index < 0)
			return index;
	}
	parent->last_child = thread->nodes.items[index];
	return 0;
}

static inline void set_depth(struct thread_state *thread, int change)
{
	unsigned depth = atomic_load_explicit(&thread->depth, memory_order_relaxed);

	atomic_store_explicit(&thread->depth, depth + (unsigned)change, memory_order_release);
}

/* A begin or an end inside a region that was refused. */
static SELDOM int pass_over(struct thread_state *thread, int change)
{
	thread->refused_begins += (unsigned)change;
	set_depth(thread, 0);
	return -ECANCELED;
}

static inline bool is_named(const struct node *node, const char *name)
{
	return node && node->name && name && strcmp(node->name, name) == 0;
}

int pmustat_begin(struct pmustat *stat, const char *region)
{
	struct thread_state *thread;
	struct node *node;

	if (!stat || !*stat->is_own_process)
		return handle_check(stat, NULL);
	thread = pthread_getspecific(stat->key);
	if (!thread)
		join(stat, &thread);
	if (!thread)
		return -ENOMEM;
	if (thread->refused_begins)
		return pass_over(thread, 1);
	if (!is_named(thread->current->last_child, region)) {
		int error = find_child(stat, thread, region);

		if (error)
			return refuse_begin(stat, thread, error);
	}
	node = thread->current = thread->current->last_child;
	node->start[WORD_WALL_NS] = monotonic_ns();
	node->started = thread->snapshots
				? snapshot_before(thread->snapshots, node->start + WORD_SNAPSHOT)
				: stat->covers_process &&
					  !process_snapshot(stat, node->start + WORD_SNAPSHOT);
	set_depth(thread, 1);
	return node->started ? 0 : -EIO;
}

static inline void add_word(struct node *node, size_t word, uint64_t gain)
{
	uint64_t total = atomic_load_explicit(&node->totals[word], memory_order_relaxed);

	atomic_store_explicit(&node->totals[word], total + gain, memory_order_release);
}

/* `now` is NULL for a call that was not counted. */
static inline void add_call(struct node *node, const uint64_t *now, size_t word_count)
{
	unsigned version = atomic_load_explicit(&node->version, memory_order_relaxed);
	const uint64_t *start = node->start;

	atomic_store_explicit(&node->version, version + 1, memory_order_relaxed);
	add_word(node, now ? WORD_CALLS : WORD_MISSED_CALLS, 1);
	for (size_t word = WORD_WALL_NS; now && word < word_count; word++)
		add_word(node, word, now[word] - start[word]);
	atomic_store_explicit(&node->version, version + 2, memory_order_release);
}

/* Only the first is noted: it leaves a region open, from which the others follow. */
static SELDOM int ignore_end(struct pmustat *stat, const struct thread_state *thread)
{
	HOLD_HANDLE(stat, NULL);
	const char *innermost = thread ? thread->current->name : NULL;

	if (stat->has_ignored_end)
		return -EINVAL;
	stat->has_ignored_end = true;
	if (innermost)
		notes_add(
			stat->arena, &stat->notes,
			"a call of pmustat_end was ignored: it did not name the innermost region, "
			"'%.*s'",
			(int)strcspn(innermost, "\r\n"), innermost);
	else
		notes_add(stat->arena, &stat->notes,
			  "a call of pmustat_end was ignored: its thread was in no region");
	return -EINVAL;
}

int pmustat_end(struct pmustat *stat, const char *region)
{
	struct thread_state *thread;
	struct node *node;
	bool counted;

	if (!stat || !*stat->is_own_process)
		return handle_check(stat, NULL);
	thread = pthread_getspecific(stat->key);
	if (thread && thread->refused_begins)
		return pass_over(thread, -1);
	if (!thread || !is_named(thread->current, region))
		return ignore_end(stat, thread);
	node = thread->current;
	counted =
		node->started &&
		(thread->snapshots ? snapshot_after(thread->snapshots, thread->now + WORD_SNAPSHOT)
				   : !process_snapshot(stat, thread->now + WORD_SNAPSHOT));
	thread->now[WORD_WALL_NS] = monotonic_ns();
	add_call(node, counted ? thread->now : NULL, stat->word_count);
	thread->current = node->parent;
	set_depth(thread, -1);
	return counted ? 0 : -EIO;
}
