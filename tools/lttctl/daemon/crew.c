// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>

#include "crew.h"

static struct {
	pthread_mutex_t lock;
	pthread_cond_t begun, ended;
	void (*work)(void *data, size_t job);
	void *data;
	size_t count, taken, done;
	size_t helpers;
} crew = {
	.lock = PTHREAD_MUTEX_INITIALIZER,
	.begun = PTHREAD_COND_INITIALIZER,
	.ended = PTHREAD_COND_INITIALIZER,
};

/* With the lock held, which is dropped during each job. */
static void take_jobs(void)
{
	while (crew.taken < crew.count) {
		const size_t job = crew.taken++;

		pthread_mutex_unlock(&crew.lock);
		crew.work(crew.data, job);
		pthread_mutex_lock(&crew.lock);
		if (++crew.done == crew.count)
			pthread_cond_signal(&crew.ended);
	}
}

static void *help(void *unused)
{
	pthread_mutex_lock(&crew.lock);
	for (;;) {
		take_jobs();
		pthread_cond_wait(&crew.begun, &crew.lock);
	}
	return unused;
}

void crew_run(void (*work)(void *data, size_t job), void *data, size_t count)
{
	pthread_t thread;

	pthread_mutex_lock(&crew.lock);
	crew.work = work;
	crew.data = data;
	crew.count = count;
	crew.taken = 0;
	crew.done = 0;
	/* If there can be no more threads, those that exist do all the jobs. */
	while (crew.helpers + 1 < count && !pthread_create(&thread, NULL, help, NULL)) {
		pthread_detach(thread);
		crew.helpers++;
	}
	for (size_t i = 1; i < count; i++)
		pthread_cond_signal(&crew.begun);
	take_jobs();
	while (crew.done < count)
		pthread_cond_wait(&crew.ended, &crew.lock);
	pthread_mutex_unlock(&crew.lock);
}
