// SPDX-License-Identifier: GPL-2.0
/* The file may be hostile, and may change as it is read. So each header is copied first. */
#include <linux/elf.h>
#include <linux/highmem.h>
#include <linux/pagemap.h>

#include "build_id.h"

#define NOTE_BUILD_ID	3
#define NOTE_OWNER	"GNU"

static bool fetch(void *to, const u8 *page, u64 offset, size_t size)
{
	if (offset > PAGE_SIZE || size > PAGE_SIZE - offset)
		return false;
	memcpy(to, page + offset, size);
	return true;
}

static unsigned int search_notes(const u8 *page, u64 at, u64 size, u8 *id, unsigned int room)
{
	const u64 end = at + size;
	struct {
		Elf32_Nhdr header;
		char owner[sizeof(NOTE_OWNER)];
	} note;

	while (at < end && fetch(&note, page, at, sizeof(note))) {
		const u32 length = note.header.n_descsz;

		at += sizeof(note.header) + ALIGN((u64)note.header.n_namesz, 4);
		if (note.header.n_type == NOTE_BUILD_ID &&
		    note.header.n_namesz == sizeof(note.owner) &&
		    !memcmp(note.owner, NOTE_OWNER, sizeof(note.owner)))
			return length <= room && fetch(id, page, at, length) ? length : 0;
		at += ALIGN((u64)length, 4);
	}
	return 0;
}

#define DEFINE_SEARCH(bits)							\
	static unsigned int search_elf##bits(const u8 *page, u8 *id, unsigned int room) \
	{									\
		unsigned int size = 0;						\
		Elf##bits##_Phdr segment;					\
		Elf##bits##_Ehdr file;						\
										\
		memcpy(&file, page, sizeof(file));				\
		for (u64 at = file.e_phoff; !size && file.e_phnum-- &&		\
		     fetch(&segment, page, at, sizeof(segment)); at += sizeof(segment)) \
			if (segment.p_type == PT_NOTE)				\
				size = search_notes(page, segment.p_offset, segment.p_filesz, \
						    id, room);			\
		return size;							\
	}

DEFINE_SEARCH(32)
DEFINE_SEARCH(64)

unsigned int ltt_build_id(struct file *file, u8 *id, unsigned int room)
{
	const struct inode *inode = file_inode(file);
	unsigned int size = 0;
	struct page *page;
	const u8 *bytes;

	if (!S_ISREG(inode->i_mode) || IS_DAX(inode))
		return 0;
	page = find_get_page(file->f_mapping, 0);
	if (!page)
		return 0;
	if (PageUptodate(page)) {
		bytes = kmap_local_page(page);
		if (!memcmp(bytes, ELFMAG, SELFMAG))
			size = bytes[EI_CLASS] == ELFCLASS64 ? search_elf64(bytes, id, room) :
							       search_elf32(bytes, id, room);
		kunmap_local(bytes);
	}
	put_page(page);
	return size;
}
