#include "output/presenter.h"

#include <stdlib.h>
#include <unistd.h>

#include "eval/evaluator.h"
#include "output/writer.h"
#include "terminal.h"

#define CLEAR_SCREEN "\033[H\033[2J"

enum {
	BATCH_BYTES = 1 << 16
};

struct presenter {
	struct presentation options;
	const struct writer *writer;
	struct view view;
	struct evaluator *evaluator;
	struct results results;
	VECTOR(struct rows) rows;
	bool batch;
};

static const struct writer *const writers[] = {
	[FORMAT_TEXT] = &text_writer,	      [FORMAT_JSON] = &json_writer,
	[FORMAT_JSONL] = &jsonl_writer,	      [FORMAT_CSV] = &csv_writer,
	[FORMAT_MARKDOWN] = &markdown_writer, [FORMAT_PERF_CSV] = &perf_writer,
	[FORMAT_PERF_JSON] = &perf_writer,    [FORMAT_HTML] = &html_writer,
};

int presenter_new(const struct presentation *presentation, int fd, const char *destination,
		  struct presenter **out, struct pmustat_diag *diag __attribute__((unused)))
{
	const struct writer *writer = writers[presentation->format];
	struct presenter *presenter = heap_alloc(1, sizeof(*presenter));
	void *document = heap_alloc(1, writer->document_size + 1);

	presenter->options = *presentation;
	presenter->writer = writer;
	presenter->view = (struct view){
		.options = &presenter->options,
		.fd = fd,
		.destination = destination,
		.on_terminal = isatty(fd),
		.width = 80,
		.document = document,
	};
	if (presenter->view.on_terminal) {
		presenter->view.color = terminal_has_color(fd);
		presenter->view.width = terminal_width(fd);
	}
	*out = presenter;
	return 0;
}

static void drop_measurement(struct presenter *presenter)
{
	evaluator_free(presenter->evaluator);
	arena_free(presenter->view.arena);
	presenter->evaluator = NULL;
	memset(&presenter->rows, 0, sizeof(presenter->rows));
	presenter->view.arena = NULL;
}

void presenter_free(struct presenter *presenter)
{
	if (!presenter)
		return;
	drop_measurement(presenter);
	if (presenter->writer->release)
		presenter->writer->release(presenter->view.document);
	heap_free(presenter->view.document);
	buffer_release(&presenter->view.out);
	buffer_release(&presenter->view.scratch);
	heap_free(presenter);
}

void presenter_cleanup(struct presenter **presenter)
{
	presenter_free(*presenter);
}

void presenter_batch_writes(struct presenter *presenter)
{
	presenter->batch = true;
}

int presenter_begin(struct presenter *presenter, const struct measurement *measurement,
		    struct pmustat_diag *diag)
{
	const struct writer *writer = presenter->writer;
	struct view *view = &presenter->view;

	drop_measurement(presenter);
	view->measurement = measurement;
	view->selection = measurement->selection;
	view->intervals = 0;
	view->arena = arena_new();
	view->state = arena_alloc(view->arena, 1, writer->state_size);
	if (writer->begin && !writer->begin(view))
		return diag_no_memory(diag);
	presenter->evaluator = evaluator_new(measurement);
	return 0;
}

static int send_text(struct presenter *presenter, struct pmustat_diag *diag)
{
	struct view *view = &presenter->view;
	int error = presenter->writer->spill ? presenter->writer->spill(view, diag) : 0;

	if (error || (presenter->batch && view->out.length < BATCH_BYTES))
		return error;
	return view_flush(view, diag);
}

/* Control codes would break a file that a program reads. */
static bool clears_screen(const struct view *view)
{
	enum format format = view->options->format;

	return view->options->interval_clear &&
	       (format == FORMAT_TEXT || (view->on_terminal && format != FORMAT_JSON));
}

/* These writers index any scope's rows. */
static const struct results *evaluate_all(struct presenter *presenter, enum span span)
{
	const struct results *results = evaluator_results(presenter->evaluator, span);
	struct arena *arena = presenter->view.arena;

	while (presenter->rows.count < results->scope_count)
		vector_push(arena, &presenter->rows, *rows_new(arena, results->measurement));
	for (size_t i = 0; i < results->scope_count; i++)
		presenter->rows.items[i] = *results_rows(results, i, &presenter->rows.items[i]);
	presenter->results = *results;
	presenter->results.rows = presenter->rows.items;
	return &presenter->results;
}

int presenter_frame(struct presenter *presenter, const struct frame *frame,
		    struct pmustat_diag *diag)
{
	struct view *view = &presenter->view;
	int error = evaluator_add(presenter->evaluator, frame, diag);
	const struct results *results;

	if (error || !view->measurement->has_intervals || frame->partial)
		return error;
	results = evaluate_all(presenter, SPAN_FRAME);
	if (clears_screen(view))
		buffer_puts(&view->out, CLEAR_SCREEN);
	presenter->writer->interval(view, results);
	view->intervals++;
	return send_text(presenter, diag);
}

int presenter_end(struct presenter *presenter, struct pmustat_diag *diag)
{
	const struct results *results = evaluate_all(presenter, SPAN_ALL);

	presenter->writer->total(&presenter->view, results);
	presenter->view.measurement_index++;
	drop_measurement(presenter);
	return send_text(presenter, diag);
}

int presenter_finish(struct presenter *presenter, struct pmustat_diag *diag)
{
	const struct writer *writer = presenter->writer;
	int error = writer->finish ? writer->finish(&presenter->view, diag) : 0;

	return error ? error : view_flush(&presenter->view, diag);
}
