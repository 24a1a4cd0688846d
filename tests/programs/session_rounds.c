// SPDX-License-Identifier: GPL-2.0
/*
 * session_rounds COUNT
 *
 * Create, start, use, stop and close so many sessions, of every kind in turn.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/ltt.h>

/* These allocate megabytes, so only some rounds have them. */
#define RULES_EVERY	25

static int must(int fd, unsigned long request, void *argument)
{
	int result = ioctl(fd, request, argument);

	if (result < 0)
		err(1, "request %#lx", request);
	return result;
}

static int open_device(void)
{
	int fd = open("/dev/ltt", O_RDWR);

	if (fd < 0)
		err(1, "/dev/ltt");
	return fd;
}

static void add_event(struct ltt_event_set *set, const char *name)
{
	struct ltt_event_info event = { };
	int fd = open_device();

	for (;; event.index++) {
		must(fd, LTT_IOC_EVENT_INFO, &event);
		if (!strcmp(event.name, name))
			break;
	}
	set->bits[event.index / 64] |= 1ULL << event.index % 64;
	close(fd);
}

static void add_rules(int fd, int flight)
{
	must(fd, LTT_IOC_ADD_RULE, &(struct ltt_rule){ .type = LTT_RULE_PID, .value = getpid() });
	if (flight)
		must(fd, LTT_IOC_ADD_RULE,
		     &(struct ltt_rule){ .type = LTT_RULE_SLOW, .value = LTT_SLOW_NS_MAX });
}

static void one_round(int number, struct ltt_event_set *events)
{
	struct ltt_config config = {
		.subbuf_size = LTT_SUBBUF_SIZE_MIN,
		.nr_subbufs = LTT_SUBBUFS_MIN,
		.flags = number % 2 ? LTT_SESSION_FLIGHT : 0,
	};
	struct ltt_mark mark = { .text = (uintptr_t)"round" };
	int fd = open_device();

	must(fd, LTT_IOC_CREATE, &config);
	if (!(number % RULES_EVERY))
		add_rules(fd, config.flags);
	must(fd, LTT_IOC_SET_EVENTS, events);
	must(fd, LTT_IOC_START, NULL);
	if (!must(fd, LTT_IOC_MARK, &mark))
		errx(1, "round %d does not record", number);
	/* The rest are closed while they run. */
	if (number % 3)
		must(fd, LTT_IOC_STOP, NULL);
	close(fd);
}

int main(int argc, char **argv)
{
	struct ltt_event_set events = { };

	if (argc != 2)
		errx(2, "give a count");
	add_event(&events, "ltt_mark");
	add_event(&events, "kernel_arch_syscall_exit");
	for (int number = 0; number < atoi(argv[1]); number++)
		one_round(number, &events);
	return 0;
}
