#include "catalog/image.h"

#include <endian.h>
#include <string.h>

#include "base/text.h"

#define REIMPORT "import it again with 'pmustat catalog import'"

enum integrity {
	UNCHECKED,
	INTACT,
	DAMAGED,
};

unsigned table_width(enum table_kind kind)
{
	static const unsigned widths[TABLE_COUNT] = {
		[TABLE_EVENTS] = EVENT_WIDTH,	      [TABLE_ALIASES] = ALIAS_WIDTH,
		[TABLE_METRICS] = METRIC_WIDTH,	      [TABLE_ERRATA] = ERRATUM_WIDTH,
		[TABLE_IDENTITIES] = IDENTITY_WIDTH,  [TABLE_GROUPS] = ROW_OWN,
		[TABLE_COUNTERS] = COUNTERS_WIDTH,    [TABLE_DEFECTS] = DEFECT_WIDTH,
		[TABLE_METRIC_ALIASES] = ALIAS_WIDTH,
	};

	return widths[kind];
}

bool image_has_magic(const void *bytes, size_t size)
{
	return size >= IMAGE_MAGIC_SIZE && memcmp(bytes, IMAGE_MAGIC, IMAGE_MAGIC_SIZE) == 0;
}

static uint32_t word_at(const unsigned char *start, size_t index)
{
	uint32_t word;

	memcpy(&word, start + index * WORD_SIZE, sizeof(word));
	return le32toh(word);
}

static uint64_t checksum_at(const unsigned char *start)
{
	return word_at(start, 0) | (uint64_t)word_at(start, 1) << 32;
}

static struct catalog_table table_at(const unsigned char *start, size_t index)
{
	return (struct catalog_table){ word_at(start, index), word_at(start, index + 1),
				       word_at(start, index + 2) };
}

static bool table_fits(const struct catalog *catalog, struct catalog_table table)
{
	return table.offset <= catalog->strings && (table.width || !table.count) &&
	       (uint64_t)table.count * table.width <= (catalog->strings - table.offset) / WORD_SIZE;
}

static size_t entry_size(const struct catalog *catalog)
{
	return (ENTRY_CHECKSUM_WORDS + (size_t)catalog->table_count * TABLE_WORDS) * WORD_SIZE;
}

static size_t entry_offset(const struct catalog *catalog, size_t model)
{
	return HEADER_WORDS * WORD_SIZE + model * entry_size(catalog);
}

static struct catalog_table model_table(const struct catalog *catalog, size_t model, size_t kind)
{
	return table_at(catalog->bytes + entry_offset(catalog, model),
			ENTRY_CHECKSUM_WORDS + kind * TABLE_WORDS);
}

/* The image ends in a NUL, so every offset inside it gives a terminated string. */
const char *image_field(const struct catalog *catalog, struct catalog_table table, size_t row,
			unsigned column)
{
	uint32_t offset;

	if (row >= table.count || column >= table.width)
		return NULL;
	offset = word_at(catalog->bytes + table.offset, row * table.width + column);
	if (!offset || offset >= catalog->size - catalog->strings)
		return NULL;
	return (const char *)catalog->bytes + catalog->strings + offset;
}

/* Each step can be undone, so a change to any one word always changes the sum. */
static uint64_t mix(uint64_t sum, uint64_t word)
{
	sum = (sum ^ word) * 0x9e3779b97f4a7c15U;
	return sum ^ sum >> 32;
}

static uint64_t sum_bytes(uint64_t sum, const void *start, size_t length)
{
	const unsigned char *bytes = start;
	uint64_t word;

	sum = mix(sum, length);
	for (; length >= sizeof(word); bytes += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		sum = mix(sum, le64toh(word));
	}
	word = 0;
	memcpy(&word, bytes, length);
	return mix(sum, le64toh(word));
}

/* Covers the rows and the strings that they use, which other models may share. */
static uint64_t sum_table(const struct catalog *catalog, uint64_t sum, struct catalog_table table)
{
	sum = sum_bytes(sum, catalog->bytes + table.offset,
			(size_t)table.count * table.width * WORD_SIZE);
	for (size_t row = 0; row < table.count; row++)
		for (unsigned column = 0; column < table.width; column++) {
			const char *text = image_field(catalog, table, row, column);

			if (text)
				sum = sum_bytes(sum, text, strlen(text));
		}
	return sum;
}

static bool sum_model(const struct catalog *catalog, size_t model, uint64_t *sum)
{
	*sum = 1;
	for (size_t kind = 0; kind < catalog->table_count; kind++) {
		struct catalog_table table = model_table(catalog, model, kind);

		if (!table_fits(catalog, table))
			return false;
		*sum = sum_table(catalog, *sum, table);
	}
	return true;
}

