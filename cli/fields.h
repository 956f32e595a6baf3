/*
 * A report of named values, as `list` and `info` print them. Each call makes a member of the JSON,
 * or a field of the document for people, so that the two cannot drift apart.
 */
#pragma once

#include "base/cpus.h"
#include "document/document.h"
#include "document/json.h"

/* The document leaves out a value that is NULL, NaN or empty. JSON always has the key. */
struct fields {
	struct arena *arena;
	struct sink sink;
	struct document *document; /* NULL for JSON */
	struct json json;
};

/* The report goes to standard output. fields_end completes it, and gives 0 or -errno. */
void fields_begin(struct fields *fields, struct arena *arena, enum format format);
int fields_end(struct fields *fields, struct pmustat_diag *diag);
void fields_release(struct fields *fields);

void field_text(struct fields *fields, const char *key, const char *value);
/* Stays on one line however long, so that a command in it can be pasted. */
void field_command(struct fields *fields, const char *key, const char *value);
void field_number(struct fields *fields, const char *key, double value);
void field_flag(struct fields *fields, const char *key, bool value);
void field_cpus(struct fields *fields, const char *key, const struct cpus *cpus);
void field_names(struct fields *fields, const char *key, const string_list *names);
void field_sentences(struct fields *fields, const char *key, const string_list *sentences);

/* An object of the JSON, and a section of the document unless `heading` is NULL. */
void fields_open(struct fields *fields, const char *key, const char *heading);
void fields_close(struct fields *fields);

/* Only JSON has these. */
void fields_open_array(struct fields *fields, const char *key);
void fields_close_array(struct fields *fields);
