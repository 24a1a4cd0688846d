// SPDX-License-Identifier: GPL-2.0
/* Each way for a descriptor to appear or to go, once. */
#include <linux/close_range.h>
#include <sys/eventfd.h>
#include <sys/statfs.h>

#include "pass_fd.h"
#include "truth.h"

#define PID_FS_MAGIC	0x50494446

#define COPY_FD	177

static int file;

static void expect_dup(int fd, int old_fd)
{
	if (fd >= 0)
		expect_install(fd);
	expect("fs_dup fd=%d old_fd=%d", fd, old_fd);
}

static void duplicates(void)
{
	topic("dup");
	expect_dup(CALL(dup, file), file);
	expect_dup(CALL(DUP2(file, 40)), file);
	expect_dup(CALL(fcntl, file, F_DUPFD, 40), file);
	expect_dup(CALL(fcntl, file, F_DUPFD_CLOEXEC, 300), file);
	CALL(dup3, STDOUT_FILENO, 40, O_CLOEXEC);
	expect("fs_close fd=40 ret=0");
	expect_dup(40, STDOUT_FILENO);
	expect_dup(FAIL(EBADF, dup, 99), 99);
	expect_dup(FAIL(EBADF, DUP2(99, 40)), 99);
#ifdef SYS_dup2
	CALL(dup2, file, file);
	expect("fs_dup fd=%d old_fd=%d", file, file);
#endif
}

static void expect_pipe(const int *ends, int flags)
{
	expect_install(ends[0]);
	expect_install(ends[1]);
	expect("fs_pipe read_fd=%d write_fd=%d flags=%d ret=0", ends[0], ends[1], flags);
}

static void pipes(void)
{
	int ends[2];

	topic("pipe");
	CALL(PIPE(ends));
	expect_pipe(ends, 0);
	CALL(pipe2, ends, O_CLOEXEC | O_NONBLOCK);
	expect_pipe(ends, O_CLOEXEC | O_NONBLOCK);
	FAIL(EFAULT, pipe2, NULL, 0);
	expect("fs_pipe read_fd=-1 write_fd=-1 flags=0 ret=%d", -EFAULT);
}

static void other_sources(void)
{
	sigset_t signals = { };
	struct statfs file_system;
	struct parcel parcel;
	int pair[2], self;

	topic("install");
	expect_install(CALL(eventfd2, 0, EFD_NONBLOCK));
	expect_install(CALL(epoll_create1, 0));
	expect_install(CALL(timerfd_create, CLOCK_MONOTONIC, 0));
	expect_install(CALL(signalfd4, -1, &signals, (long)_NSIG / 8, 0));
	expect_install(CALL(inotify_init1, 0));
	expect_install(CALL(memfd_create, "in memory", 0));
	self = getpid();
	self = CALL(pidfd_open, self, 0);
	/* Where pidfds have a file system, their inodes have a type that fstat() hides. */
	must(fstatfs(self, &file_system));
	expect("fs_fd_install fd=%d filename=%s flags=%d mode=%u %s", self, path_of(self),
	       fcntl(self, F_GETFL),
	       status_of(self).st_mode | (file_system.f_type == PID_FS_MAGIC ? S_IFREG : 0),
	       identity_of(self));
	expect_install(CALL(pidfd_getfd, self, file, 0));

	must(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
	must(sendmsg(pair[0], parcel_wrap(&parcel, file), 0));
	CALL(recvmsg, pair[1], parcel_wrap(&parcel, -1), 0);
	expect_install(parcel_fd(&parcel));
	expect("net_recv ino=%lu flags=0 ret=1", ino_of(pair[1]));
}

static void closes(void)
{
	must(dup2(file, 50));
	must(dup2(file, 51));
	must(dup2(file, 53));

	topic("close");
	CALL(close, 50);
	expect("fs_close fd=50 ret=0");
	FAIL(EBADF, close, 50);
	expect("fs_close fd=50 ret=%d", -EBADF);
	CALL(close_range, 50, UINT_MAX, CLOSE_RANGE_CLOEXEC);
	expect("fs_close_range first=50 last=%u flags=%u", UINT_MAX, CLOSE_RANGE_CLOEXEC);
	CALL(close_range, 50, 60, 0);
	expect("fs_close fd=51 ret=0");
	expect("fs_close fd=53 ret=0");
	expect("fs_close_range first=50 last=60 flags=0");
}

static void *unshare_in_turn(void *unused)
{
	CALL(unshare, CLONE_FS);
	expect("fs_unshare files=0 cwd=1");
	CALL(unshare, CLONE_FILES);
	expect("fs_unshare files=1 cwd=0");
	/* By now there is no one to part from. */
	CALL(unshare, CLONE_FILES | CLONE_FS);
	return unused;
}

static void *unshare_by_closing(void *unused)
{
	CALL(close_range, 40, 41, CLOSE_RANGE_UNSHARE);
	expect("fs_unshare files=1 cwd=0");
	expect("fs_close fd=40 ret=0");
	expect("fs_close fd=41 ret=0");
	expect("fs_close_range first=40 last=41 flags=%u", CLOSE_RANGE_UNSHARE);
	return unused;
}

/*
 * A child makes a call with one descriptor, and its debugger puts in another.
 * The call reads or duplicates it. Returns the descriptor that the kernel used,
 * which is the one whose position has moved: not every kernel heeds the debugger.
 */
static int redirected(long number, long second, long third)
{
	int asked = make_file("asked", 100), given = make_file("given", 100), used;
	pid_t pid;

	step_begin();
	pid = must(fork());
	if (!pid) {
		long ret;

		must(ptrace(PTRACE_TRACEME, 0, 0, 0));
		kill(getpid(), SIGSTOP);
		ret = must(syscall(number, asked, second, third));
		if (ret == COPY_FD)
			must(lseek(COPY_FD, 1, SEEK_SET));
		_exit(0);
	}
	await_child(pid);
	must(ptrace(PTRACE_SYSCALL, pid, 0, 0));
	await_child(pid);
	must(poke_register(pid, ARGUMENT_REGISTER, given));
	must(ptrace(PTRACE_CONT, pid, 0, 0));
	if (await_child(pid))
		errx(1, "the redirected call failed");
	step_end("any", __LINE__, 0, 0);

	used = lseek(given, 0, SEEK_CUR) ? given : asked;
	if (!lseek(used, 0, SEEK_CUR))
		errx(1, "the redirected call used neither descriptor");
	return used;
}

static void under_a_debugger(void)
{
	char bytes[7];
	struct iovec vector = { bytes, sizeof(bytes) };
	int fd;

	topic("debugger");
	fd = redirected(SYS_read, (long)bytes, sizeof(bytes));
	expect("fs_read count=7 fd=%d offset=0 %s ret=7", fd, identity_of(fd));
	fd = redirected(SYS_readv, (long)&vector, 1);
	expect("fs_read count=7 fd=%d offset=0 %s ret=7", fd, identity_of(fd));
	fd = redirected(SYS_dup3, COPY_FD, 0);
	expect("fs_dup fd=%d old_fd=%d", COPY_FD, fd);
	fd = redirected(SYS_fcntl, F_DUPFD, COPY_FD);
	expect("fs_dup fd=%d old_fd=%d", COPY_FD, fd);
}

int main(void)
{
	file = make_file("file", 0);
	duplicates();
	pipes();
	other_sources();
	closes();
	under_a_debugger();

	topic("unshare");
	pthread_join(start_thread(unshare_in_turn, NULL), NULL);
	pthread_join(start_thread(unshare_by_closing, NULL), NULL);
	return 0;
}
