/* A report for people: the answer, the evidence for it, and then the notes. */
#include "report/page.h"

#include <math.h>

#include "base/notes.h"
#include "base/text.h"
#include "document/circumstances.h"
#include "events/generic.h"

enum {
	FEWEST_ALIKE_ROWS = 4
};

struct open_report {
	struct document *document;
	struct page page;
};

static struct page *page_of(const struct view *view)
{
	return &((struct open_report *)view->shared)->page;
}

static bool is_text(const struct view *view)
{
	return view->options->format == FORMAT_TEXT;
}

/* " on neoverse-n2 r0p3", with core types joined by " + "; nothing where none is known. */
static void put_machine(struct buffer *text, const struct measured_selection *selection)
{
	const char *lead = " on ";

	vector_for_each(type, &selection->core_types) {
		if (!type->model && !type->cpu_id)
			continue;
		buffer_printf(text, "%s%s", lead, type->name);
		if (type->revision && !strstr(type->name, type->revision))
			buffer_printf(text, " %s", type->revision);
		lead = " + ";
	}
}

static void add_title(struct view *view, const char *noun, unsigned runs)
{
	const struct measurement *measurement = view->measurement;
	struct buffer *title = &view->scratch;

	buffer_puts(title, noun);
	if (measurement->title && *measurement->title)
		buffer_printf(title, strchr(measurement->title, '\'') ? " for %s" : " for '%s'",
			      measurement->title);
	put_machine(title, view->selection);
	if (measurement->rank != NONE && measurement->rank_count > 0)
		buffer_printf(title, ", rank %d of %d", measurement->rank, measurement->rank_count);
	if (runs > 1)
		buffer_printf(title, " (mean of %u runs)", runs);
	document_add_title(page_of(view)->document, "%s", view_take_label(view).bytes);
}

static void add_simulation(struct page *page, const struct simulation *facts)
{
	if (facts->tool)
		remarks_add_notes(
			&page->remarks, page->arena,
			&(string_list){
				.count = 1,
				.items = (const char *[]){ arena_printf(
					page->arena,
					"%s ran the command%s%s, without the environment variables "
					"that it does not name; to pass one, start the command "
					"with 'env NAME=VALUE'",
					facts->tool, facts->caches ? " with caches of " : "",
					facts->caches ? facts->caches : "") } });
}

static bool has_formula(const struct metric *metric)
{
	vector_for_each(variant, &metric->variants)
		if (!variant->unavailable)
			return true;
	return false;
}

/* A few stall metrics may belong to a tree, but say little on their own. */
static bool has_tree(const struct measured_selection *selection)
{
	vector_for_each(metric, &selection->metrics)
		if (text_equal(metric->parent, "root") &&
		    (metric->requested ||
		     (!name_in_list("Basic", metric->groups, ';') && has_formula(metric))))
			return true;
	return false;
}

static void open_document(struct view *view, const char *title)
{
	struct open_report *report = view->shared;

	if (!report->document)
		report->document = document_new(
			view->sink,
			&(struct document_options){
				.format = view->options->format,
				.name = title && *title ? title : "Performance counters",
				.no_big_num = view->options->no_big_num });
}

static void begin(struct view *view)
{
	struct open_report *report = view->shared;

	open_document(view, view->measurement->title);
	report->page = (struct page){ .document = report->document,
				      .arena = view->arena,
				      .options = view->options };
	if (view->options->topdown ||
	    ((document_is_graphic(report->document) || view->measurement->printed.perf_command) &&
	     has_tree(view->selection)))
		report->page.tree =
			tree_build(view->arena, view->selection, view->options->topdown_level);
	if (is_text(view) && view->measurement->has_intervals)
		text_begin(view);
}

static void gather_remarks(void *context, const struct rows *rows)
{
	struct page *page = context;

	remarks_gather(&page->remarks, page->arena, &page->tree, rows);
}

static void put_interval(struct view *view, const struct results *results)
{
	struct page *page = page_of(view);

	if (is_text(view)) {
		text_put_interval(view, results, gather_remarks, page);
	} else if (document_is_graphic(page->document)) {
		page_chart_interval(page, results);
		results_for_each_scope(scope, results)
			gather_remarks(page, view_rows(view, results, scope));
	} else {
		if (!view->intervals)
			add_title(view, "Intervals", 1);
		page_add_interval(page, results, view->room);
	}
}

void page_add_diagnosis(struct page *page, const struct diagnosis *diagnosis)
{
	static const struct column columns[] = {
		{ .title = "time" },
		{ .title = "amount", .kind = COLUMN_NUMBER },
		{ .title = "", .kind = COLUMN_UNIT },
		{ .title = "share", .kind = COLUMN_NUMBER },
		{ .title = "", .kind = COLUMN_BAR },
	};
	struct table *table;

	if (diagnosis->text)
		document_add_paragraph(page->document, TONE_STRONG, "%s", diagnosis->text);
	table = document_add_table(page->document,
				   &(struct table_options){ .columns = columns,
							    .column_count = ARRAY_SIZE(columns),
							    .untitled = true });
	vector_for_each(part, &diagnosis->parts) {
		table_add_row(table,
			      &(struct row){ .tone = part->is_cause ? TONE_STRONG : TONE_PLAIN });
		table_add_text(table, part->label);
		table_add_number(table, part->seconds, diagnosis->decimals);
		table_add_text(table, "s");
		table_add_textf(table, "%.0f%%", 100 * part->share);
		table_add_bar(table, part->share, part->is_cause ? TONE_BAD : TONE_PLAIN);
	}
	document_add_command(page->document, "Next:", diagnosis->next);
}

