/* A plan for a person, and for a program. */
#pragma once

#include "document/document.h"
#include "document/json.h"
#include "plan/plan.h"

void plan_add_to_document(struct document *document, const struct selection *selection,
			  const struct plan *plan);
void plan_add_to_json(struct json *json, const struct selection *selection,
		      const struct plan *plan);
