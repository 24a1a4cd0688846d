// SPDX-License-Identifier: GPL-2.0
/*
 * crowd START STOP
 *
 * Runs the command START with 3,000 threads blocked in read() and 100,000
 * descriptors open, lets every read return, and runs STOP.
 */
#include <stdatomic.h>
#include <sys/resource.h>

#include "truth.h"

#define THREADS		3000
#define DESCRIPTORS	100000
#define FIRST_FD	100
#define FILES		3

static volatile pid_t tids[THREADS];
static atomic_int returned;
static int ends[2];

/* So that a result tells of whose read it is. */
static int size_for(long index)
{
	return 1 + index % 13;
}

static void *reader(void *index)
{
	char data[16];

	tids[(long)index] = gettid();
	must(read(ends[0], data, size_for((long)index)));
	returned++;
	pause();
	return NULL;
}

/* It runs whenever the kernel lets anything run on its CPU. */
static void *ticker(void *cpu)
{
	pin_to((long)cpu);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	note("ticker tid=%d", gettid());
	while (!returned)
		usleep(5000);
	return NULL;
}

static void open_descriptors(void)
{
	struct rlimit limit = { 2 * DESCRIPTORS, 2 * DESCRIPTORS };
	int files[FILES], i;

	must(setrlimit(RLIMIT_NOFILE, &limit));
	for (i = 0; i < FILES; i++) {
		files[i] = make_file(format("file%d", i), 0);
		note("file path=%s ino=%lu", path_of(files[i]), ino_of(files[i]));
	}
	for (i = 0; i < DESCRIPTORS; i++)
		must(dup3(files[i % FILES], FIRST_FD + i, O_CLOEXEC));
	note("table pid=%d first=%d count=%d", getpid(), FIRST_FD, DESCRIPTORS);
}

int main(int argc, char **argv)
{
	long i, total = 0;
	sigset_t signals;

	if (argc != 3)
		errx(2, "usage: crowd START STOP");
	/* Or the end of a command would interrupt some thread's read. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	must(sigprocmask(SIG_BLOCK, &signals, NULL));
	must(pipe2(ends, O_CLOEXEC));
	open_descriptors();
	for (i = 0; i < THREADS; i++)
		start_thread(reader, (void *)i);
	for (i = 0; i < THREADS; i++) {
		while (!tids[i])
			usleep(1000);
		await_blocked(tids[i], SYS_read);
		note("reader tid=%d size=%d", tids[i], size_for(i));
		total += size_for(i);
	}
	for (i = 0; i < sysconf(_SC_NPROCESSORS_ONLN); i++)
		start_thread(ticker, (void *)i);

	if (system(argv[1]))
		return 1;
	must(write(ends[1], calloc(1, total), total));
	while (returned < THREADS)
		usleep(10000);
	return !!system(argv[2]);
}
