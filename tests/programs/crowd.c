// SPDX-License-Identifier: GPL-2.0
/*
 * crowd START STOP
 *
 * Runs the command START with 3,000 threads blocked in read() and 100,000
 * descriptors open, lets every read return, and runs STOP.
 */
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "truth.h"

#define THREADS		3000
#define DESCRIPTORS	100000
#define FIRST_FD	100
#define FILES		3

static char stacks[THREADS][2048] __attribute__((aligned(16)));
static atomic_int returned;
static int ends[2], turn[2];

/* So that a result tells of whose read it is. */
static int size_for(long index)
{
	return 1 + index % 13;
}

static int reader(void *index)
{
	char data[16];

	syscall(SYS_read, ends[0], data, size_for((long)index));
	returned++;
	return 0;
}

static void run_first_on(int cpu, int priority)
{
	pin_to(cpu);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }));
}

/* Bare threads, as glibc's take minutes on an emulated debug kernel. */
static long start_readers(void)
{
	long i, total = 0;
	pid_t tid = 0;

	run_first_on(0, 1);
	for (i = 0; i < THREADS; i++) {
		tid = must(clone(reader, stacks[i] + sizeof(stacks[i]), BARE_THREAD, (void *)i));
		printf("reader tid=%d size=%d\n", tid, size_for(i));
		total += size_for(i);
	}
	fflush(stdout);
	/* They run in order, each until it blocks. */
	await_blocked(tid, SYS_read);
	return total;
}

/* It runs whenever the kernel lets anything run on its CPU. */
static void *ticker(void *cpu)
{
	run_first_on((long)cpu, 2);
	note("ticker tid=%d", gettid());
	while (!returned)
		usleep(10000);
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
		must(dup2(files[i % FILES], FIRST_FD + i));
	note("table pid=%d first=%d count=%d", getpid(), FIRST_FD, DESCRIPTORS);
}

/* Returns when the next command has run. */
static void take_turns(void)
{
	char byte = 0;

	must(write(turn[1], &byte, 1));
	must(read(turn[1], &byte, 1));
}

static void be_crowd(void)
{
	long cpu, total;

	must(pipe(ends));
	open_descriptors();
	total = start_readers();
	for (cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		start_thread(ticker, (void *)cpu);
	take_turns();

	must(write(ends[1], calloc(1, total), total));
	while (returned < THREADS)
		usleep(10000);
	take_turns();
}

int main(int argc, char **argv)
{
	int i, failed = 0;
	char byte;

	if (argc != 3)
		errx(2, "usage: crowd START STOP");
	must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, turn));
	/* Apart, so that no command has to copy and close its descriptors. */
	if (!must(fork())) {
		be_crowd();
		_exit(0);
	}
	close(turn[1]);
	for (i = 1; i < argc && !failed; i++)
		failed = read(turn[0], &byte, 1) != 1 || system(argv[i]) ||
			 write(turn[0], &byte, 1) != 1;
	return failed || await_child(-1);
}
