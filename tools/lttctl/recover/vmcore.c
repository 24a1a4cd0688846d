// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "error.h"
#include "swap.h"
#include "vmcore.h"

#if __BYTE_ORDER == __LITTLE_ENDIAN
#define NATIVE_ORDER	ELFDATA2LSB
#else
#define NATIVE_ORDER	ELFDATA2MSB
#endif

/* The table of program headers, in either class of file. */
struct table {
	bool wide;
	bool swapped;
	u64 offset;
	u32 count;
};

#define LOAD(table, integer)	load_integer(&(integer), sizeof(integer), (table)->swapped)

/* The value of a member that both classes of a header have. */
#define FIELD(table, header, member) \
	((table)->wide ? LOAD(table, (header).wide.member) : LOAD(table, (header).narrow.member))

static int read_header(int fd, struct table *table)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	const unsigned char *ident = header.wide.e_ident;

	if (read_at(fd, &header, sizeof(header), 0))
		return errno == ENODATA ? fail("not an ELF core file") : fail("%m");
	if (!memcmp(ident, "KDUMP", 5) || !memcmp(ident, "makedumpfile", 12))
		return fail("a compressed dump; save it as ELF, as 'makedumpfile -E' does");
	if (memcmp(ident, ELFMAG, SELFMAG) ||
	    (ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64) ||
	    (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB))
		return fail("not an ELF core file");

	table->swapped = ident[EI_DATA] != NATIVE_ORDER;
	table->wide = ident[EI_CLASS] == ELFCLASS64;
	if (FIELD(table, header, e_type) != ET_CORE)
		return fail("an ELF file, but not a core file");
	table->offset = FIELD(table, header, e_phoff);
	table->count = FIELD(table, header, e_phnum);
	if (table->count == PN_XNUM)
		return fail("too many segments; dump physical memory, without paging");
	return 0;
}

/* Any but a loadable segment comes out empty. */
static int read_segment(int fd, const struct table *table, u32 index, struct segment *segment)
{
	union {
		Elf32_Phdr narrow;
		Elf64_Phdr wide;
	} header;
	size_t size = table->wide ? sizeof(header.wide) : sizeof(header.narrow);

	*segment = (struct segment){ };
	if (read_at(fd, &header, size, table->offset + index * size))
		return -1;
	if (FIELD(table, header, p_type) == PT_LOAD) {
		segment->address = FIELD(table, header, p_paddr);
		segment->size = FIELD(table, header, p_filesz);
		segment->offset = FIELD(table, header, p_offset);
	}
	return 0;
}

static int compare_segments(const void *a, const void *b)
{
	const struct segment *left = a, *right = b;

	return (left->address > right->address) - (left->address < right->address);
}

/* kdump lists the kernel's text twice. */
static void remove_overlaps(struct vmcore *core, size_t count)
{
	u64 end = 0;

	qsort(core->segments, count, sizeof(*core->segments), compare_segments);
	for (size_t i = 0; i < count; i++) {
		struct segment segment = core->segments[i];
		u64 overlap = end > segment.address ? end - segment.address : 0;

		if (overlap >= segment.size)
			continue;
		segment.address += overlap;
		segment.offset += overlap;
		segment.size -= overlap;
		end = segment.address + segment.size;
		core->segments[core->nr_segments++] = segment;
		core->size += segment.size;
	}
}

int vmcore_open(struct vmcore *core, int fd)
{
	struct table table;
	struct stat file;

	*core = (struct vmcore){ .fd = fd };
	if (fstat(fd, &file))
		return fail("%m");
	if (!S_ISREG(file.st_mode))
		return fail("not a regular file");
	if (read_header(fd, &table))
		return -1;

	core->segments = calloc(table.count + 1, sizeof(*core->segments));
	if (!core->segments)
		return fail("out of memory");
	for (u32 i = 0; i < table.count; i++) {
		struct segment *segment = &core->segments[i];
		u64 present;

		if (read_segment(fd, &table, i, segment))
			return fail("its program headers are damaged or cut off");
		present = file.st_size - min_u64(segment->offset, file.st_size);
		core->truncated |= segment->size > present;
		segment->size = min_u64(min_u64(segment->size, present), ~segment->address);
	}
	remove_overlaps(core, table.count);

	/* Else a small file could keep us reading for ever. */
	if (core->size > (u64)file.st_size)
		return fail("its segments hold more than the file does");
	return 0;
}

void vmcore_close(struct vmcore *core)
{
	free(core->segments);
	core->segments = NULL;
}

static int locate(const void *key, const void *element)
{
	const struct segment *segment = element;
	u64 address = *(const u64 *)key;

	return address < segment->address ? -1 : address - segment->address >= segment->size;
}

int vmcore_read(const struct vmcore *core, u64 address, void *data, size_t size)
{
	while (size) {
		const struct segment *segment;
		size_t part;
		u64 within;

		segment = bsearch(&address, core->segments, core->nr_segments, sizeof(*segment),
				  locate);
		if (!segment)
			return fail("address 0x%" PRIx64 " is not in the dump", address);
		within = address - segment->address;
		part = min_u64(size, segment->size - within);
		if (read_at(core->fd, data, part, segment->offset + within))
			return fail("cannot read the dump: %m");
		data = (char *)data + part;
		address += part;
		size -= part;
	}
	return 0;
}
