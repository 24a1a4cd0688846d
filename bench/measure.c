// SPDX-License-Identifier: GPL-2.0
/*
 * measure WORKLOAD ROUNDS JOBS IDLE_THREADS WARM_UP START DRAIN END
 *
 * Prepare the jobs, run the shell command START, make WARM_UP syscalls, let each
 * job do its rounds, and run DRAIN and END. The commands find the jobs' process
 * groups in $JOBS. Prints the nanoseconds of each step as JSON; under
 * lttvm --icount they are instructions.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "workloads.h"

/* For what a step leaves to RCU, to workqueues and to daemons. */
#define SETTLE_US	50000

/* A job runs when it reads a byte from the gate, and ends when the gate closes. */
static int gate[2], reports[2];

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* The time for which all CPUs together have run any task, up to their last switch. */
static int64_t busy(void)
{
	FILE *file = fopen("/proc/schedstat", "re");
	int64_t sum = 0, time;
	char line[1024];

	if (!file)
		err(1, "/proc/schedstat, of CONFIG_SCHEDSTATS");
	while (fgets(line, sizeof(line), file))
		if (sscanf(line, "cpu%*u %*u %*u %*u %*u %*u %*u %" SCNd64, &time) == 1)
			sum += time;
	fclose(file);
	return sum;
}

static void *idle(void *unused)
{
	pause();
	return unused;
}

static void start_idle_threads(long count)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN);
	pthread_attr_setguardsize(&attr, 0);
	while (count--)
		if (pthread_create(&thread, &attr, idle, NULL))
			errx(1, "cannot make that many threads");
}

static void report(bool fine)
{
	if (write(reports[1], &fine, 1) != 1)
		warn("write");
}

static void end_job(void)
{
	kill(0, SIGKILL);
}

static void fail_job(void)
{
	report(false);
	end_job();
}

static void job(const struct workload *workload, long rounds)
{
	char directory[] = "job-XXXXXX", byte;

	setpgid(0, 0);
	signal(SIGPIPE, SIG_IGN);
	atexit(fail_job);
	close(gate[1]);
	if (!mkdtemp(directory) || chdir(directory))
		err(1, "%s", directory);
	workload->prepare();
	report(true);
	if (read(gate[0], &byte, 1) == 1) {
		workload->run(rounds);
		report(true);
	}
	poll(&(struct pollfd){ .fd = gate[0] }, 1, -1);
	end_job();
}

static bool await_jobs(long count)
{
	bool fine = true;

	while (fine && count--)
		if (read(reports[0], &fine, 1) != 1)
			return false;
	return fine;
}

static void start_jobs(const struct workload *workload, long rounds, long count)
{
	size_t size;
	char *groups;
	FILE *list = open_memstream(&groups, &size);

	if (!list || pipe2(gate, O_CLOEXEC) || pipe2(reports, O_CLOEXEC))
		err(1, "pipe");
	for (long i = 0; i < count; i++) {
		pid_t pid = fork();

		if (pid < 0)
			err(1, "fork");
		if (!pid)
			job(workload, rounds);
		fprintf(list, "%s%d", i ? "," : "", pid);
	}
	fclose(list);
	close(reports[1]);
	setenv("JOBS", groups, 1);
	if (!await_jobs(count))
		errx(1, "%s could not be prepared", workload->name);
}

static void step(int out, const char *name, const char *command)
{
	int64_t busy_before = busy(), before = now();

	if (system(command))
		errx(1, "the tracer did not %s", name);
	dprintf(out, "\"%s\": %" PRId64 ", ", name, now() - before);
	usleep(SETTLE_US);
	dprintf(out, "\"%s_busy\": %" PRId64 ", ", name, busy() - busy_before);
}

int main(int argc, char **argv)
{
	const struct workload *workload = argc == 9 ? find_workload(argv[1]) : NULL;
	int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	int64_t begin, end;
	bool done;
	long jobs;

	if (!strcmp(argv[0], IDLE_PROGRAM))
		return 0;
	if (!workload)
		errx(2, "usage: measure WORKLOAD ROUNDS JOBS IDLE_THREADS WARM_UP START DRAIN END");
	dup2(STDERR_FILENO, STDOUT_FILENO);
	jobs = atol(argv[3]);
	start_jobs(workload, atol(argv[2]), jobs);
	start_idle_threads(atol(argv[4]));
	usleep(SETTLE_US);

	dprintf(out, "{");
	step(out, "start", argv[6]);
	find_workload("getppid")->run(atol(argv[5]));
	usleep(SETTLE_US);
	begin = now();
	dprintf(gate[1], "%*s", (int)jobs, "");
	done = await_jobs(jobs);
	end = now();
	step(out, "drain", argv[7]);
	step(out, "end", argv[8]);
	if (!done)
		errx(1, "%s failed", workload->name);
	dprintf(out, "\"work\": %" PRId64 "}\n", end - begin);
	return 0;
}
