#include "stream/perf_figures.h"

#include "base/names.h"
#include "events/generic.h"

enum figure_kind {
	FIGURE_UTILISATION,
	FIGURE_RATE,
	FIGURE_RATIO,
	FIGURE_STALLS, /* the larger partner over the event */
};

struct figure_rule {
	const char *event, *partner; /* generic names; the partner is the divisor */
	const char *unit;
	enum figure_kind kind;
	int decimals;
	double scale, highest;
};

#define CLOCK "task-clock"
#define FRONTEND "stalled-cycles-frontend"
#define BACKEND "stalled-cycles-backend"

static const struct figure_rule rules[] = {
	{ CLOCK, NULL, "CPUs utilized", FIGURE_UTILISATION, 3, 1, INFINITY },
	{ "cycles", CLOCK, "GHz", FIGURE_RATIO, 3, 1, INFINITY },
	{ "instructions", "cycles", "insn per cycle", FIGURE_RATIO, 2, 1, INFINITY },
	{ FRONTEND, "cycles", "frontend cycles idle", FIGURE_RATIO, 2, 100, 100 },
	{ BACKEND, "cycles", "backend cycles idle", FIGURE_RATIO, 2, 100, 100 },
	{ "branch-misses", "branches", "of all branches", FIGURE_RATIO, 2, 100, 100 },
	{ "cache-misses", "cache-references", "of all cache refs", FIGURE_RATIO, 2, 100, 100 },
	{ "L1-dcache-load-misses", "L1-dcache-loads", "of all L1-dcache accesses", FIGURE_RATIO, 2,
	  100, INFINITY },
	{ "L1-icache-load-misses", "L1-icache-loads", "of all L1-icache accesses", FIGURE_RATIO, 2,
	  100, INFINITY },
	{ "LLC-load-misses", "LLC-loads", "of all LL-cache accesses", FIGURE_RATIO, 2, 100,
	  INFINITY },
	{ "dTLB-load-misses", "dTLB-loads", "of all dTLB cache accesses", FIGURE_RATIO, 2, 100,
	  INFINITY },
	{ "iTLB-load-misses", "iTLB-loads", "of all iTLB cache accesses", FIGURE_RATIO, 2, 100,
	  INFINITY },
};
static const struct figure_rule rate_rule = { NULL, CLOCK, "/sec", FIGURE_RATE, 3, 1e9, INFINITY };
static const struct figure_rule stalls_rule = { NULL,	       FRONTEND, "stalled cycles per insn",
						FIGURE_STALLS, 2,	 1,
						INFINITY };

static const char *const synonyms[][2] = {
	{ "cpu-clock", CLOCK },
	{ "cpu-cycles", "cycles" },
	{ "branch-instructions", "branches" },
	{ "idle-cycles-frontend", FRONTEND },
	{ "idle-cycles-backend", BACKEND },
};

/* The length of "pmu/" at the start of a name such as cpu_core/cycles/; else 0. */
static size_t pmu_prefix_length(const char *name)
{
	const char *slash = strchr(name, '/');

	return slash && slash[1] != '/' && !strchr(slash, '=') ? (size_t)(slash + 1 - name) : 0;
}

/* perf derives figures from generic events only, so the spelling decides and not the key. */
static const char *generic_name(struct view *view, const struct event *event)
{
	const char *name = event->name + pmu_prefix_length(event->name);

	if (generic_is_clock(event->key))
		return CLOCK;
	buffer_append(&view->scratch, name, strcspn(name, "/:"));
	name = view_take_label(view).bytes;
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (name_equal(name, synonyms[i][0]))
			return synonyms[i][1];
	return name;
}

/* Partners have the same modifiers and cgroup and, unless one is a clock, the same PMU. */
static const char *partner_key(struct view *view, const struct event *event, const char *generic)
{
	if (!text_equal(generic, CLOCK))
		buffer_append(&view->scratch, event->name, pmu_prefix_length(event->name));
	buffer_printf(&view->scratch, "%s:%s %s", generic, event->modifiers ? event->modifiers : "",
		      event->cgroup ? event->cgroup : "");
	return view_take_label(view).bytes;
}

