/* Evaluates a summary, and copies out all that a program may ask about it. */
#include <math.h>

#include "api/handle.h"
#include "base/text.h"
#include "eval/evaluator.h"

_Static_assert((int)PMUSTAT_EXACT == TRUST_EXACT && (int)PMUSTAT_ESTIMATED == TRUST_ESTIMATED &&
		       (int)PMUSTAT_SUSPECT == TRUST_SUSPECT &&
		       (int)PMUSTAT_UNAVAILABLE == TRUST_UNAVAILABLE,
	       "the public trusts are the model's");

struct pmustat_row {
	const char *region, *name, *unit;
	double value;
	enum pmustat_trust trust;
	uint64_t calls, threads, wall_ns;
	bool is_metric;
	string_list notes;
};

struct pmustat_results {
	struct arena *arena;
	VECTOR(struct pmustat_row) rows; /* those of one region are neighbours */
	struct names first_rows;	 /* by region */
	struct names texts;		 /* each is copied once */
	string_list copies, notes;
	double cpu_outside;
};

static const char *keep(struct pmustat_results *results, const char *text)
{
	int index = names_find(&results->texts, text);
	const char *copy;

	if (index != NONE)
		return results->copies.items[index];
	copy = arena_strdup(results->arena, text);
	vector_push(results->arena, &results->copies, copy);
	names_put(results->arena, &results->texts, copy, (int)results->copies.count - 1);
	return copy;
}

static void keep_note(struct pmustat_results *results, string_list *notes, const char *text)
{
	const char *copy = keep(results, text);

	vector_push(results->arena, notes, copy);
}

static void note_last_row(void *context, const struct note *note)
{
	struct pmustat_results *results = context;

	keep_note(results, &results->rows.items[results->rows.count - 1].notes,
		  NOTE_SENTENCE(note));
}

static void add_row(struct pmustat_results *results, struct pmustat_row row, enum trust trust)
{

	row.name = keep(results, row.name);
	row.unit = keep(results, row.unit);
	row.trust = isnan(row.value) ? PMUSTAT_UNAVAILABLE : (enum pmustat_trust)trust;
	vector_push(results->arena, &results->rows, row);
}

/* Every region has the same rows, so that one which cannot be counted still says why. */
static void add_scope(struct pmustat_results *results, const struct rows *own,
		      struct pmustat_row row)
{
	const struct measured_selection *selection = own->selection;
	const struct rows *total = own->results->rows;

	row.region = keep(results, row.region);
	names_put(results->arena, &results->first_rows, row.region, (int)results->rows.count);
	for (size_t i = 0; i < selection->events.count; i++) {
		const struct rows *from = own->events[i].present ? own : total;

		row.name = selection->events.items[i].name;
		row.unit = selection->events.items[i].unit;
		row.value = from == own ? own->events[i].value : NAN;
		add_row(results, row, from->events[i].trust);
		event_row_notes(from, i, note_last_row, results);
	}
	row.is_metric = true;
	for (size_t i = 0; i < selection->metrics.count; i++) {
		const struct metric_row *metric = &own->metrics[i];
		const struct rows *from = metric->present || metric->variant == NONE ? own : total;

		row.name = selection->metrics.items[i].name;
		row.unit = selection->metrics.items[i].unit;
		row.value = from == own ? metric->value : NAN;
		add_row(results, row, from->metrics[i].trust);
		metric_row_notes(from, i, note_last_row, results);
	}
}

static void copy_out(struct pmustat_results *results, const struct results *values,
		     const struct region_summary *summary)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	const struct site *sums = results_region_sums(arena, values);
	struct rows *room = rows_new(arena, values->measurement);

	results->cpu_outside = (double)summary->measurement.outside_regions_ns / 1e9;
	for (size_t scope = 0; scope < values->scope_count; scope++)
		if (values->scopes[scope].kind != SCOPE_CORE_TYPE)
			add_scope(results, results_rows(values, scope, room),
				  (struct pmustat_row){ .region = scope ? sums[scope].scope : "",
							.calls = sums[scope].calls,
							.threads = sums[scope].thread_count,
							.wall_ns = sums[scope].wall_ns });
	vector_for_each(note, &values->notes)
		keep_note(results, &results->notes, *note);
}

