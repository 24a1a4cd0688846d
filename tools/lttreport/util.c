// SPDX-License-Identifier: GPL-2.0
/* Messages, and files whose every failure ends the program. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "output/text.h"
#include "util.h"

#define PROGRESS_DELAY_US	(500 * 1000)
#define PROGRESS_PERIOD_US	(100 * 1000)

static bool progress_visible;
static s64 progress_due;

static G_GNUC_PRINTF(2, 0) void message(FILE *file, const char *format, va_list args)
{
	char *raw = g_strdup_vprintf(format, args);
	GString *line = g_string_new(file == stderr ? "lttreport: " : "");

	progress_clear();
	text_escape(line, raw);
	fprintf(file, "%s\n", line->str);
	g_string_free(line, true);
	g_free(raw);
}

void say(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(stdout, format, args);
	va_end(args);
}

void warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(stderr, format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(stderr, format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}

void die_usage(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(stderr, format, args);
	va_end(args);
	fputs("Try 'lttreport --help'.\n", stderr);
	exit(EXIT_USAGE);
}

/* Only on a terminal, and only once the run has proved to be long. */
void progress_show(u64 done, u64 total)
{
	s64 now = g_get_monotonic_time();

	if (!progress_due)
		progress_due = isatty(STDERR_FILENO) ? now + PROGRESS_DELAY_US : G_MAXINT64;
	if (now < progress_due || !total)
		return;
	progress_due = now + PROGRESS_PERIOD_US;
	progress_visible = true;
	fprintf(stderr, "\rlttreport: reading, %3.0f%%",
		100.0 * MIN(done, total) / total);
}

void progress_disable(void)
{
	progress_due = G_MAXINT64;
}

void progress_clear(void)
{
	if (progress_visible)
		fputs("\r\033[K", stderr);
	progress_visible = false;
}

/* What is made from a trace is as private as the trace. "-" is stdout. */
FILE *file_create(const char *path)
{
	FILE *file;
	int fd;

	if (!strcmp(path, "-"))
		return stdout;
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!file)
		die("cannot create %s: %s", path, strerror(errno));
	return file;
}

void file_close(FILE *file, const char *path)
{
	if (fflush(file) || ferror(file) || (file != stdout && fclose(file)))
		die("cannot write %s: %s", path, strerror(errno));
}

void file_write(const char *path, const void *data, size_t size)
{
	FILE *file = file_create(path);

	fwrite(data, 1, size, file);
	file_close(file, path);
}

/* An empty directory will do, but nothing is ever overwritten. */
void directory_create(const char *path)
{
	GPtrArray *names;

	if (g_mkdir_with_parents(path, 0700))
		die("cannot create %s: %s", path, strerror(errno));
	names = directory_list(path);
	if (names->len)
		die("%s is not empty; give -o a new directory", path);
	g_ptr_array_unref(names);
}

static int by_version(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* The names in @path that are not hidden, with cpu2 before cpu10. */
GPtrArray *directory_list(const char *path)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	GDir *dir = g_dir_open(path, 0, NULL);
	const char *name;

	if (!dir)
		die("cannot read %s: %s", path, strerror(errno));
	while ((name = g_dir_read_name(dir)))
		if (name[0] != '.')
			g_ptr_array_add(names, g_strdup(name));
	g_dir_close(dir);
	g_ptr_array_sort(names, by_version);
	return names;
}

/* Element @index, which is NULL until set. Good until the array next grows. */
void **array_slot(GPtrArray *array, unsigned int index)
{
	if (index >= array->len)
		g_ptr_array_set_size(array, index + 1);
	return &array->pdata[index];
}
