// SPDX-License-Identifier: GPL-2.0
/* Changes of credentials, namespaces and root, each with what /proc then says; and a fault. */
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include "truth.h"

static char *credentials(void)
{
	const char *status = read_text("/proc/thread-self/status");
	unsigned long long effective, permitted;
	unsigned int uid[4], gid[4];

	if (sscanf(strstr(status, "\nUid:"), " Uid: %u %u %u %u Gid: %u %u %u %u", &uid[0], &uid[1],
		   &uid[2], &uid[3], &gid[0], &gid[1], &gid[2], &gid[3]) != 8 ||
	    sscanf(strstr(status, "\nCapPrm:"), " CapPrm: %llx CapEff: %llx", &permitted,
		   &effective) != 2)
		errx(1, "cannot read the status");
	return format("uid=%u euid=%u suid=%u fsuid=%u gid=%u egid=%u sgid=%u fsgid=%u %s", uid[0],
		      uid[1], uid[2], uid[3], gid[0], gid[1], gid[2], gid[3],
		      format("cap_effective=%llu cap_permitted=%llu", effective, permitted));
}

static char *namespaces(void)
{
	static const char *const kinds[] = {
		"user", "mnt", "pid", "pid_for_children", "net", "uts", "ipc", "cgroup", "time",
	};
	char *text = "";

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct stat status = { };

		stat(format("/proc/thread-self/ns/%s", kinds[i]), &status);
		text = format("%s %s_ns=%lu", text, kinds[i], (unsigned long)status.st_ino);
	}
	return text;
}

static void change_credentials(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct caps[2] = { };

	topic("credentials");
	STEP(setresgid(1, 2, 3));
	expect("task_credentials %s", credentials());
	caps[0].effective = 1 << CAP_SETUID;
	caps[0].permitted = 1 << CAP_SETUID | 1 << CAP_CHOWN;
	CALL(capset, &header, caps);
	expect("task_credentials %s", credentials());
	STEP(setresuid(54321, 5, 6));
	expect("task_credentials %s", credentials());
	STEP(!setuid(0));
}

static void run_setuid_program(void)
{
	if (system(format("cp %s copy && chown 77:78 copy && chmod 6755 copy",
			  link_target("/proc/self/exe"))))
		errx(1, "cannot make a copy");
	must(setuid(9));
	_exit(execl("./copy", "copy", "again", NULL));
}

static void change_namespaces(void)
{
	const int before = must(open("/proc/self/ns/uts", O_RDONLY));
	pid_t child;

	topic("namespaces");
	CALL(unshare, CLONE_NEWUTS | CLONE_NEWNET);
	expect("task_namespaces %s", namespaces());
	CALL(setns, before, 0);
	expect("task_namespaces %s", namespaces());
	if (!STEP(fork_with(0) ?: syscall(SYS_exit, 0)))
		errx(1, "the child went on");

	child = fork_with(CLONE_NEWPID | CLONE_NEWIPC);
	if (child) {
		note("contained pid=%d", child);
		await_child(child);
		return;
	}
	note("inside %s", namespaces());
	child = must(fork());
	if (!child)
		_exit(block_in_ppoll());
	must(kill(child, SIGTERM));
	await_child(child);
}

/* Linux 7.3 added this call, with one number on every architecture. */
#define NR_FCHROOT	472

static void change_root(void)
{
	char *jail = quote(format("%s/jail", getcwd(NULL, 0) + strlen("/tmp")));
	const int dev = status_of(make_directory("jail")).st_dev;
	int deeper;

	topic("root");
	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(mount("jail", "jail", NULL, MS_BIND, NULL));
	must(mkdir("jail/old", 0755));
	CALL(pivot_root, "jail", "jail/old");
	expect("task_root host=0 dev=%d fs_type='tmpfs' fs_path=%s", dev, jail);
	must(mkdir("/deep", 0755));
	CALL(chroot, "/deep");
	expect("task_root host=0 dev=%d fs_type='tmpfs' fs_path=%.*s/deep'", dev,
	       (int)strlen(jail) - 1, jail);

	/* Only a kernel that has the call looks at the descriptor. */
	if (syscall(NR_FCHROOT, -1, 0) && errno != EBADF)
		return;
	must(mkdir("/deeper", 0755));
	deeper = must(open("/deeper", O_PATH));
	STEP(syscall(NR_FCHROOT, deeper, 0));
	expect("task_root host=0 dev=%d fs_type='tmpfs' fs_path=%.*s/deep/deeper'", dev,
	       (int)strlen(jail) - 1, jail);
}

static __attribute__((noinline, used)) void crash_at(int *address)
{
	*address = 1;
	asm volatile("" : : : "memory");
}

static void crash(void)
{
	char *page = (char *)must(mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	must(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }));
	note("fault pid=%d address=%lu", getpid(), (unsigned long)page);
	crash_at((int *)page);
}

static void be_killed(void)
{
	note("killed pid=%d", getpid());
	raise(SIGSEGV);
}

int main(int argc, char **argv __attribute__((unused)))
{
	void (*const parts[])(void) = {
		change_credentials, run_setuid_program, change_namespaces, change_root, crash,
		be_killed,
	};

	if (argc > 1) {
		note("execed pid=%d %s", getpid(), credentials());
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		const pid_t child = must(fork());
		int status;

		if (!child) {
			parts[i]();
			_exit(0);
		}
		status = await_child(child);
		if (WIFEXITED(status) && WEXITSTATUS(status))
			return 1;
	}
	return 0;
}
