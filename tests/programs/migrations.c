// SPDX-License-Identifier: GPL-2.0
/*
 * migrations COUNT
 *
 * Workers each make at least COUNT writes, whose sizes count up from 1. Meanwhile a
 * real-time thread on each CPU keeps preempting them, and moves them elsewhere.
 */
#include <stdatomic.h>

#include "truth.h"

#define WORKERS	6
/* Only about one move in five catches a worker inside a call, so they go on until this many. */
#define MOVES	80
#define MAX_WRITES	100000

static long count;
static int cpus;
static pid_t workers[WORKERS];
static long writes[WORKERS];
static atomic_int started, finished;
static atomic_long moves;

static void *work(void *slot)
{
	int null = must(open("/dev/null", O_WRONLY));
	char *data = malloc(count + MAX_WRITES);
	long size = 0;

	*(pid_t *)slot = gettid();
	for (started++; started < WORKERS;)
		sched_yield();
	while (size < count || (moves < MOVES && size < MAX_WRITES))
		must(write(null, data, ++size));
	writes[(pid_t *)slot - workers] = size;
	finished++;
	return NULL;
}

static void *shuffle(void *number)
{
	const struct sched_param priority = { .sched_priority = 1 };
	unsigned int seed = (uintptr_t)number;
	cpu_set_t set;

	pin_to(seed);
	must(sched_setscheduler(0, SCHED_FIFO, &priority));
	while (finished < WORKERS) {
		usleep(500 + rand_r(&seed) % 2000);
		CPU_ZERO(&set);
		CPU_SET(rand_r(&seed) % cpus, &set);
		/* It fails if that worker has finished. */
		if (started == WORKERS &&
		    !sched_setaffinity(workers[rand_r(&seed) % WORKERS], sizeof(set), &set))
			moves++;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t last = 0;
	int i;

	if (argc != 2)
		errx(2, "usage: migrations COUNT");
	count = atol(argv[1]);
	cpus = sysconf(_SC_NPROCESSORS_ONLN);
	for (i = 0; i < WORKERS; i++)
		start_thread(work, &workers[i]);
	for (i = 0; i < cpus; i++)
		last = start_thread(shuffle, (void *)(uintptr_t)i);
	pthread_join(last, NULL);

	for (i = 0; i < WORKERS; i++)
		note("worker tid=%d writes=%ld", workers[i], writes[i]);
	note("moved times=%ld", (long)moves);
	return 0;
}
