/* Tells what the next run should count: the few events that would give the most further metrics. */
#include "base/notes.h"
#include "read/perf_stat/import.h"

enum {
	WISHES_NAMED = 4,
	METRICS_NAMED = 2
};

/* Some events, and the metrics that lack only those. */
struct wish {
	const string_list *events;
	string_list metrics;
};
typedef VECTOR(struct wish) wish_list;

static bool same_events(const string_list *one, const string_list *other)
{
	for (size_t i = 0; one->count == other->count && i < one->count; i++)
		if (!name_equal(one->items[i], other->items[i]))
			return false;
	return one->count == other->count;
}

static void add_wish(struct arena *arena, wish_list *wishes, const string_list *events,
		     const char *metric)
{
	vector_for_each(wish, wishes)
		if (same_events(wish->events, events)) {
			vector_push(arena, &wish->metrics, metric);
			return;
		}
	vector_push(arena, wishes, (struct wish){ events });
	vector_push(arena, &wishes->items[wishes->count - 1].metrics, metric);
}

static struct wish *best_wish(const wish_list *wishes)
{
	struct wish *best = NULL;

	vector_for_each(wish, wishes)
		if (wish->metrics.count && (!best || wish->events->count < best->events->count ||
					    (wish->events->count == best->events->count &&
					     wish->metrics.count > best->metrics.count)))
			best = wish;
	return best;
}

static const string_list *fewest_missing(const struct metric *metric)
{
	const string_list *fewest = NULL;

	vector_for_each(variant, &metric->variants) {
		if (!variant->missing.count)
			return NULL;
		if (!fewest || variant->missing.count < fewest->count)
			fewest = &variant->missing;
	}
	return fewest;
}

void import_note_missing(struct import *import, struct selection *resolved)
{
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	CLEANUP(buffer_release) struct buffer text = { 0 };
	const char *all = "all";
	const struct request request = { .metrics = { &all, 1, 1 } };
	struct selection trial = *resolved;
	wish_list wishes = { 0 };
	struct wish *wish;

	trial.events.capacity = trial.events.count;
	trial.notes = (string_list){ 0 };
	/* A faulty metric that nobody asked for costs only this advice. */
	if (resolve_imported_metrics(scratch, import->platform, &request, &trial, NULL))
		return;
	vector_for_each(metric, &trial.metrics) {
		const string_list *missing = fewest_missing(metric);

		if (missing)
			add_wish(scratch, &wishes, missing, metric->name);
	}
	for (int i = 0; i < WISHES_NAMED && (wish = best_wish(&wishes)); i++) {
		buffer_puts(&text, i ? "; " : "");
		notes_put_names(&text, wish->events, WISHES_NAMED);
		buffer_puts(&text, " for ");
		notes_put_names(&text, &wish->metrics, METRICS_NAMED);
		wish->metrics.count = 0;
	}
	if (text.length)
		notes_add(import->arena, &resolved->notes,
			  "for other metrics, run perf again and add these events to -e: %s",
			  buffer_text(&text));
}
