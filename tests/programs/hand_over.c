// SPDX-License-Identifier: GPL-2.0
/* Real-time threads on one CPU, whose switches are therefore known. */
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "truth.h"

#define CPU	1
#define LOW	10
#define HIGH	20
#define NAPS	25

static volatile pid_t high_tid;
static int ends[2];
static char byte;

static void become(const char *name, int priority)
{
	must(prctl(PR_SET_NAME, name));
	pin_to(CPU);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }));
}

static void *high(void *unused)
{
	become("high", HIGH);
	high_tid = gettid();
	while (must(read(ends[0], &byte, 1)))
		;
	return unused;
}

/* The kernel counts priorities downwards, from 99 for real time. */
static char *side(const char *which, bool is_high)
{
	return format("%1$s_tid=%2$d %1$s_pid=%3$d %1$s_comm='%4$s' %1$s_prio=%5$d", which,
		      is_high ? high_tid : gettid(), getpid(), is_high ? "high" : "low",
		      99 - (is_high ? HIGH : LOW));
}

static long nap(void)
{
	struct rusage before, after;
	int i;

	must(getrusage(RUSAGE_THREAD, &before));
	for (i = 0; i < NAPS; i++)
		usleep(5000);
	must(getrusage(RUSAGE_THREAD, &after));
	return after.ru_nvcsw - before.ru_nvcsw;
}

static long voluntary_switches(pid_t tid)
{
	static const char key[] = "\nvoluntary_ctxt_switches:";

	return atol(strstr(read_text(format("/proc/%d/status", tid)), key) + strlen(key));
}

/* To move a running thread is the work of a kernel thread on its CPU. */
static long move_about(void)
{
	char *name = format("migration/%d\n", CPU);
	pid_t tid = 1;
	long before;
	int i;

	while (strcmp(read_text(format("/proc/%d/comm", tid)) ?: "", name))
		tid++;
	note("mover tid=%d", tid);
	before = voluntary_switches(tid);
	for (i = 0; i < 5; i++) {
		pin_to(!CPU);
		pin_to(CPU);
	}
	return voluntary_switches(tid) - before;
}

int main(void)
{
	pthread_t thread;

	/* Or a page that has to be read in would be one more sleep. */
	must(mlockall(MCL_CURRENT));
	must(pipe(ends));
	become("low", LOW);
	thread = start_thread(high, NULL);
	while (!high_tid)
		usleep(1000);
	await_blocked(high_tid, SYS_read);
	note("threads low=%d high=%d", gettid(), high_tid);

	topic("preempt");
	STEP(write(ends[1], &byte, 1));
	expect("sched_waking tid=%d waker_tid=%d", high_tid, gettid());
	expect("sched_wakeup tid=%d target_cpu=%d", high_tid, CPU);
	expect("sched_switch %s %s prev_state=running", side("next", true), side("prev", false));
	expect("sched_switch %s %s prev_state=sleeping", side("prev", true), side("next", false));

	topic("naps");
	STEP(nap());
	topic("moves");
	STEP(move_about());

	close(ends[1]);
	pthread_join(thread, NULL);
	return 0;
}
