/*
 * Sets counts against each other, whatever metrics were asked for. A counter that an emulator or a
 * hypervisor does not provide reads a steady 0, with times that say it ran.
 */
#include "eval/rows.h"
#include "model/profile.h"

/* The least work, in the witness's count, in which each of those events is sure to happen. */
static const double MUCH_WORK = 1e6, MUCH_WORK_MSEC = 10;

/* Counts from different moments agree less well. */
static const double ESTIMATED_SLACK = 2;

/* Keys: perf's generic names, and those that an architecture gives to all its cores. */
static const char of_all_code[] =
	"cycles;instructions;ref-cycles;branches;branch-misses;branch-loads;l1-dcache-loads;"
	"l1-icache-loads;stalled-cycles-frontend;stalled-cycles-backend;slots;topdown-retiring;"
	"inst_spec;op_spec;op_retired;br_retired;br_pred;br_mis_pred;br_mis_pred_retired;"
	"pc_write_retired;l1d_cache;l1i_cache;mem_access;stall;stall_frontend;stall_backend;"
	"stall_slot;stall_slot_frontend;stall_slot_backend;uops_issued.any;uops_retired.slots";

static const struct bound {
	const char *event, *other;
	double most;
} bounds[] = {
	{ .event = "branch-misses", .other = "branches", .most = 1 },
	{ .event = "branch-misses", .other = "instructions", .most = 1 },
	{ .event = "branches", .other = "instructions", .most = 2 }, /* some count wrong paths */
	{ .event = "instructions", .other = "cycles", .most = 32 },
	{ .event = "stalled-cycles-frontend", .other = "cycles", .most = 1 },
	{ .event = "stalled-cycles-backend", .other = "cycles", .most = 1 },
};

static bool count_alike(const struct event *one, const struct event *other)
{
	return text_equal(one->modifiers, other->modifiers) &&
	       text_equal(one->cgroup, other->cgroup) && one->origin == other->origin;
}

/* perf prints each core type's count of a hybrid CPU as an event of its own. */
static bool share_pmu(const struct measured_selection *selection, const struct event *one,
		      const struct event *other)
{
	const struct measured_counter *counters = selection->counters.items;

	return one->counter_count && (other->counter_count > one->counter_count ||
				      (other->counter_count == one->counter_count &&
				       counters[one->first_counter].core_type ==
					       counters[other->first_counter].core_type));
}

static int find_like(const struct measured_selection *selection, const struct event *event,
		     const char *key)
{
	vector_for_each(other, &selection->events)
		if (other != event && text_equal(other->key, key) && count_alike(event, other) &&
		    share_pmu(selection, event, other))
			return (int)(other - selection->events.items);
	return NONE;
}

/* The clock runs in every mode and on every core type, so it vouches only for such a count. */
static int find_clock(const struct measured_selection *selection, const struct event *event)
{
	if ((event->modifiers && *event->modifiers) || selection->core_types.count > 1 ||
	    !name_in_list(event->key, "cycles;instructions", ';'))
		return NONE;
	vector_for_each(clock, &selection->events)
		if (text_equal(clock->key, "task-clock") &&
		    text_equal(clock->cgroup, event->cgroup))
			return (int)(clock - selection->events.items);
	return NONE;
}

static void add_check(struct arena *arena, struct bindings *out, struct event_check check)
{
	if (check.other != NONE)
		vector_push(arena, &out->checks, check);
}

void bind_event_checks(struct arena *arena, const struct measured_selection *selection,
		       struct bindings *out)
{
	vector_for_each(event, &selection->events) {
		struct event_check check = { .event = (int)(event - selection->events.items) };

		if (event->origin != ORIGIN_HARDWARE || !event->key ||
		    !name_in_list(event->key, of_all_code, ';'))
			continue;
		check.other = find_like(selection, event,
					text_equal(event->key, "instructions") ? "cycles"
									       : "instructions");
		if (check.other == NONE && !text_equal(event->key, "cycles"))
			check.other = find_like(selection, event, "cycles");
		add_check(arena, out, check);
		check.other = find_clock(selection, event);
		add_check(arena, out, check);
		for (size_t i = 0; i < ARRAY_SIZE(bounds); i++) {
			check.other = text_equal(event->key, bounds[i].event)
					      ? find_like(selection, event, bounds[i].other)
					      : NONE;
			check.most = bounds[i].most;
			add_check(arena, out, check);
		}
	}
}

static void doubt_event(struct event_row *row, enum note_code code)
{
	row->reasons |= NOTE_BIT(code);
	row->trust = trust_for(row->reasons);
}

static bool has_value(const struct event_row *row)
{
	return row->present && row->status == STATUS_COUNTED;
}

void check_event_rows(const struct workbench *bench)
{
	struct event_row *rows = bench->rows->events;
	/* A few samples may well show none of an event, or more misses than branches. */
	if (bench->scope && bench->measurement->profile &&
	    bench->measurement->profile->kind == PROFILE_SAMPLED)
		return;

	vector_for_each(check, &bench->bindings->checks) {
		struct event_row *row = &rows[check->event], *other = &rows[check->other];
		bool by_clock = *bench->selection->events.items[check->other].unit;
		double slack = row->trust || other->trust ? ESTIMATED_SLACK : 1.01;

		if (!has_value(row) || !has_value(other) || other->trust >= TRUST_SUSPECT ||
		    other->partial)
			continue;
		if (!check->most && row->value == 0 && row->running_pct > 0 &&
		    other->value * fmin(row->covered_pct / 100, 1) >=
			    (by_clock ? MUCH_WORK_MSEC : MUCH_WORK))
			doubt_event(row, NOTE_DEAD_COUNTER);
		/* Groups are read one after another, so a small count may be ahead of its whole. */
		if (check->most && other->value > 0 &&
		    row->value > check->most * slack * other->value + MUCH_WORK / 100) {
			doubt_event(row, NOTE_IMPOSSIBLE_COUNTS);
			doubt_event(other, NOTE_IMPOSSIBLE_COUNTS);
		}
	}
}
