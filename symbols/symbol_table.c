/* Names from the ELF symbol table. libdwfl's own lookup reads the whole table for each address. */
#include <string.h>

#include "module.h"

static const char *symbol_name(const struct module *module, uint64_t index, GElf_Sym *symbol)
{
	GElf_Addr address;

	return dwfl_module_getsym_info(module->dwfl, (int)index, symbol, &address, NULL, NULL,
				       NULL);
}

/* Arm's mapping symbols ($x, $d) and the assembler's local labels name no function. */
static bool names_code(const char *name, const GElf_Sym *symbol, GElf_Word section)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	return name && *name && *name != '$' && strncmp(name, ".L", 2) != 0 &&
	       section != SHN_UNDEF && section != SHN_ABS && section != (GElf_Word)-1 &&
	       (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
}

static void build_tables(struct module *module)
{
	int count = dwfl_module_getsymtab(module->dwfl);
	GElf_Ehdr header;
	bool has_thumb = gelf_getehdr(module->elf, &header) && header.e_machine == EM_ARM;

	for (int i = 1; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		GElf_Word section;
		const char *name = dwfl_module_getsym_info(module->dwfl, i, &symbol, &address,
							   &section, NULL, NULL);
		struct range_table *table;

		if (!names_code(name, &symbol, section))
			continue;
		address &= ~(GElf_Addr)has_thumb;
		table = symbol.st_size ? &module->symbols : &module->labels;
		vector_push(module->arena, &table->ranges,
			    (struct range){ .start = address,
					    .end = address + symbol.st_size,
					    .owner = (uint64_t)i });
	}
	ranges_sort(&module->symbols);
	ranges_sort(&module->labels);
}

/* Of the aliases at one address, people know malloc better than __libc_malloc or __GI___malloc. */
static const char *best_alias(const struct module *module, const struct range_table *table,
			      const struct range *last)
{
	const char *best = NULL;
	size_t best_cost = SIZE_MAX;

	for (size_t at = (size_t)(last - table->ranges.items) + 1;
	     at-- && table->ranges.items[at].start == last->start;) {
		GElf_Sym symbol;
		const char *name = symbol_name(module, table->ranges.items[at].owner, &symbol);
		const char *version = strchr(name, '@');
		size_t length = MIN(strcspn(name, "@"), 400), cost = 1000 * strspn(name, "_");

		/* Of private names perf shows the longest, as in __memmove_avx for __memcpy_avx. */
		cost += GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? 100000 - length : length;
		cost += strncmp(name, "__GI_", strlen("__GI_")) ? 0 : 500;
		cost += version && version[1] != '@' ? 500 : 0;
		if (cost <= best_cost) {
			best = name;
			best_cost = cost;
		}
	}
	return best && strchr(best, '@') ? arena_strndup(module->arena, best, strcspn(best, "@"))
					 : best;
}

static const char *section_at(const struct module *module, uint64_t address, uint64_t *start)
{
	size_t names;

	if (elf_getshdrstrndx(module->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));) {
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
		    address - header.sh_addr < header.sh_size) {
			*start = header.sh_addr;
			return elf_strptr(module->elf, names, header.sh_name);
		}
	}
	return NULL;
}

const char *symbol_at(struct module *module, uint64_t address)
{
	const struct range *symbol, *label;
	uint64_t section_start = 0;
	const char *section;

	if (!module->symbols.built)
		build_tables(module);
	symbol = ranges_find(&module->symbols, address);
	if (symbol)
		return best_alias(module, &module->symbols, symbol);
	section = section_at(module, address, &section_start);
	if (section && (!strncmp(section, ".plt", 4) || !strcmp(section, ".iplt")))
		return "[calls through the PLT]";

	/* Assembly often gives no sizes. A label holds up to whatever else is known to start. */
	label = ranges_before(&module->labels, address);
	symbol = ranges_before(&module->symbols, address);
	if (!label || !section || label->start < section_start || !has_full_symbols(module) ||
	    (symbol && symbol->start >= label->start) ||
	    function_start(module, address) > label->start)
		return NULL;
	return best_alias(module, &module->labels, label);
}

/* A stripped file has only the symbols that it exports, which are never local functions or files.
 */
bool has_full_symbols(const struct module *module)
{
	int locals = dwfl_module_getsymtab_first_global(module->dwfl);

	for (int i = 1; i < locals; i++) {
		GElf_Sym symbol;

		if (symbol_name(module, (uint64_t)i, &symbol) &&
		    GELF_ST_TYPE(symbol.st_info) != STT_SECTION)
			return true;
	}
	return false;
}
