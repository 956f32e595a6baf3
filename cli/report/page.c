/* A report for people: the answer, the evidence for it, and then the notes. */
#include "report/page.h"

#include "base/notes.h"
#include "base/text.h"
#include "document/circumstances.h"
#include "events/generic.h"

enum {
	FEWEST_ALIKE_ROWS = 4
};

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

static void add_title(struct view *view, struct page *page, const char *noun, unsigned runs)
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
	document_add_title(page->document, "%s", view_take_label(view).bytes);
}

static const char *simulation_note(struct arena *arena, const struct simulation *facts)
{
	return arena_printf(arena,
			    "%s ran the command%s%s, without the environment variables that it "
			    "does not name; to pass one, start the command with 'env NAME=VALUE'",
			    facts->tool, facts->caches ? " with caches of " : "",
			    facts->caches ? facts->caches : "");
}

/* A few stall metrics may belong to a tree, but say little on their own. */
static bool has_tree(const struct measured_selection *selection)
{
	vector_for_each(metric, &selection->metrics)
		if (text_equal(metric->parent, "root") &&
		    (metric->requested ||
		     (!name_in_list("Basic", metric->groups, ';') && metric_has_formula(metric))))
			return true;
	return false;
}

/* The measurements of a report share one document. */
static struct document *open_document(struct view *view, const char *title)
{
	const struct page *page = view->shared;
	const struct document_options options = { .format = view->options->format,
						  .name = title && *title ? title
									  : "Performance counters",
						  .no_big_num = view->options->no_big_num };

	return page->document ? page->document : document_new(view->sink, &options);
}

static void begin(struct view *view)
{
	struct page *page = view->shared;

	*page = (struct page){ .document = open_document(view, view->measurement->title),
			       .arena = view->arena,
			       .options = view->options };
	if (view->options->topdown ||
	    ((document_is_graphic(page->document) || view->measurement->printed.perf_command) &&
	     has_tree(view->selection)))
		page->tree = tree_build(view->arena, view->selection, view->options->topdown_level);
	if (is_text(view) && view->measurement->has_intervals)
		text_begin(view);
}

static void gather_remarks(void *page, const struct rows *rows)
{
	page_gather_remarks(page, rows);
}

