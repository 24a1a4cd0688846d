// SPDX-License-Identifier: GPL-2.0
/*
 * uring_ops inline|async|sqpoll
 *
 * io_uring's operations, run by the submitter, a worker or the polling thread.
 */
#include <linux/openat2.h>

#include "addresses.h"
#include "ring.h"

/* What an event shows for a direct descriptor. */
#define DIRECT	INT_MAX

/* Newer than Debian 12's headers, and than Linux 6.1. As macros, these hide Debian 13's. */
#define IORING_OP_READ_MULTISHOT	49
#define IORING_OP_FIXED_FD_INSTALL	54
#define IORING_OP_FTRUNCATE		55
#define IORING_OP_BIND			56
#define IORING_OP_LISTEN		57

static struct ring ring;
static unsigned int mode_flags;
/* Linux 6.1 will not register memory that is partly a file's, as .data is. */
static char data[4096] __attribute__((aligned(4096)));
static struct iovec parts[] = { { data, 10 }, { data, 20 } };

static long perform(struct io_uring_sqe request)
{
	request.flags |= mode_flags;
	ring_submit(&ring, request);
	return ring_reap(&ring);
}

static bool kernel_has(int op)
{
	struct io_uring_probe probe = { };

	ring_register(&ring, IORING_REGISTER_PROBE, &probe, 0);
	return op <= probe.last_op;
}

