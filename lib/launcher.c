// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNAL	128

/* After a signal, the time that the command has to end within the trace. */
#define GRACE_MS	2000

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

/* The first program that execvp() would try with success, or else @name. */
static const char *find_program(const char *name)
{
	static char path[PATH_MAX];
	const char *start = getenv("PATH"), *end;
	struct stat st;

	for (; start && !strchr(name, '/'); start = *end ? end + 1 : NULL) {
		end = strchrnul(start, ':');
		if (snprintf(path, sizeof(path), "%s%.*s/%s", end == start ? "." : "",
			     (int)(end - start), start, name) < PATH_MAX &&
		    !stat(path, &st) && S_ISREG(st.st_mode) && !eaccess(path, X_OK))
			return path;
	}
	return name;
}

static _Noreturn void run_when_told(int gate, char **argv, void (*complain)(const char *))
{
	/* Now, so that the trace does not show the search as the command's own. */
	const char *program = find_program(argv[0]);
	char go;
	int error;

	prctl(PR_SET_NAME, LAUNCHER_NAME);
	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	execvp(program, argv);
	error = errno;
	complain(argv[0]);
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int launcher_fork(struct launcher *launcher, char **argv, void (*complain)(const char *program))
{
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	sigset_t signals, before;
	int gate[2];

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGQUIT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, &before);

	*launcher = (struct launcher){ .status = -1 };
	launcher->signals = signalfd(-1, &signals, SFD_CLOEXEC);
	if (launcher->signals < 0 || pipe2(gate, O_CLOEXEC))
		return -1;
	launcher->pid = fork();
	if (launcher->pid < 0)
		return -1;
	if (!launcher->pid) {
		close(gate[1]);
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &before, NULL);
		run_when_told(gate[0], argv, complain);
	}
	close(gate[0]);
	launcher->gate = gate[1];
	return 0;
}

int launcher_follow(struct launcher *launcher)
{
	launcher->follows = true;
	return prctl(PR_SET_CHILD_SUBREAPER, 1);
}

int launcher_release(struct launcher *launcher)
{
	sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN);
	/* EPIPE: a Ctrl-C got there first, and the wait will tell. */
	const bool failed = write(launcher->gate, "", 1) < 0 && errno != EPIPE;

	signal(SIGPIPE, on_pipe);
	return failed ? -1 : close(launcher->gate);
}

static void reap(struct launcher *launcher)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(launcher->follows ? -1 : launcher->pid, &status, WNOHANG)) > 0)
		if (pid == launcher->pid)
			launcher->status = WIFEXITED(status) ? WEXITSTATUS(status) :
							       EXIT_SIGNAL + WTERMSIG(status);
	launcher->done = pid < 0;
}

/* Returns whether the signal asks us to end. */
static bool take_signal(struct launcher *launcher)
{
	struct signalfd_siginfo info;
	int number;

	if (read(launcher->signals, &info, sizeof(info)) != sizeof(info))
		return false;
	number = info.ssi_signo;

	if (number == SIGCHLD) {
		reap(launcher);
		return false;
	}

	/* The terminal has told the child too; nohup and '&' say not to listen. */
	if (info.ssi_code == SI_KERNEL && number != SIGHUP)
		return !is_ignored(number);
	if (number == SIGHUP && is_ignored(number))
		return false;

	/* What we were started to ignore, the child ignores too. */
	if (launcher->status < 0)
		kill(launcher->pid, is_ignored(number) ? SIGTERM : number);
	return true;
}

static long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

void launcher_wait(struct launcher *launcher, int other)
{
	struct pollfd fds[] = {
		{ .fd = launcher->signals, .events = POLLIN },
		{ .fd = other, .events = POLLIN },
	};
	long long deadline = 0, left = -1;

	while (!launcher->done && !fds[1].revents && poll(fds, 2, left)) {
		if (fds[0].revents && take_signal(launcher) && !deadline)
			deadline = now_ms() + GRACE_MS;
		left = deadline ? deadline - now_ms() : -1;
		if (deadline && left <= 0)
			break;
	}
}

void launcher_finish(struct launcher *launcher)
{
	while (launcher->status < 0)
		take_signal(launcher);
}
