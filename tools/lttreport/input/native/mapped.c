// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mapped.h"

/* Half of the usual vm.max_map_count. */
#define MAX_RESTING	32000
#define DROP_STEP	(4ULL << 20)

static unsigned int nr_mapped;

static void on_missing_page(int number)
{
	static const char message[] =
		"lttreport: a file of the trace was cut short, or could not be read, while in use\n";

	_exit(write(STDERR_FILENO, message, strlen(message)) ? EXIT_FAILURE : 128 + number);
}

/* A first call takes the file's size. */
static bool map(struct mapped_file *mapped, bool first)
{
	int fd = open(mapped->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat file;
	void *data;

	if (fd < 0 && errno == ENOENT)
		return false;
	if (fd < 0 || fstat(fd, &file))
		die("cannot read %s: %s", mapped->path, strerror(errno));
	if (first) {
		mapped->size = file.st_size;
		mapped->inode = file.st_ino;
	}
	if (mapped->size > SIZE_MAX)
		die("cannot read %s: it is too large for a 32-bit lttreport", mapped->path);
	if (mapped->size && (u64)file.st_size >= mapped->size) {
		data = mmap(NULL, mapped->size, PROT_READ, MAP_PRIVATE, fd, 0);
		if (data == MAP_FAILED)
			die("cannot map %s: %s", mapped->path, strerror(errno));
		mapped->data = data;
		if (!nr_mapped++)
			signal(SIGBUS, on_missing_page);
	}
	close(fd);
	return (u64)file.st_size >= mapped->size;
}

void mapped_stop_peeking(struct mapped_file *mapped)
{
	if (mapped->fd >= 0)
		close(mapped->fd);
	mapped->fd = -1;
}

/* Leaves the descriptor at -1 if the file has been deleted or replaced. */
static void open_again(struct mapped_file *mapped)
{
	struct stat file;

	mapped->fd = open(mapped->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (mapped->fd >= 0 && (fstat(mapped->fd, &file) || file.st_ino != mapped->inode))
		mapped_stop_peeking(mapped);
}

void mapped_peek(struct mapped_file *mapped, u64 offset, void *to, size_t size)
{
	if (!offset && mapped->fd < 0 && mapped->size > DROP_STEP)
		open_again(mapped);
	if (mapped->fd < 0 || pread(mapped->fd, to, size, offset) != (ssize_t)size)
		memcpy(to, mapped->data + offset, size);
}

static void unmap(struct mapped_file *mapped)
{
	if (!mapped->data)
		return;
	munmap((void *)mapped->data, mapped->size);
	mapped->data = NULL;
	nr_mapped--;
}

struct mapped_file *mapped_open(const char *directory, const char *name)
{
	struct mapped_file *mapped = g_new0(struct mapped_file, 1);

	mapped->fd = -1;
	mapped->path = g_build_filename(directory, name, NULL);
	name_parse_stream(name, &mapped->name);
	if (map(mapped, true))
		return mapped;
	mapped_close(mapped);
	return NULL;
}

void mapped_close(void *data)
{
	struct mapped_file *mapped = data;

	mapped_stop_peeking(mapped);
	unmap(mapped);
	g_free(mapped->path);
	g_free(mapped);
}

void mapped_drop(struct mapped_file *mapped, u64 offset)
{
	const u64 end = offset == mapped->size ? offset : offset / DROP_STEP * DROP_STEP;

	if (!mapped->data || end <= mapped->dropped)
		return;
	madvise((void *)(mapped->data + mapped->dropped), end - mapped->dropped, MADV_DONTNEED);
	mapped->dropped = end;
}

void mapped_rest(struct mapped_file *mapped)
{
	mapped_stop_peeking(mapped);
	if (nr_mapped > MAX_RESTING)
		unmap(mapped);
	mapped_drop(mapped, mapped->size);
	mapped->dropped = 0;
}

bool mapped_wake(struct mapped_file *mapped)
{
	return mapped->data || map(mapped, false);
}
