// SPDX-License-Identifier: GPL-2.0
/*
 * uring_ops inline|async|sqpoll
 *
 * io_uring's operations, run by the submitter, a worker or the polling thread.
 */
#include <liburing.h>

#include "addresses.h"

/* What an event shows for a direct descriptor. */
#define DIRECT	INT_MAX

/* Newer than Debian 12's headers. */
enum { OP_READ_MULTISHOT = 49, OP_FIXED_FD_INSTALL = 54, OP_FTRUNCATE, OP_BIND, OP_LISTEN };

static struct io_uring ring;
static struct io_uring_sqe *sqe;
static unsigned int mode_flags;
static char data[PAGE];
static struct iovec parts[] = { { data, 10 }, { data, 20 } };

static void submit(unsigned int flags)
{
	sqe->flags |= flags | mode_flags;
	must(io_uring_submit(&ring));
}

/* As a syscall would return it. */
static long reap(void)
{
	struct io_uring_cqe *cqe;
	int ret;

	must(io_uring_wait_cqe(&ring, &cqe));
	ret = cqe->res;
	io_uring_cqe_seen(&ring, cqe);
	errno = -ret;
	return ret < 0 ? -1 : ret;
}

#define io_uring_prep_op(sqe, op, ...)	io_uring_prep_rw(op, sqe, __VA_ARGS__)
#define PREPARE(op, ...) (sqe = io_uring_get_sqe(&ring), io_uring_prep_##op(sqe, __VA_ARGS__))
#define FINISH(error, flags)						\
	(step_begin(), submit(flags), step_end("any", __LINE__, error, reap()))
#define RUN_AS(error, flags, ...)	(PREPARE(__VA_ARGS__), FINISH(error, flags))
#define RUN(...)			RUN_AS(0, 0, __VA_ARGS__)

static void expect_io(const char *event, int fd, int ret)
{
	expect("fs_uring_%s pid=%d filename=%s %s ret=%d", event, getpid(), path_of(fd),
	       identity_of(fd), ret);
}

static void opens(int dir)
{
	struct open_how how = { .flags = O_RDONLY };
	int fd;

	topic("open");
	fd = RUN(openat, dir, "new", O_RDWR | O_CREAT, 0640);
	expect_open(fd, dir, "new", O_RDWR | O_CREAT, 0640);
	expect_open(RUN(openat2, AT_FDCWD, "dir/new", &how), AT_FDCWD, "dir/new", O_RDONLY, 0);
	/* This is tried without blocking first, and must still be told once. */
	expect_open(RUN_AS(ENOENT, 0, openat, dir, "absent", O_RDONLY, 0), dir, "absent", 0, 0);
	RUN(close, fd);
	expect("fs_close fd=%d ret=0", fd);
	RUN_AS(EBADF, 0, close, fd);
	expect("fs_close fd=%d ret=%d", fd, -EBADF);
}

static void paths(int dir)
{
	int fd = make_file("dir/a", 77);
	struct statx status;

	topic("paths");
	RUN(mkdirat, dir, "sub", 0700);
	expect("fs_mkdir dirfd=%d filename='sub' mode=%d ret=0", dir, 0700);
	RUN(unlinkat, dir, "sub", AT_REMOVEDIR);
	expect("fs_rmdir dirfd=%d filename='sub' ret=0", dir);
	RUN(linkat, dir, "a", AT_FDCWD, "b", 0);
	expect("fs_link old_dirfd=%d old_name='a' new_dirfd=%d new_name='b' flags=0 ret=0",
	       dir, AT_FDCWD);
	RUN(renameat, AT_FDCWD, "b", dir, "c", 0);
	expect("fs_rename old_dirfd=%d old_name='b' new_dirfd=%d new_name='c' flags=0 ret=0",
	       AT_FDCWD, dir);
	RUN(symlinkat, "c", dir, "d");
	expect("fs_symlink target='c' dirfd=%d filename='d' ret=0", dir);
	RUN(statx, dir, "d", 0, STATX_BASIC_STATS, &status);
	expect("fs_stat dirfd=%d filename='d' flags=0 mode=%u size=77 %s ret=0", dir,
	       status_of(fd).st_mode, identity_of(fd));
	RUN(unlinkat, dir, "c", 0);
	expect("fs_unlink dirfd=%d filename='c' ret=0", dir);
	RUN(op, OP_FTRUNCATE, fd, NULL, 0, 9);
	expect("fs_truncate filename=%s length=9 ret=0", path_of(fd));
	RUN_AS(ENOENT, 0, getxattr, "user.x", data, "absent", 1);
	expect("fs_lookup dirfd=%d filename='absent' ret=%d", AT_FDCWD, -ENOENT);
}

static void transfers(void)
{
	struct iovec whole = { data, sizeof(data) };
	int fd = make_file("data", 0), ends[2];

	must(io_uring_register_buffers(&ring, &whole, 1));
	must(pipe(ends));

	topic("io");
	expect_io("write", fd, RUN(write, fd, data, 100, 0));
	expect_io("write", fd, RUN(writev, fd, parts, 2, 100));
	expect_io("write", fd, RUN(write_fixed, fd, data, 7, 130, 0));
	expect_io("read", fd, RUN(read, fd, data, 200, 0));
	expect_io("read", fd, RUN(readv, fd, parts, 2, 0));
	expect_io("read", fd, RUN(read_fixed, fd, data, 50, 100, 0));
	expect_io("read", ends[1], RUN_AS(EBADF, 0, read, ends[1], data, 1, 0));
	expect_io("write", -1, RUN_AS(EBADF, 0, write, 99, data, 1, 0));

	/* A read that has to wait, and is ended by another process. */
	if (!must(fork())) {
		usleep(50000);
		_exit(write(ends[1], data, 11) != 11);
	}
	expect_io("read", ends[0], RUN(read, ends[0], data, 64, 0));
	must(wait(NULL));
}

