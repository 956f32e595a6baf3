/* The hottest lines among their neighbours, from the source files where this machine has them. */
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "hotspots/parts.h"

static const double LEAST_SHARE = 0.01;

enum {
	HOT_LINE_LIMIT = 24,
	NEIGHBOURS = 2,
	SOURCE_SIZE_LIMIT = 16 << 20,
	LINE_WIDTH_LIMIT = 240,
};

struct source_file {
	const char *path;
	VECTOR(unsigned) hot_lines;
};

static const struct place *place_of(const struct ranking *lines, const struct ranked_row *row)
{
	const struct place *place = place_at(lines->profile, row->location);

	return place && place->line ? place : NULL;
}

static double share_of_line(const struct ranking *lines, const char *path, unsigned line)
{
	vector_for_each(row, &lines->rows) {
		const struct place *place = place_of(lines, row);

		if (place && place->line == line && text_equal(place->file, path))
			return row->weight / lead_total(lines);
	}
	return NAN;
}

/* A file that was edited after the run has other lines. A recording may name any file at all. */
static bool read_source(const struct measurement *measurement, const char *path,
			struct buffer *text)
{
	static const char *const endings = "c;h;cc;cpp;cxx;c++;hh;hpp;hxx;inc;inl;tcc;ipp;s;asm;rs;"
					   "go;f;f90;f95;f03;for;zig;d;swift;m;mm;adb;cu;y;l";
	const char *dot = strrchr(path_base(path), '.');
	struct stat status;

	return dot && name_in_list(dot + 1, endings, ';') && !stat(path, &status) &&
	       S_ISREG(status.st_mode) &&
	       (!measurement->started_s || (uint64_t)status.st_mtime <= measurement->started_s) &&
	       !file_read(path, SOURCE_SIZE_LIMIT, text);
}

static bool is_near_hot_line(const struct source_file *file, unsigned line)
{
	vector_for_each(hot, &file->hot_lines)
		if (line + NEIGHBOURS >= *hot && line <= *hot + NEIGHBOURS)
			return true;
	return false;
}

static void add_line(struct table *table, unsigned line, double share, const char *text)
{
	table_add_row(table,
		      &(struct row){ .tone = share >= LEAST_SHARE ? TONE_STRONG : TONE_PLAIN });
	table_add_count(table, line);
	if (isnan(share))
		table_add_text(table, NULL);
	else
		table_add_textf(table, "%.1f%%", 100 * share);
	table_add_bar(table, share, TONE_PLAIN);
	table_add_textf(table, "%.*s", (int)MIN(strcspn(text, "\r"), LINE_WIDTH_LIMIT), text);
}

static void add_file(const struct hotspots *hotspots, const struct ranking *lines,
		     const struct source_file *file, struct document *document)
{
	static const struct column columns[] = { { .title = "line", .kind = COLUMN_NUMBER },
						 { .title = "share", .kind = COLUMN_NUMBER },
						 { .title = "", .kind = COLUMN_BAR },
						 { .title = "", .kind = COLUMN_CODE } };
	CLEANUP(buffer_release) struct buffer text = { 0 };
	bool has_text = read_source(hotspots->measurement, file->path, &text);
	char *rest = has_text ? (char *)buffer_text(&text) : NULL;
	struct table *table;
	unsigned line = 0;

	document_add_subsection(document,
				has_text ? file->path
					 : arena_printf(hotspots->arena,
							"%s (not here, or changed since the run)",
							file->path));
	table = document_add_table(
		document,
		&(struct table_options){ .columns = columns, .column_count = ARRAY_SIZE(columns) });
	for (const char *words; (words = strsep(&rest, "\n"));)
		if (is_near_hot_line(file, ++line))
			add_line(table, line, share_of_line(lines, file->path, line), words);
	for (size_t i = 0; !has_text && i < file->hot_lines.count; i++)
		add_line(table, file->hot_lines.items[i],
			 share_of_line(lines, file->path, file->hot_lines.items[i]), "");
}

void hotspots_add_source(const struct hotspots *hotspots, struct document *document)
{
	CLEANUP(ranking_cleanup)
	struct ranking *lines = ranking_new(hotspots->measurement, hotspots->totals, SCOPE_LINE);
	VECTOR(struct source_file) files = { 0 };

	for (size_t i = 0; i < MIN(lines->rows.count, HOT_LINE_LIMIT) &&
			   lines->rows.items[i].weight >= LEAST_SHARE * lead_total(lines);
	     i++) {
		const struct place *place = place_of(lines, &lines->rows.items[i]);
		size_t known = 0;

		if (!place)
			continue;
		while (known < files.count && !text_equal(files.items[known].path, place->file))
			known++;
		if (known == files.count)
			vector_push(lines->arena, &files,
				    (struct source_file){ .path = place->file });
		vector_push(lines->arena, &files.items[known].hot_lines, place->line);
	}
	if (files.count)
		document_add_section(document, "Hot lines");
	vector_for_each(file, &files)
		add_file(hotspots, lines, file, document);
}
