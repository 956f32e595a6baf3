/* The words for scopes, statuses and trust. Programs read them, so they never change. */
#include "eval/results.h"

const char *status_name(enum count_status status)
{
	static const char *const names[] = { "counted", "not-counted", "not-supported" };

	return names[status];
}

const char *trust_name(enum trust trust)
{
	static const char *const names[] = { "exact", "estimated", "suspect", "unavailable" };

	return names[trust];
}
