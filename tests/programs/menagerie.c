// SPDX-License-Identifier: GPL-2.0
/*
 * menagerie COMMAND
 *
 * Runs COMMAND while threads of many kinds keep still, and notes of each what
 * /proc does not tell: the name of its syscall, and with whom it shares.
 */
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "cgroups.h"

#define GROUP		"/menagerie"
#define I386_PAUSE	29

static int ready[2];

static void note_subject(pid_t tid, const char *syscall, const char *abi, pid_t files, pid_t fs)
{
	note("subject tid=%d syscall='%s' abi=%s files_tid=%d fs_tid=%d", tid, syscall, abi,
	     files, fs);
}

static void announce(void)
{
	pid_t tid = gettid();

	must(write(ready[1], &tid, sizeof(tid)));
}

static pid_t announced(void)
{
	pid_t tid;

	must(read(ready[0], &tid, sizeof(tid)));
	return tid;
}

static void *poll_forever(void *unshared)
{
	must(unshare((long)unshared));
	if ((long)unshared & CLONE_FILES)
		make_file("private", 0);
	if ((long)unshared & CLONE_FS)
		must(chdir("/usr"));
	announce();
	syscall(SYS_poll, &unshared, 0, -1);
	return NULL;
}

static void *pause_as_i386(void *unused)
{
	long ret = I386_PAUSE;

	announce();
	asm volatile("int $0x80" : "+a"(ret) : : "memory");
	return unused;
}

static void contained(void)
{
	cgroup_join(GROUP);
	must(fchdir(make_directory("a home")));
	must(prctl(PR_SET_NAME, "in \"a\" box"));
	must(setresuid(70001, 0, 0));
	start_thread(poll_forever, NULL);
	announce();
	pause();
}

static void threaded(void)
{
	static const long unshared[] = { 0, CLONE_FILES, CLONE_FS };
	pid_t tid, pid = getpid();
	unsigned int i;

	must(eventfd(0, EFD_NONBLOCK));
	must(socket(AF_INET, SOCK_DGRAM, 0));
	must(dup2(make_file("gone", 0), 500));
	must(unlink("gone"));
	must(open("/usr", O_PATH));

	for (i = 0; i < ARRAY_SIZE(unshared); i++) {
		start_thread(poll_forever, (void *)unshared[i]);
		tid = announced();
		await_blocked(tid, SYS_poll);
		note_subject(tid, "poll", "x86_64", unshared[i] & CLONE_FILES ? tid : pid,
			     unshared[i] & CLONE_FS ? tid : pid);
	}
	start_thread(pause_as_i386, NULL);
	tid = announced();
	await_blocked(tid, I386_PAUSE);
	note_subject(tid, "pause", "i386", pid, pid);
	pause();
}

static void spinning(void)
{
	must(nice(19));
	announce();
	for (;;)
		;
}

static void stopped(void)
{
	raise(SIGSTOP);
}

static void zombie(void)
{
}

static pid_t children[8];
static int nr_children;

static pid_t spawn(void (*function)(void), int flags)
{
	pid_t pid;

	if (flags)
		must(unshare(flags));
	pid = must(fork());
	if (!pid) {
		function();
		_exit(0);
	}
	return children[nr_children++] = pid;
}

/* Its second thread's id is known here only from /proc. */
static void start_container(void)
{
	int outside = must(open("/proc/self/ns/pid", O_RDONLY | O_CLOEXEC));
	pid_t pid = spawn(contained, CLONE_NEWPID);

	must(setns(outside, CLONE_NEWPID));
	announced();
	announced();
	await_blocked(pid, SYS_pause);
	note_subject(pid, "pause", "x86_64", pid, pid);
	note("container pid=%d", pid);
}

int main(int argc, char **argv)
{
	siginfo_t info;
	int status;
	pid_t pid;

	if (argc != 2)
		errx(2, "usage: menagerie COMMAND");
	must(pipe(ready));
	must(mkdir(cgroup_directory(GROUP), 0755));

	pid = spawn(threaded, 0);
	await_blocked(pid, SYS_pause);
	note_subject(pid, "pause", "x86_64", pid, pid);
	start_container();

	pid = spawn(spinning, 0);
	announced();
	note_subject(pid, "", "x86_64", pid, pid);

	/* Its last syscall has returned, though /proc still shows the number. */
	pid = spawn(stopped, 0);
	await_child(pid);
	note_subject(pid, "", "x86_64", pid, pid);

	pid = spawn(zombie, 0);
	must(waitid(P_PID, pid, &info, WEXITED | WNOWAIT));
	note_subject(pid, "", "x86_64", 0, 0);

	status = system(argv[1]);
	while (nr_children--) {
		kill(children[nr_children], SIGKILL);
		await_child(children[nr_children]);
	}
	must(rmdir(cgroup_directory(GROUP)));
	return !!status;
}
