/*
 * The stored form of a catalogue. Every number is a little-endian 32-bit word.
 *
 *     header | a directory entry for each model | rows | strings
 *
 * A table is an offset, a count and a width. Each word of a row is the offset of a string, or 0 for
 * none. Later releases may append columns and tables: a reader takes the ones that it lacks as
 * empty, and passes over those it does not know. Never reorder the lists below.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "catalog/entries.h"

#define IMAGE_MAGIC "\x89PMUCAT\n"

enum {
	IMAGE_VERSION = 1,
	IMAGE_MAGIC_SIZE = 8,
	IMAGE_SIZE_LIMIT = 1 << 30,
	WORD_SIZE = 4,
};

enum header_word {
	HEADER_VERSION = IMAGE_MAGIC_SIZE / WORD_SIZE,
	HEADER_CHECKSUM, /* two words, over the rest of the header, the directory and the models */
	HEADER_SIZE = HEADER_CHECKSUM + 2,
	HEADER_STRINGS,
	HEADER_TABLE_COUNT,
	HEADER_MODELS, /* a table */
	HEADER_WORDS = HEADER_MODELS + 3,
};

/* A directory entry is a checksum of two words over the model's tables, and then the tables. */
enum {
	ENTRY_CHECKSUM_WORDS = 2,
	TABLE_WORDS = 3,
};

enum table_kind {
	TABLE_EVENTS,
	TABLE_ALIASES,
	TABLE_METRICS,
	TABLE_ERRATA,
	TABLE_IDENTITIES,
	TABLE_GROUPS,
	TABLE_COUNTERS,
	TABLE_DEFECTS,
	TABLE_METRIC_ALIASES,
	TABLE_COUNT,
};

/* Every row starts with these. */
enum {
	ROW_NAME,
	ROW_FILE,
	ROW_PMU,
	ROW_DESCRIPTION,
	ROW_OWN,
};

enum {
	MODEL_ARCH = ROW_OWN,
	MODEL_ROLE,
	MODEL_CPU_IDS,
	MODEL_CORE_NAME,
	MODEL_ALIASES,
	MODEL_CPU_ID_ALIASES,
	MODEL_EXAMPLE_CPU_ID,
	MODEL_GENERIC,
	MODEL_PMU_NAMES,
	MODEL_COMPLETE_EVENTS,
	MODEL_FAMILY,
	MODEL_COUNTERS,
	MODEL_FIXED_COUNTERS,
	MODEL_SLOTS,
	MODEL_PMU_NAME,
	MODEL_PMU_FORMATS,
	MODEL_GENERIC_EVENTS,
	MODEL_GENERIC_STAND_INS,
	MODEL_END_REVISION, /* the first that it does not serve */
	MODEL_COUNTERS_WITHOUT_SMT,
	MODEL_COUNTER_LIMITS,
	MODEL_IDS_IN_LINUX,
	MODEL_WIDTH,
};
#define ROLE_CPU "cpu"
#define ROLE_STANDARD "standard"
#define ROLE_SHARED "shared"

enum {
	EVENT_COMPAT = ROW_OWN,
	EVENT_TERMS,
	EVENT_ALIASES,
	EVENT_TOPIC,
	EVENT_LONG_DESCRIPTION,
	EVENT_DEFINITION,
	EVENT_CAVEAT,
	EVENT_SCALE_UNIT,
	EVENT_COUNTERS,
	EVENT_ALTERNATIVE_CODES,
	EVENT_PER_PACKAGE,
	EVENT_DEPRECATED,
	EVENT_RETIREMENT_LATENCY,
	EVENT_WIDTH,
};

enum {
	ALIAS_TARGET = ROW_OWN,
	ALIAS_WIDTH,
};

enum {
	METRIC_COMPAT = ROW_OWN,
	METRIC_FORMULA,
	METRIC_THRESHOLD,
	METRIC_GROUPS,
	METRIC_CONSTRAINT,
	METRIC_LONG_DESCRIPTION,
	METRIC_SCALE_UNIT,
	METRIC_LOW,
	METRIC_HIGH,
	METRIC_PARENT,
	METRIC_ADVICE,
	METRIC_NEXT_GROUPS,
	METRIC_LOCATE,
	METRIC_USEFUL,
	METRIC_ALIASES,
	METRIC_PLACE, /* among the metrics of its source, as they were written */
	METRIC_CAVEAT,
	METRIC_WIDTH,
};

enum {
	ERRATUM_FIRST_REVISION = ROW_OWN,
	ERRATUM_FIXED_REVISION,
	ERRATUM_DISTORTS,
	ERRATUM_WIDTH,
};

enum {
	IDENTITY_PARTS = ROW_OWN,
	IDENTITY_WHOLE,
	IDENTITY_AT_MOST,
	IDENTITY_TOLERANCE,
	IDENTITY_WIDTH,
};

enum {
	COUNTERS_GENERAL = ROW_OWN,
	COUNTERS_FIXED,
	COUNTERS_WIDTH,
};

enum {
	DEFECT_RULE = ROW_OWN,
	DEFECT_FIX,
	DEFECT_LEFT_OUT,
	DEFECT_WIDTH,
};

enum {
	WIDEST_ROW = MODEL_WIDTH
};

struct catalog_table {
	uint32_t offset, count, width;
};

struct catalog {
	struct arena *arena;
	const char *name;
	const char *path; /* of the mapped file, or NULL */
	const unsigned char *bytes;
	size_t size;
	struct buffer compiled; /* holds the bytes, where they were compiled just now */
	bool builtin;
	string_list omissions;

	uint32_t strings, table_count;
	struct catalog_table models;
	_Atomic unsigned char
		*integrities; /* for each model; NULL where nothing can have damaged it */
};

unsigned table_width(enum table_kind kind);
bool image_has_magic(const void *bytes, size_t size);

/* Reads the header of catalog->bytes. With `verify`, checksums guard everything that is read. */
int image_attach(struct catalog *catalog, bool verify, struct pmustat_diag *diag);

/* Fills in the checksums of an image that is otherwise complete. */
void image_seal(unsigned char *bytes, size_t size);

bool image_model_is_intact(const struct catalog *catalog, size_t model);

/* Empty where the model is damaged. */
struct catalog_table image_table(const struct catalog *catalog, size_t model, enum table_kind kind);

const char *image_field(const struct catalog *catalog, struct catalog_table table, size_t row,
			unsigned column);
bool image_row(const struct catalog *catalog, struct catalog_table table, size_t row,
	       const char *fields[WIDEST_ROW]);

/* The run of rows with this name, in a table sorted by name. Gives its length. */
size_t image_find(const struct catalog *catalog, struct catalog_table table, const char *name,
		  size_t *first);
