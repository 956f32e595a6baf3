#include "read/perf_stat/scanner.h"

#include <math.h>

#include "base/text.h"
#include "record/schema.h"

enum {
	EVENT_COLUMN = 14, /* perf's names have always stood further right than this */
};

void scanner_release(struct scanner *scanner)
{
	catalog_close(scanner->known.catalog);
	buffer_release(&scanner->paste.joined);
	buffer_release(&scanner->scratch);
	buffer_release(&scanner->object);
	buffer_release(&scanner->group_pmu);
	buffer_release(&scanner->figure_name);
	buffer_release(&scanner->table.header);
}

void scanner_skip(struct scanner *scanner, uint64_t line_number)
{
	if (!scanner->skipped++)
		scanner->first_skipped = line_number;
}

/* For a name that nothing here knows, only its company can speak. */
static bool fits_text(const struct scanner *scanner, const struct line *line)
{
	bool timed = line->time_ns != TIME_UNKNOWN,
	     bare = !line->unit.length && !line->cgroup.length;
	bool follows = scanner->layout == LAYOUT_TEXT && scanner->timed == timed &&
		       scanner->count_line + 1 == scanner->lines->number;
	bool grouped = !line->value.has_fraction && slice_last_of(line->value_text, ",.");

	if (scanner->in_title || timed)
		return line->padded || (bare && !scanner->padded);
	if (line->padded)
		return follows || line->scope_kind || slice_last_of(line->event, "_:");
	return bare && slice_last_of(line->event, "_:") &&
	       (grouped || (follows && !scanner->padded));
}

/* Whether to believe a count. The program's own output can look like one: "42 cycles". */
static bool is_credible(struct scanner *scanner, enum perf_layout layout, const struct line *line)
{
	bool framed = scanner->in_title || line->time_ns != TIME_UNKNOWN;

	if (line->certain)
		return true;
	if (layout == LAYOUT_CSV ? scanner->full_csv : !framed && scanner->has_frames)
		return false;
	if (is_known_event(&scanner->known, line->event))
		return true;
	if (layout == LAYOUT_TEXT)
		return fits_text(scanner, line);
	return !line->cgroup.length && !line->unit.length &&
	       line->event.text - slice_end(line->value_text) == 2;
}

static enum line_kind accept(struct scanner *scanner, enum perf_layout layout,
			     const struct line *line)
{
	scanner->layout = layout;
	scanner->count_line = scanner->lines->number;
	scanner->timed = line->time_ns != TIME_UNKNOWN;
	scanner->full_csv = layout == LAYOUT_CSV && line->certain;
	scanner->has_frames |= scanner->timed || (layout != LAYOUT_TEXT && line->certain);
	scanner->padded |= line->padded;
	scanner->in_group = false;
	return LINE_COUNT;
}

/* jq spreads an object over several lines, which are joined here. */
static enum line_kind parse_json(struct scanner *scanner, struct slice text, struct line *line)
{
	struct buffer *object = &scanner->object;
	struct slice trimmed = slice_trim(text);
	bool is_member = object->length && trimmed.length && strchr("\"}", trimmed.text[0]);

	if (!is_member || object->length > LINE_LIMIT)
		object->length = 0;
	if (object->length || slice_is(trimmed, "{")) {
		buffer_append(object, trimmed.text, trimmed.length);
		if (trimmed.text[0] != '}')
			return LINE_OTHER;
		text = (struct slice){ buffer_text(object), object->length };
		object->length = 0;
	}
	return line_parse_json(text, &scanner->scratch, line);
}

/* The rest of a count's line, after an editor broke it in the metric. */
static bool is_wrapped(const struct scanner *scanner, struct slice text, const struct line *line)
{
	size_t number;

	text = slice_trim(text);
	number = number_length(text);
	if (!scanner->unfinished || !text.length || isnan(line->share) || slice_last_of(text, "#"))
		return false;
	return number ? scanner->ended_in_hash || text.text[number] == '%' : text.text[0] != '<';
}

