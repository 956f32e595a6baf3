/* Writes a comparison: as a document for people, or as JSON. */
#pragma once

#include "compare/comparison.h"
#include "document/document.h"

void show_document(struct document *document, const struct comparison *comparison,
		   const string_list *failures);
void show_json(struct buffer *out, const struct comparison *comparison,
	       const string_list *failures);
