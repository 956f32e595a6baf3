/*
 * Reduces the call frame information at one address to a rule over three registers. pmustat keeps
 * the rule, and applies it to each sample's stack by itself: no stack bytes come here.
 */
#include <dwarf.h>
#include <stdlib.h>

#include "module.h"

/* DWARF's numbers for the registers that a sample holds. */
struct registers {
	GElf_Half machine;
	int stack_pointer, frame_pointer, link_register;
};

static const struct registers machines[] = {
	{ .machine = EM_X86_64, .stack_pointer = 7, .frame_pointer = 6, .link_register = NONE },
	{ .machine = EM_AARCH64, .stack_pointer = 31, .frame_pointer = 29, .link_register = 30 },
	{ .machine = EM_PPC64, .stack_pointer = 1, .frame_pointer = 31, .link_register = 65 },
};

static enum unwind_base base_of(const struct registers *registers, Dwarf_Word number)
{
	return (int)number == registers->stack_pointer	 ? UNWIND_STACK_POINTER
	       : (int)number == registers->frame_pointer ? UNWIND_FRAME_POINTER
	       : (int)number == registers->link_register ? UNWIND_LINK_REGISTER
							 : UNWIND_UNKNOWN;
}

/* An expression of one register or the frame address, an offset, and at most one load. */
static struct unwind_value reduce(const struct registers *registers, const Dwarf_Op *operations,
				  size_t count, bool gives_address)
{
	struct unwind_value value = { 0 };

	for (const Dwarf_Op *operation = operations; operation < operations + count; operation++) {
		uint8_t atom = operation->atom;

		if (atom == DW_OP_call_frame_cfa) {
			value = (struct unwind_value){ .base = UNWIND_FRAME_ADDRESS };
		} else if (atom == DW_OP_bregx || atom == DW_OP_regx) {
			value.base = base_of(registers, operation->number);
			value.offset = atom == DW_OP_bregx ? (int32_t)operation->number2 : 0;
			gives_address &= atom == DW_OP_bregx;
		} else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
			value.base = base_of(registers, atom - DW_OP_breg0);
			value.offset = (int32_t)operation->number;
		} else if (atom == DW_OP_plus_uconst && !value.load) {
			value.offset = (int32_t)((Dwarf_Word)value.offset + operation->number);
		} else if (atom == DW_OP_deref && !value.load && !gives_address) {
			value.load = true;
		} else if (atom == DW_OP_stack_value) {
			gives_address = false;
		} else {
			return (struct unwind_value){ 0 };
		}
	}
	value.load |= gives_address;
	return value;
}

static struct unwind_value frame_address(const struct registers *registers, Dwarf_Frame *frame,
					 uint64_t address)
{
	Dwarf_Op *operations;
	size_t count;

	if (dwarf_frame_cfa(frame, &operations, &count))
		return (struct unwind_value){ 0 };
	/* x86's PLT has one expression for all its entries: a word more after each one's push. */
	if (count == 9 && operations[0].atom == DW_OP_breg7 && operations[1].atom == DW_OP_breg16 &&
	    operations[5].atom == DW_OP_ge) {
		bool pushed = (address & 15) >= (unsigned)(operations[4].atom - DW_OP_lit0);

		return (struct unwind_value){ .base = UNWIND_STACK_POINTER,
					      .offset =
						      (int32_t)operations[0].number + 8 * pushed };
	}
	return reduce(registers, operations, count, false);
}

static struct unwind_value saved_register(const struct registers *registers, Dwarf_Frame *frame,
					  int number)
{
	Dwarf_Op room[3], *operations;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &operations, &count))
		return (struct unwind_value){ 0 };
	if (count)
		return reduce(registers, operations, count, true);
	/* Without operations, a pointer means "undefined" and NULL means "unchanged". */
	if (operations && number != registers->frame_pointer)
		return (struct unwind_value){ .base = UNWIND_NOTHING };
	return (struct unwind_value){ .base = base_of(registers, (Dwarf_Word)number) };
}

static Dwarf_Frame *frame_at(struct module *module, uint64_t address)
{
	Dwarf_Frame *frame;
	Dwarf_Addr bias;
	Dwarf_CFI *table = dwfl_module_eh_cfi(module->dwfl, &bias);

	if (table && !dwarf_cfi_addrframe(table, address - bias, &frame))
		return frame;
	/* Go has only .debug_frame. */
	table = dwfl_module_dwarf_cfi(module->dwfl, &bias);
	return table && !dwarf_cfi_addrframe(table, address - bias, &frame) ? frame : NULL;
}

struct unwind_rule unwind_rule_at(struct module *module, uint64_t address)
{
	const struct registers *registers = NULL;
	struct unwind_rule rule = { 0 };
	bool is_signal_frame = false;
	Dwarf_Frame *frame;
	GElf_Ehdr header;
	int column;

	for (size_t i = 0; i < ARRAY_SIZE(machines) && gelf_getehdr(module->elf, &header); i++)
		if (machines[i].machine == header.e_machine)
			registers = &machines[i];
	frame = registers ? frame_at(module, address) : NULL;
	if (!frame)
		return rule;
	column = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
	rule.frame_address = frame_address(registers, frame, address);
	rule.return_address = saved_register(registers, frame, column);
	rule.frame_pointer = saved_register(registers, frame, registers->frame_pointer);
	rule.is_signal_frame = is_signal_frame;
	free(frame);
	return rule;
}
