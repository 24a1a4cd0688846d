// SPDX-License-Identifier: GPL-2.0
/* Events between two readings of CLOCK_MONOTONIC, whatever befalls that clock. */
#include <sys/timex.h>

#include "truth.h"

#define SOURCES	"/sys/devices/system/clocksource/clocksource0/"
#define MS	1000000LL

static void read_after(long long gap)
{
	static int serial;
	struct timespec time = { gap / (1000 * MS), gap % (1000 * MS) };

	if (gap)
		must(nanosleep(&time, NULL));
	serial--;
	FAIL(EBADF, close, serial);
	expect("fs_close fd=%d ret=%d", serial, -EBADF);
}

/* On each CPU, and across several of the timekeeper's updates. */
static void read_often(void)
{
	int cpu, i;

	for (cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		pin_to(cpu);
		for (i = 0; i < 60; i++)
			read_after(i % 10 ? 0 : 3 * MS);
	}
}

/* The short timestamp wraps at 2^24 ns, and one of 32 bits would at 4.3 s. */
static void gaps(void)
{
	long gap;

	topic("gaps");
	for (gap = 15 * MS; gap < 18 * MS; gap += MS / 4)
		read_after(gap);
	read_after(1L << 25);
	read_after(4400 * MS);
	read_after(0);
}

static void slew(long tick, long frequency)
{
	struct timex change = { .modes = ADJ_TICK | ADJ_FREQUENCY, .tick = tick,
				.freq = frequency };

	must(adjtimex(&change));
	read_often();
	read_after(200 * MS);
}

static void step_wall_clock(int seconds)
{
	struct timex change = { .modes = ADJ_SETOFFSET, .time.tv_sec = seconds };

	must(adjtimex(&change));
	read_often();
}

static void use_source(const char *name)
{
	write_text(SOURCES "current_clocksource", name);
	if (strcmp(read_text(SOURCES "current_clocksource"), name))
		errx(1, "could not switch to %s", name);
	read_often();
	read_after(50 * MS);
}

/* The last that is on offer, which has the lowest rating. */
static char *worst_source(void)
{
	char *all = read_text(SOURCES "available_clocksource"), *name, *last = NULL;

	while ((name = strsep(&all, "\n ")))
		if (*name)
			last = name;
	return format("%s\n", last);
}

int main(void)
{
	char *source = read_text(SOURCES "current_clocksource"), *other = worst_source();
	struct timex before = { };

	must(adjtimex(&before));
	topic("steady");
	read_often();
	gaps();

	/* The limits: a tenth, and 500 ppm more. */
	topic("slewed");
	slew(11000, 500L << 16);
	slew(9000, -(500L << 16));
	slew(before.tick, before.freq);

	topic("stepped");
	step_wall_clock(3600);
	step_wall_clock(-3600);

	note("source name=%s other=%s", quote(source), quote(other));
	if (strcmp(source, other)) {
		topic("other_source");
		use_source(other);
		topic("source_restored");
		use_source(source);
	}
	return 0;
}
