// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/crc32c.h"
#include "write.h"

#define MAX_BLOCK	(1 << 20)

struct index_writer {
	const struct index_place *place;
	int fd;
	u64 room;		/* bytes that the file may still grow by */
	bool failed;
	GString *block;		/* begins with space for its header */
};

static void put(struct index_writer *writer, const void *bytes, size_t size)
{
	writer->failed = writer->failed || size > writer->room ||
			 write(writer->fd, bytes, size) != (ssize_t)size;
	writer->room -= size;
}

struct index_writer *index_writer_open(const struct index_place *place)
{
	/* A file without a name leaves nothing behind if we are killed, as by "| head". */
	const int fd = open(place->directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };
	struct index_writer *writer;

	if (fd < 0)
		return NULL;
	/* A write past this limit would kill us. */
	getrlimit(RLIMIT_FSIZE, &limit);
	writer = g_new(struct index_writer, 1);
	*writer = (struct index_writer){
		.place = place,
		.fd = fd,
		.room = MIN(place->size_limit, limit.rlim_cur),
		.block = g_string_set_size(g_string_new(NULL), sizeof(struct index_block)),
	};
	put(writer, &place->key, sizeof(place->key));
	return writer;
}

static void end_block(struct index_writer *writer, enum block_end end, u64 time)
{
	struct index_block *block = (struct index_block *)writer->block->str;
	const size_t length = writer->block->len;

	*block = (struct index_block){ .end = end, .time = time, .size = length - sizeof(*block) };
	block->checksum = crc32c(&block->end, length - sizeof(block->checksum));
	put(writer, block, length);
	g_string_truncate(writer->block, sizeof(*block));
}

void index_writer_add(struct index_writer *writer, const struct index_entry *entry)
{
	text_add_len(writer->block, (const char *)entry, entry_length(entry->size));
	if (writer->block->len >= MAX_BLOCK)
		end_block(writer, BLOCK_GOES_ON, 0);
}

void index_writer_seek_point(struct index_writer *writer, u64 time)
{
	end_block(writer, BLOCK_SEEK_POINT, time);
}

bool index_writer_has_failed(const struct index_writer *writer)
{
	return writer->failed;
}

void index_writer_close(struct index_writer *writer, bool publish)
{
	g_autofree char *own = g_strdup_printf("/proc/self/fd/%d", writer->fd);

	end_block(writer, BLOCK_LAST, 0);
	if (publish && !writer->failed) {
		unlink(writer->place->path);
		if (linkat(AT_FDCWD, own, AT_FDCWD, writer->place->path, AT_SYMLINK_FOLLOW))
			g_debug("another reader has just made the index");
	}
	close(writer->fd);
	g_string_free(writer->block, true);
	g_free(writer);
}
