/* The bounds of stripped functions. .eh_frame survives stripping, and has an entry for each. */
#include <dwarf.h>
#include <string.h>

#include "module.h"

struct cursor {
	const uint8_t *at, *end;
	const unsigned char *identity; /* the ELF header's, for the word size and the byte order */
};

/* Reads a number in a DW_EH_PE_ format. Compilers use only the ones of fixed size here. */
static bool read_encoded(struct cursor *cursor, uint8_t encoding, uint64_t *value)
{
	static const size_t sizes[8] = {
		[DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8
	};
	size_t word = cursor->identity[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	size_t size = (encoding & 7) == DW_EH_PE_absptr ? word : sizes[encoding & 7];
	bool big_endian = cursor->identity[EI_DATA] == ELFDATA2MSB;

	if (!size || (size_t)(cursor->end - cursor->at) < size)
		return false;
	*value = 0;
	for (size_t i = 0; i < size; i++)
		*value = *value << 8 | cursor->at[big_endian ? i : size - 1 - i];
	if ((encoding & DW_EH_PE_signed) && size < 8 && *value >> (8 * size - 1))
		*value |= UINT64_MAX << 8 * size;
	cursor->at += size;
	return true;
}

/* How the entries that refer to this CIE write their addresses. */
static uint8_t address_encoding(const Dwarf_CIE *cie, const unsigned char *identity)
{
	struct cursor cursor = { .at = cie->augmentation_data, .identity = identity };

	if (!cursor.at)
		return DW_EH_PE_absptr;
	cursor.end = cursor.at + cie->augmentation_data_size;
	for (const char *letter = cie->augmentation; *letter && cursor.at < cursor.end; letter++) {
		uint8_t encoding = *cursor.at;

		if (*letter == 'R')
			return encoding;
		cursor.at += *letter == 'L' || *letter == 'P';
		if (*letter == 'P' && !read_encoded(&cursor, encoding, &(uint64_t){ 0 }))
			return DW_EH_PE_omit;
	}
	return DW_EH_PE_absptr;
}

static void add_entries(struct module *module, Elf_Data *data, uint64_t loaded_at)
{
	const unsigned char *identity = (const unsigned char *)elf_getident(module->elf, NULL);
	Dwarf_CFI_Entry entry, cie;
	Dwarf_Off next, unused;

	for (Dwarf_Off offset = 0; !dwarf_next_cfi(identity, data, true, offset, &next, &entry);
	     offset = next) {
		struct cursor cursor = { .identity = identity };
		uint64_t start, length;
		uint8_t encoding;

		if (dwarf_cfi_cie_p(&entry) ||
		    dwarf_next_cfi(identity, data, true, entry.fde.CIE_pointer, &unused, &cie) ||
		    !dwarf_cfi_cie_p(&cie))
			continue;
		encoding = address_encoding(&cie.cie, identity);
		cursor.at = entry.fde.start;
		cursor.end = entry.fde.end;
		if (!read_encoded(&cursor, encoding, &start) ||
		    !read_encoded(&cursor, encoding, &length))
			continue;
		if ((encoding & 0x70) == DW_EH_PE_pcrel)
			start += loaded_at +
				 (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf);
		vector_push(module->arena, &module->frames.ranges,
			    (struct range){ .start = start, .end = start + length });
	}
}

static void build_table(struct module *module)
{
	size_t names = 0;

	elf_getshdrstrndx(module->elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(module->elf, names, header.sh_name)
					   : NULL;
		Elf_Data *data =
			name && !strcmp(name, ".eh_frame") ? elf_rawdata(section, NULL) : NULL;

		if (data && data->d_buf)
			add_entries(module, data, header.sh_addr);
	}
	ranges_sort(&module->frames);
}

uint64_t function_start(struct module *module, uint64_t address)
{
	const struct range *range;

	if (!module->frames.built)
		build_table(module);
	range = ranges_find(&module->frames, address);
	return range ? range->start : 0;
}
