/* From an event's keys to the terms and the PMU that perf gives it. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "catalog/compile/keys.h"

static const struct {
	enum key key;
	const char *term;
} fields[] = {
	{ KEY_AnyThread, "any" },	    { KEY_PortMask, "ch_mask" },
	{ KEY_CounterMask, "cmask" },	    { KEY_EdgeDetect, "edge" },
	{ KEY_FCMask, "fc_mask" },	    { KEY_Invert, "inv" },
	{ KEY_SampleAfterValue, "period" }, { KEY_UMask, "umask" },
	{ KEY_NodeType, "type" },	    { KEY_RdWrMask, "rdwrmask" },
	{ KEY_EnAllCores, "enallcores" },   { KEY_EnAllSlices, "enallslices" },
	{ KEY_SliceId, "sliceid" },	    { KEY_ThreadMask, "threadmask" },
};

static const struct {
	uint64_t index;
	const char *term;
} registers[] = { { 0x1a6, "offcore_rsp" },
		  { 0x1a7, "offcore_rsp" },
		  { 0x3f6, "ldlat" },
		  { 0x3f7, "frontend" } };

/* Intel lists its fixed counters under pseudo-codes, which older kernels do not take. */
static const char *fixed_counter_terms(const char *name)
{
	static const struct {
		const char *names, *terms;
	} known[] = {
		{ "inst_retired.any;inst_retired.any_p", "event=0xc0,period=2000003" },
		{ "cpu_clk_unhalted.thread;cpu_clk_unhalted.core", "event=0x3c,period=2000003" },
		{ "cpu_clk_unhalted.thread_any", "event=0x3c,any=1,period=2000003" },
		{ "cpu_clk_unhalted.ref", "event=0x0,umask=0x03,period=2000003" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (name_in_list(name, known[i].names, ';'))
			return known[i].terms;
	return NULL;
}

/* The first number of a list such as "0xB7, 0xBB"; 0 where the key is absent. */
static bool first_number(const struct catalog_object *object, enum key key, uint64_t *number)
{
	const char *text = object->value[key] ? object->value[key] : "0";
	size_t length = strcspn(text, ",");
	char first[80];

	snprintf(first, sizeof(first), "%.*s", (int)length, text);
	if (length < sizeof(first) && text_to_u64(text_trim(first), number))
		return true;
	builder_omit(&object->origin, "bad-value",
		     "write a decimal number, or a hexadecimal one after 0x, of at most 64 bits",
		     "%s '%.80s' is not a number: the event is left out", key_spelling(key), text);
	return false;
}

static void put_term(struct buffer *terms, const char *name, uint64_t value, bool hexadecimal)
{
	buffer_printf(terms, "%s%s=", terms->length ? "," : "", name);
	if (hexadecimal && value >= 10)
		buffer_printf(terms, "0x%" PRIx64, value);
	else
		buffer_put_u64(terms, value);
}

static bool is_term(const char *text, const char *name)
{
	return text_starts_with(text, name) && text[strlen(name)] == '=';
}

/* The key that gave the first of these terms, which is not the event's code. */
static enum key key_behind(const char *terms)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (is_term(terms, fields[i].term))
			return fields[i].key;
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		if (is_term(terms, registers[i].term))
			return KEY_MSRValue;
	return KEY_Filter;
}

/* Copies the terms that the standard event, if there is one, has from this key. */
static void put_inherited(struct buffer *terms, const char *standard, enum key key)
{
	for (const char *comma = standard; comma && (comma = strchr(comma, ',')); comma++)
		if (key_behind(comma + 1) == key)
			buffer_append(terms, comma, 1 + strcspn(comma + 1, ","));
}

static bool put_code(struct buffer *terms, const struct catalog_object *object,
		     const char *standard)
{
	enum key key = object->value[KEY_ConfigCode]	? KEY_ConfigCode
		       : object->value[KEY_EventidCode] ? KEY_EventidCode
							: KEY_EventCode;
	uint64_t code, extension;

	if (standard && !object->value[key]) {
		buffer_append(terms, standard, strcspn(standard, ","));
		return true;
	}
	if (!first_number(object, key, &code) || !first_number(object, KEY_ExtSel, &extension))
		return false;
	if (key == KEY_EventCode)
		put_term(terms, "event", code | extension << 8, true);
	else
		put_term(terms, key == KEY_ConfigCode ? "config" : "eventid", code, true);
	return true;
}

static const char *register_term(uint64_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		if (registers[i].index == index)
			return registers[i].term;
	return NULL;
}

static bool put_register(struct buffer *terms, const struct catalog_object *object,
			 const char *standard)
{
	const char *text = object->value[KEY_MSRValue];
	uint64_t index, value;

	if (!first_number(object, KEY_MSRIndex, &index) ||
	    !first_number(object, KEY_MSRValue, &value))
		return false;
	if (!index && !value) {
		put_inherited(terms, standard, KEY_MSRValue);
	} else if (!register_term(index)) {
		/* Intel's own files name registers that are newer than any term. */
		builder_omit(
			&object->origin, object->origin.model->perfmon_files ? NULL : "bad-value",
			"give an MSRIndex of 0x1A6, 0x1A7, 0x3F6 or 0x3F7, or the term in Filter",
			"no term sets register 0x%" PRIX64 ": the event is left out", index);
		return false;
	} else if (!text) {
		builder_flag(&object->origin, "missing-key", "add MSRValue",
			     "it has MSRIndex but no MSRValue, so the register is set to 0");
	} else {
		buffer_printf(terms, ",%s=%.*s", register_term(index), (int)strcspn(text, ", "),
			      text);
	}
	return true;
}

/* Vendors leave out a code of 0, but then say more about the event than its name. */
static bool has_code(const struct catalog_object *object)
{
	static const enum key signs[] = { KEY_EventCode, KEY_ConfigCode, KEY_EventidCode,
					  KEY_UMask,	 KEY_Counter,	 KEY_Unit };

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (object->value[signs[i]])
			return true;
	builder_omit(&object->origin, "missing-key", "add EventCode",
		     "it has no EventCode: the event is left out");
	return false;
}

static bool has_own_terms(const struct catalog_object *object)
{
	for (enum key key = KEY_EventCode; key <= KEY_MSRValue; key++)
		if (object->value[key])
			return true;
	return false;
}

const char *object_terms(const struct catalog_object *object, const char *standard)
{
	CLEANUP(buffer_release) struct buffer terms = { 0 };
	const char *fixed = fixed_counter_terms(object->origin.name);

	if (fixed)
		return fixed;
	if (standard && !has_own_terms(object))
		return standard;
	if ((!standard && !has_code(object)) || !put_code(&terms, object, standard))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const char *text = object->value[fields[i].key];
		uint64_t value;

		if (!text)
			put_inherited(&terms, standard, fields[i].key);
		else if (!first_number(object, fields[i].key, &value))
			return NULL;
		else if (value)
			put_term(&terms, fields[i].term, value, name_starts_with(text, "0x"));
	}
	if (object->value[KEY_Filter])
		buffer_printf(&terms, ",%s", object->value[KEY_Filter]);
	else
		put_inherited(&terms, standard, KEY_Filter);
	if (!put_register(&terms, object, standard))
		return NULL;
	return builder_take(object->origin.builder, &terms);
}

