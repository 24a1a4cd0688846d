/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that fails describes the failure with fail() and returns -1 (or
 * NULL). Its callers pass that on, up to one that can tell the user: a command
 * prints the text, and the daemon sends it to its client.
 */
#ifndef LTTCTL_ERROR_H
#define LTTCTL_ERROR_H

#include "util.h"

#define ERROR_SIZE	1024
#define EXIT_USAGE	2

/* Keeps errno. The arguments may include last_error(). */
void set_error(const char *format, ...) __printf(1, 2);
const char *last_error(void);

#define fail(...)	(set_error(__VA_ARGS__), -1)

/* A line on standard error. */
void warn(const char *format, ...) __printf(1, 2);
void die(const char *format, ...) __printf(1, 2) __noreturn;

static inline void die_on_error(int result)
{
	if (result < 0)
		die("%s", last_error());
}

/* Resize an array, or die. Not for the daemon, which has a trace to finish. */
void *resize_array(void *array, size_t count, size_t size);

#endif
