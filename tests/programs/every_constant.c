// SPDX-License-Identifier: GPL-2.0
/* Passes ranges of commands, and each flag, to calls that a seccomp filter then refuses. */
#include <linux/filter.h>
#include <linux/fs.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "truth.h"

struct sweep {
	long call;
	int index;
	long first, count;	/* with no count, each of 32 bits in turn */
	long second;		/* the call's second argument, unless that is swept */
};

#define RANGE(name, index, first, count)	{ SYS_##name, index, first, count, 0 }
#define BITS(name, index)			RANGE(name, index, 0, 0)
#define IOCTL(command)				RANGE(ioctl, 1, command, 1)
#define OPTIONS(level, first, count)		{ SYS_setsockopt, 2, first, count, level }

static const struct sweep sweeps[] = {
	RANGE(lseek, 2, 0, 6), RANGE(fcntl, 1, 0, 40), RANGE(fcntl, 1, 1024, 14),
	RANGE(futex, 1, 0, 14), RANGE(futex, 1, 128, 14), RANGE(futex, 1, 393, 1),
	RANGE(prctl, 0, 0, 64), RANGE(ptrace, 0, 0, 25), RANGE(ptrace, 0, 0x4200, 15),
	RANGE(madvise, 2, 0, 26), RANGE(socket, 0, 0, 46), RANGE(socket, 1, 1, 5),
	RANGE(shutdown, 1, 0, 3), RANGE(clock_getres, 0, 0, 12), RANGE(prlimit64, 1, 0, 16),
	RANGE(getrusage, 0, -1, 3), RANGE(getpriority, 0, 0, 3), RANGE(waitid, 0, 0, 4),
	RANGE(sched_get_priority_max, 0, 0, 7), RANGE(getitimer, 0, 0, 3), RANGE(kill, 1, 0, 32),
	RANGE(kill, 0, -3, 6), RANGE(epoll_ctl, 1, 1, 3), RANGE(fsconfig, 1, 0, 8),
	RANGE(seccomp, 0, 0, 4), RANGE(bpf, 0, 0, 29), RANGE(rt_sigprocmask, 0, 0, 3),
	RANGE(ioctl, 1, 0x5401, 0x52), RANGE(ioctl, 1, 0x8905, 0x42), RANGE(ioctl, 1, 0x125d, 0x23),
	RANGE(ioctl, 1, 0x4c00, 11), RANGE(ioctl, 1, 0x4c80, 3), RANGE(ioctl, 1, 0xb701, 4),
	RANGE(ioctl, 1, 0x2400, 4), IOCTL(FIONREAD), IOCTL(FIONBIO), IOCTL(FIOCLEX),
	IOCTL(TIOCGWINSZ), IOCTL(TIOCSWINSZ), IOCTL(TIOCGPGRP), IOCTL(TIOCSPGRP), IOCTL(TIOCGPTN),
	IOCTL(TIOCSPTLCK), IOCTL(FICLONE), IOCTL(FICLONERANGE), IOCTL(FIDEDUPERANGE), IOCTL(FITRIM),
	IOCTL(FIFREEZE), IOCTL(FITHAW), IOCTL(BLKGETSIZE64), IOCTL(FS_IOC_GETFLAGS),
	IOCTL(FS_IOC_SETFLAGS), IOCTL(FS_IOC_FSGETXATTR), IOCTL(FS_IOC_FSSETXATTR),
	OPTIONS(SOL_SOCKET, 1, 70), OPTIONS(0, 1, 37), OPTIONS(6, 1, 37), OPTIONS(41, 1, 79),
	OPTIONS(17, 100, 5), OPTIONS(270, 1, 12), RANGE(setsockopt, 1, 255, 30),
	BITS(openat, 2), BITS(mprotect, 2), BITS(flock, 1), BITS(mount, 3), BITS(umount2, 1),
	BITS(unshare, 0), BITS(sendto, 3), BITS(wait4, 2), BITS(msync, 2), BITS(mremap, 3),
	BITS(fallocate, 1), BITS(splice, 5), BITS(statx, 2), BITS(statx, 3), BITS(unlinkat, 2),
	BITS(renameat2, 4), BITS(faccessat, 2), BITS(setxattr, 4), BITS(eventfd2, 1),
	BITS(timerfd_create, 1), BITS(inotify_add_watch, 2), BITS(memfd_create, 1),
	BITS(getrandom, 2), BITS(move_mount, 4), BITS(open_tree, 2), BITS(preadv2, 5),
	BITS(io_uring_enter, 3), BITS(pipe2, 1), BITS(accept4, 3), BITS(close_range, 2),
};

static void refuse_all_but_exit(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
	};

	must(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		   &(struct sock_fprog){ ARRAY_SIZE(code), code }));
}

int main(void)
{
	refuse_all_but_exit();
	for (const struct sweep *sweep = sweeps; sweep < sweeps + ARRAY_SIZE(sweeps); sweep++) {
		for (long i = 0; i < (sweep->count ?: 32); i++) {
			long args[6] = { 0, sweep->second };

			args[sweep->index] = sweep->count ? sweep->first + i : (long)(1UL << i);
			syscall(sweep->call, args[0], args[1], args[2], args[3], args[4], args[5]);
		}
	}
	_exit(0);
}
