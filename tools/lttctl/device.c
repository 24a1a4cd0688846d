// SPDX-License-Identifier: GPL-2.0
/* Getting at /dev/ltt, and explaining why not. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device.h"
#include "error.h"
#include "module.h"

#define DEVICE		"/dev/ltt"
#define DEVICE_IN_SYSFS	"/sys/class/misc/ltt"

/* Later versions add flags, which an older kernel leaves clear, and a faster way to read. */
#define OLDEST_API_VERSION	1

static bool is_missing(int error)
{
	return error == ENOENT || error == ENODEV || error == ENXIO;
}

static int explain(int error)
{
	if (is_missing(error))
		return fail("the tracer is loaded, but there is no %s here: %s", DEVICE,
			    "mount devtmpfs, or pass the device into this container");
	if (error == EACCES)
		return fail("permission denied: tracing needs %s, and access to %s; run it with sudo",
			    "CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace", DEVICE);
	if (error == EPERM)
		return fail("tracing is forbidden by kernel lockdown, or by a device cgroup: %s",
			    "boot without lockdown=confidentiality");
	return fail("cannot open %s: %s", DEVICE, strerror(error));
}

int device_open(struct device *device)
{
	device->fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	if (device->fd < 0 && is_missing(errno)) {
		if (module_load() && access(DEVICE_IN_SYSFS, F_OK))
			return -1;
		device->fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	}
	if (device->fd < 0)
		return explain(errno);

	if (ioctl(device->fd, LTT_IOC_INFO, &device->info))
		set_error("%s is not the ltt tracer: %m", DEVICE);
	else if (device->info.version < OLDEST_API_VERSION)
		set_error("the kernel has version %u of the ltt interface; this lttctl needs %u",
			  device->info.version, OLDEST_API_VERSION);
	else
		return 0;
	close_fd(&device->fd);
	return -1;
}

bool device_is_open_as(const struct device *device, int fd)
{
	struct stat ours, theirs;
	struct ltt_info info;

	/* Anyone can get an O_PATH descriptor, but it takes no ioctl. */
	return !fstat(device->fd, &ours) && !fstat(fd, &theirs) && S_ISCHR(theirs.st_mode) &&
	       theirs.st_rdev == ours.st_rdev && !ioctl(fd, LTT_IOC_INFO, &info);
}

char *device_metadata(const struct device *device)
{
	struct ltt_buffer buffer = { };
	int length = ioctl(device->fd, LTT_IOC_METADATA, &buffer);
	char *text = length < 0 ? NULL : calloc(length + 1, 1);

	buffer.data = (uintptr_t)text;
	buffer.size = length;
	if (text && ioctl(device->fd, LTT_IOC_METADATA, &buffer) >= 0)
		return text;
	free(text);
	return NULL;
}
