// SPDX-License-Identifier: GPL-2.0
/*
 * produce [-c CPU] [-d MICROSECONDS] [-r FILE] TAG COUNT
 *
 * Make events that are numbered from 1, so that a reader can tell which are
 * missing. They are marks with the text "TAG N"; or, for the tag "seek", calls
 * of lseek() that return N, which need no privilege.
 *
 * A COUNT of 0 means until SIGTERM. FILE is created after the first event.
 * Prints the process id and the number of events made.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/ltt.h>

static volatile sig_atomic_t ending;

static void end(int number)
{
	ending = number;
}

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %d", cpu);
}

static int put_mark(int fd, const char *tag, long number)
{
	char text[LTT_MARK_SIZE];
	struct ltt_mark request = { .text = (uintptr_t)text };

	snprintf(text, sizeof(text), "%s %ld", tag, number);
	return ioctl(fd, LTT_IOC_MARK, &request);
}

int main(int argc, char **argv)
{
	long count, delay = 0, made = 0;
	const char *ready = NULL, *tag;
	int option, fd;
	bool seek;

	while ((option = getopt(argc, argv, "c:d:r:")) != -1) {
		if (option == 'c')
			pin(atoi(optarg));
		else if (option == 'd')
			delay = atol(optarg);
		else if (option == 'r')
			ready = optarg;
		else
			return 2;
	}
	if (argc - optind != 2)
		errx(2, "give a tag and a count");
	tag = argv[optind];
	count = atol(argv[optind + 1]);
	seek = !strcmp(tag, "seek");

	signal(SIGTERM, end);
	fd = seek ? memfd_create(tag, 0) : open("/dev/ltt", O_RDWR);
	if (fd < 0)
		err(1, "open");
	while (!ending && (!count || made < count)) {
		made++;
		/* With 32 bits, libc's lseek() is another call, which returns 0. */
		if ((seek ? syscall(SYS_lseek, fd, made, SEEK_SET) : put_mark(fd, tag, made)) < 0)
			err(1, "event %ld", made);
		if (made == 1 && ready && creat(ready, 0644) < 0)
			err(1, "%s", ready);
		if (delay)
			usleep(delay);
	}
	printf("%d %ld\n", getpid(), made);
	return 0;
}
