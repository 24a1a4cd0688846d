// SPDX-License-Identifier: GPL-2.0
/* Every call that moves a file's bytes, or maps them. */
#include <sys/mman.h>
#include <sys/uio.h>

#include "truth.h"

#define FAR	(6LL << 32)
/* More than 32 bits, if a size can be. */
#define HUGE	(sizeof(long) > 4 ? (long)FAR : 1L << 30)

static char data[4096];
static const struct iovec parts[] = { { data, 10 }, { data, 0 }, { data, 20 } };

static void expect_io(const char *event, int fd, long count, off_t offset, long ret)
{
	expect("fs_%s fd=%d count=%ld offset=%lld %s ret=%ld", event, fd, count, (long long)offset,
	       identity_of(fd), ret);
}

static void writes(void)
{
	int fd = make_file("written", 0), log = must(open("written", O_WRONLY | O_APPEND));
	int null = must(open("/dev/null", O_WRONLY)), ends[2];

	topic("write");
	expect_io("write", fd, 100, 0, CALL(write, fd, data, 100));
	expect_io("write", fd, 30, 100, CALL(writev, fd, parts, 3));
	expect_io("write", fd, 0, 130, CALL(write, fd, data, 0));
	expect_io("write", fd, 30, 130, CALL(pwritev2, fd, parts, 3, -1L, -1L, 0));
	expect_io("write", fd, 30, 7, CALL(pwritev, fd, parts, 3, 7L, 0L));
	expect_io("write", fd, 5, FAR, CALL(pwrite64, fd, data, 5, WIDE(FAR)));
	expect_io("write", fd, 9, 160, FAIL(EFAULT, write, fd, NULL, 9));

	/* An append lands at the end, wherever it was aimed. */
	expect_io("write", log, 6, FAR + 5, CALL(write, log, data, 6));
	expect_io("write", log, 7, FAR + 11, CALL(pwrite64, log, data, 7, WIDE(3)));
	expect_io("write", fd, 30, FAR + 18, CALL(pwritev2, fd, parts, 3, 0L, 0L, RWF_APPEND));
	/* As when a log is rotated: the position is the same before and after. */
	must(ftruncate(fd, 0));
	expect_io("write", log, 6, 0, CALL(write, log, data, 6));
	must(ftruncate(fd, 0));
	expect_io("write", log, 6, 0, CALL(write, log, data, 6));

	expect_io("write", null, 50, 0, CALL(write, null, data, 50));
	must(pipe(ends));
	expect_io("write", ends[1], 8, -1, CALL(write, ends[1], data, 8));
	expect_io("write", ends[1], 30, -1, CALL(writev, ends[1], parts, 3));
	expect_io("write", ends[0], 8, -1, FAIL(EBADF, write, ends[0], data, 8));
	FAIL(EBADF, write, 99, data, 1);
}

static void reads(void)
{
	int fd = make_file("short", 150), far = make_file("long", FAR + 3), ends[2];

	topic("read");
	expect_io("read", fd, 100, 0, CALL(read, fd, data, 100));
	expect_io("read", fd, 30, 100, CALL(readv, fd, parts, 3));
	expect_io("read", fd, 30, 130, CALL(preadv2, fd, parts, 3, -1L, -1L, 0));
	expect_io("read", fd, 100, 150, CALL(read, fd, data, 100));
	expect_io("read", fd, 30, 9, CALL(preadv, fd, parts, 3, 9L, 0L));
	expect_io("read", far, 64, FAR, CALL(pread64, far, data, 64, WIDE(FAR)));

	must(pipe2(ends, O_NONBLOCK));
	expect_io("read", ends[0], 16, -1, FAIL(EAGAIN, read, ends[0], data, 16));
	must(write(ends[1], data, 5));
	expect_io("read", ends[0], 30, -1, CALL(readv, ends[0], parts, 3));
	expect_io("read", ends[0], 4, -1, FAIL(ESPIPE, pread64, ends[0], data, 4, WIDE(2)));
	FAIL(EBADF, read, 99, data, 1);
}

static void expect_transfer(const char *event, int in, int out, long count, long ret)
{
	expect("fs_%s in_fd=%d out_fd=%d count=%ld ret=%ld", event, in, out, count, ret);
}

static void transfers(void)
{
	int in = make_file("source", 300), out = make_file("sink", 0), one[2], two[2];

	must(pipe(one));
	must(pipe(two));

	topic("transfer");
	expect_transfer("sendfile", in, out, 100, CALL(sendfile, out, in, NULL, 100));
	expect_transfer("sendfile", in, out, 50, CALL(copy_file_range, in, NULL, out, NULL, 50, 0));
	expect_transfer("splice", in, one[1], 40, CALL(splice, in, NULL, one[1], NULL, 40, 0));
	expect_transfer("splice", one[0], two[1], 99, CALL(tee, one[0], two[1], 99, 0));
	expect_transfer("sendfile", in, out, HUGE, CALL(sendfile, out, in, NULL, HUGE));
	expect_transfer("sendfile", in, 99, 1, FAIL(EBADF, sendfile, 99, in, NULL, 1));
	expect_transfer("splice", in, out, 1, FAIL(EINVAL, splice, in, NULL, out, NULL, 1, 0));
}

static void map(int error, long length, int prot, int flags, int fd, long long offset)
{
	long ret = FAIL(error, MMAP(NULL, length, prot, flags, fd, offset));

	expect("mm_mmap address=%lu length=%ld prot=%d flags=%d fd=%d offset=%lld filename=%s %s ret=%d",
	       error ? 0 : ret, length, prot, flags, fd, offset, path_of(fd), identity_of(fd),
	       -error);
}

static void mappings(void)
{
	int fd = make_file("mapped", FAR + PAGE);

	topic("mmap");
	map(0, 100, PROT_READ, MAP_PRIVATE, fd, 0);
	map(0, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, FAR);
	map(0, HUGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	map(EACCES, PAGE, PROT_WRITE, MAP_SHARED, must(open("mapped", O_RDONLY)), PAGE);
	must(unlink("mapped"));
	map(0, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 2 * PAGE);
}

int main(void)
{
	writes();
	reads();
	transfers();
	mappings();
	return 0;
}
