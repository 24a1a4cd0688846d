// SPDX-License-Identifier: GPL-2.0
/*
 * stuck CASE
 *
 * Threads and processes that wait for each other. It prints "NAME NUMBER" for the ids and
 * addresses involved. Some cases never end.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART	__attribute__((noinline, noclone))

static pthread_mutex_t locks[2];
static pthread_barrier_t meeting;

static void tell(const char *name, uintmax_t number)
{
	dprintf(STDOUT_FILENO, "%s %ju\n", name, number);
}

static void become(const char *name)
{
	pthread_setname_np(pthread_self(), name);
	tell(name, gettid());
}

static pthread_t spawn(void *(*run)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, argument))
		errx(1, "cannot make a thread");
	return thread;
}

static void init_locks(int protocol)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, protocol);
	pthread_mutex_init(&locks[0], &attributes);
	pthread_mutex_init(&locks[1], &attributes);
	tell("lock0", (uintptr_t)&locks[0]);
	tell("lock1", (uintptr_t)&locks[1]);
}

static APART void *sleep_with_the_lock(void *unused)
{
	become("holder");
	pthread_mutex_lock(&locks[0]);
	pthread_barrier_wait(&meeting);
	sleep(1);
	pthread_mutex_unlock(&locks[0]);
	usleep(300000);
	return unused;
}

static APART void held_mutex(int protocol)
{
	pthread_t holder;

	init_locks(protocol);
	holder = spawn(sleep_with_the_lock, NULL);
	pthread_barrier_wait(&meeting);
	pthread_mutex_lock(&locks[0]);
	pthread_join(holder, NULL);
	asm volatile("");
}

static void *take_both(void *first)
{
	become(first == locks ? "left" : "right");
	pthread_mutex_lock(first);
	pthread_barrier_wait(&meeting);
	pthread_mutex_lock(&locks[first == locks]);
	return NULL;
}

static void crossed_mutexes(void)
{
	pthread_t left;

	init_locks(PTHREAD_PRIO_NONE);
	left = spawn(take_both, &locks[0]);
	spawn(take_both, &locks[1]);
	pthread_join(left, NULL);
}

/* The parent waits for the child before it reads, and the child has more to write than fits. */
static void full_pipe(void)
{
	/* A pipe holds 16 pages, and a page may have 64 KiB. */
	static char bytes[2 << 20];
	int ends[2];

	if (pipe(ends))
		err(1, "pipe");
	if (!fork()) {
		become("child");
		close(ends[0]);
		exit(write(ends[1], bytes, sizeof(bytes)) < 0);
	}
	close(ends[1]);
	wait(NULL);
}

/* Each reads first. With @helper, another thread of the child's could still write. */
static void both_read(int helper)
{
	int ends[2], own;
	char byte;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		err(1, "socketpair");
	own = !fork();
	if (own)
		become("child");
	if (own && helper)
		spawn((void *(*)(void *))(void (*)(void))pause, NULL);
	close(ends[!own]);
	exit(read(ends[own], &byte, 1) < 0);
}

static void lock_file(int fd, int posix)
{
	const struct flock whole = { .l_type = F_WRLCK };

	if (posix ? fcntl(fd, F_SETLKW, &whole) : flock(fd, LOCK_EX))
		err(1, "cannot lock");
}

static void held_file(int posix)
{
	int fd = open("/tmp/stuck.lock", O_RDWR | O_CREAT, 0600);
	struct stat file;

	fstat(fd, &file);
	tell("dev", file.st_dev);
	tell("ino", file.st_ino);
	lock_file(fd, posix);
	if (!fork()) {
		become("child");
		close(fd);
		lock_file(open("/tmp/stuck.lock", O_RDWR), posix);
		exit(0);
	}
	sleep(1);
	close(fd);
	wait(NULL);
}

static void *read_terminal(void *fd)
{
	char line[8];

	become("holder");
	return read(*(int *)fd, line, sizeof(line)) < 0 ? fd : NULL;
}

static void *type_later(void *fd)
{
	sleep(1);
	return write(*(int *)fd, "a\nb\n", 4) < 0 ? fd : NULL;
}

/* A terminal's reader holds a mutex of the kernel's while it waits. */
static void held_terminal(void)
{
	int master = posix_openpt(O_RDWR), slave;
	char line[8];

	if (master < 0 || unlockpt(master))
		err(1, "cannot open a terminal");
	slave = open(ptsname(master), O_RDWR | O_NOCTTY);
	spawn(read_terminal, &slave);
	usleep(500000);
	spawn(type_later, &master);
	if (read(slave, line, sizeof(line)) < 0)
		err(1, "read");
}

/* An event loop that appends to @path for each of its events, and syncs it once. */
static void syncing_server(const char *path)
{
	const int fd = open(path, O_WRONLY), poller = epoll_create1(0);
	static char record[1 << 18];
	struct epoll_event event;

	for (int i = 0; i < 64; i++) {
		epoll_wait(poller, &event, 1, 5);
		if (write(fd, record, sizeof(record)) < 0 || (i == 60 && fsync(fd)))
			err(1, "%s", path);
	}
}

/* An event loop that waits for long, and later sleeps where it should wait. */
static void sleepy_server(void)
{
	const int poller = epoll_create1(0);
	struct epoll_event event;

	epoll_wait(poller, &event, 1, 1200);
	epoll_wait(poller, &event, 1, 1);
	sleep(1);
	epoll_wait(poller, &event, 1, 1);
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";

	pthread_barrier_init(&meeting, NULL, 2);
	tell("main", gettid());
	if (!strcmp(name, "mutex") || !strcmp(name, "pi"))
		held_mutex(*name == 'p' ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
	else if (!strcmp(name, "crossed"))
		crossed_mutexes();
	else if (!strcmp(name, "pipe"))
		full_pipe();
	else if (!strcmp(name, "sockets") || !strcmp(name, "helped"))
		both_read(*name == 'h');
	else if (!strcmp(name, "flock") || !strcmp(name, "posix"))
		held_file(*name == 'p');
	else if (!strcmp(name, "terminal"))
		held_terminal();
	else if (!strcmp(name, "loop"))
		sleepy_server();
	else if (!strcmp(name, "fsync") && argc > 2)
		syncing_server(argv[2]);
	else
		errx(2, "unknown case '%s'", name);
	return 0;
}
