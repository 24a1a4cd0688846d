// SPDX-License-Identifier: GPL-2.0
/*
 * menagerie COMMAND
 *
 * Runs COMMAND while threads of many kinds keep still, and notes of each what
 * /proc does not tell: the name of its syscall, and with whom it shares.
 */
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "cgroups.h"

#define GROUP		"/menagerie"

static const struct gate gates[] = { GATES };
/* Of another ABI, if the process can use one. */
static const struct gate *const last_gate = &gates[ARRAY_SIZE(gates) - 1];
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
	syscall(SYS_ppoll, &unshared, 0, NULL, NULL, 0L);
	return NULL;
}

static void *poll_through_last_gate(void *unused)
{
	const long args[6] = { (long)&ready };
	unsigned long ip;

	announce();
	last_gate->call(last_gate->ppoll, args, &ip);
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
	block_in_ppoll();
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
		await_blocked(tid, SYS_ppoll);
		note_subject(tid, "ppoll", ABI, unshared[i] & CLONE_FILES ? tid : pid,
			     unshared[i] & CLONE_FS ? tid : pid);
	}
	start_thread(poll_through_last_gate, NULL);
	tid = announced();
	await_blocked(tid, last_gate->ppoll);
	note_subject(tid, "ppoll", last_gate->abi, pid, pid);
	block_in_ppoll();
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
	await_blocked(pid, SYS_ppoll);
	note_subject(pid, "ppoll", ABI, pid, pid);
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
	await_blocked(pid, SYS_ppoll);
	note_subject(pid, "ppoll", ABI, pid, pid);
	start_container();

	pid = spawn(spinning, 0);
	announced();
	note_subject(pid, "", ABI, pid, pid);

	/* Its last syscall has returned, though /proc still shows the number. */
	pid = spawn(stopped, 0);
	await_child(pid);
	note_subject(pid, "", ABI, pid, pid);

	pid = spawn(zombie, 0);
	must(waitid(P_PID, pid, &info, WEXITED | WNOWAIT));
	note_subject(pid, "", ABI, 0, 0);

	status = system(argv[1]);
	while (nr_children--) {
		kill(children[nr_children], SIGKILL);
		await_child(children[nr_children]);
	}
	must(rmdir(cgroup_directory(GROUP)));
	return !!status;
}
