// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elfcore.h"
#include "error.h"
#include "flattened.h"
#include "kdump.h"
#include "vmcore.h"

struct file {
	u64 size;
	char start[16];
};

static int examine(int fd, struct file *file)
{
	struct stat status;

	*file = (struct file){ };
	if (fstat(fd, &status))
		return fail("%m");
	if (!S_ISREG(status.st_mode))
		return fail("not a regular file");
	file->size = status.st_size;
	return pread(fd, file->start, sizeof(file->start), 0) < 0 ? fail("%m") : 0;
}

static bool starts_with(const struct file *file, const char *magic)
{
	return !memcmp(file->start, magic, strlen(magic));
}

static int explain_format(const struct file *file)
{
	/* Debian's kdump-tools can pass a whole dump through one of these. */
	static const struct {
		const char *magic, *program;
	} compressors[] = {
		{ "BZh", "bzip2" },
		{ "\x1f\x8b", "gzip" },
		{ "\x04\x22\x4d\x18", "lz4" },
		{ "\3757zXZ", "xz" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(compressors); i++)
		if (starts_with(file, compressors[i].magic))
			return fail("the file is compressed; run '%s -d' on it first",
				    compressors[i].program);
	return fail("not an ELF core file, and not a dump in makedumpfile's format");
}

int vmcore_open(struct memory *memory, const char *path)
{
	struct file file;

	*memory = (struct memory){ .fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) };
	if (memory->fd < 0)
		return fail("cannot open it: %m");
	if (examine(memory->fd, &file))
		return -1;
	if (starts_with(&file, FLATTENED_MAGIC) &&
	    (flattened_rearrange(&memory->fd, file.size, &memory->truncated) ||
	     examine(memory->fd, &file)))
		return -1;

	if (starts_with(&file, ELFMAG))
		return elfcore_open(memory, file.size);
	if (starts_with(&file, KDUMP_MAGIC))
		return kdumpfile_open(memory, file.size);
	return memory->truncated ? fail("it is cut off before its headers") : explain_format(&file);
}
