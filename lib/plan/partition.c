/* Sorts counters by the hardware that they compete for, and finds what each metric needs there. */
#include "base/names.h"
#include "base/text.h"
#include "plan/planner.h"

static const char *cgroup_of(const struct planner *planner, const struct counter *counter)
{
	return planner->selection->events.items[counter->event].cgroup;
}

static bool compete(const struct planner *planner, const struct counter *left,
		    const struct counter *right)
{
	if (!text_equal(cgroup_of(planner, left), cgroup_of(planner, right)) || left->only_cpus ||
	    right->only_cpus)
		return false;
	if (left->kind == PMU_SOFTWARE || right->kind == PMU_SOFTWARE)
		return left->kind == right->kind;
	return left->core_type == right->core_type && text_equal(left->pmu_name, right->pmu_name);
}

static int partition_for(struct planner *planner, struct names *index,
			 const struct counter *counter)
{
	bool software = counter->kind == PMU_SOFTWARE;
	const char *cgroup = cgroup_of(planner, counter);
	const char *key =
		arena_printf(planner->scratch, "%d %s/%s %d", software ? NONE : counter->core_type,
			     software ? "" : counter->pmu_name, cgroup ? cgroup : "\n",
			     counter->only_cpus ? counter->event : NONE);
	int found = names_find(index, key);

	if (found != NONE)
		return found;
	found = (int)planner->partitions.count;
	names_put(planner->scratch, index, key, found);
	vector_push(planner->scratch, &planner->partitions,
		    (struct partition){ .first = counter, .anchor = NONE });
	return found;
}

/* However it is spelt, a second one could never run beside the first. */
static bool is_slots(const struct selection *selection, const struct counter *counter)
{
	return text_equal(selection->arch, "x86") && counter->encoding.config[0] == INTEL_SLOTS;
}

/*
 * The earlier counter that counts the same under another name, as `instructions` does for a core's
 * own name for it; or NONE. One name twice, a code, an event with a `name=` and a member of a
 * {group} stay as written.
 */
static int find_synonym(struct planner *planner, struct names *keys, int index)
{
	const struct selection *selection = planner->selection;
	const struct counter *counter = &selection->counters.items[index], *first;
	const struct event *event = &selection->events.items[counter->event];
	const char *key;
	int found;

	if (counter->kind != PMU_CORE || counter->only_cpus ||
	    (counter->as_written && !is_slots(selection, counter)) || event->user_group != NONE ||
	    is_pinned_or_exclusive(counter) || !event->key || event->is_labelled)
		return NONE;
	key = arena_printf(planner->scratch, "%d %d %s:%s %s", counter->core_type,
			   event->counter_count, event->key,
			   event->modifiers ? event->modifiers : "",
			   event->cgroup ? event->cgroup : "");
	found = names_find(keys, key);
	if (found == NONE) {
		names_put(planner->scratch, keys, key, index);
		return NONE;
	}
	first = &selection->counters.items[found];
	return name_equal(selection->events.items[first->event].name, event->name) ? NONE : found;
}

static void sort_counters(struct planner *planner)
{
	struct names index = { .exact_case = true }, keys = { .exact_case = true };
	int current = NONE;

	for (int i = 0; i < (int)planner->selection->counters.count; i++) {
		const struct counter *counter = &planner->selection->counters.items[i];
		struct partition *partition;
		int synonym;

		planner->positions[i] = (struct position){ NONE, NONE, NONE };
		if (counter->unsupported)
			continue;
		synonym = find_synonym(planner, &keys, i);
		if (synonym != NONE) {
			planner->positions[i] = planner->positions[synonym];
			continue;
		}
		if (current == NONE ||
		    !compete(planner, planner->partitions.items[current].first, counter))
			current = partition_for(planner, &index, counter);
		partition = &planner->partitions.items[current];
		planner->positions[i].partition = current;
		planner->positions[i].item = (int)partition->counters.count;
		vector_push(planner->scratch, &partition->counters, i);
	}
}

