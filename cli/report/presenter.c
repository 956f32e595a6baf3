#include "report/presenter.h"

#include "eval/evaluator.h"
#include "report/page.h"

struct presenter {
	struct presentation options;
	struct sink sink;
	struct view view;
	struct evaluator *evaluator;
	bool batched;
};

struct presenter *presenter_new(const struct presentation *presentation, int fd,
				const char *destination, bool batched)
{
	struct presenter *presenter = heap_new(struct presenter);
	enum format format = presentation->format;
	const struct writer *writer = is_perf_layout(presentation) ? &perf_writer
				      : format == FORMAT_JSON || format == FORMAT_JSONL
					      ? &json_writer
				      : format == FORMAT_CSV ? &csv_writer
							     : &page_writer;

	presenter->options = *presentation;
	presenter->sink = sink_open(fd, destination);
	presenter->view = view_open(&presenter->options, writer, &presenter->sink);
	presenter->batched = batched;
	return presenter;
}

void presenter_free(struct presenter *presenter)
{
	if (!presenter)
		return;
	evaluator_free(presenter->evaluator);
	view_close(&presenter->view);
	sink_release(&presenter->sink);
	heap_free(presenter);
}

void presenter_cleanup(struct presenter **presenter)
{
	presenter_free(*presenter);
}

void presenter_begin(struct presenter *presenter, const struct measurement *measurement)
{
	view_begin(&presenter->view, measurement);
	evaluator_free(presenter->evaluator);
	presenter->evaluator = evaluator_new(measurement);
}

static int send_text(struct presenter *presenter, struct pmustat_diag *diag)
{
	sink_spill(&presenter->sink);
	return presenter->batched && !presenter->sink.error ? 0
							    : sink_flush(&presenter->sink, diag);
}

/* Control codes would break a file that a program reads. */
static bool clears_screen(const struct view *view)
{
	enum format format = view->options->format;

	return view->options->interval_clear &&
	       (format == FORMAT_TEXT || (view->sink->on_terminal && format != FORMAT_JSON));
}

int presenter_frame(struct presenter *presenter, const struct frame *frame,
		    struct pmustat_diag *diag)
{
	struct view *view = &presenter->view;
	int error = evaluator_add(presenter->evaluator, frame, diag);

	if (error || !view->measurement->has_intervals || frame->partial)
		return error;
	if (clears_screen(view))
		sink_clear_screen(view->sink);
	view->writer->interval(view, evaluator_results(presenter->evaluator, SPAN_FRAME));
	view->intervals++;
	return send_text(presenter, diag);
}

int presenter_end(struct presenter *presenter, struct pmustat_diag *diag)
{
	struct view *view = &presenter->view;

	view->writer->total(view, evaluator_results(presenter->evaluator, SPAN_ALL));
	view->measurement_index++;
	return send_text(presenter, diag);
}

int presenter_finish(struct presenter *presenter, struct pmustat_diag *diag)
{
	if (presenter->view.writer->finish)
		presenter->view.writer->finish(&presenter->view);
	return sink_flush(&presenter->sink, diag);
}
