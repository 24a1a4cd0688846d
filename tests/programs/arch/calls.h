/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Syscalls that not every ABI has, for CALL() and FAIL(). Each expands to the
 * name and the arguments of the oldest call that does the job here.
 */
#ifdef SYS_open
#define OPEN(...)		open, __VA_ARGS__
#define CREAT(name, mode)	creat, name, mode
#define ACCESS(name, mode)	access, name, mode
#define MKDIR(name, mode)	mkdir, name, mode
#define RMDIR(name)		rmdir, name
#define LINK(from, to)		link, from, to
#define SYMLINK(from, to)	symlink, from, to
#define RENAME(from, to)	rename, from, to
#define UNLINK(name)		unlink, name
#define CHMOD(name, mode)	chmod, name, mode
#define DUP2(from, to)		dup2, from, to
#define PIPE(ends)		pipe, ends
#else
#define OPEN(...)		openat, AT_FDCWD, __VA_ARGS__
#define CREAT(name, mode)	OPEN(name, O_WRONLY | O_CREAT | O_TRUNC, mode)
#define ACCESS(name, mode)	faccessat, AT_FDCWD, name, mode
#define MKDIR(name, mode)	mkdirat, AT_FDCWD, name, mode
#define RMDIR(name)		unlinkat, AT_FDCWD, name, AT_REMOVEDIR
#define LINK(from, to)		linkat, AT_FDCWD, from, AT_FDCWD, to, 0
#define SYMLINK(from, to)	symlinkat, from, AT_FDCWD, to
#define RENAME(from, to)	RENAMEAT(AT_FDCWD, from, AT_FDCWD, to)
#define UNLINK(name)		unlinkat, AT_FDCWD, name, 0
#define CHMOD(name, mode)	fchmodat, AT_FDCWD, name, mode
#define DUP2(from, to)		dup3, from, to, 0
#define PIPE(ends)		pipe2, ends, 0
#define STAT(name, status)	FSTATAT(AT_FDCWD, name, status, 0)
#define LSTAT(name, status)	FSTATAT(AT_FDCWD, name, status, AT_SYMLINK_NOFOLLOW)
#define CHOWN(...)		fchownat, AT_FDCWD, __VA_ARGS__, 0
#endif

/* The architecture defines WIDE(), which spreads 64 bits over its registers. */
#if __SIZEOF_LONG__ == 4
#define STAT(name, status)	stat64, name, status
#define LSTAT(name, status)	lstat64, name, status
#define FSTAT(fd, status)	fstat64, fd, status
#define FSTATAT(...)		fstatat64, __VA_ARGS__
#define CHOWN(...)		chown32, __VA_ARGS__
#define FCHOWN(...)		fchown32, __VA_ARGS__
#define TRUNCATE(name, size)	truncate64, name, WIDE(size)
#define FTRUNCATE(fd, size)	ftruncate64, fd, WIDE(size)
#define MMAP(address, size, prot, flags, fd, offset)			\
	mmap2, address, size, prot, flags, fd, (long)((offset) / 4096)
#else
#define WIDE(value)		(long)(value)
#define FSTAT(fd, status)	fstat, fd, status
#define FSTATAT(...)		newfstatat, __VA_ARGS__
#define FCHOWN(...)		fchown, __VA_ARGS__
#define TRUNCATE(name, size)	truncate, name, WIDE(size)
#define FTRUNCATE(fd, size)	ftruncate, fd, WIDE(size)
#endif

#ifndef STAT
#define STAT(name, status)	stat, name, status
#define LSTAT(name, status)	lstat, name, status
#define CHOWN(...)		chown, __VA_ARGS__
#endif

#ifndef RENAMEAT
#define RENAMEAT(...)		renameat, __VA_ARGS__
#endif

#ifndef MMAP
#define MMAP(...)		mmap, __VA_ARGS__
#endif

#ifndef ACCEPT
#define ACCEPT(...)		accept, __VA_ARGS__
#endif

/* The multiplexers, where there are any: 1 is socket, and 23 is shmget. */
#ifdef SYS_socketcall
#define SOCKET(...)		socketcall, 1, ((long []){ __VA_ARGS__ })
#define SHMGET(...)		ipc, 23, __VA_ARGS__
#else
#define SOCKET(...)		socket, __VA_ARGS__
#define SHMGET(...)		shmget, __VA_ARGS__
#endif
