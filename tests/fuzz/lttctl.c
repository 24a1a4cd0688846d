// SPDX-License-Identifier: GPL-2.0
/* The world as lttctl's targets see it: a made-up kernel, daemon and list of users. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "device.h"
#include "error.h"
#include "lib/packet.h"
#include "lib/swap.h"
#include "lttctl.h"
#include "registry.h"
#include "trace.h"

static const char *const events[] = { "fs_open", "fs_close", "sched_switch", "syscall_args" };
static const char *const syscalls[] = { "read", "write", "openat", "read" };

struct input daemon_answer;

int device_open(struct device *device)
{
	device->fd = -1;
	device->info = (struct ltt_info){
		.nr_cpus = 4,
		.nr_events = ARRAY_SIZE(events),
		.nr_syscalls = ARRAY_SIZE(syscalls),
		.memory_limit = 64 * MIB,
	};
	return 0;
}

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
	struct ltt_syscall_info *syscall = argument;
	struct ltt_event_info *event = argument;

	if (request == LTT_IOC_EVENT_INFO) {
		strcpy(event->name, events[event->index]);
		event->flags = event->index < 3 ? LTT_EVENT_DEFAULT : 0;
	} else {
		assert(request == LTT_IOC_SYSCALL_INFO);
		strcpy(syscall->name, syscalls[syscall->index]);
	}
	return 0;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	static const char users[] = "root:x:0:0::/:/bin/sh\nweb:x:33:33::/:/bin/sh\n";

	return strcmp(path, "/etc/passwd") ? __real_fopen(path, mode) :
					     fmemopen((void *)users, strlen(users), "r");
}

int __wrap_fdatasync(int fd)
{
	return 0;
}

int __wrap_fsync(int fd)
{
	return 0;
}

int registry_list(struct session_name **names)
{
	*names = resize_array(NULL, 1, sizeof(**names));
	strcpy((*names)->text, DEFAULT_SESSION);
	return 1;
}

int registry_connect(const char *name)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) ||
	    write(ends[1], daemon_answer.data, daemon_answer.size) < 0)
		assert(false);
	return ends[0];
}

int registry_reap(const char *name)
{
	return fail("the daemon of session '%s' was killed", name);
}

void assert_whole_packets(const char *path)
{
	int fd = open(path, O_RDONLY);
	struct ltt_packet packet;
	off_t at = 0;

	while (!read_at(fd, &packet, sizeof(packet), at)) {
		if (packet.magic != LTT_PACKET_MAGIC)
			packet_swap(&packet);
		assert(packet.magic == LTT_PACKET_MAGIC && packet_bytes(&packet) >= sizeof(packet));
		at += packet_bytes(&packet);
	}
	assert(at == lseek(fd, 0, SEEK_END));
	close(fd);
}
