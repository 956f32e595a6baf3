/* Tracepoints, whose numbers are in tracefs. */
#include "events/event_resolve.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <string.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/suggest.h"
#include "base/text.h"

static bool is_glob(const char *text)
{
	return strpbrk(text, "*?[");
}

/* `cycles:x` reads as a tracepoint, but is more likely a slip of the finger. */
static bool refuse_as_modifier(struct resolver *resolver, const struct event_spec *spec)
{
	struct event_spec word = { SPEC_WORD, spec->source, spec->offset, spec->word, spec->word };
	struct pmustat_diag *diag = resolver->diag;
	size_t good = strspn(spec->tracepoint, MODIFIER_LETTERS);
	struct resolved_event resolved;
	int error;

	resolver->diag = NULL;
	error = event_resolve(resolver, &(struct name_context){ .quiet = true }, &word, &resolved);
	resolver->diag = diag;
	if (error)
		return false;
	diag_set(diag, MODIFIER_ADVICE, "unknown event modifier '%c'", spec->tracepoint[good]);
	diag_point(diag, spec->source, spec->offset + strlen(spec->word) + 1 + good);
	return true;
}

static int find_directory(struct resolver *resolver, const struct event_spec *spec,
			  const char **path)
{
	int error = machine_tracepoint_dir(resolver->platform->machine, path, resolver->diag);

	if (error && !refuse_as_modifier(resolver, spec))
		diag_prefix(resolver->diag, "cannot look up the tracepoint '%s'", spec->text);
	return error;
}

static int refuse_tracepoint(struct resolver *resolver, const struct event_spec *spec,
			     const char *directory)
{
	struct suggestions suggestions = { .typed = spec->tracepoint };
	size_t offset = spec->offset + strlen(spec->word) + 1;
	string_list names = { 0 };

	if (refuse_as_modifier(resolver, spec))
		return -EINVAL;
	if (file_list(resolver->arena,
		      arena_printf(resolver->arena, "%s/%s", directory, spec->word), &names) &&
	    !file_list(resolver->arena, directory, &names)) {
		suggestions.typed = spec->word;
		offset = spec->offset;
	}
	vector_for_each(name, &names)
		suggest_offer(&suggestions, *name);
	diag_set(resolver->diag, NULL, "unknown tracepoint '%s:%s'", spec->word, spec->tracepoint);
	suggest_remedy(&suggestions, "'pmustat list tracepoints' shows them all", resolver->diag);
	diag_point(resolver->diag, spec->source, offset);
	return -ENOENT;
}

static int read_id(struct resolver *resolver, const char *directory, const char *system,
		   const char *name, uint64_t *id)
{
	const char *text;
	int error = file_read_attribute(
		resolver->arena,
		arena_printf(resolver->arena, "%s/%s/%s/id", directory, system, name), &text);

	return error ? error : text_to_u64(text, id) ? 0 : -EINVAL;
}

int resolve_tracepoint(struct resolver *resolver, const struct event_spec *spec,
		       struct resolved_event *resolved)
{
	struct counter counter = {
		.core_type = NONE,
		.pmu_name = "tracepoint",
		.encoding.type = PERF_TYPE_TRACEPOINT,
		.kind = PMU_SOFTWARE,
	};
	const char *directory;
	int error = find_directory(resolver, spec, &directory);

	if (error)
		return error;
	error = read_id(resolver, directory, spec->word, spec->tracepoint, &counter.code);
	if (error == -EACCES)
		return diag_fail(
			resolver->diag, error, "run as root, or remount tracefs with -o mode=755",
			"no permission to read the tracepoint '%s' in %s", spec->text, directory);
	if (error)
		return refuse_tracepoint(resolver, spec, directory);
	counter.encoding.config[0] = counter.code;
	vector_push(resolver->arena, &resolved->counters, (struct resolved_counter){ counter });
	return 1;
}

static void expand_system(struct resolver *resolver, const struct event_spec *spec,
			  const char *directory, const char *system, struct event_specs *out)
{
	const char *tail = spec->text + strlen(spec->word) + 1 + strlen(spec->tracepoint);
	string_list names = { 0 };

	if (file_list(resolver->arena, arena_printf(resolver->arena, "%s/%s", directory, system),
		      &names))
		return;
	vector_for_each(name, &names) {
		struct event_spec one = *spec;
		uint64_t id;
		int error;

		if (fnmatch(spec->tracepoint, *name, FNM_CASEFOLD))
			continue;
		error = read_id(resolver, directory, system, *name, &id);
		if (error && error != -EACCES)
			continue;
		one.word = system;
		one.tracepoint = *name;
		one.text = arena_printf(resolver->arena, "%s:%s%s", system, *name, tail);
		vector_push(resolver->arena, &out->list, one);
	}
}

int tracepoints_expand(struct resolver *resolver, const struct event_spec *spec,
		       struct event_specs *out)
{
	string_list systems = { 0 };
	const char *directory;
	uint64_t id;
	int error = find_directory(resolver, spec, &directory);

	if (error)
		return error;
	if (!is_glob(spec->word) && !is_glob(spec->tracepoint) &&
	    read_id(resolver, directory, spec->word, spec->tracepoint, &id) != -ENOENT) {
		vector_push(resolver->arena, &out->list, *spec);
		return 0;
	}
	if (!file_list(resolver->arena, directory, &systems))
		vector_for_each(system, &systems)
			if (!fnmatch(spec->word, *system, FNM_CASEFOLD))
				expand_system(resolver, spec, directory, *system, out);
	return out->list.count ? 0 : refuse_tracepoint(resolver, spec, directory);
}