static uint64_t sum_directory(const struct catalog *catalog)
{
	size_t start = HEADER_SIZE * WORD_SIZE, end = entry_offset(catalog, catalog->models.count);

	return sum_table(catalog, sum_bytes(1, catalog->bytes + start, end - start),
			 catalog->models);
}

static bool read_header(struct catalog *catalog)
{
	const size_t header_size = HEADER_WORDS * WORD_SIZE;

	if (catalog->size <= header_size || word_at(catalog->bytes, HEADER_SIZE) != catalog->size)
		return false;
	catalog->strings = word_at(catalog->bytes, HEADER_STRINGS);
	catalog->table_count = word_at(catalog->bytes, HEADER_TABLE_COUNT);
	catalog->models = table_at(catalog->bytes, HEADER_MODELS);
	return catalog->strings >= header_size && catalog->strings < catalog->size &&
	       catalog->table_count <= UINT8_MAX && table_fits(catalog, catalog->models) &&
	       catalog->models.count <= (catalog->strings - header_size) / entry_size(catalog) &&
	       catalog->bytes[catalog->size - 1] == '\0';
}

int image_attach(struct catalog *catalog, bool verify, struct pmustat_diag *diag)
{
	const char *label = catalog->path ? catalog->path : catalog->name;

	if (!image_has_magic(catalog->bytes, catalog->size))
		return diag_fail(diag, -EBADMSG, REIMPORT, "%s is damaged, or is no catalogue",
				 label);
	if (catalog->size >= HEADER_CHECKSUM * WORD_SIZE &&
	    word_at(catalog->bytes, HEADER_VERSION) != IMAGE_VERSION)
		return diag_fail(diag, -EBADMSG, "upgrade pmustat, or " REIMPORT,
				 "catalogue %s has format version %u, but this pmustat reads %d",
				 label, word_at(catalog->bytes, HEADER_VERSION), IMAGE_VERSION);
	if (!read_header(catalog) ||
	    (verify &&
	     sum_directory(catalog) != checksum_at(catalog->bytes + HEADER_CHECKSUM * WORD_SIZE)))
		return diag_fail(diag, -EBADMSG, REIMPORT, "catalogue %s is damaged or cut short",
				 label);
	if (!verify)
		return 0;
	catalog->integrities =
		arena_alloc(catalog->arena, catalog->models.count, sizeof(*catalog->integrities));
	return 0;
}

static void put_checksum(unsigned char *place, uint64_t sum)
{
	sum = htole64(sum);
	memcpy(place, &sum, sizeof(sum));
}

void image_seal(unsigned char *bytes, size_t size)
{
	struct catalog catalog = { .bytes = bytes, .size = size };
	uint64_t sum;

	if (!read_header(&catalog))
		return;
	for (size_t model = 0; model < catalog.models.count; model++)
		if (sum_model(&catalog, model, &sum))
			put_checksum(bytes + entry_offset(&catalog, model), sum);
	put_checksum(bytes + HEADER_CHECKSUM * WORD_SIZE, sum_directory(&catalog));
}

bool image_model_is_intact(const struct catalog *catalog, size_t model)
{
	uint64_t sum;

	if (model >= catalog->models.count)
		return false;
	if (!catalog->integrities)
		return true;
	if (catalog->integrities[model] == UNCHECKED) {
		bool intact = sum_model(catalog, model, &sum) &&
			      sum == checksum_at(catalog->bytes + entry_offset(catalog, model));

		catalog->integrities[model] = intact ? INTACT : DAMAGED;
	}
	return catalog->integrities[model] == INTACT;
}

struct catalog_table image_table(const struct catalog *catalog, size_t model, enum table_kind kind)
{
	struct catalog_table table;

	if (kind >= catalog->table_count || model >= catalog->models.count)
		return (struct catalog_table){ 0 };
	table = model_table(catalog, model, kind);
	/* The directory alone vouches for an empty table. */
	if (!table.count || !image_model_is_intact(catalog, model) || !table_fits(catalog, table))
		return (struct catalog_table){ 0 };
	return table;
}

bool image_row(const struct catalog *catalog, struct catalog_table table, size_t row,
	       const char *fields[WIDEST_ROW])
{
	for (unsigned column = 0; column < WIDEST_ROW; column++)
		fields[column] = image_field(catalog, table, row, column);
	if (!fields[ROW_NAME])
		fields[ROW_NAME] = "";
	return row < table.count;
}

static int compare_row(const struct catalog *catalog, struct catalog_table table, size_t row,
		       const char *name)
{
	const char *own = image_field(catalog, table, row, ROW_NAME);

	return name_compare(own ? own : "", name);
}

size_t image_find(const struct catalog *catalog, struct catalog_table table, const char *name,
		  size_t *first)
{
	size_t low = 0, high = table.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_row(catalog, table, middle, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	while (high < table.count && compare_row(catalog, table, high, name) == 0)
		high++;
	*first = low;
	return high - low;
}