static const struct figure_rule *rule_for(const char *generic)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (name_equal(generic, rules[i].event))
			return &rules[i];
	return &rate_rule;
}

static void find_recipes(struct view *view, const struct names *events, const struct event *event,
			 struct figure_recipe *recipes)
{
	const struct figure_rule *rule = rule_for(generic_name(view, event));
	int partner =
		rule->partner ? names_find(events, partner_key(view, event, rule->partner)) : NONE;
	int frontend, backend;

	if (rule != &rate_rule || partner != NONE)
		recipes[0] = (struct figure_recipe){ rule, partner, NONE };
	if (!text_equal(rule->event, "instructions"))
		return;
	frontend = names_find(events, partner_key(view, event, FRONTEND));
	backend = names_find(events, partner_key(view, event, BACKEND));
	if (frontend != NONE || backend != NONE)
		recipes[1] = (struct figure_recipe){ &stalls_rule, frontend, backend };
}

struct figure_recipe *figure_recipes(struct view *view)
{
	const struct event *events = view->selection->events.items;
	size_t count = view->selection->events.count;
	struct figure_recipe *recipes =
		arena_array(view->arena, struct figure_recipe, count * FIGURES_PER_EVENT);
	struct names names = { 0 };

	for (size_t i = count; i-- > 0;)
		if (!events[i].hidden)
			names_put(view->arena, &names,
				  partner_key(view, &events[i], generic_name(view, &events[i])),
				  (int)i);
	for (size_t i = 0; i < count; i++)
		if (!events[i].hidden)
			find_recipes(view, &names, &events[i], &recipes[i * FIGURES_PER_EVENT]);
	return recipes;
}

const char *figure_column(const struct figure_recipe *recipe)
{
	return recipe->rule && recipe->rule->kind >= FIGURE_RATIO ? recipe->rule->unit : NULL;
}

/* A count before its scale, or NaN. It makes the figure's trust no better than its own. */
static double take_count(struct figure *figure, const struct rows *rows, int event)
{
	const struct event_row *row;

	if (event == NONE)
		return NAN;
	row = &rows->events[event];
	if (!row->present || !has_count(row))
		return NAN;
	figure->trust = MAX(figure->trust, row->trust);
	return row->value / rows->selection->events.items[event].scale;
}

/* Two counts that cover different core types make no ratio. */
static bool cover_the_same(const struct rows *rows, size_t event, int partner)
{
	double own = rows->events[event].covered_pct;
	double other = partner == NONE ? own : rows->events[partner].covered_pct;

	return own == other || (!(own < 100) && !(other < 100));
}

struct figure figure_compute(const struct figure_recipe *recipe, const struct rows *rows,
			     size_t event)
{
	static const char *const rate_units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	const struct figure_rule *rule = recipe->rule;
	struct figure figure = { NAN, rule->decimals, rule->unit, TRUST_EXACT };
	double count = take_count(&figure, rows, (int)event);
	double partner = take_count(&figure, rows, recipe->partner);

	if (rule->kind == FIGURE_UTILISATION)
		figure.value = count / (rows->results->elapsed * 1e9);
	else if (rule->kind == FIGURE_STALLS)
		figure.value =
			fmax(partner, take_count(&figure, rows, recipe->other_partner)) / count;
	else
		figure.value = rule->scale * count / partner;
	if (!isfinite(figure.value) || !cover_the_same(rows, event, recipe->partner))
		figure.value = NAN;
	if (figure.value > rule->highest)
		figure.trust = TRUST_SUSPECT;
	for (size_t i = 1; rule->kind == FIGURE_RATE && figure.value > 1000 && i < 4; i++) {
		figure.value /= 1000;
		figure.unit = rate_units[i];
	}
	return figure;
}
