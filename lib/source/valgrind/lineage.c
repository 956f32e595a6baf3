#include "source/valgrind/lineage.h"

#include "base/text.h"

const char *const lineage_functions[] = { "fork",  "_Fork",  "vfork",	 "posix_spawn*",
					  "clone", "execve", "execveat", NULL };

void lineage_add(struct lineage *lineage, const struct dump *dump)
{
	const char *trigger = dump->trigger;
	int index = intern(lineage->arena, &lineage->processes, sizeof(int),
			   &(struct traced_process){ .pid = dump->pid });
	struct traced_process *process = &lineage->processes.items[index];

	lineage->dumped_programs += !dump->first_block;
	if (dump->first_block &&
	    (!process->first_block || dump->first_block < process->first_block))
		process->first_block = dump->first_block;
	process->has_ended |= !trigger;
	if (!trigger || text_starts_with(trigger, "exec"))
		return;
	intern(lineage->arena, &lineage->fork_blocks, sizeof(uint64_t), &dump->last_block);
	lineage->forks += text_equal(trigger, "fork");
	lineage->inner_forks += text_equal(trigger, "_Fork");
	lineage->spawns += text_equal(trigger, "vfork");
	lineage->has_threads |= text_equal(trigger, "clone");
}

bool lineage_has_ended(const struct lineage *lineage, int pid)
{
	vector_for_each(process, &lineage->processes)
		if (process->pid == pid)
			return process->has_ended;
	return false;
}

static bool is_fork_block(struct lineage *lineage, uint64_t block)
{
	size_t known = lineage->fork_blocks.count;

	return (size_t)intern(lineage->arena, &lineage->fork_blocks, sizeof(block), &block) < known;
}

const char *lineage_doubt(struct lineage *lineage, int root)
{
	static const char unseen[] =
		"a fork or an exec went past Valgrind's counting, as in a static or stripped "
		"program, so work was lost or counted twice; link the program dynamically";
	static const char killed[] =
		"a child was killed, or had not ended, before Valgrind wrote its counts";

	vector_for_each(process, &lineage->processes) {
		if (process->pid != root &&
		    (!process->first_block || !is_fork_block(lineage, process->first_block)))
			return unseen;
		if (!process->has_ended)
			return killed;
	}
	if (lineage->processes.count <= MAX(lineage->forks, lineage->inner_forks) + lineage->spawns)
		return killed;
	return lineage->started_programs == lineage->dumped_programs ? NULL : unseen;
}
