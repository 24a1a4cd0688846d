// SPDX-License-Identifier: GPL-2.0
/*
 * failing_setup CGROUP
 *
 * Set up sessions, and have the kernel fail the first allocation or user copy of
 * a request, then the second, until the request has none left to fail. Each fault
 * is tried twice: the session is closed at once, or the request is repeated and
 * the session must then record. The kernel must have a session from boot waiting.
 *
 * Prints "PLAN STEP REFUSED ABSORBED" for each request: how many of its faults
 * gave an error, and how many it got over.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/ltt.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define STEP(request, argument)	{ #request, LTT_IOC_##request, (unsigned long)(argument) }
#define RULE(name, rule)	{ name, LTT_IOC_ADD_RULE, (unsigned long)&(rule) }

#define DUMP_FD		100

struct step {
	const char *name;
	unsigned int request;
	unsigned long argument;
};

/* The steps end with an empty one, and leave the session running. */
struct plan {
	const char *name;
	unsigned int first;	/* of the steps that get faults */
	struct step steps[9];
};

enum outcome { UNTOUCHED, REFUSED, ABSORBED };

static const struct ltt_config config = {
	.subbuf_size = LTT_SUBBUF_SIZE_MIN,
	.nr_subbufs = LTT_SUBBUFS_MIN,
	.flags = LTT_SESSION_FLIGHT | LTT_SESSION_FOLLOW,
};

static struct ltt_rule pid_rule = { .type = LTT_RULE_PID };
static struct ltt_rule cgroup_rule = { .type = LTT_RULE_CGROUP };
static const struct ltt_rule killed_rule = { .type = LTT_RULE_KILLED };
static const struct ltt_rule profile_rule = { .type = LTT_RULE_PROFILE, .value = 1 };
static const struct ltt_rule slow_rule = { .type = LTT_RULE_SLOW, .value = LTT_SLOW_NS_MAX };
static struct ltt_event_set events, other_events;
static int fail_nth;

static const struct plan plans[] = {
	{ "plain", 0, {
		STEP(CREATE, &config), STEP(SET_EVENTS, &events), STEP(START, 0),
		{ "CHANGE_EVENTS", LTT_IOC_SET_EVENTS, (unsigned long)&other_events },
		STEP(STOP, 0), { "RESUME", LTT_IOC_START, 0 },
	} },
	{ "filtered", 2, {
		STEP(CREATE, &config), STEP(SET_EVENTS, &events),
		RULE("CGROUP", cgroup_rule), RULE("PID", pid_rule),
		STEP(START, 0), STEP(DUMP, DUMP_FD),
	} },
	{ "triggered", 3, {
		STEP(CREATE, &config), STEP(SET_EVENTS, &events),
		RULE("PROFILE", profile_rule),
		RULE("KILLED", killed_rule), RULE("SLOW", slow_rule), STEP(START, 0),
		/* Detaching allocates where a tracepoint has another probe. */
		STEP(STOP, 0), { "RESUME", LTT_IOC_START, 0 },
	} },
};

