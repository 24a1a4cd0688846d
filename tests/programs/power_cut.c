// SPDX-License-Identifier: GPL-2.0
/*
 * power_cut DIRECTORY journal|nothing
 *
 * Make the ext4 file system there drop all that it has not written to its disk,
 * as a power cut would. With "journal", it first commits its journal, so that new
 * names and renames reach the disk while the contents of files do not.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>

#define SHUTDOWN	_IOR('X', 125, uint32_t)
#define FLUSH_JOURNAL	1
#define FLUSH_NOTHING	2

int main(int argc, char **argv)
{
	uint32_t flags;

	if (argc != 3)
		errx(2, "usage: power_cut DIRECTORY journal|nothing");
	flags = strcmp(argv[2], "journal") ? FLUSH_NOTHING : FLUSH_JOURNAL;
	if (ioctl(open(argv[1], O_RDONLY), SHUTDOWN, &flags))
		err(1, "%s", argv[1]);
	return 0;
}
