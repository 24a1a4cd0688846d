// SPDX-License-Identifier: GPL-2.0
/* This does not use libkdumpfile, so that a static lttctl can read these cores too. */
#include <elf.h>
#include <endian.h>
#include <stdlib.h>

#include "elfcore.h"
#include "error.h"
#include "lib/swap.h"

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

static int damaged(void)
{
	return fail("its headers are damaged or cut off");
}

/* A count too large for the file's header is in the header of section 0. */
static int read_large_count(int fd, struct table *table, u64 offset)
{
	union {
		Elf32_Shdr narrow;
		Elf64_Shdr wide;
	} header;

	if (read_at(fd, &header, table->wide ? sizeof(header.wide) : sizeof(header.narrow), offset))
		return damaged();
	table->count = FIELD(table, header, sh_info);
	return 0;
}

static int read_header(int fd, struct table *table)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	const unsigned char *ident = header.wide.e_ident;

	if (read_at(fd, &header, sizeof(header), 0) ||
	    (ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64) ||
	    (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB))
		return damaged();

	table->swapped = ident[EI_DATA] != NATIVE_ORDER;
	table->wide = ident[EI_CLASS] == ELFCLASS64;
	if (FIELD(table, header, e_type) != ET_CORE)
		return fail("an ELF file, but not a core file");
	table->offset = FIELD(table, header, e_phoff);
	table->count = FIELD(table, header, e_phnum);
	if (table->count == PN_XNUM)
		return read_large_count(fd, table, FIELD(table, header, e_shoff));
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
	if (read_at(fd, &header, size, table->offset + (u64)index * size))
		return damaged();
	if (FIELD(table, header, p_type) == PT_LOAD) {
		segment->address = FIELD(table, header, p_paddr);
		segment->stored = FIELD(table, header, p_filesz);
		segment->size = max_u64(FIELD(table, header, p_memsz), segment->stored);
		segment->offset = FIELD(table, header, p_offset);
	}
	return 0;
}

static int compare_segments(const void *a, const void *b)
{
	const struct segment *left = a, *right = b;

	return (left->address > right->address) - (left->address < right->address);
}

/* They may overlap, since kdump lists the kernel's text twice. */
static int add_segments(struct memory *memory, const struct table *table, struct segment *segments,
			u64 file_size)
{
	for (u32 i = 0; i < table->count; i++) {
		struct segment *segment = &segments[i];
		u64 present;

		if (read_segment(memory->fd, table, i, segment))
			return -1;
		present = file_size - min_u64(segment->offset, file_size);
		if (segment->stored > present) {
			memory->truncated = true;
			segment->stored = present;
			segment->size = present;
		}
	}
	qsort(segments, table->count, sizeof(*segments), compare_segments);
	for (u32 i = 0; i < table->count; i++)
		if (memory_add(memory, segments[i]))
			return -1;

	/* Else a small file could keep us reading for ever. */
	return memory->stored > file_size ? fail("its segments hold more than the file does") : 0;
}

static int read_stored(const struct memory *memory, const struct segment *segment, u64 within,
		       void *data, size_t size)
{
	if (read_at(memory->fd, data, size, segment->offset + within))
		return fail("cannot read the dump: %m");
	return 0;
}

int elfcore_open(struct memory *memory, u64 file_size)
{
	struct segment *segments;
	struct table table;
	int error;

	if (read_header(memory->fd, &table))
		return -1;
	if (table.count > file_size / sizeof(Elf32_Phdr))
		return damaged();
	segments = calloc((size_t)table.count + 1, sizeof(*segments));
	if (!segments)
		return fail("out of memory");
	memory->read = read_stored;
	error = add_segments(memory, &table, segments, file_size);
	free(segments);
	return error;
}
