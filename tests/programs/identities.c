// SPDX-License-Identifier: GPL-2.0
/* A process whose name, uid and cgroup change, and that notes them each time. */
#include <sys/prctl.h>

#include "cgroups.h"

#define UID	70001
#define GROUP	"/a group"

static void *show(void *unused)
{
	char name[16], *cgroup = read_text("/proc/thread-self/cgroup") + strlen("0::");

	*strchr(cgroup, '\n') = '\0';
	must(prctl(PR_GET_NAME, name));
	topic("identity");
	FAIL(EBADF, close, -1);
	note("identity tid=%d pid=%d comm=%s uid=%d cgroup=%llu", gettid(), getpid(), quote(name),
	     getuid(), cgroup_id(cgroup));
	return unused;
}

static void expect_group(const char *event, const char *path, const char *rest)
{
	expect("%s cgroup_path=%s cgroup=%llu hierarchy=0 %s", event, quote(path),
	       cgroup_id(path), rest);
}

static void *move_thread(void *unused)
{
	STEP((write_text(cgroup_directory(GROUP "/threads/cgroup.threads"), "0"), 0));
	expect_group("cgroup_attach_task", GROUP "/threads",
		     format("tid=%d pid=%d group=0", gettid(), getpid()));
	must(prctl(PR_SET_NAME, "second"));
	show(NULL);
	write_text(cgroup_directory(GROUP "/cgroup.threads"), "0");
	return unused;
}

int main(void)
{
	show(NULL);

	topic("cgroup");
	STEP(mkdir(cgroup_directory(GROUP), 0755));
	expect_group("cgroup_mkdir", GROUP, "");
	STEP(mkdir(cgroup_directory(GROUP "/threads"), 0755));
	expect_group("cgroup_mkdir", GROUP "/threads", "");
	write_text(cgroup_directory(GROUP "/threads/cgroup.type"), "threaded");
	STEP(cgroup_join(GROUP));
	expect_group("cgroup_attach_task", GROUP, format("tid=%1$d pid=%1$d group=1", getpid()));
	pthread_join(start_thread(move_thread, NULL), NULL);

	must(prctl(PR_SET_NAME, "all fifteen long"));
	must(setresuid(UID, 0, 0));
	show(NULL);
	must(setresuid(0, 0, 0));
	show(NULL);

	cgroup_join("/");
	must(rmdir(cgroup_directory(GROUP "/threads")));
	/* The second thread counts as a member until it has quite gone. */
	while (rmdir(cgroup_directory(GROUP)) && errno == EBUSY)
		usleep(1000);
	return 0;
}
