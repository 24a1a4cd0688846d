/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_UTIL_H
#define LTTREPORT_UTIL_H

#include <glib.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#define NSEC_PER_USEC	1000ULL
#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

/* Times and spans lie below this, which is 146 years, so that two can be added. */
#define MAX_TIME	(1LL << 62)

#define EXIT_USAGE	2

/* For qsort(): -1, 0 or 1. */
#define compare(a, b)	(((a) > (b)) - ((a) < (b)))

extern const char *program_name;

/* Messages are escaped, so they may quote names from a trace as they are. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);	/* on stdout */
void warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void die(const char *format, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void die_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

void progress_show(u64 done, u64 total);
void progress_clear(void);
void progress_disable(void);

/* Element @index, which is NULL until set. Good until the array next grows. */
static inline void **array_slot(GPtrArray *array, unsigned int index)
{
	if (index >= array->len)
		g_ptr_array_set_size(array, index + 1);
	return &array->pdata[index];
}

/* g_string_append() without a call; before GLib 2.76, that took most of the log's time. */
static __always_inline GString *text_add_len(GString *out, const char *text, size_t length)
{
	if (G_UNLIKELY(out->len + length >= out->allocated_len))
		return g_string_append_len(out, text, length);
	*(char *)mempcpy(out->str + out->len, text, length) = '\0';
	out->len += length;
	return out;
}

/* Lengthens @out, and returns the new bytes. They are undefined, and no NUL follows. */
static __always_inline char *text_grow(GString *out, size_t length)
{
	if (G_UNLIKELY(out->len + length >= out->allocated_len))
		g_string_set_size(out, out->len + length);
	else
		out->len += length;
	return out->str + out->len - length;
}

static __always_inline GString *text_add(GString *out, const char *text)
{
	return text_add_len(out, text, strlen(text));
}

static inline GString *text_clear(GString *out)
{
	out->len = 0;
	*out->str = '\0';
	return out;
}

static inline GString *text_set(GString *out, const char *text)
{
	return text_add(text_clear(out), text);
}

#endif /* LTTREPORT_UTIL_H */
