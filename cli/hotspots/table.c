/* A profile for people: the answer, a row for each function, and a page's stacks and source. */
#include <math.h>

#include "base/notes.h"
#include "base/text.h"
#include "document/circumstances.h"
#include "events/generic.h"
#include "hotspots/parts.h"
#include "stream/view.h"

enum {
	FIGURE_LIMIT = 8 /* columns, beside the lead event's */
};

/* A column for a metric, or for another event's share. */
struct figure_column {
	const char *name;
	bool is_metric;
	size_t index;
};

struct hotspot_table {
	const struct hotspots *hotspots;
	struct document *document;
	VECTOR(struct figure_column) figures;
	size_t figures_left_out;
	VECTOR(struct column) columns;
	enum trust trust; /* of the total, which the rows need not repeat */
	string_list alarms, remarks;
	bool has_withheld;
};

static const char *lead_noun(const struct ranking *ranking)
{
	const struct event *lead = lead_event(ranking);

	return ranking->profile->kind == PROFILE_WAITING ? "blocked time"
	       : !generic_is_clock(lead->key)		 ? lead->name
	       : text_equal(lead->modifiers, "u")	 ? "CPU time outside the kernel"
							 : "CPU time";
}

static void add_answer(struct hotspot_table *page)
{
	const struct hotspots *hotspots = page->hotspots;
	const struct ranking *ranking = hotspots->ranking;
	const struct estimate *lead = &hotspots->room->events[ranking->lead];
	const char *title = hotspots->measurement->title ? hotspots->measurement->title : "";
	const char *samples = document_number(
		page->document, (double)ranking_samples(ranking, NULL, ranking->lead).count, 0);

	if (ranking->profile->kind == PROFILE_SIMULATED)
		document_add_title(page->document, "Profile of '%s', simulated", title);
	else
		document_add_title(page->document, "Profile of '%s', from %s %s", title, samples,
				   ranking->profile->kind == PROFILE_WAITING ? "waits" : "samples");
	add_circumstances(page->document, hotspots->measurement->started_s,
			  hotspots->measurement->host, hotspots->measurement->kernel);
	if (!ranking->rows.count)
		return;
	ranking_estimate(ranking, ranking->rows.items, hotspots->room);
	document_add_paragraph(
		page->document, TONE_STRONG, "%s has the largest share of the %s: %.0f%%.%s",
		ranking->rows.items[0].name, lead_noun(ranking), 100 * lead->share,
		ranking->rows.items[0].caller
			? arena_printf(hotspots->arena, " It is mostly reached from %s.",
				       ranking->rows.items[0].caller)
			: "");
}

static void add_figure(struct hotspot_table *page, const char *name, bool is_metric, size_t index)
{
	if (page->figures.count < FIGURE_LIMIT)
		vector_push(page->hotspots->arena, &page->figures,
			    (struct figure_column){
				    .name = name, .is_metric = is_metric, .index = index });
	else
		page->figures_left_out++;
}

struct noted_row {
	struct hotspot_table *page;
	const char *name; /* NULL where the note holds for the whole profile */
};

static void take_note(void *context, const struct note *note)
{
	const struct noted_row *row = context;
	struct hotspot_table *page = row->page;

	if (note->code == NOTE_SAMPLED || note->code == NOTE_WORK_MISSED ||
	    note->code == NOTE_UNFINISHED)
		return;
	notes_add(page->hotspots->arena, note_is_alarming(note) ? &page->alarms : &page->remarks,
		  "%s%s%s", row->name ? row->name : "", row->name ? ": " : "", NOTE_SENTENCE(note));
}

