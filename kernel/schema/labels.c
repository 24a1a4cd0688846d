// SPDX-License-Identifier: GPL-2.0
/* The names of values that more than one file's events show. */
#include <linux/socket.h>

#include "labels.h"
#include "peek/holders.h"
#include "task.h"

#define FAMILY(name) { name, #name }

const struct ltt_label ltt_families[] = {
	FAMILY(AF_UNSPEC), FAMILY(AF_UNIX), FAMILY(AF_INET), FAMILY(AF_INET6),
	FAMILY(AF_NETLINK), FAMILY(AF_PACKET), FAMILY(AF_CAN), FAMILY(AF_BLUETOOTH),
	FAMILY(AF_ALG), FAMILY(AF_VSOCK), FAMILY(AF_XDP),
	{ }
};

const struct ltt_label ltt_futex_kinds[] = {
	{ LTT_FUTEX_PI, "pi" },
	{ LTT_FUTEX_JOIN, "join" },
	{ LTT_FUTEX_MUTEX, "mutex" },
	{ }
};

/* As task_state_index() numbers them. */
const struct ltt_label ltt_task_states[] = {
	{ 0, "running" },
	{ 1, "sleeping" },
	{ 2, "uninterruptible" },
	{ 3, "stopped" },
	{ 4, "traced" },
	{ LTT_TASK_DEAD, "dead" },
	{ 6, "zombie" },
	{ 7, "parked" },
	{ 8, "idle" },
	{ }
};
