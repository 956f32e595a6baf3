/* Writes a comparison: as a document for people, or as JSON. The gates come first in both. */
#pragma once

#include "compare/comparison.h"
#include "document/document.h"

void show_document(struct document *document, const struct comparison *comparison);
void show_json(struct buffer *out, const struct comparison *comparison);

/* A gate's outcome and the reason for it, in a sentence or two. */
const char *gate_sentence(const struct comparison *comparison, const struct gate *gate);
/* "./new is slower because it now waits for a lock…"; NULL where there is nothing to add. */
const char *time_sentence(const struct contrast *contrast);
/* The rows of the sides' profiles that changed, where both have one. */
void show_profile_changes(struct document *document, const struct contrast *contrast,
			  const char *letter);
void show_gates(struct document *document, const struct comparison *comparison);
