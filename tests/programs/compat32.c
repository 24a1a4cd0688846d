// SPDX-License-Identifier: GPL-2.0
/*
 * compat32 PROGRAM
 *
 * A 32-bit program, whose calls go through the vDSO. Executes PROGRAM last.
 */
#include <linux/net.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "truth.h"

/* The operation of the ipc() multiplexer. */
#define SHMGET	23

int main(int argc, char **argv)
{
	long socket_args[] = { AF_UNIX, SOCK_DGRAM, 0 }, address;
	char data[8] = "";
	struct iovec parts[] = { { data, 3 }, { data, 4 } };
	struct stat64 status;
	int fd;

	if (argc != 2)
		errx(2, "usage: compat32 PROGRAM");

	topic("compat");
	fd = CALL(open, "small", O_RDWR | O_CREAT, 0600);
	expect("fs_open fd=%d filename='small' dirfd=%d flags=%d mode=%d %s", fd, AT_FDCWD,
	       O_RDWR | O_CREAT, 0600, identity_of(fd));
	expect_install(fd);
	CALL(writev, fd, parts, 2);
	expect("fs_write fd=%d count=7 offset=0 %s ret=7", fd, identity_of(fd));
	CALL(stat64, "small", &status);
	expect("fs_stat dirfd=%d filename='small' flags=0 mode=%u size=7 %s ret=0", AT_FDCWD,
	       status.st_mode, identity_of(fd));

	/* A 64-bit value comes in two registers. */
	CALL(pread64, fd, data, 8, 5, 1);
	expect("fs_read fd=%d count=8 offset=0x100000005 %s ret=0", fd, identity_of(fd));

	fd = CALL(socketcall, SYS_SOCKET, socket_args);
	expect_install(fd);
	expect("net_socket fd=%d family=AF_UNIX type=%d protocol=0", fd, SOCK_DGRAM);
	FAIL(ENOENT, ipc, SHMGET, 0x1234, 99, 0);
	expect("ipc_shm_create id=%d key=0x1234 flags=0 size=99", -ENOENT);

	/* As a signed number of 32 bits this address would be an error. */
	address = syscall(SYS_mmap2, 0xe0000000, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 6);
	note("mapped address=%lu", address);

	return must(execlp(argv[1], argv[1], NULL));
}
