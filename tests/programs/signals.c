// SPDX-License-Identifier: GPL-2.0
/* Signals that are sent in several ways, and meet several fates. */
#include <sys/time.h>

#include "truth.h"

static volatile sig_atomic_t caught;

static void handler(int sig)
{
	caught = sig;
}

static void expect_sent(int sig, int code, pid_t target, bool group, pid_t sender,
			const char *result)
{
	expect("signal_generate sig=%d code=%d tid=%d pid=%d group=%d sender_tid=%d sender_pid=%d result=%s",
	       sig, code, target, target, group, sender, sender ? getpid() : 0, result);
}

static void expect_caught(int sig, int code)
{
	expect("signal_deliver sig=%d code=%d handler=%lu", sig, code, (unsigned long)handler);
}

static int await_alarm(void)
{
	struct itimerval soon = { .it_value.tv_usec = 20000 };

	must(setitimer(ITIMER_REAL, &soon, NULL));
	while (caught != SIGALRM)
		usleep(1000);
	return 0;
}

static void *terminate_child(void *unused)
{
	pid_t child = must(fork());

	if (!child)
		_exit(block_in_ppoll());
	await_blocked(child, SYS_ppoll);
	note("victim pid=%d", child);

	topic("fatal");
	STEP((kill(child, SIGTERM), await_child(child)));
	expect_sent(SIGTERM, SI_USER, child, true, gettid(), "queued");
	return unused;
}

int main(void)
{
	pid_t self = getpid();
	sigset_t blocked;

	signal(SIGUSR1, handler);
	signal(SIGALRM, handler);
	signal(SIGRTMAX, handler);
	signal(SIGUSR2, SIG_IGN);

	topic("own");
	STEP(kill(self, SIGUSR1));
	expect_sent(SIGUSR1, SI_USER, self, true, self, "queued");
	expect_caught(SIGUSR1, SI_USER);
	STEP(tgkill(self, self, SIGUSR1));
	expect_sent(SIGUSR1, SI_TKILL, self, false, self, "queued");
	expect_caught(SIGUSR1, SI_TKILL);
	STEP(sigqueue(self, SIGRTMAX, (union sigval){ }));
	expect_sent(SIGRTMAX, SI_QUEUE, self, true, self, "queued");
	expect_caught(SIGRTMAX, SI_QUEUE);
	CALL(kill, self, SIGUSR2);
	expect_sent(SIGUSR2, SI_USER, self, true, self, "ignored");

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	must(sigprocmask(SIG_BLOCK, &blocked, NULL));
	CALL(kill, self, SIGUSR1);
	expect_sent(SIGUSR1, SI_USER, self, true, self, "queued");
	CALL(kill, self, SIGUSR1);
	expect_sent(SIGUSR1, SI_USER, self, true, self, "already_pending");
	STEP(sigprocmask(SIG_UNBLOCK, &blocked, NULL));
	expect_caught(SIGUSR1, SI_USER);

	topic("timer");
	STEP(await_alarm());
	expect_sent(SIGALRM, SI_KERNEL, self, true, 0, "queued");
	expect_caught(SIGALRM, SI_KERNEL);

	pthread_join(start_thread(terminate_child, NULL), NULL);
	return 0;
}
