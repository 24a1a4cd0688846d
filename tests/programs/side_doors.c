// SPDX-License-Identifier: GPL-2.0
/* Changes or reads each of the files named here by a route that has no event of its own. */
#include <sys/mman.h>
#include <sys/uio.h>

#include "addresses.h"

static char *map(const char *name, int flags)
{
	return (char *)must(mmap(NULL, 2 * PAGE, PROT_READ, flags, must(open(name, O_RDWR)), 0));
}

static void mappings(void)
{
	char *shared = map("protected", MAP_SHARED), *private = map("private", MAP_PRIVATE);
	char *replaced = map("replaced", MAP_SHARED);

	must(mmap(replaced, 2 * PAGE, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	shared = (char *)must(mremap(shared, 2 * PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED,
				     map("private", MAP_PRIVATE)));
	must(munmap(shared, PAGE));
	if (must(fork())) {
		wait(NULL);
		return;
	}
	must(mprotect(shared + PAGE, PAGE, PROT_WRITE));
	must(mprotect(private, PAGE, PROT_WRITE));
	must(mprotect(replaced, PAGE, PROT_WRITE));
	shared[PAGE] = 'x';
	*private = 'x';
	*replaced = 'x';
	_exit(0);
}

int main(void)
{
	struct address address = unix_address("socket");
	char text[8] = "spliced";
	int fifo;

	mappings();
	must(fallocate(must(open("allocated", O_WRONLY)), 0, 0, 1 << 20));
	must(bind(must(socket(AF_UNIX, SOCK_STREAM, 0)), &address.any, address.size));
	must(mkfifo("fifo", 0600));
	fifo = must(open("fifo", O_RDONLY | O_NONBLOCK));
	must(vmsplice(must(open("fifo", O_WRONLY)), &(struct iovec){ text, 7 }, 1, 0));
	must(vmsplice(fifo, &(struct iovec){ text, 4 }, 1, 0));
	must(readlink("link", text, sizeof(text)));
	must(utimensat(AT_FDCWD, "link", NULL, 0));
	must(futimens(must(open("touched", O_WRONLY)), NULL));
	must(chmod("moded", 0600));
	return 0;
}
