/*
 * The frame of a self-contained page. It is light or dark as the reader's system is, and fits a
 * phone. Besides plain headings, tables, lists and <pre>, page.css styles these classes:
 *
 *   card      a box; "cards" lays several out in a grid
 *   scroll    wraps a table that may be wider than the screen
 *   number    a cell or span of digits, right-aligned
 *   muted, good, bad   the colour of text, and of SVG that uses currentColor
 *   lead      the sentence that sums a page up
 */
#pragma once

#include "base/buffer.h"
#include "eval/results.h"

/* Everything up to the content. The title is escaped here. */
void page_begin(struct buffer *page, const char *title);
void page_end(struct buffer *page);

/* `before` and `after` are markup; `text` is escaped. */
void page_put(struct buffer *page, const char *before, const char *text, const char *after);

void page_put_list(struct buffer *page, const string_list *sentences);

/* A badge, or nothing for an exact value. */
void page_put_trust(struct buffer *page, enum trust trust);

/* `percent` of the width of its parent, in the colour of the text. */
void page_put_bar(struct buffer *page, double percent);
