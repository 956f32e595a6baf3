/* The keys of a recording (docs/recordings.md). One set of tables drives writing and reading. */
#pragma once

#include <jansson.h>

#include "model/measurement.h"

#define RECORDING_FORMAT "pmustat-recording"

/* The header's last key. Its value is the same for all the ranks of a job on like machines. */
#define RECORDING_SETUP_KEY ",\"setup\":"

/* Readers that hold numbers as doubles lose digits above this, so larger ones go in quotes. */
#define LARGEST_BARE_COUNT ((UINT64_C(1) << 53) - 1)

enum {
	RECORDING_VERSION = 1,
	RECORDING_LINE_LIMIT = 64 << 20, /* a line holds every counter on every CPU */
};

/* A key is left out where its value is the default, given in brackets. */
enum field_type {
	FIELD_NAME,	/* const char *, required */
	FIELD_TEXT,	/* const char * (NULL) */
	FIELD_WORDS,	/* const char * ("") */
	FIELD_FLAG,	/* bool (false) */
	FIELD_INDEX,	/* int (NONE) */
	FIELD_BYTE,	/* uint8_t (0) */
	FIELD_UNSIGNED, /* unsigned, or an int that is never negative (`usual`) */
	FIELD_COUNT,	/* uint64_t (0) */
	FIELD_TIME,	/* uint64_t (TIME_UNKNOWN) */
	FIELD_NUMBER,	/* double (`usual`) */
	FIELD_CHOICE,	/* an enum, by its name in `choices` (0) */
	FIELD_CONFIG,	/* uint64_t[CONFIG_WORDS], in hexadecimal */
	FIELD_CPUS,
	FIELD_NOTES,   /* string_list */
	FIELD_INDICES, /* VECTOR(int) */
	FIELD_FORMULA, /* a pointer (NULL), with its events at `inputs` unless that is 0 */
	FIELD_OBJECT,
	FIELD_REMOTE, /* an object at `within` of what a pointer (NULL) points to; only written */
	FIELD_LIST,   /* a VECTOR of objects of `size` bytes */
};

struct schema_field {
	const char *key; /* NULL ends a table */
	enum field_type type;
	size_t offset;
	double usual;
	const char *const *choices;
	const struct schema_field *members;
	size_t size, inputs, within;
};

#define AT(owner, member) offsetof(struct owner, member)
#define FIELD(name, owner, member, kind, ...)                                                 \
	{                                                                                     \
		.key = (name), .offset = AT(owner, member), .type = FIELD_##kind, __VA_ARGS__ \
	}

/* What a header's `setup` holds. */
struct setup {
	struct measured_selection selection;
	struct measured_plan plan;
	literal_list literals;
};

typedef VECTOR(char) any_vector;

extern const struct schema_field setup_fields[], measurement_fields[], site_fields[],
	frame_fields[];

bool is_recording_header(const char *line);

/* Appends the members of an object, each after a comma unless it follows a brace. */
void schema_write(struct buffer *buffer, const struct schema_field *fields, const void *object);
void schema_write_count(struct buffer *buffer, uint64_t count);

/* Unknown keys are passed over. Gives 0 or -EINVAL. */
int schema_read(struct arena *arena, const json_t *json, const struct schema_field *fields,
		void *object, struct pmustat_diag *diag);
bool schema_read_count(const json_t *json, uint64_t *count);

static inline bool is_index(int index, size_t count)
{
	return index >= 0 && (size_t)index < count;
}

static inline bool is_index_or_none(int index, size_t count)
{
	return index == NONE || is_index(index, count);
}

/* Checks every index, since anyone can edit a recording. */
int setup_check(const struct setup *setup, struct pmustat_diag *diag);
