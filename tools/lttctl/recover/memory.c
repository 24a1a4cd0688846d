// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "memory.h"

int memory_add(struct memory *memory, struct segment segment)
{
	struct segment *segments = memory->segments;
	size_t count = memory->nr_segments;
	u64 end = count ? segments[count - 1].address + segments[count - 1].size : 0;
	u64 overlap = end > segment.address ? end - segment.address : 0;

	segment.size = min_u64(segment.size, ~segment.address);
	if (overlap >= segment.size)
		return 0;
	segment.address += overlap;
	segment.offset += overlap;
	segment.size -= overlap;
	segment.stored = min_u64(segment.stored - min_u64(overlap, segment.stored), segment.size);

	/* The array is full whenever its length is a power of two. */
	if (!(count & (count - 1))) {
		segments = reallocarray(segments, count ? 2 * count : 1, sizeof(*segments));
		if (!segments)
			return fail("out of memory");
		memory->segments = segments;
	}
	segments[memory->nr_segments++] = segment;
	memory->size += segment.size;
	memory->stored += segment.stored;
	return 0;
}

static int locate(const void *key, const void *element)
{
	const struct segment *segment = element;
	u64 address = *(const u64 *)key;

	return address < segment->address ? -1 : address - segment->address >= segment->size;
}

int memory_read(const struct memory *memory, u64 address, void *data, size_t size)
{
	while (size) {
		const struct segment *segment;
		size_t part;
		u64 within;

		segment = bsearch(&address, memory->segments, memory->nr_segments,
				  sizeof(*segment), locate);
		if (!segment)
			return fail("address 0x%" PRIx64 " is not in the dump", address);
		within = address - segment->address;
		if (within < segment->stored) {
			part = min_u64(size, segment->stored - within);
			if (memory->read(memory, segment, within, data, part))
				return -1;
		} else {
			part = min_u64(size, segment->size - within);
			memset(data, 0, part);
		}
		data = (char *)data + part;
		address += part;
		size -= part;
	}
	return 0;
}

void memory_close(struct memory *memory)
{
	if (memory->close)
		memory->close(memory);
	close_fd(&memory->fd);
	free(memory->segments);
	*memory = (struct memory){ .fd = -1 };
}
