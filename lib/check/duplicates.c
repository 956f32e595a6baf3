/* One code under two names, and one CPU id for two folders. The compiler finds repeated names. */
#include <inttypes.h>

#include "check/subject.h"
#include "machine/cpu_id.h"

void check_duplicate_codes(struct subject *subject)
{
	struct names seen = { 0 };

	/* Intel and AMD give many events a second name on purpose. */
	if (text_equal(subject->cpu.arch, "x86"))
		return;
	for (size_t i = 0; i < subject->events.count; i++) {
		const struct coded *event = &subject->events.items[i];
		const char *key = subject_text(subject, "%" PRIx64 " %" PRIx64, event->config[0],
					       event->config[1]);
		int first = names_find(&seen, key);

		if (event->entry.deprecated)
			continue;
		if (first == NONE)
			names_put(subject->arena, &seen, key, (int)i);
		else
			flag_entry(subject, "duplicate", &event->entry,
				   "correct one of the codes, or mark one name Deprecated",
				   "%s has the same code, 0x%" PRIX64,
				   subject->events.items[first].entry.name, event->config[0]);
	}
}

static bool lists_id(const struct catalog_model *model, const char *id)
{
	struct list_reader ids = { .rest = model->cpu_ids };
	uint32_t midr, other;

	while (list_next(&ids))
		if (name_equal(ids.name, id) ||
		    (midr_parse(id, &midr) && midr_parse(ids.name, &other) && midr == other))
			return true;
	return false;
}

void check_duplicate_ids(struct check *check, const struct catalog_model *model)
{
	struct catalog_core core = { .file = "mapfile.csv" }, other = { 0 };
	struct list_reader ids = { .rest = model->cpu_ids };
	struct catalog_model earlier;

	catalog_core(model, &core);
	while (list_next(&ids))
		for (size_t i = 0;
		     i < model->index && catalog_model_at(model->catalog, i, &earlier); i++)
			if (lists_id(&earlier, ids.name) &&
			    text_equal(catalog_core(&earlier, &other) ? other.unit : NULL,
				       core.unit))
				check_flag(check, "duplicate", core.file, model->name,
					   "remove or correct one of the two ids",
					   "the CPU id %s selects %s first", ids.name,
					   earlier.name);
}
