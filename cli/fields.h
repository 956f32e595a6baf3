/* Named values, written as they come: as JSON members, or as a line each for a person. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/cpus.h"

/* Text leaves out a value that is NULL, NaN or empty. JSON always has the key. */
struct fields {
	struct buffer *out;
	bool json;
	size_t indent, label_width, width; /* of text */
	bool needs_comma;
};

void field_text(struct fields *fields, const char *key, const char *value);
/* Stays on one line however long, so that a command in it can be pasted. */
void field_command(struct fields *fields, const char *key, const char *value);
void field_number(struct fields *fields, const char *key, double value);
void field_flag(struct fields *fields, const char *key, bool value);
void field_cpus(struct fields *fields, const char *key, const struct cpus *cpus);
void field_names(struct fields *fields, const char *key, const string_list *names);
void field_sentences(struct fields *fields, const char *key, const string_list *sentences);

/* JSON's structure; these write no text. `key` is NULL inside an array. */
void fields_begin_document(struct fields *fields);
void fields_end_document(struct fields *fields);
void fields_open(struct fields *fields, const char *key, char bracket);
void fields_close(struct fields *fields, char bracket);

/* A title after an empty line; this writes no JSON. */
void fields_heading(struct fields *fields, const char *title);

/* Splits a catalogue's list, such as "Cache;TLB" or NULL. Running out of memory fails `out`. */
string_list fields_split(struct arena *arena, const char *list);