/* One request, and a completion for each write and for the end of the file. */
static void multishot(void)
{
	int ends[2];

	must(pipe(ends));
	PREPARE(provide_buffers, data, 64, 4, 1, 0);
	submit(0);
	must(reap());

	topic("multishot");
	must(write(ends[1], data, 5));
	PREPARE(op, OP_READ_MULTISHOT, ends[0], NULL, 0, 0);
	sqe->buf_group = 1;
	expect_io("read", ends[0], FINISH(0, IOSQE_BUFFER_SELECT));
	STEP((must(write(ends[1], data, 6)), reap()));
	expect("fs_write fd=%d count=6 offset=-1 %s ret=6", ends[1], identity_of(ends[1]));
	expect_io("read", ends[0], 6);
	STEP((close(ends[1]), reap()));
	expect("fs_close fd=%d ret=0", ends[1]);
	expect_io("read", ends[0], 0);
}

static void sockets(void)
{
	struct address address = loopback(AF_INET, 0);
	int listener, client, server;

	topic("sockets");
	listener = RUN(socket, AF_INET, SOCK_STREAM, 0, 0);
	expect_socket(listener, AF_INET, SOCK_STREAM, 0);
	expect_endpoint("net_bind", listener, address,
			RUN(op, OP_BIND, listener, &address, 0, address.size));
	address = address_of(listener);
	client = must(socket(AF_INET, SOCK_STREAM, 0));
	expect_endpoint("net_connect", client, address,
			RUN_AS(ECONNREFUSED, 0, connect, client, &address.any, address.size));

	RUN(op, OP_LISTEN, listener, NULL, 3, 0);
	expect("net_listen fd=%d ino=%lu backlog=3 ret=0", listener, ino_of(listener));
	client = must(socket(AF_INET, SOCK_STREAM, 0));
	expect_endpoint("net_connect", client, address,
			RUN(connect, client, &address.any, address.size));
	server = RUN(accept, listener, NULL, NULL, 0);
	expect_accept(server, listener, client);
	RUN(send, client, data, 9, 0);
	expect("net_send ino=%lu ret=9", ino_of(client));
}

/* Only an ordinary descriptor for it lets fstat() see a direct one's file. */
static int install(int slot)
{
	PREPARE(op, OP_FIXED_FD_INSTALL, slot, NULL, 0, 0);
	submit(IOSQE_FIXED_FILE);
	return must(reap());
}

static void direct_descriptors(void)
{
	struct address address = unix_address("listener");
	int listener = must(socket(AF_UNIX, SOCK_STREAM, 0)), fd;

	must(bind(listener, &address.any, address.size));
	must(listen(listener, 1));
	must(io_uring_register_files_sparse(&ring, 4));

	topic("direct");
	RUN(openat_direct, AT_FDCWD, "direct", O_RDWR | O_CREAT, 0600, 1);
	fd = install(1);
	expect("fs_open fd=%d filename='direct' dirfd=%d flags=%d mode=%d %s", DIRECT, AT_FDCWD,
	       O_RDWR | O_CREAT | KERNEL_O_LARGEFILE, 0600, identity_of(fd));
	expect_io("write", fd, RUN_AS(0, IOSQE_FIXED_FILE, write, 1, data, 33, 0));
	expect_io("read", fd, RUN_AS(0, IOSQE_FIXED_FILE, read, 1, data, 64, 0));
	expect_install(RUN_AS(0, IOSQE_FIXED_FILE, op, OP_FIXED_FD_INSTALL, 1, NULL, 0, 0));
	/* Slot 1 is not descriptor 1, which stays open. */
	RUN(close_direct, 1);
	RUN_AS(EBADF, 0, close_direct, 1);
	expect("fs_close fd=%d ret=%d", DIRECT, -EBADF);

	RUN(socket_direct, AF_UNIX, SOCK_STREAM, 0, 2, 0);
	expect("net_socket fd=%d family=AF_UNIX type=%d protocol=0", DIRECT, SOCK_STREAM);
	fd = install(2);
	RUN_AS(0, IOSQE_FIXED_FILE, connect, 2, &address.any, address.size);
	expect("net_connect fd=%d ino=%lu %s ret=0", DIRECT, ino_of(fd), address_fields(address));
	RUN(accept_direct, listener, NULL, NULL, 0, 3);
	expect("net_accept fd=%d ino=%lu listen_ino=%lu %s", DIRECT, ino_of(install(3)),
	       ino_of(listener), address_fields(address_of(fd)));

	/* The file opens, but there is no such slot: one request, one result. */
	topic("bad_slot");
	fd = RUN_AS(EINVAL, 0, openat_direct, AT_FDCWD, "direct", O_RDONLY, 0, 9);
	expect_open(fd, AT_FDCWD, "direct", O_RDONLY, 0);
}

int main(int argc, char **argv)
{
	int dir = make_directory("dir");

	if (argc != 2)
		errx(2, "usage: uring_ops inline|async|sqpoll");
	if (!strcmp(argv[1], "async"))
		mode_flags = IOSQE_ASYNC;
	must(io_uring_queue_init(8, &ring, strcmp(argv[1], "sqpoll") ? 0 : IORING_SETUP_SQPOLL));

	opens(dir);
	paths(dir);
	transfers();
	/* Another thread's events would race with those of the write. */
	if (!strcmp(argv[1], "inline"))
		multishot();
	sockets();
	direct_descriptors();
	return 0;
}
