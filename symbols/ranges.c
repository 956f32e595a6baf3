#include <stdlib.h>

#include "module.h"

static int by_start(const void *left, const void *right)
{
	const struct range *first = left, *second = right;

	if (first->start != second->start)
		return first->start < second->start ? -1 : 1;
	return (first->owner > second->owner) - (first->owner < second->owner);
}

void ranges_sort(struct range_table *table)
{
	if (table->ranges.count)
		qsort(table->ranges.items, table->ranges.count, sizeof(struct range), by_start);
	table->built = true;
}

/* The last range that starts at or before the address. */
const struct range *ranges_before(const struct range_table *table, uint64_t address)
{
	size_t low = 0, high = table->ranges.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->ranges.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &table->ranges.items[low - 1] : NULL;
}

const struct range *ranges_find(const struct range_table *table, uint64_t address)
{
	const struct range *range = ranges_before(table, address);

	/* A few steps back find a function that has a shorter one within it. */
	for (int steps = 0; range && steps < 8; steps++) {
		if (address < range->end)
			return range;
		range = range > table->ranges.items ? range - 1 : NULL;
	}
	return NULL;
}