#define FAILS(error, op, ...)						\
	(step_begin(),							\
	 step_end("any", __LINE__, error, perform(REQUEST(IORING_OP_##op, __VA_ARGS__))))
#define RUN(...)		FAILS(0, __VA_ARGS__)

/* A request's members mean different things to each operation; these are the common ones. */
#define ON(file, pointer, size)	.fd = file, .addr = (uintptr_t)(pointer), .len = size
#define SECOND(pointer)		.addr2 = (uintptr_t)(pointer)
#define PEER(file, address)	ON(file, &(address), 0), .off = (address).size
#define IN_SLOT(slot)		.file_index = (slot) + 1
#define FIXED			.flags = IOSQE_FIXED_FILE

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
	fd = RUN(OPENAT, ON(dir, "new", 0640), .open_flags = O_RDWR | O_CREAT);
	expect_open(fd, dir, "new", O_RDWR | O_CREAT, 0640);
	expect_open(RUN(OPENAT2, ON(AT_FDCWD, "dir/new", sizeof(how)), SECOND(&how)),
		    AT_FDCWD, "dir/new", O_RDONLY, 0);
	/* This is tried without blocking first, and must still be told once. */
	expect_open(FAILS(ENOENT, OPENAT, ON(dir, "absent", 0)), dir, "absent", 0, 0);
	RUN(CLOSE, .fd = fd);
	expect("fs_close fd=%d ret=0", fd);
	FAILS(EBADF, CLOSE, .fd = fd);
	expect("fs_close fd=%d ret=%d", fd, -EBADF);
}

static void paths(int dir)
{
	int fd = make_file("dir/a", 77);
	struct statx status;

	topic("paths");
	RUN(MKDIRAT, ON(dir, "sub", 0700));
	expect("fs_mkdir dirfd=%d filename='sub' mode=%d ret=0", dir, 0700);
	RUN(UNLINKAT, ON(dir, "sub", 0), .unlink_flags = AT_REMOVEDIR);
	expect("fs_rmdir dirfd=%d filename='sub' ret=0", dir);
	RUN(LINKAT, ON(dir, "a", AT_FDCWD), SECOND("b"));
	expect("fs_link old_dirfd=%d old_name='a' new_dirfd=%d new_name='b' flags=0 ret=0",
	       dir, AT_FDCWD);
	RUN(RENAMEAT, ON(AT_FDCWD, "b", dir), SECOND("c"));
	expect("fs_rename old_dirfd=%d old_name='b' new_dirfd=%d new_name='c' flags=0 ret=0",
	       AT_FDCWD, dir);
	RUN(SYMLINKAT, ON(dir, "c", 0), SECOND("d"));
	expect("fs_symlink target='c' dirfd=%d filename='d' ret=0", dir);
	RUN(STATX, ON(dir, "d", STATX_BASIC_STATS), SECOND(&status));
	expect("fs_stat dirfd=%d filename='d' flags=0 mode=%u size=77 %s ret=0", dir,
	       status_of(fd).st_mode, identity_of(fd));
	RUN(UNLINKAT, ON(dir, "c", 0));
	expect("fs_unlink dirfd=%d filename='c' ret=0", dir);
	FAILS(ENOENT, GETXATTR, ON(0, "user.x", 1), SECOND(data), .addr3 = (uintptr_t)"absent");
	expect("fs_lookup dirfd=%d filename='absent' ret=%d", AT_FDCWD, -ENOENT);

	if (kernel_has(IORING_OP_FTRUNCATE)) {
		topic("ftruncate");
		RUN(FTRUNCATE, .fd = fd, .off = 9);
		expect("fs_truncate filename=%s length=9 ret=0", path_of(fd));
	}
}

static void transfers(void)
{
	struct iovec whole = { data, sizeof(data) };
	int fd = make_file("data", 0), ends[2];

	ring_register(&ring, IORING_REGISTER_BUFFERS, &whole, 1);
	must(pipe(ends));

	topic("io");
	expect_io("write", fd, RUN(WRITE, ON(fd, data, 100)));
	expect_io("write", fd, RUN(WRITEV, ON(fd, parts, 2), .off = 100));
	expect_io("write", fd, RUN(WRITE_FIXED, ON(fd, data, 7), .off = 130));
	expect_io("read", fd, RUN(READ, ON(fd, data, 200)));
	expect_io("read", fd, RUN(READV, ON(fd, parts, 2)));
	expect_io("read", fd, RUN(READ_FIXED, ON(fd, data, 50), .off = 100));
	expect_io("read", ends[1], FAILS(EBADF, READ, ON(ends[1], data, 1)));
	expect_io("write", -1, FAILS(EBADF, WRITE, ON(99, data, 1)));

	/* A read that has to wait, and is ended by another process. */
	if (!must(fork())) {
		usleep(50000);
		_exit(write(ends[1], data, 11) != 11);
	}
	expect_io("read", ends[0], RUN(READ, ON(ends[0], data, 64)));
	must(wait(NULL));
}

/* One request, and a completion for each write and for the end of the file. */
static void multishot(void)
{
	int ends[2];

	must(pipe(ends));
	must(perform(REQUEST(IORING_OP_PROVIDE_BUFFERS, ON(4, data, 64), .buf_group = 1)));

	topic("multishot");
	must(write(ends[1], data, 5));
	expect_io("read", ends[0],
		  RUN(READ_MULTISHOT, .fd = ends[0], .buf_group = 1, .flags = IOSQE_BUFFER_SELECT));
	STEP((must(write(ends[1], data, 6)), ring_reap(&ring)));
	expect("fs_write fd=%d count=6 offset=-1 %s ret=6", ends[1], identity_of(ends[1]));
	expect_io("read", ends[0], 6);
	STEP((close(ends[1]), ring_reap(&ring)));
	expect("fs_close fd=%d ret=0", ends[1]);
	expect_io("read", ends[0], 0);
}

static void sockets(void)
{
	struct address address = loopback(AF_INET, 0);
	int listener, client, server;

	topic("sockets");
	listener = RUN(SOCKET, .fd = AF_INET, .off = SOCK_STREAM);
	expect_socket(listener, AF_INET, SOCK_STREAM, 0);
	must(bind(listener, &address.any, address.size));
	address = address_of(listener);
	client = must(socket(AF_INET, SOCK_STREAM, 0));
	expect_endpoint("net_connect", client, address,
			FAILS(ECONNREFUSED, CONNECT, PEER(client, address)));

	must(listen(listener, 3));
	client = must(socket(AF_INET, SOCK_STREAM, 0));
	expect_endpoint("net_connect", client, address, RUN(CONNECT, PEER(client, address)));
	server = RUN(ACCEPT, .fd = listener);
	expect_accept(server, listener, client);
	RUN(SEND, ON(client, data, 9));
	expect("net_send ino=%lu ret=9", ino_of(client));
}

static void listeners(void)
{
	struct address address = loopback(AF_INET, 0);
	int fd = must(socket(AF_INET, SOCK_STREAM, 0));

	topic("listen");
	expect_endpoint("net_bind", fd, address, RUN(BIND, PEER(fd, address)));
	RUN(LISTEN, .fd = fd, .len = 3);
	expect("net_listen fd=%d ino=%lu backlog=3 ret=0", fd, ino_of(fd));
}

/* fstat() cannot see a direct descriptor's socket, but it is the one that is new. */
static unsigned long new_unix_socket(void)
{
	static char *before = "";
	char *all = read_text("/proc/net/unix"), *line;
	unsigned long ino, found = 0;

	for (line = all; (line = strchr(line, '\n')); line++)
		if (sscanf(line, "%*s %*s %*s %*s %*s %*s %lu", &ino) == 1 && ino &&
		    !strstr(before, format(" %lu ", ino)) && !strstr(before, format(" %lu\n", ino)))
			found = ino;
	before = all;
	return found;
}

static void direct_descriptors(void)
{
	struct address address = unix_address("listener");
	int listener = must(socket(AF_UNIX, SOCK_STREAM, 0)), fd;
	unsigned long ino;

	must(bind(listener, &address.any, address.size));
	must(listen(listener, 1));
	ring_register(&ring, IORING_REGISTER_FILES, (int []){ -1, -1, -1, -1 }, 4);

	topic("direct");
	RUN(OPENAT, ON(AT_FDCWD, "direct", 0600), .open_flags = O_RDWR | O_CREAT, IN_SLOT(1));
	fd = must(open("direct", O_RDONLY));
	expect("fs_open fd=%d filename='direct' dirfd=%d flags=%d mode=%d %s", DIRECT, AT_FDCWD,
	       O_RDWR | O_CREAT | FORCED_O_LARGEFILE, 0600, identity_of(fd));
	expect_io("write", fd, RUN(WRITE, ON(1, data, 33), FIXED));
	expect_io("read", fd, RUN(READ, ON(1, data, 64), FIXED));
	/* Slot 1 is not descriptor 1, which stays open. */
	RUN(CLOSE, IN_SLOT(1));
	FAILS(EBADF, CLOSE, IN_SLOT(1));
	expect("fs_close fd=%d ret=%d", DIRECT, -EBADF);

	new_unix_socket();
	RUN(SOCKET, .fd = AF_UNIX, .off = SOCK_STREAM, IN_SLOT(2));
	expect("net_socket fd=%d family=AF_UNIX type=%d protocol=0", DIRECT, SOCK_STREAM);
	ino = new_unix_socket();
	RUN(CONNECT, PEER(2, address), FIXED);
	expect("net_connect fd=%d ino=%lu %s ret=0", DIRECT, ino, address_fields(address));
	RUN(ACCEPT, .fd = listener, IN_SLOT(3));
	expect("net_accept fd=%d ino=%lu listen_ino=%lu family=AF_UNIX address='' port=0", DIRECT,
	       new_unix_socket(), ino_of(listener));

	if (kernel_has(IORING_OP_FIXED_FD_INSTALL)) {
		topic("install");
		expect_install(RUN(FIXED_FD_INSTALL, .fd = 3, FIXED));
	}

	/* The file opens, but there is no such slot: one request, one result. */
	topic("bad_slot");
	fd = FAILS(EINVAL, OPENAT, ON(AT_FDCWD, "direct", 0), IN_SLOT(9));
	expect_open(fd, AT_FDCWD, "direct", O_RDONLY, 0);
}

int main(int argc, char **argv)
{
	int dir = make_directory("dir");

	if (argc != 2)
		errx(2, "usage: uring_ops inline|async|sqpoll");
	if (!strcmp(argv[1], "async"))
		mode_flags = IOSQE_ASYNC;
	ring_open(&ring, strcmp(argv[1], "sqpoll") ? 0 : IORING_SETUP_SQPOLL);

	opens(dir);
	paths(dir);
	transfers();
	/* Another thread's events would race with those of the write. */
	if (!strcmp(argv[1], "inline") && kernel_has(IORING_OP_READ_MULTISHOT))
		multishot();
	sockets();
	if (kernel_has(IORING_OP_LISTEN))
		listeners();
	direct_descriptors();
	return 0;
}