/* Events that only feed metrics would add nothing. The tree's level 1 comes before the others. */
static void choose_figures(struct hotspot_table *page)
{
	const struct ranking *ranking = page->hotspots->ranking;
	const struct rows *total = &page->hotspots->room->rows;
	const struct measured_selection *selection = total->selection;
	bool has_requested = false;

	ranking_estimate(ranking, NULL, page->hotspots->room);
	page->trust = total->events[ranking->lead].trust;
	for (int is_root = 1; is_root >= 0; is_root--) {
		for (size_t i = 0; i < selection->metrics.count; i++) {
			const struct metric *metric = &selection->metrics.items[i];
			bool has_value = total->metrics[i].trust != TRUST_UNAVAILABLE;

			if (text_equal(metric->parent, "root") != is_root ||
			    !metric_is_worth_showing(total, i))
				continue;
			has_requested |= metric->requested && has_value;
			if (has_value)
				add_figure(page, metric->name, true, i);
			metric_row_notes(
				total, i, take_note,
				&(struct noted_row){ .page = page,
						     .name = has_value ? NULL : metric->name });
		}
	}
	for (size_t i = 0; i < selection->events.count; i++) {
		const char *name = selection->events.items[i].name;
		bool has_value = total->events[i].trust != TRUST_UNAVAILABLE;

		if (!event_is_listed(total, i))
			continue;
		if (has_value && i != ranking->lead && !has_requested)
			add_figure(page, name, false, i);
		event_row_notes(
			total, i, take_note,
			&(struct noted_row){ .page = page, .name = has_value ? NULL : name });
	}
}

static void add_column(struct hotspot_table *page, const char *title, enum column_kind kind)
{
	vector_push(page->hotspots->arena, &page->columns,
		    (struct column){ .title = title, .kind = kind });
}

static struct table *open_table(struct hotspot_table *page)
{
	const struct ranking *ranking = page->hotspots->ranking;
	const struct event *lead = lead_event(ranking);
	enum scope_kind kind = ranking->measurement.breakdown;

	add_column(page, "share", COLUMN_NUMBER);
	add_column(page, "", COLUMN_UNIT);
	add_column(page, *lead->unit ? lead->unit : lead->name, COLUMN_NUMBER);
	vector_for_each(figure, &page->figures) {
		add_column(page, figure->name, COLUMN_NUMBER);
		add_column(page, "", COLUMN_UNIT);
	}
	add_column(page, scope_kind_name(kind), COLUMN_TEXT);
	add_column(page, kind == SCOPE_LINE ? "function" : "object", COLUMN_TEXT);
	add_column(page, "mostly called from", COLUMN_TEXT);
	add_column(page, "", COLUMN_BAR);
	return document_add_table(page->document,
				  &(struct table_options){ .columns = page->columns.items,
							   .column_count = page->columns.count,
							   .is_wide = true });
}

/* The margin is the longer side of the interval. */
static void add_estimate(struct table *table, double value, const struct estimate *estimate,
			 double scale, int decimals, const char *unit)
{
	double margin = scale * fmax(estimate->high - value, value - estimate->low);

	if (isnan(value * scale))
		table_add_text(table, "-");
	else
		table_add_textf(table, "%.*f%s", decimals, scale * value, unit);
	if (margin > 0)
		table_add_textf(table, "±%.*f", decimals, margin);
	else
		table_add_text(table, NULL);
}

static void add_share(const struct hotspots *hotspots, struct table *table, size_t event)
{
	double total = hotspots->ranking->results->rows->events[event].value;

	add_estimate(table, hotspots->room->rows.events[event].value,
		     &hotspots->room->events[event], total > 0 ? 100 / total : NAN, 1, "%");
}

static const char *surroundings(const struct ranking *ranking, const struct ranked_row *row)
{
	const struct place *place =
		row->location == NONE ? NULL : place_at(ranking->profile, row->location);

	if (!place || ranking->measurement.breakdown == SCOPE_OBJECT)
		return NULL;
	if (ranking->measurement.breakdown == SCOPE_LINE)
		return place->line ? place->function : NULL;
	return object_name(object_at(ranking->profile, row->location));
}

