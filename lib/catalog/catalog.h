/* Look-up in one compiled catalogue image, in place. A damaged image never causes a crash. */
#pragma once

#include <stddef.h>

#include "base/arena.h"
#include "base/diag.h"
#include "base/output_file.h"
#include "catalog/entries.h"

int catalog_open_builtin(struct catalog **out, struct pmustat_diag *diag);

/* `source` is the name of an imported catalogue, or the path of JSON, a folder, tarball or image.
 */
int catalog_open(const char *source, struct catalog **out, struct pmustat_diag *diag);
int catalog_open_path(const char *path, struct catalog **out, struct pmustat_diag *diag);
void catalog_close(struct catalog *catalog); /* accepts NULL */
void catalog_cleanup(struct catalog **catalog);

/* Writes the image to a file, atomically. */
int catalog_save(const struct catalog *catalog, struct output_options file,
		 struct pmustat_diag *diag);

const char *catalog_name(const struct catalog *catalog);
bool catalog_is_builtin(const struct catalog *catalog);

/* What compiling a JSON source left out, each with file, name and cause. Empty for an image. */
const string_list *catalog_omissions(const struct catalog *catalog);

/* In mapfile order. The indexed calls here give false past the last entry. */
bool catalog_model_at(const struct catalog *catalog, size_t index, struct catalog_model *out);

/* Whether the model's ids, or its core's id aliases, select this CPU. */
bool catalog_model_serves(const struct catalog_model *model, const char *cpu_id);
enum catalog_role catalog_model_role(const struct catalog_model *model);

/*
 * Opening an image checks only its list of models. A model's checksum is taken on first use, and a
 * damaged model has no entries: call this on a model before searching it, to tell the user.
 */
int catalog_model_verify(const struct catalog_model *model, struct pmustat_diag *diag);
int catalog_verify(const struct catalog *catalog, struct pmustat_diag *diag); /* every model */

/* False for a model with no core object, as a vendor's is. */
bool catalog_core(const struct catalog_model *model, struct catalog_core *out);

/* Sorted by name. Those of `Includes` are among them. */
bool catalog_event_at(const struct catalog_model *model, size_t index, struct catalog_event *out);
bool catalog_metric_at(const struct catalog_model *model, size_t index, struct catalog_metric *out);
bool catalog_erratum_at(const struct catalog_model *model, size_t index,
			struct catalog_erratum *out);
bool catalog_identity_at(const struct catalog_model *model, size_t index,
			 struct catalog_identity *out);
bool catalog_group_at(const struct catalog_model *model, size_t index, struct catalog_group *out);
bool catalog_defect_at(const struct catalog_model *model, size_t index, struct catalog_defect *out);
size_t catalog_event_count(const struct catalog_model *model);
size_t catalog_metric_count(const struct catalog_model *model);

/* A metric's `groups` alone, which is much quicker to read than all of it. */
const char *catalog_metric_groups(const struct catalog_model *model, size_t index);

/* What a vendor's counter.json says of a PMU, named as an event's `pmu` is. */
bool catalog_counters(const struct catalog_model *model, const char *pmu, unsigned *general,
		      unsigned *fixed);

/* The nth entry with this name or alias: a hybrid model has one for each PMU. */
bool catalog_find_event(const struct catalog_model *model, const char *name, size_t nth,
			struct catalog_event *out);
bool catalog_find_metric(const struct catalog_model *model, const char *name, size_t nth,
			 struct catalog_metric *out);

/* The standard events and metrics of an architecture, which no core has until it names them. */
bool catalog_standard_model(const struct catalog *catalog, const char *arch,
			    struct catalog_model *out);

/*
 * The model for a CPU: the first whose ids or id aliases match, and whose core's `Unit`, if it has
 * one, is `unit`. A core with a `Unit` goes before one without, and generic cores come last.
 */
bool catalog_model_for_cpu(const struct catalog *catalog, const char *arch, const char *cpu_id,
			   const char *unit, struct catalog_model *out);

/* An id that selects the model through one of its expressions: x86 and POWER have few to try. */
bool catalog_example_id(const struct catalog_model *model, const char *pattern, char *id,
			size_t size);

/*
 * The nth model that serves every CPU of `arch` (which may be NULL): common metrics, a user's own
 * file, and `sys` directories, whose entries match by `Compat`.
 */
bool catalog_shared_model(const struct catalog *catalog, const char *arch, size_t nth,
			  struct catalog_model *out);

/* The nth model with this name, last path component or core alias. */
bool catalog_find_model(const struct catalog *catalog, const char *name, size_t nth,
			struct catalog_model *out);

/* The names of the imported catalogues: the user's, then the system's. */
string_list catalog_list_imported(struct arena *arena);

/* Splits a `ScaleUnit` such as "1e3per_1k_instr". NULL gives 1 and "". */
double catalog_scale(const char *scale_unit, const char **unit);
