// SPDX-License-Identifier: GPL-2.0
/* Notes what /proc says of every thread and its descriptors. */
#include <glob.h>

#include "cgroups.h"
#include "irqs.h"

static glob_t expand(const char *pattern)
{
	glob_t found = { };

	glob(pattern, GLOB_NOSORT, NULL, &found);
	return found;
}

static int last_number(const char *path)
{
	return atoi(strrchr(path, '/') + 1);
}

static void note_descriptors(const char *task)
{
	glob_t fds = expand(format("%s/fd/[0-9]*", task));
	struct stat status;
	char *info;
	size_t i;
	int fd;

	for (i = 0; i < fds.gl_pathc; i++) {
		fd = last_number(fds.gl_pathv[i]);
		info = read_text(format("%s/fdinfo/%d", task, fd));
		if (!info || stat(fds.gl_pathv[i], &status))
			continue;
		/* Close-on-exec belongs to the descriptor, and not to the file. */
		note("fd tid=%d fd=%d filename=%s flags=%lu mode=%u dev=%lu ino=%lu",
		     last_number(task), fd, quote(link_target(fds.gl_pathv[i]) ?: ""),
		     strtoul(strstr(info, "flags:") + strlen("flags:"), NULL, 8) & ~O_CLOEXEC,
		     status.st_mode, (unsigned long)status.st_dev, (unsigned long)status.st_ino);
	}
}

static void note_thread(const char *task)
{
	char *status = read_text(format("%s/status", task));
	char *line = read_text(format("%s/stat", task));
	char *cgroup = read_text(format("%s/cgroup", task));

	if (!status || !line || !*line || !cgroup || !*cgroup)
		return;
	cgroup += strlen("0::");
	*strchr(cgroup, '\n') = '\0';
	note("thread tid=%d status=%s stat=%s cgroup_path=%s cgroup=%llu syscall=%s cwd=%s exe=%s",
	     last_number(task), quote(status), quote(line), quote(cgroup), cgroup_id(cgroup),
	     quote(read_text(format("%s/syscall", task)) ?: ""),
	     quote(link_target(format("%s/cwd", task)) ?: ""),
	     quote(link_target(format("%s/exe", task)) ?: ""));
	note_descriptors(task);
}

int main(void)
{
	glob_t tasks = expand("/proc/[0-9]*/task/[0-9]*");
	size_t i;

	for (i = 0; i < tasks.gl_pathc; i++)
		note_thread(tasks.gl_pathv[i]);
	note("machine cpus=%ld", sysconf(_SC_NPROCESSORS_CONF));
	note_irqs("irq");
	return 0;
}
