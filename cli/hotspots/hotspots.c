#include <errno.h>
#include <sys/stat.h>

#include "base/notes.h"
#include "hotspots/parts.h"
#include "symbols/naming.h"

enum {
	ROWS_FOR_PEOPLE = 20,
	FEW_SAMPLES = 100,
};

static const double LEAST_SHARE = 0.002; /* that a table shows by default */

static int add_folder(const struct option_use *use, struct pmustat_diag *diag)
{
	struct stat status;

	if (stat(use->value, &status))
		return option_refuse(
			use, "name a folder that holds the programs or their debug files", diag);
	return option_append(use, diag);
}

struct option_set hotspot_option_set(struct hotspot_options *options)
{
	static const struct option_spec specs[] = {
		OPTION(0, "by", "function|line|file|object|thread",
		       "what a row stands for; function by default",
		       PARSES(option_choice, struct hotspot_options, by),
		       .names = scope_kind_names),
		OPTION(0, "top", "N",
		       "show N rows; by default a table has up to 20, and json and csv have all",
		       SETS(struct hotspot_options, top), .least = 1, .most = INT32_MAX),
		OPTION(0, "symbols", "DIR",
		       "take names from any program or debug file under DIR whose build id matches",
		       PARSES(add_folder, struct hotspot_options, symbols)),
		{ 0 },
	};

	return OPTION_SET("A profile's rows", specs, options);
}

static void note_stacks(struct hotspots *hotspots)
{
	const struct profile *profile = hotspots->ranking->profile;
	bool *is_whole = arena_array(hotspots->arena, bool, profile->stacks.count);
	double cut = 0, all = 0;

	if (profile->stack_method == STACKS_FRAME_POINTERS)
		notes_add(hotspots->arena, &hotspots->notes,
			  "the stacks follow frame pointers only, as in the static build or "
			  "without pmustat-symbols; compile with -fno-omit-frame-pointer");
	if (profile->stack_method != STACKS_UNWOUND)
		return;
	for (size_t i = 0; i < profile->stacks.count; i++) {
		int caller = profile->stacks.items[i].caller;

		is_whole[i] = caller < 0 ? caller == STACK_WHOLE : is_whole[caller];
	}
	vector_for_each(tally, &profile->tallies) {
		all += (double)tally->samples.count;
		cut += is_whole[tally->stack] ? 0 : (double)tally->samples.count;
	}
	if (cut > 0.05 * all)
		notes_add(hotspots->arena, &hotspots->notes,
			  "%.0f%% of the stacks lack their outer frames: they are deeper than 16 "
			  "KiB, or pass through code with no unwinding tables",
			  100 * cut / all);
}

static void note_largest_row(struct hotspots *hotspots, const struct ranked_row *row)
{
	const struct profile *profile = hotspots->ranking->profile;
	enum scope_kind kind = hotspots->ranking->measurement.breakdown;
	int place = profile->locations.items[row->location].place;
	/* The kernel has no lines, however the program was compiled. */
	bool has_lines = (place != NONE && *profile->places.items[place].file) ||
			 object_at(profile, row->location)->kind == OBJECT_KERNEL;

	if (profile->kind == PROFILE_WAITING && place != NONE &&
	    place_outermost(profile, place)->is_unnamed)
		notes_add(hotspots->arena, &hotspots->notes,
			  "%s is an address, since that program has no function names; "
			  "install its debug symbols",
			  row->name);
	if (!has_lines && (kind == SCOPE_LINE || kind == SCOPE_FILE))
		notes_add(hotspots->arena, &hotspots->notes,
			  "code with no debug information is shown by its function or object; "
			  "compile it with -g");
}

static void gather_notes(struct hotspots *hotspots)
{
	const struct ranking *ranking = hotspots->ranking;
	uint64_t samples = ranking_samples(ranking, NULL, ranking->lead).count;

	vector_for_each(note, &ranking->results->notes)
		notes_add(hotspots->arena, &hotspots->notes, "%s", *note);
	if (ranking->profile->kind == PROFILE_SAMPLED && samples < FEW_SAMPLES)
		notes_add(hotspots->arena, &hotspots->notes,
			  "there are few samples: run for longer, sample more often with -F, or "
			  "use --simulate; a program that mostly waits needs --waiting");
	if (ranking->profile->kind == PROFILE_WAITING && !samples)
		notes_add(hotspots->arena, &hotspots->notes,
			  "no thread began to wait; a wait that was already going on is not seen");
	profile_explain_unnamed(hotspots->arena, ranking->profile, ranking->event_of_member,
				(int)ranking->lead, &hotspots->notes);
	if (ranking->rows.count && ranking->rows.items[0].location != NONE)
		note_largest_row(hotspots, ranking->rows.items);
	note_stacks(hotspots);
}

int hotspots_write(const struct measurement *measurement, const struct profile_totals *totals,
		   const struct hotspot_options *options, enum format format, struct sink *sink,
		   struct pmustat_diag *diag)
{
	CLEANUP(ranking_cleanup) struct ranking *ranking = NULL;
	bool is_for_people =
		format == FORMAT_TEXT || format == FORMAT_MARKDOWN || format == FORMAT_HTML;
	struct hotspots hotspots = { .measurement = measurement, .totals = totals, .sink = sink };

	if (!measurement->plan->members.count)
		return diag_fail(diag, -ENODATA, "choose other events",
				 "none of the profile's events was counted");
	hotspots.ranking = ranking = ranking_new(measurement, totals, hotspot_kind(options));
	hotspots.arena = ranking->arena;
	hotspots.room = estimated_rows_new(ranking->arena, ranking);
	hotspots.row_count = MIN(ranking->rows.count, options->top    ? options->top
						      : is_for_people ? ROWS_FOR_PEOPLE
								      : SIZE_MAX);
	while (is_for_people && !options->top && hotspots.row_count &&
	       ranking->rows.items[hotspots.row_count - 1].weight <
		       LEAST_SHARE * lead_total(ranking))
		hotspots.row_count--;
	gather_notes(&hotspots);
	if (is_for_people)
		hotspots_write_page(&hotspots, format);
	else if (format == FORMAT_CSV)
		hotspots_write_csv(&hotspots);
	else if (format == FORMAT_FOLDED)
		hotspots_write_folded(&hotspots);
	else if (format == FORMAT_PPROF)
		hotspots_write_pprof(&hotspots);
	else
		hotspots_write_json(&hotspots, format == FORMAT_JSONL);
	return sink_flush(sink, diag);
}
