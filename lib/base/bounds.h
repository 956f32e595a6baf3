/* The limits that the manual states. Past one, refuse before spending time or memory. */
#pragma once

enum {
	EVENT_LIMIT = 16384,
	NAME_LIMIT = 1024,
	NESTING_LIMIT = 256,
	CPU_LIMIT = 65536,
	LINE_LIMIT = 1 << 20,
};
