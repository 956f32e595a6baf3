#include "document/circumstances.h"

#include <time.h>

void add_circumstances(struct document *document, uint64_t started_s, const char *host,
		       const char *kernel)
{
	time_t started = (time_t)started_s;
	char date[sizeof("2000-01-01 00:00 UTC")];
	struct tm parts;

	if (!document_is_graphic(document) || !started || !gmtime_r(&started, &parts) ||
	    !strftime(date, sizeof(date), "%F %R UTC", &parts))
		return;
	document_add_paragraph(document, TONE_MUTED, "Counted on %s%s%s%s%s.", date,
			       host ? ", on " : "", host ? host : "",
			       kernel ? ", under Linux " : "", kernel ? kernel : "");
}
