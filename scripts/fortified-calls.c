/*
 * Debian builds jansson with _FORTIFY_SOURCE, so it calls these three of glibc's functions, which
 * musl lacks. `capacity` is what the compiler knew of the destination.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *checked_strncpy(char *to, const char *from, size_t size,
		      size_t capacity) __asm__("__strncpy_chk");
__attribute__((format(printf, 5, 0))) int
checked_vsnprintf(char *to, size_t size, int level, size_t capacity, const char *format,
		  va_list values) __asm__("__vsnprintf_chk");
__attribute__((format(printf, 5, 6))) int checked_snprintf(char *to, size_t size, int level,
							   size_t capacity, const char *format,
							   ...) __asm__("__snprintf_chk");

char *checked_strncpy(char *to, const char *from, size_t size, size_t capacity)
{
	if (size > capacity)
		abort();
	return strncpy(to, from, size);
}

int checked_vsnprintf(char *to, size_t size, int level, size_t capacity, const char *format,
		      va_list values)
{
	(void)level;
	if (size > capacity)
		abort();
	return vsnprintf(to, size, format, values);
}

int checked_snprintf(char *to, size_t size, int level, size_t capacity, const char *format, ...)
{
	va_list values;
	int length;

	va_start(values, format);
	length = checked_vsnprintf(to, size, level, capacity, format, values);
	va_end(values);
	return length;
}