static void add_row(struct hotspot_table *page, struct table *table, const struct ranked_row *row)
{
	const struct hotspots *hotspots = page->hotspots;
	const struct ranking *ranking = hotspots->ranking;
	const struct rows *rows = &hotspots->room->rows;
	struct row marks = { 0 };

	ranking_estimate(ranking, row, hotspots->room);
	vector_for_each(figure, &page->figures) {
		if (!figure->is_metric || rows->metrics[figure->index].trust != TRUST_SUSPECT ||
		    page->trust == TRUST_SUSPECT)
			continue;
		marks.trust = TRUST_SUSPECT;
		metric_row_notes(rows, figure->index, take_note,
				 &(struct noted_row){ .page = page });
	}
	table_add_row(table, &marks);
	add_share(hotspots, table, ranking->lead);
	table_add_number(table, rows->events[ranking->lead].value,
			 *lead_event(ranking)->unit ? 1 : 0);
	vector_for_each(figure, &page->figures) {
		bool is_percentage;

		if (!figure->is_metric) {
			add_share(hotspots, table, figure->index);
			continue;
		}
		is_percentage =
			metric_is_percentage(&rows->selection->metrics.items[figure->index]);
		page->has_withheld |=
			rows->metrics[figure->index].reasons == NOTE_BIT(NOTE_FEW_SAMPLES);
		add_estimate(table, rows->metrics[figure->index].value,
			     &hotspots->room->metrics[figure->index], 1, is_percentage ? 1 : 2,
			     is_percentage ? "%" : "");
	}
	table_add_text(table, row->name);
	table_add_text(table, surroundings(ranking, row));
	table_add_text(table, row->caller);
	if (document_is_graphic(page->document))
		table_add_bar(table, hotspots->room->events[ranking->lead].share, TONE_PLAIN);
}

static void add_legend(const struct hotspot_table *page)
{
	const struct hotspots *hotspots = page->hotspots;
	const struct ranking *ranking = hotspots->ranking;
	CLEANUP(buffer_release) struct buffer text = { 0 };
	double rest = 0;

	for (size_t i = hotspots->row_count; i < ranking->rows.count; i++)
		rest += ranking->rows.items[i].weight;
	if (rest > 0)
		buffer_printf(&text,
			      "The rows not shown (%zu) have %.1f%% in all; --top N shows them. ",
			      ranking->rows.count - hotspots->row_count,
			      100 * rest / lead_total(ranking));
	if (ranking->profile->kind == PROFILE_SAMPLED && ranking->rows.count)
		buffer_puts(&text,
			    "The figures are estimated from samples; ± gives the 95% interval. ");
	if (page->has_withheld)
		buffer_puts(&text, "A dash is a ratio with too few samples. ");
	if (page->figures_left_out)
		buffer_printf(&text, "--format json has %zu more columns. ",
			      page->figures_left_out);
	if (text.length)
		document_add_paragraph(page->document, TONE_MUTED, "%.*s", (int)text.length - 1,
				       text.bytes);
}

void hotspots_write_page(const struct hotspots *hotspots, enum format format)
{
	CLEANUP(document_cleanup)
	struct document *document = document_new(
		hotspots->sink, &(struct document_options){ .format = format, .name = "Profile" });
	struct hotspot_table page = { .hotspots = hotspots, .document = document };
	struct table *table;

	add_answer(&page);
	choose_figures(&page);
	if (page.trust == TRUST_SUSPECT)
		document_add_paragraph(document, TONE_BAD,
				       "Every figure is suspect, and the notes say why.");
	table = open_table(&page);
	for (size_t i = 0; i < hotspots->row_count; i++)
		add_row(&page, table, &hotspots->ranking->rows.items[i]);
	add_legend(&page);
	if (document_is_graphic(document)) {
		hotspots_add_flame(hotspots, document);
		hotspots_add_source(hotspots, document);
	}
	document_add_section(document, "Notes");
	vector_for_each(note, &hotspots->notes)
		notes_add(hotspots->arena, &page.remarks, "%s", *note);
	vector_for_each(note, &page.alarms)
		document_add_note(document, TONE_BAD, "%s", *note);
	vector_for_each(note, &page.remarks)
		document_add_note(document, TONE_PLAIN, "%s", *note);
	document_end(document);
}
