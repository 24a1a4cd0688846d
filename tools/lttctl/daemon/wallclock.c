// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <time.h>

#include "error.h"
#include "lib/offset.h"
#include "wallclock.h"

#define SECOND			((int64_t)NSEC_PER_SEC)

/* Slewing moves both clocks alike. Less than this is an error of measurement. */
#define SMALLEST_STEP		((int64_t)NSEC_PER_MSEC)
#define MEASURE_WITHIN		(NSEC_PER_MSEC / 4)
#define MEASURE_TRIES		100

/* Later than the kernel lets the clock be set to. */
#define NEVER_SECONDS		9000000000LL

/* False if we were interrupted in every try. */
static bool measure_offset(int64_t *offset)
{
	for (int i = 0; i < MEASURE_TRIES; i++) {
		u64 before = now_ns();
		struct timespec day;

		clock_gettime(CLOCK_REALTIME, &day);
		*offset = day.tv_sec * SECOND + day.tv_nsec - (int64_t)before;
		if (now_ns() - before <= MEASURE_WITHIN)
			return true;
	}
	return false;
}

/* This also clears the last step. It reports ECANCELED then, but still takes effect. */
static void arm(const struct wallclock *clock)
{
	const struct itimerspec never = { .it_value.tv_sec = NEVER_SECONDS };

	timerfd_settime(clock->fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, NULL);
}

void wallclock_open(struct wallclock *clock, const char *metadata)
{
	*clock = (struct wallclock){ .fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC) };
	arm(clock);
	measure_offset(&clock->measured);
	clock->offset = metadata ? metadata_offset(metadata) : clock->measured;
}

void wallclock_close(struct wallclock *clock)
{
	close_fd(&clock->fd);
}

void wallclock_update(struct wallclock *clock)
{
	int64_t measured;

	arm(clock);
	if (!measure_offset(&measured) || llabs(measured - clock->measured) < SMALLEST_STEP)
		return;
	clock->step = measured - clock->measured;
	clock->step_time = now_ns();
	clock->measured = measured;
	clock->offset += clock->step;
}

void wallclock_env(const struct wallclock *clock, int64_t step, char *env)
{
	snprintf(env, WALLCLOCK_ENV_SIZE,
		 "\tclock_step = %" PRId64 ";\n\tclock_step_time = %" PRIu64 ";\n",
		 step, clock->step_time);
}
