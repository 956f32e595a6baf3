#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void diag_set(struct pmustat_diag *diag, const char *remedy, const char *format, ...)
{
	struct pmustat_diag fresh = { 0 };
	va_list arguments;

	if (!diag)
		return;
	/* Built apart, since the arguments may quote the diagnostic that they replace. */
	va_start(arguments, format);
	vsnprintf(fresh.cause, sizeof(fresh.cause), format, arguments);
	va_end(arguments);
	snprintf(fresh.remedy, sizeof(fresh.remedy), "%s", remedy ? remedy : "");
	*diag = fresh;
}

void diag_remedy(struct pmustat_diag *diag, const char *format, ...)
{
	va_list arguments;

	if (!diag)
		return;
	va_start(arguments, format);
	vsnprintf(diag->remedy, sizeof(diag->remedy), format, arguments);
	va_end(arguments);
}

void diag_prefix(struct pmustat_diag *diag, const char *format, ...)
{
	char joined[sizeof(diag->cause)];
	va_list arguments;

	if (!diag)
		return;
	va_start(arguments, format);
	vsnprintf(joined, sizeof(joined), format, arguments);
	va_end(arguments);
	strncat(joined, ": ", sizeof(joined) - strlen(joined) - 1);
	strncat(joined, diag->cause, sizeof(joined) - strlen(joined) - 1);
	memcpy(diag->cause, joined, sizeof(joined));
}

void diag_point(struct pmustat_diag *diag, const char *text, size_t offset)
{
	enum {
		BEFORE = 44,
		WIDTH = 70
	};
	size_t start = offset > BEFORE ? offset - BEFORE : 0;

	if (!diag)
		return;
	snprintf(diag->excerpt, sizeof(diag->excerpt), "%.*s", WIDTH, text + start);
	diag->column = offset - start;
}
