// SPDX-License-Identifier: GPL-2.0
/*
 * fork_storm CHAINS COMMAND...
 *
 * In each chain, a process or a thread makes its successor and ends. So one
 * that has the wrong TIF_KERNEL_TRACE hands it down for ever. The commands run
 * in the midst of this, and after each comes a window in which the chains note
 * their calls, and those that took the flag's slow path are counted. With
 * NO_FLAG in the environment, for a kernel without the flag, none are counted.
 */
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "truth.h"

#define CHAINS_MAX	8
#define CPUS_MAX	8
#define CALLS		3	/* per chain and window */

static struct {
	atomic_int owed[CHAINS_MAX];
	atomic_int window;
	atomic_bool over;
} *storm;

static int chains, cpus, counters[CPUS_MAX];

static bool live(long chain)
{
	long long begin;

	if (storm->owed[chain]) {
		begin = now();
		syscall(SYS_getppid);
		note("call window=%d tid=%d begin=%lld end=%lld", storm->window, gettid(),
		     begin, now());
		storm->owed[chain]--;
	}
	/* One chain alone is no storm, and need not slow the commands down. */
	if (chains == 1)
		usleep(20000);
	return !storm->over;
}

static void *thread_chain(void *chain)
{
	pthread_detach(pthread_self());
	if (!live((long)chain))
		_exit(0);
	start_thread(thread_chain, chain);
	return NULL;
}

static void start_chain(long chain)
{
	if (must(fork()))
		return;
	if (chain % 2) {
		start_thread(thread_chain, (void *)chain);
		for (;;)
			pause();
	}
	while (live(chain) && !must(fork()))
		;
	_exit(0);
}

/* A flag that was left set writes no event, so it takes a kprobe to see. */
static void plant_counters(void)
{
	struct perf_event_attr probe = {
		.type = atoi(read_text("/sys/bus/event_source/devices/kprobe/type") ?: "-1"),
		.size = sizeof(probe),
		.kprobe_func = (unsigned long)SLOW_PATH,
	};

	for (cpus = 0; cpus < sysconf(_SC_NPROCESSORS_ONLN); cpus++)
		counters[cpus] = must(syscall(SYS_perf_event_open, &probe, -1, cpus, -1,
					      PERF_FLAG_FD_CLOEXEC));
}

static long long slow_calls(void)
{
	long long count, total = 0;
	int cpu;

	for (cpu = 0; cpu < cpus; cpu++) {
		must(read(counters[cpu], &count, sizeof(count)));
		total += count;
	}
	return total;
}

static void observe(int window)
{
	long long before = slow_calls();
	int i;

	storm->window = window;
	for (i = 0; i < chains; i++)
		storm->owed[i] = CALLS;
	for (i = 0; i < chains; i++)
		while (storm->owed[i])
			usleep(2000);
	note("window index=%d slow_calls=%lld", window, slow_calls() - before);
}

int main(int argc, char **argv)
{
	pid_t reaper;
	int i;

	chains = argc > 2 ? atoi(argv[1]) : 0;
	if (chains < 1 || chains > CHAINS_MAX)
		errx(2, "usage: fork_storm CHAINS COMMAND...");
	storm = (void *)must(mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	if (!getenv("NO_FLAG"))
		plant_counters();
	reaper = must(fork());
	if (!reaper) {
		must(prctl(PR_SET_CHILD_SUBREAPER, 1));
		/* Or the commands would starve. */
		must(nice(5));
		for (i = 0; i < chains; i++)
			start_chain(i);
		while (wait(NULL) > 0)
			;
		_exit(0);
	}

	for (i = 2; i < argc && !system(argv[i]); i++)
		observe(i - 2);
	storm->over = true;
	return await_child(reaper) || i < argc;
}
