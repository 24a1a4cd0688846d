// SPDX-License-Identifier: GPL-2.0
/*
 * libkdumpfile reads the pages. It takes what lies past the end of the file for
 * zeroes, and one part of a split dump for a whole dump. To notice both, we look
 * at the file's headers and at its table of pages ourselves.
 */
#include "error.h"
#include "kdump.h"
#include "libkdump.h"

/* In the first block, at an offset that depends on the kernel's word size. */
struct geometry {
	u32 block_size;		/* the size of a page */
	u32 subheader_blocks;
	u32 bitmap_blocks;
};

/* The table follows the bitmaps, and has one of these for each page in the dump. */
struct descriptor {
	u64 offset;
	u32 size;
	u32 flags;
	u64 page_flags;
};

#define DESCRIPTORS_PER_READ	1024

static int library_failed(kdump_ctx_t *context)
{
	return fail("libkdumpfile: %s", libkdump.get_err(context));
}

static int find_table(const struct memory *memory, u64 page_size, u64 *table)
{
	/* Of the geometry in the first block, and of the flag "split" in the second. */
	static const struct {
		u32 geometry, split;
	} offsets[] = { { 428, 12 }, { 416, 8 } };
	kdump_ctx_t *context = memory->reader;
	struct geometry geometry;
	u32 split;

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		if (read_at(memory->fd, &geometry, sizeof(geometry), offsets[i].geometry) ||
		    read_at(memory->fd, &split, sizeof(split), page_size + offsets[i].split) ||
		    libkdump.d32toh(context, geometry.block_size) != page_size)
			continue;
		if (split)
			return fail("one part of a split dump; join them with 'makedumpfile --reassemble'");
		*table = page_size * (1 + (u64)libkdump.d32toh(context, geometry.subheader_blocks) +
				      libkdump.d32toh(context, geometry.bitmap_blocks));
		return 0;
	}
	return fail("its headers are damaged or cut off");
}

/* Of the @count pages whose descriptors begin at @at, how many precede the first missing one. */
static u64 count_present(const struct memory *memory, u64 file_size, u64 at, u64 count)
{
	struct descriptor batch[DESCRIPTORS_PER_READ];
	kdump_ctx_t *context = memory->reader;

	for (u64 i = 0; i < count; i++, at += sizeof(*batch)) {
		const struct descriptor *page = &batch[i % ARRAY_SIZE(batch)];
		u64 offset;

		if (page == batch &&
		    read_at(memory->fd, batch,
			    min_u64(count - i, ARRAY_SIZE(batch)) * sizeof(*batch), at))
			return i;
		offset = libkdump.d64toh(context, page->offset);
		if (!offset || offset > file_size ||
		    libkdump.d32toh(context, page->size) > file_size - offset)
			return i;
	}
	return count;
}

/* Make a segment of each run of pages that the dump has. */
static int add_segments(struct memory *memory, u64 file_size, u64 page_size, kdump_bmp_t *pages)
{
	kdump_addr_t first = 0, end;
	u64 table;

	if (find_table(memory, page_size, &table))
		return -1;
	memory->truncated |= table > file_size;

	for (; libkdump.bmp_find_set(pages, &first) == KDUMP_OK; first = end) {
		struct segment segment = { .address = first * page_size };
		u64 present;

		end = first;
		if (libkdump.bmp_find_clear(pages, &end) != KDUMP_OK || end <= first)
			return fail("its bitmap of pages is damaged");
		present = count_present(memory, file_size, table, end - first);
		segment.size = present * page_size;
		segment.stored = segment.size;
		if (memory_add(memory, segment))
			return -1;
		if (present < end - first) {
			memory->truncated = true;
			break;
		}
		table += present * sizeof(struct descriptor);
	}
	return 0;
}

static int read_stored(const struct memory *memory, const struct segment *segment, u64 within,
		       void *data, size_t size)
{
	if (libkdump.read(memory->reader, KDUMP_MACHPHYSADDR, segment->address + within, data,
			  &size))
		return library_failed(memory->reader);
	return 0;
}

static void close_reader(struct memory *memory)
{
	libkdump.free(memory->reader);
}

int kdumpfile_open(struct memory *memory, u64 file_size)
{
	/* Through mmap(), a file that is cut short would kill us with SIGBUS. */
	const kdump_attr_t never = { .type = KDUMP_NUMBER, .val.number = KDUMP_MMAP_NEVER };
	kdump_attr_t page_size, pages;
	kdump_ctx_t *context;

	if (libkdump_load())
		return -1;
	context = libkdump.new();
	if (!context)
		return fail("out of memory");
	memory->reader = context;
	memory->read = read_stored;
	memory->close = close_reader;

	if (libkdump.set_attr(context, KDUMP_ATTR_FILE_MMAP_POLICY, &never) ||
	    libkdump.open_fdset(context, 1, &memory->fd) ||
	    libkdump.get_attr(context, KDUMP_ATTR_PAGE_SIZE, &page_size) ||
	    libkdump.get_attr(context, KDUMP_ATTR_FILE_PAGEMAP, &pages))
		return library_failed(context);
	return add_segments(memory, file_size, page_size.val.number, pages.val.bitmap);
}
