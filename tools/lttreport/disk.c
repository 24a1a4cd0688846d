// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>

#include "disk.h"
#include "lib/values.h"

/* What is made from a trace is as private as the trace. "-" is stdout. */
FILE *file_create(const char *path)
{
	FILE *file;
	int fd;

	if (value_is_stdout(path))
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
} /* NOLINT(clang-analyzer-unix.Stream): it supposes that fdopen() may return stdout */

/* An empty directory will do, but nothing is ever overwritten. */
void directory_create(const char *path)
{
	GPtrArray *names;

	if (value_is_stdout(path))
		die(VALUE_STDOUT_IS_NO_DIRECTORY);
	if (g_mkdir_with_parents(path, 0700))
		die("cannot create %s: %s", path, strerror(errno));
	names = directory_list(path);
	if (!names)
		die("cannot read %s: %s", path, strerror(ENOENT));
	if (names->len)
		die("%s is not empty; give -o a new directory", path);
	g_ptr_array_unref(names);
}

static int by_version(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* The names in @path that are not hidden, with cpu2 before cpu10; or NULL if it is gone. */
GPtrArray *directory_list(const char *path)
{
	GDir *dir = g_dir_open(path, 0, NULL);
	GPtrArray *names;
	const char *name;

	if (!dir && errno == ENOENT)
		return NULL;
	if (!dir)
		die("cannot read %s: %s", path, strerror(errno));
	names = g_ptr_array_new_with_free_func(g_free);
	while ((name = g_dir_read_name(dir)))
		if (name[0] != '.')
			g_ptr_array_add(names, g_strdup(name));
	g_dir_close(dir);
	g_ptr_array_sort(names, by_version);
	return names;
}
