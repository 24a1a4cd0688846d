// SPDX-License-Identifier: GPL-2.0
/*
 * calls WORKLOAD: print the time that one round of it takes, in nanoseconds.
 * Under lttvm --icount, a nanosecond is an instruction.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LOOP_ROUNDS	200000
#define SINGLE_ROUNDS	2001

static const char name[] = "/tmp/a-name-of-thirty-two-bytes.";

_Static_assert(sizeof(name) - 1 == 32, "the target is stated for 32 bytes");

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int open_or_die(const char *path)
{
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

/* The mean, so that changes of packet and any consumer's work are counted. */
static double mean_getppid(void)
{
	int64_t start = now();

	for (int i = 0; i < LOOP_ROUNDS; i++)
		syscall(SYS_getppid);
	return (double)(now() - start) / LOOP_ROUNDS;
}

static int64_t time_open(void)
{
	int64_t start = now();
	int fd = open_or_die(name);
	int64_t end = now();

	close(fd);
	return end - start;
}

static int64_t time_close(void)
{
	int fd = open_or_die(name);
	int64_t start = now();

	close(fd);
	return now() - start;
}

static int64_t time_read(void)
{
	int fd = open_or_die("/dev/zero");
	int64_t start = now(), end;
	char byte;

	if (read(fd, &byte, 1) != 1)
		err(1, "read");
	end = now();
	close(fd);
	return end - start;
}

static int compare(const void *a, const void *b)
{
	int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;

	return (x > y) - (x < y);
}

/* The median, since the cost of freeing files comes in bursts that drift. */
static double median(int64_t (*round)(void))
{
	static int64_t times[SINGLE_ROUNDS];

	for (int i = 0; i < SINGLE_ROUNDS; i++)
		times[i] = round();
	qsort(times, SINGLE_ROUNDS, sizeof(times[0]), compare);
	return (double)times[SINGLE_ROUNDS / 2];
}

/* Two real-time processes of one priority switch at every yield. */
static int64_t time_switch(void)
{
	int64_t start = now();

	sched_yield();
	return (now() - start) / 2;
}

static double median_switch(void)
{
	const struct sched_param param = { .sched_priority = 1 };
	double result;
	pid_t child;

	if (sched_setscheduler(0, SCHED_FIFO, &param))
		err(1, "sched_setscheduler");
	child = fork();
	if (child < 0)
		err(1, "fork");
	while (!child)
		sched_yield();
	result = median(time_switch);
	kill(child, SIGKILL);
	return result;
}

int main(int argc, char **argv)
{
	const char *workload = argc == 2 ? argv[1] : "";
	double result;

	close(creat(name, 0644));
	if (!strcmp(workload, "getppid"))
		result = mean_getppid();
	else if (!strcmp(workload, "open"))
		result = median(time_open);
	else if (!strcmp(workload, "close"))
		result = median(time_close);
	else if (!strcmp(workload, "read"))
		result = median(time_read);
	else if (!strcmp(workload, "switch"))
		result = median_switch();
	else
		errx(2, "usage: calls getppid|open|close|read|switch");
	printf("%.1f\n", result);
	return 0;
}
