/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTCTL_DEVICE_H
#define LTTCTL_DEVICE_H

#include <linux/ltt.h>

#include "util.h"

struct device {
	int fd;
	struct ltt_info info;
};

/* Open /dev/ltt, loading the module if need be. A failure says what to do. */
int device_open(struct device *device);

/* The CTF metadata of its session, for free(); or NULL, with errno set. */
char *device_metadata(const struct device *device);

/* Whether @fd comes from an open() of the device that the kernel allowed. */
bool device_is_open_as(const struct device *device, int fd);

#endif