const char *unit_pmu(struct catalog_builder *builder, const char *unit)
{
	static const char *const renamed[][2] = {
		{ "CBO", "uncore_cbox" },	{ "SBO", "uncore_sbox" },
		{ "QPI LL", "uncore_qpi" },	{ "UPI LL", "uncore_upi" },
		{ "iMPH-U", "uncore_arb" },	{ "L3PMC", "amd_l3" },
		{ "DFPMC", "amd_df" },		{ "UMCPMC", "amd_umc" },
		{ "CPU-M-CF", "cpum_cf" },	{ "CPU-M-SF", "cpum_sf" },
		{ "PAI-CRYPTO", "pai_crypto" }, { "PAI-EXT", "pai_ext" },
	};
	static const char *const kept[] = { "cpu_", "hisi_", "imx",    "ali_",
					    "arm_", "amd_",  "uncore_" };
	struct buffer pmu = { 0 };
	bool keep = false;

	if (!unit || name_in_list(unit, "core;cpu;default_core", ';'))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (name_equal(unit, renamed[i][0]))
			return renamed[i][1];
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		keep |= name_starts_with(unit, kept[i]);
	buffer_puts(&pmu, keep ? "" : "uncore_");
	for (; *unit; unit++)
		buffer_putc(&pmu, ascii_lower(*unit));
	return builder_take(builder, &pmu);
}
