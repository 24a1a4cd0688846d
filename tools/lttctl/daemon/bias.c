// SPDX-License-Identifier: GPL-2.0
/*
 * A small session of its own records syscalls that follow each other at once. The time from
 * each exit event to the next entry event is then the kernel's way out and in again. A session
 * does not record its consumer, so a child makes the calls.
 */
#include <endian.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bias.h"
#include "catalog.h"
#include "lib/packet.h"
#include "lib/swap.h"
#include "shapes.h"

#define CALLS		256
#define MIN_GAPS	(CALLS / 2)
#define TRIES		3
#define PACKET_SIZE	(64 * KIB)
#define TIME_MASK	0xffffffU

struct trial {
	struct device device;
	struct shapes *shapes;
	struct ltt_packet *packet;
};

/* The session gets the probes that the real one will have on the syscall pair. */
static bool choose_events(const struct device *device, const struct ltt_event_set *wanted,
			  struct ltt_event_set *set)
{
	static const char *const names[] = {
		"kernel_arch_syscall_entry", "kernel_arch_syscall_exit", "syscall_registers",
		"task_credentials", "task_namespaces", "task_root",
	};
	unsigned int pair = 0;

	for (u32 index = 0; index < device->info.nr_events; index++) {
		struct ltt_event_info event = { .index = index };

		if (!event_set_has(wanted, index) || ioctl(device->fd, LTT_IOC_EVENT_INFO, &event))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			if (strcmp(event.name, names[i]))
				continue;
			set->bits[index / 64] |= UINT64_C(1) << index % 64;
			pair += i < 2;
		}
	}
	return pair == 2;
}

static bool has_rule(const struct options *options, u32 type)
{
	for (size_t i = 0; i < options->nr_rules; i++)
		if (options->rules[i].type == type)
			return true;
	return false;
}

static bool trial_start(struct trial *trial, const struct options *options)
{
	const struct ltt_config config = {
		.name = "calibration",
		.subbuf_size = PACKET_SIZE,
		.nr_subbufs = LTT_SUBBUFS_MIN,
		.flags = LTT_SESSION_FLIGHT,
		.context = options->config.context,
	};
	const struct device *device = &trial->device;
	/* Any filter on tasks costs about what this one does. */
	const struct ltt_rule filter = { .type = LTT_RULE_UID, .value = getuid() };
	const bool filtered = has_rule(options, LTT_RULE_PID) || has_rule(options, LTT_RULE_UID) ||
			      has_rule(options, LTT_RULE_CGROUP);
	struct ltt_event_set events = { };
	char *metadata;

	/* Without the whole pair, a trace has no user time to correct. */
	if (has_rule(options, LTT_RULE_SYSCALL) || device_open(&trial->device) ||
	    device->info.version < 3 || !choose_events(device, &options->events, &events))
		return false;
	if (ioctl(device->fd, LTT_IOC_CREATE, &config) ||
	    (filtered && ioctl(device->fd, LTT_IOC_ADD_RULE, &filter)) ||
	    ioctl(device->fd, LTT_IOC_SET_EVENTS, &events) || ioctl(device->fd, LTT_IOC_START, 0))
		return false;
	metadata = device_metadata(device);
	trial->shapes = metadata ? shapes_read(metadata) : NULL;
	free(metadata);
	trial->packet = malloc(PACKET_SIZE);
	return trial->shapes && trial->packet;
}

/* The low bits of an event's time, from its short header. */
static u32 time_of(const uint8_t *event)
{
	const u32 header = load_integer(event, sizeof(header), false);

	return (htole32(1) == 1 ? header >> 8 : header) & TIME_MASK;
}

/* Fills @gaps with the packet's last ones, and returns their number. */
static size_t find_gaps(const struct trial *trial, u32 gaps[CALLS])
{
	const uint8_t *at = (const uint8_t *)(trial->packet + 1), *exit = NULL;
	const uint8_t *end = (const uint8_t *)trial->packet + packet_bytes(trial->packet);
	size_t count = 0, length;

	for (; at < end && (length = shapes_length(trial->shapes, at, end - at)); at += length) {
		const enum shape_kind kind = shapes_kind(trial->shapes, at);

		if (kind == SHAPE_SYSCALL_ENTRY && exit)
			gaps[count++ % CALLS] = (time_of(at) - time_of(exit)) & TIME_MASK;
		exit = kind == SHAPE_SYSCALL_EXIT ? at : NULL;
	}
	return min_u64(count, CALLS);
}

static int by_value(const void *a, const void *b)
{
	const u32 *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

/*
 * Interrupts and other threads can only lengthen a gap, so those of more than twice a short one
 * are left out. The others are averaged, since a slow clock rounds each to its ticks, even to 0.
 */
static u32 usual_gap(u32 *gaps, size_t count)
{
	size_t short_one = count / 4, used;
	u64 sum = 0;

	qsort(gaps, count, sizeof(*gaps), by_value);
	while (short_one < count - 1 && !gaps[short_one])
		short_one++;
	if (gaps[short_one] > LTT_SYSCALL_BIAS_MAX)
		return 0;
	for (used = 0; used < count && gaps[used] <= 2 * gaps[short_one]; used++)
		sum += gaps[used];
	return used ? min_u64(sum / used, LTT_SYSCALL_BIAS_MAX) : 0;
}

static u32 trial_run(const struct trial *trial)
{
	struct ltt_read request = { .data = (uintptr_t)trial->packet, .size = PACKET_SIZE };
	u32 gaps[CALLS];
	size_t count = 0;

	/* The calls may have been spread over two packets, or two CPUs. */
	for (int try = 0; try < TRIES && count < MIN_GAPS; try++) {
		for (int i = 0; i < CALLS; i++)
			getppid();
		request.cpu = sched_getcpu();
		if (ioctl(trial->device.fd, LTT_IOC_READ, &request) > 0)
			count = find_gaps(trial, gaps);
	}
	return count < MIN_GAPS ? 0 : usual_gap(gaps, count);
}

static u32 trial_run_in_child(const struct trial *trial)
{
	u32 *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child;
	u32 bias;

	if (shared == MAP_FAILED)
		return 0;
	child = fork();
	if (!child) {
		cpu_set_t here;

		CPU_ZERO(&here);
		CPU_SET(sched_getcpu(), &here);
		sched_setaffinity(0, sizeof(here), &here);
		*shared = trial_run(trial);
		_exit(EXIT_SUCCESS);
	}
	while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
		;
	bias = *shared;
	munmap(shared, sizeof(*shared));
	return bias;
}

u32 bias_measure(const struct options *options)
{
	struct trial trial = { .device.fd = -1 };
	const u32 bias = trial_start(&trial, options) ? trial_run_in_child(&trial) : 0;

	close_fd(&trial.device.fd);
	free(trial.shapes);
	free(trial.packet);
	return bias;
}
