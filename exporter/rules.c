#include "rules.h"

#include "base/escape.h"
#include "base/names.h"
#include "base/text.h"
#include "labels.h"
#include "metrics/resolve.h"
#include "promql.h"

enum {
	REVISION_COUNT = 256
};

/* The rules of one core. */
struct book {
	struct arena *arena;
	struct platform_options options;
	const char *model, *revision; /* the revision is NULL for all of them */
	const char *window;
	struct buffer *out;
	struct pmustat_diag *diag;
	struct platform *platform;
	int core_type;
	struct platform *at_revision[REVISION_COUNT];
	struct names records;
	bool names_machine;

	/* Where `model` is a generic core, which other chips share: the chip that has the formulas.
	 */
	const char *chip;
};

/* One formula, and the revisions that use it. */
struct edition {
	struct translation translation; /* with no variant where the metric has no rule */
	const char *obstacle;
	bool depends_on_revision;
	const char *revisions; /* "r0p0|r0p1" */
	size_t revision_count;
};
typedef VECTOR(struct edition) edition_list;

static int find_edition(struct book *book, struct platform *platform, int core_type,
			const char *name, struct edition *out)
{
	struct request request = { .metrics = { &name, 1, 1 }, .core_wide = true };
	struct selection *selection;
	struct pmustat_diag cause;
	int error = resolve_request(book->arena, platform, &request, &selection, &cause);

	*out = (struct edition){ .obstacle = error ? arena_strdup(book->arena, cause.cause)
						   : "this core type does not have it" };
	if (error)
		return 0;
	vector_for_each(metric, &selection->metrics) {
		vector_for_each(variant, &metric->variants) {
			if (!name_equal(metric->name, name) ||
			    (variant->core_type != NONE && variant->core_type != core_type))
				continue;
			out->translation = (struct translation){ selection, metric, variant,
								 .window = book->window };
			out->obstacle = promql_obstacle(selection, variant, core_type);
			out->depends_on_revision = variant->needs_revision ||
						   (variant->doubt && variant->errata.count);
		}
	}
	return 0;
}

static int open_revision(struct book *book, unsigned revision, const char *label)
{
	struct platform_options options = book->options;

	if (book->at_revision[revision])
		return 0;
	options.machine = arena_printf(book->arena, "%s-%s", book->model, label);
	return platform_open(book->arena, &options, &book->at_revision[revision], book->diag);
}

static bool same_edition(const struct edition *left, const struct edition *right)
{
	if (left->obstacle || right->obstacle || !left->translation.variant ||
	    !right->translation.variant)
		return left->obstacle && right->obstacle;
	return formula_equal(left->translation.variant->formula,
			     right->translation.variant->formula);
}

static int add_revision(struct book *book, const char *name, unsigned revision,
			edition_list *editions)
{
	const char *label = arena_printf(book->arena, "r%up%u", revision >> 4, revision & 0xf);
	int error = open_revision(book, revision, label);
	struct edition edition;

	error = error ? error : find_edition(book, book->at_revision[revision], 0, name, &edition);
	if (error)
		return error;
	vector_for_each(known, editions) {
		if (same_edition(known, &edition)) {
			known->revision_count++;
			known->revisions =
				arena_printf(book->arena, "%s|%s", known->revisions, label);
			return 0;
		}
	}
	edition.revisions = label;
	edition.revision_count = 1;
	vector_push(book->arena, editions, edition);
	return 0;
}

/* A formula that the revision decides has no value until one is given. */
static int find_editions(struct book *book, const char *name, edition_list *editions)
{
	struct machine *machine = platform_machine(book->platform);
	struct edition edition;
	int error = find_edition(book, book->platform, book->core_type, name, &edition);

	if (error)
		return error;
	if (!edition.depends_on_revision || book->revision ||
	    !text_equal(machine_arch(machine), "arm64")) {
		vector_push(book->arena, editions, edition);
		return 0;
	}
	for (unsigned revision = 0; !error && revision < REVISION_COUNT; revision++)
		error = add_revision(book, name, revision, editions);
	return error;
}

/* The edition with the most revisions is matched as "none of the others". */
static void put_matchers(const struct book *book, const edition_list *editions,
			 const struct edition *edition, struct buffer *out)
{
	const struct edition *commonest = editions->items;
	const char *joint = ",revision!~\"";

	put_label(out, "model", book->model);
	if (book->chip)
		put_label(out, ",core_type", book->chip);
	if (book->revision)
		put_label(out, ",revision", book->revision);
	if (editions->count < 2)
		return;
	vector_for_each(other, editions)
		commonest = other->revision_count > commonest->revision_count ? other : commonest;
	if (edition != commonest) {
		buffer_printf(out, ",revision=~\"%s\"", edition->revisions);
		return;
	}
	vector_for_each(other, editions) {
		if (other != commonest) {
			buffer_printf(out, "%s%s", joint, other->revisions);
			joint = "|";
		}
	}
	buffer_putc(out, '"');
}

static void put_omission(const struct book *book, const char *name, const char *obstacle)
{
	buffer_puts(book->out, "      # left out: ");
	escape_terminal(book->out, name);
	buffer_puts(book->out, ": ");
	escape_terminal(book->out, obstacle);
	buffer_putc(book->out, '\n');
}

