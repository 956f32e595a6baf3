/* Lays a builder out as an image. */
#include <endian.h>
#include <stdlib.h>

#include "base/text.h"
#include "catalog/compile/builder.h"

struct extent {
	size_t offset, size;
};

struct image_writer {
	struct arena *arena;
	struct buffer *image;
	struct buffer strings;
	struct names offsets;
	VECTOR(struct extent) tables;
};

static void put_word(struct buffer *image, size_t value)
{
	uint32_t word = htole32((uint32_t)value);

	buffer_append(image, (const char *)&word, sizeof(word));
}

static void set_word(struct buffer *image, size_t index, size_t value)
{
	uint32_t word = htole32((uint32_t)value);

	memcpy(image->bytes + index * WORD_SIZE, &word, sizeof(word));
}

static size_t string_offset(struct image_writer *writer, const char *text)
{
	size_t offset = writer->strings.length;
	int known;

	if (!text || offset > IMAGE_SIZE_LIMIT)
		return 0;
	known = names_find(&writer->offsets, text);
	if (known != NONE)
		return (size_t)known;
	buffer_append(&writer->strings, text, strlen(text) + 1);
	names_put(writer->arena, &writer->offsets, text, (int)offset);
	return offset;
}

/* A reader takes the columns that a table lacks as empty, so the last unused ones need no room. */
static unsigned used_width(const row_list *rows, unsigned width)
{
	for (; width > 1; width--)
		vector_for_each(row, rows)
			if ((*row)->field[width - 1])
				return width;
	return width;
}

/* Related cores have many tables in common. Gives the offset of the first with the same bytes. */
static size_t share_table(struct image_writer *writer, size_t offset)
{
	struct buffer *image = writer->image;
	struct extent table = { offset, image->length - offset };

	if (!table.size)
		return offset;
	vector_for_each(earlier, &writer->tables) {
		if (earlier->size == table.size &&
		    !memcmp(image->bytes + earlier->offset, image->bytes + offset, table.size)) {
			image->length = offset;
			return earlier->offset;
		}
	}
	vector_push(writer->arena, &writer->tables, table);
	return offset;
}

/* `place` is the word at which the table is described. */
static void put_table(struct image_writer *writer, size_t place, const row_list *rows,
		      unsigned width)
{
	size_t offset = writer->image->length;

	width = used_width(rows, width);
	vector_for_each(row, rows)
		for (unsigned column = 0; column < width; column++)
			put_word(writer->image, string_offset(writer, (*row)->field[column]));
	set_word(writer->image, place, share_table(writer, offset));
	set_word(writer->image, place + 1, rows->count);
	set_word(writer->image, place + 2, width);
}

static int compare_texts(const char *left, const char *right)
{
	return strverscmp(left ? left : "", right ? right : "");
}

/* The first row of a mapfile that matches wins, so its order is kept. */
static int by_mapfile(const void *left_item, const void *right_item)
{
	const struct catalog_row *left = &(*(struct model_builder *const *)left_item)->about;
	const struct catalog_row *right = &(*(struct model_builder *const *)right_item)->about;
	int order = compare_texts(left->field[MODEL_ARCH], right->field[MODEL_ARCH]);

	if (!order)
		order = (left->order > right->order) - (left->order < right->order);
	return order ? order : compare_texts(left->field[ROW_NAME], right->field[ROW_NAME]);
}

int write_image(struct catalog_builder *builder, struct buffer *image, struct pmustat_diag *diag)
{
	const size_t entry_words = ENTRY_CHECKSUM_WORDS + TABLE_COUNT * TABLE_WORDS;
	struct image_writer writer = { builder->arena, image, .offsets.exact_case = true };
	size_t place = HEADER_WORDS + ENTRY_CHECKSUM_WORDS;
	row_list models = { 0 };

	qsort(builder->models.items, builder->models.count, sizeof(*builder->models.items),
	      by_mapfile);
	vector_for_each(model, &builder->models)
		vector_push(builder->arena, &models, &(*model)->about);
	buffer_append(image, IMAGE_MAGIC, IMAGE_MAGIC_SIZE);
	buffer_repeat(image, '\0',
		      (HEADER_WORDS + models.count * entry_words) * WORD_SIZE - IMAGE_MAGIC_SIZE);
	buffer_putc(&writer.strings, '\0');
	put_table(&writer, HEADER_MODELS, &models, MODEL_WIDTH);
	vector_for_each(model, &builder->models) {
		for (enum table_kind kind = 0; kind < TABLE_COUNT; kind++)
			put_table(&writer, place + kind * TABLE_WORDS, &(*model)->tables[kind],
				  table_width(kind));
		place += entry_words;
	}
	set_word(image, HEADER_VERSION, IMAGE_VERSION);
	set_word(image, HEADER_TABLE_COUNT, TABLE_COUNT);
	set_word(image, HEADER_STRINGS, image->length);
	buffer_append(image, writer.strings.bytes, writer.strings.length);
	buffer_release(&writer.strings);
	set_word(image, HEADER_SIZE, image->length);
	if (image->length > IMAGE_SIZE_LIMIT)
		return diag_fail(diag, -EFBIG, "import it in parts",
				 "the catalogue would be larger than 1 GiB");
	image_seal((unsigned char *)image->bytes, image->length);
	return 0;
}
