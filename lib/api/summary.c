/* Adds up every thread's regions as one frame, with a site for each region. */
#include "api/handle.h"
#include "base/notes.h"

struct summing {
	struct arena *arena;
	struct pmustat *stat;
	struct region_summary *summary;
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
		notes_add(summing->arena, &summing->summary->frame.notes,
			  "%u region%s had begun but not ended, and only ended calls are counted",
			  open_regions, open_regions == 1 ? "" : "s");
}

/* A call that was missed is time that the event was due but did not run, at the mean length. */
static void add_count(struct summing *summing, struct count count, const uint64_t *totals)
{
	uint64_t calls = totals[WORD_CALLS], missed = totals[WORD_MISSED_CALLS];

	count.site = (uint32_t)summing->summary->measurement.sites.count - 1;
	if (count.flags & COUNT_INCOMPLETE)
		notes_add(summing->arena, &summing->summary->frame.notes, STRAY_NOTE);
	if (missed)
		count.enabled_ns += missed * (calls ? count.enabled_ns / calls : 1);
	vector_push(summing->arena, &summing->counts, count);
}

/* A thread's event is enabled for as long as the thread is on a CPU. */
static uint64_t cpu_ns_of(const struct pmustat *stat, const struct frame *part)
{
	uint64_t ns = 0;

	for (size_t i = 0;
	     part->core_type_ns && i < stat->session.measurement.selection->core_types.count; i++)
		ns += part->core_type_ns[i];
	for (size_t i = 0; i < part->length; i++)
		ns = MAX(ns, part->counts[i].enabled_ns);
	return ns;
}

static void add_counts(struct summing *summing, const uint64_t *totals, bool nested)
{
	const struct pmustat *stat = summing->stat;
	uint64_t wall_ns = totals[WORD_WALL_NS];
	struct frame part;

	if (stat->covers_process)
		part = process_frame(summing->arena, stat, totals + WORD_SNAPSHOT);
	else
		snapshots_to_frame(stat->opener->snapshots, totals + WORD_SNAPSHOT, &part);
	summing->inside_ns += nested ? 0 : cpu_ns_of(stat, &part);
	for (size_t i = 0; i < part.length; i++)
		add_count(summing, part.counts[i], totals);
	for (int i = 0; i < stat->clock->member_count; i++)
		add_count(summing,
			  (struct count){ .member = (uint32_t)(stat->clock->first_member + i),
					  .raw = wall_ns,
					  .enabled_ns = wall_ns,
					  .running_ns = wall_ns },
			  totals);
	if (part.core_type_ns && !nested)
		for (size_t i = 0; i < stat->session.measurement.selection->core_types.count; i++)
			summing->core_type_ns[i] += part.core_type_ns[i];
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
	struct region_summary *summary = summing->summary;
	struct site site = { summing->stat->regions.items[region].path,
			     .cpu = NONE,
			     .nested = is_inside_ended_region(summing, region),
			     .calls = calls_of(summing, region),
			     .wall_ns = totals_of(summing, region)[WORD_WALL_NS],
			     .thread_count = summing->stat->regions.items[region].thread_count };
	if (totals_of(summing, region)[WORD_MISSED_CALLS])
		notes_add(
			summing->arena, &summary->frame.notes,
			"some calls could not be counted, so their regions are scaled up from the "
			"rest");
	vector_push(summing->arena, &summary->measurement.sites, site);
	add_counts(summing, totals_of(summing, region), site.nested);
}

static void fill(struct summing *summing)
{
	const struct pmustat *stat = summing->stat;
	struct frame *frame = &summing->summary->frame;

	vector_for_each(note, &stat->notes)
		vector_push(summing->arena, &frame->notes, *note);
	add_up_threads(summing);
	for (int region = 0; region < (int)stat->regions.count; region++)
		if (calls_of(summing, region))
			add_region(summing, region);
	frame->counts = summing->counts.items;
	frame->length = summing->counts.count;
	if (stat->session.measurement.selection->core_types.count > 1)
		frame->core_type_ns = summing->core_type_ns;
}

void summarise_regions(struct arena *arena, struct pmustat *stat, struct region_summary *out)
{
	const struct measured_selection *selection = stat->session.measurement.selection;
	uint64_t elapsed_ns = monotonic_ns() - stat->opened_ns;
	uint64_t cpu_ns = process_cpu_ns() - stat->opened_cpu_ns;
	struct summing summing = {
		.arena = arena,
		.stat = stat,
		.summary = out,
		.totals = arena_alloc(arena, stat->regions.count,
				      stat->word_count * sizeof(uint64_t)),
		.core_type_ns = arena_array(arena, uint64_t, selection->core_types.count),
	};

	*out = (struct region_summary){
		.measurement = { .selection = selection,
				 .plan = stat->session.measurement.plan,
				 .breakdown = SCOPE_REGION,
				 .title = program_invocation_short_name,
				 .rank = NONE,
				 .rank_count = NONE,
				 .repeats = 1,
				 .regions_cover_process = stat->covers_process },
		.frame = { .end_ns = elapsed_ns,
			   .elapsed_ns = elapsed_ns,
			   .user_ns = TIME_UNKNOWN,
			   .system_ns = TIME_UNKNOWN },
	};
	threads_reap(stat, false);
	fill(&summing);
	if (summing.inside_ns)
		out->measurement.outside_regions_ns = cpu_ns - MIN(cpu_ns, summing.inside_ns);
}
