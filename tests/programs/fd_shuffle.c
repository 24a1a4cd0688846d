// SPDX-License-Identifier: GPL-2.0
/*
 * fd_shuffle SEED [GENERATIONS]
 *
 * Random operations on descriptors, by threads and processes that share or
 * copy the table, one at a time. Each notes /proc's view of its table often.
 */
#include <dirent.h>
#include <linux/close_range.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/timerfd.h>

#include "pass_fd.h"
#include "ring.h"

/* The range in play. It is wide enough for the table to be resized. */
#define FIRST	3
#define LIMIT	150

static int depth;

static int below(int limit)
{
	return random() % limit;
}

static int any_fd(void)
{
	return FIRST + below(below(4) ? 30 : LIMIT - FIRST);
}

/* O_CLOEXEC or not; every call's own flag has the same value. */
static int cloexec(void)
{
	return below(2) ? O_CLOEXEC : 0;
}

static void note_table(void)
{
	long long time = now();
	DIR *dir = opendir("/proc/thread-self/fd");
	struct dirent *entry;
	char *line = "";
	int fd;

	while ((entry = readdir(dir))) {
		fd = atoi(entry->d_name);
		if (entry->d_name[0] != '.' && fd != dirfd(dir))
			line = format("%s fd%d=%s", line, fd,
				      quote(format("%lu %s", ino_of(fd),
						   link_target(format("/proc/thread-self/fd/%d",
								      fd)))));
	}
	closedir(dir);
	note("table tid=%d time=%lld%s", gettid(), time, line);
}

static void pass_one(void)
{
	struct parcel parcel;
	int pair[2], fd = any_fd();

	must(socketpair(AF_UNIX, SOCK_DGRAM | cloexec(), 0, pair));
	if (sendmsg(pair[0], parcel_wrap(&parcel, fd), 0) > 0)
		must(recvmsg(pair[1], &parcel.message, below(2) ? MSG_CMSG_CLOEXEC : 0));
	close(pair[below(2)]);
}

static void use_ring(void)
{
	struct io_uring_sqe request;
	struct ring ring;

	switch (below(3)) {
	case 0:
		request = REQUEST(IORING_OP_CLOSE, .fd = any_fd());
		break;
	case 1:
		request = REQUEST(IORING_OP_OPENAT, .fd = AT_FDCWD, .addr = (uintptr_t)"ring",
				  .open_flags = O_CREAT | cloexec(), .len = 0600);
		break;
	default:
		request = REQUEST(IORING_OP_SOCKET, .fd = AF_INET, .off = SOCK_DGRAM | cloexec());
	}
	request.flags = below(2) ? IOSQE_ASYNC : 0;
	ring_open(&ring, 0);
	ring_submit(&ring, request);
	ring_reap(&ring);
	ring_close(&ring);
}

static void make_special(void)
{
	switch (below(5)) {
	case 0:
		must(eventfd(0, cloexec()));
		break;
	case 1:
		must(epoll_create1(cloexec()));
		break;
	case 2:
		must(timerfd_create(CLOCK_MONOTONIC, cloexec()));
		break;
	case 3:
		must(inotify_init1(cloexec()));
		break;
	default:
		must(memfd_create("shuffle", below(2) ? MFD_CLOEXEC : 0));
	}
}

static void close_some(void)
{
	unsigned int first = any_fd(), last = below(3) ? first + below(8) : UINT_MAX;

	must(close_range(first, last, (below(2) ? CLOSE_RANGE_UNSHARE : 0) |
				      (below(3) ? 0 : CLOSE_RANGE_CLOEXEC)));
}

static void shuffle(int operations);

static void *visit(void *unused)
{
	shuffle(12);
	return unused;
}

static void become_new_program(int generations)
{
	must(execl("/proc/self/exe", "fd_shuffle", format("%ld", random()),
		   format("%d", generations), NULL));
}

static void delegate(void)
{
	pid_t pid;

	depth++;
	if (below(2)) {
		pthread_join(start_thread(visit, NULL), NULL);
	} else {
		pid = fork_with(below(2) ? CLONE_FILES : 0);
		if (!pid) {
			visit(NULL);
			if (below(2))
				become_new_program(0);
			_exit(0);
		}
		if (await_child(pid))
			errx(1, "a child failed");
		/* Not to repeat what the child just did. */
		srandom(random());
	}
	depth--;
	note_table();
}

/* Many of these fail, on a descriptor that is not open. */
static void operate(void)
{
	int ends[2];

	switch (below(16)) {
	case 0 ... 1:
		must(open(format("file%d", below(9)), O_CREAT | cloexec(), 0600));
		break;
	case 2 ... 4:
		close(any_fd());
		break;
	case 5:
		dup2(any_fd(), any_fd());
		break;
	case 6:
		dup3(any_fd(), any_fd(), cloexec());
		break;
	case 7:
		fcntl(any_fd(), below(2) ? F_DUPFD : F_DUPFD_CLOEXEC, any_fd());
		break;
	case 8:
		must(pipe2(ends, cloexec()));
		break;
	case 9:
		make_special();
		break;
	case 10:
		pass_one();
		break;
	case 11:
		use_ring();
		break;
	case 12:
		close_some();
		break;
	case 13:
		if (below(3))
			fcntl(any_fd(), F_SETFD, below(2));
		else
			must(unshare(CLONE_FILES));
		break;
	default:
		if (depth < 2 && !below(3))
			delegate();
	}
}

static void shuffle(int operations)
{
	while (operations--) {
		operate();
		if (operations % 20 == 0)
			note_table();
	}
}

int main(int argc, char **argv)
{
	int generations = argc > 2 ? atoi(argv[2]) : 3;

	if (argc < 2)
		errx(2, "usage: fd_shuffle SEED [GENERATIONS]");
	srandom(atol(argv[1]));
	note_table();
	if (generations) {
		shuffle(120);
		become_new_program(generations - 1);
	}
	return 0;
}
