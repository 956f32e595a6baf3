/* A plan for a person, and for a program. */
#pragma once

#include "base/buffer.h"
#include "plan/plan.h"

void plan_put_text(struct buffer *out, const struct selection *selection, const struct plan *plan,
		   size_t width);
void plan_put_json(struct buffer *out, const struct selection *selection, const struct plan *plan);
