// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workloads.h"

static void nothing(void)
{
}

static void run_nothing(long rounds __attribute__((unused)))
{
}

static void run_getppid(long rounds)
{
	while (rounds--)
		syscall(SYS_getppid);
}

static int open_or_die(const char *path, int flags)
{
	int fd = open(path, flags, 0600);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static const char file_name[] = "a-name-that-has-thirty-two-bytes";

_Static_assert(sizeof(file_name) - 1 == 32, "fs_open's target is stated for 32 bytes");

static void prepare_open(void)
{
	close(open_or_die(file_name, O_CREAT | O_WRONLY));
}

static void run_open(long rounds)
{
	while (rounds--)
		close(open_or_die(file_name, O_RDONLY));
}

static int zeroes;

static void prepare_read(void)
{
	zeroes = open_or_die("/dev/zero", O_RDONLY);
}

static void run_read(long rounds)
{
	char byte;

	while (rounds--)
		if (read(zeroes, &byte, 1) != 1)
			err(1, "read");
}

/* Long reads, so that nearly all of the time is in the kernel and hardly any in its entry. */
static void run_kernel(long rounds)
{
	static char bytes[1 << 20];

	while (rounds--)
		if (read(zeroes, bytes, sizeof(bytes)) < 0)
			err(1, "read");
}

static void run_spin(long rounds)
{
	for (long i = 0; i < 100000 * rounds; i++)
		asm volatile("");
}

static int starter[2];

/* Two real-time processes of one priority on one CPU switch at every yield. */
static void prepare_switch(void)
{
	cpu_set_t cpus;
	long yields;
	pid_t child;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (pipe(starter) || sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		err(1, "cannot set up two real-time processes");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (child)
		return;
	if (read(starter[0], &yields, sizeof(yields)) == sizeof(yields))
		while (yields--)
			sched_yield();
	pause();
}

static void run_switch(long rounds)
{
	long yields = rounds / 2;

	if (write(starter[1], &yields, sizeof(yields)) != sizeof(yields))
		err(1, "write");
	while (yields--)
		sched_yield();
}

/*
 * tbench and dbench run for a time, not for an amount of work. So their client
 * gets its list of operations through a pipe, each batch followed by one that
 * it does not know. Its complaint says that the batch is done.
 */
static FILE *to_client, *from_client;

static void spawn(char *const argv[], int input, int output)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (child)
		return;
	dup2(input, STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	execvp(argv[0], argv);
	err(1, "%s", argv[0]);
}

static void spawn_client(char *const argv[])
{
	int in[2], out[2];

	if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC))
		err(1, "pipe");
	/* Room for a whole batch, so that the feeding does not come between operations. */
	if (fcntl(in[1], F_SETPIPE_SZ, 1 << 20) < 0)
		err(1, "F_SETPIPE_SZ");
	spawn(argv, in[0], out[1]);
	close(in[0]);
	close(out[1]);
	to_client = fdopen(in[1], "w");
	from_client = fdopen(out[0], "r");
}

static void feed(const char *path)
{
	int fd = open_or_die(path, O_RDONLY);
	char line[256] = "";
	struct stat file;
	void *text;

	if (fstat(fd, &file))
		err(1, "%s", path);
	text = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (text == MAP_FAILED)
		err(1, "%s", path);
	fwrite(text, 1, file.st_size, to_client);
	fputs("EndOfBatch NT_STATUS_OK\n", to_client);
	fflush(to_client);
	while (!strstr(line, "Unknown operation EndOfBatch"))
		if (!fgets(line, sizeof(line), from_client) || strstr(line, "ERROR"))
			errx(1, "the client failed: %s", line);
}

/* tbench_srv takes a fixed port on every address, so it gets a network of its own. */
static void prepare_tbench(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int null = open_or_die("/dev/null", O_RDWR | O_CLOEXEC);

	if (unshare(CLONE_NEWNET) ||
	    ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback))
		err(1, "cannot make a network for tbench");
	spawn((char *[]){ "tbench_srv", NULL }, null, null);
	if (system("until grep -q ' 0A ' /proc/net/tcp; do sleep 0.05; done"))
		errx(1, "tbench_srv does not listen");
	spawn_client((char *[]){ "tbench", "-c", "/dev/stdin", "1", "127.0.0.1", NULL });
	feed("../warm-up");
}

static void prepare_dbench(void)
{
	spawn_client((char *[]){ "dbench", "-c", "/dev/stdin", "1", NULL });
	feed("../warm-up");
}

/* The file has a line for each round. */
static void run_batch(long rounds __attribute__((unused)))
{
	feed("../batch");
}

const struct workload *find_workload(const char *name)
{
	static const struct workload all[] = {
		{ "nothing", nothing, run_nothing },
		{ "getppid", nothing, run_getppid },
		{ "open", prepare_open, run_open },
		{ "read", prepare_read, run_read },
		{ "kernel", prepare_read, run_kernel },
		{ "spin", nothing, run_spin },
		{ "switch", prepare_switch, run_switch },
		{ "tbench", prepare_tbench, run_batch },
		{ "dbench", prepare_dbench, run_batch },
		{ }
	};

	for (const struct workload *workload = all; workload->name; workload++)
		if (!strcmp(workload->name, name))
			return workload;
	return NULL;
}