static void describe_counters(struct planner *planner, struct partition *partition)
{
	rules_init(&partition->rules, planner->selection, partition->counters.items,
		   partition->counters.count, planner->options);
	if (!partition->rules.family)
		return;
	partition->needs = arena_array(planner->scratch, struct need, partition->counters.count);
	for (size_t i = 0; i < partition->counters.count; i++)
		partition->needs[i] =
			rules_describe(planner->scratch, &partition->rules, planner->selection,
				       partition->counters.items[i], CODE_FREE);
}

/* A veto goes to the partition of its first hardware counter. */
static void hand_out_veto(struct planner *planner, const struct plan_veto *veto)
{
	vector_for_each(counter, &veto->counters) {
		int index = planner->positions[*counter].partition;

		if (index != NONE && planner->partitions.items[index].needs) {
			vector_push(planner->scratch,
				    &planner->partitions.items[index].rules.vetoes, veto);
			return;
		}
	}
}

/* Adds an input to the partition's set for the variant that `blank` stands for. */
static void add_input(struct planner *planner, const struct set *blank, int counter)
{
	struct position position = planner->positions[counter];
	set_list *sets = &planner->partitions.items[position.partition].metrics;

	if (!sets->count || sets->items[sets->count - 1].order != blank->order)
		vector_push(planner->scratch, sets, *blank);
	vector_push(planner->scratch, &sets->items[sets->count - 1], position.item);
}

static void add_variant(struct planner *planner, const struct metric *metric,
			const struct metric_variant *variant, size_t serial)
{
	const struct selection *selection = planner->selection;
	const struct set blank = { .metric = metric,
				   .constraint = variant->constraint,
				   .order = serial };

	for (size_t i = 0; i < variant->formula->inputs.count; i++) {
		const struct event *event;

		if (variant->inputs[i] == NONE)
			continue;
		event = &selection->events.items[variant->inputs[i]];
		for (int index = event->first_counter;
		     index < event->first_counter + event->counter_count; index++) {
			const struct counter *counter = &selection->counters.items[index];

			if (counter->unsupported || counter->kind == PMU_SOFTWARE ||
			    (variant->core_type != NONE && counter->core_type != NONE &&
			     variant->core_type != counter->core_type))
				continue;
			add_input(planner, &blank, index);
		}
	}
}

/* How good an anchor an event is: 0 for none, more for one that is free to go in any group. */
static int anchor_rank(const struct planner *planner, const struct event *event)
{
	for (int i = event->first_counter; i < event->first_counter + event->counter_count; i++) {
		int partition = planner->positions[i].partition;

		if (partition != NONE &&
		    rules_counts_instructions(&planner->partitions.items[partition].rules,
					      &planner->selection->counters.items[i]))
			return 1 + name_equal(event->name, "instructions") +
			       2 * (event->user_group == NONE);
	}
	return 0;
}

static void pick_anchor(struct planner *planner)
{
	const struct selection *selection = planner->selection;
	const struct event *anchor = NULL;
	int best = 0;

	vector_for_each(event, &selection->events) {
		int rank = anchor_rank(planner, event);

		if (rank > best) {
			best = rank;
			anchor = event;
		}
	}
	if (!anchor)
		return;
	planner->plan->anchor = (int)(anchor - selection->events.items);
	for (int i = anchor->first_counter; i < anchor->first_counter + anchor->counter_count;
	     i++) {
		struct position position = planner->positions[i];

		/* A pinned anchor is in every pass already. */
		if (position.partition != NONE &&
		    !is_pinned_or_exclusive(&selection->counters.items[i]))
			planner->partitions.items[position.partition].anchor = position.item;
	}
}

void make_partitions(struct planner *planner)
{
	size_t serial = 0;

	planner->positions =
		arena_array(planner->scratch, struct position, planner->selection->counters.count);
	sort_counters(planner);
	vector_for_each(partition, &planner->partitions)
		describe_counters(planner, partition);
	vector_for_each(veto, &planner->options->vetoes)
		hand_out_veto(planner, veto);
	if (planner->options->rerun)
		pick_anchor(planner);
	vector_for_each(metric, &planner->selection->metrics)
		vector_for_each(variant, &metric->variants)
			if (!variant->unavailable && variant->formula && variant->inputs)
				add_variant(planner, metric, variant, serial++);
}
