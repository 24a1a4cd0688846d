// SPDX-License-Identifier: GPL-2.0
/*
 * A process whose threads have names of their own, as in a JVM. One of them
 * fails to open a file, and then crashes. Prints each such process's pid, and
 * whether wait() saw a core.
 */
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "truth.h"

#define PROCESSES	4

static void *idle(void *name)
{
	must(prctl(PR_SET_NAME, name));
	pause();
	return NULL;
}

static void *crash(void *name)
{
	must(prctl(PR_SET_NAME, name));
	if (open("/no/app.properties", O_RDONLY) < 0)
		raise(SIGSEGV);
	return NULL;
}

static void start(void *(*function)(void *), const char *name)
{
	pthread_attr_t small;
	pthread_t thread;

	/* The stacks are written to the core. */
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	errno = pthread_create(&thread, &small, function, (void *)name);
	if (errno)
		err(1, "pthread_create");
}

int main(void)
{
	int status;

	must(chdir("/tmp"));
	for (int i = 0; i < PROCESSES; i++) {
		/* The first leaves no core. */
		struct rlimit limit = { i ? RLIM_INFINITY : 0, RLIM_INFINITY };
		pid_t pid = must(fork());

		if (!pid) {
			must(setrlimit(RLIMIT_CORE, &limit));
			start(idle, "collector");
			start(idle, "compiler");
			start(crash, "worker");
			pause();
		}
		must(waitpid(pid, &status, 0));
		dprintf(STDOUT_FILENO, "%d %d\n", pid, !!WCOREDUMP(status));
		unlink("core");
	}
	return 0;
}
