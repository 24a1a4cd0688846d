// SPDX-License-Identifier: GPL-2.0
/* Maps the files of its working directory that are named below, and stores where it may. */
#include <sys/mman.h>

#include "truth.h"

static void map(const char *name, int prot, int flags)
{
	int fd = must(open(name, O_RDWR));
	char *bytes = mmap(NULL, 1, prot, flags, fd, 0);

	if (bytes == MAP_FAILED)
		err(1, "%s", name);
	if (prot & PROT_WRITE)
		*bytes = 'x';
	must(munmap(bytes, 1));
	close(fd);
}

int main(void)
{
	map("shared", PROT_READ | PROT_WRITE, MAP_SHARED);
	map("validated", PROT_WRITE, MAP_SHARED_VALIDATE);
	map("private", PROT_READ | PROT_WRITE, MAP_PRIVATE);
	map("read-only", PROT_READ, MAP_SHARED);
	map("anonymous", PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS);
	return 0;
}
