/* The stages from a block of printed counts to a measurement. */
#include "read/perf_stat/import.h"

#include "read/title.h"

void import_release(struct import *import)
{
	platform_close(import->platform);
	arena_free(import->arena);
	*import = (struct import){ 0 };
}

static void describe_block(struct import *import)
{
	const struct printed_block *block = import->block;
	struct measurement *measurement = &import->measurement;

	*measurement = (struct measurement){
		.target = target_from_title(import->arena, block->title),
		.title = arena_strdup(import->arena, block->title),
		.rank = NONE,
		.rank_count = NONE,
		.has_intervals = block->time_ns != TIME_UNKNOWN,
		.repeats = block->repeats,
		.holds_means = true,
		.elapsed_spread_pct = block->elapsed_spread,
		.printed.is_perfs = true,
	};
	if (block->title && target_is_command(&measurement->target))
		measurement->target.command = command_from_title(import->arena, block->title);
	measurement->core_wide = import->options->machine_wide || measurement->target.all_cpus ||
				 label_has_cpu_count(block->breakdown);
	import->has_elapsed = measurement->has_intervals || block->elapsed_ns != TIME_UNKNOWN;
}

int import_build(struct import *import, const struct printed_block *block,
		 const struct catalog *catalog, const struct reader_options *options,
		 struct pmustat_diag *diag)
{
	int error;

	*import = (struct import){
		.block = block, .catalog = catalog, .options = options, .arena = arena_new()
	};
	describe_block(import);
	error = import_list(import, diag);
	if (!error)
		error = import_make_events(import, diag);
	if (error)
		return error;
	import_infer_circumstances(import);
	error = import_make_metrics(import, diag);
	if (error)
		return error;
	import_add_printed_metrics(import);
	import_make_plan(import);
	import_place(import);
	import_check_means(import);
	import->measurement.selection = selection_measured(import->arena, &import->selection);
	import->measurement.plan = plan_measured(import->arena, &import->plan);
	if (options->advise)
		import_make_perf_command(import);
	return 0;
}
