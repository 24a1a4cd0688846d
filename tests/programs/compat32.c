// SPDX-License-Identifier: GPL-2.0
/*
 * compat32 PROGRAM
 *
 * A 32-bit program, whose calls go through libc. Executes PROGRAM last.
 */
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "truth.h"

int main(int argc, char **argv)
{
	char data[8] = "";
	struct iovec parts[] = { { data, 3 }, { data, 4 } };
	struct stat status;
	long address;
	int fd;

	if (argc != 2)
		errx(2, "usage: compat32 PROGRAM");

	topic("compat");
	fd = CALL(open, "small", O_RDWR | O_CREAT, 0600);
	expect_open(fd, AT_FDCWD, "small", O_RDWR | O_CREAT, 0600);
	CALL(writev, fd, parts, 2);
	expect("fs_write fd=%d count=7 offset=0 %s ret=7", fd, identity_of(fd));
	CALL(STAT("small", &status));
	expect("fs_stat dirfd=%d filename='small' flags=0 mode=%u size=7 %s ret=0", AT_FDCWD,
	       status.st_mode, identity_of(fd));

	/* A 64-bit value comes in two registers. */
	CALL(pread64, fd, data, 8, WIDE(0x100000005));
	expect("fs_read fd=%d count=8 offset=0x100000005 %s ret=0", fd, identity_of(fd));

	fd = CALL(SOCKET(AF_UNIX, SOCK_DGRAM, 0));
	expect_install(fd);
	expect("net_socket fd=%d family=AF_UNIX type=%d protocol=0", fd, SOCK_DGRAM);
	FAIL(ENOENT, SHMGET(0x1234, 99, 0));
	expect("ipc_shm_create id=%d key=0x1234 flags=0 size=99", -ENOENT);

	/* As a signed number of 32 bits this address is negative. */
	address = syscall(SYS_mmap2, 0xa0000000, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 6);
	note("mapped address=%lu", address);

	return must(execlp(argv[1], argv[1], NULL));
}