static int must(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static int open_device(void)
{
	return must(open("/dev/ltt", O_RDWR), "/dev/ltt");
}

static struct ltt_info get_info(void)
{
	struct ltt_info info;
	int device = open_device();

	must(ioctl(device, LTT_IOC_INFO, &info), "INFO");
	close(device);
	return info;
}

/* Those whose names begin with @prefix. */
static void add_events(struct ltt_event_set *set, const char *prefix)
{
	struct ltt_event_info event = { };
	int device = open_device();

	for (; !ioctl(device, LTT_IOC_EVENT_INFO, &event); event.index++)
		if (!strncmp(event.name, prefix, strlen(prefix)))
			set->bits[event.index / 64] |= 1ULL << event.index % 64;
	close(device);
}

static void arm(unsigned int nth)
{
	char text[16];

	must(write(fail_nth, text, sprintf(text, "%u", nth)), "fail-nth");
}

/* Whether the fault has come. If not, it may hit these very calls. */
static bool disarm(void)
{
	char left = '\0';

	if (pread(fail_nth, &left, 1, 0) == 1 && left == '0')
		return true;
	if (write(fail_nth, "0", 1) < 0)
		must(write(fail_nth, "0", 1), "fail-nth");
	return false;
}

static enum outcome inject(int device, const struct step *step, unsigned int nth)
{
	struct ltt_info before = get_info(), after;
	int result, error;
	bool fired;

	arm(nth);
	result = ioctl(device, step->request, step->argument);
	error = errno;
	fired = disarm();
	if (result >= 0)
		return fired ? ABSORBED : UNTOUCHED;

	if (!fired || (error != ENOMEM && error != EFAULT))
		errx(1, "%s, fault %u: %s", step->name, nth, strerror(error));
	after = get_info();
	if (memcmp(&before, &after, sizeof(before)))
		errx(1, "%s, fault %u: the failure changed the accounts", step->name, nth);
	return REFUSED;
}

static bool records(int device)
{
	static char packet[LTT_SUBBUF_SIZE_MIN];
	static const char text[] = "still recording";
	struct ltt_read read = { .data = (uintptr_t)packet, .size = sizeof(packet) };
	int size;

	must(ioctl(device, LTT_IOC_MARK, &(struct ltt_mark){ .text = (uintptr_t)text }), "MARK");
	size = must(ioctl(device, LTT_IOC_READ, &read), "READ");
	return memmem(packet, size, text, sizeof(text));
}

static enum outcome attempt(const struct plan *plan, const struct step *victim,
			    unsigned int nth, bool go_on)
{
	int device = open_device();
	const struct step *step;
	enum outcome outcome;
	struct ltt_info info;

	for (step = plan->steps; step < victim; step++)
		must(ioctl(device, step->request, step->argument), step->name);
	outcome = inject(device, victim, nth);
	if (go_on || outcome != REFUSED) {
		for (step += outcome != REFUSED; step->name; step++)
			must(ioctl(device, step->request, step->argument), step->name);
		if (!records(device))
			errx(1, "%s, fault %u: the session does not record", victim->name, nth);
	}
	close(device);

	info = get_info();
	if (info.nr_sessions || info.memory_used)
		errx(1, "%s, fault %u: a session or its memory is left", victim->name, nth);
	return outcome;
}

static void sweep(const struct plan *plan, const struct step *victim)
{
	unsigned int counts[ABSORBED + 1] = { }, nth = 0;
	enum outcome outcome;

	while ((outcome = attempt(plan, victim, ++nth, false)) != UNTOUCHED) {
		counts[outcome]++;
		if (outcome == REFUSED)
			attempt(plan, victim, nth, true);
	}
	printf("%s %s %u %u\n", plan->name, victim->name, counts[REFUSED], counts[ABSORBED]);
	fflush(stdout);
}

/* A session from boot cannot be made again, so it must outlast each lack of memory. */
static void sweep_adoption(void)
{
	struct ltt_config found;
	unsigned int refused = 0;
	int device;

	for (;; refused++) {
		device = open_device();
		arm(refused + 1);
		if (!ioctl(device, LTT_IOC_ADOPT, &found) || errno != ENOMEM)
			break;
		disarm();
		close(device);
		if (!(get_info().flags & LTT_INFO_BOOT_SESSION))
			errx(1, "ADOPT, fault %u: the session is gone", refused + 1);
	}
	disarm();
	must(ioctl(device, LTT_IOC_STOP, 0), "STOP");
	close(device);
	printf("boot ADOPT %u 0\n", refused);
}

int main(int argc, char **argv)
{
	cpu_set_t first;

	if (argc != 2)
		errx(2, "give this process's cgroup");
	CPU_ZERO(&first);
	CPU_SET(0, &first);
	must(sched_setaffinity(0, sizeof(first), &first), "CPU 0");
	fail_nth = must(open("/proc/thread-self/fail-nth", O_RDWR), "fail-nth");
	must(dup2(memfd_create("dump", 0), DUMP_FD), "memfd");
	cgroup_rule.value = must(open(argv[1], O_RDONLY), argv[1]);
	pid_rule.value = getpid();

	/* The change both attaches a probe and detaches some. */
	add_events(&events, "ltt_mark");
	other_events = events;
	add_events(&events, "kernel_arch_syscall_");
	add_events(&events, "statedump_");
	add_events(&other_events, "signal_");

	sweep_adoption();
	for (const struct plan *plan = plans; plan < plans + ARRAY_SIZE(plans); plan++)
		for (const struct step *step = plan->steps + plan->first; step->name; step++)
			sweep(plan, step);
	return 0;
}
