// SPDX-License-Identifier: GPL-2.0
/* Print the least time that a getppid() took: under --icount, its instructions. */
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CALLS	100
#define TRIES	50

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(void)
{
	long long least = LLONG_MAX;

	for (int try = 0; try < TRIES; try++) {
		long long elapsed = -now();

		for (int call = 0; call < CALLS; call++)
			getppid();
		elapsed += now();
		if (elapsed < least)
			least = elapsed;
	}
	printf("%lld\n", least / CALLS);
	return 0;
}