/* Without the parts of the time, the answer is what the counts show, and on which CPUs. */
static void add_lead(struct page *page, const struct results *results,
		     const struct diagnosis *diagnosis)
{
	const struct printed_source *printed = &results->measurement->printed;
	CLEANUP(buffer_release) struct buffer machines = { 0 };
	bool has_own_sentences = results->core_type_share && page->tree.nodes.count;

	if (diagnosis->cause && !has_own_sentences &&
	    (printed->perf_command || page->options->topdown)) {
		page->lead = diagnosis->text;
		document_add_paragraph(page->document, TONE_STRONG, "%s", page->lead);
	} else if (printed->perf_command && !page->tree.nodes.count) {
		document_add_paragraph(page->document, TONE_STRONG,
				       "These counts do not show what limits the program. The "
				       "command at the end would.");
	}
	notes_put_names(&machines, &printed->machines, printed->machines.count);
	if (printed->machines.count)
		document_add_paragraph(
			page->document, TONE_PLAIN,
			"For the whole top-down tree, try --machine with one of these: %s.",
			buffer_text(&machines));
}

/* Where it holds of every count from the hardware or a simulator, it is said once. */
static void add_estimate_line(struct page *page, const struct results *results)
{
	const struct rows *rows = results->rows;
	size_t estimated = 0;
	bool has_exact = false;
	double least = 100, most = 0;
	const char *subject;

	for (size_t i = 0; i < rows->selection->events.count; i++) {
		const struct event *event = &rows->selection->events.items[i];
		bool is_kernels = event->source != EVENT_COUNTED ||
				  generic_is_software(event->key) || event->origin == ORIGIN_KERNEL;

		if (rows->events[i].trust == TRUST_UNAVAILABLE || (is_kernels && event->hidden))
			continue;
		if (is_kernels ? rows->events[i].trust == TRUST_ESTIMATED
			       : rows->events[i].trust == TRUST_EXACT)
			return;
		has_exact |= is_kernels;
		if (is_kernels)
			continue;
		estimated += rows->events[i].trust == TRUST_ESTIMATED;
		least = fmin(least, rows->events[i].running_pct);
		most = fmax(most, rows->events[i].reasons & NOTE_BIT(NOTE_MULTIPLEXED)
					  ? rows->events[i].running_pct
					  : 100);
	}
	page->all_estimated = estimated >= FEWEST_ALIKE_ROWS &&
			      results->scope_count == results->first_of_breakdown &&
			      !results->core_type_share;
	if (!page->all_estimated)
		return;
	subject = has_exact ? "The hardware counts and their metrics are"
			    : "All counts and metrics are";
	page->remarks.has_said_multiplexed = most < 100;
	if (most < 100)
		document_add_paragraph(page->document, TONE_MUTED,
				       "%s estimated, since the counters were multiplexed: each "
				       "event had one for %s%.0f%% of the time.%s",
				       subject,
				       round(least) < round(most)
					       ? arena_printf(page->arena, "%.0f to ", least)
					       : "",
				       most,
				       results->measurement->target.command.count &&
						       !results->measurement->printed.is_perfs
					       ? " --rerun avoids that."
					       : "");
	else
		document_add_paragraph(page->document, TONE_MUTED,
				       "%s estimated; the notes say why.", subject);
}

static void put_total(struct view *view, const struct results *results)
{
	struct page *page = page_of(view);
	const struct diagnosis diagnosis = diagnose(view->arena, results);
	/* On a terminal the sentence names the command, and the counts are few. */
	bool compact = is_text(view) && diagnosis.has_time && !view->intervals &&
		       results->scope_count == 1 && results->runs == 1;

	if (is_text(view) && view->intervals && !view->measurement_index)
		buffer_putc(view->out, '\n');
	if (is_text(view) && diagnosis.has_time)
		page_add_diagnosis(page, &diagnosis);
	if (is_text(view) && !diagnosis.has_time)
		add_lead(page, results, &diagnosis);
	if (!compact)
		add_title(view,
			  view->intervals && !document_is_graphic(page->document) ? "Totals"
										  : "Counts",
			  results_mean_of(results));
	add_circumstances(page->document, view->measurement->started_s, view->measurement->host,
			  view->measurement->kernel);
	add_simulation(page, &view->measurement->simulation);
	if (!is_text(view) && diagnosis.has_time)
		page_add_diagnosis(page, &diagnosis);
	if (!is_text(view) && !diagnosis.has_time)
		add_lead(page, results, &diagnosis);
	add_estimate_line(page, results);
	tree_prune(&page->tree, results);
	page->remarks.hides_unnamed_events =
		view->options->topdown && !view->options->verbose && page->tree.nodes.count;
	remarks_add_notes(&page->remarks, view->arena, &results->notes);
	page_add_trees(page, results, NULL);
	page_add_charts(page);
	if (view->measurement->breakdown == SCOPE_REGION)
		page_add_regions(page, results, view->room);
	else
		page_add_values(page, results, view->room, compact);
	if (view->options->explain && !document_is_graphic(page->document))
		page_add_explanations(page, results);
	remarks_add_pruned(&page->remarks, view->arena, &page->tree, results);
	if (!compact)
		document_add_section(page->document, "Notes");
	remarks_show(&page->remarks, page->document);
	document_add_command(page->document, "To learn more, ask for the output of:",
			     view->measurement->printed.perf_command);
	document_close_table(page->document);
}

static void finish(struct view *view)
{
	open_document(view, NULL);
	document_end(((struct open_report *)view->shared)->document);
}

static void release(void *shared)
{
	document_cleanup(&((struct open_report *)shared)->document);
}

const struct writer page_writer = {
	.shared_size = sizeof(struct open_report),
	.begin = begin,
	.interval = put_interval,
	.total = put_total,
	.finish = finish,
	.release = release,
};
