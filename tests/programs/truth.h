/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A workload's own record of what it did, which harness/truth.py reads.
 *
 * Each line of it is "kind key=value ...". A value is a number, a label, or a
 * string in single quotes. A step is something done between two readings of
 * the clock, and is followed by the events that it must have caused.
 */
#ifndef TRUTH_H
#define TRUTH_H

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/sched.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "arch/arch.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define PAGE			((long)getpagesize())
#define BARE_THREAD		(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)

/* Half of all 32-bit addresses are negative too. */
static inline bool is_error(long ret)
{
	return ret < 0 && ret > -4096;
}

static inline long must_succeed(long ret, const char *what)
{
	if (is_error(ret))
		err(1, "%s", what);
	return ret;
}

#define must(call)	must_succeed((long)(call), #call)

/* Workloads are short-lived, so no string is ever freed. */
__attribute__((format(printf, 1, 2)))
static inline char *format(const char *pattern, ...)
{
	va_list args;
	char *text;

	va_start(args, pattern);
	must(vasprintf(&text, pattern, args));
	va_end(args);
	return text;
}

static inline char *quote(const char *text)
{
	char *quoted = malloc(3 * strlen(text) + 3), *end = quoted;
	const unsigned char *byte;

	*end++ = '\'';
	for (byte = (const void *)text; *byte; byte++) {
		if (isgraph(*byte) && *byte != '%')
			*end++ = *byte;
		else
			end += sprintf(end, "%%%02x", *byte);
	}
	strcpy(end, "'");
	return quoted;
}

/* One write, so that threads and processes can share the record. */
static inline void put_line(char *line)
{
	must(write(STDOUT_FILENO, line, strlen(line)));
	free(line);
}

#define note(pattern, ...)	put_line(format(pattern "\n", ##__VA_ARGS__))
#define topic(name)		note("topic name=%s", name)
#define expect(...)		note("expect " __VA_ARGS__)

static inline long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static __thread long long step_began;

static inline void step_begin(void)
{
	step_began = now();
}

/* Returns the result as the kernel gave it. @error is the one intended, or 0. */
static inline long step_end(const char *call, int line, int error, long ret)
{
	long long end = now();

	if (ret == -1)
		ret = -errno;
	if (error ? ret != -error : is_error(ret))
		errx(1, "line %d: result %ld, but error %d was intended", line, ret, error);
	note("step line=%d call=%s pid=%d tid=%d begin=%lld end=%lld ret=%ld",
	     line, call, getpid(), gettid(), step_began, end, ret);
	return ret;
}

/* A step that is exactly one syscall; its arguments must make no other. */
#define FAIL_AS(error, name, ...)					\
	(step_begin(), step_end(#name, __LINE__, error, syscall(SYS_##name, ##__VA_ARGS__)))
/* By way of another, so that a macro of arch/calls.h can stand for the arguments. */
#define FAIL(...)	FAIL_AS(__VA_ARGS__)
#define CALL(...)	FAIL(0, __VA_ARGS__)

/* A step of any number of syscalls. */
#define STEP(action)	(step_begin(), step_end("any", __LINE__, 0, action))

static inline char *link_target(const char *path)
{
	char target[PATH_MAX] = "";

	return readlink(path, target, sizeof(target) - 1) < 0 ? NULL : strdup(target);
}

/* Empty if the file's path is too long to have a name. */
static inline char *path_of(int fd)
{
	return quote(link_target(format("/proc/thread-self/fd/%d", fd)) ?: "");
}

static inline struct stat status_of(int fd)
{
	struct stat status;

	must(fstat(fd, &status));
	return status;
}

static inline unsigned long ino_of(int fd)
{
	return status_of(fd).st_ino;
}

/* A negative @fd stands for no file. */
static inline char *identity_of(int fd)
{
	if (fd < 0)
		return "dev=0 ino=0";
	return format("dev=%lu ino=%lu", (unsigned long)status_of(fd).st_dev, ino_of(fd));
}

static inline void expect_install(int fd)
{
	expect("fs_fd_install fd=%d filename=%s flags=%ld mode=%u %s", fd, path_of(fd),
	       must(fcntl(fd, F_GETFL)), status_of(fd).st_mode, identity_of(fd));
}

static inline void expect_open(int fd, int dirfd, const char *name, int flags, int mode)
{
	expect("fs_open fd=%d filename=%s dirfd=%d flags=%d mode=%d %s", fd, quote(name),
	       dirfd, flags | FORCED_O_LARGEFILE, mode, identity_of(fd));
	if (fd >= 0)
		expect_install(fd);
}

static inline int make_file(const char *name, off_t size)
{
	int fd = must(open(name, O_RDWR | O_CREAT | O_TRUNC, 0644));

	must(ftruncate(fd, size));
	return fd;
}

static inline int make_directory(const char *name)
{
	must(mkdir(name, 0755));
	return must(open(name, O_RDONLY | O_DIRECTORY));
}

/* The first 64 KiB. */
static inline char *read_text(const char *path)
{
	static __thread char text[65536];
	int fd = open(path, O_RDONLY);
	ssize_t size = 0, got;

	if (fd < 0)
		return NULL;
	while ((got = read(fd, text + size, sizeof(text) - 1 - size)) > 0)
		size += got;
	close(fd);
	return strndup(text, size);
}

static inline void write_text(const char *path, const char *text)
{
	int fd = must_succeed(open(path, O_WRONLY), path);

	must_succeed(write(fd, text, strlen(text)), path);
	close(fd);
}

static inline void pin_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set));
}

static inline pthread_t start_thread(void *(*function)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 << 10);
	errno = pthread_create(&thread, &attributes, function, argument);
	if (errno)
		err(1, "pthread_create");
	return thread;
}

/* Like fork(), which takes no flags; clone()'s arguments have no one order. */
static inline pid_t fork_with(int flags)
{
	struct clone_args args = { .flags = flags, .exit_signal = SIGCHLD };

	return must(syscall(SYS_clone3, &args, sizeof(args)));
}

/* pause(), by a syscall that every ABI has. */
static inline int block_in_ppoll(void)
{
	return syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0L);
}

static inline void await_blocked(pid_t tid, long number)
{
	char *path = format("/proc/%d/syscall", tid), *wanted = format("%ld ", number);

	while (strncmp(read_text(path) ?: "", wanted, strlen(wanted)))
		usleep(1000);
}

static inline int await_child(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, __WALL | WUNTRACED));
	return status;
}

#endif /* TRUTH_H */
