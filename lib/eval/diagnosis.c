#include "eval/diagnosis.h"

#include <math.h>
#include <string.h>

#include "eval/next_step.h"
#include "eval/time_use.h"
#include "eval/topdown.h"

enum {
	LONGEST_SUBJECT = 60
};

const struct rows *leading_rows(const struct results *results)
{
	const double *shares = results->core_type_share;
	size_t best = 0;

	if (!shares)
		return results->rows;
	for (size_t type = 1; type + 1 < results->first_of_breakdown; type++)
		best = shares[type] > shares[best] ? type : best;
	return &results->rows[best + 1];
}

static struct diagnosis diagnose_by_tree(struct arena *arena, const struct results *results)
{
	const struct rows *rows = leading_rows(results);
	const struct tree tree = tree_build(arena, rows->selection, 0);
	const struct bottleneck bottleneck = bottleneck_find(&tree, rows);
	struct bottleneck_text words;

	if (bottleneck.kind != BOTTLENECK_FOUND)
		return (struct diagnosis){ 0 };
	words = bottleneck_describe(arena, &bottleneck, rows);
	return (struct diagnosis){
		.cause = rows->selection->metrics.items[bottleneck.path[bottleneck.path_length - 1]]
				 .name,
		.text = words.sentence,
		.next = words.locate_command,
	};
}

/* Three digits of the elapsed time. */
static int decimals_for(double seconds)
{
	return seconds >= 100	 ? 0
	       : seconds >= 10	 ? 1
	       : seconds >= 0.1	 ? 2
	       : seconds >= 0.01 ? 3
				 : 4;
}

static void add_parts(struct arena *arena, struct diagnosis *diagnosis, struct time_use use,
		      enum time_cause cause)
{
	if (use.seconds[CAUSE_KERNEL] < use.total / 10) {
		use.seconds[CAUSE_USER] += use.seconds[CAUSE_KERNEL];
		use.seconds[CAUSE_KERNEL] = 0;
	}
	for (enum time_cause each = 0; each <= CAUSE_OTHER; each++) {
		const struct time_part part = {
			.label = cause_words[each].label,
			.seconds = use.seconds[each],
			.share = use.total > 0 ? use.seconds[each] / use.total : 0,
			.is_cause = each == (cause == CAUSE_THROTTLED ? CAUSE_CPU_WAIT : cause),
		};

		if (each == CAUSE_USER || each == CAUSE_CPU_WAIT || part.share >= 0.02)
			vector_push(arena, &diagnosis->parts, part);
	}
}

/* A long command would bury the answer, so its first words stand for it. */
static void put_subject(struct buffer *text, const struct measurement *measurement)
{
	const char *title = measurement->title ? measurement->title : "";
	size_t length = strlen(title);

	if (measurement->merged_ranks) {
		buffer_puts(text, "Each rank");
		return;
	}
	if (!target_is_command(&measurement->target)) {
		buffer_printf(text, "P%s", *title ? title + 1 : "rocess");
		return;
	}
	if (length > LONGEST_SUBJECT || strchr(title, '\n'))
		for (length = MIN(strcspn(title, "\n"), LONGEST_SUBJECT);
		     length && title[length] != ' ';)
			length--;
	if (!length)
		length = strcspn(title, " ");
	buffer_printf(text, "%.*s%s", (int)length, title, title[length] ? " …" : "");
}

/* Of one run of one rank. */
static double elapsed_of(const struct results *results)
{
	return results->elapsed / MAX(results->measurement->merged_ranks, 1);
}

static void put_finding(struct buffer *text, const struct results *results,
			const struct time_use *use, enum time_cause cause)
{
	double running = use->seconds[CAUSE_USER] + use->seconds[CAUSE_KERNEL];
	double share = cause <= CAUSE_KERNEL ? running / use->total
		       : cause < CAUSE_OTHER ? use->seconds[cause] / use->total
					     : 1;

	put_subject(text, results->measurement);
	buffer_printf(text,
		      target_is_command(&results->measurement->target) ? " took %.*f s"
								       : " was watched for %.*f s",
		      decimals_for(elapsed_of(results)), elapsed_of(results));
	if (results->runs > 1 || results->measurement->merged_ranks > 1)
		buffer_puts(text, " on average");
	if (cause == CAUSE_NONE)
		buffer_puts(text, results->elapsed < SHORTEST_DIAGNOSED_S
					  ? ", which is too short to say where the time went."
					  : ", and no one cause stands out.");
	else
		buffer_printf(text, ", %s %s.", share >= 0.5 ? "mostly" : "much of it",
			      cause_words[cause].activity);
	if (cause_words[cause].advice)
		buffer_printf(text, " %s", cause_words[cause].advice);
}

static struct diagnosis diagnose_by_time(struct arena *arena, const struct results *results,
					 const struct time_use *use)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };
	enum time_cause cause = time_use_cause(use, results->elapsed,
					       !target_is_command(&results->measurement->target));
	struct diagnosis diagnosis = { .cause = cause_words[cause].name,
				       .next = next_step(arena, results, cause),
				       .decimals = decimals_for(results->elapsed),
				       .has_time = true };
	struct diagnosis deeper =
		cause == CAUSE_USER ? diagnose_by_tree(arena, results) : (struct diagnosis){ 0 };

	put_finding(&text, results, use, cause);
	if (deeper.cause) {
		buffer_printf(&text, " %s", deeper.text);
		diagnosis.cause = deeper.cause;
		diagnosis.next = deeper.next && diagnosis.next ? deeper.next : diagnosis.next;
	}
	diagnosis.text = arena_strdup(arena, buffer_text(&text));
	if (results->elapsed >= SHORTEST_DIAGNOSED_S && cause != CAUSE_IDLE)
		add_parts(arena, &diagnosis, *use, cause);
	return diagnosis;
}

/* Of perf's output: an idle machine has no bottleneck worth the name, so that comes first. */
static struct diagnosis diagnose_printed(struct arena *arena, const struct results *results)
{
	const struct printed_source *printed = &results->measurement->printed;
	struct diagnosis by_counts = diagnose_by_counts(arena, results),
			 found = diagnose_by_tree(arena, results);

	if (!found.cause && printed->cause)
		found = (struct diagnosis){ .cause = printed->cause, .text = printed->finding };
	if (!found.cause || text_equal(by_counts.cause, cause_words[CAUSE_IDLE].name))
		found = by_counts;
	found.next = printed->perf_command ? printed->perf_command : found.next;
	return found;
}

struct diagnosis diagnose(struct arena *arena, const struct results *results)
{
	const struct time_use use = time_use_of(results->rows);

	if (results->measurement->printed.is_perfs)
		return diagnose_printed(arena, results);
	return use.is_known ? diagnose_by_time(arena, results, &use)
			    : diagnose_by_tree(arena, results);
}
