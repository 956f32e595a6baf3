#pragma once

#include <sys/param.h> /* MIN and MAX */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first) __attribute__((format(printf, format_at, first)))
#define CLEANUP(function) __attribute__((cleanup(function)))

/* An index that refers to nothing. */
#define NONE (-1)
