// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <linux/magic.h>

#include "bias.h"
#include "error.h"
#include "lib/offset.h"
#include "session.h"
#include "text.h"

#define NEWEST_TRIES	100

static int create_session(struct session *session)
{
	const struct ltt_info *info = &session->device.info;
	const struct ltt_config *config = &session->config;
	u64 bytes = (u64)config->subbuf_size * config->nr_subbufs * info->nr_cpus;
	int error;

	if (!ioctl(session->device.fd, LTT_IOC_CREATE, config))
		return 0;
	error = errno;
	if (error != E2BIG && error != ENOMEM)
		return fail("cannot create a session: %m");

	set_error("buffers of %s (%u x %s on %u CPU%s)", size_text(bytes).text, config->nr_subbufs,
		  size_text(config->subbuf_size).text, info->nr_cpus, plural(info->nr_cpus));
	if (error == ENOMEM)
		set_error("%s need more memory than is free", last_error());
	else
		set_error("%s pass the limit of %s, 1/%u of memory, of which %s is in use",
			  last_error(), size_text(info->memory_limit).text, LTT_MEMORY_SHARE,
			  size_text(info->memory_used).text);
	return fail("%s; lower --subbufs or --subbuf-size", last_error());
}

static int adopt_session(struct session *session)
{
	if (!ioctl(session->device.fd, LTT_IOC_ADOPT, &session->config))
		return 0;
	if (errno == ENOENT)
		return fail("there is no boot session to collect: %s",
			    "it takes the kernel parameter ltt.boot=default, and is collected once");
	return fail("cannot take over the boot session: %m");
}

static int open_if_cgroup(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs fs;

	if (fd >= 0 && (fstatfs(fd, &fs) || fs.f_type != CGROUP2_SUPER_MAGIC))
		close_fd(&fd);
	return fd;
}

/* @name is a directory, or a cgroup's path as in /proc/PID/cgroup. */
static int open_cgroup(const char *name)
{
	int fd = open_if_cgroup(name);
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char path[PATH_MAX];

	while (fd < 0 && mounts && (mount = getmntent(mounts))) {
		if (!strcmp(mount->mnt_type, "cgroup2")) {
			snprintf(path, sizeof(path), "%s/%s", mount->mnt_dir, name);
			fd = open_if_cgroup(path);
		}
	}
	if (mounts)
		endmntent(mounts);
	return fd < 0 ? fail("--cgroup: there is no cgroup '%s' in a cgroup2 mount", name) : fd;
}

static int add_rule(struct session *session, const struct rule *wanted)
{
	struct ltt_rule rule = { .type = wanted->type, .value = wanted->value };
	int cgroup = -1, error;

	if (wanted->cgroup) {
		cgroup = open_cgroup(wanted->cgroup);
		if (cgroup < 0)
			return -1;
		rule.value = cgroup;
	}
	error = ioctl(session->device.fd, LTT_IOC_ADD_RULE, &rule);
	close_fd(&cgroup);

	if (!error)
		return 0;
	if (errno == ESRCH)
		return fail("--pid: there is no process %" PRIu64, wanted->value);
	if (errno == ENOSPC)
		return fail("a filter can have at most %u %s", LTT_RULE_VALUES_MAX,
			    wanted->cgroup ? "cgroups" : "uids");
	return fail("cannot set a filter, a trigger or a request for stacks: %m");
}

static int set_offset(char **metadata, int64_t offset)
{
	if (metadata_set_offset(metadata, offset))
		return fail("cannot put the time of day into the trace's metadata: %m");
	return 0;
}

static int fetch_metadata(struct session *session)
{
	char *text = device_metadata(&session->device);

	if (!text)
		return fail("cannot get the trace's metadata: %m");
	/* The kernel's text always has the offset from when the session was created. */
	if (session->metadata && set_offset(&text, metadata_offset(session->metadata))) {
		free(text);
		return -1;
	}
	free(session->metadata);
	session->metadata = text;
	return 0;
}

int session_prepare(struct session *session, const struct options *options)
{
	struct rule bias = { .type = LTT_RULE_SYSCALL_BIAS };

	*session = (struct session){ .config = options->config, .running = options->adopt };
	if (device_open(&session->device))
		return -1;
	if (options->adopt)
		return adopt_session(session);
	bias.value = bias_measure(options);
	if (create_session(session) || (bias.value && add_rule(session, &bias)))
		return -1;
	for (size_t i = 0; i < options->nr_rules; i++)
		if (add_rule(session, &options->rules[i]))
			return -1;
	return session_set_events(session, &options->events);
}

