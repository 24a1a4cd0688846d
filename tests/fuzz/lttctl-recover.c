// SPDX-License-Identifier: GPL-2.0
/* lttctl recover: an ELF core, flattened or not, the indexes in it and their packets. */
#include <ftw.h>
#include <string.h>

#include "lttctl.h"

#define CORE_SIZE	(36 * 4096)

static int check_stream(const char *path, const struct stat *st, int type, struct FTW *ftw)
{
	if (type == FTW_F && !strncmp(path + ftw->base, "cpu", 3))
		assert_whole_packets(path);
	return 0;
}

void fuzz(struct input *input)
{
	static uint8_t core[CORE_SIZE];
	size_t size = CORE_SIZE - take(input) * (CORE_SIZE / 255);

	memset(core, 0, sizeof(core));
	take_patches(input, core, sizeof(core));
	put_file("core", core, size);
	run_tool("recover core -o out");
	nftw("out", check_stream, 4, FTW_PHYS);
}
