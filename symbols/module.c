/* Opens a module, and finds its debug file: under --symbols, by build id, or by .gnu_debuglink. */
#include "module.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int find_debug_file(Dwfl_Module *dwfl, void **user_data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	const struct module *module = *user_data;
	Dwarf_Addr debug_bias;
	const char *ours;

	/* Once the debug file is open, libdwfl asks again for what dwz moved out of it. */
	dwfl_module_info(dwfl, NULL, NULL, NULL, &debug_bias, NULL, NULL, NULL);
	ours = debug_bias == (Dwarf_Addr)-1 ? folders_find(module->build_id, true) : NULL;
	if (ours) {
		*found = strdup(ours);
		return open(ours, O_RDONLY | O_CLOEXEC);
	}
	return dwfl_standard_find_debuginfo(dwfl, user_data, name, base, path, link, checksum,
					    found);
}

static const Dwfl_Callbacks callbacks = {
	.find_elf = dwfl_build_id_find_elf,
	.find_debuginfo = find_debug_file,
	.section_address = dwfl_offline_section_address,
};

/* Stands in for a program that is gone, or was rebuilt. */
static void open_by_build_id(struct module *module)
{
	const char *path = folders_find(module->build_id, false);

	if (!path && strlen(module->build_id) > 2)
		path = arena_printf(module->arena, "/usr/lib/debug/.build-id/%.2s/%s.debug",
				    module->build_id, module->build_id + 2);
	if (path) {
		module->fd = open(path, O_RDONLY | O_CLOEXEC);
		module->path = path;
	}
}

bool module_load(struct module *module)
{
	void **user_data;
	Dwarf_Addr bias;
	Dwfl *session;

	if (module->loaded)
		return module->dwfl;
	module->loaded = true;
	if (module->fd < 0)
		open_by_build_id(module);
	module->naming = module->fd < 0 ? NAMING_MISSING : NAMING_DAMAGED;
	session = module->fd < 0 ? NULL : dwfl_begin(&callbacks);
	if (!session)
		return false;
	/* At 0, so that addresses are the file's own. */
	module->dwfl = dwfl_report_elf(session, module->path, module->path, module->fd, 0, true);
	dwfl_report_end(session, NULL, NULL);
	if (module->dwfl) {
		dwfl_module_info(module->dwfl, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
		*user_data = module;
		module->elf = dwfl_module_getelf(module->dwfl, &bias);
	}
	if (!module->elf)
		module->dwfl = NULL;
	return module->dwfl;
}

uint64_t module_address_of(const struct module *module, uint64_t offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	return 0;
}