int session_open(struct session *session, const struct options *options)
{
	if (session_prepare(session, options))
		return -1;

	session->packet = malloc(session->config.subbuf_size);
	if (!session->packet)
		return fail("out of memory");
	if (session_set_running(session, true) || fetch_metadata(session))
		return -1;
	wallclock_open(&session->clock, options->adopt ? NULL : session->metadata);
	return 0;
}

int session_date_metadata(struct session *session)
{
	wallclock_update(&session->clock);
	return set_offset(&session->metadata, session->clock.offset);
}

void session_close(struct session *session)
{
	if (session->metadata)
		wallclock_close(&session->clock);
	close_fd(&session->device.fd);
	free(session->metadata);
	free(session->packet);
	session->metadata = NULL;
	session->packet = NULL;
	session->running = false;
}

int session_set_running(struct session *session, bool running)
{
	if (running != session->running &&
	    ioctl(session->device.fd, running ? LTT_IOC_START : LTT_IOC_STOP, 0)) {
		if (errno == ENODEV)
			return fail("--profile-nmi: this machine has no cycle counter that can interrupt; use --profile alone");
		return fail("cannot %s tracing: %m", running ? "start" : "stop");
	}
	session->running = running;
	return 0;
}

int session_get_events(const struct session *session, struct ltt_event_set *events)
{
	if (ioctl(session->device.fd, LTT_IOC_GET_EVENTS, events))
		return fail("cannot get the session's events: %m");
	return 0;
}

int session_set_events(struct session *session, const struct ltt_event_set *events)
{
	if (ioctl(session->device.fd, LTT_IOC_SET_EVENTS, events))
		return fail("cannot set the session's events: %m");
	return session->metadata ? fetch_metadata(session) : 0;
}

int session_flush(const struct session *session, unsigned long flags)
{
	if (ioctl(session->device.fd, LTT_IOC_FLUSH, flags))
		return fail("cannot flush the buffers: %m");
	return 0;
}

int session_stats(const struct session *session, u32 cpu, struct ltt_stats *stats)
{
	*stats = (struct ltt_stats){ .cpu = cpu };
	if (ioctl(session->device.fd, LTT_IOC_STATS, stats))
		return fail("cannot get the counts of CPU %u: %m", cpu);
	return 0;
}

int session_read_into(const struct session *session, struct ltt_packet *packet, u32 cpu, u64 seq)
{
	struct ltt_read request = {
		.data = (uintptr_t)packet,
		.size = session->config.subbuf_size,
		.cpu = cpu,
		.seq = seq,
	};

	/* If we are preempted, even the newest packet can be overwritten as we copy it. */
	for (int i = 0; i < NEWEST_TRIES; i++) {
		if (ioctl(session->device.fd, LTT_IOC_READ, &request) >= 0)
			return 1;
		if (errno == EAGAIN || (errno == ESTALE && seq))
			return 0;
		if (errno != ESTALE)
			return fail("cannot read the buffer of CPU %u: %m", cpu);
	}
	return fail("CPU %u overwrites its buffer faster than it can be read; raise --subbufs",
		    cpu);
}

int session_peek(const struct session *session, struct ltt_packet *header, u32 cpu)
{
	header->cpu_id = cpu;
	if (!ioctl(session->device.fd, LTT_IOC_PEEK, header))
		return 1;
	return errno == EAGAIN ? 0 : fail("cannot read the buffer of CPU %u: %m", cpu);
}

bool session_has_slow_clock(const struct session *session)
{
	struct ltt_info info;

	return !ioctl(session->device.fd, LTT_IOC_INFO, &info) && info.flags & LTT_INFO_SLOW_CLOCK;
}

static size_t buffer_size(const struct session *session)
{
	return (size_t)session->config.subbuf_size * session->config.nr_subbufs;
}

const char *session_map(const struct session *session, u32 cpu)
{
	const char *buffer = mmap(NULL, buffer_size(session), PROT_READ, MAP_SHARED,
				  session->device.fd, (off_t)cpu * getpagesize());

	return buffer == MAP_FAILED ? NULL : buffer;
}

void session_unmap(const struct session *session, const char *buffer)
{
	if (buffer)
		munmap((void *)buffer, buffer_size(session));
}

int session_dump(const struct session *session, int fd)
{
	int events = ioctl(session->device.fd, LTT_IOC_DUMP, (unsigned long)fd);

	return events < 0 ? -errno : events;
}

bool session_take_trigger(const struct session *session, struct ltt_trigger *trigger)
{
	return !ioctl(session->device.fd, LTT_IOC_TRIGGER, trigger);
}