static void put_interval(struct view *view, const struct results *results)
{
	struct page *page = view->shared;

	if (is_text(view)) {
		text_put_interval(view, results, gather_remarks, page);
	} else if (document_is_graphic(page->document)) {
		page_chart_interval(page, results);
		results_for_each_scope(scope, results)
			gather_remarks(page, view_rows(view, results, scope));
	} else {
		if (!view->intervals)
			add_title(view, page, "Intervals", 1);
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
	table = document_add_table(page->document, TABLE_OF(columns, .untitled = true));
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

static void add_answer(struct page *page, const struct results *results,
		       const struct diagnosis *diagnosis)
{
	if (diagnosis->has_time)
		page_add_diagnosis(page, diagnosis);
	else
		add_lead(page, results, diagnosis);
}

/* The counts from the hardware or a simulator, where none is exact. */
struct estimates {
	size_t count;
	double least_pct, most_pct; /* that they ran. The most is 100 unless all were multiplexed */
	bool beside_exact;	    /* ones from the kernel */
};

static struct estimates survey_estimates(const struct rows *rows)
{
	struct estimates found = { .least_pct = 100 };

	for (size_t i = 0; i < rows->selection->events.count; i++) {
		const struct event *event = &rows->selection->events.items[i];
		const struct event_row *row = &rows->events[i];
		bool is_kernels = event->source != EVENT_COUNTED ||
				  generic_is_software(event->key) || event->origin == ORIGIN_KERNEL;

		if (row->trust == TRUST_UNAVAILABLE || (is_kernels && event->hidden))
			continue;
		if (row->trust == (is_kernels ? TRUST_ESTIMATED : TRUST_EXACT))
			return (struct estimates){ 0 };
		found.beside_exact |= is_kernels;
		if (is_kernels)
			continue;
		found.count += row->trust == TRUST_ESTIMATED;
		found.least_pct = fmin(found.least_pct, row->running_pct);
		found.most_pct =
			fmax(found.most_pct,
			     row->reasons & NOTE_BIT(NOTE_MULTIPLEXED) ? row->running_pct : 100);
	}
	return found;
}

static void add_estimate_line(struct page *page, const struct measurement *measurement,
			      const struct estimates *all)
{
	const char *subject = all->beside_exact ? "The hardware counts and their metrics are"
						: "All counts and metrics are";
	const char *from = round(all->least_pct) < round(all->most_pct)
				   ? arena_printf(page->arena, "%.0f to ", all->least_pct)
				   : "";
	bool can_rerun = measurement->target.command.count && !measurement->printed.is_perfs;

	if (page->has_said_multiplexed)
		document_add_paragraph(page->document, TONE_MUTED,
				       "%s estimated, since the counters were multiplexed: each "
				       "event had one for %s%.0f%% of the time.%s",
				       subject, from, all->most_pct,
				       can_rerun ? " --rerun avoids that." : "");
	else
		document_add_paragraph(page->document, TONE_MUTED,
				       "%s estimated; the notes say why.", subject);
}

static void put_total(struct view *view, const struct results *results)
{
	struct page *page = view->shared;
	const struct measurement *measurement = view->measurement;
	const struct diagnosis diagnosis = diagnose(view->arena, results);
	const struct estimates estimates = survey_estimates(results->rows);
	const bool is_graphic = document_is_graphic(page->document);
	/* On a terminal the sentence names the command, and the counts are few. */
	bool compact = is_text(view) && diagnosis.has_time && !view->intervals &&
		       results->scope_count == 1 && results->runs == 1;

	page->all_estimated = estimates.count >= FEWEST_ALIKE_ROWS && results->scope_count == 1;
	page->has_said_multiplexed = page->all_estimated && estimates.most_pct < 100;
	page->hides_unnamed_events =
		view->options->topdown && !view->options->verbose && page->tree.nodes.count;
	tree_prune(&page->tree, results);
	if (measurement->simulation.tool)
		page_remark(page, simulation_note(page->arena, &measurement->simulation));
	vector_for_each(note, &results->notes)
		page_remark(page, *note);

	if (is_text(view) && view->intervals && !view->measurement_index)
		buffer_putc(view->out, '\n');
	if (is_text(view))
		add_answer(page, results, &diagnosis);
	if (!compact)
		add_title(view, page, view->intervals && !is_graphic ? "Totals" : "Counts",
			  results_mean_of(results));
	add_circumstances(page->document, measurement->started_s, measurement->host,
			  measurement->kernel);
	if (!is_text(view))
		add_answer(page, results, &diagnosis);
	if (page->all_estimated)
		add_estimate_line(page, measurement, &estimates);
	page_add_trees(page, results, NULL);
	page_add_charts(page);
	if (measurement->breakdown == SCOPE_REGION)
		page_add_regions(page, results, view->room);
	else
		page_add_values(page, results, view->room, compact);
	if (view->options->explain && !is_graphic)
		page_add_explanations(page, results);
	page_remark_on_pruned(page, results);
	if (!compact)
		document_add_section(page->document, "Notes");
	page_add_remarks(page);
	document_add_command(page->document, "To learn more, ask for the output of:",
			     measurement->printed.perf_command);
	document_close_table(page->document);
}

static void finish(struct view *view)
{
	struct page *page = view->shared;

	page->document = open_document(view, NULL);
	document_end(page->document);
}

static void release(void *page)
{
	document_cleanup(&((struct page *)page)->document);
}

const struct writer page_writer = {
	.shared_size = sizeof(struct page),
	.begin = begin,
	.interval = put_interval,
	.total = put_total,
	.finish = finish,
	.release = release,
};
