// SPDX-License-Identifier: GPL-2.0
/* Time, whole reads and writes, and other small things that libc lacks. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "util.h"

_Static_assert(sizeof(off_t) == 8 && sizeof(time_t) == 8,
	       "compile with -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64");

u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

int ms_until(u64 deadline)
{
	u64 now = now_ns();

	if (deadline == UINT64_MAX)
		return -1;
	if (deadline <= now)
		return 0;
	return min_u64(DIV_ROUND_UP(deadline - now, NSEC_PER_MSEC), INT_MAX);
}

int read_at(int fd, void *data, size_t size, u64 offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t n = pread(fd, (char *)data + done, size - done, offset + done);

		if (!n)
			errno = ENODATA;
		if (n <= 0)
			return -1;
		done += n;
	}
	return 0;
}

int write_at(int fd, const void *data, size_t size, u64 offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t n = pwrite(fd, (const char *)data + done, size - done, offset + done);

		if (!n)
			errno = ENOSPC;
		if (n <= 0)
			return -1;
		done += n;
	}
	return 0;
}

void close_fd(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

void copy_string(char *to, const char *from, size_t size)
{
	size_t length = strnlen(from, size - 1);

	memcpy(to, from, length);
	to[length] = '\0';
}

bool read_line(const char *path, char *line, int size)
{
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, size, file);

	if (file)
		fclose(file);
	if (found)
		line[strcspn(line, "\n")] = '\0';
	return found;
}
