/* What the tables of --format csv have in common. */
#pragma once

#include "base/buffer.h"
#include "model/notes.h"

#define CSV_COLUMNS                                                                   \
	"measurement,time,scope_kind,scope,cgroup,kind,name,value,unit,status,trust," \
	"running_pct,spread_pct,notes"

/* A value that is not finite leaves its field empty. */
void csv_put_real(struct buffer *out, double value);

/* Appends to the buffer `list`, which is to become one field. */
void csv_add_item(void *list, const char *text);
note_taker csv_add_note;