/* JSON's strings are YAML's too. */
static void put_rule(const struct book *book, const char *record, const char *name,
		     edition_list *editions)
{
	CLEANUP(buffer_release) struct buffer expression = { 0 };

	vector_for_each(edition, editions) {
		CLEANUP(buffer_release) struct buffer matchers = { 0 };

		if (edition->obstacle) {
			put_omission(book, name, edition->obstacle);
			continue;
		}
		put_matchers(book, editions, edition, &matchers);
		edition->translation.matchers = buffer_text(&matchers);
		buffer_puts(&expression, expression.length ? "\n          or " : "");
		promql_write(&edition->translation, &expression);
	}
	if (!expression.length)
		return;
	buffer_printf(book->out,
		      "      - record: pmustat:%s:rate%s\n        labels: {model: ", record,
		      book->window);
	escape_json(book->out, book->model);
	if (book->chip) {
		buffer_puts(book->out, ", core_type: ");
		escape_json(book->out, book->chip);
	}
	if (book->revision)
		buffer_printf(book->out, ", revision: %s", book->revision);
	buffer_printf(book->out, "}\n        expr: |-\n          %s\n", buffer_text(&expression));
}

static int add_rule(struct book *book, const char *name)
{
	char *record = arena_strdup(book->arena, name);
	edition_list editions = { 0 };
	int error;

	for (char *at = record; *at; at++) {
		*at = ascii_lower(*at);
		if ((*at < 'a' || *at > 'z') && (*at < '0' || *at > '9'))
			*at = '_';
	}
	if (names_find(&book->records, name) != NONE)
		return 0;
	if (names_find(&book->records, record) != NONE) {
		put_omission(book, name,
			     "another metric has the same name in Prometheus's letters");
		return 0;
	}
	names_put(book->arena, &book->records, name, 0);
	names_put(book->arena, &book->records, record, 0);
	error = find_editions(book, name, &editions);
	if (!error)
		put_rule(book, record, name, &editions);
	return error;
}

/* Two clusters of one core share a book: Prometheus refuses a title that is repeated. */
static int write_book(struct book *book, struct names *titles)
{
	const char *title =
		arena_printf(book->arena, "pmustat-%s%s%s", book->chip ? book->chip : book->model,
			     book->revision ? "-" : "", book->revision ? book->revision : "");
	struct catalog_metric metric;
	struct catalog_model model;
	int result = 0;

	if (names_find(titles, title) != NONE)
		return 0;
	names_put(book->arena, titles, title, 0);
	buffer_puts(book->out, "  - name: ");
	escape_json(book->out, title);
	buffer_puts(book->out, "\n    rules:\n");
	for (size_t nth = 0; !result && (result = platform_model_at(book->platform, book->core_type,
								    nth, &model, book->diag)) > 0;
	     nth++) {
		result = 0;
		/* Imported catalogues differ from host to host, so only those that were named
		 * count. */
		if (!catalog_is_builtin(model.catalog) && !book->options.catalogs.count &&
		    !book->names_machine)
			continue;
		for (size_t i = 0; !result && catalog_metric_at(&model, i, &metric); i++)
			if (platform_offers(book->platform, book->core_type, metric.pmu,
					    metric.compat))
				result = add_rule(book, metric.name);
	}
	for (size_t i = 0; i < REVISION_COUNT; i++)
		platform_close(book->at_revision[i]);
	return result;
}

static bool is_known_only_by_import(struct platform *platform, int core_type)
{
	struct catalog_model model;
	struct catalog_core core;

	return platform_core(platform, core_type, &model, &core) && core.generic &&
	       !platform_lacks_model(platform, core_type);
}

static int write_machine(const struct platform_options *options, bool named, const char *window,
			 struct buffer *out, struct pmustat_diag *diag)
{
	CLEANUP(arena_cleanup) struct arena *arena = arena_new();
	CLEANUP(platform_cleanup) struct platform *platform = NULL;
	const core_type_list *types;
	struct names titles = { 0 };
	int error = platform_open(arena, options, &platform, diag);

	error = error ? error : platform_core_types(platform, &types, diag);
	for (int i = 0; !error && i < (int)types->count; i++) {
		const struct core_type *type = &types->items[i];
		struct book book = { arena,
				     *options,
				     model_label(type),
				     type->revision,
				     window,
				     out,
				     diag,
				     platform,
				     i,
				     .names_machine = named };

		if (named && is_known_only_by_import(platform, i))
			book.chip = type->name;
		error = write_book(&book, &titles);
	}
	return error;
}

int rules_write(const struct platform_options *options, const char *window, struct buffer *out,
		struct pmustat_diag *diag)
{
	CLEANUP(catalog_cleanup) struct catalog *builtin = NULL;
	struct platform_options each = *options;
	struct catalog_model model;
	struct catalog_core core;
	int error;

	buffer_puts(out, "# Recording rules from pmustat-exporter --rules.\ngroups:\n");
	if (options->machine || options->sysroot)
		return write_machine(options, true, window, out, diag);
	error = catalog_open_builtin(&builtin, diag);
	for (size_t i = 0; !error && catalog_model_at(builtin, i, &model); i++) {
		if (!catalog_core(&model, &core))
			continue;
		each.machine = core.name;
		error = write_machine(&each, false, window, out, diag);
	}
	return error;
}
