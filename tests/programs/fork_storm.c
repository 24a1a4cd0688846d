// SPDX-License-Identifier: GPL-2.0
/*
 * fork_storm CHAINS COMMAND...
 *
 * In each chain, a process or a thread makes its successor and ends. So one
 * that has the wrong TIF_KERNEL_TRACE hands it down for ever. The commands run
 * in the midst of this, and after each comes a window in which the chains note
 * their calls, and those that took the flag's slow path are counted.
 */
#include <linux/hw_breakpoint.h>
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

static int chains;

static bool live(long chain)
{
	long long begin;

	if (storm->owed[chain]) {
		begin = now();
		syscall(SYS_getpgrp);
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

static unsigned long kernel_symbol(const char *name)
{
	char *line = NULL, *wanted = format(" %s\n", name);
	FILE *symbols = fopen("/proc/kallsyms", "r");
	size_t size;

	while (symbols && getline(&line, &size, symbols) > 0)
		if (strstr(line, wanted))
			return strtoul(line, NULL, 16);
	errx(1, "the kernel has no %s", name);
}

/* A flag that was left set writes no event, so it takes a breakpoint to see. */
static void observe(int window, unsigned long slow_path)
{
	struct perf_event_attr breakpoint = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(breakpoint),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = slow_path,
		.bp_len = sizeof(long),
	};
	int cpus = sysconf(_SC_NPROCESSORS_ONLN), counters[CPUS_MAX], i;
	long long count, total = 0;

	for (i = 0; i < cpus; i++)
		counters[i] = must(syscall(SYS_perf_event_open, &breakpoint, -1, i, -1, 0));
	storm->window = window;
	for (i = 0; i < chains; i++)
		storm->owed[i] = CALLS;
	for (i = 0; i < chains; i++)
		while (storm->owed[i])
			usleep(2000);
	for (i = 0; i < cpus; i++) {
		must(read(counters[i], &count, sizeof(count)));
		close(counters[i]);
		total += count;
	}
	note("window index=%d slow_calls=%lld", window, total);
}

int main(int argc, char **argv)
{
	unsigned long slow_path = kernel_symbol("syscall_kernel_trace_enter");
	pid_t reaper;
	int i;

	chains = argc > 2 ? atoi(argv[1]) : 0;
	if (chains < 1 || chains > CHAINS_MAX)
		errx(2, "usage: fork_storm CHAINS COMMAND...");
	storm = (void *)must(mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS, -1, 0));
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
		observe(i - 2, slow_path);
	storm->over = true;
	return await_child(reaper) || i < argc;
}
