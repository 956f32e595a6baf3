/* One program or library, opened with libdwfl, and the tables that are built from it on demand. */
#pragma once

#include <elfutils/libdwfl.h>

#include "base/arena.h"
#include "model/profile.h"
#include "symbols/protocol.h"

/* The addresses from `start` up to `end`. */
struct range {
	uint64_t start, end;
	uint64_t owner; /* whatever the table needs to find what lies there */
};

struct range_table {
	VECTOR(struct range) ranges;
	bool built;
};

void ranges_sort(struct range_table *table);
const struct range *ranges_before(const struct range_table *table, uint64_t address);
const struct range *ranges_find(const struct range_table *table, uint64_t address);

struct module {
	struct arena *arena;
	const char *path, *build_id;
	int fd; /* NONE where pmustat does not have the file */

	/* module_load sets these. */
	bool loaded;
	enum naming naming;
	Dwfl_Module *dwfl; /* NULL where it is missing or damaged */
	Elf *elf;

	struct range_table symbols, labels, frames, units;
	VECTOR(struct range_table) functions; /* of each unit that `units` names, built on demand */
	VECTOR(Dwarf_Die) dies;
};

/* Notes the folders of --symbols. They are searched when a file is first looked for. */
void folders_set(char *const *folders);

/* A file there that has this build id, or NULL: the best for its names, or else for its code. */
const char *folders_find(const char *build_id, bool with_debug_information);

/* Gives false where there is no file that can be read. */
bool module_load(struct module *module);

/* The address at which an offset in the file is loaded, or 0. */
uint64_t module_address_of(const struct module *module, uint64_t offset);

/* The name of the symbol that covers an address, or NULL. */
const char *symbol_at(struct module *module, uint64_t address);
bool has_full_symbols(const struct module *module);

/* Where the function around an address starts, by .eh_frame; 0 where that does not say. */
uint64_t function_start(struct module *module, uint64_t address);

struct source_place {
	const char *function, *defined_in, *file; /* each may be NULL */
	unsigned line;
};

enum {
	INLINING_LIMIT = 64
};

/* Fills `places` from the debug information, outermost first, and gives how many. */
size_t source_places(struct module *module, uint64_t address,
		     struct source_place places[INLINING_LIMIT]);

struct unwind_rule unwind_rule_at(struct module *module, uint64_t address);
