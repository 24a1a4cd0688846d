// SPDX-License-Identifier: GPL-2.0
/* libkdumpfile 0.5.1, which Debian 12 has, does not know this format. */
#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "error.h"
#include "flattened.h"

#define HEADER_SIZE	4096
#define END_OF_LOG	UINT64_MAX

/*
 * A log that is cut short leaves a hole for the table of pages, which is 96
 * times as large as the bitmaps before it. Larger offsets are damage.
 */
#define EXPANSION_MAX	128

/* All numbers are big-endian. */
struct header {
	char magic[16];
	u64 type;
	u64 version;
};

struct record {
	u64 offset;
	u64 size;
};

/* Dumps are large, and /tmp is often in memory. */
static const char *temporary_directory(void)
{
	const char *directory = secure_getenv("TMPDIR");

	return directory && *directory ? directory : "/var/tmp";
}

static int write_failed(void)
{
	return fail("cannot write a temporary copy to %s: %m; set TMPDIR to another directory",
		    temporary_directory());
}

static int create_temporary(void)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/lttctl-XXXXXX", temporary_directory());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return write_failed();
	unlink(path);
	return fd;
}

static int copy(int from, u64 source, int to, u64 target, u64 size)
{
	char buffer[64 * KIB];

	for (u64 done = 0; done < size; done += sizeof(buffer)) {
		size_t part = min_u64(size - done, sizeof(buffer));

		if (read_at(from, buffer, part, source + done))
			return fail("cannot read the dump: %m");
		if (write_at(to, buffer, part, target + done))
			return write_failed();
	}
	return 0;
}

static int replay(int from, u64 file_size, int to, bool *truncated)
{
	struct record record;
	u64 at = HEADER_SIZE;

	while (at + sizeof(record) <= file_size) {
		u64 offset, size;

		if (read_at(from, &record, sizeof(record), at))
			return fail("cannot read the dump: %m");
		offset = be64toh(record.offset);
		if (offset == END_OF_LOG)
			return 0;
		/* After a power cut, a file may end in zeroes. */
		if (!record.size && !offset)
			break;
		if (offset / EXPANSION_MAX > file_size)
			return fail("its flattened format is damaged at byte %" PRIu64, at);

		at += sizeof(record);
		size = min_u64(be64toh(record.size), file_size - at);
		if (copy(from, at, to, offset, size))
			return -1;
		at += size;
	}
	*truncated = true;
	return 0;
}

int flattened_rearrange(int *fd, u64 file_size, bool *truncated)
{
	struct header header;
	int log = *fd, error;

	if (read_at(log, &header, sizeof(header), 0) || be64toh(header.type) != 1 ||
	    be64toh(header.version) != 1)
		return fail("an unknown version of makedumpfile's flattened format");
	*fd = create_temporary();
	error = *fd < 0 ? -1 : replay(log, file_size, *fd, truncated);
	close_fd(&log);
	return error;
}