/* A known event after a figure, in its column or before a metric, in a line that is not perf's. */
static bool mentions_count(struct scanner *scanner, struct slice text)
{
	const char *gaps = scanner->layout == LAYOUT_TEXT ? " \t" : " \t,;|";
	bool after_figure = false, has_metric = strstr(text.text, "  # ");

	for (const char *at = text.text; *(at += strspn(at, gaps)) && *at != '#';) {
		struct slice word = { at, strcspn(at, gaps) };
		bool in_column =
			at - text.text > EVENT_COLUMN && is_blank(at[-1]) && is_blank(at[-2]);

		if ((after_figure || in_column || has_metric) &&
		    is_known_event(&scanner->known, word))
			return true;
		at = slice_end(word);
		after_figure = is_digit(at[-1]) || is_usual_unit(word) || slice_is(word, "nan");
	}
	return false;
}

/* Of -x output, only the start and the separators need survive for a line to be missed. */
static bool may_be_csv_count(struct slice text)
{
	const char first = slice_first(slice_trim(text));

	return (is_digit(first) || first == '<') && strpbrk(text.text, ",;|");
}

static enum line_kind classify(struct scanner *scanner, struct slice text, struct line *line)
{
	bool near_counts = scanner->count_line + 1 == scanner->lines->number && scanner->count_line;
	enum line_kind kind, csv;
	struct line as_csv;

	if (scanner->full_csv && line_parse_csv_figure(text, &scanner->dialect, line))
		return LINE_CONTINUATION;
	kind = line_parse_frame(text, line);
	if (kind != LINE_OTHER) {
		scanner->in_title = kind == LINE_TITLE;
		paste_set_margin(&scanner->paste, line->margin);
		scanner->has_frames |= scanner->in_title;
		scanner->full_csv = scanner->padded = scanner->in_group = false;
		scanner->table.header.length = 0;
		return kind;
	}
	if (slice_in_list(slice_trim(text),
			  "...;....;\u2026;[...];[\u2026];(...);<...>;[snip];<snip>"))
		return LINE_CUT;
	csv = line_parse_csv(text, &scanner->dialect, line);
	if (csv == LINE_COUNT && line->certain)
		return accept(scanner, LAYOUT_CSV, line);
	as_csv = *line;
	kind = line_parse_text(text, &scanner->known, line);
	if (is_wrapped(scanner, text, line))
		return LINE_CONTINUATION;
	if (kind == LINE_COUNT && is_credible(scanner, LAYOUT_TEXT, line))
		return accept(scanner, LAYOUT_TEXT, line);
	/* A spreadsheet's errors, such as #N/A, begin as perf's comments do. */
	if (kind == LINE_CONTINUATION)
		return csv == LINE_DAMAGED && scanner->layout != LAYOUT_TEXT ? LINE_DAMAGED : kind;
	if (kind == LINE_COUNT && ((scanner->layout == LAYOUT_TEXT && near_counts) ||
				   is_known_event(&scanner->known, line->event)))
		return LINE_DAMAGED;
	if (csv == LINE_COUNT) {
		*line = as_csv;
		if (is_credible(scanner, LAYOUT_CSV, line) && !scanner->in_title)
			return accept(scanner, LAYOUT_CSV, line);
		if (is_known_event(&scanner->known, line->event) ||
		    (near_counts && !scanner->lines->terminated))
			return LINE_DAMAGED;
	}
	if (kind == LINE_DAMAGED || csv == LINE_DAMAGED)
		return LINE_DAMAGED;
	return (scanner->in_title || near_counts || line->certain || may_be_csv_count(text)) &&
			       !strstr(text.text, "perf stat ") && mentions_count(scanner, text)
		       ? LINE_DAMAGED
		       : LINE_OTHER;
}

/* The figures under the name of a group are all that perf shows of it. */
static enum line_kind take_hidden_figure(struct scanner *scanner, struct line *line)
{
	struct buffer *pmu = &scanner->group_pmu;

	if (line->names_group)
		slice_copy(pmu, line->group_pmu);
	scanner->in_group = true;
	scanner->count_line = scanner->lines->number;
	return line_from_figure(line, (struct slice){ pmu->bytes, pmu->length },
				&scanner->figure_name)
		       ? LINE_COUNT
		       : LINE_OTHER;
}

static enum line_kind take_table_line(struct scanner *scanner, struct slice text,
				      enum line_kind kind, struct line *line)
{
	enum line_kind row = table_take_row(&scanner->table, text, &scanner->scratch);

