// SPDX-License-Identifier: GPL-2.0
/* Getting at /dev/ltt, and explaining why not. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"
#include "error.h"

#define DEVICE		"/dev/ltt"
#define DEVICE_IN_SYSFS	"/sys/class/misc/ltt"

/* Short options only: busybox has no others, and no --dry-run. */
#define MODPROBE_LOAD	"-q"
#define MODPROBE_FIND	"-D"

static bool modprobe(const char *option)
{
	/* The first is looked up in PATH, which often lacks the others. */
	static const char *const programs[] = { "modprobe", "/sbin/modprobe" };
	const char *const argv[] = { "modprobe", option, "ltt", NULL };
	posix_spawn_file_actions_t actions;
	int status = -1;
	pid_t pid;

	/* With file capabilities, the environment is not to be trusted. */
	if (getauxval(AT_SECURE))
		return false;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		if (!posix_spawnp(&pid, programs[i], &actions, NULL, (char **)argv, environ)) {
			waitpid(pid, &status, 0);
			break;
		}
	}
	posix_spawn_file_actions_destroy(&actions);
	return !status;
}

static bool is_missing(int error)
{
	return error == ENOENT || error == ENODEV || error == ENXIO;
}

static int explain_missing(void)
{
	struct utsname system;

	if (!access(DEVICE_IN_SYSFS, F_OK))
		return fail("the tracer is loaded, but there is no %s here: %s", DEVICE,
			    "mount devtmpfs, or pass the device into this container");
	if (modprobe(MODPROBE_FIND))
		return fail("the ltt module is not loaded: run 'modprobe ltt' as root");

	uname(&system);
	return fail("this kernel (%s) is not patched for ltt, or lacks CONFIG_LTT: %s",
		    system.release, "boot one that has it, or try one with 'lttvm -- lttctl ...'");
}

static int explain(int error)
{
	if (is_missing(error))
		return explain_missing();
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
		modprobe(MODPROBE_LOAD);
		device->fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	}
	if (device->fd < 0)
		return explain(errno);

	if (ioctl(device->fd, LTT_IOC_INFO, &device->info))
		set_error("%s is not the ltt tracer: %m", DEVICE);
	else if (device->info.version < LTT_API_VERSION)
		set_error("the kernel has version %u of the ltt interface; this lttctl needs %u",
			  device->info.version, LTT_API_VERSION);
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
