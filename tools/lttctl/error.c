// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "text.h"

static __thread char message[ERROR_SIZE];

/* A long path gives way in the middle: the cause comes at the end. */
static __printf(2, 0) void format_message(char *to, const char *format, va_list args)
{
	const size_t half = ERROR_SIZE / 2;
	char *text;
	int length = vasprintf(&text, format, args);

	if (length < 0) {
		copy_string(to, "out of memory", ERROR_SIZE);
		return;
	}
	copy_string(to, text, ERROR_SIZE);
	if (length >= ERROR_SIZE)
		snprintf(to + half, half, "...%s", text + length - (half - sizeof("...")));
	free(text);
}

void set_error(const char *format, ...)
{
	int saved = errno;
	va_list args;

	va_start(args, format);
	format_message(message, format, args);
	va_end(args);
	errno = saved;
}

const char *last_error(void)
{
	return message;
}

static __printf(1, 0) void print_message(const char *format, va_list args)
{
	char text[ERROR_SIZE];

	format_message(text, format, args);
	fflush(stdout);
	fputs("lttctl: ", stderr);
	print_text(stderr, text);
	fputc('\n', stderr);
}

void warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}

void *resize_array(void *array, size_t count, size_t size)
{
	array = reallocarray(array, count ?: 1, size);
	if (!array)
		die("out of memory");
	return array;
}