	if (row != LINE_COUNT)
		scanner->table.cell_count = 0;
	if (table_next_figure(&scanner->table, line, &scanner->figure_name)) {
		scanner->count_line = scanner->lines->number;
		return LINE_COUNT;
	}
	if (row == LINE_OTHER && kind != LINE_DAMAGED && !line->figure.step)
		table_take_header(&scanner->table, text, scanner->in_title);
	return row == LINE_DAMAGED ? row : kind;
}

/* An editor may break a long title after its last word. */
static int join_title(struct scanner *scanner, struct slice *text, struct pmustat_diag *diag)
{
	struct slice rest = { "", 0 };
	int result;

	if (!text_ends_with(text->text, "counter stats for") &&
	    !text_ends_with(text->text, "counter stats for "))
		return 0;
	slice_copy(&scanner->object, *text);
	result = lines_next(scanner->lines, &rest, diag);
	if (result > 0)
		result = paste_restore(&scanner->paste, scanner->lines, &rest, diag);
	buffer_printf(&scanner->object, " %.*s", (int)rest.length, rest.text);
	*text = (struct slice){ buffer_text(&scanner->object), scanner->object.length };
	scanner->object.length = 0;
	return result;
}

static int classify_pasted(struct scanner *scanner, struct slice text, struct pmustat_diag *diag)
{
	struct line *line = &scanner->line;
	enum line_kind kind;
	bool is_json;
	int error = paste_restore(&scanner->paste, scanner->lines, &text, diag);

	if (!error)
		error = join_title(scanner, &text, diag);
	if (error)
		return error;
	if (strstr(text.text, "Performance counter statistics:"))
		return diag_fail(
			diag, -EINVAL, "give what 'perf stat' or 'pmustat stat --record' wrote",
			"%s is the output of simpleperf, whose counts are not scaled as perf's are",
			scanner->lines->name);
	kind = parse_json(scanner, text, line);
	is_json = kind != LINE_OTHER;
	if (kind == LINE_COUNT)
		accept(scanner, LAYOUT_JSON, line);
	if (!is_json)
		kind = classify(scanner, text, line);
	if (kind == LINE_CONTINUATION && (line->names_group || scanner->in_group))
		kind = take_hidden_figure(scanner, line);
	else if (!is_json && (kind == LINE_OTHER || kind == LINE_DAMAGED ||
			      (kind == LINE_CONTINUATION && !line->certain)))
		kind = take_table_line(scanner, text, kind, line);
	if (!scanner->recording_line && is_recording_header(text.text))
		scanner->recording_line = scanner->lines->number;
	text = slice_trim(text);
	if (!text.length && scanner->unfinished)
		kind = LINE_CONTINUATION;
	scanner->unfinished =
		scanner->layout == LAYOUT_TEXT && isnan(line->share) &&
		(kind == LINE_COUNT || (kind == LINE_CONTINUATION && scanner->unfinished));
	scanner->ended_in_hash = slice_last(text) == '#';
	if (kind == LINE_DAMAGED)
		scanner_skip(scanner, scanner->lines->number);
	line->kind = kind == LINE_DAMAGED ? LINE_OTHER : kind;
	return 1;
}

int scanner_next(struct scanner *scanner, struct pmustat_diag *diag)
{
	struct line *line = &scanner->line;
	struct slice text;
	int result;

	if (scanner->is_held) {
		scanner->is_held = false;
		return 1;
	}
	if (scanner->table.cell_count &&
	    table_next_figure(&scanner->table, line, &scanner->figure_name))
		return 1;
	do
		result = lines_next(scanner->lines, &text, diag);
	while (result > 0 && !text.length);
	if (result <= 0)
		return result;

	if (scanner->full_csv && (line_parse_plain_csv(text.text, &scanner->dialect, line) ||
				  line_parse_same_csv(text, &scanner->dialect, line)))
		line->kind = accept(scanner, LAYOUT_CSV, line);
	else
		result = classify_pasted(scanner, text, diag);
	if (line->kind != LINE_OTHER && (line->mark || line->value.mark))
		scanner->mark = line->mark ? line->mark : line->value.mark;
	return result;
}
