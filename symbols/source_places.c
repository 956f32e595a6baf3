/*
 * Lines and inlining, from DWARF. The tables here stand in for two of libdw's lookups: the one for
 * units needs .debug_aranges, which clang leaves out, and the one for scopes reads a whole unit for
 * each address.
 */
#include <dwarf.h>

#include "module.h"

enum {
	NESTING_LIMIT = 256
};

static void add_ranges(struct module *module, struct range_table *table, Dwarf_Die *die)
{
	uint64_t owner = module->dies.count;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		/* The linker leaves the functions that it dropped at address 0 or 1. */
		if (start <= 1 || start >= end)
			continue;
		if (owner == module->dies.count)
			vector_push(module->arena, &module->dies, *die);
		vector_push(module->arena, &table->ranges,
			    (struct range){ .start = start, .end = end, .owner = owner });
	}
}

/* The units come first in `dies`, so that one index finds a unit and its functions. */
static void build_units(struct module *module, Dwarf *dwarf)
{
	Dwarf_Die unit;

	for (Dwarf_CU *cu = NULL; !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL);)
		add_ranges(module, &module->units, &unit);
	ranges_sort(&module->units);
	while (module->functions.count < module->dies.count)
		vector_push(module->arena, &module->functions, (struct range_table){ 0 });
}

/* Functions may lie within namespaces, classes and other functions. */
static void add_functions(struct module *module, struct range_table *table, Dwarf_Die *parent,
			  int depth)
{
	Dwarf_Die die;

	if (depth > NESTING_LIMIT || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			add_ranges(module, table, &die);
		if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type)
			add_functions(module, table, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static void build_functions(struct module *module, struct range_table *table, Dwarf_Die unit)
{
	Dwarf_Die split;
	uint8_t type;

	/* With -gsplit-dwarf the functions are in a .dwo file. */
	if (!dwarf_cu_info(unit.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	    type == DW_UT_skeleton && split.addr)
		unit = split;
	add_functions(module, table, &unit, 0);
	ranges_sort(table);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *function_name(Dwarf_Die *die)
{
	const char *linked = text_of(die, DW_AT_linkage_name), *plain = text_of(die, DW_AT_name);

	/* C's linkage names are only aliases, such as __GI_memcpy. Mangled ones hold the scope. */
	if (linked && linked[0] == '_' && (linked[1] == 'Z' || linked[1] == 'R'))
		return linked;
	return plain ? plain : linked;
}

static const char *full_path(struct module *module, Dwarf_Die *unit, const char *file)
{
	const char *folder = text_of(unit, DW_AT_comp_dir);

	if (!file || *file == '/' || !folder || *folder != '/')
		return file;
	return arena_printf(module->arena, "%s/%s", folder, file);
}

/* The file that an attribute names by its number in the table of the attribute's own unit. */
static const char *file_of(struct module *module, Dwarf_Attribute *attribute)
{
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(attribute, &index) ||
	    !dwarf_cu_die(attribute->cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return full_path(module, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

static struct source_place place_of_function(struct module *module, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return (struct source_place){
		.function = function_name(die),
		.defined_in =
			file_of(module, dwarf_attr_integrate(die, DW_AT_decl_file, &attribute)),
	};
}

/* Moves `scope` to the block or the inlined call within it that holds the address. */
static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
	Dwarf_Die die;

	if (dwarf_child(scope, &die))
		return false;
	do {
		int tag = dwarf_tag(&die);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
		     tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
		    dwarf_haspc(&die, address) > 0) {
			*scope = die;
			return true;
		}
	} while (!dwarf_siblingof(&die, &die));
	return false;
}

static size_t follow_inlining(struct module *module, Dwarf_Die scope, Dwarf_Addr address,
			      struct source_place *places)
{
	size_t count = 1;

	places[0] = place_of_function(module, &scope);
	for (int depth = 0; depth < NESTING_LIMIT && enter_scope(&scope, address); depth++) {
		Dwarf_Attribute attribute;
		Dwarf_Word line = 0;

		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		/* Past the limit the middle of the chain is lost, and never its innermost function.
		 */
		if (count < INLINING_LIMIT) {
			dwarf_formudata(dwarf_attr(&scope, DW_AT_call_line, &attribute), &line);
			places[count - 1].line = (unsigned)line;
			places[count - 1].file =
				file_of(module, dwarf_attr(&scope, DW_AT_call_file, &attribute));
			count++;
		}
		places[count - 1] = place_of_function(module, &scope);
	}
	return count;
}

size_t source_places(struct module *module, uint64_t address,
		     struct source_place places[INLINING_LIMIT])
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(module->dwfl, &bias);
	const struct range *range, *function;
	struct range_table *functions;
	size_t count = 1;
	Dwarf_Line *line;
	Dwarf_Die unit;
	int number = 0;

	if (!dwarf)
		return 0;
	if (!module->units.built)
		build_units(module, dwarf);
	address -= bias;
	range = ranges_find(&module->units, address);
	if (!range)
		return 0;
	unit = module->dies.items[range->owner];
	functions = &module->functions.items[range->owner];
	if (!functions->built)
		build_functions(module, functions, unit);
	function = ranges_find(functions, address);
	places[0] = (struct source_place){ 0 };
	if (function)
		count = follow_inlining(module, module->dies.items[function->owner], address,
					places);
	line = dwarf_getsrc_die(&unit, address);
	if (line && !dwarf_lineno(line, &number)) {
		places[count - 1].file = full_path(module, &unit, dwarf_linesrc(line, NULL, NULL));
		places[count - 1].line = (unsigned)number;
	}
	return count;
}
