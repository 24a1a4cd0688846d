// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ring.h"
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

/* The least that a container has: a filter that allows this call. */
static void prepare_seccomp(void)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 1, &allow }))
		err(1, "seccomp");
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

static char file_names[500][sizeof(file_name)];

#define NR_FILES	(long)(sizeof(file_names) / sizeof(*file_names))

static void prepare_files(void)
{
	for (int i = 0; i < NR_FILES; i++) {
		snprintf(file_names[i], sizeof(file_name), "%03d%s", i, file_name + 3);
		close(open_or_die(file_names[i], O_CREAT | O_WRONLY));
	}
}

static void run_files(long rounds)
{
	while (rounds--)
		close(open_or_die(file_names[rounds % NR_FILES], O_RDONLY));
}

static void run_exec(long rounds)
{
	char *const argv[] = { IDLE_PROGRAM, "one", "two", "three", NULL };
	pid_t child;
	int status;

	while (rounds--)
		if (posix_spawn(&child, "/proc/self/exe", NULL, NULL, argv, environ) ||
		    waitpid(child, &status, 0) != child || status)
			errx(1, "cannot run a program");
}

static struct ring ring;
static int ring_file;

static void prepare_uring(void)
{
	ring_file = open_or_die(file_name, O_CREAT | O_RDWR);
	if (write(ring_file, "", 1) != 1)
		err(1, "write");
	ring_open(&ring, 0);
	/* A file on tmpfs is otherwise read by a worker thread. */
	if (fcntl(ring_file, F_SETFL, O_NONBLOCK))
		err(1, "O_NONBLOCK");
}

static void run_uring(long rounds)
{
	char byte;

	while (rounds--) {
		ring_submit(&ring, REQUEST(IORING_OP_READ, .fd = ring_file, .len = 1,
					   .addr = (uintptr_t)&byte));
		if (ring_reap(&ring) != 1)
			err(1, "io_uring");
	}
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

static void spawn(const char *program, char *const argv[], int input, int output)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (child)
		return;
	dup2(input, STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	execvp(program, argv);
	err(1, "%s", program);
}

static void spawn_client(char *const argv[])
{
	int in[2], out[2];

	if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC))
		err(1, "pipe");
	/* Room for a whole batch, so that the feeding does not come between operations. */
	if (fcntl(in[1], F_SETPIPE_SZ, 1 << 20) < 0)
		err(1, "F_SETPIPE_SZ");
	spawn(argv[0], argv, in[0], out[1]);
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

/* A server takes a fixed port, so it gets a network of its own. */
static void start_server(const char *program, char *const argv[])
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int null = open_or_die("/dev/null", O_RDWR | O_CLOEXEC);

	if (unshare(CLONE_NEWNET) ||
	    ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback))
		err(1, "cannot make a network for %s", argv[0]);
	spawn(program, argv, null, null);
	if (system("until grep -q ' 0A ' /proc/net/tcp; do sleep 0.05; done"))
		errx(1, "%s does not listen", argv[0]);
}

static void prepare_tbench(void)
{
	start_server("tbench_srv", (char *[]){ "tbench_srv", NULL });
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

static int redis;

/* One client stores a value, and waits for the answer. */
static void run_redis(long rounds)
{
	char text[64];

	while (rounds--) {
		const int length = sprintf(text, "SET key:%ld value\r\n", rounds % 1000);

		if (write(redis, text, length) != length || read(redis, text, sizeof(text)) != 5)
			errx(1, "redis does not answer");
	}
}

static void prepare_redis(void)
{
	const struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(6379),
		.sin_addr = { htonl(INADDR_LOOPBACK) },
	};

	/* Debian's package of the server would start a service. This is the same program. */
	start_server("redis-check-rdb", (char *[]){ "redis-server", "--save", "", NULL });
	redis = socket(AF_INET, SOCK_STREAM, 0);
	if (connect(redis, (const struct sockaddr *)&address, sizeof(address)))
		err(1, "redis");
	run_redis(1000);
}

const struct workload *find_workload(const char *name)
{
	static const struct workload all[] = {
		{ "nothing", nothing, run_nothing },
		{ "getppid", nothing, run_getppid },
		{ "open", prepare_open, run_open },
		{ "seccomp", prepare_seccomp, run_getppid },
		{ "files", prepare_files, run_files },
		{ "exec", nothing, run_exec },
		{ "uring", prepare_uring, run_uring },
		{ "redis", prepare_redis, run_redis },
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
