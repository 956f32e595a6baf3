#include "base/suggest.h"

#include <stdint.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
	LONGEST_COMPARED = 96
};

static bool alike(char left, char right)
{
	return ascii_lower(left) == ascii_lower(right) ||
	       (strchr("-_.", left) && strchr("-_.", right));
}

/* Levenshtein's distance, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *left, const char *right)
{
	size_t rows[3][LONGEST_COMPARED + 1] = { 0 };
	size_t height = strnlen(left, LONGEST_COMPARED), width = strnlen(right, LONGEST_COMPARED);

	for (size_t j = 0; j <= width; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= height; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= width; j++) {
			size_t replace = above[j - 1] + !alike(left[i - 1], right[j - 1]);

			row[j] = MIN(replace, MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && alike(left[i - 1], right[j - 2]) &&
			    alike(left[i - 2], right[j - 1]))
				row[j] = MIN(row[j], older[j - 2] + 1);
		}
	}
	return rows[height % 3][width];
}

void suggest_offer(struct suggestions *suggestions, const char *name)
{
	size_t length = strlen(suggestions->typed), other = strlen(name), distance;
	bool is_part = length >= 3 && strcasestr(name, suggestions->typed);
	size_t farthest = is_part ? SIZE_MAX : length / 3 + 1;

	/* Lengths alone rule out most names, at no cost. */
	if (MAX(length, other) - MIN(length, other) > farthest)
		return;
	distance = edit_distance(suggestions->typed, name);
	if (distance > farthest)
		return;
	for (size_t i = 0; i < SUGGESTION_COUNT; i++)
		if (name_equal(suggestions->names[i], name))
			return;
	for (size_t i = 0; i < SUGGESTION_COUNT && name; i++) {
		const char *displaced = suggestions->names[i];
		size_t displaced_distance = suggestions->distances[i];

		if (displaced && displaced_distance <= distance)
			continue;
		suggestions->names[i] = name;
		suggestions->distances[i] = distance;
		name = displaced;
		distance = displaced_distance;
	}
}

void suggest_remedy(const struct suggestions *suggestions, const char *advice,
		    struct pmustat_diag *diag)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	for (size_t i = 0; i < SUGGESTION_COUNT && suggestions->names[i]; i++) {
		bool last = i + 1 == SUGGESTION_COUNT || !suggestions->names[i + 1];

		buffer_puts(&text, !i ? "did you mean " : last ? " or " : ", ");
		buffer_puts(&text, suggestions->names[i]);
		buffer_puts(&text, last ? "? " : "");
	}
	diag_remedy(diag, "%s%s", buffer_text(&text), advice);
}