static int evaluate(struct pmustat *stat, struct pmustat_results **out, struct pmustat_diag *diag)
{
	HOLD_HANDLE(stat, diag);
	CLEANUP(arena_cleanup) struct arena *scratch = arena_new();
	CLEANUP(evaluator_cleanup) struct evaluator *evaluator = NULL;
	struct arena *arena = arena_new();
	struct pmustat_results *results = arena_array(arena, struct pmustat_results, 1);
	struct region_summary summary;

	results->arena = arena;
	results->first_rows.exact_case = results->texts.exact_case = true;
	summarise_regions(scratch, stat, &summary);
	evaluator = evaluator_new(&summary.measurement);
	evaluator_add(evaluator, &summary.frame, NULL);
	copy_out(results, evaluator_results(evaluator, SPAN_ALL), &summary);
	*out = results;
	return 0;
}

int pmustat_read(struct pmustat *stat, struct pmustat_results **out, struct pmustat_diag *diag)
{
	int error = handle_check(stat, diag);

	if (!out)
		return diag_fail(diag, -EINVAL, NULL, "pmustat_read has nowhere to put its result");
	*out = NULL;
	return error ? error : evaluate(stat, out, diag);
}

void pmustat_results_free(struct pmustat_results *results)
{
	if (results)
		arena_free(results->arena);
}

const struct pmustat_row *pmustat_results_row(const struct pmustat_results *results, size_t index)
{
	return results && index < results->rows.count ? &results->rows.items[index] : NULL;
}

/* The name that a fall back to user-only counting gives to the event `asked`. */
static bool is_user_only_form(const char *name, const char *asked)
{
	const char *rest;

	if (!name_starts_with(name, asked))
		return false;
	rest = name + strlen(asked);
	return text_equal(rest, ":u") || (text_equal(rest, "u") && strpbrk(asked, ":/"));
}

const struct pmustat_row *pmustat_results_find(const struct pmustat_results *results,
					       const char *region, const char *name)
{
	int first = results && name ? names_find(&results->first_rows, region ? region : "") : NONE;
	const struct pmustat_row *narrowed = NULL;

	for (size_t i = (size_t)first; first != NONE && i < results->rows.count; i++) {
		const struct pmustat_row *row = &results->rows.items[i];

		if (row->region != results->rows.items[first].region)
			break;
		if (name_equal(row->name, name))
			return row;
		if (!narrowed && is_user_only_form(row->name, name))
			narrowed = row;
	}
	return narrowed;
}

const char *pmustat_results_note(const struct pmustat_results *results, size_t index)
{
	return results && index < results->notes.count ? results->notes.items[index] : NULL;
}

const char *pmustat_row_region(const struct pmustat_row *row)
{
	return row ? row->region : "";
}

const char *pmustat_row_name(const struct pmustat_row *row)
{
	return row ? row->name : "";
}

const char *pmustat_row_unit(const struct pmustat_row *row)
{
	return row ? row->unit : "";
}

double pmustat_row_value(const struct pmustat_row *row)
{
	return row ? row->value : NAN;
}

enum pmustat_trust pmustat_row_trust(const struct pmustat_row *row)
{
	return row ? row->trust : PMUSTAT_UNAVAILABLE;
}

const char *pmustat_row_note(const struct pmustat_row *row, size_t index)
{
	return row && index < row->notes.count ? row->notes.items[index] : NULL;
}

uint64_t pmustat_row_calls(const struct pmustat_row *row)
{
	return row ? row->calls : 0;
}

int pmustat_row_is_metric(const struct pmustat_row *row)
{
	return row && row->is_metric;
}

const char *pmustat_trust_name(enum pmustat_trust trust)
{
	return trust_name((enum trust)MIN((unsigned)trust, TRUST_UNAVAILABLE));
}

uint64_t pmustat_row_threads(const struct pmustat_row *row)
{
	return row ? row->threads : 0;
}

double pmustat_row_wall_time(const struct pmustat_row *row)
{
	return row ? (double)row->wall_ns / 1e9 : NAN;
}

double pmustat_results_cpu_outside(const struct pmustat_results *results)
{
	return results ? results->cpu_outside : NAN;
}
