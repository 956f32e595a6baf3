#include "output/html/page.h"

#include <math.h>

#include "base/escape.h"
#include "output/page_assets.h"

void page_begin(struct buffer *page, const char *title)
{
	buffer_puts(page,
		    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
	page_put(page, "<title>", title, "</title>\n");
	buffer_puts(page, "<style>\n" PAGE_CSS "</style>\n</head>\n<body>\n<main>\n");
}

void page_end(struct buffer *page)
{
	buffer_puts(page, "</main>\n<footer>Made by pmustat " PMUSTAT_VERSION "</footer>\n"
			  "<script>\n" PAGE_JS "</script>\n</body>\n</html>\n");
}

void page_put(struct buffer *page, const char *before, const char *text, const char *after)
{
	buffer_puts(page, before);
	escape_html(page, text);
	buffer_puts(page, after);
}

void page_put_list(struct buffer *page, const string_list *sentences)
{
	buffer_puts(page, "<div class=\"card\"><ul>\n");
	vector_for_each(sentence, sentences)
		page_put(page, "<li>", *sentence, "</li>\n");
	buffer_puts(page, "</ul></div>\n");
}

void page_put_trust(struct buffer *page, enum trust trust)
{
	if (trust != TRUST_EXACT)
		buffer_printf(page, " <span class=\"badge %s\">%s</span>", trust_name(trust),
			      trust_name(trust));
}

void page_put_bar(struct buffer *page, double percent)
{
	buffer_puts(page, "<span class=\"bar\"><span style=\"width:");
	buffer_put_fixed(page, percent > 0 ? fmin(percent, 100) : 0, 1);
	buffer_puts(page, "%\"></span></span>");
}
