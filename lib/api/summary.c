/* Adds up every thread's regions as one frame, with a site for each region. */
#include "api/handle.h"
#include "base/notes.h"

struct summing {
	struct arena *arena;
	struct pmustat *stat;
	struct measurement *measurement;
	string_list notes;
	uint64_t *totals; /* of each region in turn */
	VECTOR(struct count) counts;
	uint64_t *core_type_ns;
	uint64_t inside_ns; /* the CPU time of the outermost regions */
};

static uint64_t *totals_of(const struct summing *summing, int region)
{
	return &summing->totals[(size_t)region * summing->stat->word_count];
}

static void add_up_threads(struct summing *summing)
{
	struct pmustat *stat = summing->stat;
	uint64_t *scratch = arena_array(summing->arena, uint64_t, stat->word_count);
	unsigned open_regions = stat->abandoned_regions;

	for (size_t i = 0; i < stat->regions.count; i++)
		memcpy(totals_of(summing, (int)i), stat->regions.items[i].ended_totals,
		       stat->word_count * sizeof(uint64_t));
	for (const struct thread_state *thread = stat->threads; thread; thread = thread->next) {
		open_regions += atomic_load_explicit(&thread->depth, memory_order_acquire);
		vector_for_each(node, &thread->nodes)
			node_add_totals(stat, *node, scratch, totals_of(summing, (*node)->region));
	}
	if (open_regions)
		notes_add(summing->arena, &summing->notes,
			  "%u region%s had begun but not ended, and only ended calls are counted",
			  open_regions, open_regions == 1 ? "" : "s");
}

/* A call that was missed is time that the event was due but did not run, at the mean length. */
static void add_count(struct summing *summing, struct count count, const uint64_t *totals)
{
	uint64_t calls = totals[WORD_CALLS], missed = totals[WORD_MISSED_CALLS];

	count.site = (uint32_t)summing->measurement->sites.count - 1;
	/* The reads of a whole process bring their own notes. */
	if ((count.flags & COUNT_INCOMPLETE) && !summing->stat->covers_process)
		notes_add(summing->arena, &summing->notes, STRAY_NOTE);
	count.enabled_ns += missed * (calls ? count.enabled_ns / calls : 1);
	vector_push(summing->arena, &summing->counts, count);
}

static void add_counts(struct summing *summing, const uint64_t *totals, bool nested)
{
	const struct pmustat *stat = summing->stat;
	uint64_t wall_ns = totals[WORD_WALL_NS], cpu_ns = 0;
	struct frame part;

	if (stat->covers_process)
		part = process_frame(summing->arena, stat, totals + WORD_SNAPSHOT);
	else
		snapshots_to_frame(stat->opener->snapshots, totals + WORD_SNAPSHOT, &part);
	for (size_t i = 0; i < stat->mixed_types && !nested; i++) {
		summing->core_type_ns[i] += part.core_type_ns[i];
		cpu_ns += part.core_type_ns[i];
	}
	for (size_t i = 0; i < part.length; i++) {
		/* A thread's event is enabled for as long as the thread is on a CPU. */
		cpu_ns = MAX(cpu_ns, part.counts[i].enabled_ns);
		add_count(summing, part.counts[i], totals);
	}
	summing->inside_ns += nested ? 0 : cpu_ns;
	for (int i = 0; i < stat->clock->member_count; i++)
		add_count(summing,
			  (struct count){ .member = (uint32_t)(stat->clock->first_member + i),
					  .raw = wall_ns,
					  .enabled_ns = wall_ns,
					  .running_ns = wall_ns },
			  totals);
}

static uint64_t calls_of(const struct summing *summing, int region)
{
	const uint64_t *totals = totals_of(summing, region);

	return totals[WORD_CALLS] + totals[WORD_MISSED_CALLS];
}

/* Until a region has ended once, those inside it stand for it in the total. */
static bool is_inside_ended_region(const struct summing *summing, int region)
{
	while ((region = summing->stat->regions.items[region].parent) != NONE)
		if (calls_of(summing, region))
			return true;
	return false;
}

static void add_region(struct summing *summing, int region)
{
	const uint64_t *totals = totals_of(summing, region);
	struct site site = { summing->stat->regions.items[region].path,
			     .cpu = NONE,
			     .nested = is_inside_ended_region(summing, region),
			     .calls = calls_of(summing, region),
			     .wall_ns = totals[WORD_WALL_NS],
			     .thread_count = summing->stat->regions.items[region].thread_count };

	if (totals[WORD_MISSED_CALLS])
		notes_add(summing->arena, &summing->notes,
			  "some calls could not be counted, so their regions are scaled up from "
			  "the rest");
	vector_push(summing->arena, &summing->measurement->sites, site);
	add_counts(summing, totals, site.nested);
}

void summarise_regions(struct arena *arena, struct pmustat *stat, struct region_summary *out)
{
	uint64_t elapsed_ns = monotonic_ns() - stat->opened_ns;
	uint64_t cpu_ns = process_cpu_ns() - stat->opened_cpu_ns;
	struct summing summing = {
		.arena = arena,
		.stat = stat,
		.measurement = &out->measurement,
		.totals = arena_alloc(arena, stat->regions.count,
				      stat->word_count * sizeof(uint64_t)),
		.core_type_ns = arena_array(arena, uint64_t, stat->mixed_types),
	};

	out->measurement = (struct measurement){ .selection = stat->session.measurement.selection,
						 .plan = stat->session.measurement.plan,
						 .breakdown = SCOPE_REGION,
						 .title = program_invocation_short_name,
						 .rank = NONE,
						 .rank_count = NONE,
						 .repeats = 1,
						 .regions_cover_process = stat->covers_process };
	vector_for_each(note, &stat->notes)
		vector_push(arena, &summing.notes, *note);
	threads_reap(stat, false);
	add_up_threads(&summing);
	for (int region = 0; region < (int)stat->regions.count; region++)
		if (calls_of(&summing, region))
			add_region(&summing, region);
	if (summing.inside_ns)
		out->measurement.outside_regions_ns = cpu_ns - MIN(cpu_ns, summing.inside_ns);
	out->frame =
		(struct frame){ .end_ns = elapsed_ns,
				.elapsed_ns = elapsed_ns,
				.user_ns = TIME_UNKNOWN,
				.system_ns = TIME_UNKNOWN,
				.counts = summing.counts.items,
				.length = summing.counts.count,
				.core_type_ns = stat->mixed_types ? summing.core_type_ns : NULL,
				.notes = summing.notes };
}
